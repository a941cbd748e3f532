"""A table's header: which line it is, and which column belongs to each field."""

import dataclasses
import difflib
import re
from collections.abc import Iterable
from typing import Any

from kibitz.formats.sheets import HEADER_LINES, Sheet

Fields = list[dataclasses.Field[Any]]

_MOST_LISTED = 6


def has_default(field: dataclasses.Field[Any]) -> bool:
    """Whether the field can do without a value."""
    return not (
        field.default is dataclasses.MISSING and field.default_factory is dataclasses.MISSING
    )


def spellings(heading: str) -> list[str]:
    """The heading without case, spaces or signs. Then the same without a remark in brackets."""
    return [
        re.sub(r"[\W_]+", "", text.lower()) for text in (heading, re.split(r"[(\[]", heading)[0])
    ]


def fields_named(cells: list[str], fields: Fields) -> int:
    """How many of the fields a line would name, were it the header."""
    wanted = {spellings(field.name)[0] for field in fields}
    return len(wanted.intersection(each for cell in cells for each in spellings(cell)))


def best_header(sheet: Sheet, fields: Fields) -> tuple[int, int]:
    """How many of the fields the likeliest header names, and its index, which is past any title."""
    ranks = [
        (fields_named(cells, fields), number not in sheet.remarks)
        for number, cells in sheet.lines[:HEADER_LINES]
    ]
    return (max(ranks)[0], ranks.index(max(ranks))) if ranks else (0, 0)


def columns_of(header: list[str], body: Iterable[list[str]], fields: Fields) -> dict[str, int]:
    """Where each field's column is. A ValueError says which field may have lost its column."""
    columns = _matched(header, fields)
    filled = {index for cells in body for index, cell in enumerate(cells) if cell}
    spare = {index: header[index] if index < len(header) else "" for index in filled}
    spare |= {index: heading for index, heading in enumerate(header) if heading}
    spare = {index: spare[index] for index in sorted(spare) if index not in columns.values()}
    missing = [field for field in fields if field.name not in columns]
    if missing and spare:
        raise ValueError(_mismatch(missing, spare))
    for field in missing:
        if not has_default(field):
            raise ValueError(f"there is no column '{field.name}'. Add it to the header.")
    return columns


def _matched(header: list[str], fields: Fields) -> dict[str, int]:
    """Whole headings go first, so that "Damage (max)" is not both damage_max and damage."""
    headings, columns = [*map(spellings, header)], dict[str, int]()
    for form in (0, 1):
        for field in (field for field in fields if field.name not in columns):
            found = [
                index
                for index, heading in enumerate(headings)
                if heading[form] == spellings(field.name)[0] and index not in columns.values()
            ]
            if len(found) > 1:
                raise ValueError(f"two columns are called '{field.name}'. Rename one.")
            if found:
                columns[field.name] = found[0]
    return columns


def _mismatch(missing: Fields, spare: dict[int, str]) -> str:
    by_spelling = {spellings(heading)[1]: heading for heading in spare.values()}
    for field in missing:
        if close := difflib.get_close_matches(spellings(field.name)[0], by_spelling, cutoff=0.8):
            return f"there is no column '{field.name}'. Did you mean '{by_spelling[close[0]]}'?"
    unused = [f"'{text}'" if text else f"{at + 1} (no heading)" for at, text in spare.items()]
    wanted = [f"'{field.name}'" for field in missing]
    default = " To use a field's default, add an empty column for it."
    return (
        f"there is no column {_listed(wanted)}, and no field for the column {_listed(unused)}. "
        f"Give a column its field's name.{default * any(map(has_default, missing))}"
    )


def _listed(names: list[str]) -> str:
    more = f" or {len(names) - _MOST_LISTED} more" * (len(names) > _MOST_LISTED)
    return " or ".join(names[:_MOST_LISTED]) + more
