import json
from pathlib import Path

import pytest

import kibitz
from kibitz.jobs.puzzles.shuffles import SHUFFLES

# The deck 0 to 51 as .NET 10 and Godot 4.6 shuffle it, by seed.
DECKS = json.loads(Path(__file__).with_name("engine_shuffles.json").read_text())


@pytest.mark.parametrize("name", DECKS)
def test_an_engines_shuffle(name):
    for seed, expected in DECKS[name].items():
        deck = list(range(52))
        SHUFFLES[name](int(seed)).shuffle(deck)
        assert deck == expected


def test_microsofts_numbered_deals():
    found = kibitz.solve("freecell", seeds="1..200,11982", shuffle="microsoft", workers=1)
    assert " ".join(pile[0] for pile in found[0].deal["tableau"]) == "JD 2D 9H JC 5D 7H 7C 5H"
    assert [each.id for each in found if each.verdict != "solvable"] == [11982]
    assert found[-1].verdict == "unsolvable"
    assert max(len(each.moves) for each in found) < 250


def test_a_seed_list_is_frozen_into_a_pack():
    Path("seeds.csv").write_bytes(b"\xef\xbb\xbfseed\r\n0\r\n42\r\n\r\n2147483647\r\n")
    dealing = {"deck_order": "by-suit", "deal_from": "start", "deal_by": "piles"}
    result = kibitz.pack(
        "freecell", out="p.jsonl", seeds="seeds.csv", shuffle="dotnet", settings=dealing, workers=1
    )
    assert result.dropped == {"duplicate": [2147483647]}  # it gives the same deck as 0
    line = json.loads(Path("p.jsonl").read_text().splitlines()[1])
    names = [rank + suit for suit in "CDHS" for rank in "A23456789TJQK"]
    dealt = [card for pile in line["deal"]["tableau"] for card in pile]
    assert (line["id"], dealt) == (42, [names[card] for card in DECKS["dotnet"]["42"]])


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("1\n2\n3x\n", "line 3: '3x'"),
        ('7\n"11,982"', "line 2: .*thousands"),
        ("seed\n11,982", "line 2: .*thousands"),
        ("1..1,000", "line 1: .*thousands"),
        ("deal,wins\n1,2", "line 1: there is no column"),
    ],
)
def test_a_bad_seed_names_its_line(text, words):
    Path("seeds.txt").write_text(text)
    with pytest.raises(kibitz.InputError, match=rf"seeds\.txt, {words}"):
        kibitz.solve("freecell", seeds="seeds.txt", shuffle="godot")


def test_only_the_column_of_seeds_is_read():
    Path("seeds.csv").write_text("wins;Seed;plays\n3;101;7\n4;102;8\n")
    found = kibitz.solve("freecell", seeds="seeds.csv", shuffle="godot", workers=1)
    assert [each.id for each in found] == [101, 102]
