"""A learned bot's file: JSON that holds names and numbers, and never code."""

import contextlib
import zlib
from pathlib import Path
from typing import Literal

import msgspec

from kibitz.formats.output_files import OutputFile
from kibitz.formats.text_files import read_text, validated
from kibitz.game.data import Model, replace
from kibitz.game.errors import InputError

SUFFIX, VERSION = ".bot", 1

Kind = Literal["by seat", "seat", "cells", "bits", "name", "ignored"]

_FORMAT, _MEGABYTES = "kibitz-bot", 50
_ADVICE = "Copy it again whole, or make a new one with `kibitz learn`."


class Layout(Model, frozen=True):
    """How a bot reads a game, as a survey of random games found out.

    `kinds` and `scales` name a part by its path, with `[]` for any item: `state.sides[].hand`.
    """

    sees: Literal["state", "show"] = "state"
    previews: bool = False
    """It tries each action on a copy of the state."""
    tells_seat: bool = True
    """The seat's number is an input. Without it, seats that choose together play alike."""
    apart: bool = False
    """Each seat has its own inputs for the state, since that cannot be turned to face the seat."""
    pools: bool = False
    """It also counts what each seat holds in all its piles together, which may be no secret."""
    kinds: dict[str, Kind] = {}
    scales: dict[str, float] = {}
    """How large each number gets."""
    secrets: list[str] = []
    """The parts that `redeal` changes, by their paths as the acting seat sees them."""


class BotFile(Model, frozen=True, kw_only=True):
    """A trained network, and how it reads a game."""

    format: str = _FORMAT
    version: int = VERSION
    game: str
    games: int = 0
    """How many it has practised."""
    levels: tuple[float, ...] = ()
    """The skill of each level of difficulty, weakest first, once it is shipped with levels."""
    layout: Layout
    inputs: list[str]
    weights: bytes
    """The rows of the network's table, as little-endian 16-bit floats."""
    checksum: int = 0
    """The CRC-32 of `weights`."""

    def encoded(self) -> bytes:
        """The file's contents."""
        return msgspec.json.encode(replace(self, checksum=zlib.crc32(self.weights))) + b"\n"


def read_bot(path: Path) -> BotFile:
    """The bot in a file."""
    try:
        data = msgspec.json.decode(read_text(path, _MEGABYTES))
    except (msgspec.DecodeError, RecursionError):
        raise InputError(f"{path} is damaged, or is not a learned bot. {_ADVICE}") from None
    if not isinstance(data, dict) or data.get("format") != _FORMAT:
        raise InputError(f"{path} is not a learned bot. Make one with `kibitz learn`.")
    if data.get("version") != VERSION:
        raise InputError(
            f"{path} has version {data.get('version')}, and this Kibitz reads version {VERSION}. "
            "Upgrade Kibitz."
        )
    bot = validated(data, BotFile, str(path), _ADVICE)
    sound = all(scale > 0 for scale in bot.layout.scales.values())
    sound = sound and all(0 <= skill <= 1 for skill in bot.levels)
    if not sound or bot.checksum != zlib.crc32(bot.weights):
        raise damaged(path)
    return bot


def damaged(path: Path) -> InputError:
    """The error for a file whose numbers do not fit together."""
    return InputError(f"{path} is damaged: its numbers have been changed. {_ADVICE}")


def is_bot_file(path: Path) -> bool:
    """Whether a file is meant as a learned bot. `kibitz ship` writes them as .json."""
    if path.suffix.lower() == SUFFIX:
        return True
    with contextlib.suppress(InputError):
        return path.suffix.lower() == ".json" and f'"{_FORMAT}"' in read_text(path, _MEGABYTES)
    return False


def bot_output(path: Path) -> OutputFile:
    """Where `kibitz learn` may write: over nothing but an earlier learned bot."""
    if path.suffix.lower() != SUFFIX:
        raise InputError(f"A learned bot's file ends in {SUFFIX}, unlike {path}.")
    return OutputFile(path, "learn", lambda there: bool(read_bot(there)))
