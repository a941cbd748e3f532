"""Drives the look-ahead kernel: iterative deepening, secrets, budgets and memory."""

import dataclasses
import itertools
import math
import time
import weakref
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from kibitz.backends.kernels import Interpreter, Kernels
from kibitz.game.contract import Game, defines
from kibitz.game.flat import FlatGame
from kibitz.game.rng import Rng
from kibitz.runs.memory import MEMORY_LIMIT
from kibitz.search.banking import NEARLY_WON
from kibitz.search.judging import Judge, lead_of
from kibitz.search.lookahead_kernel import (
    CRAMPED,
    DONE,
    MOST_PLIES,
    NO_KILLER,
    STACK_FIELDS,
    TABLE_FIELDS,
    UNSEEN,
    Look,
    run_lookahead,
)
from kibitz.search.thinking import LISTENERS, Budget, Candidate, Result, Taste, sides_of

MOST_DEPTH = 100

_FIRST_ENTRIES, _FIRST_STACK = 1 << 12, 1 << 10
_MOST_ENTRIES = {True: 1 << 22, False: 1 << 18}
"""By whether the game is flat, so that it is the same compiled and interpreted."""

_ENTRY_BYTES = 64
_SLICE_SECONDS = 0.002
_WHOLE_DEPTH = 2
"""A beam looks at every first action to this depth, since a set-up gains nothing by itself."""


@dataclass(frozen=True)
class Method:
    """How to look ahead."""

    width: int = 0
    samples: int = 12
    worlds: int = 6
    """How many redeals of the secrets are searched."""
    enough: float | None = None
    every_value: bool = False
    ceiling: float = 1.0
    """The most that an unfinished position can be worth."""
    least_bank: float = math.inf
    """If one action ends the game with at least this score and another plays on, the search stops
    after its first look, and the result `may_bank`."""


