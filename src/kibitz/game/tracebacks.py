"""Tracebacks and line numbers in the user's code, without Kibitz's own frames."""

import functools
import inspect
import re
import sys
import sysconfig
import traceback
from pathlib import Path
from typing import Any

_PACKAGE = Path(__file__).parent.parent
_PACKAGES = {_PACKAGE, _PACKAGE.resolve()}
_BESIDE_PYTHON = re.compile(r"dlls|library|tcl|ssl|python\d+t?\.zip|.+\.(pyd|dll)", re.IGNORECASE)
"""What Windows' Python and conda keep in their top folder, apart from the standard library."""
_MOST_FRAMES = 12


@functools.cache
def is_kibitz(filename: str) -> bool:
    """Whether a file is Kibitz's machinery. The bundled games count as users' code."""
    path = Path(filename)
    return any(map(path.is_relative_to, _PACKAGES)) and not _is_bundled(path)


@functools.cache
def is_library(filename: str) -> bool:
    """Whether a file belongs to Python or to an installed package."""
    if filename.startswith("<"):
        return True
    path = Path(filename)
    return (_is_installed(filename) or _is_pythons(path)) and not _is_bundled(path)


def _is_bundled(path: Path) -> bool:
    return any(path.is_relative_to(package / "games") for package in _PACKAGES)


def _is_pythons(path: Path) -> bool:
    """Python's top folder is not all its own: it may be /usr, with a game in /usr/src."""
    tops, libraries = _python_folders()
    names = (path.relative_to(top).parts[:1] for top in tops if path.is_relative_to(top))
    beside = any(_BESIDE_PYTHON.fullmatch("".join(name)) for name in names)
    return beside or any(map(path.is_relative_to, libraries))


@functools.cache
def _python_folders() -> tuple[set[Path], set[Path]]:
    """Python's top folders and those of its libraries, each with links followed and not."""
    tops = [Path(sys.base_prefix), Path(sys.base_exec_prefix)]
    # A virtual environment's own `platstdlib` may be the `lib` folder of the user's project.
    base = {"platbase": sys.base_exec_prefix, "base": sys.base_prefix}
    libraries = [Path(sysconfig.get_path(name, vars=base)) for name in ("stdlib", "platstdlib")]
    libraries += [Path(sysconfig.get_path(name)) for name in ("purelib", "platlib")]
    return {*tops, *map(Path.resolve, tops)}, {*libraries, *map(Path.resolve, libraries)}


def place(filename: str, line: int | None) -> str:
    """`file:line`, relative to the current folder where the file is inside it."""
    path = Path(filename)
    return f"{path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path}:{line}"


def place_of(function: Any) -> str | None:
    """Where a function or method is defined."""
    code = getattr(inspect.unwrap(function), "__code__", None)
    if code is None or is_kibitz(code.co_filename):
        return None
    return place(code.co_filename, code.co_firstlineno)


def user_frames(error: BaseException) -> list[traceback.FrameSummary]:
    """The frames of an error's traceback that are not Kibitz's, outermost first."""
    frames = traceback.extract_tb(error.__traceback__)
    return [f for f in frames if not is_kibitz(f.filename) and not f.filename.startswith("<fr")]


def innermost(frames: list[traceback.FrameSummary]) -> traceback.FrameSummary | None:
    """The last frame that the user wrote, or failing that the last of all.

    A `LoopGame`'s `play` may only call rules that are in an installed package, so those count too.
    """
    glued = bool(frames) and frames[0].name == "play"
    own = [f for f in frames if not is_library(f.filename) or (glued and _is_installed(f.filename))]
    return (own or frames)[-1] if frames else None


def _is_installed(filename: str) -> bool:
    return not {"site-packages", "dist-packages"}.isdisjoint(Path(filename).parts)


def headline(error: BaseException) -> str:
    """An error's type and message."""
    return f"{type(error).__name__}: {error}" if str(error) else type(error).__name__


def format_frames(frames: list[traceback.FrameSummary], last_line: str) -> str:
    """A traceback in Python's own form."""
    if len(frames) > _MOST_FRAMES:
        frames = frames[: _MOST_FRAMES // 2] + frames[-_MOST_FRAMES // 2 :]
    lines = traceback.StackSummary.from_list(frames).format()
    return "".join(["Traceback (most recent call last):\n", *lines, last_line])


def explain(error: BaseException) -> str:
    """An error on one line, with its place in the user's code."""
    frame = innermost(user_frames(error))
    return f"{place(frame.filename, frame.lineno)}: {headline(error)}" if frame else headline(error)
