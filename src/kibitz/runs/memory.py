"""The limit on the memory of a process that runs rules.

What Kibitz's own searches take is declared here, so that the rules are not blamed for it.
"""

import os
import weakref

import psutil

from kibitz.game.errors import InputError
from kibitz.runs.worker_status import WORKER_STATUS

VARIABLE = "KIBITZ_MEMORY"
DEFAULT_MEGABYTES = 1500
MEGABYTE = 1_000_000


def chosen_megabytes() -> int:
    """The limit that the user has set for each process, or 0."""
    text = os.environ.get(VARIABLE, "").strip() or "0"
    if not (text.isascii() and text.isdigit() and len(text) < 10):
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
        self._cap = 0
        self._reserved: dict[int, int] = {}

    @property
    def megabytes(self) -> int:
        """The limit in force."""
        reserved = sum(list(self._reserved.values()))  # another thread may be adding to it
        return (max(chosen_megabytes(), self._cap) or DEFAULT_MEGABYTES) + reserved // MEGABYTE

    @property
    def engine_megabytes(self) -> int:
        """The limit for an engine, which a small cap on the solver does not lower."""
        return max(self.megabytes, chosen_megabytes() or DEFAULT_MEGABYTES)

    def cap(self, megabytes: int) -> None:
        """Put a solver's limit for its whole process in place of the default."""
        self._cap = megabytes
        WORKER_STATUS.gauges.megabytes = self.megabytes

    def is_near(self) -> bool:
        """Whether there is a cap, and this process has almost reached it."""
        return bool(self._cap and psutil.Process().memory_info().rss > 0.9 * self._cap * MEGABYTE)

    def reserve(self, owner: object, size: int) -> None:
        """Add this many bytes while `owner` lives, in place of what it reserved before."""
        if id(owner) not in self._reserved:
            weakref.finalize(owner, self._reserved.pop, id(owner), None)
        self._reserved[id(owner)] = size
        WORKER_STATUS.gauges.megabytes = self.megabytes


MEMORY_LIMIT = MemoryLimit()
