"""Spreads numbered items over workers, a batch at a time.

An item's result depends only on the job and the item's number, and results merge exactly. So a
batch can be any size: each is sized to take a moment, whatever the speed of the job.
"""

import contextlib
import dataclasses
import heapq
import math
import queue
import time
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Any, cast

from kibitz.game.data import Model, from_data, replace
from kibitz.game.errors import InputError
from kibitz.runs.calls import call_of
from kibitz.runs.files_read import FILES_READ
from kibitz.runs.pools import MachineLostError, Pool
from kibitz.runs.watchdog import WATCHDOG
from kibitz.runs.workers import POLL_SECONDS, WorkerLostError

BATCH_SECONDS = 0.25
BATCHES_A_SECOND = 40
"""Batches grow longer so that a whole run makes no more than this, however many workers it has."""
LONGEST_SECONDS = 30.0

PATIENCE = 30.0
"""A job is given up when hangs and deaths have cost this many seconds, and most of its time."""

_GROWN_SECONDS = 5.0  # each batch has a fixed cost, so they grow as a phase goes on, up to this
_PIECES = 16
_KILLS_WORKERS = "The cluster's workers kept dying on this game. It may use up their memory."


class Batch(Model, frozen=True):
    """The results of the items from `start` up to `stop`."""

    start: int
    stop: int
    data: Any
    results: list[tuple[int, str, str]] = []
    """Rows of (item, name, JSON text)."""
    wasted: float = 0.0
    """Seconds that went on waiting for hangs."""
    files: dict[str, str] = {}
    """A digest of each of the user's files that the worker has read, by name."""
    seconds: float = 0.0

    @property
    def items(self) -> range:
        """Their numbers."""
        return range(self.start, self.stop)


class Job(Model, frozen=True):
    """Numbered items of work. A subclass's fields are all that a worker needs to do them."""

    def make_batch(self, numbers: range, careful: bool, deadline: float) -> Batch:
        """In a worker: do the first of these items, or more until `time.monotonic()` is past.

        It tells `WORKER_STATUS` which it is on. When `careful`, it keeps a journal there too.
        """
        raise NotImplementedError

    def on_death(self, number: int, loss: WorkerLostError) -> Any:
        """The data of a batch of one item, which has killed two workers."""
        raise NotImplementedError

    def work(self, start: int, stop: int, careful: bool, seconds: float) -> Batch:
        """In a worker: `make_batch`, with what it took."""
        began, wasted = time.monotonic(), WATCHDOG.wasted
        batch = self.make_batch(range(start, stop), careful, began + 2 * seconds)
        costs = {"wasted": WATCHDOG.wasted - wasted, "seconds": time.monotonic() - began}
        return replace(batch, files=FILES_READ.digests(), **costs)


@dataclass(frozen=True, order=True)
class _Task:
    start: int
    stop: int
    careful: bool = False
    """A worker has died on these items, so the next one keeps a journal."""
    alone: bool = False
    """Nothing may run beside it, so that it is to blame if a computer dies."""

    def part(self, start: int, stop: int) -> "_Task":
        return dataclasses.replace(self, start=start, stop=stop)


def batch_seconds(workers: int, age: float = 0.0) -> float:
    """How long a batch should take in a run that has this many workers, after so many seconds."""
    crowded = min(workers / BATCHES_A_SECOND, LONGEST_SECONDS)
    return max(BATCH_SECONDS, crowded, min(BATCH_SECONDS * math.sqrt(age), _GROWN_SECONDS))


