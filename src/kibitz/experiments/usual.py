"""What one use of a tag is usually worth in its group, given its cost."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from kibitz.experiments.costs import Cost

FEWEST_PEERS = 3
_DRAWS = 160

Array = np.ndarray[Any, Any]


@dataclass(frozen=True)
class Usual:
    """The least and most that would be usual, which differ only for a cost beyond all others."""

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
    if len(priced) > FEWEST_PEERS and len({costs[index] for index in priced}) > 1:
        prices = np.array([costs[index] for index in priced], float)
        found = dict(zip(priced, _by_price(draws[:, priced], prices), strict=True))
    for index, cost in enumerate(costs):
        if index not in found:
            peers = [at for at, own in enumerate(costs) if own == cost or not isinstance(cost, str)]
            enough = len(peers) >= FEWEST_PEERS
            found[index] = _usual(np.median(draws[:, peers], axis=1)) if enough else None
    return [found[index] for index in range(len(costs))]


def _usual(draws: Array, *others: float) -> Usual:
    span = float(draws[0]), *map(float, others)
    return Usual(min(span), max(span), float(draws[1:].std()))


def _by_price(draws: Array, prices: Array) -> list[Usual | None]:
    """A price far from all the others stays out of the line, or the line would pass through it."""
    near = np.ones(len(prices), bool)
    dearest, rest = int(prices.argmax()), np.sort(prices)[:-1]
    near[dearest] = prices[dearest] - rest[-1] <= (rest[-1] - rest[0]) / 2
    slopes = _slopes(draws[:, near], prices[near])
    bases = np.median(draws[:, near] - slopes[:, None] * prices[near], axis=1)
    found: list[Usual | None] = [_usual(bases + slopes * price) for price in prices]
    if not near[dearest]:  # the line may flatten out, or grow twice as steep
        beyond = slopes[0] * (prices[dearest] - rest[-1])
        line = bases + slopes * prices[dearest]
        known = rest[-1] > rest[0]
        found[dearest] = _usual(line, line[0] - beyond, line[0] + beyond) if known else None
    return found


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
