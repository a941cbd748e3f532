"""The states of random games, on which the checks are made."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from kibitz.formats.replays import Script
from kibitz.game.contract import WAIT, Game
from kibitz.game.copying import deep_copy
from kibitz.game.findings import Finding, Severity
from kibitz.game.rng import Rng
from kibitz.game.tracebacks import place_of
from kibitz.simulate.faults import UNENDED, Fault
from kibitz.simulate.playback import Follower
from kibitz.simulate.spec import LoadedGame

_MOST_ACTIONS_TRIED = 8
_SECONDS = 3.0


@dataclass
class Samples:
    """Private copies of states, made without the game's own `copy`, which may be at fault."""

    game: Game[Any, Any]
    games: list[list[Any]] = field(default_factory=list)
    faults: dict[str, Fault] = field(default_factory=dict)

    def play(self, host: LoadedGame, script: Script) -> None:
        """Add the states of one game."""
        follower, states = Follower(host, script, thorough=True), list[Any]()
        follower.on_state = lambda state: states.append(deep_copy(state))
        fault = follower.run().fault
        if fault:
            self.faults.setdefault(fault.cause, fault)
        if states := states[:-1] if fault and fault.kind not in UNENDED else states:
            self.games.append(states)

    def spread(self, count: int) -> Iterator[Any]:
        """Fresh copies of this many states from all stages of the games, or fewer of a slow one."""
        states = [state for game in self.games for state in game]
        deadline = time.monotonic() + _SECONDS
        for state in Rng().sample(states, min(count, len(states))):
            yield deep_copy(state)
            if time.monotonic() > deadline:
                return

    def in_play(self, count: int) -> Iterator[Any]:
        """Those of `spread` in which the game is not over."""
        return (state for state in self.spread(count) if self.game.outcome(state) is None)

    def moves(self, state: Any, most: int = _MOST_ACTIONS_TRIED) -> Iterator[tuple[int, Any]]:
        """Some of each seat's actions in a state."""
        for seat in range(self.game.players):
            actions = [action for action in self.game.actions(state, seat) if action != WAIT]
            for action in actions if len(actions) <= most else Rng(seat).sample(actions, most):
                yield seat, action

    def finding(
        self, kind: str, method: str, message: str, severity: Severity = "error"
    ) -> Finding:
        """A finding that points at one of the game's methods."""
        where = place_of(getattr(self.game, method))
        return Finding(kind=kind, severity=severity, subject=method, message=message, where=where)
