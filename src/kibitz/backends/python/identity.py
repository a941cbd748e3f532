"""The digest that tells one version of a game's rules from another."""

import builtins
import contextlib
import hashlib
import inspect
import io
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from kibitz.game.contract import FromRuleFile, Game
from kibitz.game.tracebacks import is_kibitz
from kibitz.runs.files_read import is_users


@contextlib.contextmanager
def files_read() -> Iterator[set[Path]]:
    """Collect the user's modules that are imported, and data files that are read, in this block."""
    files: set[Path] = set()
    real_open, before = io.open, set(sys.modules)

    def noting_open(file: Any, mode: str = "r", *arguments: Any, **named: Any) -> Any:
        if isinstance(file, str | os.PathLike) and not set(mode) & set("wax+"):
            files.add(Path(file).resolve())
        return real_open(file, mode, *arguments, **named)

    builtins.open = io.open = noting_open
    try:
        yield files
    finally:
        builtins.open = io.open = real_open
    for name in sys.modules.keys() - before:
        if file := getattr(sys.modules[name], "__dict__", {}).get("__file__"):
            files.add(Path(file).resolve())
    files -= {file for file in files if not is_users(file)}


def title_of(game: Game[Any, Any]) -> str:
    """What reports call the game."""
    return game.title() if isinstance(game, FromRuleFile) else type(game).__name__


def rules_digest(game: Game[Any, Any], files: set[Path]) -> str:
    """A digest of the class's name and files. It ignores folders, file names and line endings."""
    if isinstance(game, FromRuleFile):
        return hashlib.sha256(game.essence().encode()).hexdigest()[:16]
    game_class = type(game)
    methods = [method for _, method in inspect.getmembers(game_class, inspect.isfunction)]
    sources = [method.__code__.co_filename for method in methods]
    paths = files | {Path(source).resolve() for source in sources if not is_kibitz(source)}
    texts = [path.read_bytes().replace(b"\r\n", b"\n") for path in paths if path.is_file()]
    parts = [game_class.__name__.encode(), *sorted(filter(None, texts))]
    return hashlib.sha256(b"".join(hashlib.sha256(p).digest() for p in parts)).hexdigest()[:16]


def folder_of(game: Game[Any, Any]) -> Path:
    """The folder of the game's own code, or else the current one."""
    file = getattr(getattr(game.actions, "__code__", None), "co_filename", None)
    return Path(file).absolute().parent if file and not is_kibitz(file) else Path.cwd()
