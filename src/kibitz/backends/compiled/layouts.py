"""How a flat game's states and rule numbers lie in memory."""

import dataclasses
import typing
from dataclasses import dataclass
from typing import Any

import numpy as np

from kibitz.game.flat import DoesNotFitError
from kibitz.game.tables import Table
from kibitz.game.values import field_types

_TEXT_STEP = 32  # texts are padded, so that renaming a card seldom changes the layout


class NotFlatError(Exception):
    """A value is not made of numbers and fixed-size arrays."""


@dataclass(frozen=True)
class Layout:
    """One number, text or record, or a fixed-size array of them."""

    item: np.dtype[Any]
    shape: tuple[int, ...] = ()
    owner: type | None = None
    """The class that a record stands for."""
    members: dict[str, "Layout"] = dataclasses.field(default_factory=dict)

    def pack(self, value: Any, depth: int = 0) -> Any:
        """The value in the form that NumPy stores: records as tuples, arrays as lists."""
        if self.owner is None:
            return value
        if depth < len(self.shape):
            return [self.pack(item, depth + 1) for item in value]
        return tuple(member.pack(getattr(value, name)) for name, member in self.members.items())

    def named(self, packed: Any, depth: int = 0) -> Any:
        """A packed or stored value as a snapshot, in which records name their fields."""
        if depth < len(self.shape):
            return [self.named(item, depth + 1) for item in packed]
        if self.owner is None:
            return packed.item() if isinstance(packed, np.generic) else packed
        parts = zip(self.members.items(), packed, strict=True)
        return {f".{name}": member.named(part) for (name, member), part in parts}

    def array(self, value: Any) -> Any:
        """The value as a NumPy array."""
        try:
            return np.array(self.pack(value), self.item)
        except OverflowError:
            raise DoesNotFitError from None

    def exactly(self, state: Any) -> Any:
        """A state as a NumPy array, unless that would cut a fraction or wrap an integer."""
        stored = self.array(state)
        if not self._holds(stored, state):
            raise DoesNotFitError
        return stored

    def _holds(self, stored: Any, value: Any) -> bool:
        if self.owner is None:
            if type(value) in (int, bool, list) and stored.tolist() == value:  # usual, and quick
                return True
            return self.item.kind not in "ib" or np.array_equal(stored, value)
        if stored.shape:
            return all(map(self._holds, stored, value))
        parts = self.members.items()
        return all(member._holds(stored[name], getattr(value, name)) for name, member in parts)


def record_of(owner: type, members: dict[str, Layout]) -> Layout:
    """The layout of a record with these fields."""
    fields = [(name, member.item, member.shape) for name, member in members.items()]
    item = np.dtype(fields, align=True)
    whole_words = {"itemsize": -(-item.itemsize // 8) * 8, "aligned": True}
    parts: Any = {"names": [*members], "formats": [item[name] for name in members]} | whole_words
    return Layout(np.dtype(parts), (), owner, members)


def layout_of(value: Any, annotation: Any = None) -> Layout:
    """The layout that holds `value`. Numbers are 64 bits wide."""
    return _common_layout([value], annotation)


def _common_layout(values: list[Any], annotation: Any) -> Layout:
    first = values[0]
    if annotation in (int, None) and set(map(type, values)) == {int}:  # the usual case, at speed
        return Layout(np.dtype(np.int64))
    if all(isinstance(value, list | tuple | range | Table) for value in values):
        if not len(first) or any(len(value) != len(first) for value in values):
            raise NotFlatError("a list that is empty, or whose rows differ in length")
        inner = next(iter(typing.get_args(annotation)), None)
        items = _common_layout([item for value in values for item in value], inner)
        item = np.dtype(np.int64) if items.item == np.bool_ else items.item  # Numba has no bool[n]
        return dataclasses.replace(items, item=item, shape=(len(first), *items.shape))
    if dataclasses.is_dataclass(first) and all(type(value) is type(first) for value in values):
        return _record_layout(values)
    if all(isinstance(value, str) for value in values):
        return Layout(np.dtype(f"U{(max(map(len, values)) // _TEXT_STEP + 1) * _TEXT_STEP}"))
    for value in values:
        if not isinstance(value, int | float):
            raise NotFlatError("None" if value is None else f"a {type(value).__name__}")
    if annotation is float or any(isinstance(value, float) for value in values):
        return Layout(np.dtype(np.float64))
    truth = annotation is bool or all(isinstance(value, bool) for value in values)
    return Layout(np.dtype(np.bool_ if truth else np.int64))


def _record_layout(records: list[Any]) -> Layout:
    """A frozen record, such as a table's row, may leave out fields that compiled code ignores."""
    owner = type(records[0])
    members, kinds = {}, field_types(owner)
    for field in dataclasses.fields(owner):
        values = [getattr(record, field.name) for record in records]
        try:
            member = _common_layout(values, kinds.get(field.name))
            if member.item == np.int64 and (bits := field.metadata.get("bits")):
                member = dataclasses.replace(member, item=np.dtype(f"int{bits}"))
            members[field.name] = member
        except NotFlatError as error:
            if not owner.__dataclass_params__.frozen:
                raise NotFlatError(f"{error} in {owner.__name__}.{field.name}") from None
    return record_of(owner, members)
