import json
from pathlib import Path

import pytest

import kibitz

HERE = Path(__file__).parent


def texts(game, state):
    return {game.describe(state, 0, action): action for action in game.actions(state, 0)}


def play(game, state, *moves):
    for move in moves:
        state = game.apply(state, 0, texts(game, state)[move], kibitz.Rng())
    return state


def small(rules, deal):
    Path("small.toml").write_text("\n".join(rules.split("; ")))
    game = kibitz.load_game("small.toml")
    return game, game.start(deal, kibitz.Rng())


@pytest.mark.parametrize(
    ("name", "file", "settings"),
    [
        ("klondike", "klondike3", {}),
        ("freecell", "freecell2", {"cells": 2}),
        ("blackhole", "blackhole", {}),
    ],
)
def test_verdicts_agree_with_other_solvers(name, file, settings):
    path = HERE / f"{file}.jsonl"
    found = kibitz.solve(name, deals=path, settings=settings, nodes=20_000_000, workers=1)
    known = [json.loads(line) for line in path.read_text().splitlines()]
    assert [(s.id, s.verdict) for s in found] == [(k["id"], k["verdict"]) for k in known]


def test_runs_turning_up_and_the_stock():
    game, state = small(
        'ranks = 3; piles = [1, 3, 2]; face_down = true; groups = "built"; spaces = "kings"; '
        "stock = 6; draw = 4; redeals = 1; returns = true",
        {"tableau": ["3H", "AC 2D 2S", "3S AD"], "stock": "3D 3C AS 2H 2C AH"},
    )
    assert set(texts(game, state)) == {
        "2S from pile 2 to pile 1",
        "AD from pile 3 to pile 2",
        "AD from pile 3 to foundation",
        "draw",
    }
    state = play(game, state, "AD from pile 3 to pile 2", "2S from pile 2 to pile 1", "draw")
    assert game.show(state, 0).splitlines() == [
        "foundations: -- -- -- --   stock: 2   waste: AS",
        " 1   2   3",
        "3H  ##  3S",
        "2S  2D",
        "AD",
    ]
    state = play(game, state, "AS from waste to foundation", "AS from foundation to pile 2")
    state = play(game, state, "draw", "redeal", "draw", "draw")
    assert not {"draw", "redeal"} & texts(game, state).keys()


def test_a_suit_must_end_on_its_target():
    piles = [f"2{suit} 3{suit} 4{suit} A{suit}" for suit in "CDHS"]
    game, state = small(
        'ranks = 4; piles = 4; build = "none"; spaces = "none"; goal = "both-ends"; '
        'target = "2/3/2/2"',
        {"tableau": piles},
    )
    for pile, suit in enumerate("CD", start=1):
        state = play(game, state, *(f"{r}{suit} from pile {pile} to foundation" for r in "A4"))
    assert "3C from pile 1 to foundation" in texts(game, state)
    assert "3D from pile 2 to foundation" not in texts(game, state)


def test_a_dealt_card_starts_the_foundations_and_the_reserve_fills_spaces():
    game, state = small(
        'ranks = 3; piles = 2; reserve = 9; reserve_fills_spaces = true; founded = "one"',
        {"tableau": ["3H", "AS"], "reserve": "AC AD AH 2C 2D 2S 3C 3D 3S", "foundations": "2H"},
    )
    assert "3H from pile 1 to pile 2" in texts(game, state)  # the ace now ranks above the three
    state = play(game, state, "3H from pile 1 to foundation")
    assert game.show(state, 0).splitlines()[::2] == [
        "foundations: -- -- -- 3H   reserve: 3D of 8",
        "3S  AS",
    ]


