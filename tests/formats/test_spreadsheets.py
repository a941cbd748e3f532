"""A table reads the same from any spreadsheet in any locale, or is refused at its line."""

import csv
import datetime
import io
import zipfile
from dataclasses import astuple, dataclass, make_dataclass
from pathlib import Path

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kibitz import InputError, read_table
from kibitz.formats import sheets
from kibitz.game.settings import notes_on_tables, with_settings


@dataclass(frozen=True)
class Card:
    name: str
    mana_cost: int
    odds: float
    rare: bool = False
    text: str = ""


HEADER = ["name", "mana_cost", "odds", "rare", "text"]


def read(content, row=Card, **options):
    file = Path("mes cartes à jouer.csv").resolve()
    file.write_bytes(content if isinstance(content, bytes) else content.encode())
    return list(read_table(file, row, **options))


def workbook(change=lambda page: None, **pages):
    book, data = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for title, rows in pages.items():
        page = book.create_sheet(title)
        for row in rows:
            page.append(row)
    change(page)
    book.save(data)
    return data.getvalue()


WORDS = st.lists(st.sampled_from(["Épée", "Jäger", "ação", "Orb", '"x"', "a,b", "c;d", "7"]))
NAMES = WORDS.map(" ".join).filter(bool)
CARDS = st.lists(
    st.builds(
        Card,
        NAMES,
        st.integers(-9, 9) | st.integers(0, 10**7),
        st.integers(-(10**8), 10**8).map(lambda number: number / 1000),
        st.booleans(),
        WORDS.map("\n".join),
    ),
    max_size=5,
    unique_by=lambda card: card.name,
).map(lambda cards: [Card("Jab", 1, 1234.5), *cards])
LOCALES = st.sampled_from(  # the point, the thousands' mark, and true and false
    [
        (".", "", "TRUE", "FALSE"),
        (".", ",", "yes", ""),
        (",", ".", "WAHR", "FALSCH"),
        (",", "\u00a0", "VRAI", "FAUX"),
        (",", "", "VERDADERO", "FALSO"),
        (".", "\u2019", "x", ""),
    ]
)


@st.composite
def laid_out(draw, rows):
    """The rows under a header, with what people put round them."""
    style = draw(st.sampled_from([str, str.upper, lambda name: f" {name.title()} "]))
    header = [style(name.replace("_", draw(st.sampled_from(["_", " ", ""])))) for name in HEADER]
    order = draw(st.permutations(range(6)))
    margin, gap = (
        draw(st.sampled_from([[], [None]])),
        draw(st.sampled_from([[], [[]], [[None] * 6]])),
    )
    lines = [[*header, "Notes"], *([*row, "1,5"] for row in rows)]
    lines = [each for line in lines for each in [margin + [line[i] for i in order], *gap]]
    return draw(st.sampled_from([[], [["Name; odds, and costs"], []]])) + lines


@given(
    CARDS,
    LOCALES,
    st.sampled_from(",;\t"),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    st.sampled_from(["\n", "\r\n"]),
    st.data(),
)
def test_text_from_any_locale_gives_the_same_cards(cards, locale, delimiter, encoding, end, data):
    point, thousands, true, false = locale
    marks = str.maketrans({".": point, ",": thousands})
    rows = [
        [
            name,
            f"{cost:,}".translate(marks),
            f"{odds:,}".translate(marks),
            [false, true][rare],
            text,
        ]
        for name, cost, odds, rare, text in map(astuple, cards)
    ]
    saved = io.StringIO()
    csv.writer(saved, delimiter=delimiter, lineterminator=end).writerows(data.draw(laid_out(rows)))
    assert read(saved.getvalue().encode(encoding)) == cards


@settings(max_examples=15)
@given(CARDS, st.data())
def test_a_workbook_gives_the_same_cards(cards, data):
    rows = data.draw(laid_out([*map(astuple, cards)]))
    assert read(workbook(Notes=[["name"], ["To do"]], Cards=rows)) == cards


@settings(max_examples=40)
@given(st.booleans(), st.integers(0), st.integers(0, 9), st.binary(max_size=3))
def test_a_damaged_table_is_read_or_refused_but_never_crashes(is_workbook, at, cut, junk):
    whole = WHOLE[is_workbook]
    at %= len(whole)
    try:
        read(whole[:at] + junk + whole[at + cut :])
    except InputError as error:
        assert "mes cartes" in str(error)


WHOLE = b'name,mana_cost,odds\n"Jab",1,0.5\nOrb,2,1\n', workbook(Cards=[HEADER, ["Jab", 1, 0.5]])


