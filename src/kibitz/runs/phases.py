"""One computer's part in a phase of a run. A batch is written whole or not at all, and never twice.

Writers of a run take turns. In its turn, each first reads the batches that are new to it, so it
knows all that is stored, and drops any batch of its own that would repeat an item. That alone keeps
the results right. Claims only save the effort: they tell the others what a computer is playing,
and lapse when it falls silent.
"""

import contextlib
import datetime
import itertools
import time
import uuid
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import sqlalchemy as sql

from kibitz.game.errors import InputError
from kibitz.runs.batches import Batch
from kibitz.runs.schema import batches, claims, results, runs
from kibitz.runs.spans import Spans
from kibitz.runs.store import Store

LEASE = datetime.timedelta(seconds=10)

_REVIVAL = runs.update().where(runs.c.status != "running").values(status="running")

Stored = tuple[range, dict[str, Any]]
"""A batch's items and data."""


@dataclass
class _Turn:
    """What a transaction found and did. It counts only once that is committed."""

    rows: list[Any]
    done: Spans
    claimed: list[range]
    rivals: list[Any]


class StoredPhase:
    """What is stored of a phase's first `count` items, and which of the rest are ours to play."""

    def __init__(self, store: Store, run: int, number: int, count: int, shared: bool) -> None:
        self.items, self.seconds = 0, 0.0
        """What the stored batches hold, and the time for which any computer was making them."""
        self.other_workers = 0
        """Those of the computers that were playing items of this phase at the last turn."""
        self._store, self._key, self._shared = store, {"run": run, "stage": number}, shared
        self._all, self._done, self._held = Spans([range(count)]), Spans(), Spans()
        self._owner, self._serial = uuid.uuid4().hex, -1
        self._began = time.monotonic()

    @property
    def is_complete(self) -> bool:
        """Whether every item is stored."""
        return not self._all - self._done

    @property
    def _clock(self) -> float:
        """The phase's time so far, with what has passed since the last batch."""
        return max(self.seconds, time.monotonic() - self._began)

    def batches(self) -> Iterator[Stored]:
        """The batches that are there already. Read them all before the first `exchange`."""
        query = sql.select(batches).filter_by(**self._key)
        for row in self._store.paged(query, batches.c.serial):
            self._done.add(range(row.start, row.stop))
            yield self._count(row._asdict())
        self._began = time.monotonic() - self.seconds

    def exchange(
        self, finished: list[Batch], wanted: int, workers: int
    ) -> tuple[list[Stored], list[range]]:
        """Store our batches. Returns all that are new, whoever's, and up to `wanted` items to play.

        A run that is not shared gets all of its items at once.
        """
        for batch in finished:
            self._held.remove(batch.items)
        turn = self._store.transact(partial(self._take_turn, finished, wanted, workers))
        self._done, self._held = turn.done, Spans([*self._held, *turn.claimed])
        self.other_workers = sum(rival.workers for rival in turn.rivals)
        return [*map(self._count, turn.rows)], turn.claimed

    def release(self) -> None:
        """Give up the items that we hold, as of the next `exchange`."""
        self._held = Spans()

    def close(self) -> None:
        """Let the others have our items at once, and not when the claim lapses."""
        if self._shared:
            with contextlib.suppress(InputError), self._store.writing() as link:
                link.execute(claims.delete().filter_by(run=self._key["run"], owner=self._owner))

    def _count(self, row: dict[str, Any]) -> Stored:
        items = range(row["start"], row["stop"])
        self.items, self.seconds = self.items + len(items), self.seconds + row["seconds"]
        self._serial = row["serial"]
        return items, row["data"]

    def _take_turn(
        self, finished: list[Batch], wanted: int, workers: int, link: sql.Connection
    ) -> _Turn:
        run = self._key["run"]
        now = self._store.lock(link, run)
        news = sql.select(batches).filter_by(**self._key).where(batches.c.serial > self._serial)
        rows = [row._asdict() for row in link.execute(news.order_by(batches.c.serial))]
        done = Spans([*self._done, *(range(row["start"], row["stop"]) for row in rows)])
        fresh = []
        for batch in finished:
            if not done.overlaps(batch.items):
                done.add(batch.items)
                fresh.append(batch)
        if fresh:
            rows += self._write(link, fresh, rows)
            link.execute(_REVIVAL.filter_by(id=run))
        free = self._all - done - self._held
        if not self._shared:
            return _Turn(rows, done, [*free] if wanted else [], [])
        void = (claims.c.owner == self._owner) | (claims.c.renewed < now - LEASE)
        link.execute(claims.delete().filter_by(run=run).where(void))
        rivals = list(link.execute(sql.select(claims).filter_by(**self._key)))
        claimed = (free - (range(*span) for rival in rivals for span in rival.spans)).lowest(wanted)
        if spans := [[items.start, items.stop] for items in Spans([*self._held, *claimed])]:
            claim = {"owner": self._owner, "spans": spans, "workers": workers, "renewed": now}
            link.execute(claims.insert(), self._key | claim)
        return _Turn(rows, done, claimed, rivals)

    def _write(self, link: sql.Connection, fresh: list[Batch], news: list[Any]) -> list[Any]:
        # Time that another computer's batches have accounted for is not counted again.
        unpaid = max(0.0, self._clock - self.seconds - sum(row["seconds"] for row in news))
        first = (news[-1]["serial"] if news else self._serial) + 1
        rows = [
            self._key
            | {"start": batch.start, "stop": batch.stop, "data": batch.data}
            | {"serial": serial, "seconds": unpaid / len(fresh)}
            for serial, batch in enumerate(fresh, first)
        ]
        link.execute(batches.insert(), rows)
        observed = [
            self._key | {"item": item, "position": position, "name": name, "data": data}
            for batch in fresh
            for item, group in itertools.groupby(batch.results, key=lambda row: row[0])
            for position, (_, name, data) in enumerate(group)
        ]
        if observed:
            link.execute(results.insert(), observed)
        return rows
