"""How hard a deal is, from how often simple bots win it and from the solver's effort."""

import math
import statistics
from collections.abc import Sequence
from typing import Any, Literal, TypeAlias

from kibitz.game.contract import Game
from kibitz.game.rng import Rng
from kibitz.search.solver import solver_for

Level: TypeAlias = Literal["easy", "medium", "hard"]
LEVELS: tuple[Level, ...] = ("easy", "medium", "hard")

GAMES = 20
_BOTS_WEIGHT = 0.7
_MOST_EFFORT = 5.0
"""In powers of ten of nodes for each move of the solution."""


def bot_wins(game: Game[Any, Any], state: Any, length: int, rng: Rng, interpreted: bool) -> float:
    """The share of its games that a simple bot wins, given a few times the solution's length."""
    seeds, turns = [rng.randrange(1 << 30) for _ in range(GAMES)], 4 * length + 50
    solver = solver_for(game, interpreted)
    try:
        return sum(solver.greedy.wins(state, turns, seed) for seed in seeds) / GAMES
    except solver.kernels.failure:
        return bot_wins(game, state, length, rng, True)


def rating(wins: float, nodes: int, length: int) -> float:
    """From 0 to 1. A single win in twenty already says much, hence the root."""
    effort = min(1.0, math.log10(1 + nodes / max(length, 1)) / _MOST_EFFORT)
    return round(_BOTS_WEIGHT * (1 - math.sqrt(wins)) + (1 - _BOTS_WEIGHT) * effort, 4)


def level_bounds(ratings: Sequence[float]) -> list[float]:
    """The highest easy rating and the highest medium one, which cut these into thirds."""
    if len(ratings) < len(LEVELS):
        return [1 / 3, 2 / 3]
    return [round(cut, 4) for cut in statistics.quantiles(ratings, n=3, method="inclusive")]


def level_of(value: float, bounds: Sequence[float]) -> Level:
    """The level of a rating."""
    return LEVELS[sum(value > bound for bound in bounds)]
