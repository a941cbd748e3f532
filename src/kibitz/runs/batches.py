"""Spreads numbered items over workers, a batch at a time.

An item's result depends only on the job and the item's number, and results merge exactly. So a
batch can be any size: each is sized to take a moment, whatever the speed of the job.
"""

import heapq
import math
import time
from collections.abc import Callable, Iterable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass, field
from typing import Any

from kibitz.rules.errors import InputError
from kibitz.runs.pool import POLL_SECONDS, Worker, WorkerLostError

BATCH_SECONDS = 0.25
MOST_ITEMS = 50_000

PATIENCE = 30.0
"""A job is given up when hangs and deaths have cost this many seconds, and most of its time."""

OnProgress = Callable[[str, int, float | None], None]
"""Takes what is going on, the items so far, and the share that is done if that is known."""


@dataclass(frozen=True)
class Batch:
    """The results of the items from `start` up to `stop`."""

    start: int
    stop: int
    data: dict[str, Any]
    results: list[tuple[int, str, str]] = field(default_factory=list)
    """Rows of (item, name, JSON text)."""
    wasted: float = 0.0
    """Seconds that went on waiting for hangs."""


@dataclass(frozen=True)
class Job:
    """A function that workers call with `start`, `stop`, `careful` and `arguments`.

    It returns the fields of a `Batch`, and may stop early. It keeps `BLACK_BOX.progress` up to
    date, and when `careful` it takes one item at a time and keeps a journal.
    """

    function: str
    arguments: dict[str, Any]
    on_death: Callable[[int, WorkerLostError], dict[str, Any]]
    """The data of an item that has killed two workers."""


@dataclass(frozen=True, order=True)
class _Task:
    start: int
    stop: int
    careful: bool = False


class Dispatcher:
    """Runs one job until its items or its time run out."""

    def __init__(self, workers: list[Worker], job: Job, todo: Iterable[range]) -> None:
        self.gave_up = False
        self.unexplained_deaths = 0
        """Workers that died, whose work then went through on a second try."""
        self._workers, self._job = workers, job
        self._todo = sorted(_Task(items.start, items.stop) for items in todo if items)
        self._running: dict[Future[Any], tuple[Worker, _Task, float]] = {}
        self._size, self._wasted, self._stopped = 1, 0.0, False

    def run(self, save: Callable[[list[Batch]], None], seconds: float | None, grace: float) -> None:
        """Call `save` several times a second. Work begun in time gets `grace` more seconds."""
        began = time.monotonic()
        deadline = math.inf if seconds is None else began + seconds
        finished: list[Batch] = []
        try:
            while True:
                now = time.monotonic()
                self.gave_up = self._wasted / len(self._workers) > max(PATIENCE, (now - began) / 2)
                if not self.gave_up:
                    self._hand_out(only_careful=now >= deadline)
                save(finished)  # after handing out, so that no worker waits for the database
                overdue = now > deadline + grace and not self._investigating()
                if not self._running or self._stopped or overdue:
                    return
                done = wait(self._running, POLL_SECONDS, FIRST_COMPLETED).done
                finished = [batch for future in done if (batch := self._collect(future))]
        finally:
            for worker, _, _ in self._running.values():
                worker.abandon()

    def stop(self) -> None:
        """From within `save`: drop all that is left, and make `run` return."""
        self._todo, self._stopped = [], True

    def _investigating(self) -> bool:
        return any(task.careful for _, task, _ in self._running.values())

    def _hand_out(self, only_careful: bool) -> None:
        if only_careful:
            self._todo = sorted(task for task in self._todo if task.careful)[:1]
        busy = [worker for worker, _, _ in self._running.values()]
        for worker in self._workers:
            if self._todo and worker not in busy:
                left = sum(task.stop - task.start for task in self._todo)
                task = heapq.heappop(self._todo)
                fair_share = max(self._size // 8, left // len(self._workers), 1)
                stop = min(task.stop, task.start + min(self._size, fair_share))
                self._put_back(stop, task.stop, task.careful)
                task = _Task(task.start, stop, task.careful)
                future = worker.submit(self._job.function, **vars(task), **self._job.arguments)
                self._running[future] = worker, task, time.monotonic()

    def _put_back(self, start: int, stop: int, careful: bool) -> None:
        if start < stop:
            heapq.heappush(self._todo, _Task(start, stop, careful))

    def _collect(self, future: Future[Any]) -> Batch | None:
        _, task, began = self._running.pop(future)
        seconds = time.monotonic() - began
        try:
            batch = Batch(**future.result())
        except WorkerLostError as loss:
            self._wasted += seconds
            return self._recover(task, loss)
        self._put_back(batch.stop, task.stop, task.careful)
        self._wasted += batch.wasted
        fitting = int((batch.stop - batch.start) * BATCH_SECONDS / max(seconds, 1e-6))
        self._size = max(1, min(fitting, 8 * self._size, MOST_ITEMS))
        return batch

    def _recover(self, task: _Task, loss: WorkerLostError) -> Batch | None:
        """Run again what a dead worker held. Only a death that comes again is the job's fault."""
        if loss.items is None:
            self.unexplained_deaths += 1
            self._wasted += PATIENCE / 10
            if self._wasted > PATIENCE * len(self._workers):
                raise InputError(f"Workers keep dying before they start.\n{loss.stderr[-1000:]}")
            self._put_back(task.start, task.stop, task.careful)
            return None
        first, after = loss.items.start, min(loss.items.stop, task.stop)
        self._put_back(task.start, first, task.careful)
        self._put_back(after, task.stop, task.careful)
        if not task.careful:
            self.unexplained_deaths += 1
            self._put_back(first, after, careful=True)
            return None
        self.unexplained_deaths = max(0, self.unexplained_deaths - 1)
        return Batch(first, after, self._job.on_death(first, loss))


def missing(done: Iterable[range], total: int) -> list[range]:
    """The ranges below `total` that `done`, which is in order, leaves out."""
    gaps, reached = [], 0
    for items in done:
        gaps.append(range(reached, items.start))
        reached = items.stop
    return [gap for gap in (*gaps, range(reached, total)) if gap]
