"""How long this process waits for an engine's reply."""

import contextlib
from collections.abc import Iterator

_UNWATCHED_SECONDS = 60.0

# A hang that recurs gets a third of the time at each repeat, or a common one would take hours. It
# never gets less than this, or this many times as long as the slowest reply.
_LEAST_SECONDS, _SLOWEST_FACTOR = 0.5, 20


class ReplyLimit:
    """The limit in force, and the time lost to engines that hung or died."""

    def __init__(self) -> None:
        self.slowest = 0.0
        self.hangs = 0
        self.wasted = 0.0
        self._seconds, self._hasty = _UNWATCHED_SECONDS, False

    @contextlib.contextmanager
    def set_to(self, seconds: float, hasty: bool) -> Iterator[None]:
        """Within the block, a reply has this long. If `hasty`, it has less after each hang."""
        earlier = self._seconds, self._hasty
        self._seconds, self._hasty = seconds, hasty
        try:
            yield
        finally:
            self._seconds, self._hasty = earlier

    def seconds(self) -> float:
        """The limit for the next reply."""
        if not (self._hasty and self.hangs):
            return self._seconds
        floor = min(self._seconds, max(_LEAST_SECONDS, _SLOWEST_FACTOR * self.slowest))
        return max(self._seconds / 3.0 ** min(self.hangs, 20), floor)


REPLY_LIMIT = ReplyLimit()
