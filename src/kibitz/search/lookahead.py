"""Runs the look-ahead kernel: iterative deepening, redeals of the secrets, budgets and memory."""

import functools
import math
import operator
import time
from collections.abc import Sequence
from typing import Any

from msgspec import Struct

from kibitz.backends import backend_of
from kibitz.backends.kernels import Kernels
from kibitz.game.contract import defines
from kibitz.game.data import replace
from kibitz.game.rng import Rng
from kibitz.runs.memory import MEMORY_LIMIT
from kibitz.search import lookahead_kernel as kernel
from kibitz.search.banking import NEARLY_WON
from kibitz.search.judging import lead_of
from kibitz.search.question import NO_LIMIT, Answer, Candidate, Question, sides_of

MOST_DEPTH = 100

_FIRST_ENTRIES, _FIRST_STACK = 1 << 12, 1 << 10
_MOST_ENTRIES = {True: 1 << 22, False: 1 << 18}
"""By whether the game can be compiled, so that it is the same compiled and interpreted."""

_ENTRY_BYTES = 64
_SLICE_SECONDS = 0.002
_WHOLE_DEPTH = 2
"""A beam looks at every first action to this depth, since a set-up gains nothing by itself."""


class Method(Struct, frozen=True):
    """How to look ahead. The first four fields are the bot's options of those names."""

    width: int
    samples: int
    redeals: int
    enough: float | None
    every_value: bool
    """Find each action's true value, and not only which is best."""
    ceiling: float = 1.0
    """The most that an unfinished position can be worth."""
    least_bank: float = math.inf
    """If one action ends the game with at least this score and another plays on, the search stops
    after its first look, and the answer `may_bank`."""


