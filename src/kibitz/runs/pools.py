"""The workers of a run, wherever they are."""

from collections.abc import Callable, Iterable
from concurrent.futures import Future
from typing import Any, Protocol

from kibitz.runs.calls import Call, T
from kibitz.runs.workers import Worker, call_all

Caller = Callable[..., Future[Any]]


class MachineLostError(Exception):
    """A whole computer kept dying while it held this call, among others."""


class Pool(Protocol):
    """Makes calls in worker processes."""

    notes: list[str]
    """What the user should know of them."""

    @property
    def size(self) -> int:
        """How many workers there are just now."""

    @property
    def room(self) -> int:
        """How many calls keep them all busy."""

    @property
    def waiting_for(self) -> str:
        """Why nothing is getting done, if so."""

    def stopwatch(self) -> Callable[[], float]:
        """What tells the seconds from now on, less those for which workers were held up."""

    def call_all(self, call: Call[T]) -> T:
        """Make a call in every worker, and return one of the results."""

    def caller(self, call: Call[Any]) -> Caller:
        """What begins this call with a few more arguments. Its futures give JSON data."""

    def abandon(self, calls: Iterable[Future[Any]]) -> None:
        """End these calls."""


class LocalPool:
    """Processes on this computer."""

    def __init__(self, workers: list[Worker]) -> None:
        self.size, self.room, self.waiting_for = len(workers), len(workers), ""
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

    def caller(self, call: Call[Any]) -> Caller:
        def begin(*more: Any) -> Future[Any]:
            idle = next(worker for worker, last in self._calls.items() if not last or last.done())
            future = self._calls[idle] = idle.send(call.plus(*more))
            return future

        return begin

    def abandon(self, calls: Iterable[Future[Any]]) -> None:
        unwanted = {call for call in calls if not call.done()}
        for worker, call in self._calls.items():
            if call in unwanted:
                worker.abandon()
