"""Deals files: JSON Lines of {"id": ..., "deal": ...}."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from kibitz.rules.errors import InputError
from kibitz.rules.text import parse_json, read_text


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
    for number, text in enumerate(read_text(path).split("\n"), start=1):
        if text := text.strip().lstrip("\ufeff"):  # files that were joined keep their marks
            where = f"{path}, line {number}"
            if text[0] == "[" or text == "{":
                raise InputError(
                    f'{where}: write one whole {{"id": ..., "deal": ...}} on each line.'
                )
            entry = parse_json(text, path, number)
            if not isinstance(entry, dict) or entry.get("deal") is None:
                raise InputError(f'{where}: expected {{"id": ..., "deal": ...}}.')
            lines.append(DealLine(entry.get("id", len(lines) + 1), entry["deal"], where, entry))
    if not lines:
        raise InputError(f'{path} is empty. Write one {{"id": ..., "deal": ...}} on each line.')
    return lines


def read_deals(path: Path) -> list[Any]:
    """The deals in a file, in order."""
    return [line.deal for line in read_deal_lines(path)]
