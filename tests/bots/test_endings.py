"""MCTS takes a win in one, avoids a loss in one, and says when it has nothing to go by."""

from dataclasses import dataclass

import pytest

import kibitz
from kibitz import Rng
from kibitz.simulate.seats import ask


def choices(game, bot, **position):
    return {kibitz.think(game, bot, seed=seed, top=0, **position).action for seed in range(10)}


def play(game, bot, most=10_000):
    """The outcome of one game, and the bot that played every seat."""
    bot, rng = kibitz.load_bot(game, bot), Rng(1)
    state = game.setup(rng)
    for _ in range(most):
        if (outcome := game.outcome(state)) is not None:
            return outcome, bot
        seat = next(seat for seat in range(game.players) if game.actions(state, seat))
        action = ask(bot, game, state, seat, list(game.actions(state, seat)), rng)
        state = game.apply(state, seat, action, rng)
    return None, bot


@pytest.mark.parametrize("interpreted", [False, True])
@pytest.mark.parametrize("bot", ["mcts:sims=1", "mcts:skill=0", "mcts:seconds=0.000001"])
def test_it_wins_in_one_at_any_budget(bot, interpreted):
    assert choices("connect4", bot, moves=[*"272726"], interpreted=interpreted) == {"2"}


@pytest.mark.parametrize("interpreted", [False, True])
def test_it_blocks_with_fewer_simulations_than_actions(interpreted):
    assert choices("connect4", "mcts:sims=5", moves=[*"31323"], interpreted=interpreted) == {"3"}


class Doors(kibitz.Game):
    """Each door ends the game or leads to a corridor, from which seat 0 wins a move later."""

    hidden = False

    def __init__(self, *doors):
        self.doors = doors

    def setup(self, rng):
        return {"at": "hall", "key": 0}

    def actions(self, state, player):
        return [] if player else self.doors if state["at"] == "hall" else ["on"]

    def apply(self, state, player, action, rng):
        if action == "lucky":
            action = "won" if rng.randrange(100) else "lost"
        elif action == "rolled":
            action = rng.choice(["won", "won"])
        elif action == "locked":
            action = "lost" if state["key"] else "won"
        return state | {"at": "won" if action == "on" else action}

    def outcome(self, state):
        return {"won": [1, 0], "lost": [0, 1]}.get(state["at"])


class HiddenDoors(Doors):
    hidden = True

    def redeal(self, state, player, rng):
        return state | {"key": rng.randrange(2)}


CORRIDORS = [f"corridor {number}" for number in range(300)]


def test_it_finds_the_win_among_more_actions_than_simulations():
    assert choices(Doors(*CORRIDORS, "won", "lucky"), "mcts:sims=3") == {"won"}
    assert choices(Doors("lucky", *CORRIDORS, "rolled"), "mcts:sims=3") == {"rolled"}
    assert choices(Doors("rolled", "won"), "mcts") == {"won"}


def test_neither_luck_nor_a_secret_passes_for_a_sure_win():
    for seed in range(10):
        assert kibitz.think(Doors("lucky", "corridor"), "mcts:sims=30", seed=seed).nodes == 30
    assert choices(HiddenDoors("locked", "corridor"), "mcts") == {"corridor"}


@dataclass(frozen=True)
class Ridge(kibitz.Game):
    """The top is `height` steps up. Sliding back is easier, so random play never gets there."""

    height: int = 40
    cliff: bool = False
    players = 1
    hidden = False

    def setup(self, rng):
        return 0

    def actions(self, state, player):
        return ["rest", "slide", "climb"] + ["jump"] * self.cliff

    def apply(self, state, player, action, rng):
        return {"rest": state, "slide": 0, "climb": state + 1, "jump": -1}[action]

    def outcome(self, state):
        return {-1: [0.0], self.height: [1.0]}.get(state)


class MappedRidge(Ridge):
    def features(self, state, player):
        return {"height": state}

    def stalled(self, state):
        return [0.0]


@pytest.mark.parametrize("cliff", [False, True])
def test_it_goes_by_features_where_random_play_gets_nowhere(cliff):
    outcome, bot = play(MappedRidge(cliff=cliff), "mcts", most=200)
    assert (outcome, bot.blind_moves) == ([1.0], 0)


@pytest.mark.parametrize("bot", ["mcts:sims=6", "mcts:sims=6,depth=5"])
def test_it_counts_its_random_moves_and_still_keeps_off_the_cliff(bot):
    outcome, bot = play(Ridge(cliff=True), bot, most=60)
    assert (outcome, bot.blind_moves) == (None, 60)


def test_think_says_when_it_chose_at_random(cli, game):
    endless = [game("faulty:Race"), "--set", "goal=100000", "--bot", "mcts:sims=3"]
    assert "It chose at random" in cli("think", *endless).stdout
    assert "at random" not in cli("think", game("faulty:Race"), "--bot", "mcts").stdout


def test_in_the_end_it_resigns_a_game_that_cannot_be_won():
    assert play(Ridge(height=-2, cliff=True), "mcts:sims=2")[0] == [0.0]
