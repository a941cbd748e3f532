"""Tracebacks and line numbers in the user's code, without Kibitz's own frames."""

import functools
import inspect
import sysconfig
import traceback
from pathlib import Path
from typing import Any

_PACKAGE = Path(__file__).parent.parent
_LIBRARIES = [Path(sysconfig.get_path(name)) for name in ("stdlib", "purelib", "platlib")]
_MOST_FRAMES = 12


@functools.cache
def is_kibitz(filename: str) -> bool:
    """Whether a file is Kibitz's machinery. The bundled games count as users' code."""
    path = Path(filename)
    return path.is_relative_to(_PACKAGE) and not path.is_relative_to(_PACKAGE / "games")


@functools.cache
def is_library(filename: str) -> bool:
    """Whether a file belongs to Python or to an installed package."""
    if filename.startswith("<"):
        return True
    path = Path(filename)
    installed = "site-packages" in path.parts or any(map(path.is_relative_to, _LIBRARIES))
    return installed and not path.is_relative_to(_PACKAGE / "games")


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

    A `LoopGame`'s `play` may be mere glue, and the rules an installed package.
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
