"""The few machine-level operations that compiled code needs."""

import functools
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils

intrinsic: Any = extending.intrinsic

_I32, _I64 = ir.IntType(32), ir.IntType(64)
_BYTES = ir.IntType(8).as_pointer()

DOES_NOT_FIT = _I32(-100)
"""A status of our own in Numba's calling convention. Its callers pass it up like an exception."""

RAISED, OVERFLOWED = -1, -2


def _on_words(emit: Callable[..., Any]) -> Any:
    """An intrinsic on 64-bit integers. `emit` writes its code with LLVM's builder."""

    def generate(context: Any, builder: Any, signature: Any, words: Any) -> Any:
        return emit(builder, *words) or _I64(0)

    @functools.wraps(emit)  # Numba reads the number of arguments from it
    def typed(_: Any, *kinds: Any) -> Any:
        return types.int64(*[types.int64] * len(kinds)), generate

    return intrinsic(typed)


def pointer_to(kind: Any) -> Any:
    """A compiled function that turns an address into a struct or record of this type."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.inttoptr(arguments[0], context.get_value_type(kind))

    return intrinsic(lambda _, address: (kind(types.int64), generate))


bytes_at = pointer_to(types.CPointer(types.uint8))
words_at = pointer_to(types.CPointer(types.int64))


@intrinsic
def address_of(_: Any, struct: Any) -> Any:
    """A struct's address."""
    return types.int64(struct), lambda _, builder, __, args: builder.ptrtoint(args[0], _I64)


@intrinsic
def as_floats(_: Any, cells: Any) -> Any:
    """The same cells, read and written as floats."""
    kind = ir.DoubleType().as_pointer()
    signature = types.CPointer(types.float64)(cells)
    return signature, lambda _, builder, __, args: builder.bitcast(args[0], kind)


@intrinsic
def call_entry(_: Any, entry: Any, slots: Any, state: Any, seat: Any, move: Any, extra: Any) -> Any:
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


@_on_words
def call_back(builder: Any, function: Any, argument: Any) -> None:
    """Call the C function at an address. It takes one integer and returns nothing."""
    kind = ir.FunctionType(ir.VoidType(), [_I64]).as_pointer()
    builder.call(builder.inttoptr(function, kind), [argument])


@_on_words
def copy_bytes(builder: Any, target: Any, source: Any, size: Any) -> None:
    """Copy memory from one address to another."""
    ends = builder.inttoptr(target, _BYTES), builder.inttoptr(source, _BYTES)
    cgutils.raw_memmove(builder, *ends, size, 1)


@_on_words
def prefetch(builder: Any, address: Any) -> None:
    """Start to bring this memory into the processor's cache."""
    kind = ir.FunctionType(ir.VoidType(), [_BYTES, _I32, _I32, _I32])
    function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
    writing, keep, data = _I32(1), _I32(3), _I32(1)
    builder.call(function, [builder.inttoptr(address, _BYTES), writing, keep, data])


count_ones = _on_words(lambda builder, word: builder.ctpop(word))
leading_zeros = _on_words(lambda builder, word: builder.ctlz(word, cgutils.false_bit))
