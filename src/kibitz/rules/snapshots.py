"""States as JSON data, to compare them across time and between processes."""

import enum
import json
import math
from collections.abc import Iterator
from typing import Any

from kibitz.rules.parts import attributes, contents, is_atom, is_ordinary


def snapshot(value: Any, ancestors: tuple[int, ...] = ()) -> Any:
    """All that `value` holds. A dict's keys are the steps of a path, such as `.hand` or `['x']`."""
    kind = type(value)
    if value is None or kind in (bool, int, str) or (kind is float and math.isfinite(value)):
        return value
    if isinstance(value, enum.Enum):
        return f"{kind.__name__}.{value.name}"
    if is_atom(kind) and not hasattr(value, "tolist"):
        return getattr(value, "__name__", None) or repr(value)
    if id(value) in ancestors:
        return "(cycle)"
    inside = (*ancestors, id(value))
    if isinstance(value, list | tuple):
        return [snapshot(item, inside) for item in value]
    if kind is dict:
        return {f"[{as_text(key, inside)}]": snapshot(item, inside) for key, item in value.items()}
    if kind is set:
        return sorted((snapshot(item, inside) for item in value), key=repr)
    if is_ordinary(kind):
        fields = {f".{name}": snapshot(item, inside) for name, item in attributes(value).items()}
        return {".__class__": kind.__name__} | fields
    return snapshot(contents(value), inside)


def as_text(value: Any, ancestors: tuple[int, ...] = ()) -> str:
    """A text for `value` that, unlike `repr`, holds no address and no hash order."""
    return json.dumps(snapshot(value, ancestors), sort_keys=True, ensure_ascii=False)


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


def brief(data: Any) -> str:
    """A part of a snapshot, short enough for a message."""
    text = json.dumps(data, ensure_ascii=False)
    return text if len(text) <= 60 else text[:57] + "..."
