"""How hard a deal is, from how often a simple bot wins it and from the solver's effort."""

import math
import statistics
from collections.abc import Sequence
from typing import Literal

from kibitz.game.rng import Rng
from kibitz.jobs.puzzles.proving import Puzzle
from kibitz.search.solver import Solver, with_solver

Level = Literal["easy", "medium", "hard"]
LEVELS: tuple[Level, ...] = ("easy", "medium", "hard")

_GAMES, _BOTS_WEIGHT = 20, 0.7
_MOST_EFFORT = 5.0
"""In powers of ten of nodes for each move of the solution."""


def rate(puzzle: Puzzle, nodes: int, moves: int, rng: Rng) -> tuple[float, float]:
    """A rating from 0 to 1, and the bot's share of wins, given a few times the solution's moves."""

    def share_won(solver: Solver) -> float:
        seeds = [rng.randrange(1 << 30) for _ in range(_GAMES)]
        return sum(solver.greedy.wins(puzzle.state, 4 * moves + 50, s) for s in seeds) / _GAMES

    wins = with_solver(puzzle.game, puzzle.interpreted, share_won)
    effort = min(1.0, math.log10(1 + nodes / max(moves, 1)) / _MOST_EFFORT)
    # A single win in twenty already says much, hence the root.
    return round(_BOTS_WEIGHT * (1 - math.sqrt(wins)) + (1 - _BOTS_WEIGHT) * effort, 4), wins


def level_bounds(ratings: Sequence[float]) -> list[float]:
    """The highest easy rating and the highest medium one, which cut these into thirds."""
    if len(ratings) < len(LEVELS):
        return [1 / 3, 2 / 3]
    return [round(cut, 4) for cut in statistics.quantiles(ratings, n=3, method="inclusive")]


def level_of(rating: float, bounds: Sequence[float]) -> Level:
    """The level of a rating."""
    return LEVELS[sum(rating > bound for bound in bounds)]
