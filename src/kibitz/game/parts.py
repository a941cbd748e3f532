"""How a state is taken apart: what is a plain value, and what an object holds."""

import enum
import functools
import numbers
import pathlib
import types
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

T = TypeVar("T")

ATOMS: set[type] = {type(None), bool, int, float, complex, str, bytes, range}
"""Types whose values never change and hold nothing that can. `is_atom` adds to it."""

_HEAP_TYPE = 1 << 9
_ATOM_BASES = (
    enum.Enum,
    numbers.Number,
    pathlib.PurePath,
    type,
    types.BuiltinFunctionType,
    types.FunctionType,
    types.ModuleType,
)


def by_class(function: Callable[[type], T]) -> Callable[[type], T]:
    """`functools.cache`, typed so that a class passes for hashable."""
    return functools.cache(function)


def is_atom(kind: type) -> bool:
    """Whether values of this type can be shared between states as they are."""
    if issubclass(kind, _ATOM_BASES):
        ATOMS.add(kind)
    return kind in ATOMS


def is_frozen(kind: type) -> bool:
    """Whether the type is a frozen dataclass."""
    return getattr(getattr(kind, "__dataclass_params__", None), "frozen", False)


@by_class
def is_ordinary(kind: type) -> bool:
    """Whether an instance is nothing more than its attributes."""
    written_in_python = all(base.__flags__ & _HEAP_TYPE for base in kind.__mro__[:-1])
    customised = {"__new__", "__reduce__", "__reduce_ex__", "__deepcopy__"}
    return written_in_python and not any(customised & vars(b).keys() for b in kind.__mro__[:-1])


@by_class
def slot_names(kind: type) -> tuple[str, ...]:
    """The attributes that instances keep in `__slots__`."""
    return tuple(
        name
        for base in kind.__mro__
        for name, member in vars(base).items()
        if isinstance(member, types.MemberDescriptorType)
    )


def attributes(value: object) -> dict[str, Any]:
    """An ordinary object's attributes by name. Do not change the result."""
    slots = slot_names(type(value))
    if not slots:
        return getattr(value, "__dict__", {})
    filled = {name: getattr(value, name) for name in slots if hasattr(value, name)}
    return filled | getattr(value, "__dict__", {})


def contents(value: Any) -> Any:
    """What any other object holds, such as a deque or a NumPy array, as built-in containers."""
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, dict):
        return dict(value)
    if isinstance(value, set | frozenset):
        return set(value)
    if isinstance(value, types.MethodType):
        return [value.__func__]
    try:
        _, *pieces = value.__reduce_ex__(4)
    except TypeError:  # a lock, a file or a generator: it cannot be looked into
        return []
    return [list(piece) if hasattr(piece, "__next__") else piece for piece in pieces]


def all_parts(value: Any) -> Iterator[Any]:
    """The value and everything inside it, each object once."""
    waiting, met = [value], dict[int, Any]()  # holding the parts keeps their ids in use
    while waiting:
        if id(part := waiting.pop()) in met:
            continue
        met[id(part)] = part
        yield part
        if (kind := type(part)) is dict:
            waiting += [*part, *part.values()]
        elif isinstance(part, list | tuple | set | frozenset):
            waiting += part
        elif not is_atom(kind):
            waiting.append(attributes(part) if is_ordinary(kind) else contents(part))
