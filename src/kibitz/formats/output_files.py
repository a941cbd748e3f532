"""Files that a command writes for the user: whole or not at all, and never over the user's own.

A CSV file has no room for a signature, so the record of what Kibitz wrote is kept in the cache
folder, as small files that are named by digests and hold the command. One stands for an output's
contents, which may then move. One stands for its place, where other contents are then an edit.
"""

import contextlib
import hashlib
import os
import shutil
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from kibitz.game.errors import InputError

_BYTES_AT_ONCE = 1 << 20


@dataclass(frozen=True)
class OutputFile:
    """Where a command's result goes. Make it before the work: it refuses a file of the user's."""

    path: Path
    command: str
    """Such as "export". Only this command's own output is replaced."""
    recognises: Callable[[Path], bool] = lambda _: False
    """Whether a file with no record here, as from another computer, is this command's output."""
    advice: str = "Name another file with --out"

    def __post_init__(self) -> None:
        self.require_replaceable()

    def require_replaceable(self) -> None:
        """Refuse unless the place is free, or holds an empty file or unchanged output."""
        with self.reporting():
            if self.path.is_dir():
                raise InputError(f"{self.path} is a folder. {self.advice}.")
            if blocker := next((up for up in self.path.parents if up.is_file()), None):
                raise InputError(
                    f"Cannot write {self.path}: {blocker} is a file, not a folder. {self.advice}."
                )
            problem = self._problem() if self.path.exists() else None
        if problem:
            raise InputError(
                f"{self.path} {problem}, so it is left alone. {self.advice}, or move that one."
            )

    def write(self, parts: Iterable[bytes]) -> None:
        """Write the whole file, or leave any that is there as it was."""
        with contextlib.closing(Draft(self)) as draft:
            for part in parts:
                draft.write(part)
            draft.keep()

    def record(self) -> None:
        """Note that the command wrote the file as it is. With no record, it is never replaced."""
        with contextlib.suppress(OSError):
            for mark in (self._contents_mark(), self._place_mark()):
                mark.parent.mkdir(parents=True, exist_ok=True)
                mark.write_text(self.command, encoding="utf-8")

    @contextlib.contextmanager
    def reporting(self) -> Iterator[None]:
        """Turn the system's errors into a message that names the file."""
        try:
            yield
        except OSError as error:
            held = isinstance(error, PermissionError) and os.path.lexists(self.path)  # by Excel
            advice = "Close any program that has it open" if held else self.advice
            raise InputError(f"Cannot write {self.path}: {error.strerror}. {advice}.") from None

    def _problem(self) -> str | None:
        foreign = f"exists, and `kibitz {self.command}` did not write it"
        if not self.path.is_file():
            return foreign
        if not self.path.stat().st_size:
            return None
        if author := _command_in(self._contents_mark()):
            return None if author == self.command else foreign
        if author := _command_in(self._place_mark()):
            changed = f"has been changed since `kibitz {author}` wrote it"
            return changed if author == self.command else foreign
        with contextlib.suppress(InputError, ValueError):
            if self.recognises(self.path):
                return None
        return foreign

    def _contents_mark(self) -> Path:
        digest = hashlib.sha256()
        with self.path.open("rb") as file:
            while part := file.read(_BYTES_AT_ONCE):
                digest.update(part.replace(b"\r", b""))  # git may change the line ends
        return record_of(b"contents " + digest.digest())

    def _place_mark(self) -> Path:
        return record_of(b"place " + os.fsencode(os.path.normcase(self.path.resolve())))


def record_of(subject: bytes) -> Path:
    """The file in which this computer keeps what it knows of something that Kibitz wrote."""
    cache = os.environ.get("KIBITZ_CACHE") or platformdirs.user_cache_dir("kibitz")
    return Path(cache, "written", hashlib.sha256(subject).hexdigest()[:32])


class Draft:
    """An output in the making. It lies beside the file, which only `keep` replaces."""

    def __init__(self, output: OutputFile) -> None:
        self._output = output
        with output.reporting():
            self._target = output.path.resolve()  # a link stays a link
            self._target.parent.mkdir(parents=True, exist_ok=True)
            self._path = self._target.with_name(f".kibitz-{os.urandom(6).hex()}.part")
            self._file = self._path.open("xb")

    def write(self, part: bytes) -> None:
        """Add to the draft."""
        with self._output.reporting():
            self._file.write(part)

    def keep(self) -> None:
        """Make the draft the file, unless the user has put or changed one there in the meantime."""
        self._output.require_replaceable()
        with self._output.reporting():
            self._file.close()
            with contextlib.suppress(OSError):
                shutil.copymode(self._target, self._path)
            self._path.replace(self._target)
        self._output.record()

    def close(self) -> None:
        """Drop what was not kept."""
        with contextlib.suppress(OSError):
            self._file.close()
        with contextlib.suppress(OSError):
            self._path.unlink()


def _command_in(mark: Path) -> str | None:
    with contextlib.suppress(OSError, ValueError):
        return mark.read_text("utf-8")
    return None
