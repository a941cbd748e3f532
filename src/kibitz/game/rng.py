"""The source of all chance: xoshiro128**, the same on every machine.

This file also compiles, so no intermediate value may pass 63 bits.
"""

import hashlib
from collections.abc import MutableSequence, Sequence
from typing import TypeVar

T = TypeVar("T")

MASK = 0xFFFFFFFF
GOLDEN = 0x9E3779B9

# The streams of one game's seed. Seat n's bot has stream FIRST_BOT + n.
CHANCE, SEAT_ORDER, FIRST_BOT = 0, 1, 2


def mix(word: int) -> int:
    """Scramble the low 32 bits of a number, one to one."""
    word = (word + GOLDEN) & MASK
    word = (word ^ word >> 16) * 0x21F0AAAD & MASK
    word = (word ^ word >> 15) * 0x735A2D97 & MASK
    return word ^ word >> 15


class Rng:
    """Random numbers with the method names of Python's `random`, and streams that never change.

    Only the low 64 bits of `seed` count.
    """

    __slots__ = ("_a", "_b", "_c", "_d")
    _a: int
    _b: int
    _c: int
    _d: int

    def __init__(self, seed: int = 0) -> None:
        self._seed(seed, CHANCE)

    def random(self) -> float:
        """A float from 0 up to, but not including, 1."""
        high = self._next() >> 5
        return (high << 26 | self._next() >> 6) / 9007199254740992.0

    def randrange(self, start: int, stop: int | None = None, step: int = 1) -> int:
        """One of the numbers in `range(start, stop, step)`."""
        if stop is None:
            return self._below(start)
        return start + step * self._below(-((start - stop) // step))

    def randint(self, low: int, high: int) -> int:
        """A whole number from `low` to `high`, both included."""
        return low + self._below(high - low + 1)

    def choice(self, items: Sequence[T]) -> T:
        """One of the items."""
        return items[self._below(len(items))]

    def choices(
        self, items: Sequence[T], weights: Sequence[float] | None = None, k: int = 1
    ) -> list[T]:
        """`k` items, which may repeat, each drawn in proportion to its weight."""
        if weights is None:
            return [items[self._below(len(items))] for _ in range(k)]
        total = 0.0
        for weight in weights:  # not sum(), whose rounding depends on the Python version
            if weight < 0:
                raise ValueError("a weight is negative")
            total += weight
        if len(weights) != len(items) or not total > 0:
            raise ValueError("choices() needs one weight an item, and one of them above 0")
        return [items[self._weighted(weights, total)] for _ in range(k)]

    def shuffle(self, items: MutableSequence[T]) -> None:
        """Put the items in a random order, in place."""
        for last in range(len(items) - 1, 0, -1):
            other = self._below(last + 1)
            items[last], items[other] = items[other], items[last]

    def sample(self, items: Sequence[T], k: int) -> list[T]:
        """`k` of the items in a random order, none taken twice."""
        pool = [items[index] for index in range(len(items))]
        if not 0 <= k <= len(pool):
            raise ValueError("sample() cannot take more items than there are, or fewer than 0")
        for first in range(k):
            other = first + self._below(len(pool) - first)
            pool[first], pool[other] = pool[other], pool[first]
        return pool[:k]

    def _seed(self, seed: int, stream: int) -> None:
        self._c = mix(seed & MASK)
        self._d = mix(self._c ^ (seed >> 32 & MASK))
        self._seed_beside(self, stream)

    def _seed_beside(self, fresh: "Rng", stream: int) -> None:
        """Become another stream of a generator that was just seeded, for half the work."""
        self._c, self._d = fresh._c, fresh._d
        self._a = mix(self._d ^ stream)
        self._b = mix(self._a)  # the first output rests on this word, so every input reaches it

    def _next(self) -> int:
        a, b = self._a, self._b
        c, d = self._c ^ a, self._d ^ b
        self._a = a ^ d
        self._b = b ^ c
        self._c = c ^ (b << 9 & MASK)
        self._d = (d << 11 | d >> 21) & MASK
        scaled = b * 5 & MASK
        return (scaled << 7 | scaled >> 25) * 9 & MASK

    def _below(self, count: int) -> int:
        if not 0 < count < 0x80000000:
            return self._below_wide(count)
        product = self._next() * count
        # Lemire's rejection. The first test is cheap and nearly always settles it.
        while product & MASK < count and product & MASK < 0x100000000 % count:
            product = self._next() * count
        return product >> 32

    def _below_wide(self, count: int) -> int:
        if count < 1:
            raise ValueError("there is nothing to draw from: the range or list is empty")
        while True:
            value, bits = 0, 0
            while (count - 1) >> bits:
                value = value << 1 | self._next() >> 31
                bits += 1
            if value < count:
                return value

    def _weighted(self, weights: Sequence[float], total: float) -> int:
        target, reached, chosen = self.random() * total, 0.0, 0
        for index in range(len(weights)):
            if weights[index] > 0:
                chosen = index
                reached += weights[index]
                if target < reached:
                    break
        return chosen


def stream(seed: int, number: int) -> Rng:
    """One of the independent generators that a game's seed gives."""
    rng = Rng.__new__(Rng)
    rng._seed(seed, number)
    return rng


def seed_for(seed: int, purpose: object) -> int:
    """A seed of 62 bits that is far from those for every other seed and purpose."""
    return int.from_bytes(hashlib.sha256(f"{seed} {purpose}".encode()).digest()[:8]) >> 2


def words_of(rng: Rng) -> list[int]:
    """The generator's whole state."""
    return [rng._a, rng._b, rng._c, rng._d]


def from_words(words: Sequence[int]) -> Rng:
    """A generator that goes on from the given state."""
    rng = Rng.__new__(Rng)
    rng._a, rng._b, rng._c, rng._d = words
    return rng


def fork(rng: Rng) -> Rng:
    """A second generator that will give the same numbers."""
    return from_words(words_of(rng))
