"""Paths into a state, such as ("hands", 1, 0) for `state.hands[1][0]`."""

from collections.abc import Iterator
from typing import Any

from kibitz.game.parts import attributes, is_atom, is_frozen, is_ordinary
from kibitz.game.snapshots import as_text

Path = tuple[Any, ...]

_DEEPEST = 6


def children(value: Any) -> dict[Any, Any]:
    """What a list, a dict or an ordinary object holds, by index, key or name."""
    if isinstance(value, list | tuple):
        return dict(enumerate(value))
    if isinstance(value, dict):
        return value
    return attributes(value) if is_ordinary(type(value)) and not is_atom(type(value)) else {}


def part_at(state: Any, path: Path) -> Any:
    """The part at a path, or None if there is none."""
    for step in path:
        state = children(state).get(step)
    return state


def with_part(holder: Any, path: Path, value: Any) -> Any:
    """`holder`, which may be changed, with the value at the path."""
    if not path:
        return value
    step = path[0]
    child = with_part(children(holder)[step], path[1:], value)
    if isinstance(holder, tuple):
        return tuple.__new__(type(holder), [*holder[:step], child, *holder[step + 1 :]])
    if isinstance(holder, list | dict):
        holder[step] = child
    elif is_frozen(type(holder)):  # copies of a state share it, so it must not change
        fields, holder = attributes(holder) | {step: child}, object.__new__(type(holder))
        for name, field in fields.items():
            object.__setattr__(holder, name, field)
    else:
        object.__setattr__(holder, step, child)
    return holder


def differing_parts(one: Any, other: Any, path: Path = ()) -> Iterator[Path]:
    """The smallest parts in which two states differ. A frozen object, such as a card, is one."""
    ones, others = children(one), children(other)
    whole = len(path) == _DEEPEST or (path and is_frozen(type(one)))
    if ones and ones.keys() == others.keys() and not whole:
        for step, child in ones.items():
            if child is not others[step]:
                yield from differing_parts(child, others[step], (*path, step))
    elif as_text(one) != as_text(other):
        yield path


def path_text(state: Any, path: Path) -> str:
    """The path as a programmer would write it."""
    text = "state"
    for step in path:
        text += f"[{step!r}]" if isinstance(state, list | tuple | dict) else f".{step}"
        state = children(state).get(step)
    return text
