"""A stored run: numbered stages of numbered items, each a pure function of the run's options.

The same code serves a new run, a resumed one, one on a cluster and one that computers share.
"""

import contextlib
import os
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING, Any

from kibitz.backends.python.scouting import scout
from kibitz.game.errors import STOPPED, InputError, require_positive
from kibitz.runs.batches import BATCH_SECONDS, Batch, Dispatcher, Job, OnProgress, batch_seconds
from kibitz.runs.files_read import CHANGED, RULES
from kibitz.runs.pools import LocalPool, Pool
from kibitz.runs.resuming import require_name, require_same, run_to_resume, version
from kibitz.runs.worker import BLACK_BOX
from kibitz.runs.workers import Worker, WorkerLostError, core_count, started
from kibitz.simulate.spec import GameInfo, GameSpec, host, info_of

if TYPE_CHECKING:
    from kibitz.runs.store import Store

Row = dict[str, Any]

_LONGEST_SILENCE = 2.0
"""Between a computer's turns at the store, which renew its claims."""


@dataclass(frozen=True)
class Venue:
    """Where and how a run takes place. None of it bears on the results."""

    workers: int | None
    db: str | os.PathLike[str] | None
    resume: bool
    on_progress: OnProgress | None
    cluster: str | None = None
    """The address of a Dask scheduler."""
    name: str | None = None
    """Every command that gives this name works on one run."""

    def show(self, doing: str, count: int, share: float | None) -> None:
        """Report progress, if anyone asked."""
        if self.on_progress:
            self.on_progress(doing, count, share)


@dataclass
class Filled:
    """How much of a stage the store holds, whoever made it and when."""

    items: int = 0
    seconds: float = 0.0
    gave_up: bool = False
    """Hangs or dying workers took most of the time."""


@dataclass
class Run:
    """A run under way. Whatever stops it, the store holds whole batches and nothing else."""

    kind: str
    venue: Venue
    profile: GameInfo
    store: "Store"
    worker: Worker
    """A process on this computer, for single calls between stages."""
    _pool: Pool
    id: int = 0
    """From `begin`."""
    options: Row = field(default_factory=dict)
    prepared: Any = None
    """What the latest `prepare` returned."""
    notes: list[str] = field(default_factory=list)
    status: str = "interrupted"
    seconds: float = 0.0
    """The time that the stages given to `feed` took."""
    _files: dict[str, str] = field(default_factory=dict)

    def prepare(self, function: str, **arguments: Any) -> Any:
        """Have the workers load and compile, so that no clock counts it. Returns one's result.

        A job cannot rely on it, since a worker may be replaced, or join later.
        """
        self.prepared = self._pool.prepare(function, **arguments)
        return self.prepared

    def earlier(self, given: Row) -> Any:
        """The stored run, with `id` and `plan`, that `begin` would go on with, if there is one."""
        profile, store = self.profile, self.store
        if self.venue.name:
            for run in store.runs_of(name=self.venue.name):
                require_same(run, self.kind, profile.name, profile.digest, given)
                return run
            return None
        runs = store.runs_of(kind=self.kind, subject=profile.name) if self.venue.resume else []
        return run_to_resume(runs, profile.digest, given)

    def begin(self, options: Row) -> None:
        """Go on with a stored run or add one. `options` is all that bears on the results."""
        profile = self.profile
        self.options = options | {"settings": profile.changed}
        rules = {"subject": profile.name, "digest": profile.digest, "numbers": profile.numbers}
        while not (old := self.earlier(self.options)):
            plan = {"options": self.options, "kibitz": version()}
            if new := self.store.create_run(
                kind=self.kind, name=self.venue.name, plan=plan, **rules
            ):
                self.id = new
                if self.venue.resume:
                    self.notes.append("There was no run to resume, so this is a new one.")
                return
        self.id = old.id
        self.venue = replace(self.venue, name=old.name)

    def decide(self, key: str, compute: Callable[[], Any]) -> Any:
        """JSON data that is computed once for the run. The first answer stored stands for good."""
        return self.store.decide(self.id, key, compute)

    def fill(
        self,
        stage: int,
        job: Job,
        count: int,
        *,
        seconds: float | None = None,
        grace: float = 0.0,
        show: Callable[[Filled], None] = lambda filled: None,
        take: Callable[[range, Row], bool] = lambda items, data: True,
    ) -> Filled:
        """Make what the store lacks of a stage's first `count` items, until it has had `seconds`.

        Work begun in time gets `grace` more seconds. `take` sees each stored batch once, in any
        order, and may return False to stop. A later call may go on with a larger budget.
        """
        from kibitz.runs.phases import Stage

        part = Stage(self.store, self.id, stage, count, shared=bool(self.venue.name))
        wanted, next_turn = all([take(*each) for each in part.stored()]), 0.0  # noqa: C419
        dispatcher = Dispatcher(self._pool, job)

        def save(finished: list[Batch]) -> None:
            nonlocal wanted, next_turn
            for batch in finished:
                self._require_same_files(batch.files)
            if wanted and (finished or time.monotonic() >= next_turn):
                news, todo = part.exchange(finished, dispatcher.appetite, self._pool.size)
                wanted = all([take(*each) for each in news])  # noqa: C419
                dispatcher.extend(todo)
                dispatcher.other_workers = part.other_workers
                pause = batch_seconds(self._pool.size + part.other_workers)
                next_turn = time.monotonic() + min(pause, _LONGEST_SILENCE)
            show(Filled(part.items, part.clock))
            if part.is_complete or not wanted:
                dispatcher.stop()

        with contextlib.closing(part):
            left = None if seconds is None else seconds - part.seconds
            dispatcher.run(save, left, grace, expecting=lambda: not part.is_complete)
            part.release()
            # Time is up, but the others' last batches belong in everyone's report.
            while part.other_workers and wanted and not (part.is_complete or dispatcher.gave_up):
                time.sleep(BATCH_SECONDS)
                save([])
        if leak := dispatcher.out_of_memory:
            self.notes.append(
                f"{leak.explanation} No single game took that much, so look for something that is "
                "kept from one game to the next. The worker was replaced, and no game was lost."
            )
        elif dispatcher.unexplained_deaths and not dispatcher.gave_up:
            self.notes.append(
                f"{dispatcher.unexplained_deaths} worker processes died. Their games went through "
                "on a second try, so the rules are not blamed."
            )
        return Filled(part.items, part.seconds, dispatcher.gave_up)

    def _require_same_files(self, digests: dict[str, str]) -> None:
        """Refuse a batch that was played with another version of a file than the stored ones."""
        for name, digest in digests.items():
            if name not in self._files:
                self._files[name] = self.decide(f"file {name}", partial(str, digest))
            if digest == CHANGED or digest != self._files[name]:
                what = "The rules have" if name == RULES else f"The rules read {name}, which has"
                raise InputError(
                    f"{what} changed since run {self.id} began, so it cannot go on. Undo the "
                    "change and add --resume, or start a new run."
                )

    def batches_of(self, stage: int) -> Iterator[tuple[range, float, Row]]:
        """Each stored batch's items, seconds and data, in order."""
        return self.store.batches_of(self.id, stage)

    def feed(
        self,
        function: str,
        brief: Row,
        total: int,
        take: Callable[[Row], bool],
        show: Callable[[], None],
        stage: int = 0,
    ) -> None:
        """Give `take` each item's row from `rows_of`, in order, until it returns False.

        So what the run concludes, and where it stops, do not depend on which worker was quicker.
        """
        early: dict[int, Row] = {}
        given, wanted, self.status = 0, True, "interrupted"

        def pass_on(items: range, data: Row) -> bool:
            nonlocal given, wanted
            early.update(zip(items, data["rows"], strict=True))
            while wanted and given in early and given < total:
                wanted, given = take(early.pop(given)), given + 1
            return wanted

        job = Job(function, {"brief": brief}, _refuse_death, f"{__name__}:joined")
        try:
            filled = self.fill(stage, job, total, show=lambda _: show(), take=pass_on)
        except KeyboardInterrupt:
            self.notes.append(STOPPED)
            raise
        if filled.gave_up:
            raise InputError("The workers keep dying. `kibitz playtest` can tell why.")
        self.status, self.seconds = "done", self.seconds + filled.seconds

    def finish(self, summary: Row) -> None:
        """Store `status`, and what the run concluded."""
        self.store.finish_run(self.id, self.status, summary)


