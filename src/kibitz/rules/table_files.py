"""Reads a table from a CSV or TSV file, as spreadsheets save them."""

import csv
import dataclasses
import difflib
import io
import re
import sys
import unicodedata
from collections import Counter
from pathlib import Path
from typing import Any

from kibitz.rules.errors import InputError
from kibitz.rules.slots import label
from kibitz.rules.tables import Row, Table
from kibitz.rules.text import field_types, parse_value, read_text

Line = tuple[int, list[str]]  # a line number and its cells
Fields = tuple[dataclasses.Field[Any], ...]

_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
_DECIMAL_COMMA = re.compile(r"[+-]?\d+,\d+")


def read_table(path: str | Path, row: type[Row]) -> Table[Row]:
    """Read a CSV or TSV file. A relative path starts at the folder of the calling file.

    `row` is a dataclass whose fields name the columns and give their types, so that a slip in one
    cell is an error and not a change of type. Its first field names the rows.
    """
    if not isinstance(row, type) or not getattr(row, "__dataclass_fields__", None):
        raise InputError("read_table() takes a file, and a dataclass with a field for each column.")
    caller = sys._getframe(1).f_globals.get("__file__")
    file = Path(caller).parent / path if caller else Path(path)
    if caller and not file.exists() and Path(path).exists():
        file = Path(path)
    lines, delimiter = _split(unicodedata.normalize("NFC", read_text(file)), file)
    fields = dataclasses.fields(row)  # type: ignore[arg-type]
    header, body = _find_header(lines, fields, file)
    kinds, rows = field_types(row), dict[str, Row]()
    for number, cells in body:
        try:
            values = _parse_cells(fields, kinds, header, cells, delimiter)
            name = label(values.get(fields[0].name, ""))
            if not name or name in rows:
                raise ValueError(f"the name '{name}' is empty or used twice. Give each its own.")
            rows[name] = row(**values)
        except ValueError as error:
            raise InputError(f"{file}, line {number}: {error}") from None
    return Table(rows)


def _split(text: str, file: Path) -> tuple[list[Line], str]:
    """The lines that hold anything, cut by the delimiter that gives the most even table."""

    def cut(delimiter: str) -> list[Line]:
        reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
        try:
            lines = [(reader.line_num, [cell.strip() for cell in cells]) for cells in reader]
        except csv.Error as error:
            raise InputError(
                f"{file}, line {reader.line_num}: {error}. Check the quotes."
            ) from None
        return [line for line in lines if any(line[1])]

    def evenness(lines: list[Line]) -> tuple[int, int]:
        widths = Counter(len(cells) for _, cells in lines if len(cells) > 1)
        return max(((count, width) for width, count in widths.items()), default=(0, 0))

    return max(((cut(mark), mark) for mark in ",;\t|"), key=lambda way: evenness(way[0]))


def _column_name(heading: str) -> str:
    return re.sub(r"\W+", "_", heading.lower()).strip("_")


def _find_header(lines: list[Line], fields: Fields, file: Path) -> tuple[list[str], list[Line]]:
    """The column names and the lines under them, past any title."""
    if len(lines) < 2:
        raise InputError(f"{file} has no rows. It needs a header line and a line for each row.")
    wanted = {_column_name(field.name): field.name for field in fields}
    top = [[_column_name(cell) for cell in cells] for _, cells in lines[:20]]
    at = max(range(len(top)), key=lambda index: len(wanted.keys() & set(top[index])))
    header, where = [wanted.get(name, name) for name in top[at]], f"{file}, line {lines[at][0]}"
    for field in fields:
        if header.count(field.name) > 1:
            raise InputError(f"{where}: two columns are called '{field.name}'. Rename one.")
        spare = [name for name in header if name and name not in wanted.values()]
        misspelt = difflib.get_close_matches(field.name, spare, cutoff=0.8)
        if field.name not in header and (misspelt or not _has_default(field)):
            hint = f"Did you mean '{misspelt[0]}'?" if misspelt else "Add it to the header."
            raise InputError(f"{where}: there is no column '{field.name}'. {hint}")
    return header, [line for line in lines[at + 1 :] if line[1] != lines[at][1]]


def _has_default(field: dataclasses.Field[Any]) -> bool:
    return not (
        field.default is dataclasses.MISSING and field.default_factory is dataclasses.MISSING
    )


def _parse_cells(
    fields: Fields, kinds: dict[str, Any], header: list[str], cells: list[str], delimiter: str
) -> dict[str, Any]:
    if any(cells[len(header) :]):
        raise ValueError(
            f"it has more cells than the header. Put quotes round a cell that holds '{delimiter}'."
        )
    by_name, values = dict(zip(header, cells, strict=False)), {}
    for field in fields:
        cell, kind = by_name.get(field.name, ""), kinds.get(field.name, Any)
        if cell or not _has_default(field):
            try:
                numeric = kind in (int, float, int | None, float | None)
                values[field.name] = parse_value(_point(cell, delimiter) if numeric else cell, kind)
            except ValueError as error:
                problem = error if cell else "the cell is empty. Fill it in."
                raise ValueError(f"column '{field.name}': {problem}") from None
    return values


def _point(cell: str, delimiter: str) -> str:
    """A number with its decimal comma made a point."""
    if _GROUPED.fullmatch(cell) and ("," in cell or delimiter == ";"):
        raise ValueError(
            f"'{cell}' could be thousands or a fraction. Drop the separator, or add a final 0."
        )
    return cell.replace(",", ".") if _DECIMAL_COMMA.fullmatch(cell) else cell
