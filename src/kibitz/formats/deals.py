"""Deals files: JSON Lines of {"id": ..., "deal": ...}."""

import hashlib
import json
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from kibitz.formats.text_files import json_values, read_text
from kibitz.game.errors import InputError

MOST_MEGABYTES = 1000
PACK_FORMAT = "kibitz-pack"


@dataclass(frozen=True)
class DealLine:
    """A deal, and where it came from."""

    id: Any
    deal: Any
    where: str
    """For a message."""
    entry: dict[str, Any] = field(default_factory=dict)
    """All of its line."""

    @property
    def settings(self) -> dict[str, Any]:
        """The rule numbers for which it was proved, if it is from a pack."""
        settings = self.entry.get("settings") if self.entry.get("format") == PACK_FORMAT else None
        return settings if isinstance(settings, dict) else {}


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


def read_deals(file: str | os.PathLike[str] | None) -> list[DealLine]:
    """What games start from in turn: a file's deals, or else one of None, for the game's setup."""
    return read_deal_lines(Path(file)) if file else [DealLine(None, None, "")]


def deals_digest(lines: list[DealLine]) -> str:
    """It changes with any deal, and with the rule numbers that come with one."""
    deals = [[line.deal, line.settings] if line.settings else line.deal for line in lines]
    return hashlib.sha256(json.dumps(deals).encode()).hexdigest()
