"""Reads a table from a CSV, TSV or xlsx file, as spreadsheets save them."""

import codecs
import dataclasses
import difflib
import re
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from kibitz.rules.cells import Locale
from kibitz.rules.errors import InputError, suggest
from kibitz.rules.sheets import HEADER_LINES, Line, Sheet, read_sheets
from kibitz.rules.slots import label
from kibitz.rules.tables import Row, Table
from kibitz.rules.text import field_types

Fields = list[dataclasses.Field[Any]]

_MOST_QUOTED = 60
_TOTAL = re.compile(r"(?i)((grand |sub-?)?totals?|totale|totaal|sum|summe|gesamt|итого|合計)\W*")


def read_table(
    path: str | Path, row: type[Row], *, sheet: str | None = None, encoding: str | None = None
) -> Table[Row]:
    """Read a CSV, TSV or xlsx file. A relative path starts at the folder of the calling file.

    `row` is a dataclass whose fields name the columns and give their types, so that a slip in one
    cell is an error and not a change of type. Its first field names the rows. `sheet` picks one of
    a workbook's sheets, and `encoding` is the code page of a text file that is not in Unicode.
    """
    if not isinstance(row, type) or not getattr(row, "__dataclass_fields__", None):
        raise InputError("read_table() takes a file, and a dataclass with a field for each column.")
    try:
        codecs.decode(b"", encoding or "ascii").strip("")
    except (LookupError, TypeError):
        raise InputError(f"There is no encoding '{encoding}'. Name one such as cp1251.") from None
    caller = sys._getframe(1).f_globals.get("__file__")
    file = Path(caller).parent / path if caller else Path(path)
    if caller and not file.exists() and Path(path).exists():
        file = Path(path)
    rows, naming = dict[str, Row](), _fields(row)[0].name
    for where, each in read_rows(file, row, sheet, encoding):
        if not (name := label(getattr(each, naming))) or name in rows:
            raise InputError(f"{where}: the name '{name}' is empty or used twice. Rename it.")
        rows[name] = each
    return Table(rows)


def read_rows(
    file: Path, row: type[Row], sheet: str | None = None, encoding: str | None = None
) -> Iterator[tuple[str, Row]]:
    """Each row of a table, after its place in the file."""
    fields = _fields(row)
    sheets = read_sheets(file, encoding, lambda lines: _best_header(lines, fields)[0])
    return _rows(_pick(sheets, sheet, fields, file), row, fields, file)


def _fields(row: Any) -> Fields:
    return [field for field in dataclasses.fields(row) if field.init]


def _pick(sheets: list[Sheet], name: str | None, fields: Fields, file: Path) -> Sheet:
    """The named sheet, or else the one that has the columns."""
    if name is not None and all(sheet.name for sheet in sheets):
        titles = [sheet.name for sheet in sheets]
        sheets = [sheet for sheet in sheets if sheet.name.strip().lower() == name.strip().lower()]
        if not sheets:
            raise InputError(f"{file} shows no sheet called '{name}'. {suggest(name, titles)}")
    needed = [field for field in fields if not _has_default(field)] or fields[:1]
    fitting = [each for each in sheets if _best_header(each.lines, needed)[0] == len(needed)]
    if len(fitting) > 1:
        raise InputError(
            f"{file}: the sheets '{fitting[0].name}' and '{fitting[1].name}' could each be the "
            f"table. Name one, as in read_table(..., sheet={fitting[0].name!r})."
        )
    return max(
        fitting or sheets,
        key=lambda each: _best_header(each.lines, fields)[0],
        default=Sheet([], ""),
    )


