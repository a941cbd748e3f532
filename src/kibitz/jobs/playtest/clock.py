"""A playtest's time, as the user's watch shows it."""

import contextlib
import math
import time
from collections.abc import Iterator
from dataclasses import dataclass, field

_READY_SHARE = 0.25
"""Loading and compiling may take this much of a budget. What they need beyond it is added."""
_CLOSING_SHARE, _MOST_CLOSING = 0.06, 3.0
_CLOSING_SHARE_WITH_ERRORS, _MOST_CLOSING_WITH_ERRORS = 0.2, 30.0
_LEAST_CLOSING = 1.5


@dataclass
class Clock:
    """It starts when the command does, and keeps some time back for checking the findings."""

    budget: float = math.inf
    began: float = field(default_factory=time.monotonic)
    carried: float = 0.0
    """The time that a resumed run had before."""
    ready: float = 0.0
    """The time that went on loading and compiling."""
    has_errors: bool = False

    @property
    def passed(self) -> float:
        """Seconds since the run began."""
        return time.monotonic() - self.began + self.carried

    @property
    def left(self) -> float:
        """The seconds that are left for playing."""
        return self._remaining - self._kept_back

    @property
    def for_closing(self) -> float:
        """The seconds for shortening replays and testing that games repeat."""
        return min(max(self._remaining, _LEAST_CLOSING), _MOST_CLOSING_WITH_ERRORS)

    @contextlib.contextmanager
    def getting_ready(self) -> Iterator[None]:
        """A block that loads or compiles."""
        began = time.monotonic()
        try:
            yield
        finally:
            self.ready += time.monotonic() - began

    @property
    def _remaining(self) -> float:
        return self.budget - self.passed + max(0.0, self.ready - _READY_SHARE * self.budget)

    @property
    def _kept_back(self) -> float:
        if self.has_errors:
            return min(_CLOSING_SHARE_WITH_ERRORS * self.budget, _MOST_CLOSING_WITH_ERRORS)
        return min(_CLOSING_SHARE * self.budget, _MOST_CLOSING)
