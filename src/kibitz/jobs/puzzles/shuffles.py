"""Other programs' generators, so that a game's `deal` gives the cards that their seeds give."""

from collections.abc import MutableSequence
from typing import Any

from kibitz.game.errors import InputError
from kibitz.game.rng import MASK, Rng

_INT_MAX = (1 << 31) - 1
_LONG_MASK = (1 << 64) - 1


class ForeignRng(Rng):
    """`Rng.shuffle` is the usual downward loop, so only the draws have to change."""

    seeds: range

    def _next(self) -> int:
        raise InputError("With --shuffle, deal() can draw only whole numbers and shuffles.")


class Microsoft(ForeignRng):
    """The C library's `rand`, with which Microsoft FreeCell numbers its deals."""

    seeds = range(_INT_MAX + 1)

    def __init__(self, seed: int) -> None:
        self._state = seed

    def _below(self, count: int) -> int:
        self._state = (self._state * 214013 + 2531011) & _INT_MAX
        return (self._state >> 16) % count


class Dotnet(ForeignRng):
    """A seeded `System.Random`, which is Knuth's subtractive generator."""

    seeds = range(-_INT_MAX - 1, _INT_MAX + 1)

    def __init__(self, seed: int) -> None:
        words = [0] * 56
        last = words[55] = 161803398 - min(abs(seed), _INT_MAX)
        word = 1
        for step in range(1, 55):
            index = 21 * step % 55
            words[index], word, last = word, _difference(last, word), word
        for _ in range(4):
            for index in range(1, 56):
                words[index] = _difference(words[index], words[1 + (index + 30) % 55])
        self._words, self._index = words, 0

    def random(self) -> float:
        index = self._index = self._index % 55 + 1
        word = _difference(self._words[index], self._words[(index + 20) % 55 + 1])
        self._words[index] = word = word - (word == _INT_MAX)
        return word * (1.0 / _INT_MAX)

    def _below(self, count: int) -> int:
        return int(self.random() * count)


def _difference(first: int, second: int) -> int:
    """Subtract as C#'s 32-bit integers do, and bring a negative result up."""
    result = (first - second + _INT_MAX + 1 & MASK) - _INT_MAX - 1
    return result + _INT_MAX if result < 0 else result


class DotnetUpward(Dotnet):
    """`Random.Shuffle`, whose loop runs upward."""

    def shuffle(self, items: MutableSequence[Any]) -> None:
        for first in range(len(items) - 1):
            other = first + self._below(len(items) - first)
            items[first], items[other] = items[other], items[first]


class Godot(ForeignRng):
    """PCG32 as Godot seeds it."""

    seeds = range(-(1 << 63), 1 << 64)
    _INCREMENT = 1442695040888963407 << 1 | 1

    def __init__(self, seed: int) -> None:
        self._state = self._INCREMENT + seed & _LONG_MASK
        self._word()

    def _word(self) -> int:
        old = self._state
        self._state = old * 6364136223846793005 + self._INCREMENT & _LONG_MASK
        mixed, turn = (old >> 18 ^ old) >> 27 & MASK, old >> 59
        return (mixed >> turn | mixed << 32 - turn) & MASK

    def randint(self, low: int, high: int) -> int:
        """`randi_range`, which takes its ends in either order. Equal ends draw nothing."""
        low, high = sorted((low, high))
        if low < -_INT_MAX - 1 or high > _INT_MAX:
            raise InputError("Godot's randi_range takes only 32-bit numbers. Draw a smaller one.")
        if low == high:
            return low
        count = high - low + 1
        while (word := self._word()) < (MASK + 1) % count:  # these would favour the low numbers
            pass
        return low + word % count

    def _below(self, count: int) -> int:
        """`randi() % count`, as in `shuffle` and `pick_random`. It draws even for a count of 1."""
        return self._word() % count


SHUFFLES: dict[str, type[ForeignRng]] = {
    "microsoft": Microsoft,
    "dotnet": Dotnet,
    "dotnet-shuffle": DotnetUpward,
    "godot": Godot,
}
