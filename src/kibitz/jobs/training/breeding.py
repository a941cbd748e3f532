"""A personality as a list of numbers, and two ways to breed such lists."""

import dataclasses
import statistics
from collections.abc import Sequence
from typing import Protocol

from kibitz.bots.personality import Curve, Personality, Strategy, Weights
from kibitz.game.rng import Rng

Genes = list[float]
"""Each number is a distance from the starting personality, in that weight's own steps."""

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
        self.start = dataclasses.replace(start, weights=weights, levels=())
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
        return dataclasses.replace(self.start, weights=weights, strategies=strategies)


class Breeder(Protocol):
    """Proposes a generation, and learns from its fitness."""

    def generation(self) -> list[Genes]:
        """The genes to try next."""

    def learn(self, generation: list[Genes], fitness: list[float]) -> Genes:
        """Take in the results, and return its best guess so far."""


class Genetic:
    """The fittest carry on, and the rest are mutated crosses of parents from the better half."""

    def __init__(self, size: int, population: int, seed: int) -> None:
        self._rng = Rng(seed)
        self._genes = [self._mutated([0.0] * size) for _ in range(population)]

    def generation(self) -> list[Genes]:
        return self._genes

    def learn(self, generation: list[Genes], fitness: list[float]) -> Genes:
        order = sorted(range(len(generation)), key=lambda index: -fitness[index])
        parents = [generation[index] for index in order[: max(2, len(order) // 2)]]
        chances = range(len(parents), 0, -1)
        self._genes = parents[: min(_ELITE, len(order) // 4)]
        while len(self._genes) < len(generation):
            pair = self._rng.choices(parents, chances, k=2)
            child = [self._rng.choice(genes) for genes in zip(*pair, strict=True)]
            self._genes.append(self._mutated(child))
        # A few games say little about one personality, but much about what the better ones share.
        return [statistics.fmean(genes, chances) for genes in zip(*parents, strict=True)]

    def _mutated(self, genes: Genes) -> Genes:
        """The sum of three even draws is near enough to normal, and the same on every machine."""
        random = self._rng.random
        share = max(_MUTATION, 2 / len(genes))
        return [
            gene + 2 * (random() + random() + random() - 1.5) if random() < share else gene
            for gene in genes
        ]


class Cma:
    """CMA-ES, from the cmaes library."""

    def __init__(self, size: int, population: int, seed: int) -> None:
        import cmaes
        import numpy as np

        self._size, self._population = size, population
        mean = np.zeros(max(size, 2))  # it takes no fewer
        self._search = cmaes.CMA(mean, 1.0, population_size=population, seed=seed & 0xFFFFFFFF)

    def generation(self) -> list[Genes]:
        self._asked = [self._search.ask() for _ in range(self._population)]
        return [genes[: self._size].tolist() for genes in self._asked]

    def learn(self, generation: list[Genes], fitness: list[float]) -> Genes:
        self._search.tell(
            [(genes, -score) for genes, score in zip(self._asked, fitness, strict=True)]
        )
        return list(self._search.mean[: self._size].tolist())


BREEDERS: dict[str, type[Genetic | Cma]] = {"genetic": Genetic, "cma": Cma}
