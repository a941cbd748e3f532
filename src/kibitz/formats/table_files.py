"""Reads a table from a CSV, TSV or xlsx file, as spreadsheets save them."""

import codecs
import contextlib
import dataclasses
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from kibitz.formats.cells import Locale, is_dash, is_numeric
from kibitz.formats.sheets import Line, Merged, Sheet, read_sheets
from kibitz.formats.table_columns import (
    Fields,
    best_header,
    columns_of,
    fields_named,
    has_default,
    spellings,
)
from kibitz.formats.table_rows import Entry, Layout, UnclearLineError
from kibitz.game.errors import InputError, suggest
from kibitz.game.slots import label
from kibitz.game.tables import Row, Table
from kibitz.game.values import field_types, parse_value

_MOST_QUOTED = 60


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
    rows, naming, headings = dict[str, Row](), _fields(row)[0].name, list[str]()
    for where, each in _rows(_sheet(file, row, sheet, encoding), row, file, headings):
        if not (name := label(getattr(each, naming))) or name in rows:
            raise InputError(f"{where}: the name '{name}' is empty or used twice. Rename it.")
        rows[name] = each
    return Table(rows, headings)


def read_rows(file: Path, row: type[Row]) -> Iterator[tuple[str, Row]]:
    """Each row of a table, after its place in the file."""
    return _rows(_sheet(file, row, None, None), row, file, [])


def _sheet(file: Path, row: type, name: str | None, encoding: str | None) -> Sheet:
    fields = _fields(row)
    sheets = read_sheets(file, encoding, lambda sheet: best_header(sheet, fields)[0])
    return _pick(sheets, name, fields, file)


def _fields(row: Any) -> Fields:
    return [field for field in dataclasses.fields(row) if field.init]


def _pick(sheets: list[Sheet], name: str | None, fields: Fields, file: Path) -> Sheet:
    """The named sheet, or else the one that has the columns."""
    if name is not None and all(sheet.name for sheet in sheets):
        titles = [sheet.name for sheet in sheets]
        sheets = [sheet for sheet in sheets if sheet.name.strip().lower() == name.strip().lower()]
        if not sheets:
            raise InputError(f"{file} shows no sheet called '{name}'. {suggest(name, titles)}")
    needed = [field for field in fields if not has_default(field)] or fields[:1]
    fitting = [each for each in sheets if best_header(each, needed)[0] == len(needed)]
    if len(fitting) > 1:
        raise InputError(
            f"{file}: the sheets '{fitting[0].name}' and '{fitting[1].name}' could each be the "
            f"table. Name one, as in read_table(..., sheet={fitting[0].name!r})."
        )
    return max(
        fitting or sheets,
        key=lambda each: best_header(each, fields)[0],
        default=Sheet([], ""),
    )


def _rows(
    sheet: Sheet, row: type[Row], file: Path, headings: list[str]
) -> Iterator[tuple[str, Row]]:
    """Each row after its place. The unmarked headings that are skipped join `headings`."""
    fields = _fields(row)
    kinds = {field.name: field_types(row).get(field.name, Any) for field in fields}
    (number, header), body = _header_and_body(sheet, fields)
    entries: list[Entry] = []
    try:
        if body:
            entries, skipped = _entries(sheet, header, body, fields, kinds)
            headings += skipped
        if not entries:
            raise InputError(f"{file} has no rows. It needs a header line and a line for each row.")
        ((width, _),) = Counter(len(entry.cells) for entry in entries).most_common(1)
        typed = ((cell, kinds[name]) for entry in entries for name, cell in entry.texts.items())
        locale, signs = Locale(typed, sheet.delimiter), _columns_of_signs(entries, kinds)
        for entry in entries:
            number = entry.number
            if sheet.delimiter:
                _require_fit(entry.cells, len(header), width, sheet.delimiter)
            texts = {n: "" if is_dash(t) and n not in signs else t for n, t in entry.texts.items()}
            try:
                values = _values(fields, kinds, texts, locale)
            except ValueError as error:
                advice = " If this is a heading or a note, start the line with //."
                raise ValueError(f"{error}{advice * entry.is_lone}") from None
            yield f"{sheet.place} {number}", row(**values)
    except ValueError as error:
        number = error.number if isinstance(error, UnclearLineError) else number
        raise InputError(f"{sheet.place} {number}: {error}") from None


