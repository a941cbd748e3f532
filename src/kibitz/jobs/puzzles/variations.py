"""Rule numbers that take several values in one run: `--vary` and `--for-all`."""

import itertools
import math
import re
from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias

from kibitz.game.errors import InputError
from kibitz.game.rng import Rng
from kibitz.game.values import split_list

Values: TypeAlias = Mapping[str, str | Iterable[Any]]

Choices: TypeAlias = dict[str, list[list[str]]]
"""By rule number, the values of each of its parts. Most have one part."""

_MOST_VALUES = 1000
_RANGE = re.compile(r"(-?\d{1,9})\.\.(-?\d{1,9})")


def parse_choices(values: Values | None) -> Choices:
    """Text such as "2,5,Q", "2..12", or "2..12/2..12" for a value of two parts, or else lists."""
    choices = {}
    for name, given in (values or {}).items():
        if not isinstance(given, str):
            choices[name] = [[str(value) for value in given]]
        elif (words := split_list(given)) != [given.strip()]:  # each may itself have parts
            choices[name] = [[value for word in words for value in _expanded(word)]]
        else:
            choices[name] = [_expanded(part) for part in given.split("/")]
        choices[name] = [list(dict.fromkeys(part)) for part in choices[name]]
        if not all(0 < len(part) <= _MOST_VALUES for part in choices[name]):
            raise InputError(
                f"Give {name} from 1 to {_MOST_VALUES} values, as in {name}=2,5 or {name}=2..5."
            )
    return choices


def _expanded(word: str) -> list[str]:
    if found := _RANGE.fullmatch(word.strip()):
        return [*map(str, range(int(found[1]), int(found[2]) + 1)[: _MOST_VALUES + 1])]
    if ".." in word:
        raise InputError(f"A range takes numbers, as in 2..12, not {word.strip()}.")
    return [word.strip()] if word.strip() else []


def draw(choices: Choices, rng: Rng) -> dict[str, str]:
    """One value for each name, with every part drawn alone."""
    return {name: "/".join(map(rng.choice, parts)) for name, parts in choices.items()}


def every(choices: Choices) -> list[dict[str, str]]:
    """Every combination of values."""
    size = math.prod(len(part) for parts in choices.values() for part in parts)
    if size > _MOST_VALUES:
        raise InputError(f"That is {size:,} combinations of values. List at most {_MOST_VALUES}.")
    values = [map("/".join, itertools.product(*parts)) for parts in choices.values()]
    return [dict(zip(choices, chosen, strict=True)) for chosen in itertools.product(*values)]


def samples(choices: Choices) -> list[dict[str, str]]:
    """A few combinations that between them hold every value."""
    longest = max((len(part) for parts in choices.values() for part in parts), default=0)
    return [
        {name: "/".join(p[turn % len(p)] for p in parts) for name, parts in choices.items()}
        for turn in range(longest)
    ]
