"""Finds a deck that does well against given rivals, from what each card adds to the score."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from kibitz.jobs.decks.pairings import Outcome
from kibitz.simulate.lots.deck_fields import Cards

Array = np.ndarray[Any, Any]

_SPREAD_OF_DECKS = 0.2
"""Before any game, random decks are taken to differ by about this much score."""
_COPIES_DIFFER, _DRIFT, _LEAST_NOISE = 0.5, 0.5, 0.01
"""The first two are in spreads of a card's worth."""


class Oracle:
    """Bayesian linear regression with one weight for each copy of each card.

    The decks that it tries are the best under weights drawn from what it believes (Thompson
    sampling). They come to differ by a few cards, so the weights come to hold for such decks.
    """

    def __init__(self, cards: Sequence[str], size: int, copies: int) -> None:
        self._cards, self._size, self._copies = cards, size, copies
        self._numbers = {name: number for number, name in enumerate(cards)}
        same_card = np.kron(np.eye(len(cards)), np.ones((copies, copies)))
        own = _COPIES_DIFFER**2 * np.eye(len(same_card))
        self._prior = (same_card + own) * _SPREAD_OF_DECKS**2 / size
        self._mean, self._covariance = np.zeros(len(same_card)), self._prior.copy()

    def doubt(self) -> None:
        """The rivals have changed, and so may the worth of any card."""
        self._covariance += _DRIFT**2 * self._prior

    def learn(self, outcomes: Sequence[Outcome], from_rivals: bool = False) -> None:
        """Games are compared only with those of the same side and rival.

        With `from_rivals`, the rival's deck counts against the score instead.
        """
        groups = defaultdict[object, list[tuple[Array, float]]](list)
        for (side, deck, rival), score, _ in outcomes:
            counts = self._counts(deck) - (self._counts(rival) if from_rivals else 0)
            groups[side, None if from_rivals else rival].append((counts, score))
        parts = [[np.array(each) for each in zip(*own, strict=True)] for own in groups.values()]
        if len(outcomes) > len(parts):
            counts, scores = (np.concatenate([p[n] - p[n].mean(0) for p in parts]) for n in (0, 1))
            noise = max(scores @ scores / (len(outcomes) - len(parts)), _LEAST_NOISE)
            precision = np.linalg.inv(self._covariance)
            self._covariance = np.linalg.inv(precision + counts.T @ counts / noise)
            self._mean = self._covariance @ (precision @ self._mean + counts.T @ scores / noise)

    def trials(self, count: int, dice: np.random.Generator) -> list[Cards]:
        """Decks that may be the best."""
        noise = dice.standard_normal((count, len(self._mean)))
        return [*map(self._best_by, self._mean + noise @ np.linalg.cholesky(self._covariance).T)]

    def favourites(self) -> list[Cards]:
        """The deck that it believes to be the best, and then the best without each of its cards."""
        best, places = self._best_by(self._mean), np.arange(len(self._mean))
        lacking = [
            np.where(places == at, -np.inf, self._mean) for at in np.flatnonzero(self._counts(best))
        ]
        others = sorted(
            map(self._best_by, lacking), key=lambda deck: -self._counts(deck) @ self._mean
        )
        return [best, *others]

    def _best_by(self, weights: Array) -> Cards:
        """A later copy can only follow an earlier one, so it ranks no higher."""
        ranks = np.minimum.accumulate(weights.reshape(-1, self._copies), axis=1).ravel()
        chosen = np.sort(np.argsort(-ranks, kind="stable")[: self._size])
        return tuple(self._cards[number // self._copies] for number in chosen.tolist())

    def _counts(self, deck: Cards | None) -> Array:
        counts = np.zeros(len(self._mean))
        for at, name in enumerate(deck or ()):
            counts[self._numbers[name] * self._copies + (deck or ())[:at].count(name)] = 1
        return counts
