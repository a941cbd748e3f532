"""The workers of a run, wherever they are."""

from collections.abc import Callable, Iterable
from concurrent.futures import Future
from typing import Any, Protocol

from kibitz.runs.workers import Worker, call_all

Caller = Callable[..., Future[Any]]


class MachineLostError(Exception):
    """A whole computer kept dying while it held this call, among others."""


class Pool(Protocol):
    """Makes calls of `module:function` in worker processes."""

    @property
    def size(self) -> int:
        """How many workers there are just now."""

    @property
    def room(self) -> int:
        """How many calls keep them all busy."""

    @property
    def trouble(self) -> str:
        """Why nothing is getting done, if so."""

    def stopwatch(self) -> Callable[[], float]:
        """What tells the seconds from now on, less those for which workers were held up."""

    def prepare(self, function: str, **arguments: Any) -> Any:
        """Make a call in every worker, and return one of the results."""

    def caller(self, function: str, **arguments: Any) -> Caller:
        """What starts a call with these arguments and a few more."""

    def abandon(self, calls: Iterable[Future[Any]]) -> None:
        """End these calls."""


class LocalPool:
    """Processes on this computer."""

    def __init__(self, workers: list[Worker]) -> None:
        self.size, self.room, self.trouble = len(workers), len(workers), ""
        self._calls: dict[Worker, Future[Any] | None] = dict.fromkeys(workers)

    def stopwatch(self) -> Callable[[], float]:
        began = {worker: worker.seconds for worker in self._calls}
        return lambda: min(worker.seconds - start for worker, start in began.items())

    def prepare(self, function: str, **arguments: Any) -> Any:
        try:
            return call_all([*self._calls], function, **arguments)[0]
        except KeyboardInterrupt:
            for worker in self._calls:
                worker.abandon()
            raise

    def caller(self, function: str, **arguments: Any) -> Caller:
        def call(**more: Any) -> Future[Any]:
            idle = next(worker for worker, last in self._calls.items() if not last or last.done())
            future = self._calls[idle] = idle.submit(function, **arguments, **more)
            return future

        return call

    def abandon(self, calls: Iterable[Future[Any]]) -> None:
        unwanted = {call for call in calls if not call.done()}
        for worker, call in self._calls.items():
            if call in unwanted:
                worker.abandon()
