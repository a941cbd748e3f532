"""Compiles a module of loops over NumPy arrays, such as the network's."""

import inspect
from pathlib import Path
from types import ModuleType
from typing import Any

import numba

from kibitz.backends.compiled.cache import compiler_digest, load_entry

# Python needs NumPy for the work on a row, where compiled code is far quicker with a loop.
_ROW_LOOPS = """
def add_row(target, row, source, source_row, scale):
    for unit in range(WIDTH):
        target[row, unit] += float32(scale) * source[source_row, unit]

def dot_rows(first, row, second, second_row):
    total = float32(0)
    for unit in range(WIDTH):
        total += first[row, unit] * second[second_row, unit]
    return total

def set_row(target, row, value):
    for unit in range(WIDTH):
        target[row, unit] = value

def keep_active(target, row, layer, layer_row):
    for unit in range(WIDTH):
        target[row, unit] = target[row, unit] if layer[layer_row, unit] > 0 else float32(0)

entry = compile_all(globals())
"""


def compiled(module: ModuleType) -> Any:
    """A twin of the module, whose functions are compiled when they are first called."""
    source = Path(module.__file__ or "").read_text("utf-8") + _ROW_LOOPS
    names = {"compile_all": _compile_all, "float32": numba.float32}
    return load_entry(source, compiler_digest(), names)


def _compile_all(names: dict[str, Any]) -> ModuleType:
    jit = numba.njit(
        cache=True,
        nogil=True,
        fastmath={"reassoc", "contract", "nsz"},
        _nrt=False,
        error_model="numpy",
    )
    for name, value in [*names.items()]:
        if inspect.isfunction(value) and value.__module__ == names["__name__"]:
            names[name] = jit(value)
    twin = ModuleType(names["__name__"])
    vars(twin).update(names)
    return twin
