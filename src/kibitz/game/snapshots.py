"""States as JSON data, to compare them across time and between processes."""

import enum
import json
import math
from collections import deque
from collections.abc import Iterable, Iterator
from pathlib import PurePath
from typing import Any

from kibitz.game.parts import ATOMS, attributes, contents, is_atom, is_ordinary


def snapshot(value: Any) -> Any:
    """All that `value` holds. A dict's keys are the steps of a path, such as `.hand` or `['x']`."""
    try:
        return _Snapshotter().take(value, ())
    except CycleError:
        return _Snapshotter(value).take(value, ())


def as_text(value: Any) -> str:
    """A text for `value` that, unlike `repr`, holds no address and no hash order."""
    return _text(snapshot(value))


_text = json.JSONEncoder(sort_keys=True, ensure_ascii=False).encode


class CycleError(Exception):
    """A value holds itself, as when the cells of a board hold their neighbours."""


def _is_leaf(value: Any) -> bool:
    return type(value) in ATOMS or (is_atom(type(value)) and not hasattr(value, "tolist"))


def _leaf(value: Any) -> Any:
    kind = type(value)
    if value is None or kind in (bool, int, str) or (kind is float and math.isfinite(value)):
        return value
    if isinstance(value, enum.Enum):
        return f"{kind.__name__}.{value.name}"
    if isinstance(value, PurePath):
        return value.as_posix()
    return getattr(value, "__name__", None) or repr(value)


class _Snapshotter:
    """Takes one snapshot. If there are cycles, a part is shown only where it is nearest the top."""

    def __init__(self, cyclic: Any = None) -> None:
        self._contents: dict[int, tuple[Any, Any]] = {}  # held, so that their ids stay in use
        self._homes: dict[int, tuple[int, str]] = {}  # each part's holder, and its name
        self._shown: set[int] = set()
        if cyclic is not None:
            self._find_homes(cyclic)

    def take(self, value: Any, holders: tuple[int, ...]) -> Any:
        if _is_leaf(value):
            return _leaf(value)
        if home := self._homes.get(id(value)):
            if id(value) in self._shown or (holders and home[0] != holders[-1]):
                return home[1]
            self._shown.add(id(value))
        elif id(value) in holders:
            raise CycleError
        kind, inside = type(value), (*holders, id(value))
        if isinstance(value, list | tuple):
            return [self.take(item, inside) for item in value]
        if kind is dict:
            pairs = [(self.take(k, inside), self.take(v, inside)) for k, v in value.items()]
            return {f"[{_text(key)}]": item for key, item in pairs}
        if kind is set:
            return sorted((self.take(item, inside) for item in value), key=_text)
        if is_ordinary(kind):
            fields = {f".{name}": self.take(v, inside) for name, v in attributes(value).items()}
            return {".__class__": kind.__name__} | fields
        return self.take(self._opened(value), inside)

    def _opened(self, value: Any) -> Any:
        if id(value) not in self._contents:
            self._contents[id(value)] = value, contents(value)
        return self._contents[id(value)][1]

    def _find_homes(self, top: Any) -> None:
        """Breadth first, with sets left until last, because their order is not fixed."""
        self._homes[id(top)] = 0, "(part 0)"
        ordered, sets = deque([top]), deque[Any]()
        while ordered or sets:
            holder, named = (ordered.popleft(), True) if ordered else (sets.popleft(), False)
            named = named and self._homes[id(holder)][1] != _UNNAMED
            for part in self._parts(holder):
                if not _is_leaf(part) and id(part) not in self._homes:
                    name = f"(part {len(self._homes)})" if named else _UNNAMED
                    self._homes[id(part)] = id(holder), name
                    (sets if type(part) is set else ordered).append(part)

    def _parts(self, holder: Any) -> Iterable[Any]:
        if isinstance(holder, list | tuple) or type(holder) is set:
            return holder
        if type(holder) is dict:
            return [part for pair in holder.items() for part in pair]
        return attributes(holder).values() if is_ordinary(type(holder)) else [self._opened(holder)]


_UNNAMED = "(a part of a set)"


def differences(first: Any, second: Any, path: str) -> Iterator[tuple[str, Any, Any]]:
    """Each (path, first value, second value) at which two snapshots differ."""
    if first == second:
        return
    if isinstance(first, dict) and isinstance(second, dict):
        for step in first | second:
            yield from differences(first.get(step, "-"), second.get(step, "-"), path + step)
    elif isinstance(first, list) and isinstance(second, list) and len(first) == len(second):
        for index, pair in enumerate(zip(first, second, strict=True)):
            yield from differences(pair[0], pair[1], f"{path}[{index}]")
    else:
        yield path, first, second


def first_difference(first: Any, second: Any, path: str, ways: tuple[str, str]) -> str | None:
    """Where two snapshots first differ, in words."""
    for where, one, other in differences(first, second, path):
        return f"{where} is {brief(one)} {ways[0]} and {brief(other)} {ways[1]}"
    return None


def as_code(data: Any) -> str:
    """A snapshot in the style of a dataclass's `repr`."""
    if isinstance(data, list):
        return f"[{', '.join(map(as_code, data))}]"
    if not isinstance(data, dict):
        return repr(data)
    if ".__class__" not in data:
        return "{" + ", ".join(f"{key[1:-1]}: {as_code(v)}" for key, v in data.items()) + "}"
    fields = [f"{name[1:]}={as_code(v)}" for name, v in data.items() if name != ".__class__"]
    return f"{data['.__class__']}({', '.join(fields)})"


def brief(data: Any) -> str:
    """A part of a snapshot, short enough for a message."""
    text = as_code(data)
    return text if len(text) <= 60 else text[:57] + "..."
