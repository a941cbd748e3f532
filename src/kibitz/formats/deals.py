"""Deals files: JSON Lines of {"id": ..., "deal": ...}."""

import hashlib
import json
import os
from pathlib import Path
from typing import Any

from kibitz.formats.text_files import json_values, read_text
from kibitz.game.data import Model
from kibitz.game.errors import InputError

MOST_MEGABYTES = 1000
PACK_FORMAT = "kibitz-pack"


class DealLine(Model, frozen=True):
    """One deal of a deals file."""

    id: Any
    deal: Any
    where: str
    """Its file and line, for messages."""
    entry: dict[str, Any] = {}
    """The whole JSON object on its line."""
    variant: dict[str, Any] = {}
    """Rule numbers that a job has added to the line's own."""

    @property
    def is_from_pack(self) -> bool:
        """Whether the line says that `pack` wrote it."""
        return self.entry.get("format") == PACK_FORMAT

    @property
    def settings(self) -> dict[str, Any]:
        """The rule numbers for which it was proved, if it is from a pack, and its `variant`."""
        own = self.entry.get("settings")
        return (own if self.is_from_pack and isinstance(own, dict) else {}) | self.variant


def read_deal_lines(path: Path) -> list[DealLine]:
    """The deals in a file. Those with no id are numbered by their place, from 1."""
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
    """The deals that games start from in turn. With no file, one of None stands for `setup`."""
    return read_deal_lines(Path(file)) if file else [DealLine(None, None, "")]


def deals_digest(lines: list[DealLine]) -> str:
    """A digest of the deals, and of the rule numbers that come with them."""
    deals = [[line.deal, line.settings] if line.settings else line.deal for line in lines]
    return hashlib.sha256(json.dumps(deals).encode()).hexdigest()
