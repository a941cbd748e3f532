import json
import sqlite3
import statistics
from collections import Counter
from pathlib import Path

import pytest

import kibitz


def pack(game, out="pack.jsonl", **options):
    return kibitz.pack(game, out=out, **{"workers": 1} | options)


def lines(file="pack.jsonl"):
    return [json.loads(line) for line in Path(file).read_text().splitlines()]


def save(entries, file="pack.jsonl"):
    Path(file).write_text("".join(json.dumps(entry) + "\n" for entry in entries))


@pytest.fixture(scope="module")
def klondike(tmp_path_factory):
    folder = tmp_path_factory.mktemp("klondike")
    result = pack("klondike", folder / "pack.jsonl", count=60, db=folder / "runs.db")
    return result, (folder / "pack.jsonl").read_text()


@pytest.fixture
def packed(klondike):
    Path("pack.jsonl").write_text(klondike[1])
    return lines()


def test_a_pack_holds_whole_deals_with_proofs(klondike, packed):
    result = klondike[0]
    assert result.count == len(packed) == 60 == result.tried - result.unsolvable - result.unknown
    for entry in packed:
        cards = [card for pile in entry["deal"]["tableau"] for card in pile]
        assert len({*cards, *entry["deal"]["stock"]}) == 52
        assert (entry["format"], entry["version"], entry["game"]) == ("kibitz-pack", 1, "klondike")
    assert kibitz.verify("pack.jsonl") == kibitz.Verification(60, 60, {}, [])
    assert {each.verdict for each in kibitz.solve("klondike", deals="pack.jsonl")} == {"solvable"}
    wins = {
        level: statistics.mean(e["bot_wins"] for e in packed if e["difficulty"] == level)
        for level in result.levels
    }
    assert wins["easy"] > wins["medium"] >= wins["hard"]


def test_a_pack_is_the_same_on_two_workers_and_after_a_resume(klondike):
    def interrupt(doing, kept, share):
        if kept:
            raise KeyboardInterrupt

    stopped = pack("klondike", count=3000, on_progress=interrupt)
    assert (stopped.status, stopped.file) == ("interrupted", "pack.partial.jsonl")
    assert len(lines(stopped.file)) == stopped.count > 0 and not Path("pack.jsonl").exists()
    with sqlite3.connect(".kibitz/kibitz.db") as db:
        db.execute("DELETE FROM batches WHERE start <= 20 AND stop > 20")
    assert pack("klondike", count=60, resume=True, workers=2).run == stopped.run
    assert Path("pack.jsonl").read_text() == klondike[1]


def swap_cards(entry):
    piles = entry["deal"]["tableau"]
    piles[0][0], piles[6][0] = piles[6][0], piles[0][0]


@pytest.mark.parametrize(
    ("tamper", "words"),
    [
        (swap_cards, "is not allowed"),
        (lambda entry: entry["moves"].pop(), "do not win"),
        (lambda entry: entry["moves"].append("draw"), "over by then"),
        (lambda entry: entry["deal"]["stock"].pop(), "is missing"),
        (lambda entry: entry["settings"].update(draw=2), "is not allowed"),
        (lambda entry: entry.update(rating=0), "edited"),
        (lambda entry: entry.update(digest="0"), "edited"),
    ],
)
def test_a_tampered_line_is_named(packed, tamper, words):
    tamper(packed[4])
    save(packed)
    (finding,) = kibitz.verify("pack.jsonl").findings
    assert (finding.severity, finding.where) == ("error", "pack.jsonl, line 5")
    assert words in finding.message


def test_a_duplicate_is_named(packed):
    save([*packed[:3], packed[1] | {"id": "again"}, *packed[3:]])
    (finding,) = kibitz.verify("pack.jsonl").findings
    assert finding.where == "pack.jsonl, line 4" and "same deal as line 2" in finding.message


@pytest.mark.parametrize(
    ("change", "words"),
    [({"version": 2}, "Upgrade"), ({"moves": [1]}, "at `moves"), ({"format": None}, "no proof")],
)
def test_a_line_that_is_not_of_a_pack_is_refused(packed, change, words):
    save([packed[0], packed[1] | change])
    with pytest.raises(kibitz.InputError, match=f"pack.jsonl, line 2: .*{words}"):
        kibitz.verify("pack.jsonl")


def test_a_pack_survives_another_programs_saving(packed):
    entries = [dict(sorted(entry.items())) | {"id": "a", "note": 1} for entry in packed[::-1]]
    Path("pack.jsonl").write_text("\r\n".join(map(json.dumps, entries)), "utf-16", newline="")
    assert kibitz.verify("pack.jsonl") == kibitz.Verification(60, 60, {}, [])


