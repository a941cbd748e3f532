"""The files that a user's code reads inside a worker, so that a run can notice a change in one.

The rules' digest covers what loading them reads. This covers what they read later, during play.
"""

import hashlib
import os
import sys
from pathlib import Path
from types import FrameType
from typing import Any

from kibitz.rules.tracebacks import is_kibitz, is_library

CHANGED = "changed"
"""In place of a digest, for a file that one worker has read in two versions."""
RULES = "the rules"
"""The name under which the digest of the loaded rules is kept."""

_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT


def is_users(file: Path) -> bool:
    """Whether a file may be part of a game. Libraries also read metadata and the system's files."""
    metadata = any(part.endswith((".dist-info", ".egg-info")) for part in file.parts)
    system = file.parts[1:2] in (("proc",), ("sys",), ("dev",), ("etc",))
    return not (metadata or system or is_kibitz(str(file)) or is_library(str(file)))


class FilesRead:
    """Listens to Python's audit event for opening a file, which imports raise too."""

    def __init__(self) -> None:
        self._digests: dict[str, str] = {}
        self._stamps: dict[Path, tuple[int, int]] = {}
        self._written: set[str] = set()
        self._folder: Path | None = None

    def watch(self, folder: Path, rules_digest: str) -> None:
        """Begin. Files are named from this folder, so that computers agree on their names."""
        if self._folder is None:
            sys.addaudithook(self._on_event)
            self._folder, self._digests[RULES] = folder, rules_digest

    def digests(self) -> dict[str, str]:
        """By name. A file that the code also writes, such as a log, is no part of the rules."""
        return {name: each for name, each in self._digests.items() if name not in self._written}

    def _on_event(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event != "open" or not isinstance(arguments[0], str | os.PathLike):
            return
        path = Path(arguments[0]).absolute()
        if path.parent.name == "__pycache__":  # Python reads this in place of the module's source
            path = path.parent.with_name(f"{path.name.partition('.')[0]}.py")
        elif arguments[2] & _WRITING:
            self._written.add(self._name(path))
            return
        if is_users(path) and _is_asked_by_user(sys._getframe(1)):
            self._note(path)

    def _note(self, path: Path) -> None:
        if not path.is_file():
            return
        stamp = path.stat().st_mtime_ns, path.stat().st_size
        if self._stamps.get(path) != stamp:
            self._stamps[path] = stamp  # first, since reading it raises the event again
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
