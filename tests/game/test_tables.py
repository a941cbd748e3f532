import enum
from dataclasses import dataclass, make_dataclass

import pytest

from kibitz import InputError, load_game, read_table
from kibitz.game.settings import rule_numbers, with_settings


@dataclass(frozen=True)
class Card:
    name: str
    mana_cost: int
    odds: float
    rare: bool = False


CLEAN = "name,mana_cost,odds,rare\nÉpée,2,0.5,yes\nJab,1,1,\n"
CARDS = [Card("Épée", 2, 0.5, True), Card("Jab", 1, 1.0)]


@pytest.fixture
def read(tmp_path):
    def read(content):
        file = tmp_path / "cards.csv"
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_table(file, Card)

    return read


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace("\n", "\r\n").encode("cp1252"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", ";").replace(".", ","),
        "My cards,,,\n\n" + CLEAN + ",,,\n",
        "Odds, Name ,Mana Cost,Notes,RARE\n0.5,Épée,2.0,sharp,TRUE\n1,Jab,1\n",
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(read, content):
    assert list(read(content)) == CARDS


def test_rows_are_found_by_name_and_position(read):
    table = read(CLEAN)
    assert table["Jab"] is table[1] is table[-1] and "Jab" in table
    with pytest.raises(KeyError, match="Did you mean 'Jab'"):
        table["Jap"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN + "Orb,two,1,\n", "line 4: column 'mana_cost': 'two' is not a whole number"),
        (CLEAN + "Orb,,1,\n", "line 4: column 'mana_cost': the cell is empty"),
        (CLEAN + "Jab,1,1,\n", "line 4: the name 'Jab' is empty or used twice"),
        (CLEAN + 'Orb,1,"1,250",\n', "line 4: .* could be thousands or a fraction"),
        (CLEAN + "Orb,1.000,1,\n", "line 4: .* is not a whole number"),
        (CLEAN + "Orb,1,0,5,no\n", "line 4: it has more cells than the header"),
        (CLEAN.replace("odds", "ods"), "line 1: there is no column 'odds'. Did you mean 'ods'"),
        (CLEAN.replace("rare", "rares"), "there is no column 'rare'"),
        ("", "has no rows"),
        (b"PK\x03\x04\x00\x00", "not a text file"),
    ],
)
def test_a_bad_file_names_the_line_and_the_cause(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


def test_settings_reach_into_tables_and_leave_the_original_alone():
    changed = load_game("duel", {"cards.Jab.damage": "3", "life": 5})
    assert (changed.cards["Jab"].damage, changed.life) == (3, 5)
    assert load_game("duel").cards["Jab"].damage == 5


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"lief": 1}, "no rule number 'lief'. Did you mean 'life'"),
        ({"cards.Jap.cost": 1}, "no rule number 'cards.Jap'. Did you mean 'Jab'"),
        ({"life": "lots"}, "Cannot set life: 'lots' is not a whole number"),
        ({"cards.Jab": "1"}, "holds several values"),
        ({"cards.Jab.kind": "blats"}, "Did you mean 'blast'"),
    ],
)
def test_a_bad_setting_is_refused(settings, message):
    with pytest.raises(InputError, match=message):
        load_game("duel", settings)


def test_an_enum_rule_number_survives_being_stored():
    level = enum.IntEnum("Level", "EASY HARD")
    game = make_dataclass("Rules", [("level", level, level.EASY)])()
    assert with_settings(game, rule_numbers(with_settings(game, {"level": "hard"}))).level == 2
