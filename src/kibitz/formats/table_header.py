"""A table's header: which line it is, and which column belongs to each field."""

import dataclasses
import difflib
import re
from typing import Any, NamedTuple

from kibitz.formats.cells import is_dash
from kibitz.formats.sheets import HEADER_LINES, Line, Sheet
from kibitz.game.values import field_types

_MOST_LISTED = 6


class Field(NamedTuple):
    """A field of the user's dataclass for a row."""

    name: str
    kind: Any
    has_default: bool


def fields_of(row: Any) -> list[Field]:
    """The fields that a table fills in. The first one names the rows."""
    kinds, missing = field_types(row), dataclasses.MISSING
    return [
        Field(f.name, kinds.get(f.name, Any), not (f.default is f.default_factory is missing))
        for f in dataclasses.fields(row)
        if f.init
    ]


def header_fit(lines: list[Line], fields: list[Field]) -> int:
    """How many of the fields the likeliest header among these lines names."""
    return max((_fields_named(line.cells, fields) for line in lines[:HEADER_LINES]), default=0)


def split_header(lines: list[Line], fields: list[Field]) -> tuple[Line, list[Line]]:
    """The header and the lines under it, without repeats of it or lines of nothing but dashes."""
    top = lines[:HEADER_LINES]
    header = max(top, key=lambda line: (_fields_named(line.cells, fields), not line.has_hash))
    at, body = top.index(header), list[Line]()
    for index, line in enumerate(lines):
        if index != at and not line.has_hash and _is_header(line, fields):
            if index > at and _headings(line) == _headings(header):
                continue
            if index != at - 1:  # the line just above may be a header in other words
                first, second = (header, line) if index > at else (line, header)
                raise second.error(
                    f"this is a second header, with other columns than at {first.number}. "
                    "Give all rows one header, or put each table in its own file."
                )
        only_dashes = len(line.filled) > 1 and all(map(is_dash, line.filled))
        if index > at and line.cells != header.cells and not only_dashes:
            body.append(line)
    return header, body


def columns_of(sheet: Sheet, header: Line, body: list[Line], fields: list[Field]) -> dict[str, int]:
    """Each field's column. A field may lack one only if no column is left over."""
    columns, names = _matched(header, fields), dict(enumerate(header.cells))
    # A lone cell may be a heading in the margin, and one past the header's end is a slip.
    full = [line for line in body if not line.has_hash and len(line.filled) > 1]
    width = len(names) if sheet.delimiter else None
    used = {at for line in [header, *full] for at, cell in enumerate(line.cells[:width]) if cell}
    spare = {at: names.get(at, "") for at in sorted(used - set(columns.values()))}
    missing = [field for field in fields if field.name not in columns]
    if missing and spare:
        raise header.error(_mismatch(missing, spare))
    for field in missing:
        if not field.has_default:
            raise header.error(f"there is no column '{field.name}'. Add it to the header.")
    return columns


def _plain(heading: str) -> str:
    return re.sub(r"[\W_]+", "", heading.lower())


def _without_remark(heading: str) -> str:
    return _plain(re.split(r"[(\[]", heading)[0])


def _fields_named(cells: list[str], fields: list[Field]) -> int:
    spellings = {*map(_plain, cells), *map(_without_remark, cells)}
    return len(spellings.intersection(_plain(field.name) for field in fields))


def _is_header(line: Line, fields: list[Field]) -> bool:
    """Whether it has the heading of the rows' names, and of another field."""
    letter = _plain(fields[0].name)[:1]
    likely = [cell for cell in line.cells if letter in cell[:3].lower()]  # most rows have none
    return bool(_fields_named(likely, fields[:1])) and _fields_named(line.cells, fields) > 1


def _headings(line: Line) -> dict[int, str]:
    return {at: _plain(cell) for at, cell in enumerate(line.cells) if cell}


def _matched(header: Line, fields: list[Field]) -> dict[str, int]:
    """Whole headings go first, so that "Damage (max)" is not both damage_max and damage."""
    columns: dict[str, int] = {}
    for spelling in (_plain, _without_remark):
        for name in [field.name for field in fields if field.name not in columns]:
            alike = (at for at, cell in enumerate(header.cells) if spelling(cell) == _plain(name))
            found = [at for at in alike if at not in columns.values()]
            if len(found) > 1:
                raise header.error(f"two columns are called '{name}'. Rename one.")
            if found:
                columns[name] = found[0]
    return columns


def _mismatch(missing: list[Field], spare: dict[int, str]) -> str:
    by_spelling = {_without_remark(heading): heading for heading in spare.values()}
    for field in missing:
        if close := difflib.get_close_matches(_plain(field.name), by_spelling, cutoff=0.8):
            return f"there is no column '{field.name}'. Did you mean '{by_spelling[close[0]]}'?"
    unused = [f"'{text}'" if text else f"{at + 1} (no heading)" for at, text in spare.items()]
    wanted = [f"'{field.name}'" for field in missing]
    default = " To use a field's default, add an empty column for it."
    return (
        f"there is no column {_listed(wanted)}, and no field for the column {_listed(unused)}. "
        f"Give a column its field's name.{default * any(field.has_default for field in missing)}"
    )


def _listed(names: list[str]) -> str:
    more = f" or {len(names) - _MOST_LISTED} more" * (len(names) > _MOST_LISTED)
    return " or ".join(names[:_MOST_LISTED]) + more
