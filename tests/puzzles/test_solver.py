import itertools
import re

import pytest

import kibitz
from kibitz.games.crates.rules import LEVELS


def wins(game, solution, settings=None, deal=None):
    """Play a solution's texts through the public contract alone."""
    rules, rng = kibitz.load_game(game, settings), kibitz.Rng()
    state = rules.start(deal or solution.deal, rng)
    for text in solution.moves:
        (action,) = [a for a in rules.actions(state, 0) if rules.describe(state, 0, a) == text]
        state = rules.apply(state, 0, action, rng)
    return list(rules.outcome(state)) == [1]


def solve(game, **options):
    return kibitz.solve(game, workers=1, **options)


def test_verdicts_and_short_solutions(game):
    found = solve(game("solo:Jumps"), deals=[{"from": 0}, {"from": 1}, {"from": 40}])
    assert [each.verdict for each in found] == ["solvable", "unsolvable", "solvable"]
    assert wins(game("solo:Jumps"), found[0], deal={"from": 0})
    assert len(found[0].moves) == 8  # depth first, it took twenty jumps of 2
    assert (found[1].nodes, found[1].moves, found[2].moves) == (23, [], [])


@pytest.mark.parametrize("name", ["Slide", "KeyedSlide"])
def test_a_flat_puzzle_is_decided_alike_compiled_and_interpreted(game, name):
    orders = [list(order) for order in itertools.permutations(range(5))][:40]
    compiled, interpreted = (
        [(s.verdict, s.nodes, s.moves) for s in solve(game(f"solo:{name}"), deals=orders, **how)]
        for how in ({}, {"interpreted": True})
    )
    assert compiled == interpreted
    for order, (verdict, nodes, _) in zip(orders, compiled, strict=True):
        inversions = sum(first > second for first, second in itertools.combinations(order, 2))
        assert verdict == ("unsolvable" if inversions % 2 else "solvable")
        assert nodes == 360 or verdict == "solvable"


def test_the_four_methods_are_enough(game):
    assert {each.verdict for each in solve(game("solo:OnlySetup"), count=5)} == {"solvable"}
    with pytest.raises(kibitz.InputError, match=r"needs deal\(self, rng\)"):
        kibitz.pack(game("solo:OnlySetup"), out="pack.jsonl", workers=1)


def test_a_win_among_many_moves_is_shortened_too(game):
    assert max(len(each.moves) for each in solve(game("solo:Swaps"), count=3)) <= 6


def test_a_win_by_stalling_counts(game):
    (found,) = solve(game("solo:Survives"), deals=[{"from": 9}])
    assert (found.verdict, found.moves) == ("solvable", ["1"] * 3)


@pytest.mark.parametrize(
    ("name", "limit", "options"),
    [
        ("Endless", "nodes", {"nodes": 5000}),
        ("Endless", "seconds", {"seconds": 0.1}),
        ("Growing", "memory", {"memory": 120, "seconds": 100}),
        ("Heavy", "memory", {"memory": 120, "seconds": 100}),
    ],
)
def test_a_limit_gives_unknown(game, name, limit, options):
    (found,) = solve(game(f"solo:{name}"), **options)
    assert (found.verdict, found.limit) == ("unknown", limit)
    assert limit != "nodes" or 5000 <= found.nodes < 5010


def test_rules_that_eat_memory_are_stopped_at_the_cap(game):
    with pytest.raises(kibitz.InputError, match="more than 300 MB of memory"):
        solve(game("solo:Glutton"), memory=300, hang_seconds=60)


def test_compiled_memory_is_limited_too():
    (found,) = solve("spider", memory=420, seconds=200)
    assert (found.verdict, found.limit) == ("unknown", "memory")


@pytest.mark.parametrize(
    ("name", "marker", "words"),
    [
        ("Dice", "dice", "draws chance"),
        ("FlatDice", None, "draws chance"),
        ("GlobalDice", None, "global `random`"),
        ("Crashes", "solo-crash", "ZeroDivisionError"),
        ("FlatCrash", "flat-solo-crash", "IndexError"),
        ("Hangs", "solo-hang", "hang"),
        ("SameWords", "same-words", "calls two actions 'jump'"),
        ("ListKey", "list-key", "must be hashable"),
        ("KeepsAView", None, "compiled rules play differently"),
        ("Cheats", "cheats", r"actions\(\) does not list"),
    ],
)
def test_rules_that_cannot_give_a_proof_are_refused(game, line_of, name, marker, words):
    with pytest.raises(kibitz.InputError, match=words) as refusal:
        solve(game(f"solo:{name}"), count=4)
    if marker:
        file, line = line_of(marker).rsplit(":", 1)
        lines = (line, int(line) + 1)  # a loop is caught on either of its lines
        assert re.search(rf"{re.escape(file)}:({lines[0]}|{lines[1]})\b", str(refusal.value))


def test_a_game_for_two_is_refused():
    with pytest.raises(kibitz.InputError, match="players = 2"):
        solve("pig")


def test_wrong_shortcuts_change_no_verdict_and_are_measured(game):
    deals, settings = [{"from": start} for start in range(6)], {"goal": 4000}
    found = solve(game("solo:Misled"), deals=deals, settings=settings)
    assert [each.verdict for each in found] == ["solvable", "unsolvable"] * 3
    records = kibitz.shortcuts(game("solo:Misled"), deals=deals, workers=1)
    assert [(each.name, each.says, each.right, each.wrong) for each in records] == [
        ("even is bad", "lost", 0, 3),
        ("odd is good", "won", 0, 3),
        ("quick moves", "lost", 3, 3),
    ]


def test_a_solitaires_shortcuts_are_measured():
    records = kibitz.shortcuts("converge", count=60, settings={"spaces_win": 1}, workers=1)
    by_name = {record.name: record for record in records}
    assert by_name["spaces_win"].right > 0 and by_name["spaces_win"].wrong > 0
    assert by_name["quick moves"].right > 0


def test_a_pile_that_is_emptied_into_the_cells_counts_as_a_space():
    options = {"count": 20, "nodes": 20_000, "workers": 1}
    records = kibitz.shortcuts("bakers", settings={"spaces_win": 1}, **options)
    (spaces,) = [record for record in records if record.name == "spaces_win"]
    assert spaces.right > 0 and spaces.wrong > 0


def test_the_bundled_puzzle():
    found = solve("crates", deals=[*LEVELS[:3], LEVELS[-1]])
    assert [each.verdict for each in found] == ["solvable"] * 3 + ["unsolvable"]
    assert all(wins("crates", each, deal=LEVELS[each.id - 1]) for each in found[:3])
    assert {move for each in found for move in each.moves} == {"up", "down", "left", "right"}


def test_a_solitaire_is_searched_alike_compiled_and_interpreted():
    for name in ("klondike", "bakers", "golf", "canfield"):
        compiled, interpreted = (
            [(s.verdict, s.nodes, s.moves) for s in solve(name, count=2, nodes=4000, **how)]
            for how in ({}, {"interpreted": True})
        )
        assert compiled == interpreted
