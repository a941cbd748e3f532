"""Keeps searches off an engine's `copy` until a trial has shown that its copies play true."""

from collections.abc import Callable
from functools import partial
from itertools import count
from typing import Any

from kibitz.backends.engine.errors import EngineError
from kibitz.backends.engine.remote import EngineState
from kibitz.game.copy_check import find_copy_fault
from kibitz.game.copying import deep_copy
from kibitz.game.rng import Rng

_STEPS, _SECONDS = 300, 1.0


class CopyGuard:
    """One engine's trial. If it fails, a state is copied by playing its game again."""

    def __init__(self) -> None:
        self._passed: bool | None = None
        self._replay_fault: str | None = None
        """What goes wrong even when the game is played again."""

    def trusts(self, game: Any, state: EngineState) -> bool:
        """Whether the engine may copy this state. The first call holds the trial."""
        if self._passed or not isinstance(state, EngineState) or not (calls := state._calls()):
            return True
        if calls[0]["call"] not in ("setup", "start"):
            return True  # a running game has lent it, so it cannot be played again
        if self._passed is None:
            self._try_copies(game, calls[0])
        if self._replay_fault:
            raise EngineError("action-reference", self._replay_fault, "no copy plays true")
        return bool(self._passed)

    def _try_copies(self, game: Any, opening: dict[str, Any]) -> None:
        begin = game.setup if opening["call"] == "setup" else partial(game.start, opening["deal"])

        def fault_of(copy: Callable[[Any], Any]) -> str | None:
            starts = (partial(lambda seed: begin(Rng(seed)), seed) for seed in count())
            return find_copy_fault(game, copy, starts, _STEPS, _SECONDS)

        self._passed = not fault_of(game._own_copy)
        if not self._passed and (fault := fault_of(deep_copy)):
            self._replay_fault = (
                f"{fault} An action must hold a card's index or name, and never the card. If a "
                "part of the state is global, set copyable to false."
            )
