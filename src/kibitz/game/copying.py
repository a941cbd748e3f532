"""The default `copy`: what `copy.deepcopy` gives, several times faster.

An object that a state holds twice is still one object in the copy, because rules rely on that.
A bare `object()` is a marker that rules compare with `is`, so it is not copied.
"""

import copy
from collections.abc import Callable
from typing import Any, TypeVar

from kibitz.game.parts import ATOMS, attributes, is_atom, is_frozen, is_ordinary, slot_names

T = TypeVar("T")
Memo = dict[int, Any]

_only_atoms = ATOMS.issuperset

# Frozen objects known to hold nothing changeable, such as cards, by id. Holding them keeps
# their ids from being used again.
_constants: Memo = {}
_MOST_CONSTANTS = 10_000


def deep_copy(value: T) -> T:
    """A copy that shares only what cannot change."""
    copied: T = _COPIERS[type(value)](value, {})
    return copied


def _copy(value: Any, memo: Memo) -> Any:
    identity = id(value)
    if identity in _constants:
        return value
    if identity in memo:
        return memo[identity]
    return _COPIERS[type(value)](value, memo)


def _copy_list(items: list[Any], memo: Memo) -> list[Any]:
    copied = memo[id(items)] = items.copy()
    if len(items) > 3 and _only_atoms(map(type, items)):  # quicker than the loop, when long
        return copied
    for index, item in enumerate(items):
        if type(item) not in ATOMS:
            copied[index] = _copy(item, memo)
    return copied


def _copy_dict(mapping: dict[Any, Any], memo: Memo) -> dict[Any, Any]:
    if not _only_atoms(map(type, mapping)):
        copied = memo[id(mapping)] = {}
        copied.update((_copy(key, memo), _copy(item, memo)) for key, item in mapping.items())
        return copied
    copied = memo[id(mapping)] = mapping.copy()
    for key, item in mapping.items():
        if type(item) not in ATOMS:
            copied[key] = _copy(item, memo)
    return copied


def _copy_set(items: set[Any], memo: Memo) -> set[Any]:
    plain = _only_atoms(map(type, items))
    copied = memo[id(items)] = items.copy() if plain else {_copy(item, memo) for item in items}
    return copied


def _copy_tuple(items: tuple[Any, ...], memo: Memo) -> tuple[Any, ...]:
    if _only_atoms(map(type, items)):
        return items
    copied = [_copy(item, memo) for item in items]
    if all(new is old for new, old in zip(copied, items, strict=True)):
        return items
    return tuple.__new__(type(items), copied)


def _copy_object(value: Any, memo: Memo) -> Any:
    copied = memo[id(value)] = object.__new__(type(value))
    fields = copied.__dict__
    fields.update(value.__dict__)
    for name, item in fields.items():
        if type(item) not in ATOMS:
            fields[name] = _copy(item, memo)
    return copied


def _copy_slotted(value: Any, memo: Memo) -> Any:
    copied = memo[id(value)] = object.__new__(type(value))
    for name, item in attributes(value).items():
        object.__setattr__(copied, name, item if type(item) in ATOMS else _copy(item, memo))
    return copied


def _copy_frozen(value: Any, memo: Memo) -> Any:
    copied = _copy_slotted(value, memo)
    pairs = zip(attributes(copied).values(), attributes(value).values(), strict=True)
    if any(new is not old for new, old in pairs):
        return copied
    if len(_constants) >= _MOST_CONSTANTS:
        _constants.clear()
    _constants[id(value)] = memo[id(value)] = value
    return value


def _share(value: Any, memo: Memo) -> Any:
    return value


class _Copiers(dict[type, Callable[[Any, Memo], Any]]):
    def __missing__(self, kind: type) -> Callable[[Any, Memo], Any]:
        copier: Callable[[Any, Memo], Any]
        if is_atom(kind):
            copier = _share
        elif issubclass(kind, tuple) and not kind.__dictoffset__:
            copier = _copy_tuple
        elif not is_ordinary(kind):
            copier = copy.deepcopy
        elif is_frozen(kind):
            copier = _copy_frozen
        else:
            copier = _copy_slotted if slot_names(kind) or not kind.__dictoffset__ else _copy_object
        self[kind] = copier
        return copier


_COPIERS = _Copiers({list: _copy_list, dict: _copy_dict, set: _copy_set, object: _share})
