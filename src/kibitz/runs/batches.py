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
from dataclasses import dataclass, field
from typing import Any

from kibitz.game.errors import InputError
from kibitz.runs.files_read import FILES_READ
from kibitz.runs.pools import MachineLostError, Pool
from kibitz.runs.worker import BLACK_BOX, resolve
from kibitz.runs.workers import POLL_SECONDS, WorkerLostError

BATCH_SECONDS = 0.25
MOST_ITEMS = 50_000
"""In one call of a job's function."""

BATCHES_A_SECOND = 40
"""Batches grow longer so that a whole run makes no more than this, however many workers it has."""
LONGEST_SECONDS = 30.0

PATIENCE = 30.0
"""A job is given up when hangs and deaths have cost this many seconds, and most of its time."""

_OLD_SECONDS = 5.0  # batches also grow with a stage's age, up to this, since each has its costs
_PIECES = 16
_DEADLY = "Whole workers of the cluster kept dying on this game. It may use up their memory."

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
    files: dict[str, str] = field(default_factory=dict)
    """A digest of each of the user's files that the worker has read, by name."""

    @property
    def items(self) -> range:
        """Their numbers."""
        return range(self.start, self.stop)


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
    merge: str | None = None
    """A function that makes one batch's data of a list of them, so that batches can be long."""


@dataclass(frozen=True, order=True)
class _Task:
    start: int
    stop: int
    careful: bool = False
    alone: bool = False
    """Nothing may run beside it, so that it is to blame if a computer dies."""

    def part(self, start: int, stop: int) -> "_Task":
        return dataclasses.replace(self, start=start, stop=stop)


def batch_seconds(workers: int, age: float = 0.0) -> float:
    """How long a batch should take in a run that has this many workers, after so many seconds."""
    crowded = min(workers / BATCHES_A_SECOND, LONGEST_SECONDS)
    return max(BATCH_SECONDS, crowded, min(BATCH_SECONDS * math.sqrt(age), _OLD_SECONDS))


