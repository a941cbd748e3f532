"""What the learner takes a value for: a plain value, a list, an object, or nothing."""

import enum
import logging
import numbers
import random
import re
from collections import deque
from collections.abc import Mapping, Set
from typing import Any

from kibitz.game.contract import Game
from kibitz.game.parts import attributes, by_class, is_atom, is_frozen, slot_names
from kibitz.game.rng import Rng
from kibitz.game.slots import label
from kibitz.game.tables import Table

PLAIN, LIST, SET, MAPPING, OBJECT, RECORD, ARRAY, NOTHING = range(8)
"""An object keeps its fields in `__dict__`, and a record in slots or as a named tuple."""

DEEPEST = 10
"""A walk goes no more steps than this into a state."""


@by_class
def form_of(kind: type) -> int:
    """Which of the forms the values of this class have."""
    if kind is type(None) or issubclass(kind, str | numbers.Real | enum.Enum):
        return PLAIN
    if issubclass(kind, Rng | random.Random | Game | Table | logging.Logger) or is_atom(kind):
        return NOTHING
    if hasattr(kind, "tolist"):
        return ARRAY
    if issubclass(kind, Mapping):
        return MAPPING
    if issubclass(kind, Set):
        return SET
    is_list = issubclass(kind, list | tuple | deque | bytearray) and not hasattr(kind, "_fields")
    has_dict = kind.__dictoffset__ and not slot_names(kind) and not issubclass(kind, tuple)
    return LIST if is_list else OBJECT if has_dict else RECORD


@by_class
def has_name(kind: type) -> bool:
    """Whether its values never change, so that each is also known as a whole, as a card is."""
    return issubclass(kind, tuple) or is_frozen(kind)


def fields_of(value: Any) -> Mapping[Any, Any]:
    """An object's fields by name."""
    return value._asdict() if isinstance(value, tuple) else attributes(value)  # type: ignore[attr-defined]


def in_order(items: Any) -> list[Any]:
    """A set's items. Its own order differs from one process to the next."""
    is_plain = {*map(type, items)} in ({int}, {str})
    return sorted(items, key=None if is_plain else name_of)


def name_of(value: Any) -> str:
    """A value as text that is the same in every process."""
    if isinstance(name := getattr(value, "name", None), str):
        return name
    if type(value) is str:
        return value
    text = label(value)
    return type(value).__name__ if " at 0x" in text or "{" in text else text  # a set has no order


def is_number(value: Any) -> bool:
    """True and False are numbers too, and an enum's members are not."""
    return isinstance(value, numbers.Real) and not isinstance(value, enum.Enum)


def joined(path: str, field: Any) -> str:
    """The path of a field."""
    name = re.sub("[=~&]", "_", name_of(field))  # these end the path in an input's name
    return f"{path}.{name}" if path else name
