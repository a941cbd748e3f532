"""Calls compiled rules one at a time from Python, to compare them with the interpreted ones."""

import ctypes
from typing import Any

from kibitz.backends.compiled import structs
from kibitz.backends.compiled.kernels import CompiledKernels
from kibitz.backends.compiled.slots import NativeSlots
from kibitz.game.rng import Rng, words_of


class Probe:
    """Each method loads an interpreted state afresh, and raises if the compiled rule does."""

    def __init__(self, engine: CompiledKernels) -> None:
        self._engine, self._rules = engine, engine.rules
        engine.prepare(_knock, *[int] * 5)

    def actions(self, state: Any, seat: int) -> list[int]:
        """The seat's actions."""
        offer = self._rules.offers[seat][0]
        offer.count = 0
        self._enter("actions_door", state, seat)
        return list(offer.cells[: offer.count])

    def outcome(self, state: Any) -> list[float] | None:
        """The scores, if the game is over."""
        scores = self._rules.scores[0]
        scores.count = 0
        if not self._enter("outcome_door", state):
            return None
        return list(structs.view(scores.cells, scores.count).view("f8").tolist())

    def check(self, state: Any) -> None:
        """Run the game's own check."""
        self._enter("has_check", state)

    def tags(self, state: Any, seat: int, action: int) -> list[str]:
        """An action's tags."""
        names = self._rules.names[0].buffer[0]
        names.count = 0
        self._enter("has_tags", state, seat, action)
        return self._engine.labels([2 * tag + 1 for tag in names.cells[: names.count]], names.count)

    def change(self, door: str, state: Any, seat: int, action: int, rng: Rng) -> Any:
        """Snapshots of the state and the generator after `reset`, `apply` or `redeal`."""
        generator = structs.build(rng)
        self._enter(door, state, seat, action, ctypes.addressof(generator))
        return self._engine.snapshot(None) | {" (the rng)": words_of(generator)}

    def _enter(self, door: str, state: Any, seat: int = 0, action: int = 0, extra: int = 0) -> int:
        slot, address = self._engine.load(state), getattr(self._rules, door)
        return address and self._engine.run(_knock, address, slot, seat, action, extra)


def _knock(rules: NativeSlots, door: int, state: int, seat: int, action: int, extra: int) -> Any:
    return rules.enter(door, state, seat, action, extra)
