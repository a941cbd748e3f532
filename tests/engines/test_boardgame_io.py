"""The adapter for boardgame.io, against the real package."""

from pathlib import Path

import pytest

import kibitz

PACKAGE = Path(__file__).parents[2] / ".tools" / "node" / "node_modules" / "boardgame.io"

pytestmark = pytest.mark.skipif(not PACKAGE.is_dir(), reason="`make lint-js` installs boardgame.io")


@pytest.fixture(scope="module")
def wager(node, engine_file):
    command = [*node("boardgame"), str(PACKAGE), "sift"]
    return kibitz.load_game(engine_file(command, transport="tcp"))


def test_all_who_are_active_may_move_and_see_only_their_view(wager):
    state = wager.setup(kibitz.Rng())
    for seat in (0, 1):
        texts = [wager.describe(state, seat, action) for action in wager.actions(state, seat)]
        assert texts == ["stake(1)", "stake(2)"]
    assert "stakes" in wager.show(state, 0) and "secret" not in wager.show(state, 0)


def test_math_random_draws_from_the_rng(wager):
    assert wager.setup(kibitz.Rng(3)).G["secret"] == kibitz.Rng(3).random()


def test_the_dice_come_from_the_rng_and_the_better_roll_wins(wager):
    def race(seed):
        state, rng = wager.setup(kibitz.Rng()), kibitz.Rng(seed)
        while wager.outcome(state) is None:
            seat = next(seat for seat in (0, 1) if wager.actions(state, seat))
            state = wager.apply(state, seat, wager.actions(state, seat)[-1], rng)
        return state.G["points"], wager.outcome(state)

    races = [race(seed) for seed in range(40)]
    assert races[7] == race(7) and {points[0] for points, _ in races} == {1, 2, 3, 4, 5, 6}
    for (first, second), scores in races:
        assert scores == ([0.5, 0.5] if first == second else [first > second, first < second])


def test_a_move_that_the_game_refuses_is_a_finding(node, engine_file):
    game = engine_file([*node("boardgame"), str(PACKAGE)], transport="tcp")
    report = kibitz.playtest(game, games=5, bots=["random"], workers=1, balance=False)
    (found,) = [each for each in report.findings if each.severity == "error"]
    assert found.kind == "crash" and "refused stake(3)" in found.message
