"""A stored run whose items each give one row, which are read in order.

So what the run concludes, and where it stops, do not depend on which worker was the quicker.
"""

import contextlib
import os
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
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

    def show(self, doing: str, count: int, share: float | None) -> None:
        """Report progress, if anyone asked."""
        if self.on_progress:
            self.on_progress(doing, count, share)


@dataclass
class StoredRun:
    """A run under way."""

    profile: Profile
    prepared: Any
    """What the workers' preparation returned."""
    store: "Store"
    id: int
    notes: list[str]
    workers: list[Worker]
    status: str = "interrupted"
    seconds: float = 0.0
    """The time that its stored batches took."""

    def feed(
        self,
        function: str,
        brief: Row,
        total: int,
        take: Callable[[Row], bool],
        show: Callable[[], None],
        stage: int = 0,
    ) -> None:
        """Give `take` each item's row until it returns False. Stored rows are not made again."""
        early: dict[int, Row] = {}
        given, wanted, last_saved, self.status = 0, True, time.monotonic(), "interrupted"

        def pass_on(start: int, rows: list[Row], seconds: float) -> None:
            nonlocal given, wanted
            self.seconds += seconds
            early.update(enumerate(rows, start))
            while wanted and given in early and given < total:
                wanted, given = take(early.pop(given)), given + 1

        def save(batches: list[Batch]) -> None:
            nonlocal last_saved
            for batch in batches:
                spent, last_saved = time.monotonic() - last_saved, time.monotonic()
                self.store.add(self.id, stage, batch, spent)
                pass_on(batch.start, batch.data["rows"], spent)
            show()
            if not wanted:
                dispatcher.stop()

        stored = []
        for items, seconds, data in self.store.batches_of(self.id, stage):
            stored.append(items)
            pass_on(items.start, data["rows"], seconds)
        todo = [range(gap.start, min(gap.stop, total)) for gap in missing(stored, total)]
        job = Job(function, {"brief": brief}, _refuse_death)
        dispatcher = Dispatcher(self.workers, job, todo if wanted else [])
        try:
            dispatcher.run(save, None, 0)
        except KeyboardInterrupt:
            self.notes.append(STOPPED)
            raise
        if dispatcher.gave_up:
            raise InputError("The workers keep dying. `kibitz playtest` can tell why.")
        self.status = "done"

    def finish(self, summary: Row) -> None:
        """Store what the run concluded."""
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
def opened(
    kind: str, ticket: Ticket, prepare: str, brief: Row, options: Row, venue: Venue, most: int
) -> Iterator[StoredRun]:
    """A new run, or the stored one with the same rules, options and result of `prepare`.

    Each worker calls `prepare` with the brief first. There are at most `most` of them.
    """
    require_positive(workers=venue.workers)
    with started(min(venue.workers or core_count(), most)) as pool:
        from kibitz.runs.store import Store  # slow to import, so the workers start meanwhile

        profile = profile_of(pool[0], ticket)
        venue.show("Compiling" if profile.flat and not ticket.interpreted else "Loading", 0, None)
        prepared = call_all(pool, prepare, brief=brief)[0]
        options = options | {"settings": profile.changed} | (prepared or {}).get("options", {})
        with contextlib.closing(Store(venue.db)) as store:
            runs = store.runs_of(kind, profile.name) if venue.resume else []
            old = run_to_resume(runs, profile.digest, options)
            rules = {"subject": profile.name, "digest": profile.digest, "numbers": profile.numbers}
            run = old.id if old else store.create_run(kind=kind, plan={"options": options}, **rules)
            notes = ["There was no run to resume, so this is a new one."] * (
                venue.resume and not old
            )
            yield StoredRun(profile, prepared, store, run, notes, pool)
