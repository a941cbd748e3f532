"""The limit on the memory of a process that runs rules.

What Kibitz's own searches take is declared here, so that the rules are not blamed for it.
"""

import os
import weakref
from collections.abc import Callable

from kibitz.rules.errors import InputError

VARIABLE = "KIBITZ_MEMORY"
DEFAULT_MEGABYTES = 1500
MEGABYTE = 1_000_000

_SOLVER_MARGIN = 1.5  # the solver can only estimate what a state takes


def configured_megabytes() -> int:
    """The user's limit for each process, or the default."""
    text = os.environ.get(VARIABLE, "").strip() or str(DEFAULT_MEGABYTES)
    if not (text.isascii() and text.isdigit() and len(text) < 10 and int(text)):
        raise InputError(f"{VARIABLE} is {text!r}. Set it to a number of megabytes, such as 4000.")
    return int(text)


def exceeded(who: str, megabytes: int, inside: str = "") -> str:
    """What to tell the user whose rules or engine went over this limit."""
    return (
        f"{who} used more than {megabytes:,} MB of memory{inside and f' in {inside}'}. Look for "
        "something that grows without end. If the game needs more, set the environment variable "
        f"{VARIABLE} to a larger number of megabytes."
    )


class MemoryLimit:
    """This process's limit, which is the user's plus what Kibitz's searches have declared."""

    def __init__(self) -> None:
        self.on_change: Callable[[int], None] = lambda megabytes: None
        self._least = 0
        self._reserved: dict[int, int] = {}

    @property
    def megabytes(self) -> int:
        """The limit in force."""
        reserved = sum(list(self._reserved.values()))  # another thread may be adding to it
        return max(configured_megabytes(), self._least) + reserved // MEGABYTE

    def allow(self, megabytes: int) -> None:
        """Make room for a solver that keeps its whole process within this much."""
        self._least = max(self._least, int(megabytes * _SOLVER_MARGIN))
        self.on_change(self.megabytes)

    def reserve(self, owner: object, size: int) -> None:
        """Add this many bytes while `owner` lives, in place of what it reserved before."""
        if id(owner) not in self._reserved:
            weakref.finalize(owner, self._reserved.pop, id(owner), None)
        self._reserved[id(owner)] = size
        self.on_change(self.megabytes)


MEMORY_LIMIT = MemoryLimit()