@pytest.mark.parametrize(
    ("kept", "missing"), [([0], 4), ([0, 1, 2, 3], 1), ([1, 2, 3, 4], 1), ([0, 1, 1, 4, 4], 2)]
)
def test_a_pack_that_has_lost_lines_does_not_verify(game, kept, missing):
    pack(game("solo:Jumps"), deals=[{"from": start} for start in range(0, 10, 2)])
    save([lines()[index] for index in kept], "cut.jsonl")
    result = kibitz.verify("cut.jsonl", game=game("solo:Jumps"))
    finding = result.findings[0]
    assert (finding.kind, finding.severity) == ("missing-deals", "error")
    assert finding.message.startswith(f"{missing} of") and result.verified < result.count


def test_whole_packs_may_be_joined_and_a_part_packed_again(game):
    spec = game("solo:Jumps")
    pack(spec, "first.jsonl", deals=[{"from": 0}, {"from": 2}])
    pack(spec, "second.jsonl", deals=[{"from": 4}, {"from": 6}])
    save(lines("first.jsonl") + lines("second.jsonl"))
    assert kibitz.verify("pack.jsonl", game=spec) == kibitz.Verification(4, 4, {}, [])
    save(lines()[1:3])
    assert kibitz.verify("pack.jsonl", game=spec).count == 4
    pack(spec, "part.jsonl", deals="pack.jsonl")
    assert kibitz.verify("part.jsonl", game=spec) == kibitz.Verification(2, 2, {}, [])


def test_a_run_that_falls_short_leaves_the_last_pack_and_keeps_its_deals(game):
    spec, deals = game("solo:Jumps"), [{"from": start} for start in range(8)]
    pack(spec, deals=deals, count=4)
    good = Path("pack.jsonl").read_bytes()
    files = [pack(spec, deals=deals[:given], count=4).file for given in (6, 2)]
    assert files == ["pack.partial.jsonl", "pack.partial-2.jsonl"]
    assert [len(lines(file)) for file in files] == [3, 1]
    assert Path("pack.jsonl").read_bytes() == good


def test_a_pack_holds_no_path_of_this_computer(game):
    spec, level = game("solo:FromFile"), Path("levels", "one.txt").resolve()
    level.parent.mkdir()
    level.write_text("4")
    pack(spec, deals=[{"from": 0}], settings={"level": str(level)})
    assert lines()[0]["settings"] == {"level": "levels/one.txt"}
    assert Path(spec).parent.name not in Path("pack.jsonl").read_text()
    assert kibitz.verify("pack.jsonl", game=spec).findings == []
    with pytest.raises(kibitz.InputError, match="a path of this computer"):
        pack(spec, deals=[{"from": 0, "source": str(level)}], settings={"level": str(level)})


def test_every_command_plays_a_packs_deals_with_their_rule_numbers(game):
    spec, given = game("solo:Misled"), {"deals": "pack.jsonl"}
    pack(spec, deals=[{"from": 1}, {"from": 3}], settings={"goal": 27})
    assert {each.verdict for each in kibitz.solve(spec, workers=1, **given)} == {"solvable"}
    assert {each.name: each.wrong for each in kibitz.shortcuts(spec, workers=1, **given)} == {
        "odd is good": 0,
        "quick moves": 2,
    }
    assert kibitz.hint(spec, moves=["2", "-2"], **given).verdict == "solvable"
    assert "value=27" in kibitz.tutorial(spec, **given).steps[-1].shown
    pack(spec, "again.jsonl", **given)
    assert [entry["settings"] for entry in lines("again.jsonl")] == [{"goal": 27}] * 2


def test_a_pack_never_chooses_code_to_run(game):
    source = Path(game("solo:Jumps").rpartition(":")[0]).read_text()
    Path("mine.py").write_text(source)
    pack("mine.py:Jumps", count=2)
    save([entry | {"game": "mine.py:Jumps", "bundled": True} for entry in lines()], "forged.jsonl")
    for file in ("pack.jsonl", "forged.jsonl"):
        with pytest.raises(kibitz.InputError, match="--game"):
            kibitz.verify(file)
    assert kibitz.verify("pack.jsonl", game="mine.py:Jumps").findings == []
    Path("mine.py").write_text(source + "# an edit\n")
    (warning,) = kibitz.verify("pack.jsonl", game="mine.py:Jumps").findings
    assert (warning.kind, warning.severity) == ("rules-changed", "warning")


