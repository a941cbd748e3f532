"""Bots end a game for a score when playing on is no better, and not before."""

from dataclasses import dataclass, replace

import pytest

import kibitz
from kibitz import Rng
from kibitz.simulate.seats import ask

LOOKERS = ["greedy", "beam", "alphabeta:nodes=300"]


@dataclass(frozen=True)
class Boat:
    fish: tuple[int, ...]
    casts: int = 0
    away: int = 0
    sold: bool = False


@dataclass(frozen=True)
class Fishing(kibitz.Game):
    """Seats take turns to catch fish, until one sells and so ends the game for all."""

    players: int = 1
    pool: bool = False
    hold: int = 3
    price: float = 0.05
    storms: bool = False
    """One cast in six sinks the boat."""
    away: int = 0
    """How far the market is."""
    hidden = False

    def setup(self, rng):
        return Boat((0,) * self.players, away=self.away)

    def actions(self, state, player):
        mine = state.casts % self.players == player
        return ["cast", "doze", "row" if state.away else "sell"] * mine

    def apply(self, state, player, action, rng):
        fish = list(state.fish)
        fish[player] = min(self.hold, fish[player] + (action == "cast"))
        if action == "cast" and self.storms and rng.randrange(6) == 0:
            return Boat((0,) * self.players, sold=True)
        away = state.away - (action == "row")
        return Boat(tuple(fish), state.casts + 1, away, action == "sell")

    def outcome(self, state):
        return [fish * self.price for fish in state.fish] if state.sold else None

    def teams(self, state):
        return [0] * self.players if self.pool else range(self.players)

    def copy(self, state):
        return state


class Counted(Fishing):
    def features(self, state, player):
        return {"fish": state.fish[player], "open water": state.away}


class Vain(Fishing):
    def features(self, state, player):
        return {"fish": 2 * state.fish[player], "experience": state.casts}


def play(game, bot, seed=0):
    """The mean score of the seats, and the number of actions."""
    bots, rng = [kibitz.load_bot(game, bot) for _ in range(game.players)], Rng(seed)
    state = game.setup(rng)
    for count in range(3000):
        if outcome := game.outcome(state):
            return round(sum(outcome) / game.players, 6), count
        seat = state.casts % game.players
        action = ask(bots[seat], game, state, seat, game.actions(state, seat), rng)
        state = game.apply(state, seat, action, rng)
    pytest.fail("the game did not end")


@pytest.mark.parametrize("bot", LOOKERS)
@pytest.mark.parametrize(
    ("game", "best"),
    [
        (Counted(), (0.15, 4)),
        (Counted(hold=9, price=0.1), (0.9, 10)),
        (Counted(players=2, pool=True), (0.15, 7)),
        (Counted(players=2), (0.15, 6)),
        (Vain(), (0.15, 4)),
    ],
)
def test_it_fills_the_hold_and_sells(game, best, bot):
    score, actions = play(game, bot)
    assert best[0] - 0.025 * (game.players > 1) <= score + 1e-9 and actions <= best[1] + 2


@pytest.mark.parametrize("bot", [*LOOKERS, "mcts"])
def test_it_needs_no_features(bot):
    score, actions = play(Fishing(), bot)
    assert score == 0.15 and actions < 40


def test_mcts_that_features_guide_sells_too():
    assert play(Counted(), "mcts:depth=3")[0] == 0.15


@pytest.mark.parametrize("bot", LOOKERS)
def test_it_rows_to_market_though_its_features_say_stay(bot):
    assert play(Counted(away=3), bot)[0] == 0.15


def test_it_stops_pushing_its_luck():
    game = Counted(storms=True, hold=50, price=0.02)  # the best play sells at five or six fish

    def choice(fish):
        return kibitz.think(game, "greedy", state=Boat((fish,))).action

    assert (choice(1), choice(3), choice(12)) == ("cast", "cast", "sell")
    assert sum(play(game, "greedy", seed)[0] for seed in range(20)) / 20 > 0.02


@pytest.mark.parametrize("bot", LOOKERS)
@pytest.mark.parametrize("fish", [1, 2, 3])
def test_no_move_looks_better_than_it_can_turn_out(bot, fish):
    thought = kibitz.think(Counted(), bot, state=Boat((fish,)))
    assert thought.action == ("sell" if fish == 3 else "cast")
    assert max(each.value for each in thought.options) == pytest.approx(0.15)
    assert "sell" in [each.action for each in thought.options]


@dataclass(frozen=True)
class Night(kibitz.Game):
    """Keep watch until dawn to win. Giving up scores a little, and nothing shows any progress."""

    players = 1
    hidden = False
    consolation: float = 0.0

    def setup(self, rng):
        return Boat((0,))

    def actions(self, state, player):
        return ["watch", "sleep", "give up"]

    def apply(self, state, player, action, rng):
        fish = (state.fish[0] + (action == "sleep"),)
        return replace(state, fish=fish, casts=state.casts + 1, sold=action == "give up")

    def outcome(self, state):
        if state.sold or state.casts == 120:
            return [self.consolation if state.sold else float(state.fish == (0,))]
        return None

    def features(self, state, player):
        return {"stolen": -state.fish[0], "hours": state.casts * (self.consolation > 0)}


@pytest.mark.parametrize("consolation", [0.0, 0.1])
def test_it_does_not_give_up_a_long_game_that_it_is_winning(consolation):
    assert play(Night(consolation), "greedy") == (1, 120)


def test_in_the_end_it_resigns_a_game_that_cannot_be_won():
    assert play(Counted(price=0), "greedy")[0] == 0
