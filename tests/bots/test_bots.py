from collections import Counter

import pytest

import kibitz
from kibitz import WAIT, Rng
from kibitz.bots.mcts_bot import MctsBot


@pytest.mark.parametrize("name", ["GuessTheCard", "GuessTheDie"])
@pytest.mark.parametrize("bot", ["mcts:sims=16", "Peeker", "Foreteller", "Vandal"])
def test_no_bot_beats_chance_at_a_secret(game, name, bot):
    bots = [bot if ":" in bot else game(f"guessing:{bot}")]
    report = kibitz.playtest(game(f"guessing:{name}"), games=1000, bots=bots, workers=1)
    assert report.seats[0].score == pytest.approx(0.25, abs=0.045)


@pytest.mark.parametrize("bot", ["mcts:sims=16", "Peeker", "Foreteller"])
def test_the_same_bots_always_win_when_the_card_is_open(game, bot):
    bots = [bot if ":" in bot else game(f"guessing:{bot}")]
    assert (
        kibitz.playtest(game("guessing:GuessTheOpenCard"), games=20, bots=bots).seats[0].score == 1
    )


def choose(game, state, seat, seed=0, **budget):
    actions = list(game.actions(state, seat))
    return MctsBot(**budget or {"sims": 400}).choose(game, state, seat, actions, Rng(seed))


@pytest.mark.parametrize(
    ("name", "moves", "best"),
    [("tictactoe", [0, 3, 1, 4], 2), ("tictactoe", [0, 4, 1], 2), ("connect4", [0, 6, 0, 6, 0], 0)],
)
def test_mcts_takes_a_win_and_blocks_a_loss(name, moves, best):
    game = kibitz.load_game(name)
    state = game.setup(Rng())
    for ply, move in enumerate(moves):
        state = game.apply(state, ply % 2, move, Rng())
    before = game.key(state)
    assert {choose(game, state, len(moves) % 2, seed) for seed in range(5)} == {best}
    assert choose(game, state, len(moves) % 2, seconds=30, sims=3000) == best
    assert game.key(state) == before


def test_a_search_by_the_clock_ends():
    game = kibitz.load_game("tictactoe")
    assert choose(game, game.setup(Rng()), 0, seconds=0.05) in range(9)


def test_mcts_weighs_chance():
    game = kibitz.load_game("pig", {"goal": 20})
    state = game.setup(Rng())
    state.banked, state.pot = [0, 19], 20
    assert choose(game, state, 0) == "hold"
    state.pot = 3
    assert choose(game, state, 0) == "roll"


class OneTick(kibitz.Game):
    """The state is the actions taken so far. A table gives the offers, and the outcomes."""

    def __init__(self, offers, payoffs, together=False, sides=None):
        self.offers, self.payoffs, self.together = offers, payoffs, together
        self.players, self.sides = len(offers), sides or range(len(offers))

    def actions(self, state, player):
        return self.offers[player]

    def apply(self, state, player, action, rng):
        return state + action

    def outcome(self, state):
        return self.payoffs.get(state)

    def simultaneous(self, state):
        return self.together

    def teams(self, state):
        return self.sides


@pytest.mark.parametrize(("interrupt", "best"), [([0, 1], "!"), ([1, 0], WAIT)])
def test_mcts_acts_out_of_turn_only_when_that_pays(interrupt, best):
    game = OneTick([["a"], ["!", WAIT]], {"a": [0.5, 0.5], "!": interrupt})
    assert choose(game, "", 1) == best


def test_mcts_plays_for_its_team():
    payoffs = {"a": [0.4, 0.4, 0], "b": [0.3, 0, 1]}
    assert choose(OneTick([["a", "b"], [], []], payoffs), "", 0) == "a"
    assert choose(OneTick([["a", "b"], [], []], payoffs, sides=[0, 1, 0]), "", 0) == "b"


def test_mcts_does_not_see_a_simultaneous_choice():
    # Whoever could see seat 0's coin would always win, and never settle for the sure 0.6.
    payoffs = {"Hh": [0, 1], "Tt": [0, 1], "Ht": [1, 0], "Th": [1, 0]}
    payoffs |= {"Hs": [0.3, 0.7], "Ts": [0.3, 0.7]}
    game = OneTick([["H", "T"], ["h", "t", "s"]], payoffs, together=True)
    assert Counter(choose(game, "", 1, seed, sims=1500) for seed in range(20))["s"] >= 16


def test_mcts_mixes_its_hands_in_roshambo(game):
    roshambo = kibitz.load_game(game("fair:Roshambo"), {"rounds": 1})
    hands = Counter(choose(roshambo, roshambo.setup(Rng()), 1, seed, sims=60) for seed in range(90))
    assert len(hands) == 3 and min(hands.values()) > 15


@pytest.mark.parametrize(("name", "even"), [("fair:Snatch", 1 / 3), ("fair:Partners", 0.5)])
def test_mcts_beats_random_with_several_seats(game, name, even):
    bots = ["mcts:sims=30", "random"]
    report = kibitz.playtest(game(name), games=240, bots=bots, balance=False)
    assert report.stages[0].bots["mcts:sims=30"].mean > even + 0.04
