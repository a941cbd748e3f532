"""Games that are written as a blocking loop."""

from kibitz.backends.interface import Backend


class LoopBackend(Backend):
    """A `LoopGame`, which has no `rng`."""

    chance_advice = "Take all chance from the global `random`, and start each game afresh."
