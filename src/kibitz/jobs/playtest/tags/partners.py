"""Cards that are worth more together: what a card's lot does for a side that has other cards."""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from kibitz.jobs.playtest.tags.lot_gains import LotResults
from kibitz.simulate.lots.rows import Array
from kibitz.simulate.lots.ways import BUILT

_FEWEST_IN_ARM, _MOST_IN_TRIPLES, _WORTH_KEEPING = 10, 24, 2.0


@dataclass(frozen=True)
class Partners:
    """Two or three cards, and how much more they are worth together than apart."""

    tags: tuple[str, ...]
    gain: float
    error: float
    games: int
    rivals: int
    """Among how many sets of its size it was found."""


def partners_in(results: LotResults, tags: Sequence[str]) -> list[Partners]:
    """The sets of these tags that may be worth more together, the surest first."""
    numbers, rows = np.searchsorted(results.tags, tags), results.rows
    sides = np.unique(rows["game"] * 256 + rows["side"], return_inverse=True)[1]
    held_at = np.full((sides.max(initial=0) + 1, len(tags)), np.iinfo(np.int32).max, np.int32)
    for column, number in enumerate(numbers):
        places = results.places[number]
        places = places[rows["held_at"][places] >= 0]
        # A deck's cards are there before any lot. Others count only once the side has them.
        held_at[sides[places], column] = rows["held_at"][places] - (results.ways[number] == BUILT)
    cards = [_Card(results, results.places[n], held_at, sides, c) for c, n in enumerate(numbers)]
    is_built = results.ways[numbers] == BUILT
    gains, errors, games = np.stack([card.with_each() for card in cards], axis=1)
    pairs, found = itertools.combinations(range(len(tags)), 2), []
    for pair in pairs:
        ways = pair, pair[::-1]
        if each := _pooled(
            [(gains[w], errors[w], games[w]) for w in ways], is_built[[*pair]].all()
        ):
            found.append(Partners(tuple(tags[c] for c in pair), *each, math.comb(len(tags), 2)))
    found.sort(key=lambda each: -each.gain / each.error)
    likely = [*dict.fromkeys(tags.index(tag) for each in found for tag in each.tags)]
    for triple, figures in _triples(cards, sorted(likely[:_MOST_IN_TRIPLES]), is_built):
        found.append(Partners(tuple(tags[c] for c in triple), *figures, math.comb(len(tags), 3)))
    kept = [each for each in found if each.gain > _WORTH_KEEPING * each.error]
    return sorted(kept, key=lambda each: -each.gain / each.error)


class _Card:
    """One card's lots, and which other cards the side had at each."""

    def __init__(
        self, results: LotResults, places: Array, held_at: Array, sides: Array, column: int
    ) -> None:
        places = places[(results.has_it | results.lacks_it)[places]]
        self._held = (held_at[sides[places]] < results.rows["at"][places, None]).astype(np.float32)
        self._held[:, column] = 0
        self._has_it, self._weights = results.has_it[places], results.weights[places]
        self._surprise, self._scale = results.surprise[places], results.scale(places)

    def with_each(self) -> Array:
        """By other card: how much more this one is worth to a side that has it, error and games."""
        gains, errors, games = self._beyond(self._held, 1 - self._held)
        # A side has more cards later on, when any card may count for more or for less.
        usual = np.median(gains[np.isfinite(errors)]) if np.isfinite(errors).sum() > 4 else 0
        return np.stack([gains - usual, errors, games])

    def with_both(self, first: Array, second: Array) -> Array:
        """The same for pairs, beyond the most that it is worth with only one of the two."""
        one, other = self._held[:, first], self._held[:, second]
        beyond = [self._beyond(one * other, each - one * other) for each in (one, other)]
        least: Array = np.where(beyond[0][0] < beyond[1][0], *beyond)
        return least

    def _beyond(self, these: Array, those: Array) -> Array:
        (gain, square, games), (less, its_square, _) = self._worth(these), self._worth(those)
        return np.stack(
            [(gain - less) * self._scale, (square + its_square) ** 0.5 * self._scale, games]
        )

    def _worth(self, members: Array) -> tuple[Array, Array, Array]:
        """Among the rows that each column marks: the worth, its error squared, and the rows."""
        means, square = [], np.zeros(members.shape[1])
        for arm in (self._has_it, ~self._has_it):
            weights, values, own = self._weights[arm], self._surprise[arm], members[arm]
            total = weights @ own + 1e-12
            means.append(mean := (weights * values) @ own / total)
            spread = np.maximum((weights * values**2) @ own / total - mean**2, values.var())
            square += spread * (weights**2 @ own) / total**2
            square[own.sum(axis=0) < _FEWEST_IN_ARM] = np.inf
        return means[0] - means[1], square + 1e-12, members.sum(axis=0)


def _triples(
    cards: list[_Card], columns: list[int], is_built: Array
) -> Iterator[tuple[tuple[int, ...], tuple[float, float, int]]]:
    pairs = [*itertools.combinations(columns, 2)]
    if len(columns) < 3:
        return
    places = {pair: place for place, pair in enumerate(pairs)}
    with_both = {column: cards[column].with_both(*np.array(pairs).T) for column in columns}
    for triple in itertools.combinations(columns, 3):
        rests = zip(triple, reversed([*itertools.combinations(triple, 2)]), strict=True)
        ways = [tuple(with_both[last][:, places[rest]]) for last, rest in rests]
        if each := _pooled(ways, all(is_built[[*triple]])):
            yield triple, each


def _pooled(ways: Sequence[tuple[float, ...]], same_games: bool) -> tuple[float, float, int] | None:
    """One estimate from those of each card that came last. A deck's cards all come at once."""
    ways = [way for way in ways if math.isfinite(way[1])]
    if not ways:
        return None
    precision, repeats = sum(error**-2 for _, error, _ in ways), len(ways) if same_games else 1
    gain = sum(gain / error**2 for gain, error, _ in ways) / precision
    games = sum(games for _, _, games in ways) / repeats
    return float(gain), math.sqrt(repeats / precision), int(games)
