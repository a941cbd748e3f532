"""A helper for `redeal`."""

from collections.abc import MutableSequence, Sequence
from typing import TypeVar

from kibitz.game.rng import Rng

T = TypeVar("T")


def shuffle_together(
    piles: Sequence[MutableSequence[T]], rng: Rng, sizes: Sequence[int] | None = None
) -> None:
    """Pool the piles, shuffle them and deal them back in place. Each pile keeps its size.

    With `sizes`, only that many cards from the front of each pile take part. That suits the
    fixed-size arrays of a flat game, and piles whose last cards are face up.
    """
    if sizes is None:
        counts = [len(pile) for pile in piles]
    else:
        counts = [sizes[number] for number in range(len(piles))]
    pool = []
    for number in range(len(piles)):
        for index in range(counts[number]):
            pool.append(piles[number][index])
    rng.shuffle(pool)
    for number in range(len(piles)):
        for index in range(counts[number]):
            piles[number][index] = pool.pop()
