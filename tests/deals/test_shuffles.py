import json
from pathlib import Path

import pytest

import kibitz
from kibitz.deals.shuffles import SHUFFLES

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
    assert (result.count, result.duplicates) == (2, 1)  # the first and last seed give one deck
    line = json.loads(Path("p.jsonl").read_text().splitlines()[1])
    names = [rank + suit for suit in "CDHS" for rank in "A23456789TJQK"]
    dealt = [card for pile in line["deal"]["tableau"] for card in pile]
    assert (line["id"], dealt) == (42, [names[card] for card in DECKS["dotnet"]["42"]])


def test_a_bad_seed_names_its_line():
    Path("seeds.txt").write_text("1\n2\n3x\n")
    with pytest.raises(kibitz.InputError, match=r"seeds\.txt, line 3: '3x'"):
        kibitz.solve("freecell", seeds="seeds.txt", shuffle="godot")
