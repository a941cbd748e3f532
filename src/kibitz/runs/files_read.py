"""The files that a user's code reads inside a worker, so that a run can notice a change in one.

The rules' digest covers what loading them reads. This covers what they read later, during play.
"""

import builtins
import contextlib
import hashlib
import io
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from types import FrameType
from typing import Any

from kibitz.game.tracebacks import is_kibitz, is_library

CHANGED = "changed"
"""In place of a digest, for a file that one worker has read in two versions."""
RULES = "the rules"
"""The name under which the digest of the loaded rules is kept."""


def is_users(file: Path) -> bool:
    """Whether a file may be part of a game. Libraries also read metadata and the system's files."""
    metadata = any(part.endswith((".dist-info", ".egg-info")) for part in file.parts)
    system = file.parts[1:2] in (("proc",), ("sys",), ("dev",), ("etc",))
    return not (metadata or system or is_kibitz(str(file)) or is_library(str(file)))


@contextlib.contextmanager
def files_read() -> Iterator[set[Path]]:
    """Collect the user's modules that are imported, and data files that are read, in this block."""
    files: set[Path] = set()
    real_open, before = io.open, set(sys.modules)

    def note(file: str | os.PathLike[str]) -> None:
        if is_users(path := Path(file).resolve()):
            files.add(path)

    def noting_open(file: Any, mode: str = "r", *arguments: Any, **named: Any) -> Any:
        if isinstance(file, str | os.PathLike) and not set(mode) & set("wax+"):
            note(file)
        return real_open(file, mode, *arguments, **named)

    builtins.open = io.open = noting_open
    try:
        yield files
    finally:
        builtins.open = io.open = real_open
    for name in sys.modules.keys() - before:
        if file := getattr(sys.modules[name], "__dict__", {}).get("__file__"):
            note(file)


class FilesRead:
    """Stands in for `open`. An audit hook would see more, but would also slow down every `id`."""

    def __init__(self) -> None:
        self._digests: dict[str, str] = {}
        self._stamps: dict[Path, tuple[int, int]] = {}
        self._written: set[str] = set()
        self._modules: set[str] = set()
        self._folder: Path | None = None
        self._real_open = io.open

    def watch(self, folder: Path, rules_digest: str) -> None:
        """Begin. Files are named from this folder, so that computers agree on their names."""
        if self._folder is None:
            self._folder, self._digests[RULES] = folder, rules_digest
            self._modules = set(sys.modules)
            builtins.open = io.open = self._open

    def digests(self) -> dict[str, str]:
        """By name. A file that the code also writes, such as a log, is no part of the rules."""
        for name in sys.modules.keys() - self._modules if self._folder else ():
            self._modules.add(name)
            file = getattr(sys.modules[name], "__dict__", {}).get("__file__")
            if file and is_users(path := Path(file).absolute()):
                self._note(path)
        return {name: each for name, each in self._digests.items() if name not in self._written}

    def _open(self, file: Any, mode: str = "r", *arguments: Any, **named: Any) -> Any:
        if isinstance(file, str | os.PathLike) and _is_asked_by_user(sys._getframe(1)):
            if set(mode) & set("wax+"):
                self._written.add(self._name(Path(file).absolute()))
            elif is_users(path := Path(file).absolute()):
                self._note(path)
        return self._real_open(file, mode, *arguments, **named)

    def _note(self, path: Path) -> None:
        if not path.is_file():
            return
        stamp = path.stat().st_mtime_ns, path.stat().st_size
        if self._stamps.get(path) != stamp:
            self._stamps[path] = stamp  # first, since reading it comes here again
            digest = hashlib.sha256(path.read_bytes().replace(b"\r\n", b"\n")).hexdigest()[:16]
            if self._digests.setdefault(name := self._name(path), digest) != digest:
                self._digests[name] = CHANGED

    def _name(self, path: Path) -> str:
        assert self._folder
        same_drive = path.drive == self._folder.drive
        return Path(os.path.relpath(path, self._folder)).as_posix() if same_drive else path.name


def _is_asked_by_user(frame: FrameType | None) -> bool:
    while frame and (is_kibitz(file := frame.f_code.co_filename) or is_library(file)):
        frame = frame.f_back
    return frame is not None


FILES_READ = FilesRead()