def _rows(sheet: Sheet, row: type[Row], fields: Fields, file: Path) -> Iterator[tuple[str, Row]]:
    at = _best_header(sheet.lines, fields)[1]
    body = [line for line in sheet.lines[at + 1 :] if line[1] != sheet.lines[at][1]]
    if not body:
        raise InputError(f"{file} has no rows. It needs a header line and a line for each row.")
    number, header = sheet.lines[at]
    kinds = {field.name: Any for field in fields} | field_types(row)
    ((width, _),) = Counter(len(cells) for _, cells in body).most_common(1)
    try:
        columns = _columns(header, fields)
        named = [{n: cells[i] for n, i in columns.items() if i < len(cells)} for _, cells in body]
        typed = ((cell, kinds[name]) for texts in named for name, cell in texts.items())
        locale = Locale(typed, sheet.delimiter)
        for (number, cells), texts in zip(body, named, strict=True):
            if sheet.delimiter:
                _require_fit(cells, len(header), width, sheet.delimiter)
            if number == body[-1][0] and _TOTAL.fullmatch(texts.get(fields[0].name, "")):
                raise ValueError("this looks like a sum. Delete it, or if it is a row, move it up.")
            yield f"{sheet.place} {number}", row(**_values(fields, kinds, texts, locale))
    except ValueError as error:
        raise InputError(f"{sheet.place} {number}: {error}") from None


def _require_fit(cells: list[str], columns: int, usual_width: int, delimiter: str) -> None:
    """A delimiter inside a cell moves the rest along, though perhaps only an empty one off."""
    if any(cells[columns:]) or len(cells) > max(columns, usual_width):
        raise ValueError(
            f"it has more cells than the header. Put quotes round a cell that holds {delimiter!r}."
        )


def _spellings(heading: str) -> list[str]:
    """The heading without case, spaces or signs. Then the same without a remark in brackets."""
    return [
        re.sub(r"[\W_]+", "", text.lower()) for text in (heading, re.split(r"[(\[]", heading)[0])
    ]


def _best_header(lines: list[Line], fields: Fields) -> tuple[int, int]:
    """How many of the fields the likeliest header names, and its index, which is past any title."""
    wanted = {_spellings(field.name)[0] for field in fields}
    counts = [
        len(wanted.intersection(each for cell in cells for each in _spellings(cell)))
        for _, cells in lines[:HEADER_LINES]
    ]
    return (max(counts), counts.index(max(counts))) if counts else (0, 0)


def _columns(header: list[str], fields: Fields) -> dict[str, int]:
    """Where each field's column is."""
    headings, columns = [*map(_spellings, header)], dict[str, int]()
    for field in fields:
        wanted = _spellings(field.name)[0]
        exact = [index for index, heading in enumerate(headings) if heading[0] == wanted]
        found = exact or [index for index, heading in enumerate(headings) if wanted in heading]
        if len(found) > 1:
            raise ValueError(f"two columns are called '{field.name}'. Rename one.")
        if found:
            columns[field.name] = found[0]
    spare = {each[1]: header[i] for i, each in enumerate(headings) if i not in columns.values()}
    for field in (field for field in fields if field.name not in columns):
        misspelt = difflib.get_close_matches(_spellings(field.name)[0], spare, cutoff=0.8)
        if misspelt or not _has_default(field):
            hint = f"Did you mean '{spare[misspelt[0]]}'?" if misspelt else "Add it to the header."
            raise ValueError(f"there is no column '{field.name}'. {hint}")
    return columns


def _has_default(field: dataclasses.Field[Any]) -> bool:
    return not (
        field.default is dataclasses.MISSING and field.default_factory is dataclasses.MISSING
    )


def _values(
    fields: Fields, kinds: dict[str, Any], texts: dict[str, str], locale: Locale
) -> dict[str, Any]:
    values = {}
    for field in fields:
        if (cell := texts.get(field.name, "")) or field is fields[0] or not _has_default(field):
            try:
                values[field.name] = locale.value(cell, kinds[field.name])
            except ValueError as error:
                problem = str(error) if cell else "the cell is empty. Fill it in."
                if len(cell) > _MOST_QUOTED:
                    problem = problem.replace(f"'{cell}'", f"'{cell[:_MOST_QUOTED]}...'")
                raise ValueError(f"column '{field.name}': {problem}") from None
    return values
