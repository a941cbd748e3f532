"""Games that are written as a blocking loop."""

from typing import Any

from kibitz.backends.interface import Backend
from kibitz.game.errors import ContractError


class LoopBackend(Backend):
    """A `LoopGame`, which has no `rng`."""

    keeps_history = True
    chance_advice = "Take all chance from the global `random`, and start each game afresh."

    def objects_of(self, state: Any) -> Any:
        return state.live

    def observe(self, state: Any, seat: int) -> Any:
        try:
            return state.live
        except ContractError:  # the loop has not called `ask.about`
            return None
