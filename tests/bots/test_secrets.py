from pathlib import Path

import pytest

import kibitz
from kibitz.bots.mcts_bot import MctsBot

WAYS_OUT = r"redeal\(\), or set `hidden = False`"


@pytest.mark.parametrize(
    ("name", "sign"),
    [
        ("DrawsOneOfEach", "hides state.face_down from seat 0"),
        ("Chooses", "hides seat 0's choice from seat 1"),
        ("ShufflesLate", "shuffles during play"),
        ("Dealt", "random deal"),
        ("SaysSo", "`hidden` is true"),
    ],
)
def test_a_search_is_refused_a_game_that_may_have_secrets(game, name, sign):
    with pytest.raises(kibitz.InputError, match=f"{sign}.*{WAYS_OUT}"):
        kibitz.think(game(f"secretive:{name}"), "mcts")
    assert kibitz.think(game(f"secretive:{name}"), "random").action in "123"


@pytest.mark.parametrize("name", ["Open", "OpenWithoutShow", "Redeals"])
def test_open_dice_and_redealt_secrets_may_be_searched(game, name):
    assert kibitz.think(game(f"secretive:{name}"), "mcts").nodes


@pytest.mark.parametrize(
    "use",
    [
        lambda spec: kibitz.playtest(spec, games=2, bots=["greedy"], workers=1),
        lambda spec: kibitz.match(spec, ["random", "beam"], games=2, workers=1),
        lambda spec: kibitz.think(spec, MctsBot()),
        lambda spec: kibitz.play(spec, read=lambda _: "1", write=lambda _: None),
        lambda spec: kibitz.calibrate(spec, "mcts", out="out.json", workers=1),
        lambda spec: kibitz.evolve(spec, out="out.json", workers=1),
        lambda spec: kibitz.restrict(spec, never=["1"], bot="alphabeta", workers=1),
        lambda spec: kibitz.ship(spec, "mcts", out="out.json"),
        lambda spec: kibitz.Opponent(spec),
        lambda spec: kibitz.serve(spec, port=0),
        lambda spec: kibitz.load_bot(spec, "mcts"),
    ],
)
def test_every_door_has_the_same_gate(game, use):
    with pytest.raises(kibitz.InputError, match=WAYS_OUT):
        use(game("secretive:Chooses"))
    assert not Path("out.json").exists()


def test_a_default_playtest_goes_on_without_searching_and_says_so(game):
    report = kibitz.playtest(game("secretive:DrawsOneOfEach"), minutes=0.03, workers=1)
    assert {name for stage in report.stages for name in stage.players} <= {"random", "least-tried"}
    assert report.seats[1].low < 1 / 3 + 0.02 and report.seats[1].high > 1 / 3 - 0.02
    assert "hidden-information" in [finding.kind for finding in report.findings]
    assert any("Searching bots did not play" in n and "redeal()" in n for n in report.notes)


def test_check_finds_a_secret_that_is_drawn_in_play(game):
    (finding,) = kibitz.check(game("secretive:DrawsOneOfEach")).findings
    assert finding.kind == "hidden-information" and "state.face_down" in finding.message


def test_check_finds_a_redeal_that_ignores_its_rng(game, line_of):
    (finding,) = kibitz.check(game("secretive:RedealsInOneWay")).findings
    assert (finding.kind, finding.severity) == ("redeal", "error")
    assert finding.where == line_of("fixed redeal") and "`rng`" in finding.message


def test_check_finds_a_hidden_choice_that_redeal_leaves_alone(game):
    (finding,) = kibitz.check(game("secretive:RedealsTheWrongThing")).findings
    assert finding.kind == "leak" and "hides seat 0's choice from seat 1" in finding.message
    assert kibitz.check(game("secretive:Redeals")).findings == []


def test_check_finds_a_lone_value_that_decides_the_game(game):
    (finding,) = kibitz.check(game("secretive:KeepsALoneSecret")).findings
    assert finding.kind == "leak" and "state.face_down" in finding.message
