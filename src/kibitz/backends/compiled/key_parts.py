"""Writes the parts of a compiled `key` as words, so that different keys give different words."""

from typing import Any

import numpy as np
from numba import literal_unroll, types

from kibitz.backends.compiled.intrinsics import bytes_at, overload, words_at


def put_part(buffer: Any, part: Any) -> None:
    """Append a number, or any nesting of tuples, lists and arrays. Only compiled code calls it."""


def _integer(buffer: Any, part: Any) -> None:
    buffer.put(np.int64(part))


def _float(buffer: Any, part: Any) -> None:
    buffer.put_float(part)


def _tuple(buffer: Any, part: Any) -> None:
    for item in literal_unroll(part):
        put_part(buffer, item)


def _sequence(buffer: Any, part: Any) -> None:
    for item in part:
        put_part(buffer, item)
    buffer.put(len(part))


def _bytes(buffer: Any, part: Any) -> None:
    """Narrow integers go several to a word."""
    address, size = np.int64(part.ctypes.data), part.size * part.itemsize
    for index in range(size >> 3):
        buffer.put(words_at(address)[index])
    rest = 0
    for index in range(size & -8, size):
        rest = rest << 8 | bytes_at(address)[index]
    if size & 7:
        buffer.put(rest)
    buffer.put(size)


@overload(put_part, jit_options={"forceinline": True})
def _put_part(buffer: Any, part: Any) -> Any:
    if isinstance(part, types.Integer | types.Boolean):
        return _integer
    if isinstance(part, types.Float):
        return _float
    if isinstance(part, types.BaseTuple):
        return _tuple
    if isinstance(part, types.Array) and part.layout == "C":
        return _bytes
    return _sequence if isinstance(part, types.Array | types.List) else None
