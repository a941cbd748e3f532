"""Files that a command writes for the user: whole or not at all, and never over the user's own.

A CSV file has no room for a signature, so Kibitz keeps two marks for each output in its cache
folder: small files that hold the command's name. One is named after the output's contents, so the
output is known when it has moved. The other is named after its path, so an edit is noticed.
"""

import contextlib
import functools
import hashlib
import itertools
import os
import tempfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import platformdirs
import safer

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
        self._require_replaceable()

    def _require_replaceable(self) -> None:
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
        with self.reporting():  # the user may have put a file there in the meantime
            write_whole(self.path, parts, self._require_replaceable)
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


def write_whole(
    path: Path, parts: Iterable[bytes], check: Callable[[], None] = lambda: None
) -> None:
    """Replace a file in one step, unless `check` raises just before that."""
    draft = path.resolve().with_name(f".kibitz-{os.urandom(6).hex()}.part")
    with safer.open(path, "wb", make_parents=True, temp_file=draft) as file:
        file.writelines(parts)
        check()


def cache_path() -> Path:
    """Where this computer keeps what Kibitz can make again."""
    return Path(os.environ.get("KIBITZ_CACHE") or platformdirs.user_cache_dir("kibitz"))


def cache_folder(name: str = "") -> Path:
    """A folder in the cache, or a temporary one if that cannot be written to."""
    return _usable(cache_path() / name)


@functools.cache
def _usable(folder: Path) -> Path:
    with contextlib.suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
        if os.access(folder, os.W_OK):
            return folder.resolve()
    return Path(tempfile.mkdtemp(prefix="kibitz-"))


def record_of(subject: bytes) -> Path:
    """The file in which this computer keeps what it knows of something that Kibitz wrote."""
    return cache_path() / "written" / hashlib.sha256(subject).hexdigest()[:32]


def first_free(path: Path, output: Callable[[Path], OutputFile] | None = None) -> Path:
    """The first of `path`, `path-2` and so on that has no file, or one that `output` replaces."""

    def is_free(name: Path) -> bool:
        with contextlib.suppress(InputError):
            return not os.path.lexists(name) or bool(output and output(name))
        return False

    others = (path.with_stem(f"{path.stem}-{number}") for number in itertools.count(2))
    return next(filter(is_free, itertools.chain([path], others)))


def _command_in(mark: Path) -> str | None:
    with contextlib.suppress(OSError, ValueError):
        return mark.read_text("utf-8")
    return None
