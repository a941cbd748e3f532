"""What one use of a tag is usually worth in its group, given its cost."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from kibitz.jobs.playtest.tags.costs import Cost

FEWEST_PEERS = 3
_DRAWS = 160
_ODD = 3.5
"""A tag is odd from this many errors, and this many times the median miss, off the line."""

Array = np.ndarray[Any, Any]


@dataclass(frozen=True)
class Usual:
    """The least and most that would be usual. They differ for a cost beyond the others'."""

    least: float
    most: float
    error: float


def usual_worths(
    worths: Sequence[float], errors: Sequence[float], costs: Sequence[Cost]
) -> list[Usual | None]:
    """For each tag of a group: the median, the median of its class, or a line through the costs.

    The errors come from fitting again with each worth moved at random by its own error.
    """
    noise = np.random.RandomState(0).standard_normal((_DRAWS, len(worths))) * errors
    draws = np.vstack([worths, worths + noise])  # the first row is as measured
    priced = [index for index, cost in enumerate(costs) if isinstance(cost, int | float)]
    found: dict[int, Usual | None] = {}
    if len({costs[index] for index in priced}) > 1:
        prices = np.array([costs[index] for index in priced], float)
        fitted = _by_price(draws[:, priced], np.array(errors)[priced], prices)
        found = dict(zip(priced, fitted, strict=True))

    @functools.cache
    def median_of(kind: str | None) -> Usual | None:
        peers = [at for at, own in enumerate(costs) if kind in (None, own)]
        return _usual(np.median(draws[:, peers], axis=1)) if len(peers) >= FEWEST_PEERS else None

    return [
        found[index] if index in found else median_of(cost if isinstance(cost, str) else None)
        for index, cost in enumerate(costs)
    ]


def _usual(draws: Array, *others: float) -> Usual:
    span = float(draws[0]), *map(float, others)
    return Usual(min(span), max(span), float(draws[1:].std()))


def _by_price(draws: Array, errors: Array, prices: Array) -> list[Usual | None]:
    """A line through the tags that agree on one. Past their prices it may flatten, or steepen."""
    if len(prices) <= FEWEST_PEERS:  # any one of three could be the odd one
        return [None] * len(prices)
    kept = _agreeing(draws[0], errors, prices)
    slopes = _slopes(draws[:, kept], prices[kept])
    bases = np.median(draws[:, kept] - slopes[:, None] * prices[kept], axis=1)
    least, most = prices[kept].min(), prices[kept].max()
    found: list[Usual | None] = []
    for price in prices:
        line, beyond = bases + slopes * price, price - min(max(price, least), most)
        bends = line[0] - slopes[0] * beyond, line[0] + slopes[0] * beyond
        found.append(None if beyond and least == most else _usual(line, *bends))
    return found


def _agreeing(worths: Array, errors: Array, prices: Array) -> Array:
    """Which tags lie near the line of repeated medians, which a few odd ones cannot move.

    One that stands alone far from all other prices is left out too: any line would pass through it.
    """
    gaps, rises = prices[:, None] - prices, worths[:, None] - worths
    slope = np.median(
        [np.median(up[gap != 0] / gap[gap != 0]) for up, gap in zip(rises, gaps, strict=True)]
    )
    misses = np.abs(worths - slope * prices - np.median(worths - slope * prices))
    limit = np.maximum(_ODD * errors, _ODD * np.median(misses))
    kept: Array = (misses <= limit) | (misses <= np.sort(misses)[FEWEST_PEERS - 1])
    for end in (prices.argmax(), prices.argmin()):
        rest = np.delete(prices, end)
        if np.abs(rest - prices[end]).min() > np.ptp(rest) / 2:
            others = kept & (np.arange(len(prices)) != end)
            kept = others if others.sum() >= FEWEST_PEERS else kept
    return kept


def _slopes(draws: Array, prices: Array) -> Array:
    """For each draw, the median of the slopes between all pairs, weighted by their distance."""
    dear, cheap = np.nonzero(prices[:, None] > prices)
    if not len(dear):
        return np.zeros(len(draws))
    stride = max(1, len(dear) // 2000)  # plenty for a median
    dear, cheap = dear[::stride], cheap[::stride]
    distances = prices[dear] - prices[cheap]
    slopes = (draws[:, dear] - draws[:, cheap]) / distances
    order = slopes.argsort(axis=1, kind="stable")
    middle = (distances[order].cumsum(axis=1) < distances.sum() / 2).sum(axis=1)
    rows = np.arange(len(draws))
    medians: Array = slopes[rows, order[rows, middle]]
    return medians
