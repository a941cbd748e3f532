"""Lets a game's blocking loop show that it is alive.

Such a loop is one call that lasts the whole game, which would otherwise look like a hang.
"""

from dataclasses import dataclass


@dataclass(slots=True)
class Pauses:
    """How many questions the loops in this process have asked."""

    count: int = 0


PAUSES = Pauses()
