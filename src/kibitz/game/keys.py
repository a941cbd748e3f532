"""The default `key`: a state as nested tuples, equal only when nothing tells the states apart.

It is never reduced to a hash, so two positions cannot collide.
"""

import contextlib
import enum
import numbers
import types
from collections.abc import Collection, Hashable, Mapping
from itertools import chain
from typing import Any, NamedTuple

from kibitz.game.parts import attributes, by_class, contents, is_atom, is_frozen, is_ordinary
from kibitz.game.snapshots import CycleError, as_text

_PLAIN = frozenset({type(None), int, str, bytes})
"""Values of these types that are equal cannot be told apart."""

_only_plain = _PLAIN.issuperset
_SELF_KEYED = {*_PLAIN, bool}
"""Types whose values are told apart by equality and their type. Enums join as they are met."""

_ARRAY_FORM = ("dtype", "shape", "typecode", "format")


class DeepKey(NamedTuple):
    """A state in two parts, so that a search for a win may leave the second out."""

    content: Hashable
    """What `==` would compare."""
    details: Hashable
    """The rest: the order in dicts, which parts are one object, and False against 0 or 0.0."""


def deep_key(value: Any) -> DeepKey:
    """A hashable value that stands for everything `value` holds."""
    try:
        return _Walk().key(value)
    except CycleError:
        return _Walk(cyclic=True).key(value)


class _Identity:
    """Stands for an object that equals only itself. Holding it keeps its id in use."""

    __slots__ = ("_held",)

    def __init__(self, held: object) -> None:
        self._held = held

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Identity) and other._held is self._held

    def __hash__(self) -> int:
        return id(self._held)


class _Walk:
    """Builds one key. Each method returns a part's content, and adds its details to a list."""

    __slots__ = ("_contents", "_cyclic", "_details", "_in_set", "_met", "_numbers", "_sets")

    def __init__(self, cyclic: bool = False, in_set: bool = False) -> None:
        self._cyclic, self._in_set = cyclic, in_set
        self._details: list[Any] = []
        self._numbers: dict[int, int] = {}  # of the parts that can change, by id
        self._contents: dict[int, Any] = {}
        self._met: list[Any] = []  # held, so that their ids stay in use
        self._sets: list[Collection[Any]] = []

    def key(self, value: Any) -> DeepKey:
        content = self.items((value,))
        for members in self._sets:  # last, when most of their members have numbers to sort by
            content.append(tuple(self.items(sorted(members, key=self._rank))))
        return DeepKey(tuple(content), tuple(self._details))

    def items(self, values: Collection[Any]) -> list[Any]:
        kinds = set(map(type, values))
        if _only_plain(kinds):
            self._details.append(None)
            return [*values]
        self._details.append(tuple(map(type, values)) if len(kinds) > 1 else next(iter(kinds)))
        return [item if type(item) in _SELF_KEYED else self.part(item) for item in values]

    def part(self, value: Any) -> Any:
        kind = type(value)
        if kind is tuple:
            return (tuple, *self.items(value))
        if kind is not list and not _can_change(kind):
            return self._fixed(value, kind)
        if self._in_set:
            raise _ChangeableError
        if (identity := id(value)) in self._numbers:
            return self._again(identity)
        self._numbers[identity] = len(self._numbers)
        self._met.append(value)
        self._details.append(None)
        content = (list, *self.items(value)) if kind is list else self._inside(value, kind)
        self._contents[identity] = content
        return content

    def _again(self, identity: int) -> Any:
        self._details.append(self._numbers[identity])
        if self._cyclic:
            return _Walk, self._numbers[identity]
        if identity not in self._contents:
            raise CycleError
        return self._contents[identity]

    def _fixed(self, value: Any, kind: type) -> Any:
        if not is_atom(kind):
            return self._inside(value, kind)
        if isinstance(value, enum.Enum):
            _SELF_KEYED.add(kind)
        elif isinstance(value, numbers.Number | range) and (kind is not float or not value):
            self._details.append(repr(value))  # 0.0 equals -0.0, and Decimal's 1.0 equals its 1.00
        return value

    def _inside(self, value: Any, kind: type) -> Any:
        if kind is dict:
            return dict, self._pairs(value)
        if kind is set or kind is frozenset:
            return self._members(value)
        if kind is object:
            return _Identity(value)
        if kind is types.FunctionType:
            return self._function(value)
        if kind is types.MethodType:
            return kind, *self.items((value.__func__, value.__self__))
        if issubclass(kind, tuple) and not kind.__dictoffset__:
            return kind, *self.items(value)
        if not is_ordinary(kind):
            return kind, self._foreign(value, kind)
        fields, met = attributes(value), len(self._met)
        if tuple(fields) == _field_names(kind):
            content = kind, *self.items(fields.values())
        else:
            content = kind, self._pairs(fields)
        if is_frozen(kind) and _can_change(kind) and len(self._met) == met:
            self._details.append(_Identity(value))  # copies share it, and it equals only itself
        return content

    def _pairs(self, mapping: Mapping[Any, Any]) -> Any:
        names = tuple(self.items(mapping))
        self._details.append(names)
        return len(names), frozenset(zip(names, self.items(mapping.values()), strict=True))

    def _members(self, members: Collection[Any]) -> Any:
        """A set's order is no part of it: even its own `copy` may change that."""
        kinds = set(map(type, members))
        if kinds == {tuple} and _only_plain(map(type, chain.from_iterable(members))):
            self._details.append(None)
            return frozenset((tuple, *member) for member in members)
        if _only_plain(kinds):
            self._details.append(None)
            return frozenset(members)
        with contextlib.suppress(_ChangeableError):
            keys = frozenset(_Walk(in_set=True).key(member) for member in members)
            self._details.append(keys)
            return frozenset(key.content[0] for key in keys)  # type: ignore[index]
        if self._in_set:
            raise _ChangeableError
        self._sets.append(members)
        return set

    def _rank(self, member: Any) -> tuple[int, str]:
        number = self._numbers.get(id(member), -1)
        return number, as_text(member) if number < 0 else ""

    def _function(self, function: types.FunctionType) -> Any:
        cells = []
        for cell in function.__closure__ or ():
            with contextlib.suppress(ValueError):  # it has no value yet
                cells.append(cell.cell_contents)
        self._details.append(function)
        return function.__code__, *self.items([*cells, function.__defaults__])

    def _foreign(self, value: Any, kind: type) -> Any:
        """An object that is more than its attributes, such as a deque or a NumPy array."""
        held = contents(value)
        content = self.items([held])[0]
        if hasattr(kind, "tolist"):
            form = [str(getattr(value, name)) for name in _ARRAY_FORM if hasattr(kind, name)]
            self._details.append((*form, *self.items([getattr(value, "__dict__", None)])))
        elif held == [] and not attributes(value):
            self._details.append(_Identity(value))  # it cannot be looked into
        else:
            self._details.append(self._pairs(attributes(value)))
        return content


class _ChangeableError(Exception):
    """A member of a set holds something that can change, so it has no key of its own."""


@by_class
def _can_change(kind: type) -> bool:
    """Whether it matters that two parts of this type are one object."""
    if kind is types.FunctionType:
        return True
    by_value = is_frozen(kind) and kind.__eq__ is not object.__eq__  # type: ignore[comparison-overlap]
    return not (is_atom(kind) or by_value or kind is object or issubclass(kind, tuple | frozenset))


@by_class
def _field_names(kind: type) -> tuple[str, ...]:
    return tuple(getattr(kind, "__dataclass_fields__", ()))