class Lookahead:
    """The workspace and the table of positions for one game's kernels."""

    def __init__(self, kernels: Kernels, players: int) -> None:
        self._search = kernels.build(kernel.AlphaBeta.of(players))
        self._frames = [kernels.inside(frame) for frame in self._search.frames[: kernel.MOST_PLIES]]
        self._positions = kernels.positions(numbered=True)
        self._positions.add_places(0, kernel.MOST_PLIES + 1)
        self._slice, self._entries, self._stack = 16, 0, 0
        kernels.prepare(kernel.run_lookahead, kernel.AlphaBeta, self._positions.kind, int, int)

    def search(self, question: Question, method: Method) -> Answer:
        """Search one action deeper each time, until the budget is spent or the answer is sure."""
        search, budget, secrets = self._search, question.budget, defines(question.game, "redeal")
        redeals = method.redeals if secrets else 1
        self._reset(question, method)
        search.every_value = method.every_value or redeals > 1 or method.width > 0
        order = Rng(question.seed).sample(question.actions, len(question.actions))
        ranking = [Candidate(action, method.ceiling * 0.5) for action in order]
        answer = Answer(ranking[:1])
        provable = not secrets and len(set(sides_of(question.game, question.state))) <= 2
        for depth in range(1, min(budget.depth or MOST_DEPTH, MOST_DEPTH) + 1):
            narrow = method.width if depth > _WHOLE_DEPTH else 0
            tried = [each.action for each in ranking[: narrow or None]]
            values, worst, proven, whole = self._iterate(question, tried, depth, redeals)
            if depth == 1 and whole and (choice := self._choice_to_bank(tried, values, method)):
                return Answer(choice, search.nodes, 1, may_bank=True)
            refuted = False
            # An unfinished look counts if it began with the last best, which others had to beat.
            if values and (whole or depth == 1 or not search.every_value):
                best, prunes = values.index(max(values)), not search.every_value
                fresh = [
                    Candidate(tried[i], values[i], at_most=prunes and _was_pruned(values, i))
                    for i in sorted(range(len(values)), key=lambda index: -values[index])
                ]
                # An action that is seen to lose falls behind even those not searched as deep.
                ranking = sorted(fresh + ranking[len(fresh) :], key=lambda each: each.value == 0)
                refuted = values[best] == 0 < ranking[0].value
                proven = proven and whole and (len(tried) == len(order) or values[best] == 1)
                sure = depth == 1 and _gains_enough(question, method.enough, worst[best])
                answer = Answer(ranking if refuted else fresh, 0, depth, proven and provable, sure)
                if budget.listener:
                    budget.listener.offer(ranking[0].action)
                if proven or sure or values[best] == 1:
                    break
            if not (whole and (search.unfinished or refuted)):
                break
        return replace(answer, nodes=search.nodes)

    def _choice_to_bank(
        self, actions: Sequence[Any], values: list[float], method: Method
    ) -> list[Candidate]:
        """The best ending and then all that play on, or nothing if there is no such choice."""
        found, ends = [*map(Candidate, actions, values)], self._search.ends
        endings = [each for index, each in enumerate(found) if ends[index]]
        onward = [each for index, each in enumerate(found) if not ends[index]]
        if not (endings and onward):
            return []
        bank = max(endings, key=lambda each: each.value)
        return [bank, *onward] if method.least_bank <= bank.value < NEARLY_WON else []

    def _iterate(
        self, question: Question, actions: Sequence[Any], depth: int, redeals: int
    ) -> tuple[list[float], list[float], bool, bool]:
        """The actions' values and worst samples, whether those are proven, and whether all ran."""
        search, root, count = self._search, self._frames[0], len(actions)
        for index, action in enumerate(actions):
            search.actions[index] = action
        root.depth, root.count, search.unfinished = depth, count, 0
        rows, worst, proven, whole = list[list[float]](), [1.0] * count, True, True
        for redeal in range(redeals):
            # The first look at each action is always finished, unless time runs out.
            most = None if depth == 1 and not redeal else question.budget.nodes
            whole = self._run(question, redeal, most or NO_LIMIT)
            if whole or not rows:
                rows.append([value for value in search.ranks[:count] if value != kernel.UNSEEN])
                worst = [*map(min, worst, search.worst[:count])]
                proven = proven and root.proven
            if not whole:
                break
        return [*map(mean_of, zip(*rows, strict=True))], worst, bool(proven), whole

    def _run(self, question: Question, redeal: int, most_nodes: int) -> bool:
        """One search of the root. Returns whether it was finished."""
        search, kernels = self._search, question.kernels
        search.ply = -1
        while True:
            search.until, began = min(most_nodes, search.nodes + self._slice), time.perf_counter()
            cells = self._positions.cells
            status = kernels.run(kernel.run_lookahead, search, cells, question.root, redeal)
            if status == kernel.DONE:
                return True
            if status == kernel.NEEDS_ROOM:
                if search.needed > 0:
                    self._size_stack(kernels, 2 * search.needed)
                else:
                    self._size_table(question, self._entries, 8 * self._entries)
                search.needed = 0
            elif search.nodes >= most_nodes or question.budget.is_out_of_time():
                return False
            else:  # the clock is read about every two milliseconds, whatever the rules' speed
                slow = time.perf_counter() - began > _SLICE_SECONDS
                self._slice = max(1, self._slice // 2) if slow else self._slice * 5 // 4 + 1

    def _reset(self, question: Question, method: Method) -> None:
        search = self._search
        self._positions.clear()
        self._size_table(question, 0, _FIRST_ENTRIES)
        self._size_stack(question.kernels, max(2 * len(question.actions), _FIRST_STACK))
        question.set_up(question.kernels.inside(search.judge))
        search.player, search.seed = question.player, question.seed
        search.width, search.samples, search.ceiling = method.width, method.samples, method.ceiling
        search.nodes = search.needed = 0
        for frame in self._frames:
            frame.killer = kernel.NO_KILLER

    def _size_stack(self, kernels: Kernels, room: int) -> None:
        """Memory is kept between searches, but the room is not, so that no result depends on it."""
        for name in kernel.STACK_FIELDS if room > self._stack else ():
            kernels.enlarge(self._search, name, self._stack, room)
        self._search.stack_room, self._stack = room, max(room, self._stack)

    def _size_table(self, question: Question, kept: int, wanted: int) -> None:
        most = _MOST_ENTRIES[backend_of(question.game).compiles]
        entries = min(wanted, most)
        if entries > _FIRST_ENTRIES:  # twice over, since the old table lives until the new is full
            keys = self._positions.key_bytes() * entries // self._entries
            MEMORY_LIMIT.reserve(self, 2 * (entries * _ENTRY_BYTES + keys))
        self._positions.set_key_room(entries)
        for name in kernel.TABLE_FIELDS if entries != self._entries else ():
            question.kernels.enlarge(self._search, name, kept, entries)
        self._entries, self._search.table_is_final = entries, entries == most


def mean_of(values: Sequence[float]) -> float:
    """Added in order, as the SDKs do. How `sum` rounds depends on the Python version."""
    return functools.reduce(operator.add, values, 0.0) / len(values)


def _was_pruned(values: list[float], index: int) -> bool:
    """Whether an action's search ended as soon as it was seen to be no better than an earlier."""
    return index > 0 and 0 < values[index] <= max(values[:index])


def _gains_enough(question: Question, enough: float | None, worst: float) -> bool:
    """Whether an action whose worst sample has this value adds `enough` to the player's lead."""
    if enough is None:
        return False
    rules, judge = question.plain_judge()
    judge.weigh(rules, question.state, question.player)
    return lead_of(worst, judge.scale) - judge.lead(rules.players, question.player) >= enough - 1e-9
