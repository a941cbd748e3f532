"""Built-ins that Numba lacks, and functions whose compiled form depends on an argument's type.

A function with an empty body is only a name: compiled code gets the `overload` that follows it.
"""

import functools
from typing import Any

import numpy as np
from numba import extending, literal_unroll, types

from kibitz.backends.compiled.intrinsics import bytes_at, count_ones, leading_zeros, words_at

# Not strict, or Numba would want each lambda to repeat its chooser's annotations.
overload = functools.partial(extending.overload, strict=False)
overload_method = functools.partial(extending.overload_method, strict=False)


@overload_method(types.Integer, "bit_count")
def _bit_count(number: Any) -> Any:
    return lambda number: count_ones(abs(np.int64(number)))


@overload_method(types.Integer, "bit_length")
def _bit_length(number: Any) -> Any:
    return lambda number: 64 - leading_zeros(abs(np.int64(number)))


@overload_method(types.Array, "count")
def _count(items: Any, wanted: Any) -> Any:
    return lambda items, wanted: np.count_nonzero(items == wanted)


@overload_method(types.Array, "index")
def _index(items: Any, wanted: Any) -> Any:
    return lambda items, wanted: list(items).index(wanted)


@extending.lower_cast(types.NestedArray, types.Array)
def _forget_size(context: Any, builder: Any, source: Any, target: Any, value: Any) -> Any:
    """Lets one variable hold arrays of different fixed sizes, which Numba types but cannot cast."""
    return value


def _any(items: Any) -> bool:
    for item in items:  # noqa: SIM110
        if item:
            return True
    return False


def _all(items: Any) -> bool:
    for item in items:  # noqa: SIM110
        if not item:
            return False
    return True


def _sum(items: Any, start: Any = 0) -> Any:
    """It is compiled as the user's own code, so that it cannot wrap."""
    total = start
    for item in items:
        total = total + item
    return total


def _float(number: Any) -> Any:
    """Numba has no `float` of a bool."""
    return 1.0 * number


BUILTINS = {"any": _any, "all": _all, "sum": _sum, "float": _float}
"""What a user's compiled rules get in place of these built-ins."""


def text_and_number(value: Any) -> Any:
    """(True, the value, 0) for a string, and (False, "", the value) for a number."""


@overload(text_and_number, jit_options={"forceinline": True})
def _text_and_number(value: Any) -> Any:
    if isinstance(value, types.UnicodeType | types.StringLiteral | types.UnicodeCharSeq):
        return lambda value: (True, str(value), 0)
    if isinstance(value, types.Boolean):
        return lambda value: (False, "", int(value))
    is_number = isinstance(value, types.Number)
    return (lambda value: (False, "", value)) if is_number else (lambda value: (False, "", 0))


def detached(value: Any) -> Any:
    """A copy of a row of numbers, and anything else as it is."""


@overload(detached, jit_options={"forceinline": True})
def _detached(value: Any) -> Any:
    is_row = isinstance(value, types.Array) and value.ndim == 1
    if is_row and isinstance(value.dtype, types.Number):
        return lambda value: value.copy()
    return lambda value: value


def put_key_part(buffer: Any, part: Any) -> None:
    """Append a number, or any nesting of sequences, so that different keys give different words."""


@overload(put_key_part, jit_options={"forceinline": True})
def _put_key_part(buffer: Any, part: Any) -> Any:
    if isinstance(part, types.Integer | types.Boolean):
        return lambda buffer, part: buffer.put(np.int64(part))
    if isinstance(part, types.Float):
        return lambda buffer, part: buffer.put_float(part)
    if isinstance(part, types.BaseTuple):
        return _put_tuple
    if isinstance(part, types.Array) and part.layout == "C":
        return _put_bytes
    return _put_sequence if isinstance(part, types.Array | types.List) else None


def _put_tuple(buffer: Any, part: Any) -> None:
    for item in literal_unroll(part):
        put_key_part(buffer, item)


def _put_sequence(buffer: Any, part: Any) -> None:
    for item in part:
        put_key_part(buffer, item)
    buffer.put(len(part))


def _put_bytes(buffer: Any, part: Any) -> None:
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
