"""No column, row or cell of a table is lost or changed in silence."""

import enum
import json
from dataclasses import astuple, dataclass, make_dataclass
from decimal import Decimal
from pathlib import Path
from typing import Literal, NewType

import openpyxl
import pytest

from kibitz import InputError, Table, read_table
from kibitz.game.settings import notes_on_tables, rule_numbers, split_setting, with_settings


@dataclass(frozen=True)
class Unit:
    name: str
    cost: int
    armour: int = 1


@dataclass(frozen=True)
class Loose:
    name: str
    cost: int = 0
    text: str = "none"


def read(text, row=Unit):
    file = Path("units.csv").resolve()
    file.write_text(text.replace(" / ", "\n") + "\n", encoding="utf-8")
    return read_table(file, row)


def values(text, kind):
    lines = "".join(f" / r{n}\t{cell}" for n, cell in enumerate(text.split("|")))
    return [
        r.value for r in read(f"name\tvalue{lines}", make_dataclass("R", ["name", ("value", kind)]))
    ]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Name,Cost,Def / Orc,1,2", "line 1: there is no column 'armour', .* column 'Def'"),
        ("Name,Price,Def / Orc,1,2", "'cost' or 'armour', .* 'Price' or 'Def'"),
        ("Name,Cost, / Orc,1,2", r"'armour', .* 3 \(no heading\)"),
        ("Name,Cost,Armour / Orc,1,2 / Name,Armour,Cost / Elf,3,4", "line 3: .* second header"),
        ("Name,Cost / Orc,1 /  / Name,Cost,Armour / Elf,3,4", "line 4: .* second header"),
        ("Name,Cost / Orc,1 / # Elf,2", "line 3: '# Elf' could be a row or a comment"),
        ("Name,Cost / Orc,1 / Elf, / Imp,2", "line 3: column 'cost': the cell is empty"),
        ("Name,Cost / Beasts, / Orc,1 / Elf,", "line 4: column 'cost': the cell is empty"),
        ("Name,Cost / Beasts, / Elf, / Orc,1", "line 2: column 'cost': the cell is empty"),
        ("Id,Name,Cost,Armour / 1,Orc,1, / 2,,,", "line 3: column 'cost': the cell is empty"),
        ("Name,Cost / Orc,-", "line 2: column 'cost': the cell is empty"),
        ("Name,Cost / Orc,1 / Elf,2 / Total so far,3 / Imp,4", "line 4: this looks like a sum"),
        ("Name,Cost / Orc,1 / Elf,3 / Average,2", "line 4: this looks like a sum"),
        ("Name,Cost / Orc,1.23457E+14", "line 2: .* has rounded it"),
        ("Name,Cost / Orc,Err:502", "line 2: .* error Err:502"),
    ],
)
def test_what_could_be_misread_is_refused(text, words):
    with pytest.raises(InputError, match=words):
        read(text)


def test_a_spare_column_or_a_missing_one_alone_is_fine():
    assert (
        [*read("Name,Cost / Orc,2")]
        == [*read("Name,Cost,Armour,Art / Orc,2,,x")]
        == [Unit("Orc", 2)]
    )


def test_one_column_serves_one_field():
    row = make_dataclass("Row", ["name", ("hit", int, 0), ("hit_max", int, 0)])
    assert astuple(read("Name,Hit (max) / Orc,9", row)[0]) == ("Orc", 0, 9)


@pytest.mark.parametrize("dash", ["-", "--", "\u2013", "\u2014", "\u2212", "\uff0d"])
def test_a_dash_is_an_empty_cell(dash):
    table = read(f"Name,Cost,Text / Orcs,{dash},{dash} / {dash},{dash},{dash} / Elf,-2,a-b", Loose)
    assert [*table] == [Loose("Orcs"), Loose("Elf", -2, "a-b")]


@pytest.mark.parametrize("row", [Unit, Loose])
@pytest.mark.parametrize(
    "lines",
    [
        "Beasts,, / Orc,1, / Folks,, / Elf,2,",
        "MELEE / Orc,1, / RANGED / Elf,2,",
        "== Near ==,, / Orc,1, / Far:,, / Elf,2, / -----",
        "# cheap, then dear / Orc,1, / // Imp,7, / [Rare] / Elf,2,",
    ],
)
def test_headings_and_comments_are_skipped(row, lines):
    header = "Name,Cost,Armour" if row is Unit else "Name,Cost,Text"
    assert [*read(f"{header} / {lines}", row)] == [row("Orc", 1), row("Elf", 2)]


def test_a_heading_in_the_margin_is_skipped():
    assert read("Id,Name,Cost,Armour / Near,,, / 1,Orc,1, / Far / 2,Elf,2,").names == ("Orc", "Elf")


def test_a_skipped_line_that_could_be_an_unfinished_row_is_named():
    game = make_dataclass("Rules", ["units"])(read("Name,Cost / Near, / Orc,1 / Imp, / Elf,2"))
    (note,) = notes_on_tables(with_settings(game, {"units.Orc.cost": "3"}))
    assert "table units" in note and "'Near', 'Imp'" in note


