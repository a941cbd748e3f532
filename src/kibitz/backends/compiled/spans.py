"""A pointer and a length: how kernels see a list that the rules produced.

Unlike a Numba array it has no reference count, so kernels compile without Numba's runtime.
"""

import operator
from typing import Any

from numba import extending, types
from numba.core import cgutils, imputils

from kibitz.backends.compiled.intrinsics import intrinsic
from kibitz.backends.compiled.overloads import overload


class Span(types.SimpleIterableType):
    """The type of a run of numbers in memory."""

    def __init__(self, item: Any) -> None:
        self.item = item
        super().__init__(f"Span({item})", _Cursor(item))


class _Cursor(types.SimpleIteratorType):
    def __init__(self, item: Any) -> None:
        super().__init__(f"Cursor({item})", item)


@extending.register_model(Span)
class _SpanModel(extending.models.StructModel):
    def __init__(self, manager: Any, kind: Span) -> None:
        members = [("cells", types.CPointer(kind.item)), ("count", types.int64)]
        super().__init__(manager, kind, members)


@extending.register_model(_Cursor)
class _CursorModel(extending.models.StructModel):
    def __init__(self, manager: Any, kind: _Cursor) -> None:
        members = [("span", Span(kind.yield_type)), ("index", types.EphemeralPointer(types.int64))]
        super().__init__(manager, kind, members)


extending.make_attribute_wrapper(Span, "cells", "cells")
extending.make_attribute_wrapper(Span, "count", "count")


@intrinsic
def span(_: Any, cells: Any, count: Any) -> Any:
    """The first `count` cells."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return cgutils.make_anonymous_struct(builder, arguments)

    return Span(cells.dtype)(cells, types.int64), generate


@overload(len)
def _length(items: Any) -> Any:
    return (lambda items: items.count) if isinstance(items, Span) else None


@overload(bool)
def _any(items: Any) -> Any:
    return (lambda items: items.count > 0) if isinstance(items, Span) else None


@overload(operator.getitem)
def _item(items: Any, index: Any) -> Any:
    return (lambda items, index: items.cells[index]) if isinstance(items, Span) else None


@overload(operator.contains)
def _contains(items: Any, wanted: Any) -> Any:
    def search(items: Any, wanted: Any) -> bool:
        for item in items:  # noqa: SIM110
            if item == wanted:
                return True
        return False

    return search if isinstance(items, Span) else None


@imputils.lower_builtin("getiter", Span)
def _begin(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    index = cgutils.alloca_once_value(builder, context.get_constant(types.int64, 0))
    return cgutils.make_anonymous_struct(builder, [arguments[0], index])


@imputils.lower_builtin("iternext", _Cursor)
@imputils.iternext_impl(imputils.RefType.UNTRACKED)
def _advance(context: Any, builder: Any, signature: Any, arguments: Any, result: Any) -> None:
    items, position = cgutils.unpack_tuple(builder, arguments[0], 2)
    cells, count = cgutils.unpack_tuple(builder, items, 2)
    index = builder.load(position)
    more = builder.icmp_signed("<", index, count)
    result.set_valid(more)
    with builder.if_then(more):
        result.yield_(builder.load(builder.gep(cells, [index])))
        builder.store(cgutils.increment_index(builder, index), position)
