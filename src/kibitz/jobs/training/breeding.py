"""A personality as a list of numbers, and two ways to breed such lists.

Each way is a generator. It has each generation rated, and then yields its best guess so far.
"""

import statistics
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from kibitz.bots.personality import Curve, Personality, Strategy, Weights
from kibitz.game.data import replace
from kibitz.game.rng import Rng

T = TypeVar("T")
Genes = list[float]
"""Each number is a distance from the starting personality, in that weight's own steps."""

Rate = Callable[[list[Genes]], list[float]]
"""Gives the score of each member of a generation."""

_STEP, _LEAST_STEP = 0.4, 0.3
"""A weight's step is this share of its size. One of 0 counts as this share of a typical one."""

_ELITE = 2
_MUTATION = 0.3
"""The share of a child's genes that change. Most changes harm, so a few at a time show more."""


class Genome:
    """Every point of every weight, and each strategy's lean. The search is left as it is."""

    def __init__(self, start: Personality, features: Sequence[str]) -> None:
        default = (1.0,) if start.weights is None else (0.0,)
        weights = {name: (start.weights or {}).get(name, default) for name in features}
        self.start = replace(start, weights=weights, levels=())
        curves = [curve for _, table in self.start.tables() for curve in table.values()]
        self._typical = statistics.median([max(map(abs, c)) for c in curves if any(c)] or [1.0])
        self.size = sum(map(len, curves)) + len(start.strategies)

    def personality(self, genes: Genes) -> Personality:
        """The personality that these genes stand for, with its numbers as a file will hold them."""
        remaining = iter(genes)

        def moved(curve: Curve) -> Curve:
            step = _STEP * (max(map(abs, curve)) or _LEAST_STEP * self._typical)
            return tuple(float(f"{point + step * next(remaining):.3g}") for point in curve)

        def table(weights: Weights) -> Weights:
            return {name: moved(curve) for name, curve in weights.items()}

        weights = table(self.start.weights or {})
        strategies = {
            name: Strategy(table(each.weights), table(each.prospects), *moved((each.lean,)))
            for name, each in self.start.strategies.items()
        }
        return replace(self.start, weights=weights, strategies=strategies)


def genetic(size: int, population: int, seed: int, rate: Rate) -> Iterator[Genes]:
    """The fittest carry on, and the rest are mutated crosses of parents from the better half."""
    rng, share = Rng(seed), max(_MUTATION, 2 / size)

    def mutated(gene: float) -> float:
        if rng.random() >= share:
            return gene
        # The sum of three even draws is near enough to normal, and the same on every machine.
        return gene + 2 * (rng.random() + rng.random() + rng.random() - 1.5)

    generation = [[mutated(0.0) for _ in range(size)] for _ in range(population)]
    while True:
        parents = best_first(generation, rate(generation))[: population // 2]
        chances = range(len(parents), 0, -1)
        # A few games say little about one personality, but much about what the better ones share.
        yield [statistics.fmean(genes, chances) for genes in zip(*parents, strict=True)]
        generation = parents[: min(_ELITE, population // 4)]
        while len(generation) < population:
            pair = rng.choices(parents, chances, k=2)
            child = [rng.choice(genes) for genes in zip(*pair, strict=True)]
            generation.append([*map(mutated, child)])


def cma(size: int, population: int, seed: int, rate: Rate) -> Iterator[Genes]:
    """CMA-ES, from the cmaes library."""
    import cmaes
    import numpy as np

    mean = np.zeros(max(size, 2))  # it takes no fewer
    search = cmaes.CMA(mean, 1.0, population_size=population, seed=seed & 0xFFFFFFFF)
    while True:
        generation = [search.ask() for _ in range(population)]
        scores = rate([genes[:size].tolist() for genes in generation])
        search.tell([(genes, -score) for genes, score in zip(generation, scores, strict=True)])
        yield search.mean[:size].tolist()


def best_first(items: list[T], scores: list[float]) -> list[T]:
    """The items in the order of their scores. Equals keep their order."""
    return [items[index] for index in sorted(range(len(items)), key=lambda each: -scores[each])]


METHODS = {"genetic": genetic, "cma": cma}
