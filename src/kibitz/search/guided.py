"""MCTS that goes by a learned model, and not by random games. It runs the kernel of `mcts.py`.

A simulation stops at the first choice that the model has not rated. The model then says how the
game stands, and which of that choice's actions deserve the next simulations (the PUCT rule).
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from kibitz.backends.kernels import Kernels
from kibitz.game.rng import Rng
from kibitz.game.slots import Slots
from kibitz.learning.network_kernel import LIKING, RIVALS_SCORE, SCORE, Array
from kibitz.search.judging import Judge
from kibitz.search.mcts import Mcts
from kibitz.search.mcts_kernel import MOST_DEPTH, Tree
from kibitz.search.question import Answer, Question

Rate = Callable[[Any, int, Sequence[Any], Rng], Array]
"""Gives the model's outputs for each of a seat's actions in a state."""

_EXPLORATION, _SOFTENING, _LEAST_SHARE = 1.5, 1.5, 0.1
"""A trained model is very sure of itself, so its likings are flattened, and all get a share."""


@dataclass
class _Verdict(Judge):
    """Scores a simulation by the model's latest rating."""

    seat: int = 0
    scores: tuple[float, float] = (0.5, 0.5)
    """For that seat's side, and for the others."""

    def weigh(self, rules: Slots, state: Any, seat: int) -> None:
        pass

    def prospect(self, players: int, seat: int) -> float:
        return self.scores[self.sides[seat] != self.sides[self.seat]]


@dataclass
class _GuidedTree(Tree):
    rate: Any = None
    verdict: Any = None
    ratings: dict[int, tuple[float, float]] = field(default_factory=dict)
    """By node: the share of the simulations that it deserves at first, and its forecast score."""

    def pick(self, state: Any, seat: int, options: Sequence[Any]) -> Any:
        count, ratings = len(options), self.ratings
        if self.size + count >= self.capacity or self.depth >= MOST_DEPTH:
            self._rate(state, seat, options)
            return options[self.rng._below(count)]
        self.list_choices(seat, options)
        children, index = self.choices[:count], 0
        if count > 1:
            if not all(child in ratings for child in children):
                ratings.update(zip(children, self._rate(state, seat, options), strict=True))
            visits = sum(self.visits[child] for child in children)
            bonus = _EXPLORATION * math.sqrt(self.exploration_squared * (visits + 1))
            bounds = [self._bound(child, bonus) for child in children]
            index = bounds.index(max(bounds))
        self.path[self.depth] = children[index]
        self.depth += 1
        return options[index]

    def _bound(self, child: int, bonus: float) -> float:
        """The forecast counts as one simulation."""
        share, forecast = self.ratings[child]
        return (self.reward[child] + forecast + bonus * share) / (self.visits[child] + 1)

    def _rate(self, state: Any, seat: int, options: Sequence[Any]) -> list[tuple[float, float]]:
        outputs = self.rate(state, seat, options, self.rng)
        gaps = outputs[:, LIKING] - outputs[:, LIKING].max()
        chances, shares = (math.e ** (gaps / softening) for softening in (1, _SOFTENING))
        own, rivals = (chances @ outputs[:, [SCORE, RIVALS_SCORE]] / chances.sum()).clip(0, 1)
        self.verdict.seat, self.verdict.scores, self.leaving = (
            seat,
            (float(own), float(rivals)),
            True,
        )
        shares = (1 - _LEAST_SHARE) * shares / shares.sum() + _LEAST_SHARE / len(options)
        return [(share, float(own)) for share in shares.tolist()]


class GuidedMcts(Mcts):
    """It needs interpreted kernels, since the model reads Python's states."""

    def __init__(self, kernels: Kernels, players: int) -> None:
        super().__init__(kernels, players)
        self._search.judge = verdict = _Verdict([0] * players, [0.0] * players)
        self._tree = _GuidedTree(**vars(self._tree), verdict=verdict)

    def search(self, question: Question, rate: Rate, exploration: float) -> Answer:
        """Simulate until the budget is spent."""
        vars(self._tree).update(rate=rate, ratings={})
        return self.simulate(question, exploration, guided=True, reach=0)
