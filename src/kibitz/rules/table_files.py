"""Reads a table from a CSV or TSV file, as spreadsheets save them."""

import csv
import dataclasses
import io
import keyword
import re
import sys
from collections import Counter
from pathlib import Path
from typing import Any, overload

from kibitz.rules.errors import InputError, suggest
from kibitz.rules.tables import Row, Table
from kibitz.rules.text import field_types, parse_value, read_text

Line = tuple[int, list[str]]  # a line number and its cells

_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
_DECIMAL_COMMA = re.compile(r"[+-]?\d+,\d+")


@overload
def read_table(path: str | Path) -> Table[Any]: ...
@overload
def read_table(path: str | Path, row: type[Row]) -> Table[Row]: ...
def read_table(path: str | Path, row: Any = None) -> Table[Any]:
    """Read a CSV or TSV file. A relative path starts at the folder of the calling file.

    `row` is a dataclass whose fields name the columns and their types; its first field names
    the rows. Without it, the types are taken from the cells and the first column names the rows.
    """
    caller = sys._getframe(1).f_globals.get("__file__")
    file = Path(caller).parent / path if caller else Path(path)
    if caller and not file.exists() and Path(path).exists():
        file = Path(path)
    lines, delimiter = _split(read_text(file), file)
    header, body = _find_header(lines, row, file)
    row = row or _infer_row(header, body)
    kinds, rows = field_types(row), dict[str, Any]()
    for number, cells in body:
        try:
            values = _parse_cells(row, kinds, header, cells, delimiter)
            name = str(values.get(dataclasses.fields(row)[0].name, ""))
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
    name = re.sub(r"\W+", "_", heading.lower()).strip("_")
    return name + "_" if keyword.iskeyword(name) else name


def _find_header(lines: list[Line], row: Any, file: Path) -> tuple[list[str], list[Line]]:
    """The column names and the lines under them, past any title."""
    if len(lines) < 2:
        raise InputError(f"{file} has no rows. It needs a header line and a line for each row.")
    top = [[_column_name(cell) for cell in cells] for _, cells in lines[:20]]
    fields = dataclasses.fields(row) if row else ()
    wanted = {_column_name(field.name): field.name for field in fields}
    filled = [sum(bool(name) and (not row or name in wanted) for name in names) for names in top]
    at = next(
        index for index, count in enumerate(filled) if count * 2 > max(filled) or not any(filled)
    )
    header, where = [wanted.get(name, name) for name in top[at]], f"{file}, line {lines[at][0]}"
    for name in header:
        if name and header.count(name) > 1 and (not row or name in wanted.values()):
            raise InputError(f"{where}: two columns are called '{name}'. Rename one.")
        if name and not row and not name.isidentifier():
            raise InputError(f"{where}: the column name '{name}' must start with a letter.")
    for field in fields:
        if field.name not in header and not _has_default(field):
            hint = suggest(field.name, filter(None, header))
            raise InputError(f"{where}: there is no column '{field.name}'. {hint}")
    return header, [line for line in lines[at + 1 :] if line[1] != lines[at][1]]


def _has_default(field: dataclasses.Field[Any]) -> bool:
    return not (
        field.default is dataclasses.MISSING and field.default_factory is dataclasses.MISSING
    )


def _infer_row(header: list[str], body: list[Line]) -> type:
    columns: list[tuple[str, Any]] = []
    for index, name in enumerate(header):
        cells = [row[index] if index < len(row) else "" for _, row in body]
        if name:
            kind = _infer_kind([cell for cell in cells if cell])
            columns.append((name, kind if kind is str or all(cells) else kind | None))
    return dataclasses.make_dataclass("Row", columns, frozen=True)


def _infer_kind(cells: list[str]) -> Any:
    for kind in (int, float, bool):
        try:
            if [parse_value(cell.replace(",", "."), kind) for cell in cells]:
                return kind
        except ValueError:
            continue
    return str


def _parse_cells(
    row: Any, kinds: dict[str, Any], header: list[str], cells: list[str], delimiter: str
) -> dict[str, Any]:
    if any(cells[len(header) :]):
        raise ValueError(
            f"it has more cells than the header. Put quotes round a cell that holds '{delimiter}'."
        )
    by_name, values = dict(zip(header, cells, strict=False)), {}
    for field in dataclasses.fields(row):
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
