import pytest

import kibitz
from kibitz.game.contract import defines

pytest.importorskip("pyspiel")


def test_parameters_are_rule_numbers_and_utilities_are_scaled():
    report = kibitz.playtest(
        "openspiel:kuhn_poker", games=200, bots=["random"], workers=1, settings={"players": "3"}
    )
    assert report.game == "openspiel:kuhn_poker"
    # Three seats win or lose from -2 to 4 chips, and those add up to nothing.
    assert sum(seat.score for seat in report.seats) == pytest.approx(1, abs=1e-3)


def test_chance_falls_by_its_odds():
    pig, rng = kibitz.load_game("openspiel:pig", {"diceoutcomes": 4}), kibitz.Rng(1)
    start = pig.setup(rng)
    busts = sum(bool(pig.actions(pig.apply(start, 0, 0, rng), 1)) for _ in range(1000))
    assert 200 < busts < 300


def test_simultaneous_choices_wait_for_each_other():
    game, rng = kibitz.load_game("openspiel:matrix_rps"), kibitz.Rng()
    state = game.setup(rng)
    assert game.simultaneous(state) and game.describe(state, 1, 1) == "Paper"
    assert game.outcome(game.apply(game.apply(state, 0, 0, rng), 1, 1, rng)) == [0, 1]


def test_a_search_finds_the_win():
    thought = kibitz.think(
        "openspiel:tic_tac_toe", "alphabeta", moves=["x(0,0)", "o(1,0)", "x(0,1)", "o(1,1)"]
    )
    assert (thought.action, thought.exact) == ("x(0,2)", True)


def test_secrets_are_redealt_or_searches_are_refused():
    poker, rng = kibitz.load_game("openspiel:leduc_poker"), kibitz.Rng()
    state = poker.setup(rng)
    views = [poker.redeal(state, 0, rng) for _ in range(20)]
    assert {poker.show(view, 0) for view in views} == {poker.show(state, 0)}
    assert len({poker.show(view, 1) for view in views}) > 2
    assert not defines(kibitz.load_game("openspiel:goofspiel"), "redeal")
    with pytest.raises(kibitz.InputError, match="secrets"):
        kibitz.think("openspiel:goofspiel", "mcts", seat=0, settings={"imp_info": "true"})


@pytest.mark.parametrize(
    ("name", "settings", "words"),
    [
        ("kuhn_pokr", {}, "Did you mean 'kuhn_poker'"),
        ("negotiation", {}, "rolls its own dice"),
        ("kuhn_poker", {"players": 99}, "refuses these parameters"),
    ],
)
def test_what_cannot_be_played_is_refused(name, settings, words):
    with pytest.raises(kibitz.InputError, match=words):
        kibitz.load_game(f"openspiel:{name}", settings)