def _refuse_death(number: int, loss: WorkerLostError) -> Row:
    raise InputError(
        f"{loss.explanation} Two workers were lost on the same game. "
        "`kibitz playtest` gives a replay."
    )


def joined(parts: list[Row]) -> Row:
    """In a worker: one batch's data, from that of several calls of `rows_of`."""
    return {"rows": [row for part in parts for row in part["rows"]]}


def rows_of(start: int, stop: int, careful: bool, row: Callable[[int], Row]) -> Row:
    """In a worker: the fields of a `Batch`. One item can take long, so it watches the time."""
    rows, began = list[Row](), time.monotonic()
    for number in range(start, start + 1 if careful else stop):
        BLACK_BOX.progress[0] = number
        rows.append(row(number))
        if time.monotonic() - began > 2 * BATCH_SECONDS:
            break
    return {"start": start, "stop": start + len(rows), "data": {"rows": rows}}


@contextlib.contextmanager
def opened(kind: str, ticket: GameSpec, venue: Venue, most: int = 1 << 30) -> Iterator[Run]:
    """At most `most` workers, the game's profile and the store. Nothing is stored until `begin`."""
    require_positive(workers=venue.workers)
    require_name(venue.name)
    progress, notes, door = dict[str, Any](), list[str](), None
    if venue.cluster:
        from kibitz.runs.cluster.access import Scheduler

        door = Scheduler(venue.cluster)

    def show(doing: str, count: int, share: float | None) -> None:
        progress.update(doing=pool.trouble or doing, count=count, share=share)
        venue.show(**progress)

    with contextlib.ExitStack() as stack:
        pool = stack.enter_context(started(1 if door else min(venue.workers or core_count(), most)))
        from kibitz.runs.store import Store  # slow to import, so the workers start meanwhile

        pool: Pool = LocalPool(pool)
        if door:
            from kibitz.runs.cluster.pool import ClusterPool

            pool = cluster = ClusterPool(door, partial(scout, pool[0]), venue.workers, notes)
            stack.enter_context(cluster.connected(f"{__name__}:digest_of", ticket=vars(ticket)))
        profile = info_of(pool[0], ticket)
        store = stack.enter_context(contextlib.closing(Store(venue.db)))
        store.on_outage = lambda: venue.show("Waiting for the database", progress["count"], None)
        show("Compiling" if profile.flat and not ticket.interpreted else "Loading", 0, None)
        watched = replace(venue, on_progress=show)
        run = Run(kind, watched, profile, store, pool[0], pool, notes=notes)
        with store.pulse(lambda: (run.id, dict(progress))):
            yield run


def digest_of(ticket: Row) -> str:
    """In a worker: the digest of the rules that it loads."""
    return host(ticket).digest
