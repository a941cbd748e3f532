"""The few machine-level operations that compiled code needs, and built-ins that Numba lacks."""

import functools
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils

intrinsic: Any = extending.intrinsic
# Not strict, or Numba would want each lambda to repeat its chooser's annotations.
overload = functools.partial(extending.overload, strict=False)
overload_method = functools.partial(extending.overload_method, strict=False)

_I64 = ir.IntType(64)
_BYTES = ir.IntType(8).as_pointer()

DOES_NOT_FIT = ir.IntType(32)(-100)
"""A status of our own in Numba's calling convention. Its callers pass it up like an exception."""

RAISED, OVERFLOWED = -1, -2


def pointer_to(kind: Any) -> Any:
    """A compiled function that turns an address into a struct or record of this type."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.inttoptr(arguments[0], context.get_value_type(kind))

    return intrinsic(lambda _, address: (kind(types.int64), generate))


@intrinsic
def address_of(_: Any, struct: Any) -> Any:
    """A struct's address."""
    return types.int64(struct), lambda _, builder, __, args: builder.ptrtoint(args[0], _I64)


@intrinsic
def call(
    _: Any, function: Any, first: Any, second: Any, third: Any, fourth: Any, fifth: Any
) -> Any:
    """Call the C function at an address. It takes five integers and returns one."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        kind = ir.FunctionType(_I64, [_I64] * 5).as_pointer()
        return builder.call(builder.inttoptr(arguments[0], kind), arguments[1:])

    return types.int64(*[types.int64] * 6), generate


@intrinsic
def call_door(_: Any, door: Any, slots: Any, state: Any, seat: Any, action: Any, extra: Any) -> Any:
    """Call the compiled function at an address, as Numba would, or give RAISED or OVERFLOWED."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        words, convention = signature.args[1:], context.call_conv
        kind = convention.get_function_type(types.int64, words).as_pointer()
        callee = builder.inttoptr(arguments[0], kind)
        status, result = convention.call_function(
            builder, callee, types.int64, words, arguments[1:]
        )
        overflowed = builder.icmp_signed("==", status.code, DOES_NOT_FIT)
        failure = builder.select(overflowed, _I64(OVERFLOWED), _I64(RAISED))
        return builder.select(status.is_ok, result, failure)

    return types.int64(*[types.int64] * 6), generate


@intrinsic(prefer_literal=True)
def on_stack(_: Any, count: Any) -> Any:
    """The address of a constant number of words, which last until the caller returns."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        with builder.goto_entry_block():
            words = builder.alloca(_I64, count.literal_value)
        return builder.ptrtoint(words, _I64)

    return types.int64(count), generate


@intrinsic
def copy_bytes(_: Any, target: Any, source: Any, size: Any) -> Any:
    """Copy memory from one address to another."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        ends = [builder.inttoptr(address, _BYTES) for address in arguments[:2]]
        cgutils.raw_memmove(builder, *ends, arguments[2], 1)
        return context.get_dummy_value()

    return types.void(*[types.int64] * 3), generate


@intrinsic
def as_floats(_: Any, cells: Any) -> Any:
    """The same cells, read and written as floats."""
    kind = ir.DoubleType().as_pointer()
    signature = types.CPointer(types.float64)(cells)
    return signature, lambda _, builder, __, args: builder.bitcast(args[0], kind)


bytes_at = pointer_to(types.CPointer(types.uint8))
words_at = pointer_to(types.CPointer(types.int64))


@intrinsic
def prefetch(_: Any, address: Any) -> Any:
    """Start to bring this memory into the cache."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        small = ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [_BYTES, small, small, small])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        writing, keep, data = small(1), small(3), small(1)
        builder.call(function, [builder.inttoptr(arguments[0], _BYTES), writing, keep, data])
        return context.get_dummy_value()

    return types.void(types.int64), generate


@intrinsic
def _ones(_: Any, word: Any) -> Any:
    return types.int64(types.int64), lambda _, builder, __, args: builder.ctpop(args[0])


@intrinsic
def _leading_zeros(_: Any, word: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.ctlz(arguments[0], cgutils.false_bit)

    return types.int64(types.int64), generate


@overload_method(types.Integer, "bit_count")
def _bit_count(number: Any) -> Any:
    return lambda number: _ones(abs(np.int64(number)))


@overload_method(types.Integer, "bit_length")
def _bit_length(number: Any) -> Any:
    return lambda number: 64 - _leading_zeros(abs(np.int64(number)))


def is_text(value: Any) -> Any:
    """Whether the value's compiled type is a string. Only compiled code calls it."""


@overload(is_text)
def _is_text(value: Any) -> Any:
    answer = isinstance(value, types.UnicodeType | types.StringLiteral | types.UnicodeCharSeq)
    return lambda value: answer


def as_number(value: Any) -> Any:
    """The value if it is a number, and 0 if it is a string. Only compiled code calls it."""


@overload(as_number)
def _as_number(value: Any) -> Any:
    if isinstance(value, types.Boolean):
        return lambda value: int(value)
    return (lambda value: value) if isinstance(value, types.Number) else (lambda value: 0)


def as_text(value: Any) -> Any:
    """The value if it is a string, and "" otherwise. Only compiled code calls it."""


@overload(as_text)
def _as_text(value: Any) -> Any:
    return (lambda value: str(value)) if _is_text(value)(value) else (lambda value: "")


def detached(value: Any) -> Any:
    """A copy of a row of numbers, and anything else as it is. Only compiled code calls it."""


@overload(detached, jit_options={"forceinline": True})
def _detached(value: Any) -> Any:
    is_row = isinstance(value, types.Array) and value.ndim == 1
    if is_row and isinstance(value.dtype, types.Number):
        return lambda value: value.copy()
    return lambda value: value


def any_of(items: Any) -> bool:
    """`any`, for compiled code."""
    for item in items:  # noqa: SIM110
        if item:
            return True
    return False


def all_of(items: Any) -> bool:
    """`all`, for compiled code."""
    for item in items:  # noqa: SIM110
        if not item:
            return False
    return True


def sum_of(items: Any, start: Any = 0) -> Any:
    """`sum`, compiled as the user's own code so that it cannot wrap."""
    total = start
    for item in items:
        total = total + item
    return total


def to_float(number: Any) -> Any:
    """`float`, which Numba does not define for a bool."""
    return 1.0 * number


@extending.lower_cast(types.NestedArray, types.Array)
def _forget_size(context: Any, builder: Any, source: Any, target: Any, value: Any) -> Any:
    """Lets one variable hold arrays of different fixed sizes, which Numba types but cannot cast."""
    return value


@overload_method(types.Array, "count")
def _count(items: Any, wanted: Any) -> Any:
    return lambda items, wanted: np.count_nonzero(items == wanted)


@overload_method(types.Array, "index")
def _index(items: Any, wanted: Any) -> Any:
    return lambda items, wanted: list(items).index(wanted)


BUILTINS = {"any": any_of, "all": all_of, "sum": sum_of, "float": to_float}
"""What a user's compiled rules get in place of these built-ins."""