def test_a_row_of_defaults_is_kept_or_refused_but_never_dropped():
    assert read("Name,Cost,Text / Orc,1, / Pass,, / Elf,2,", Loose).names == ("Orc", "Pass", "Elf")
    for lines in (
        "Orc,1, / Boots,, / Elf,2,",
        "Near,, / Orc,1, / Far,, / Elf,2,",
        "Orc,1, /  / By Ann",
    ):
        with pytest.raises(InputError, match="could be a row or a heading"):
            read(f"Name,Cost,Text / {lines}", Loose)


def test_names_may_hold_any_sign():
    names = ["# 7 Dwarf", "#2", "a=b", "Total War", '"# Elf"', '"Ann, Jr."', "Act: One"]
    table = read("# Name,Cost / " + " / ".join(f"{name},1" for name in names))
    assert table.names == tuple(name.strip('"') for name in names)


def test_cells_merged_across_are_a_heading_or_an_error():
    book, file = openpyxl.Workbook(), Path("units.xlsx").resolve()
    for cells in (["Name", "Cost", "Armour"], ["# Orc", 1, 2], ["Far"], ["Elf", 2]):
        book.active.append(cells)
    book.active.merge_cells("A3:C3")
    book.save(file)
    assert [*read_table(file, Unit)] == [Unit("# Orc", 1, 2), Unit("Elf", 2)]
    book.active.merge_cells("B4:C4")
    book.save(file)
    with pytest.raises(InputError, match="row 4: column 'armour' is merged"):
        read_table(file, Unit)


@pytest.mark.parametrize(
    ("cells", "kind", "expected"),
    [
        ("+|-", str, ["+", "-"]),
        ("-", Literal["-", "*"], ["-"]),
        ("a|A", Literal["A", "a"], ["a", "A"]),
        ("1.275E+01|1,275E+01", float, [12.75, 12.75]),
        ("1,2|X", int | str, ["1,2", "X"]),
        ("Jab (big), Zap (small)", tuple[str, ...], [("Jab (big)", "Zap (small)")]),
        ("Ann, Jr.; Bo", list[str], [["Ann, Jr.", "Bo"]]),
        ("1 000; 2 000", tuple[int, ...], [(1000, 2000)]),
        ("fire, 3", tuple[str, int], [("fire", 3)]),
        ("1,5; 2|none", tuple[float, ...] | None, [(1.5, 2.0), None]),
        ("fly, swim", frozenset[str], [frozenset({"fly", "swim"})]),
        ("007", NewType("Code", str), ["007"]),
        ("0,10", Decimal, [Decimal("0.10")]),
        ("art/orc.png", Path, [Path("art/orc.png")]),
    ],
)
def test_a_cell_is_read_as_its_fields_type(cells, kind, expected):
    assert values(cells, kind) == expected


def test_one_unknown_annotation_does_not_cost_the_other_fields_their_types():
    class Suit(enum.Enum):
        CUP = 1

    @dataclass
    class Row:
        name: "str"
        rare: "bool"
        suit: "Suit" = Suit.CUP

    assert astuple(read("name,rare / 007,FALSE", Row)[0])[:2] == ("007", False)


@pytest.mark.parametrize(
    ("entry", "expected"),
    [
        ("units.a=b.cost=4", ("units.a=b.cost", "4")),
        ("units.a.text=b=c", ("units.a.text", "b=c")),
        ("units.a=b.text=c=d", ("units.a=b.text", "c=d")),
        ("units.a=b", ("units.a=b", None)),
        ("units.a=b.cots=4", ("units.a", "b.cots=4")),
    ],
)
def test_the_known_names_tell_where_a_name_ends(entry, expected):
    numbers = rule_numbers({"units": Table({name: Loose(name) for name in ("a", "a=b")})})
    assert split_setting(entry, numbers) == expected


def test_a_name_with_a_dot_does_not_hide_another():
    units = Table({name: Loose(name) for name in ("St", "St.cost")})
    changed = with_settings({"units": units}, {"units.St.cost": "1", "units.St.cost.cost": "2"})
    assert [unit.cost for unit in changed["units"]] == [1, 2]


GAME = """
from dataclasses import dataclass
import kibitz

@dataclass(frozen=True)
class Card:
    name: str
    power: int
    text: str = ""

@dataclass(frozen=True)
class Pick(kibitz.Game):
    cards: kibitz.Table[Card] = kibitz.read_table("cards.csv", Card)
    players = 1
    hidden = False
    def setup(self, rng): return []
    def actions(self, state, player): return self.cards.names
    def apply(self, state, player, action, rng): return [self.cards[action].power / 10]
    def outcome(self, state): return state or None
"""


def test_the_command_line_sets_a_row_whose_name_holds_signs(cli):
    Path("pick.py").write_text(GAME)
    Path("cards.csv").write_text('name,power,text\n"#1: x=2, y=3.",1,\nJab,2,\n')
    wanted = {"cards.#1: x=2, y=3..power": 7, "cards.#1: x=2, y=3..text": "a=b"}
    flags = [word for name, value in wanted.items() for word in ("--set", f"{name}={value}")]
    done = cli("playtest", "pick.py", "--games", "5", "--workers", "1", "--json", *flags)
    assert json.loads(done.stdout)["settings"] == wanted
