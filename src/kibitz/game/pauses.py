"""Lets a game's blocking loop show that it is alive.

Such a loop is one call that lasts the whole game, which would otherwise look like a hang.
"""

from types import SimpleNamespace

PAUSES = SimpleNamespace(count=0)
"""Its `count` is how many questions the loops in this process have asked."""
