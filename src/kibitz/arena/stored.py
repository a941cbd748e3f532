"""A stored run: numbered stages of numbered items, each a pure function of the run's options.

The same code serves a new run, a resumed one, one on a cluster and one that computers share.
"""

import contextlib
import os
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from kibitz.arena.hosting import Profile, Ticket, profile_of
from kibitz.rules.errors import STOPPED, InputError, require_positive
from kibitz.runs.batches import BATCH_SECONDS, Batch, Dispatcher, Job, OnProgress, missing
from kibitz.runs.pool import Worker, WorkerLostError, call_all, core_count, started
from kibitz.runs.resuming import run_to_resume
from kibitz.runs.worker import BLACK_BOX

if TYPE_CHECKING:
    from kibitz.runs.store import Store

Row = dict[str, Any]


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
class StoredRun:
    """A run under way. Whatever stops it, the store holds whole batches and nothing else."""

    kind: str
    venue: Venue
    profile: Profile
    store: "Store"
    _workers: list[Worker]
    id: int = field(init=False)
    options: Row = field(init=False)
    prepared: Any = None
    """What the latest `prepare` returned."""
    notes: list[str] = field(default_factory=list)
    status: str = "interrupted"
    seconds: float = 0.0
    """The time that the stages given to `feed` took."""

    @property
    def worker(self) -> Worker:
        """A process on this computer, for single calls between stages."""
        return self._workers[0]

    def prepare(self, function: str, **arguments: Any) -> Any:
        """Have the workers load and compile, so that no clock counts it. Returns one's result.

        A job cannot rely on it, since a worker may be replaced, or join later.
        """
        try:
            self.prepared = call_all(self._workers, function, **arguments)[0]
        except KeyboardInterrupt:
            for worker in self._workers:
                worker.abandon()
            raise
        return self.prepared

    def earlier(self, given: Row) -> Any:
        """The stored run, with `id` and `plan`, that `begin` would go on with, if there is one."""
        runs = self.store.runs_of(self.kind, self.profile.name) if self.venue.resume else []
        return run_to_resume(runs, self.profile.digest, given)

    def begin(self, options: Row) -> None:
        """Go on with a stored run or add one. `options` is all that bears on the results."""
        profile = self.profile
        self.options = options | {"settings": profile.changed}
        if old := self.earlier(self.options):
            self.id = old.id
            return
        rules = {"subject": profile.name, "digest": profile.digest, "numbers": profile.numbers}
        self.id = self.store.create_run(kind=self.kind, plan={"options": self.options}, **rules)
        if self.venue.resume:
            self.notes.append("There was no run to resume, so this is a new one.")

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
        filled, wanted, stored, last_saved = Filled(), True, list[range](), 0.0

        def note(items: range, spent: float, data: Row) -> None:
            nonlocal wanted
            filled.items, filled.seconds = filled.items + len(items), filled.seconds + spent
            wanted = take(items, data) and wanted

        def save(batches: list[Batch]) -> None:
            nonlocal last_saved
            for batch in batches:
                spent, last_saved = time.monotonic() - last_saved, time.monotonic()
                self.store.add(self.id, stage, batch, spent)
                note(range(batch.start, batch.stop), spent, batch.data)
            show(Filled(filled.items, filled.seconds + time.monotonic() - last_saved))
            if not wanted:
                dispatcher.stop()

        for items, spent, data in self.batches_of(stage):
            stored.append(items)
            note(items, spent, data)
        todo = [range(gap.start, min(gap.stop, count)) for gap in missing(stored, count)]
        dispatcher = Dispatcher(self._workers, job, todo if wanted else [])
        last_saved = time.monotonic()
        dispatcher.run(save, None if seconds is None else seconds - filled.seconds, grace)
        filled.gave_up = dispatcher.gave_up
        if dispatcher.unexplained_deaths and not dispatcher.gave_up:
            self.notes.append(
                f"{dispatcher.unexplained_deaths} worker processes died. Their games went through "
                "on a second try, so the rules are not blamed."
            )
        return filled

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

        job = Job(function, {"brief": brief}, _refuse_death)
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
        self.store.update_run(self.id, status=self.status, summary=summary)


def _refuse_death(number: int, loss: WorkerLostError) -> Row:
    raise InputError(
        f"Two worker processes died on the same game, with exit code {loss.exit_code}. If memory "
        f"was not short, `kibitz playtest` can tell why.\n{loss.stderr[-1000:]}".strip()
    )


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
def opened(kind: str, ticket: Ticket, venue: Venue, most: int = 1 << 30) -> Iterator[StoredRun]:
    """At most `most` workers, the game's profile and the store. Nothing is stored until `begin`."""
    require_positive(workers=venue.workers)
    with started(min(venue.workers or core_count(), most)) as pool:
        from kibitz.runs.store import Store  # slow to import, so the workers start meanwhile

        profile = profile_of(pool[0], ticket)
        with contextlib.closing(Store(venue.db)) as store:
            compiles = profile.flat and not ticket.interpreted
            venue.show("Compiling" if compiles else "Loading", 0, None)
            yield StoredRun(kind, venue, profile, store, pool)
