"""Deals files: JSON Lines of {"id": ..., "deal": ...}."""

from pathlib import Path
from typing import Any

from kibitz.rules.errors import InputError
from kibitz.rules.text import parse_json, read_text


def read_deals(path: Path) -> list[Any]:
    """The deals in a file, in order."""
    deals = []
    for number, line in enumerate(read_text(path).split("\n"), start=1):
        if line.strip():
            entry = parse_json(line, path, number)
            if not isinstance(entry, dict) or entry.get("deal") is None:
                raise InputError(f'{path}, line {number}: expected {{"id": ..., "deal": ...}}.')
            deals.append(entry["deal"])
    if not deals:
        raise InputError(f'{path} is empty. Write one {{"id": ..., "deal": ...}} on each line.')
    return deals
