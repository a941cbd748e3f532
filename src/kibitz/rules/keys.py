"""The default `key`: a state as nested tuples, equal exactly when the states are.

It is never reduced to a hash, so two positions cannot collide.
"""

from collections.abc import Hashable
from typing import Any

from kibitz.rules.parts import ATOMS, attributes, contents, is_atom, is_ordinary
from kibitz.rules.snapshots import CycleError, as_text

_only_atoms = ATOMS.issuperset


def deep_key(value: Any) -> Hashable:
    """A hashable value that stands for everything `value` holds."""
    try:
        key: Hashable = _key(value, [])
    except CycleError:
        return as_text(value)
    return key


def _key(value: Any, ancestors: list[int]) -> Any:
    kind = type(value)
    if kind in ATOMS:
        return value
    if (kind is list or kind is tuple) and _only_atoms(map(type, value)):
        return (kind, *value)
    if id(value) in ancestors:
        raise CycleError
    ancestors.append(id(value))
    key: Any
    if kind is list or kind is tuple:
        key = (kind, *[_key(item, ancestors) for item in value])
    elif kind is dict:
        key = (dict, _items_key(value, ancestors))
    elif kind is set or kind is frozenset:
        key = frozenset([_key(item, ancestors) for item in value])
    elif is_atom(kind):
        key = value
    elif hasattr(kind, "__dataclass_fields__"):
        fields = [getattr(value, name, None) for name in kind.__dataclass_fields__]
        key = (kind, *[item if type(item) in ATOMS else _key(item, ancestors) for item in fields])
        if len(getattr(value, "__dict__", ())) > len(fields):
            key += (_items_key(value.__dict__, ancestors),)
    elif is_ordinary(kind):
        key = (kind, _items_key(attributes(value), ancestors))
    else:
        key = (kind, _key(contents(value), ancestors))
    ancestors.pop()
    return key


def _items_key(mapping: dict[Any, Any], ancestors: list[int]) -> frozenset[Any]:
    return frozenset([(_key(k, ancestors), _key(item, ancestors)) for k, item in mapping.items()])
