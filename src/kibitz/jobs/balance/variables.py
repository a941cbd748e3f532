"""The rule numbers that `balance` may change, and how far."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from kibitz.game.errors import InputError, suggest
from kibitz.game.values import parse_value, split_list

Ranges: TypeAlias = Mapping[str, str | Iterable[Any] | None] | Iterable[str]

_RANGE = re.compile(r"\s*(-?\d+(?:\.\d+)?)\s*\.\.\s*(-?\d+(?:\.\d+)?)\s*")
_MOST_VALUES = 101

_A_CHANGE = 0.1
"""Touching a number at all counts as moving it by this much of its range."""


@dataclass(frozen=True)
class Variable:
    """One rule number, and the values that it may take. A setting is an index into those."""

    name: str
    values: list[Any]
    now: int
    ordered: bool

    def neighbours(self, index: int, stride: int) -> list[int]:
        """The settings a stride to either side of one, the smaller change first."""
        both = [each for each in (index + stride, index - stride) if 0 <= each < len(self.values)]
        return sorted(both, key=lambda each: abs(each - self.now))

    def distance(self, index: int) -> float:
        """How large a change this setting is."""
        if index == self.now or not self.ordered:
            return float(index != self.now)
        span = self.values[-1] - self.values[0]
        return _A_CHANGE + float(abs(self.values[index] - self.values[self.now]) / span)


def variables_of(vary: Ranges, numbers: Mapping[str, Any]) -> list[Variable]:
    """With no range, a number goes from 0 to twice itself, and a row stands for its numbers."""
    names = [vary] if isinstance(vary, str) else vary
    variables: dict[str, Variable] = {}
    for name, values in (vary if isinstance(vary, Mapping) else dict.fromkeys(names)).items():
        inner = [each for each in numbers if each.startswith(f"{name}.") and numbers[each]]
        cells = [name] if name in numbers else [each for each in inner if _is_number(numbers[each])]
        if not cells:
            hint = suggest(name, [*numbers, *(each.rpartition(".")[0] for each in numbers)])
            raise InputError(f"There is no rule number '{name}' to vary. {hint}")
        variables |= {cell: _variable(cell, numbers[cell], values) for cell in cells}
    if not variables:
        raise InputError("Say what may change, as in --vary life=15..30 or --vary cards.Jab.")
    return list(variables.values())


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def _variable(name: str, now: Any, given: str | Iterable[Any] | None) -> Variable:
    try:
        values = _values(now, given)
    except ValueError as error:
        raise InputError(f"Cannot vary {name}: {error} Write it as in 2..10 or 2,5,8.") from None
    values = [*dict.fromkeys([now, *values])]
    if len(values) < 2:
        raise InputError(f"{name} is {now} already. Give it other values, as in 2..10 or 2,5,8.")
    ordered = all(map(_is_number, values))
    values = sorted(values) if ordered else values
    return Variable(name, values, values.index(now), ordered)


def _values(now: Any, given: str | Iterable[Any] | None) -> Sequence[Any]:
    if not isinstance(now, int | float | str):
        raise ValueError("it is neither a number nor a text.")
    if given is not None and not isinstance(given, str):
        return list(given)
    if given and (found := _RANGE.fullmatch(given)) and _is_number(now):
        low, high = (parse_value(end, float if "." in end else int) for end in found.groups())
        if low >= high:
            raise ValueError("the lower end comes first.")
        return _spaced(low, high, all(isinstance(each, int) for each in (now, low, high)))
    if given:
        return [parse_value(word, type(now)) for word in split_list(given)]
    if isinstance(now, bool):
        return [False, True]
    if isinstance(now, str) or not now:
        raise ValueError("it needs a range.")
    return _spaced(min(0, 2 * now), max(0, 2 * now), isinstance(now, int))


def _spaced(low: float, high: float, whole: bool) -> list[Any]:
    """Round numbers that a designer would type."""
    unit = 10.0 ** math.floor(math.log10((high - low) / _MOST_VALUES))
    steps = (unit * times for times in (1, 2, 5, 10))
    step = next(step for step in steps if (high - low) / step < _MOST_VALUES)
    step = max(1, round(step)) if whole else step
    inner = [at * step for at in range(math.ceil(low / step), math.floor(high / step) + 1)]
    return [(int if whole else float)(round(each, 12)) for each in (low, *inner, high)]
