"""Calls compiled rules one at a time from Python, to compare them with the interpreted ones."""

import ctypes
from typing import Any

from kibitz.backends.compiled import structs
from kibitz.backends.compiled.compiler import ENTRIES
from kibitz.backends.compiled.kernels import CompiledKernels
from kibitz.backends.compiled.slots import CompiledSlots
from kibitz.game.rng import Rng, words_of


class Probe:
    """Each method loads an interpreted state afresh, and raises if the compiled rule does."""

    def __init__(self, kernels: CompiledKernels) -> None:
        self._kernels, self._rules = kernels, kernels.rules
        kernels.prepare(_call_rule, *[int] * 5)

    def actions(self, state: Any, seat: int) -> Any:
        return self._results(self._rules.offers[seat][0], "actions", state, seat)[1].tolist()

    def outcome(self, state: Any) -> Any:
        is_over, scores = self._results(self._rules.scores[0], "outcome", state)
        return scores.view("f8").tolist() if is_over else None

    def check(self, state: Any) -> None:
        self._call("check", state)

    def tags(self, state: Any, seat: int, action: int) -> list[str]:
        _, tags = self._results(self._rules.names[0].buffer[0], "tags", state, seat, action)
        return [self._kernels.strings()[tag] for tag in tags]

    def change(self, method: str, state: Any, seat: int, action: int, rng: Rng) -> Any:
        """Snapshots of the state and the generator after "reset", "apply" or "redeal"."""
        generator = structs.build(rng)
        self._call(method, state, seat, action, ctypes.addressof(generator))
        return self._kernels.snapshot(None) | {" (the rng)": words_of(generator)}

    def _results(self, buffer: Any, method: str, state: Any, *arguments: int) -> tuple[int, Any]:
        """What the rule returns, and the words that it puts into the buffer."""
        buffer.count = 0
        return self._call(method, state, *arguments), structs.view(buffer.cells, buffer.count)

    def _call(self, method: str, state: Any, seat: int = 0, action: int = 0, extra: int = 0) -> int:
        slot, entry = self._kernels.load(state), getattr(self._rules, ENTRIES[method].field)
        return entry and self._kernels.run(_call_rule, entry, slot, seat, action, extra)


def _call_rule(
    rules: CompiledSlots, entry: int, state: int, seat: int, move: int, extra: int
) -> Any:
    return rules.enter(entry, state, seat, move, extra)