class Dispatcher:
    """Runs one job until its items or its time run out."""

    def __init__(self, pool: Pool, job: Job, todo: Iterable[range] = ()) -> None:
        self.gave_up = False
        self.unexplained_deaths = 0
        """Workers that died, whose work then went through on a second try."""
        self.out_of_memory: WorkerLostError | None = None
        """The last worker that was ended for memory which no one item took."""
        self.other_workers = 0
        """Those that other computers give to the same run."""
        self._pool, self._job = pool, job
        self._call = pool.caller(
            f"{__name__}:make_batch", job=[job.function, job.merge], arguments=job.arguments
        )
        self._todo: list[_Task] = []
        self._running: dict[Future[Any], tuple[_Task, Callable[[], float]]] = {}
        self._answers: queue.SimpleQueue[Future[Any]] = queue.SimpleQueue()
        self._overgrown: dict[int, WorkerLostError] = {}  # by item, until its second try
        self._size, self._sized, self._wasted, self._stopped = 1, False, 0.0, False
        self._began, self._deadline = time.monotonic(), math.inf
        self.extend(todo)

    @property
    def appetite(self) -> int:
        """How many more items it should have in hand, so that no worker has to wait for some."""
        if self.gave_up or self._stopped or time.monotonic() >= self._deadline:
            return 0
        return max(0, (self._pool.room + self._pool.size) * self._size - self._left())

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

        With no items in hand it goes on only while it is `expecting` more.
        """
        self._deadline = math.inf if seconds is None else self._began + seconds
        finished: list[Batch] = []
        # Hangs are timed as the workers have lived it, or a busy computer would cut one short.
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
                idle = not self._running and not (self.appetite and expecting())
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

    def _pace(self) -> float:
        now = time.monotonic()
        wanted = batch_seconds(self._pool.size + self.other_workers, now - self._began)
        return max(BATCH_SECONDS, min(wanted, (self._deadline - now) / 3))

    def _hand_out(self) -> None:
        if self.gave_up or any(task.alone for task, _ in self._running.values()):
            return
        if time.monotonic() >= self._deadline:
            suspects = sorted(task for task in self._todo if task.careful)[:1]
            self._todo = sorted(suspects + [task for task in self._todo if task.alone])
        room = self._pool.room
        if not self._sized:  # or a large crew's first batches would be a flood of tiny ones
            room = min(room, int(BATCHES_A_SECOND * (1 + time.monotonic() - self._began)))
        for _ in range(room - len(self._running)):
            if not self._todo or (self._todo[0].alone and self._running):
                return
            fair_share = max(self._size // 8, self._left() // self._pool.room, 1)
            task = heapq.heappop(self._todo)
            stop = min(task.stop, task.start + min(self._size, fair_share))
            self._put_back(task.part(stop, task.stop))
            span = {"start": task.start, "stop": stop, "careful": task.careful}
            future = self._call(**span, seconds=self._pace())
            self._running[future] = task.part(task.start, stop), self._pool.stopwatch()
            future.add_done_callback(self._answers.put)
            if task.alone:
                return

    def _answered(self) -> list[Future[Any]]:
        """The calls that have ended, after a short wait for one. The others cost nothing."""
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
            fields, seconds = future.result()
        except WorkerLostError as loss:
            self._wasted += stopwatch()
            return self._recover(task, loss)
        except MachineLostError:
            return self._narrow_down(task, stopwatch())
        batch = Batch(**fields)
        self.out_of_memory = self._overgrown.pop(task.start, self.out_of_memory)
        self._put_back(task.part(batch.stop, task.stop))
        self._wasted += batch.wasted
        fitting = int(len(batch.items) * self._pace() / max(seconds, 1e-6))
        fitting = fitting if self._job.merge else min(fitting, MOST_ITEMS)
        self._size = max(1, min(fitting, 8 * self._size))
        self._sized |= self._size >= fitting
        return batch

    def _recover(self, task: _Task, loss: WorkerLostError) -> Batch | None:
        """Run again what a dead worker held. Only a death that comes again is the job's fault."""
        if loss.items is None:
            self.unexplained_deaths += 1
            self._wasted += PATIENCE / 10
            if self._wasted > PATIENCE * self._pool.size:
                raise InputError(f"Workers keep dying before they start. {loss.explanation}")
            self._put_back(task)
            return None
        first, after = loss.items.start, min(loss.items.stop, task.stop)
        self._put_back(task.part(task.start, first))
        self._put_back(task.part(after, task.stop))
        if not task.careful:
            self.unexplained_deaths += 1
            self._overgrown |= {first: loss} if loss.memory else {}
            self._put_back(_Task(first, after, careful=True))
            return None
        self._overgrown.pop(first, None)
        self.unexplained_deaths = max(0, self.unexplained_deaths - 1)
        return Batch(first, after, self._job.on_death(first, loss))

    def _narrow_down(self, task: _Task, seconds: float) -> Batch | None:
        """A dead computer leaves no record, so the items are tried in ever smaller pieces."""
        items = range(task.start, task.stop)
        if task.alone and len(items) == 1:
            self._wasted += seconds
            death = WorkerLostError(None, items, [], _DEADLY)
            return Batch(task.start, task.stop, self._job.on_death(task.start, death))
        step = math.ceil(len(items) / _PIECES)
        for start in items[::step]:
            self._put_back(_Task(start, min(start + step, task.stop), alone=True))
        return None


def make_batch(
    job: list[Any], arguments: dict[str, Any], start: int, stop: int, careful: bool, seconds: float
) -> tuple[dict[str, Any], float]:
    """In a worker: a `Batch`'s fields, from as many calls as fit in `seconds`, and their time."""
    (function, merge), began, parts, reached = job, time.monotonic(), [], start
    while True:
        BLACK_BOX.progress[0], BLACK_BOX.progress[1] = -1, 1
        span = {"start": reached, "stop": min(stop, reached + MOST_ITEMS), "careful": careful}
        parts.append(Batch(**resolve(function)(**span, **arguments)))
        reached = parts[-1].stop
        if reached == stop or careful or not merge or time.monotonic() - began > 2 * seconds:
            break
    data = resolve(merge)([part.data for part in parts]) if parts[1:] else parts[0].data
    results = [row for part in parts for row in part.results]
    wasted = sum(part.wasted for part in parts)
    batch = Batch(start, reached, data, results, wasted, FILES_READ.digests())
    return vars(batch), time.monotonic() - began