class Dispatcher:
    """Runs one job until its items or its time run out."""

    def __init__(self, pool: Pool, job: Job, todo: Iterable[range] = ()) -> None:
        self.gave_up = False
        self.other_workers = 0
        """Those that other computers give to the same run."""
        self._pool, self._job = pool, job
        self._call = call_of(cast(Callable[[], Batch], job.work))
        self._todo: list[_Task] = []
        self._running: dict[Future[Any], tuple[_Task, Callable[[], float]]] = {}
        self._answers: queue.SimpleQueue[Future[Any]] = queue.SimpleQueue()
        self._unexplained_deaths = 0  # of workers whose items went through on a second try
        self._out_of_memory: dict[int, WorkerLostError] = {}  # by item, until its second try
        self._leak: WorkerLostError | None = None  # the last of those that went through
        self._size, self._sized, self._wasted, self._stopped = 1, False, 0.0, False
        self._began, self._deadline = time.monotonic(), math.inf
        self.extend(todo)

    @property
    def items_wanted(self) -> int:
        """How many more items it needs, so that no worker has to wait."""
        if self.gave_up or self._stopped or time.monotonic() >= self._deadline:
            return 0
        return max(0, (self._pool.capacity + self._pool.size) * self._size - self._left())

    @property
    def notes(self) -> list[str]:
        """What the user should know of workers that were lost, though no item was to blame."""
        if leak := self._leak:
            return [
                f"{leak.explanation} No single game took that much, so look for something that is "
                "kept from one game to the next. The worker was replaced, and no game was lost."
            ]
        return [
            f"{self._unexplained_deaths} worker processes died. Their games went through on a "
            "second try, so the rules are not blamed."
        ] * bool(self._unexplained_deaths and not self.gave_up)

    def extend(self, todo: Iterable[range]) -> None:
        """Add items. `save` may call this."""
        for items in todo:
            self._put_back(_Task(items.start, items.stop))

    def run(
        self,
        save: Callable[[list[Batch]], None],
        seconds: float | None = None,
        grace: float = 0.0,
        expecting: Callable[[], bool] = lambda: False,
    ) -> None:
        """Call `save` several times a second. Work begun in time gets `grace` more seconds.

        With no items left it goes on only while it is `expecting` more.
        """
        self._deadline = math.inf if seconds is None else self._began + seconds
        finished: list[Batch] = []
        # Hangs are timed by the workers' clocks, or a busy computer would cut one short.
        age, overtime = self._pool.stopwatch(), None
        try:
            while True:
                if not overtime and time.monotonic() > self._deadline:
                    overtime = self._pool.stopwatch()
                self.gave_up = self._wasted / self._pool.size > max(PATIENCE, age() / 2)
                self._hand_out()
                save(finished)  # after handing out, so that no worker waits for the database
                self._hand_out()
                overdue = overtime and overtime() >= grace and not self._investigating()
                idle = not self._running and not (self.items_wanted and expecting())
                if idle or self._stopped or overdue:
                    return
                finished = [batch for call in self._answered() if (batch := self._collect(call))]
        finally:
            self._pool.abandon(self._running)

    def stop(self) -> None:
        """From within `save`: drop all that is left, and make `run` return."""
        self._todo, self._stopped = [], True

    def _left(self) -> int:
        return sum(task.stop - task.start for task in self._todo)

    def _investigating(self) -> bool:
        return any(task.careful or task.alone for task, _ in self._running.values())

    def _batch_seconds(self) -> float:
        now = time.monotonic()
        wanted = batch_seconds(self._pool.size + self.other_workers, now - self._began)
        return max(BATCH_SECONDS, min(wanted, (self._deadline - now) / 3))

    def _hand_out(self) -> None:
        if self.gave_up or any(task.alone for task, _ in self._running.values()):
            return
        if time.monotonic() >= self._deadline:
            suspects = sorted(task for task in self._todo if task.careful)[:1]
            self._todo = sorted(suspects + [task for task in self._todo if task.alone])
        room = self._pool.capacity
        if not self._sized:  # or many workers would begin with a flood of tiny batches
            room = min(room, int(BATCHES_A_SECOND * (1 + time.monotonic() - self._began)))
        for _ in range(room - len(self._running)):
            if not self._todo or (self._todo[0].alone and self._running):
                return
            fair_share = max(self._size // 8, self._left() // self._pool.capacity, 1)
            task = heapq.heappop(self._todo)
            stop = min(task.stop, task.start + min(self._size, fair_share))
            self._put_back(task.part(stop, task.stop))
            future = self._pool.send(
                self._call, task.start, stop, task.careful, self._batch_seconds()
            )
            self._running[future] = task.part(task.start, stop), self._pool.stopwatch()
            future.add_done_callback(self._answers.put)
            if task.alone:
                return

    def _answered(self) -> list[Future[Any]]:
        """The calls that have ended, after a short wait for one. `wait` would visit them all."""
        ended = []
        with contextlib.suppress(queue.Empty):
            ended.append(self._answers.get(timeout=POLL_SECONDS))
        return ended + [self._answers.get() for _ in range(self._answers.qsize())]

    def _put_back(self, task: _Task) -> None:
        if task.start < task.stop:
            heapq.heappush(self._todo, task)

    def _collect(self, future: Future[Any]) -> Batch | None:
        task, stopwatch = self._running.pop(future)
        try:
            batch = from_data(future.result(), Batch)
        except WorkerLostError as loss:
            self._wasted += stopwatch()
            return self._recover(task, loss)
        except MachineLostError:
            return self._narrow_down(task, stopwatch())
        self._leak = self._out_of_memory.pop(task.start, self._leak)
        self._put_back(task.part(batch.stop, task.stop))
        self._wasted += batch.wasted
        fitting = int(len(batch.items) * self._batch_seconds() / max(batch.seconds, 1e-6))
        self._size = max(1, min(fitting, 8 * self._size))
        self._sized |= self._size >= fitting
        return batch

    def _recover(self, task: _Task, loss: WorkerLostError) -> Batch | None:
        """Run again what a dead worker held. Only a death that comes again is the job's fault."""
        first, count = loss.working_on
        if first < 0:
            self._unexplained_deaths += 1
            self._wasted += PATIENCE / 10
            if self._wasted > PATIENCE * self._pool.size:
                raise InputError(f"Workers keep dying before they start. {loss.explanation}")
            self._put_back(task)
            return None
        after = min(first + count, task.stop)
        self._put_back(task.part(task.start, first))
        self._put_back(task.part(after, task.stop))
        if not task.careful:
            self._unexplained_deaths += 1
            self._out_of_memory |= {first: loss} if loss.memory else {}
            self._put_back(_Task(first, after, careful=True))
            return None
        self._out_of_memory.pop(first, None)
        self._unexplained_deaths = max(0, self._unexplained_deaths - 1)
        return Batch(first, after, self._job.on_death(first, loss))

    def _narrow_down(self, task: _Task, seconds: float) -> Batch | None:
        """A dead computer leaves no record, so the items are tried in ever smaller pieces."""
        items = range(task.start, task.stop)
        if task.alone and len(items) == 1:
            self._wasted += seconds
            death = WorkerLostError(None, [task.start, 1], [], _KILLS_WORKERS)
            return Batch(task.start, task.stop, self._job.on_death(task.start, death))
        step = math.ceil(len(items) / _PIECES)
        for start in items[::step]:
            self._put_back(_Task(start, min(start + step, task.stop), alone=True))
        return None
