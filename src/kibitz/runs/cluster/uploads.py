"""The user's files that travel to a cluster.

A worker unpacks them into a workspace that is laid out like this computer's folders, so that
relative paths, imports and `Path(__file__).parent` lead where they do here.
"""

import contextlib
import itertools
import json
import os
import re
import sys
import zlib
from collections import deque
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from kibitz.game.data import Model, replace
from kibitz.game.tracebacks import is_library
from kibitz.runs.calls import Call, T
from kibitz.runs.memory import chosen_megabytes

WORKSPACE = "<kibitz workspace>"
"""Stands for the workspace's folder in the JSON that goes to and from a worker."""

_PACKAGE = Path(__file__).resolve().parents[2]
_DATA = "py csv tsv json jsonl toml yaml yml txt xml ini xlsx npy npz"
_ENGINES = "js mjs cjs ts wasm gd godot tscn tres uid cfg cs csproj config"
_SUFFIXES = {f".{suffix}" for suffix in f"{_DATA} {_ENGINES}".split()}
_NOT_THE_GAMES = {"node_modules", "__pycache__", "bin", "obj", "site-packages"}
_MOST_SEEN, _MOST_BYTES = 5000, 20_000_000
_COMPILED = re.compile(r"kibitz_[0-9a-f]{20}")
_NAMED = re.compile(r"(.+?\.\w+):.*")  # file.py:Class, or bot.toml:level=2


class Upload(Model, frozen=True):
    """All that a worker needs to stand in for this computer. Paths are inside the workspace."""

    files: dict[str, tuple[bytes, int]]
    """Each one's compressed contents and its mode."""
    cwd: str
    path: list[str]
    check: str
    """A call that each new process makes, as JSON."""
    expected: Any
    """What that call gave here."""
    megabytes: int
    """The limit on a worker's memory that was set on this computer, or 0."""


class Uploads:
    """Each file as it was when the run first needed it. Later edits do not reach the run."""

    def __init__(self, notes: list[str]) -> None:
        self.files: dict[str, tuple[bytes, int]] = {}
        self._notes, self._folders = notes, set[Path]()
        self._spellings: dict[str, str] = {}

    def add(self, paths: Iterable[Path]) -> None:
        """Pack these files, and beside code, what it may open or import in the middle of a game."""
        for path in sorted(filter(_must_travel, paths)):
            self._pack(path)
            if path.suffix.lower() == ".py":
                self.add_folder(path.parent)

    def add_folder(self, folder: Path) -> None:
        """Pack the source and data files in and under it, as far as they fit."""
        if self._folders.isdisjoint([folder, *folder.parents]):
            self._folders.add(folder)
            self._pack_around(folder)

    def for_worker(self, call: Call[T]) -> Call[T]:
        """Pack the files that a call's arguments name, and name them as in the workspace."""
        return replace(call, arguments=self._relabelled(call.arguments))

    def from_worker(self, reply: str) -> Any:
        """A worker's JSON, with paths as they are here."""
        if WORKSPACE in reply:
            for label, spelling in sorted(self._spellings.items(), reverse=True):
                reply = reply.replace(escaped(label), escaped(spelling))
        return json.loads(reply.replace(WORKSPACE, ""))

    def upload(self, check: str, expected: Any) -> Upload:
        """All that is packed so far."""
        folders = [Path(entry).resolve() for entry in sys.path]
        path = [_remote(folder) for folder in folders if not is_library(str(folder))]
        return Upload(
            dict(self.files), _remote(Path.cwd()), path, check, expected, chosen_megabytes()
        )

    def _relabelled(self, data: Any) -> Any:
        if isinstance(data, dict):
            return {key: self._relabelled(value) for key, value in data.items()}
        if isinstance(data, list | tuple):
            return [*map(self._relabelled, data)]
        if isinstance(data, str) and len(data) < 1000 and re.search(r"[./\\]", data):
            for part in dict.fromkeys([data, *re.split("[=,]", data)]):  # as in judge=file.py:name
                name = named[1] if (named := _NAMED.fullmatch(part)) else part
                if os.path.isfile(os.path.expanduser(name)):  # noqa: PTH111, PTH113 (never raise)
                    data = data.replace(name, self._label(name), 1)
        return data

    def _label(self, name: str) -> str:
        path = Path(name).expanduser().resolve()
        if not _must_travel(path):
            return name
        self.add([path])
        portable = not Path(name).is_absolute() and "\\" not in name
        if portable and Path(os.path.normpath(Path.cwd() / name)) == path:
            return name
        self._spellings[label := f"{WORKSPACE}/{_remote(path)}"] = name
        return label

    def _pack(self, path: Path) -> None:
        if _remote(path) not in self.files:
            with contextlib.suppress(OSError):  # a worker that needs it will say so
                self.files[_remote(path)] = zlib.compress(path.read_bytes(), 1), path.stat().st_mode

    def _pack_around(self, folder: Path) -> None:
        seen, room = list(itertools.islice(_files_under(folder), _MOST_SEEN)), _MOST_BYTES
        whole = len(seen) < _MOST_SEEN
        for path in seen:
            if path.suffix.lower() in _SUFFIXES and _remote(path) not in self.files:
                if (size := path.stat().st_size) <= room:
                    room -= size
                    self._pack(path)
                else:
                    whole = False
        if not whole:
            self._notes.append(
                f"{folder} is too large to send whole. Workers have every file that loading the "
                "game reads, but may lack one that a rule first opens during play."
            )


def escaped(text: str) -> str:
    """Text as it is inside a JSON string."""
    return json.dumps(text)[1:-1]


def _remote(path: Path) -> str:
    """Its path inside a workspace."""
    drive = re.sub(r"\W", "", path.drive)
    return "/".join(filter(None, [drive, *path.parts[1:]]))


def _must_travel(path: Path) -> bool:
    installed = path.is_relative_to(_PACKAGE) or is_library(str(path))
    return not installed and not _COMPILED.match(path.name)


def _files_under(top: Path) -> Iterator[Path]:
    """The nearest first. All of a home folder or a disk is not one game's."""
    folders, deep = deque([top]), not Path.home().is_relative_to(top)
    while folders:
        with contextlib.suppress(OSError):
            for path in sorted(folders.popleft().iterdir()):
                if path.name.startswith(".") or path.name in _NOT_THE_GAMES:
                    continue
                if path.is_file():
                    yield path
                elif deep and not path.is_symlink() and not (path / "pyvenv.cfg").exists():
                    folders.append(path)
