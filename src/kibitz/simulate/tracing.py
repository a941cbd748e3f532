"""Finds out how a state came about, when the code that made it kept no trail.

That is so for a state inside a bot's look-ahead, and for any state in a process that has died.
The work is done again on a `Tracer`, which stands in for the game and notes every step.
"""

import dataclasses
from collections.abc import Callable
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
    number: int
    parent: "_Node | None"
    step: Step | None
    chance: list[int]
    """The state of the generator after the step."""
    examined: bool = False


class Tracer:
    """A stand-in for a game that knows the steps behind each state that passes through it."""

    def __init__(self, game: Game[Any, Any], journal: bool = False) -> None:
        self._game, self._journal = game, journal
        self._nodes: dict[int, tuple[Any, _Node]] = {}  # holding each state keeps its id in use
        self._count = 0
        self._root = self._current = _Node(0, None, None, [])
        for name in _READERS:
            setattr(self, name, self._reader(name))

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        return type(self._game)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._game, name)

    def steps(self) -> list[Step]:
        """The steps from the first state seen to that of the latest call."""
        steps, node = [], self._current
        while node.parent and node.step:
            steps.append(node.step)
            node = node.parent
        return steps[::-1]

    def setup(self, rng: Rng) -> Any:
        return self._begin("setup", rng, lambda: self._game.setup(rng))

    def start(self, deal: Any, rng: Rng) -> Any:
        return self._begin("start", rng, lambda: self._game.start(deal, rng))

    def copy(self, state: Any) -> Any:
        node = self._enter("copy", self._node_of(state))
        return self._remember(self._game.copy(state), node)

    def apply(self, state: Any, player: int, action: Any, rng: Rng) -> Any:
        parent = self._node_of(state)
        joint = parent.step is not None and not parent.step.redeal and not parent.examined
        step = Step(player, action=as_text(action), joint=joint)
        return self._advance("apply", state, step, rng, (player, action))

    def redeal(self, state: Any, player: int, rng: Rng) -> Any:
        return self._advance("redeal", state, Step(player, redeal=True), rng, (player,))

    def events(self, before: Any, player: int, action: Any, after: Any) -> Any:
        self._enter("events", self._node_of(after))
        return self._game.events(before, player, action, after)

    def _reader(self, name: str) -> Callable[..., Any]:
        def read(state: Any, *arguments: Any) -> Any:
            self._enter(name, self._node_of(state)).examined = True
            return getattr(self._game, name)(state, *arguments)

        return read

    def _begin(self, name: str, rng: Rng, make: Callable[[], Any]) -> Any:
        self._enter(name, self._root)
        state = make()
        self._root.chance = words_of(rng)
        return self._remember(state, self._root)

    def _advance(self, name: str, state: Any, step: Step, rng: Rng, arguments: Any) -> Any:
        parent = self._node_of(state)
        if words_of(rng) != parent.chance:
            step = replace(step, rng=words_of(rng))
        self._count += 1
        node = _Node(self._count, parent, step, [])
        if self._journal:
            WORKER_STATUS.write_journal([node.number, parent.number, to_data(step)])
        self._enter(name, node)
        after = getattr(self._game, name)(state, *arguments, rng)
        require_state(after, name)
        node.chance = words_of(rng)
        return self._remember(after, node)

    def _enter(self, name: str, node: _Node) -> _Node:
        self._current = node
        if self._journal:
            WORKER_STATUS.write_journal([node.number, name])
        return node

    def _node_of(self, state: Any) -> _Node:
        return self._nodes.get(id(state), (None, self._root))[1]

    def _remember(self, state: Any, node: _Node) -> Any:
        self._nodes[id(state)] = state, node
        return state


def read_journal(entries: list[Any]) -> tuple[list[Step], str | None]:
    """The steps to the last state in a tracer's journal, and the method that was called on it."""
    links = {entry[0]: entry for entry in entries if len(entry) == 3}
    number, method = next((entry for entry in reversed(entries) if len(entry) == 2), (0, None))
    steps = []
    while number:
        _, number, step = links[number]
        steps.append(from_data(step, Step))
    return steps[::-1], method
