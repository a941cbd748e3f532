"""Compiled code on disk.

Numba's cache watches only the file that a function is in, so it would miss an edit to a helper.
Each entry point is therefore written to a small file that is named by a digest of all that goes
into it. Such a file never changes, and neither does what Numba caches beside it.
"""

import contextlib
import gc
import hashlib
import sys
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numba

from kibitz.backends.python.modules import run_as_module
from kibitz.formats.output_files import cache_folder

_LONGEST_WAIT = 120.0
"""Seconds to wait for another process that is compiling the same code."""

_loading = threading.RLock()
"""A module is in `sys.modules` before it has run, and another thread must not take it then."""


def digest(*parts: object) -> str:
    """A short name for these texts or bytes."""
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:20]


def compiler_digest() -> str:
    """A digest of the compiler: Numba, its optimisation level, and the files of this folder."""
    files = sorted(Path(__file__).parent.glob("*.py"))
    return digest(numba.__version__, int(numba.config.OPT), [file.read_bytes() for file in files])


def load_entry(source: str, tag: str, names: dict[str, Any]) -> Any:
    """The function `entry` that `source` defines, given these globals. `tag` stands for those."""
    name = f"kibitz_{digest(source, tag)}"
    with _loading:
        if name not in sys.modules:
            path = cache_folder() / f"{name}.py"
            with _compiled_once(path, source), _no_collection():
                run_as_module(name, path, source, names)
        return sys.modules[name].entry


@contextlib.contextmanager
def _compiled_once(path: Path, source: str) -> Iterator[None]:
    """Write the file. While one process compiles it, the others wait, and then load its cache."""
    done = path.with_suffix(".done")
    if path.exists() and done.exists():
        yield
        return
    from filelock import FileLock  # slow to import, and a warm start does not need it

    with contextlib.ExitStack() as stack:
        with contextlib.suppress(TimeoutError):  # its holder may be suspended
            stack.enter_context(FileLock(path.with_suffix(".lock"), timeout=_LONGEST_WAIT))
        if not (path.exists() and done.exists()):  # a new date would void Numba's cache
            path.write_text(source, encoding="utf-8")
        yield
        done.touch()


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