class Lookahead:
    """The workspaces for one engine."""

    def __init__(self, kernels: Kernels, players: int) -> None:
        self._kernels = weakref.proxy(kernels)
        self._look, self._judge = kernels.build(Look.of(players)), kernels.build(Judge.of(players))
        self._frames = [kernels.inside(frame) for frame in self._look.frames[:MOST_PLIES]]
        self._root = self._frames[0]
        self._positions = kernels.positions(numbered=True)
        self._positions.add_places(0, MOST_PLIES + 1)
        self._slice = 16
        self._most_entries = self._entries = self._stack = 0
        kernels.prepare(run_lookahead, Look, Judge, self._positions.kind, int, int)

    def search(
        self,
        game: Game[Any, Any],
        state: Any,
        player: int,
        actions: Sequence[Any],
        taste: Taste,
        method: Method,
        budget: Budget,
        seed: int,
    ) -> Result:
        """Search one action deeper each time, until the budget is spent or the answer is sure."""
        look, secrets = self._look, defines(game, "redeal")
        worlds = method.worlds if secrets else 1
        self._reset(game, len(actions))
        taste.instruct(self._kernels, self._judge, game, state)
        look.player, look.seed = player, seed
        look.width, look.samples, look.ceiling = method.width, method.samples, method.ceiling
        look.every_value = method.every_value or worlds > 1 or method.width > 0
        root, order = self._kernels.load(state), Rng(seed).sample(actions, len(actions))
        standing = [Candidate(action, method.ceiling * 0.5) for action in order]
        result = Result(standing[:1], 0)
        provable = not secrets and len(set(sides_of(game, state))) <= 2
        for depth in range(1, min(budget.depth or MOST_DEPTH, MOST_DEPTH) + 1):
            narrow = method.width if depth > _WHOLE_DEPTH else 0
            tried = [each.action for each in standing[: narrow or None]]
            values, worst, solid, whole = self._iterate(root, tried, depth, worlds, budget)
            if depth == 1 and whole and (choice := self._choice_to_bank(tried, values, method)):
                return Result(choice, look.nodes, 1, may_bank=True)
            refuted = False
            # Cut short, it still holds if the last best came first, and others had only to beat it.
            if values and (whole or depth == 1 or not look.every_value):
                best = values.index(max(values))
                fresh = [
                    Candidate(tried[i], values[i], at_most=not look.every_value and _cut(values, i))
                    for i in sorted(range(len(values)), key=lambda index: -values[index])
                ]
                # An action that is seen to lose falls behind even those not searched as deep.
                standing = sorted(fresh + standing[len(fresh) :], key=lambda each: each.value == 0)
                refuted = values[best] == 0 < standing[0].value
                solid = solid and whole and (len(tried) == len(order) or values[best] == 1)
                sure = depth == 1 and _is_enough(game, state, player, taste, method, worst[best])
                result = Result(standing if refuted else fresh, 0, depth, solid and provable, sure)
                LISTENERS[-1].offer(standing[0].action)
                if solid or sure or values[best] == 1:
                    break
            if not (whole and (look.horizons or refuted)):
                break
        return dataclasses.replace(result, nodes=look.nodes)

    def _choice_to_bank(
        self, actions: Sequence[Any], values: list[float], method: Method
    ) -> list[Candidate]:
        """The best ending and then all that play on, or nothing if there is no such choice."""
        ends = self._look.ends[: len(values)]
        if all(ends) or not any(ends):
            return []
        found = [*map(Candidate, actions, values)]
        bank = max(itertools.compress(found, ends), key=lambda each: each.value)
        onward = [each for each, ended in zip(found, ends, strict=True) if not ended]
        return [bank, *onward] if method.least_bank <= bank.value < NEARLY_WON else []

    def _iterate(
        self, root: Any, actions: Sequence[Any], depth: int, worlds: int, budget: Budget
    ) -> tuple[list[float], list[float], bool, bool]:
        """The first actions' values and worst samples, whether those are solid, and if all ran."""
        look, count = self._look, len(actions)
        for index, action in enumerate(actions):
            look.actions[index] = action
        self._root.depth, self._root.count, look.horizons = depth, count, 0
        rows, worst, solid, whole = list[list[float]](), [1.0] * count, True, True
        for world in range(worlds):
            # The first look at each action is always finished, unless time runs out.
            whole = self._run(
                root, world, None if depth == 1 and not world else budget.nodes, budget
            )
            if whole or not rows:
                rows.append([value for value in look.ranks[:count] if value != UNSEEN])
                worst = [*map(min, worst, look.worst[:count])]
                solid = solid and self._root.solid
            if not whole:
                break
        values = [mean_of(column) for column in zip(*rows, strict=True)]
        return values, worst, bool(solid), whole

    def _run(self, root: Any, world: int, most_nodes: int | None, budget: Budget) -> bool:
        """One search of the root. Returns whether it was finished."""
        look, most = self._look, most_nodes or 1 << 62
        look.ply = -1
        while True:
            look.until, began = min(most, look.nodes + self._slice), time.perf_counter()
            cells = self._positions.cells
            status = self._kernels.run(run_lookahead, look, self._judge, cells, root, world)
            if status == DONE:
                return True
            if status == CRAMPED:
                self._make_room()
            elif look.nodes >= most or budget.is_out_of_time():
                return False
            else:  # the clock is read about every two milliseconds, whatever the rules' speed
                slow = time.perf_counter() - began > _SLICE_SECONDS
                self._slice = max(1, self._slice // 2) if slow else self._slice * 5 // 4 + 1

    def _reset(self, game: Game[Any, Any], count: int) -> None:
        look = self._look
        self._positions.clear()
        self._most_entries = _MOST_ENTRIES[isinstance(game, FlatGame)]
        self._size_table(0, _FIRST_ENTRIES)
        self._size_stack(max(2 * count, _FIRST_STACK))
        look.nodes = look.needed = 0
        for frame in self._frames:
            frame.killer = NO_KILLER

    def _make_room(self) -> None:
        if self._look.needed > 0:
            self._size_stack(2 * self._look.needed)
        else:
            self._size_table(self._entries, min(8 * self._entries, self._most_entries))
        self._look.needed = 0

    def _size_stack(self, room: int) -> None:
        """Memory is kept between searches, but the room is not, so that no result depends on it."""
        for name in (*STACK_FIELDS, "worst", "ends") if room > self._stack else ():
            self._kernels.enlarge(self._look, name, self._stack, room)
        self._look.stack_room, self._stack = room, max(room, self._stack)

    def _size_table(self, kept: int, entries: int) -> None:
        if entries > _FIRST_ENTRIES:  # twice over, since the old table lives until the new is full
            keys = self._positions.key_bytes() * entries // self._entries
            MEMORY_LIMIT.reserve(self, 2 * (entries * _ENTRY_BYTES + keys))
        self._positions.set_key_room(entries)
        for name in TABLE_FIELDS if entries != self._entries else ():
            self._kernels.enlarge(self._look, name, kept, entries)
        self._entries, self._look.table_is_final = entries, entries == self._most_entries


def mean_of(values: Sequence[float]) -> float:
    """Added in order, as the SDKs' players do. How `sum` rounds depends on the Python version."""
    total = 0.0
    for value in values:
        total += value
    return total / len(values)


def _cut(values: list[float], index: int) -> bool:
    """Whether an action's search ended as soon as it was seen to be no better than an earlier."""
    return index > 0 and 0 < values[index] <= max(values[:index])


def _is_enough(
    game: Game[Any, Any], state: Any, player: int, taste: Taste, method: Method, worst: float
) -> bool:
    """Whether an action whose worst sample has this value gains `enough` on the position."""
    if method.enough is None:
        return False
    kernels, judge = Interpreter(game), Judge.of(game.players)
    taste.instruct(kernels, judge, game, state)
    judge.weigh(kernels.rules, state, player)
    return lead_of(worst, taste.scale) - judge.lead(game.players, player) >= method.enough - 1e-9


_lookaheads: weakref.WeakKeyDictionary[Kernels, Lookahead] = weakref.WeakKeyDictionary()


def lookahead_for(kernels: Kernels, players: int) -> Lookahead:
    """The engine's workspaces, made and compiled on first use."""
    if kernels not in _lookaheads:
        _lookaheads[kernels] = Lookahead(kernels, players)
    return _lookaheads[kernels]
