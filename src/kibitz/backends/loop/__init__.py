"""Games that are written as a blocking loop."""

from typing import Any

from kibitz.backends.interface import Backend


class LoopBackend(Backend):
    """A `LoopGame`, which has no `rng`."""

    keeps_history = True
    chance_advice = "Take all chance from the global `random`, and start each game afresh."

    def objects_of(self, state: Any) -> Any:
        return state.live