@pytest.mark.parametrize(
    ("kind", "cells", "values"),
    [
        (
            float,
            ["12,5 %", "7%", "1,5E-03", "\u22122,5", "3,50 €"],
            [0.125, 0.07, 0.0015, -2.5, 3.5],
        ),
        (float, ["1,125", "0,5"], [1.125, 0.5]),
        (float, ["1.125"], [1.125]),
        (int, ["1,200", "$1,000", "12,34,567", "1 000"], [1200, 1000, 1234567, 1000]),
        (int | str, ["X", "1 000"], ["X", 1000]),
        (tuple[float, ...], ["1,5; 2", "0,5;"], [(1.5, 2), (0.5,)]),
        (str, ["1,5", '="007"', "#1 FAN!"], ["1,5", "007", "#1 FAN!"]),
    ],
)
def test_cells_as_spreadsheets_show_them(kind, cells, values):
    text = "sep=\t\nname\tvalue (each)\n" + "".join(f"{n}\t{c}\n" for n, c in enumerate(cells))
    rows = read(text, make_dataclass("Row", [("name", str), ("value", kind)]))
    assert [row.value for row in rows] == values


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        ('Jab;1;1;;"no end\nOrb;1;1;;', "line 2: .*opening quote"),
        ('Jab;1;1;;"no end\nOrb;1;1;;"two"\nAxe;1;1;;', "line 2: .*opening quote"),
        ('Jab;1;1;;"two\nlines"\nOrb;x;1;;"and\ntwo"', "line 4: column 'mana_cost'"),
        ("Jab;1;1;;\nOrb;1;1;;\nAxe;1;0;1;;", "line 4: it has more cells"),
        ("Jab;1;1.250", "line 2: .*thousands or a fraction"),
        ("Jab;1;1,250", "line 2: .*thousands or a fraction"),
        ("Jab;1,000;1", "line 2: .*thousands or a fraction"),
        ("Jab;1;" + "x" * 99, r"line 2: column 'odds': 'x{60}\.\.\.' is not"),
        ("Jab;1;1,2,3", "line 2: .*not a number"),
        ("Jab;1;1;;#BEZUG!", "line 2: column 'text': .*error #BEZUG!"),
        ("Jab;1;1\nTotal;1;1", "line 3: this looks like a sum"),
    ],
)
def test_what_is_unclear_is_refused_at_its_line(lines, words):
    with pytest.raises(InputError, match=rf"jouer\.csv, {words}"):
        read(";".join(HEADER) + f"\n{lines}\n")


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        ("Огонь", "cp1251"),
        ("Błysk", "cp1250"),
        ("Φωτιά", "cp1253"),
        ("火の玉", "cp932"),
        ("火球", "gbk"),
        ("Épée", "mac_roman"),
    ],
)
def test_another_code_page_gets_a_warning_until_it_is_named(name, encoding):
    text, file = f"name,mana_cost,odds\nJab,1,1\n{name},1,1\n", Path("cards.csv").resolve()
    file.write_bytes(text.encode(encoding))
    rules = with_settings({"cards": read_table(file, Card)}, {"cards.Jab.odds": "2"})
    (note,) = notes_on_tables(rules)
    assert f"as in '{rules['cards'][1].name}'" in note and "CSV UTF-8" in note
    for saved_as in (encoding, "utf-8"):
        file.write_bytes(text.encode(saved_as))
        table = read_table(file, Card, encoding=encoding)
        assert table[1].name == name and not notes_on_tables(table)


def test_a_file_that_is_not_in_the_named_code_page_is_refused():
    with pytest.raises(InputError, match="is not in cp932"):
        read(b"name,mana_cost,odds\n\x81,1,1\n", encoding="cp932")


def test_a_workbooks_numbers_and_merged_cells():
    rows = [HEADER, [7, 0.1 * 30, 1.125, None, "Fire"], ["Orb", "2", "0,5"]]
    content = workbook(lambda page: page.merge_cells("E2:E3"), Cards=rows)
    assert read(content) == [Card("7", 3, 1.125, text="Fire"), Card("Orb", 2, 0.5, text="Fire")]


@pytest.mark.parametrize(
    ("cell", "words"),
    [("=1+1", "never worked out"), (datetime.date(2020, 3, 4), "a date"), ("#N/A", "error")],
)
def test_a_workbooks_cell_without_a_value_is_refused_only_if_it_is_needed(cell, words):
    assert read(workbook(Cards=[[*HEADER, "Notes"], ["Jab", 1, 1, False, "", cell]]))
    with pytest.raises(InputError, match=f"sheet 'Cards', row 3: column 'text': .*{words}"):
        read(workbook(Cards=[HEADER, [], ["Jab", 1, 1, False, cell]]))


def test_two_sheets_that_fit_need_a_name():
    content = workbook(Old=[HEADER, ["Jab", 1, 1]], New=[HEADER, ["Jab", 2, 1]])
    assert read(content, sheet="new") == [Card("Jab", 2, 1)]
    for options, words in [({}, "sheet='Old'"), ({"sheet": "Nwe"}, "no sheet called 'Nwe'")]:
        with pytest.raises(InputError, match=words):
            read(content, **options)


def test_a_table_past_a_limit_is_refused(monkeypatch):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sheet.xml", bytes(1_000_001))
    monkeypatch.setattr(sheets, "MOST_UNPACKED_MEGABYTES", 1)
    monkeypatch.setattr(sheets, "MOST_CELLS", 7)
    for content, words in [
        (packed.getvalue(), "unpacks to more than 1 MB"),
        *((whole, "more than 7 cells") for whole in WHOLE),
    ]:
        with pytest.raises(InputError, match=words):
            read(content)


def test_a_workbook_with_too_many_cells_is_refused_unparsed(monkeypatch):
    monkeypatch.setattr(sheets, "MOST_CELLS", 7)
    monkeypatch.delattr(openpyxl, "load_workbook")
    with pytest.raises(InputError, match="more than 7 cells"):
        read(WHOLE[True])
