"""Reads a results database, and never writes to it.

A finished run is read from its summary, and all else along a primary key and up to a limit. So no
page's time grows with the number of games. What is read may be shared, so it holds no local path.
"""

import datetime
import itertools
import json
import os
import threading
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import sqlalchemy as sql

from kibitz.formats.replays import Recording
from kibitz.formats.sharing import shareable
from kibitz.game.errors import InputError
from kibitz.jobs.puzzles.difficulty import level_of
from kibitz.runs.locations import Db
from kibitz.runs.schema import batches, results, runs
from kibitz.runs.store import NoDatabaseError, Store
from kibitz.simulate.game_rows import GAME_ROWS, SAMPLED_GAMES

DEAL_KINDS = ("solve", "winnability", "pack")

_BATCHES_AT_ONCE = 20

Data = dict[str, Any]


class NotFoundError(InputError):
    """There is no such run, or no such part of one."""


@dataclass(frozen=True)
class Run:
    """A stored run."""

    id: int
    name: str | None
    kind: str
    game: str
    digest: str
    status: str
    """It is "running", "stopped" if its process has gone, or as its summary says."""
    created: datetime.datetime
    progress: Data | None
    """While it is under way: what it is `doing`, its `count` so far, and the `share` done."""
    options: Data
    numbers: Data = field(repr=False)
    summary: Data = field(repr=False)
    """What its command prints with --json. Empty until it ends."""
    local_settings: Data = field(repr=False, default_factory=dict)
    """`settings` with any paths whole. They are for loading the game, and are never shown."""

    @property
    def settings(self) -> Data:
        """The rule numbers that are not the game's defaults."""
        return dict(self.options.get("settings") or {})

    @property
    def deals(self) -> int:
        """How many deals it counted. Workers may have stored a few more."""
        if self.kind == "solve":
            return sum(self.summary.get(each, 0) for each in ("solvable", "unsolvable", "unknown"))
        return int(self.summary.get("tried") or self.summary.get("count") or 0)

    def require_ended(self) -> None:
        """Refuse a run that has no summary yet."""
        if not self.summary:
            raise InputError(f"Run {self.id} has not ended. Wait, or finish it with --resume.")

    def playtest_summary(self) -> Data:
        """Its summary, if it is a playtest that has ended."""
        if self.kind != "playtest":
            raise InputError(f"Run {self.id} is a run of {self.kind}. Name two playtests.")
        self.require_ended()
        return self.summary

    def to_json(self, whole: bool) -> Data:
        """The run as the API gives it, `whole` or as an entry of a list."""
        data = vars(self) | {"created": self.created.isoformat()}
        del data["local_settings"]
        return {name: v for name, v in data.items() if whole or name not in ("numbers", "summary")}


