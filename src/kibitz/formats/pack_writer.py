"""Writes a pack: whole or not at all, never over a better one, and with no local path in it."""

import itertools
import json
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from kibitz.formats import packs
from kibitz.formats.deals import PACK_FORMAT
from kibitz.formats.output_files import OutputFile
from kibitz.game.errors import InputError


class PackWriter:
    """Holds the lines until the run ends, since each must say how many there are."""

    def __init__(self, path: Path) -> None:
        self._out = OutputFile(path, "pack", packs.is_untouched_pack)
        self._checksums: list[str] = []
        with self._out.reporting():
            path.parent.mkdir(parents=True, exist_ok=True)
            self._lines = tempfile.TemporaryFile(dir=path.parent)  # noqa: SIM115

    def add(self, entry: dict[str, Any]) -> None:
        """Take one line."""
        for text in filter(_is_local_path, _texts_in(entry)):
            raise InputError(
                f"A pack is for shipping, but this one would hold a path of this computer, {text}. "
                "Give the path from the current folder, or put the file's contents in the deal."
            )
        self._checksums.append(packs.checksum(entry))
        marks = {"format": PACK_FORMAT, "version": packs.VERSION}
        with self._out.reporting():
            self._lines.write(_line(entry | marks | {"checksum": self._checksums[-1]}))

    def would_replace(self) -> bool:
        """Whether a pack is there already."""
        return self._out.path.is_file() and self._out.path.stat().st_size > 0

    def save(self, aside: bool) -> Path:
        """Write the pack. `aside`, it goes to a new file beside the one that was asked for."""
        out = OutputFile(_free_beside(self._out.path), "pack") if aside else self._out
        contents = {packs.CONTENTS: packs.contents_of(self._checksums)}
        with out.reporting():
            self._lines.seek(0)
            out.write(_line(json.loads(line) | contents) for line in self._lines)
        return out.path

    def close(self) -> None:
        """Drop the lines."""
        self._lines.close()


def portable(value: Any) -> Any:
    """A rule number, or if it is a path inside the current folder, that path from there."""
    text = os.fspath(value) if isinstance(value, os.PathLike) else value
    if isinstance(text, str) and _is_local_path(text) and Path(text).is_relative_to(Path.cwd()):
        return Path(text).relative_to(Path.cwd()).as_posix()
    return value


def _is_local_path(text: str) -> bool:
    """Only one that exists counts, since a level's row or a move may look like a path."""
    rooted = text[:1] == "/" or text[1:3] in (":/", ":\\")
    if not rooted or text[:2] == "//":
        return False
    return len(Path(text).parts) > 2 and os.path.exists(text)  # noqa: PTH110


def _texts_in(data: Any) -> Iterator[str]:
    if isinstance(data, str):
        yield data
    elif isinstance(data, list | dict):
        for part in [*data, *data.values()] if isinstance(data, dict) else data:
            yield from _texts_in(part)


def _line(entry: dict[str, Any]) -> bytes:
    return json.dumps(entry, separators=(",", ":")).encode() + b"\n"


def _free_beside(path: Path) -> Path:
    endings = itertools.chain(["partial"], (f"partial-{n}" for n in itertools.count(2)))
    names = (path.with_name(f"{path.stem}.{ending}{path.suffix}") for ending in endings)
    return next(name for name in names if not os.path.lexists(name))
