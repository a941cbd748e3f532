"""The adapter for boardgame.io, against the real package."""

from pathlib import Path

import pytest

import kibitz
from kibitz.backends.engine.errors import EngineError
from kibitz.bots.secrets import sign_of_secrets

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


def test_a_move_leaves_the_state_before_it_alone(wager):
    state = wager.setup(kibitz.Rng())
    before = state.ctx
    wager.apply(wager._own_copy(state), 0, wager.actions(state, 0)[0], kibitz.Rng())
    assert state.ctx == before and before["_activePlayersNumMoves"] == {"0": 0, "1": 0}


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


@pytest.fixture(scope="module")
def variant(node, engine_file):
    return lambda name: kibitz.load_game(
        engine_file([*node("boardgame"), str(PACKAGE), name], transport="tcp")
    )


def test_every_form_of_enumerate_reaches_the_reducer_as_its_own_bots_send_it(variant):
    game = variant("forms")
    state = game.setup(kibitz.Rng())
    after = {
        game.describe(state, 0, action): game.apply(game.copy(state), 0, action, kibitz.Rng())
        for action in game.actions(state, 0)
    }
    assert after.pop('endTurn({"next":"1"})').ctx["currentPlayer"] == "1"
    assert after.pop('setStage("wait")').ctx["activePlayers"] == {"0": "wait"}
    assert {text: each.G["got"] for text, each in after.items()} == {
        "note()": [],
        'note("ace")': ["ace"],
        'note({"row":1})': [{"row": 1}],
        "note(0)": [0],
        "note(null,2)": ["undefined", 2],
        "note(3,4)": [3, 4],
        "note(5)": [5],
    }


def test_moves_that_differ_only_in_ctx_are_no_secret(variant):
    assert sign_of_secrets(variant("passing")) is None


def test_an_entry_that_would_do_nothing_is_an_error(variant):
    game = variant("typo")
    with pytest.raises(EngineError, match=r'enumerate listed \{"event":"endturn"'):
        game.actions(game.setup(kibitz.Rng()), 0)


def test_a_player_view_keeps_searching_bots_out_until_the_game_answers_for_it(wager, variant):
    with pytest.raises(kibitz.InputError, match="redeal"):
        kibitz.think(wager, "mcts:sims=5")
    for way_out in ("open", "redealt"):
        assert kibitz.think(variant(way_out), "mcts:sims=5").action


def test_a_plugins_view_makes_secrets_too(variant):
    face_up, face_down = variant("faceUp"), variant("faceDown")
    assert face_down.hidden and not face_up.hidden
    shown = [game.show(game.setup(kibitz.Rng()), 0) for game in (face_up, face_down)]
    assert [("card0" in text, "card1" in text) for text in shown] == [(True, True), (True, False)]


def test_a_bot_cannot_foresee_the_random_plugin(variant):
    game, wins = variant("dice"), 0
    bot = kibitz.load_bot(game, "mcts:sims=12")
    for seed in range(30):
        chance = kibitz.Rng(seed)
        state = game.setup(chance)
        call = bot.choose(game, game.copy(state), 0, game.actions(state, 0), kibitz.Rng(-1 - seed))
        wins += game.outcome(game.apply(state, 0, call, chance))[0]
    assert 0 < wins < 12
