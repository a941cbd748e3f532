"""A simple player of games for one: it looks one action ahead, and never takes one back.

It judges each action by `solver_distance` on a redealt state, so it sees no hidden card. It does
not return to a position, and with no distance to go by it plays at random.
"""

from dataclasses import dataclass
from typing import Any

from kibitz.backends.kernels import Kernels
from kibitz.game.contract import WAIT
from kibitz.game.positions import Positions
from kibitz.game.rng import CHANCE, Rng
from kibitz.game.slots import Slots, listed
from kibitz.search.solver_kernel import is_won

_MOST_ACTIONS, _MOST_TURNS = 256, 2000
_VIEW, _TRIAL, _PLACES = 2, 3, 4  # places 0 and 1 take turns to hold the game
_FINE, _NOISE = 16, 48
"""Scores are in sixteenths of the game's distance, with this much added at random."""

_LOSING, _TRIED = 1 << 40, 1 << 50


@dataclass
class Choosing:
    """The kernel's workspace."""

    rng: Rng
    scores: list[int]


def play_greedily(
    rules: Slots, work: Choosing, positions: Positions, root: Any, turns: int, seed: int
) -> int:
    """Play one game. Returns 1 for a win."""
    work.rng._seed(seed, CHANCE)
    positions.keep(rules, positions.copy(rules, root, 0), 0)
    positions.add(0)
    for turn in range(turns):
        state, place = positions.state(turn & 1), turn + 1 & 1
        if rules.outcome(state) is not None:
            return 1 if is_won(rules, rules.outcome(state)) else 0
        actions = listed(rules.actions(state, 0))
        if len(actions) == 0 or WAIT in actions:
            return 1 if is_won(rules, rules.stalled(state)) else 0
        count = min(len(actions), _MOST_ACTIONS)
        view = state
        if rules.has_redeal:
            view = rules.redeal(positions.copy(rules, state, _VIEW), 0, work.rng)
        for index in range(count):
            after = rules.apply(positions.copy(rules, view, _TRIAL), 0, actions[index], work.rng)
            work.scores[index] = _score(rules, after) + work.rng._below(_NOISE)
        while True:
            best = 0
            for index in range(count):
                best = index if work.scores[index] < work.scores[best] else best
            if work.scores[best] == _TRIED:
                return 0
            work.scores[best] = _TRIED
            after = rules.apply(positions.copy(rules, state, place), 0, actions[best], work.rng)
            positions.keep(rules, after, place)
            if positions.add(place):
                break
    return 0


def _score(rules: Slots, state: Any) -> int:
    scores = rules.outcome(state)
    if scores is not None:
        return -_NOISE if is_won(rules, scores) else _LOSING
    return _FINE * rules.solver_distance(state) if rules.has_distance else 0


class Greedy:
    """Runs the kernel."""

    def __init__(self, kernels: Kernels) -> None:
        self._kernels, self._positions = kernels, kernels.positions()
        self._work = kernels.build(Choosing(Rng(), [0] * _MOST_ACTIONS))
        self._positions.add_places(0, _PLACES)
        kernels.prepare(play_greedily, Choosing, self._positions.kind, int, int, int)

    def wins(self, state: Any, turns: int, seed: int) -> bool:
        """Whether it wins from this state within so many actions."""
        self._positions.clear()
        arguments = self._positions.cells, self._kernels.load(state), min(turns, _MOST_TURNS), seed
        return bool(self._kernels.run(play_greedily, self._work, *arguments))
