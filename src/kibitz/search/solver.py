"""Decides one position of a game for one player.

One search runs to the end, since only that can prove a loss. Between its rounds, *scouts* start
afresh in other manners, since a search that took a wrong turn early may never get back. Rounds are
counted in nodes, so the same limit on nodes gives the same result on every machine.

The searches first overlook details such as a dict's order. If they did so and found no win, they
start again and overlook nothing.
"""

import functools
import itertools
import math
import time
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any, Literal, TypeAlias

from kibitz.backends.kernels import Kernels, solving_kernels
from kibitz.game.contract import Game, defines
from kibitz.game.flat import FlatGame
from kibitz.runs.memory import MEMORY_LIMIT
from kibitz.search.greedy import Greedy
from kibitz.search.hunt import Hunt, Manner
from kibitz.search.solver_kernel import CRAMPED, EXHAUSTED, WON

Verdict: TypeAlias = Literal["solvable", "unsolvable", "unknown"]

MEMORY = 1000
"""Megabytes for one process, unless the user says otherwise."""

OVERHEAD = {True: 400, False: 100}
"""Megabytes that a process needs beside its searches, for a flat game and for a plain one."""

_LEAST_ROOM = 150
"""Megabytes that a process may take beyond that, however low the user's limit is."""

_FIRST_ROUND, _GROWTH = 1500, 1.15
_SCOUT_MEMORY = 0.15
_MAIN = Manner(haste=12)
_SCOUTS = [(20, 2), (6, 16), (30, 8), (12, 28), (5, 40)]
"""The noise and haste of each scout in turn."""

_LEASHES = (1, 2, 3, 5, 8, 13)
_FEWEST_NODES, _SHORTENING_NODES = 6000, {True: 80, False: 40}
"""What a round of shortening may use: at least, and for each move of a flat or a plain game."""


@dataclass(frozen=True)
class Limits:
    """When a search gives up."""

    seconds: float | None = None
    nodes: int | None = None
    memory: int = MEMORY


@dataclass
class Result:
    """What the searches found."""

    verdict: Verdict
    nodes: int
    line: list[Any] = field(default_factory=list)
    """The solver's moves, if it won."""
    limit: str | None = None
    """The limit that made it unknown."""
    positions: int = 0
    """If it lost, how many different ones can be reached."""
    overlooked: bool = False


