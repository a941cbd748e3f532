"""Kibitz's own working objects as C structs, which Python and compiled code both read and write.

A class's annotations give the struct's fields, and its methods are compiled with it. Lists become
bare pointers with no bounds checks: the same code runs interpreted, where a bad index raises.
"""

import ctypes
import functools
import typing
from collections.abc import Sequence
from typing import Any

import numpy as np
from numba import extending, types
from numba.core import imputils
from numba.core.typing import templates

from kibitz.backends.compiled.own_code import OWN_CODE, add_method, methods
from kibitz.backends.compiled.spans import Span
from kibitz.game.parts import by_class
from kibitz.game.slots import PerTag

MOST_TEXTS = 1 << 16
"""How many different tags, roles and labels one batch can hold."""

_WORD = 8


class StructType(types.Type):
    """A pointer to a struct whose fields are each one word."""

    def __init__(self, name: str, fields: dict[str, Any]) -> None:
        self.fields = fields
        super().__init__(name)


@extending.infer_getattr
class _Fields(templates.AttributeTemplate):
    key = StructType

    def generic_resolve(self, struct: StructType, name: str) -> Any:
        return struct.fields.get(name)


def _field_pointer(context: Any, builder: Any, struct: StructType, value: Any, name: str) -> Any:
    offset = context.get_constant(types.intp, list(struct.fields).index(name) * _WORD)
    target = context.get_value_type(struct.fields[name]).as_pointer()
    return builder.bitcast(builder.gep(value, [offset]), target)


@imputils.lower_getattr_generic(StructType)
def _get(context: Any, builder: Any, struct: StructType, value: Any, name: str) -> Any:
    return builder.load(_field_pointer(context, builder, struct, value, name))


@imputils.lower_setattr_generic(StructType)
def _set(context: Any, builder: Any, signature: Any, arguments: Any, name: str) -> None:
    struct, given = signature.args
    value = context.cast(builder, arguments[1], given, struct.fields[name])
    builder.store(value, _field_pointer(context, builder, struct, arguments[0], name))


@functools.cache
def _kinds(annotation: Any) -> tuple[Any, Any]:
    """A field's Numba type and its ctypes type."""
    if annotation in (int, bool, Any):
        return types.int64, ctypes.c_int64
    if annotation is float:
        return types.float64, ctypes.c_double
    if typing.get_origin(annotation) is Sequence:
        return Span(types.int64), ctypes.c_int64 * 2
    if typing.get_args(annotation):
        item = _kinds(typing.get_args(annotation)[-1])
        return types.CPointer(item[0]), ctypes.POINTER(item[1])
    return numba_type(annotation), ctypes.POINTER(_c_type(annotation))


@by_class
def _fields(source: type) -> dict[str, Any]:
    return typing.get_type_hints(source)


@functools.cache
def numba_type(source: type) -> StructType:
    """The type of the struct for a class, with the class's methods."""
    kind = type(source.__name__, (StructType,), {})
    extending.register_model(kind)(extending.models.OpaqueModel)
    for name, method in methods(source):
        add_method(kind, name, OWN_CODE.function(method), OWN_CODE.options)
    fields = {name: _kinds(annotation)[0] for name, annotation in _fields(source).items()}
    struct: StructType = kind(f"{source.__name__}_{OWN_CODE.tag}", fields)
    return struct


@by_class
def _c_type(source: type) -> Any:
    fields = [(name, _kinds(annotation)[1]) for name, annotation in _fields(source).items()]
    return type(source.__name__, (ctypes.Structure,), {"_fields_": fields, "source": source})


def build(value: Any) -> Any:
    """A struct with the same fields and values as the object. It owns what it points to."""
    struct = _c_type(type(value))()
    for name, annotation in _fields(type(value)).items():
        setattr(struct, name, _to_c(getattr(value, name), annotation))
    return struct


def _to_c(value: Any, annotation: Any) -> Any:
    c_type = _kinds(annotation)[1]
    if c_type in (ctypes.c_int64, ctypes.c_double):
        return value
    if annotation == PerTag:
        return (ctypes.c_int64 * MOST_TEXTS)()
    if typing.get_origin(annotation) is not list:
        return ctypes.pointer(build(value))
    cells, (item,) = (c_type._type_ * len(value))(), typing.get_args(annotation)
    if typing.get_origin(item) is not Sequence and any(value):
        cells[:] = [_to_c(cell, item) for cell in value]
    return cells


def enlarge(struct: Any, name: str, size: int, new_size: int) -> None:
    """Give a list field more room, keeping its first `size` cells."""
    old = getattr(struct, name)
    cells = zeros(new_size, old._type_)
    ctypes.memmove(cells, old, size * _WORD)
    setattr(struct, name, cells)


def zeros(count: int, item: Any = ctypes.c_int64) -> Any:
    """Cells for a list field. NumPy's cost nothing until touched, and come in large pages."""
    return (item * count).from_buffer(np.zeros(count, np.int64))


def view(cells: Any, count: int) -> Any:
    """The first cells of a list field, as a NumPy array over the same memory."""
    return np.ctypeslib.as_array(cells, (count,)) if count else np.zeros(0, cells._type_)
