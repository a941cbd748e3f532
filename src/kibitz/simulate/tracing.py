"""Finds out how a state came about, when the code that made it kept no history.

That is so for a state inside a bot's look-ahead, and for any state in a process that has died.
The work is done again on a `Tracer`, which stands in for the game and notes every step.
"""

import dataclasses
import itertools
from functools import partial
from typing import Any

from kibitz.formats.replays import Step
from kibitz.game.contract import Game
from kibitz.game.data import from_data, replace, to_data
from kibitz.game.rng import Rng, words_of
from kibitz.game.slots import require_state
from kibitz.game.snapshots import as_text
from kibitz.runs.worker_status import WORKER_STATUS

_READERS = (
    *("actions", "outcome", "simultaneous", "stalled", "teams", "roles", "check", "key"),
    *("features", "progress", "tags", "metrics", "show", "describe"),
)


@dataclasses.dataclass
class _Node:
    """What is known of one state and its copies."""

    number: int
    chance: list[int]
    """The state of the generator after the step that led here."""
    within_tick: bool = False
    """An action led here and no rule has looked since, so the next was chosen along with it."""


class Tracer:
    """A stand-in for a game that knows the steps behind each state that passes through it.

    It logs `[node, parent, step]` for each step, and `[node, method]` for each call. With
    `journal`, the log goes where it outlives the process.
    """

    def __init__(self, game: Game[Any, Any], journal: bool = False) -> None:
        self._game, self._log = game, list[Any]()
        self._write = WORKER_STATUS.write_journal if journal else self._log.append
        self._nodes: dict[int, tuple[Any, _Node]] = {}  # holding each state keeps its id in use
        self._root, self._numbers = _Node(0, []), itertools.count(1)
        for name in _READERS:
            setattr(self, name, partial(self._read, name))
        self.setup, self.start = partial(self._begin, "setup"), partial(self._begin, "start")

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        return type(self._game)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._game, name)

    def steps(self) -> list[Step]:
        """The steps from the first state seen to that of the latest call."""
        return read_journal(self._log)[0]

    def copy(self, state: Any) -> Any:
        node = self._node_of(state)
        return self._remember(self._call("copy", node, state), node)

    def apply(self, state: Any, player: int, action: Any, rng: Rng) -> Any:
        step = Step(player, action=as_text(action), joint=self._node_of(state).within_tick)
        return self._advance("apply", step, rng, state, player, action)

    def redeal(self, state: Any, player: int, rng: Rng) -> Any:
        return self._advance("redeal", Step(player, redeal=True), rng, state, player)

    def events(self, before: Any, player: int, action: Any, after: Any) -> Any:
        return self._call("events", self._node_of(after), before, player, action, after)

    def _read(self, name: str, state: Any, *arguments: Any) -> Any:
        node = self._node_of(state)
        node.within_tick = False
        return self._call(name, node, state, *arguments)

    def _begin(self, name: str, *arguments: Any) -> Any:
        state = self._call(name, self._root, *arguments)
        self._root.chance = words_of(arguments[-1])
        return self._remember(state, self._root)

    def _advance(self, name: str, step: Step, rng: Rng, state: Any, *arguments: Any) -> Any:
        parent, node = self._node_of(state), _Node(next(self._numbers), [], not step.redeal)
        if words_of(rng) != parent.chance:
            step = replace(step, rng=words_of(rng))
        self._write([node.number, parent.number, to_data(step)])
        after = self._call(name, node, state, *arguments, rng)
        require_state(after, name)
        node.chance = words_of(rng)
        return self._remember(after, node)

    def _call(self, name: str, node: _Node, *arguments: Any) -> Any:
        self._write([node.number, name])
        return getattr(self._game, name)(*arguments)

    def _node_of(self, state: Any) -> _Node:
        return self._nodes.get(id(state), (None, self._root))[1]

    def _remember(self, state: Any, node: _Node) -> Any:
        self._nodes[id(state)] = state, node
        return state


def read_journal(entries: list[Any]) -> tuple[list[Step], str | None]:
    """The steps to the last state in a tracer's log, and the method that was called on it."""
    links = {entry[0]: entry for entry in entries if len(entry) == 3}
    number, method = next((entry for entry in reversed(entries) if len(entry) == 2), (0, None))
    steps = []
    while number:
        _, number, step = links[number]
        steps.append(from_data(step, Step))
    return steps[::-1], method