def _header_and_body(sheet: Sheet, fields: Fields) -> tuple[Line, list[Line]]:
    """The body has no repeat of the header, and no line of nothing but dashes."""
    if not sheet.lines:
        return (0, []), []
    at = best_header(sheet, fields)[1]
    header, body = sheet.lines[at], list[Line]()
    for index, (number, cells) in enumerate(sheet.lines):
        if index != at and number not in sheet.remarks and _is_header(cells, fields):
            if index > at and _plain(cells) == _plain(header[1]):
                continue
            if index > at or at > index + 1:
                first, second = sorted((number, header[0]))
                raise InputError(
                    f"{sheet.place} {second}: this is a second header, with other columns than "
                    f"at {first}. Give all rows one header, or put each table in its own file."
                )
        filled = [cell for cell in cells if cell]
        if index > at and cells != header[1] and not (filled[1:] and all(map(is_dash, filled))):
            body.append((number, cells))
    return header, body


def _is_header(cells: list[str], fields: Fields) -> bool:
    """Whether it has the heading of the names, and of another field."""
    wanted = spellings(fields[0].name)[0][:1]
    likely = [cell for cell in cells if wanted in cell[:3].lower()]  # spares most rows the work
    return bool(fields_named(likely, fields[:1])) and fields_named(cells, fields) > 1


def _plain(cells: list[str]) -> list[tuple[int, str]]:
    return [(index, spellings(cell)[0]) for index, cell in enumerate(cells) if cell]


def _entries(
    sheet: Sheet, header: list[str], body: list[Line], fields: Fields, kinds: dict[str, Any]
) -> tuple[list[Entry], list[str]]:
    """The lines that are rows, and the unmarked headings."""
    # A lone cell may be a heading in the margin, and one past the header's end is a slip.
    full = (cells for n, cells in body if n not in sheet.remarks and sum(map(bool, cells)) > 1)
    within = len(header) if sheet.delimiter else None
    columns = columns_of(header, (cells[:within] for cells in full), fields)
    entries = []
    for number, cells in body:
        texts = {name: cells[at] for name, at in columns.items() if at < len(cells)}
        name = texts.get(fields[0].name, "")
        entries.append(Entry(number, cells, texts, name, number in sheet.remarks))
    layout = Layout(
        width=len(header),
        columns=len(columns),
        numeric=frozenset(name for name in columns if is_numeric(kinds[name])),
        name_suffices=all(has_default(f) or _reads("", kinds[f.name]) for f in fields[1:]),
    )
    return layout.sorted_out(entries)


def _reads(text: str, kind: Any) -> bool:
    with contextlib.suppress(ValueError):
        parse_value(text, kind)
        return True
    return False


def _columns_of_signs(entries: list[Entry], kinds: dict[str, Any]) -> set[str]:
    """The fields in which a dash is a value: one of a few choices, or the opposite of a +."""
    plussed = {name for entry in entries for name, text in entry.texts.items() if text == "+"}
    choices = {name for name, kind in kinds.items() if not _reads("?!", kind)}
    return {name for name in plussed | choices if _reads("-", kinds[name])}


def _require_fit(cells: list[str], columns: int, usual_width: int, delimiter: str) -> None:
    """A delimiter inside a cell moves the rest along, though perhaps only an empty one off."""
    if any(cells[columns:]) or len(cells) > max(columns, usual_width):
        raise ValueError(
            f"it has more cells than the header. Put quotes round a cell that holds {delimiter!r}."
        )


def _values(
    fields: Fields, kinds: dict[str, Any], texts: dict[str, str], locale: Locale
) -> dict[str, Any]:
    values = {}
    for field in fields:
        cell = texts.get(field.name, "")
        if isinstance(cell, Merged):
            raise ValueError(f"column '{field.name}' is merged with the one before. Unmerge it.")
        if cell or field is fields[0] or not has_default(field):
            try:
                values[field.name] = locale.value(cell, kinds[field.name])
            except ValueError as error:
                problem = str(error) if cell else "the cell is empty. Fill it in."
                if len(cell) > _MOST_QUOTED:
                    problem = problem.replace(f"'{cell}'", f"'{cell[:_MOST_QUOTED]}...'")
                raise ValueError(f"column '{field.name}': {problem}") from None
    return values
