"""Runs a task over a source's deals on every core, and stores the rows so that it can resume."""

import contextlib
import os
import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from kibitz.arena.hosting import Profile, Ticket, profile_of
from kibitz.deals.sources import Source
from kibitz.deals.variations import Choices
from kibitz.loading.games import GameSource
from kibitz.loading.parcels import pack
from kibitz.rules.errors import InputError, require_positive
from kibitz.runs.batches import Batch, Dispatcher, Job, OnProgress, missing
from kibitz.runs.pool import Worker, call_all, core_count, started
from kibitz.runs.resuming import run_to_resume
from kibitz.search.solver import MEMORY, Limits

if TYPE_CHECKING:
    from kibitz.runs.store import Store

Row = dict[str, Any]

_JOB = "kibitz.deals.job"


def limits_of(
    seconds: float | None, nodes: int | None, memory: int | None, /, **default: Any
) -> Limits:
    """The limits for these arguments. With neither of the first two, the default holds."""
    require_positive(seconds=seconds, nodes=nodes, memory=memory)
    chosen = {"seconds": seconds, "nodes": nodes} if seconds or nodes else default
    return Limits(**chosen, memory=memory or MEMORY)


@dataclass(frozen=True)
class Request:
    """A task, and all that bears on its rows."""

    task: str
    game: GameSource
    settings: Mapping[str, Any] | None
    interpreted: bool
    source: Source
    limits: Limits
    count: int
    """The most deals to try."""
    vary: Choices = field(default_factory=dict)
    for_all: list[dict[str, str]] = field(default_factory=list)


@dataclass
class Run:
    """A stored run under way."""

    request: Request
    profile: Profile
    store: "Store"
    id: int
    notes: list[str]
    _workers: list[Worker]
    _brief: dict[str, Any]
    status: str = "interrupted"

    def feed(self, take: Callable[[Row], bool], show: Callable[[], None]) -> None:
        """Give `take` each deal's row, in order, until it returns False or the deals run out.

        So what a run concludes does not depend on which worker was the quicker.
        """
        early: dict[int, Row] = {}
        given, wanted, last_saved = 0, True, time.monotonic()

        def pass_on(start: int, rows: list[Row]) -> None:
            nonlocal given, wanted
            early.update(enumerate(rows, start))
            while wanted and given in early:
                wanted, given = take(early.pop(given)), given + 1

        def save(batches: list[Batch]) -> None:
            nonlocal last_saved
            for batch in batches:
                spent, last_saved = time.monotonic() - last_saved, time.monotonic()
                self.store.add(self.id, 0, batch, spent)
                pass_on(batch.start, batch.data["rows"])
            show()
            if not wanted:
                dispatcher.stop()

        stored = []
        for items, _, data in self.store.batches_of(self.id, 0):
            stored.append(items)
            pass_on(items.start, data["rows"][: max(0, self.request.count - items.start)])
        job = Job(f"{_JOB}:work", {"brief": self._brief}, self._death)
        todo = missing(stored, self.request.count) if wanted else []
        dispatcher = Dispatcher(self._workers, job, todo)
        dispatcher.run(save, None, 0)
        if dispatcher.gave_up:
            raise InputError("The workers keep dying. Try a lower --memory, or `kibitz playtest`.")
        self.status = "done"

    def finish(self, summary: dict[str, Any]) -> None:
        """Store what the run concluded."""
        self.store.update_run(self.id, status=self.status, summary=summary)

    def _death(self, number: int, loss: Any) -> dict[str, Any]:
        raise InputError(
            f"Deal {number + 1} ended two worker processes, with exit code {loss.exit_code}. "
            f"Try a lower --memory, or `kibitz playtest`.\n{loss.stderr[-1000:]}".strip()
        )


@contextlib.contextmanager
def opened(
    request: Request,
    workers: int | None,
    db: str | os.PathLike[str] | None,
    resume: bool,
    on_progress: OnProgress | None,
) -> Iterator[Run]:
    """A new run, or with `resume` the stored one that has the same deals, limits and rules."""
    require_positive(workers=workers)
    ticket = Ticket.of(pack(request.game), request.settings, request.interpreted)
    brief: Row = {"task": request.task, "ticket": vars(ticket), "source": vars(request.source)}
    brief |= {"limits": vars(request.limits), "vary": request.vary, "for_all": request.for_all}
    with started(min(workers or core_count(), request.count)) as pool:
        from kibitz.runs.store import Store  # slow to import, so the workers start meanwhile

        profile = profile_of(pool[0], ticket)
        if on_progress:
            on_progress("Compiling" if profile.flat and not ticket.interpreted else "Loading", 0, 0)
        call_all(pool, f"{_JOB}:prepare", brief=brief)
        options: Row = {"seed": request.source.seed, "deals": request.source.digest}
        options |= {"settings": profile.changed, **vars(request.limits)}
        options |= {"vary": request.vary, "for_all": request.for_all}
        with contextlib.closing(Store(db)) as store:
            runs = store.runs_of(request.task, profile.name) if resume else []
            old = run_to_resume(runs, profile.digest, options)
            rules = {"subject": profile.name, "digest": profile.digest, "numbers": profile.numbers}
            run = (
                old.id
                if old
                else store.create_run(kind=request.task, plan={"options": options}, **rules)
            )
            notes = ["There was no run to resume, so this is a new one."] * (resume and not old)
            yield Run(request, profile, store, run, notes, pool, brief)
