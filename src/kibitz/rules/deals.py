"""Deals files: JSON Lines of {"id": ..., "deal": ...}."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from kibitz.rules.errors import InputError
from kibitz.rules.saved_files import json_values, read_text

MOST_MEGABYTES = 1000


@dataclass(frozen=True)
class DealLine:
    """A deal, and where it came from."""

    id: Any
    deal: Any
    where: str
    """For a message."""
    entry: dict[str, Any] = field(default_factory=dict)
    """All of its line."""


def read_deal_lines(path: Path) -> list[DealLine]:
    """The lines of a file, in order. One with no id has its place in that order."""
    lines: list[DealLine] = []
    for number, given in json_values(read_text(path, MOST_MEGABYTES), path, listed=True):
        where = f"{path}, line {number}"
        entry = given if isinstance(given, dict) else {}
        entry = {key.strip().lower(): value for key, value in entry.items()} | entry
        if entry.get("deal") is None:
            raise InputError(f'{where}: expected {{"id": ..., "deal": ...}}.')
        lines.append(DealLine(entry.get("id", len(lines) + 1), entry["deal"], where, entry))
    if not lines:
        raise InputError(f'{path} is empty. Write one {{"id": ..., "deal": ...}} on each line.')
    return lines


def read_deals(path: Path) -> list[Any]:
    """The deals in a file, in order."""
    return [line.deal for line in read_deal_lines(path)]
