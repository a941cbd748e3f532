"""One computer's part in a phase of a run. A batch is written whole or not at all, and never twice.

Writers of a run take turns. In its turn, each first reads the batches that are new to it, so it
knows all that is stored, and drops any batch of its own that would repeat an item. That alone keeps
the results right. Claims only save effort: they tell the others what a computer is playing, and
lapse when it falls silent.
"""

import contextlib
import datetime
import itertools
import time
import uuid
from collections.abc import Iterable, Iterator
from functools import partial
from operator import attrgetter
from typing import Any

import sqlalchemy as sql
from msgspec.structs import asdict

from kibitz.game.errors import InputError
from kibitz.runs.batches import Batch
from kibitz.runs.rows import StoredBatch
from kibitz.runs.schema import batches, claims, results, runs
from kibitz.runs.store import Store

CLAIM_LIFE = datetime.timedelta(seconds=10)

_REOPEN = runs.update().where(runs.c.status != "running").values(status="running")


class StoredPhase:
    """What is stored of a phase's first `count` items, and which of the rest are ours to play."""

    def __init__(self, store: Store, run: int, number: int, count: int, shared: bool) -> None:
        self.seconds = 0.0
        """The time for which any computer was making the stored batches."""
        self.other_workers = 0
        """Those of the computers that were playing items of this phase at the last turn."""
        self._store, self._run, self._shared = store, run, shared
        self._key = {"run": run, "stage": number}
        self._missing, self._claimed = without([range(count)], []), list[range]()
        self._owner, self._serial, self._began = uuid.uuid4().hex, -1, time.monotonic()

    @property
    def is_complete(self) -> bool:
        """Whether every item is stored."""
        return not self._missing

    def batches(self) -> Iterator[tuple[range, Any]]:
        """The items and data of the batches that are there. Read them all before `exchange`."""
        stored = []
        for batch in self._store.batches_of(**self._key):
            stored.append(batch.items)
            yield self._count(batch)
        self._missing = without(self._missing, stored)
        self._began = time.monotonic() - self.seconds

    def exchange(
        self, finished: list[Batch], wanted: int, workers: int
    ) -> tuple[list[tuple[range, Any]], list[range]]:
        """Store our batches. Returns all that are new, whoever's, and up to `wanted` items to play.

        A run that is not shared gets all of its items at once.
        """
        self._claimed = without(self._claimed, [batch.items for batch in finished])
        turn = partial(self._take_turn, finished, wanted, workers)
        new, self._missing, to_play, self.other_workers = self._store.transact(turn)
        self._claimed += to_play
        return [*map(self._count, new)], to_play

    def release(self) -> None:
        """Give up the items that we have claimed, as of the next `exchange`."""
        self._claimed = []

    def close(self) -> None:
        """Let the others have our items at once, and not when the claim lapses."""
        if self._shared:
            with contextlib.suppress(InputError), self._store.writing() as connection:
                connection.execute(claims.delete().filter_by(run=self._run, owner=self._owner))

    def _count(self, batch: StoredBatch) -> tuple[range, Any]:
        self.seconds, self._serial = self.seconds + batch.seconds, batch.serial
        return batch.items, batch.data

    def _take_turn(
        self, finished: list[Batch], wanted: int, workers: int, connection: sql.Connection
    ) -> tuple[list[StoredBatch], list[range], list[range], int]:
        """It changes nothing in this object, since the transaction may fail and be tried again."""
        now = self._store.lock(connection, self._run)
        unseen = sql.select(batches).filter_by(**self._key).where(batches.c.serial > self._serial)
        new = [StoredBatch(*row) for row in connection.execute(unseen.order_by(batches.c.serial))]
        missing, ours = without(self._missing, [batch.items for batch in new]), []
        for batch in finished:
            if any(batch.start in gap and batch.stop <= gap.stop for gap in missing):
                missing = without(missing, [batch.items])
                ours.append(batch)
        if ours:
            new += self._write(connection, ours, new)
        if not self._shared:
            return new, missing, without(missing, self._claimed) if wanted else [], 0
        void = (claims.c.owner == self._owner) | (claims.c.renewed < now - CLAIM_LIFE)
        connection.execute(claims.delete().filter_by(run=self._run).where(void))
        others = connection.execute(sql.select(claims).filter_by(**self._key)).all()
        taken = [*self._claimed, *(range(*span) for other in others for span in other.spans)]
        to_play = []
        for gap in without(missing, taken):
            if wanted > 0:
                to_play.append(gap[:wanted])
            wanted -= len(gap)
        if spans := [[items.start, items.stop] for items in (*self._claimed, *to_play)]:
            claim = {"owner": self._owner, "spans": spans, "workers": workers, "renewed": now}
            connection.execute(claims.insert(), self._key | claim)
        return new, missing, to_play, sum(other.workers for other in others)

    def _write(
        self, connection: sql.Connection, ours: list[Batch], theirs: list[StoredBatch]
    ) -> list[StoredBatch]:
        # Time that another computer's batches have accounted for is not counted again.
        counted = self.seconds + sum(batch.seconds for batch in theirs)
        seconds = max(0.0, time.monotonic() - self._began - counted) / len(ours)
        last = theirs[-1].serial if theirs else self._serial
        rows = [
            StoredBatch(self._run, self._key["stage"], each.start, each.stop, n, seconds, each.data)
            for n, each in enumerate(ours, last + 1)
        ]
        connection.execute(batches.insert(), [*map(asdict, rows)])
        observed = [
            self._key | {"item": item, "position": position, "name": name, "data": data}
            for batch in ours
            for item, group in itertools.groupby(batch.results, key=lambda row: row[0])
            for position, (_, name, data) in enumerate(group)
        ]
        if observed:
            connection.execute(results.insert(), observed)
        connection.execute(_REOPEN.filter_by(id=self._run))
        return rows


def without(ranges: Iterable[range], holes: Iterable[range]) -> list[range]:
    """What is left of some ranges that do not overlap, in order, when the holes are cut out."""
    kept, ahead = [], sorted(ranges, key=attrgetter("start"), reverse=True)
    for hole in sorted(filter(None, holes), key=attrgetter("start")):
        while ahead and ahead[-1].start < hole.stop:
            start, stop = ahead[-1].start, ahead.pop().stop
            kept.append(range(start, min(stop, hole.start)))
            if stop > hole.stop:
                ahead.append(range(hole.stop, stop))
    return [items for items in (*kept, *reversed(ahead)) if items]