class Solver:
    """The searches for one class of game. It is for one thread at a time."""

    def __init__(self, kernels: Kernels) -> None:
        self.kernels = kernels
        self.game: Game[Any, Any] | None = None
        """The one that the kernels run."""
        self._main, self._scout = Hunt(kernels), Hunt(kernels)

    @functools.cached_property
    def greedy(self) -> Greedy:
        """A simple player of the same game."""
        return Greedy(self.kernels)

    def decide(self, game: Game[Any, Any], state: Any, limits: Limits) -> Result:
        """Search from a state in which the game is not over."""
        deadline = time.perf_counter() + (limits.seconds or math.inf)
        root, quick = self.kernels.load(state), defines(game, "solver_quick_moves")
        result = self._decide(root, quick, limits, deadline, exact=False, scouted=0)
        if result.verdict == "unsolvable" and result.overlooked:
            result = self._decide(root, quick, limits, deadline, exact=True, scouted=result.nodes)
        if result.limit == "memory":
            self.forget()
        return result

    def _decide(
        self, root: Any, quick: bool, limits: Limits, deadline: float, exact: bool, scouted: int
    ) -> Result:
        """`scouted` counts the nodes of all searches but the main one."""
        main, scout = self._main, self._scout
        memory, most = self._bytes(limits), limits.nodes or 1 << 62
        main.begin(root, replace(_MAIN, exact=exact), int(memory * (1 - _SCOUT_MEMORY)))
        for size, scout_size, manner in _rounds():
            status = main.advance(min(main.nodes + size, most - scouted), deadline)
            if status in (WON, EXHAUSTED):
                return _ended(main, status, main.nodes + scouted)
            if status != CRAMPED and main.nodes + scouted < most:
                narrow = quick and manner.seed % 2 == 0
                scouting = replace(manner, quick=narrow, exact=exact)
                scout.begin(root, scouting, int(memory * _SCOUT_MEMORY))
                ending = scout.advance(min(scout_size, most - scouted - main.nodes), deadline)
                scouted += scout.nodes
                if ending == WON or (ending == EXHAUSTED and not narrow):
                    return _ended(scout, ending, main.nodes + scouted)
                quick &= ending != EXHAUSTED
            reached = {"memory": status == CRAMPED, "nodes": main.nodes + scouted >= most}
            reached["seconds"] = time.perf_counter() >= deadline
            for limit in filter(reached.get, reached):
                return Result("unknown", main.nodes + scouted, limit=limit)
        raise AssertionError("the rounds never end")

    def search_once(self, state: Any, manner: Manner, limits: Limits) -> tuple[int, Hunt]:
        """One search in one manner, and how it ended."""
        self._main.begin(self.kernels.load(state), manner, self._bytes(limits))
        deadline = time.perf_counter() + (limits.seconds or math.inf)
        return self._main.advance(limits.nodes or 1 << 62, deadline), self._main

    def shorten(self, state: Any, line: list[Any], limits: Limits) -> list[Any]:
        """The shortest win that stays close to this one, and then close to that, and so on."""
        root, deadline = (
            self.kernels.load(state),
            time.perf_counter() + (limits.seconds or math.inf),
        )
        allowance = _SHORTENING_NODES[isinstance(self.game, FlatGame)]
        for leash in _LEASHES:
            while True:
                self._scout.trace(root, line)
                self._main.begin(root, Manner(leash=leash), self._bytes(limits), self._scout)
                # On the shortest leash, only the line itself is searched from, so that must end.
                nodes = 1 << 62 if leash == 1 else max(_FEWEST_NODES, allowance * len(line))
                status = self._main.advance(nodes, deadline)
                if status != WON or len(shorter := self._main.line()) >= len(line):
                    break
                line = shorter
            if status != WON:
                break
        return line

    def forget(self) -> None:
        """Give back the memory of the last searches."""
        for hunt in (self._main, self._scout):
            hunt.begin(None, Manner(), 0)

    def _bytes(self, limits: Limits) -> int:
        spare = limits.memory - OVERHEAD[self.kernels.compiled or isinstance(self.game, FlatGame)]
        return max(spare, limits.memory // 20) * 1_000_000


def _rounds() -> Iterator[tuple[int, int, Manner]]:
    """The nodes of the main search and of a scout, whose share shrinks as a loss grows likelier."""
    for number in itertools.count():
        size = _FIRST_ROUND * _GROWTH**number
        noise, haste = _SCOUTS[number % len(_SCOUTS)]
        share = max(0.3, 1 - number / 40)
        yield int(size), int(size * share), Manner(noise=noise, haste=haste, seed=number)


def _ended(hunt: Hunt, status: int, nodes: int) -> Result:
    if status == WON:
        return Result("solvable", nodes, hunt.line())
    return Result("unsolvable", nodes, positions=hunt.nodes, overlooked=hunt.overlooked)


def cap_process(megabytes: int | None, flat: bool) -> None:
    """Hold this whole process, and so the rules too, to the solver's limit on memory."""
    MEMORY_LIMIT.cap(max(megabytes or MEMORY, OVERHEAD[flat] + _LEAST_ROOM))


_solvers: dict[tuple[type, bool], Solver] = {}


def solver_for(game: Game[Any, Any], interpreted: bool) -> Solver:
    """A solver that runs this game until the next call."""
    solver = _solvers.get((type(game), interpreted))
    if not (solver and (solver.game is game or solver.kernels.adopt(game))):
        solver = _solvers[type(game), interpreted] = Solver(solving_kernels(game, interpreted))
    solver.game = game
    return solver