def test_a_game_with_few_deals_gives_each_once(game):
    result = pack(game("solo:Jumps"), count=8)
    assert (result.status, result.count, result.unsolvable) == ("short", 5, 5)
    assert sorted(entry["deal"]["from"] for entry in lines()) == [0, 2, 4, 6, 8]


def test_for_all_keeps_what_every_value_can_win():
    result = pack("converge", count=8, for_all={"target": "2,Q"})
    each = [
        kibitz.solve("converge", count=result.tried, settings={"target": target}, workers=1)
        for target in "2Q"
    ]
    both = [two.id for two, queen in zip(*each, strict=True) if two.moves and queen.moves]
    assert [entry["id"] for entry in lines()] == both
    assert lines()[0]["also"][0]["settings"] == {"target": "Q"}
    assert kibitz.verify("pack.jsonl").verified == 8
    entries = lines()
    entries[0]["also"][0]["moves"].pop()
    save(entries)
    assert kibitz.verify("pack.jsonl").verified == 7


def test_the_bias_is_reported_and_quotas_undo_it():
    result = pack("converge", count=150, vary={"cells": "0,2"})
    shift = next(shift for shift in result.bias if shift.name == "cells=2")
    assert shift.clear and shift.kept > shift.dealt + 0.1
    pack("converge", count=30, vary={"cells": "1,2"}, even=["cells", "difficulty"])
    groups = Counter((entry["settings"]["cells"], entry["difficulty"]) for entry in lines())
    assert list(groups.values()) == [5] * 6
    assert kibitz.verify("pack.jsonl").verified == 30


def test_a_pack_keeps_and_tells_its_rule_numbers(cli):
    pack("klondike", count=20, settings={"draw": 1})
    assert "20 of 20 deals verified, with draw=1" in cli("verify", "pack.jsonl").stdout
    options = {"deals": "pack.jsonl", "workers": 1}
    assert kibitz.winnability("klondike", **options).solvable == 20
    assert kibitz.winnability("klondike", settings={"draw": 3}, **options).solvable < 20
    both = ["--for-all", "target=2", "--for-all", "target=Q", "--out", "both.jsonl"]
    assert "all of target=2,Q" in cli("pack", "converge", "--count", 1, *both).stdout


def test_only_easy_deals():
    result = pack("klondike", count=10, difficulty="easy")
    assert result.levels == {"easy": 10, "medium": 0, "hard": 0} and result.surplus
    assert all(entry["rating"] <= result.level_bounds[0] for entry in lines())


def test_the_rating_bots_cannot_see_secrets(game):
    pack(game("solo:BlindPick"), count=50)
    assert 0.2 < statistics.mean(entry["bot_wins"] for entry in lines()) < 0.3


def test_no_other_file_is_replaced(packed):
    Path("notes.txt").write_text("mine")
    Path("about.txt").write_text('{"format": "kibitz-pack"} is what a line holds')
    save([entry | {"title": "mine"} for entry in packed], "titled.jsonl")
    outs = [{"out": out} for out in ("notes.txt", "about.txt", "titled.jsonl")]
    for options in (*outs, {"deals": "pack.jsonl"}):
        with pytest.raises(kibitz.InputError, match="--out"):
            pack("klondike", **options)
    assert (Path("notes.txt").read_text(), lines()) == ("mine", packed)


def test_a_tutorial_follows_the_packs_proof(packed):
    lesson = kibitz.tutorial("klondike", deals="pack.jsonl", id=packed[2]["id"])
    assert [step.text for step in lesson.steps] == packed[2]["moves"]
    last = lesson.steps[-1]
    assert last.number == len(lesson.steps) and last.words.startswith("Move the king of ")
    assert (last.data["cards"][0][0], last.data["to"]) == ("K", "foundation")
    assert lesson.shown.count("##") == 21 and "##" not in last.shown


def test_hints_lead_to_a_win_and_tell_of_a_loss():
    moves = []
    while (advice := kibitz.hint("converge", id=1, moves=moves)).move:
        moves.append(advice.move)
    assert advice.verdict == "solvable" and 52 <= len(moves) < 200
    crates = kibitz.load_game("crates")
    start = crates.start(["######", "#    #", "#@$ .#", "#    #", "######"], kibitz.Rng())
    assert kibitz.hint(crates, start).moves == ["right", "right"]
    assert kibitz.hint(crates, start, moves=["up", "right", "down"]).verdict == "unsolvable"
    with pytest.raises(kibitz.InputError, match="move 1, 'left', is not allowed"):
        kibitz.hint(crates, start, moves=["left"])
