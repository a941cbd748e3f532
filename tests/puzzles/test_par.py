"""The shortest win, and packs that are made to order."""

import json
from pathlib import Path

import pytest

import kibitz
from kibitz.jobs.puzzles.likeness import are_close, shape_of
from kibitz.jobs.puzzles.proving import Puzzle
from kibitz.search.solver import Limits


def breadth_first(game, deal):
    layer, seen, depth = [game.start(deal, None)], set(), 0
    while layer:
        for state in layer:
            is_stuck = not [*game.actions(state, 0)]
            if (game.outcome(state) or (is_stuck and game.stalled(state)) or [0])[0]:
                return depth
        layer = [state for state in layer if not game.outcome(state)]
        moves = ((game.copy(state), action) for state in layer for action in game.actions(state, 0))
        following = {repr(s): s for s in (game.apply(own, 0, a, None) for own, a in moves)}
        layer, depth = [state for text, state in following.items() if text not in seen], depth + 1
        seen |= following.keys()
    return None


def lines():
    return [*map(json.loads, Path("pack.jsonl").read_text().splitlines())]


@pytest.mark.parametrize(
    ("name", "settings", "count"),
    [
        ("stages:Maze", {"rooms": 60}, 60),
        ("stages:MisleadingMaze", {"rooms": 60}, 60),
        ("stages:StallingMaze", {"rooms": 60}, 60),
        ("pyramid", {"ranks": 4, "rows": 4, "redeals": 1}, 20),
    ],
)
def test_par_is_that_of_breadth_first_search(game, name, settings, count):
    source = game(name) if ":" in name else name
    options = {"settings": settings, "count": count, "workers": 1, "interpreted": True}
    rules, found = (
        kibitz.load_game(source, settings),
        kibitz.solve(source, shortest=True, **options),
    )
    pars = [len(each.moves) if each.verdict == "solvable" else None for each in found]
    assert pars == [breadth_first(rules, each.deal) for each in found] and len({*pars}) > 3
    assert all(each.shortest for each in found if each.moves)


def test_a_search_that_is_cut_short_gives_a_true_bound_and_no_proof(game):
    source, settings = game("stages:MisleadingMaze"), {"rooms": 300}
    found = kibitz.solve(source, settings=settings, count=12, nodes=150, shortest=True, workers=1)
    rules, won = kibitz.load_game(source, settings), [each for each in found if each.moves]
    assert not all(each.shortest for each in won)
    for each in won:
        assert each.lower_bound <= breadth_first(rules, each.deal) <= len(each.moves)
        assert each.shortest == (each.to_json()["lower_bound"] == len(each.moves))


def test_par_counts_each_step_of_a_solvers_move():
    level = ["#######", "#@    #", "# $ $ #", "# . . #", "#######"]
    (found,) = kibitz.solve("crates", deals=[level], shortest=True, workers=1)
    assert found.shortest and len(found.moves) == breadth_first(kibitz.load_game("crates"), level)


def test_a_pack_follows_a_curve_of_pars_on_any_workers(game, monkeypatch):
    source, packs = game("stages:Maze"), []
    for workers in (1, 2):
        options = {"count": 7, "vary": {"rooms": "6,20,60"}, "workers": workers}
        assert kibitz.pack(source, out="pack.jsonl", par="2..8", **options).status == "done"
        packs.append(lines())
    rules = kibitz.load_game(source)
    assert [breadth_first(rules, each["deal"]) for each in packs[0]] == [2, 3, 4, 5, 6, 7, 8]
    assert packs[0] == packs[1] and all(each["shortest"] for each in packs[0])
    assert kibitz.verify("pack.jsonl", game=source).findings == []
    monkeypatch.setattr("kibitz.jobs.puzzles.pack._PATIENCE_TO_ORDER", 20)
    short = kibitz.pack(source, out="short.jsonl", par=30, count=1, workers=1)
    assert short.status == "short" and "Levels with par 30 are missing" in short.notes[-1]


def test_a_pack_follows_a_curve_of_pass_rates_in_a_game_of_chance(game):
    source, options = game("stages:Darts"), {"vary": {"odds": "5,10,20,40"}, "count": 4}
    made = kibitz.pack(
        source, out="pack.jsonl", pass_rate="80%..20%", bot=game("stages:Aimer"), **options
    )
    assert made.status == "done" and kibitz.verify("pack.jsonl", game=source).verified == 4
    for each, wanted in zip(lines(), (0.8, 0.6, 0.4, 0.2), strict=True):
        truth = 1 - (1 - each["deal"]["odds"] / 100) ** each["deal"]["moves"]
        assert abs(each["pass_rate"] - wanted) <= 0.0601 and abs(truth - wanted) < 0.15
    Path("pack.jsonl").write_text("\n".join(json.dumps(e | {"pass_rate": 1}) for e in lines()))
    assert kibitz.verify("pack.jsonl", game=source).verified == 0


def test_a_level_is_like_itself_renamed_or_barely_changed(game):
    rules = kibitz.load_game(game("stages:Maze"), {"rooms": 90})
    first, other = (rules.deal(kibitz.Rng(seed)) for seed in (1, 2))
    names = [0, *range(88, 0, -1), 89]
    renamed = [[names[door] for door in first[name]] for name in names]
    shapes = [
        shape_of(Puzzle(rules, lambda deal=deal: rules.start(deal, None), Limits(), True))
        for deal in (first, renamed, other)
    ]
    assert shapes[0] == shapes[1] != shapes[2] and shapes[0]
    assert are_close(first, [[7] * len(first[0]), *first[1:]]) and not are_close(first, renamed)


@pytest.mark.parametrize(
    ("options", "words"),
    [({"par": "8-25"}, "as in --par 12"), ({"pass_rate": 60}, "as in --pass-rate"),
     ({"par": 3, "blind": True}, "does not go with"), ({"bot": "random"}, "--pass-rate")],
)  # fmt: skip
def test_a_bad_order_is_refused(game, options, words):
    with pytest.raises(kibitz.InputError, match=words):
        kibitz.pack(game("stages:Maze"), out="pack.jsonl", **options)
