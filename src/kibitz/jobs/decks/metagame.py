"""The table of matchups between decks, and the mix of them that no one of them can exploit."""

import itertools
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from kibitz.jobs.decks.pairings import Outcome, Pairing
from kibitz.simulate.lots.deck_fields import Cards
from kibitz.stats import Estimate, Moments, share_estimate

_DRAWS, _STEPS, _LEAST_SHARE = 200, 500, 0.05


class Matchups:
    """Each deck's scores against each other. In a game of one side, the rival is always None."""

    def __init__(self, sides: int) -> None:
        self.sides = sides
        self._scores = defaultdict[tuple[Cards | None, Cards | None], list[float]](list)

    def pairings(
        self, decks: Sequence[Cards | None], rivals: Sequence[Cards | None], games: int
    ) -> Iterator[Pairing]:
        """About so many games, in which each deck meets each other rival from every side."""
        pairs: list[tuple[Cards | None, Cards | None]] = []
        for deck, rival in itertools.product(decks, rivals if self.sides > 1 else [None]):
            is_known = self.sides == 2 and (rival, deck) in pairs
            if self.sides == 1 or (deck != rival and not is_known):
                pairs += [(deck, rival)] + [(rival, deck)] * (self.sides > 2)
        pairs = [*dict.fromkeys(pairs)]
        for _ in range(max(1, round(games / self.sides / max(len(pairs), 1)))):
            yield from (Pairing(side, *pair) for pair in pairs for side in range(self.sides))

    def add(self, outcomes: Iterable[Outcome]) -> None:
        """Count some games."""
        for (_, deck, rival), score, rivals_score in outcomes:
            self._scores[deck, rival].append(score)
            if self.sides == 2:
                self._scores[rival, deck].append(rivals_score)

    def score(self, deck: Cards | None, rival: Cards | None, confidence: float) -> Estimate | None:
        """None if they have not met."""
        scores = self._scores[deck, rival if self.sides > 1 else None]
        return share_estimate(Moments.of(scores), confidence) if scores else None

    def surely_beats(self, deck: Cards, rival: Cards, confidence: float) -> bool:
        """Whether it scores more against the rival than that does against it."""
        own, other = self.score(deck, rival, confidence), self.score(rival, deck, confidence)
        return bool(own and other and (own.low or 0) > (other.high or 1))

    def shares(self, decks: Sequence[Cards]) -> list[float]:
        """The Nash equilibrium, averaged over tables that the games leave possible.

        So a deck that is ahead only by luck does not get all of it.
        """
        dice, size = np.random.default_rng(0), len(decks)
        means, errors = np.zeros((2, size, size))
        for (row, deck), (column, rival) in itertools.product(enumerate(decks), repeat=2):
            if score := self.score(deck, rival, 0.683):
                means[row, column], errors[row, column] = score.mean, score.reach
        # Alone, a deck has one score and so one error. With two sides, each game counts twice.
        noise = dice.standard_normal((_DRAWS, size, size if self.sides > 1 else 1))
        tables = means + errors * noise * (2**0.5 if self.sides == 2 else 1)
        leads = tables - tables.transpose(0, 2, 1)
        regrets, total = np.zeros((2, _DRAWS, size))
        for step in range(1, _STEPS + 1):  # regret matching, with later steps counting for more
            mix = (regrets + 1e-12) / (regrets + 1e-12).sum(1, keepdims=True)
            regrets = np.maximum(regrets + (leads @ mix[:, :, None])[:, :, 0], 0)
            total += step * mix
        shares = total.sum(0) / total.sum()
        shares[shares < min(_LEAST_SHARE, shares.max())] = 0
        return [*(shares / shares.sum()).tolist()]
