"""The states of random games, on which the checks are made."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from kibitz.game.contract import WAIT, Game
from kibitz.game.copying import deep_copy
from kibitz.game.findings import Severity
from kibitz.game.parts import is_atom
from kibitz.game.paths import children
from kibitz.game.rng import Rng

_SECONDS = 3.0


class Mistake(NamedTuple):
    """What a check yields. Only its first is reported, as a finding that points at the method."""

    kind: str
    method: str
    message: str
    severity: Severity = "error"


@dataclass
class Samples:
    """Each game's states, copied without the game's own `copy`, which may be at fault."""

    game: Game[Any, Any]
    games: list[list[Any]]

    def spread(self, count: int) -> Iterator[Any]:
        """Fresh copies of this many states from all stages of the games, or fewer of a slow one."""
        states = [state for game in self.games for state in game]
        deadline = time.monotonic() + _SECONDS
        for state in Rng().sample(states, min(count, len(states))):
            yield deep_copy(state)
            if time.monotonic() > deadline:
                return

    def in_play(self, count: int = 150) -> Iterator[Any]:
        """Those of `spread` in which the game is not over."""
        return (state for state in self.spread(count) if self.game.outcome(state) is None)

    def moves(self, state: Any, most: int = 8) -> list[tuple[int, Any]]:
        """Up to so many of each seat's actions in a state."""
        moves = []
        for seat in range(self.game.players):
            actions = [action for action in self.game.actions(state, seat) if action != WAIT]
            tried = actions if len(actions) <= most else Rng(seat).sample(actions, most)
            moves += [(seat, action) for action in tried]
        return moves


def parts_of(value: Any, path: str = "state", seen: Any = None) -> Iterator[tuple[str, Any]]:
    """The value and every container and object inside it, each with its path."""
    seen = seen or set()
    if is_atom(type(value)) or id(value) in seen:
        return
    seen.add(id(value))
    yield path, value
    indexed = isinstance(value, dict | list | tuple | set | frozenset)
    for step, part in children([*value] if isinstance(value, set | frozenset) else value).items():
        yield from parts_of(part, f"{path}[{step!r}]" if indexed else f"{path}.{step}", seen)