class Library:
    """A database that need not exist yet. Several threads may use it.

    With `local`, a run keeps its paths, for the terminal.
    """

    def __init__(self, db: Db, local: bool = False) -> None:
        self._local = local
        self.db = None if db is None else os.fspath(db)
        """As it was given. It may hold a password, so it is only for opening."""
        self._opened: Store | None = None
        self._lock = threading.Lock()

    @property
    def store(self) -> Store:
        """The store, or `NoDatabaseError`."""
        with self._lock:
            self._opened = self._opened or Store(self.db, read_only=True)
            return self._opened

    @property
    def location(self) -> str:
        """Where the database is, or why there is none. It holds no password."""
        try:
            return str(shareable(self.store.location))
        except NoDatabaseError as error:
            return str(shareable(str(error)))

    def close(self) -> None:
        """Let go of the database."""
        if self._opened:
            self._opened.close()

    def runs(self, limit: int, before: int | None = None, **equal: str | None) -> list[Run]:
        """The newest runs, of those with ids below `before` and these values in their columns."""
        query = sql.select(runs).filter_by(**{name: v for name, v in equal.items() if v})
        query = query if before is None else query.where(runs.c.id < before)
        try:
            with self.store.reading() as link:
                rows = link.execute(query.order_by(runs.c.id.desc()).limit(limit)).all()
        except NoDatabaseError:
            return []
        return [*map(self._run, rows)]

    def run(self, which: int | str) -> Run:
        """The run with this id or name, or the "last"."""
        store = self.store
        try:
            return self._run(store.find_run(which))
        except InputError as error:
            store.runs_of(id=0)  # if it is the database that has failed, this says so
            raise NotFoundError(str(error)) from None

    def results(
        self, run: int, name: str | None, stage: int | None, games: range | None = None
    ) -> Iterator[Data]:
        """Stored results in order, as `Playtest.results` gives them. No name means the user's."""
        query, key = sql.select(results).filter_by(run=run), [results.c.item, results.c.position]
        query = query.where(results.c.name == name if name else results.c.name != GAME_ROWS)
        if stage is None:
            key.insert(0, results.c.stage)
        else:
            query = query.filter_by(stage=stage)
        if games := games or (range(SAMPLED_GAMES) if name == GAME_ROWS else None):
            query = query.where(results.c.item.between(games.start, games.stop - 1))
        for _, number, game, _, called, data in self.store.paged(query, *key):
            row = {"stage": number, "game": game, "name": called, "fields": json.loads(data)}
            yield shareable(row) if "/" in data + called or "\\" in data + called else row

    def deals(self, run: Run, start: int = 0) -> Iterator[tuple[int, Data]]:
        """Each deal's number and row, from `start` on, as far as the run counted them."""
        return ((number, shareable(row)) for number, row in self.local_deals(run, start))

    def local_deals(self, run: Run, start: int = 0) -> Iterator[tuple[int, Data]]:
        """The same with any paths whole, for playing them."""
        total = run.deals
        while start < total:
            here = sql.select(batches.c.start).filter_by(run=run.id, stage=0)
            first = here.where(batches.c.start <= start).order_by(batches.c.start.desc()).limit(1)
            query = here.add_columns(batches.c.data).order_by(batches.c.start)
            with self.store.reading() as link:
                later = query.where(batches.c.start >= (link.scalar(first) or 0))
                found = link.execute(later.limit(_BATCHES_AT_ONCE)).all()
            every = (row for at, data in found for row in enumerate(data["rows"], at))
            rows = [(number, _deal(run, row)) for number, row in every if number >= start]
            if not rows:
                return
            yield from itertools.takewhile(lambda each: each[0] < total, rows)
            start = rows[-1][0] + 1

    def recording(self, run: Run, finding: int) -> Recording:
        """A finding's replay. It comes from the database: the file that it names is never read."""
        findings = run.summary.get("findings", [])
        file = findings[finding]["replay"] if 0 <= finding < len(findings) else None
        if not (text := file and self.store.replay(run.id, file)):
            raise NotFoundError(f"Run {run.id} has no replay for finding {finding}.")
        return Recording.parse(text, Path(f"The replay of finding {finding}"))

    def _shared(self, data: Data) -> Data:
        """A large summary is slow to walk, so parts that hold no separator are passed over."""
        if self._local or not _has_separator(data):
            return data
        return {shareable(k): shareable(v) if _has_separator(v) else v for k, v in data.items()}

    def _run(self, row: Any) -> Run:
        under_way = row.status == "running"  # if resumed, it has the summary of its last stop
        summary = {} if under_way else row.summary or {}
        progress = {"doing": "Starting", "count": 0, "share": None} | (row.progress or {})
        return Run(
            id=row.id,
            name=shareable(row.name),
            kind=row.kind,
            game=shareable(row.subject),
            digest=row.digest,
            status=self.store.status_of(row),
            created=row.created,
            progress=shareable(progress) if under_way else None,
            options=self._shared(row.plan["options"]),
            numbers=self._shared(row.numbers),
            summary=self._shared({name: v for name, v in summary.items() if name != "database"}),
            local_settings=dict(row.plan["options"].get("settings") or {}),
        )


def _has_separator(data: Any) -> bool:
    text = json.dumps(data, ensure_ascii=False)
    return "/" in text or "\\" in text


def _deal(run: Run, row: Data) -> Data:
    """A worker's row, with the same fields whichever command stored it."""
    proof, rating = row.get("proofs", [row])[0], row.get("rating")
    return {
        "id": row["id"],
        "verdict": row["verdict"],
        "nodes": row["nodes"],
        "seconds": row.get("seconds"),
        "rating": rating,
        "difficulty": None if rating is None else level_of(rating, run.summary["level_bounds"]),
        "settings": proof.get("settings", row["varied"]),
        "deal": row.get("deal", row.get("start")),
        "moves": proof.get("moves") or None,
    }
