"""The workers of a run. `cluster/pool.py` has the pool of other computers' workers."""

from collections.abc import Callable, Collection
from concurrent.futures import Future
from typing import Any, Protocol

from kibitz.runs.calls import Call, T
from kibitz.runs.workers import Worker, call_all


class MachineLostError(Exception):
    """A whole computer kept dying while it held this call, among others."""


class Pool(Protocol):
    """Makes calls in worker processes."""

    size: int
    """How many workers there are just now."""
    capacity: int
    """How many calls at once keep them all busy."""
    waiting_for: str
    """Why nothing is getting done, if so."""
    notes: list[str]
    """What the user should know of them."""

    def stopwatch(self) -> Callable[[], float]:
        """A function that gives the seconds from now, less those for which workers were held up."""

    def call_all(self, call: Call[T]) -> T:
        """Make a call in every worker, and return one of the results."""

    def send(self, call: Call[Any], *more: Any) -> Future[Any]:
        """Begin a call, with a few more arguments, in a free worker. The future gives JSON data."""

    def abandon(self, calls: Collection[Future[Any]]) -> None:
        """End these calls."""


class LocalPool:
    """Processes on this computer."""

    def __init__(self, workers: list[Worker]) -> None:
        self.size, self.capacity, self.waiting_for = len(workers), len(workers), ""
        self.notes: list[str] = []
        self._calls: dict[Worker, Future[Any] | None] = dict.fromkeys(workers)

    def stopwatch(self) -> Callable[[], float]:
        began = {worker: worker.seconds for worker in self._calls}
        return lambda: min(worker.seconds - start for worker, start in began.items())

    def call_all(self, call: Call[T]) -> T:
        try:
            return call_all([*self._calls], call)
        except KeyboardInterrupt:
            for worker in self._calls:
                worker.abandon()
            raise

    def send(self, call: Call[Any], *more: Any) -> Future[Any]:
        idle = next(worker for worker, last in self._calls.items() if not last or last.done())
        future = self._calls[idle] = idle.send(call.plus(*more))
        return future

    def abandon(self, calls: Collection[Future[Any]]) -> None:
        for worker, call in self._calls.items():
            if call and call in calls and not call.done():
                worker.abandon()