def test_whole_suits_leave_and_no_row_is_dealt_onto_a_space():
    game, state = small(
        'ranks = 3; suits = 1; piles = 2; build = "any"; groups = "suit"; goal = "suits"; '
        'stock = 6; stock_to = "piles"',
        {"tableau": ["3S 2S AS", "AS 2S 3S"], "stock": "AS AS 2S 2S 3S 3S"},
    )
    assert set(texts(game, state)) == {"3S from pile 1 to foundation"}
    assert "draw" not in texts(game, play(game, state, "3S from pile 1 to foundation"))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("piles = [1, 2, 3]\n\nstock = 24", r"lines 1 and 3: .* 6 cards .* there are 52"),
        ('cells = 2\nbuild = "none"\ngroups = "built"', "lines 3 and 2: groups"),
        ("cells = 1\nfilled_cells = 2", "lines 2 and 1: filled_cells"),
        ("piles = 8\ndraw = 3", "line 2: draw = 3 needs a stock"),
        ('goal = "hole"\nreturns = true', "lines 2 and 1: returns"),
        ('goal = "both-ends"\ntarget = "K"', "line 2: target must be a rank from 2 to Q"),
        ("piles = 8\ncels = 4", "line 2: .*Did you mean 'cells'"),
        ('\nbuild = "alternat"', "line 2: .*Did you mean 'alternate'"),
        ("cells = -1", "line 1: cells must be from 0"),
        ("cells = true", "line 1: cells"),
        ("piles = 0", "line 1: piles"),
        ("piles = 8\nface_down = [1, 2]", "lines 2 and 1: face_down"),
        ("cells = 4\nbuild = suit", "line 2: this is not valid TOML"),
        ("cells = 4\ncells = 2", "line 2: this is not valid TOML"),
        ("[piles]\ncount = 8", "line 1: .*no tables"),
        ("version = 2", "line 1: .*Upgrade"),
        ("# nothing", "no rules"),
    ],
)
def test_a_bad_rule_file_names_the_line(text, words):
    Path("mine.toml").write_text(text)
    with pytest.raises(kibitz.InputError, match=rf"mine\.toml.*{words}"):
        kibitz.load_game("mine.toml")


def test_a_setting_from_python_is_checked_like_a_line_of_the_file():
    with pytest.raises(kibitz.InputError, match="build must be one of the values"):
        kibitz.load_game("freecell", {"build": 5})
    assert kibitz.load_game("converge", {"target": 7}).target_ranks() == [6] * 4


def test_a_rule_file_as_people_save_it():
    Path("mine.toml").write_text('Cells = "2"\r\nbuild = \u201cSuit\u201d', "utf-8-sig", newline="")
    assert kibitz.load_game("mine.toml") == kibitz.load_game("bakers", {"cells": 2, "name": "mine"})


def test_ten_and_t_are_one_card():
    game = kibitz.load_game("freecell")
    deal = game.deal(kibitz.Rng())
    typed = json.loads(json.dumps(deal).replace("T", "10").lower())
    assert game.start(typed, kibitz.Rng()) == game.start(deal, kibitz.Rng())
    result = kibitz.pack("freecell", deals=[deal, typed], out="pack.jsonl", workers=1)
    assert (result.count, result.duplicates) == (1, 1)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('"9H"', '"10h"', "TH is there 2 times, 9H is missing"),
        ('"9H"', "null", "9H is missing"),
        ('"9H"', '"9X"', "'9X' in pile . is no card"),
        ('"tableau"', '"piles"', "needs its piles"),
        ("], [", ", ", "the rules deal"),
    ],
)
@pytest.mark.parametrize("command", [kibitz.solve, kibitz.playtest])
def test_a_bad_deal_names_the_line(command, old, new, words):
    good = json.dumps({"id": 1, "deal": kibitz.load_game("freecell").deal(kibitz.Rng())})
    Path("deals.jsonl").write_text(f"{good}\n\n{good.replace(old, new, 1)}\n")
    with pytest.raises(kibitz.InputError, match=rf"deals\.jsonl, line 3: .*{words}"):
        command("freecell", deals="deals.jsonl", workers=1, interpreted=True)
