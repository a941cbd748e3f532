"""Compiled code on disk.

Numba's cache watches only the file that a function is in, so it would miss an edit to a helper.
Each entry point is therefore written to a small file that is named by a digest of all that goes
into it. Such a file never changes, and neither does what Numba caches beside it.
"""

import contextlib
import functools
import gc
import hashlib
import importlib.util
import os
import sqlite3
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType
from typing import Any

import numba
import platformdirs

_LONGEST_WAIT = 120.0
"""Seconds to wait for another process that is compiling the same code."""


def digest(*parts: object) -> str:
    """A short name for these texts or bytes."""
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:20]


def own_digest() -> str:
    """A digest of the compiler: Numba, its setting, and this folder. `reach.py` covers the rest."""
    files = sorted(Path(__file__).parent.glob("*.py"))
    return digest(numba.__version__, int(numba.config.OPT), [file.read_bytes() for file in files])


@functools.cache
def _folder() -> Path:
    folder = Path(os.environ.get("KIBITZ_CACHE") or platformdirs.user_cache_dir("kibitz"))
    with contextlib.suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
        if os.access(folder, os.W_OK):
            return folder.resolve()
    return Path(tempfile.mkdtemp(prefix="kibitz-"))


def load_entries(source: str, tag: str, names: dict[str, Any]) -> ModuleType:
    """Run `source` as a module whose globals start as `names`. `tag` must stand for those."""
    name = f"kibitz_{digest(source, tag)}"
    if name in sys.modules:
        return sys.modules[name]
    path = _folder() / f"{name}.py"
    with _compiled_once(path), _no_collection():
        if not path.exists():  # never written again: a new date would void Numba's cache
            draft = path.with_suffix(f".{os.getpid()}")
            draft.write_text(source, encoding="utf-8")
            with contextlib.suppress(OSError):  # on Windows, another process may have won the race
                draft.unlink() if path.exists() else draft.rename(path)
        return _run(name, path, names)


@contextlib.contextmanager
def _compiled_once(path: Path) -> Iterator[None]:
    """While one process compiles a file, the others wait, and then load what it has cached.

    The lock is SQLite's, which works on every system and ends with its process. It only saves
    work, so where it cannot be had each process goes ahead.
    """
    lock = path.with_suffix(".lock")
    with contextlib.ExitStack() as stack:
        if lock.exists() or not path.exists():
            stack.callback(_remove, lock)
            with contextlib.suppress(sqlite3.Error):
                holder = stack.enter_context(
                    contextlib.closing(sqlite3.connect(lock, timeout=_LONGEST_WAIT))
                )
                holder.execute("BEGIN EXCLUSIVE")
        yield


def _remove(lock: Path) -> None:
    with contextlib.suppress(OSError):  # it is gone, or on Windows still in use
        lock.unlink()


@contextlib.contextmanager
def _no_collection() -> Iterator[None]:
    """Numba makes many objects that last, and searching them for garbage takes much of its time."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()


def _run(name: str, path: Path, names: dict[str, Any]) -> ModuleType:
    spec = importlib.util.spec_from_file_location(name, path)
    assert spec and spec.loader
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    vars(module).update(names)
    try:
        spec.loader.exec_module(module)
    except BaseException:
        del sys.modules[name]
        raise
    return module
