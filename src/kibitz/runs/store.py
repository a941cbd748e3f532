"""The runs in a results database."""

import contextlib
import datetime
import json
import re
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import sqlalchemy as sql

from kibitz.formats.replays import free_replay_path
from kibitz.game.errors import InputError, suggest
from kibitz.runs.database import Database, NoDatabaseError
from kibitz.runs.locations import DEFAULT_PATH, Db
from kibitz.runs.rows import StoredBatch, StoredRun
from kibitz.runs.schema import batches, decisions, replays, results, runs

__all__ = ["NoDatabaseError", "RunInfo", "Store"]

_HEARTBEAT_SECONDS = 1.0
_SILENCE = datetime.timedelta(seconds=30)
_SHORT_COLUMNS = [column for column in runs.c if column.name not in ("numbers", "summary")]


@dataclass(frozen=True)
class RunInfo:
    """A stored run, at a glance."""

    id: int
    name: str | None
    kind: str
    """The command that made it."""
    game: str
    digest: str
    """Of the rules."""
    status: str
    """It is "running", "done", "interrupted", "gave up", or "stopped" if it has fallen silent."""
    created: datetime.datetime
    updated: datetime.datetime
    stored: int
    """How many games, blocks of games or deals."""
    seconds: float
    """For how long any computer was making those."""

    def to_json(self) -> dict[str, Any]:
        """An entry of `kibitz runs list --json`."""
        times = {"created": self.created.isoformat(), "updated": self.updated.isoformat()}
        return vars(self) | times


class Store(Database):
    """Reads and writes runs. Their batches are written by `runs/phases.py`."""

    def __init__(self, db: Db, read_only: bool = False) -> None:
        super().__init__(db, read_only)
        self._replay_files: list[Path] = []

    def create_run(self, **columns: Any) -> int | None:
        """Add a run, and return its id, or None if its name is taken."""
        now = self.now()
        added = runs.insert().values(
            {"status": "running", "created": now, "updated": now} | columns
        )

        def add(connection: sql.Connection) -> int | None:
            with contextlib.suppress(sql.exc.IntegrityError), connection.begin_nested():
                return int(connection.execute(added.returning(runs.c.id)).scalar_one())
            return None

        return self.transact(add)

    def lock(self, connection: sql.Connection, run: int) -> datetime.datetime:
        """Make other writers of the run wait for this transaction. Returns the time."""
        touch = runs.update().filter_by(id=run).values(updated=self.now())
        now: datetime.datetime | None = connection.scalar(touch.returning(runs.c.updated))
        if not now:
            raise InputError(f"Run {run} has been deleted from {self.location}.")
        return now

    @contextlib.contextmanager
    def heartbeat(self, news: Callable[[], tuple[int, Any]]) -> Iterator[None]:
        """Within the block, keep telling readers that a run is alive. `news` is (id, progress)."""
        ended = threading.Event()

        def beat() -> None:
            while not ended.wait(_HEARTBEAT_SECONDS):
                run, progress = news()
                change = runs.update().values(updated=self.now(), progress=progress)
                with contextlib.suppress(InputError), self.writing() as connection:
                    connection.execute(change.filter_by(id=run))

        thread = threading.Thread(target=beat, daemon=True)
        thread.start()
        try:
            yield
        finally:
            ended.set()
            thread.join(_HEARTBEAT_SECONDS)

    def finish_run(self, run: int, status: str, summary: Any) -> None:
        """Store a run's report and replays, unless they are partial and whole ones are there."""
        files = [
            {"run": run, "file": path.name, "text": path.read_text("utf-8")}
            for path in dict.fromkeys(self._replay_files)
            if path.is_file()
        ]
        change = runs.update().filter_by(id=run).values(status=status, summary=summary)
        change = change if status == "done" else change.where(runs.c.status != "done")

        def write(connection: sql.Connection) -> None:
            self.lock(connection, run)
            if connection.execute(change).rowcount:
                connection.execute(replays.delete().filter_by(run=run))
                if files:
                    connection.execute(replays.insert(), files)

        self.transact(write)

    def decided(self, run: int, key: str) -> Any:
        """The value stored under a key, or None."""
        found = self._rows(sql.select(decisions.c.value).filter_by(run=run, key=key))
        return found[0].value if found else None

    def decide(self, run: int, key: str, compute: Callable[[], Any]) -> Any:
        """The value stored under a key, which is that of `compute` if this call is the first."""
        query = sql.select(decisions.c.value).filter_by(run=run, key=key)
        if found := self._rows(query):
            return found[0].value
        value = compute()

        def write(connection: sql.Connection) -> Any:
            self.lock(connection, run)
            if not connection.execute(query).first():
                connection.execute(decisions.insert().values(run=run, key=key, value=value))
            return connection.scalar(query)

        return self.transact(write)

    def keep(self, run: int, key: str, value: Any) -> None:
        """Store a value in the place of any that the key has, as for a checkpoint."""

        def write(connection: sql.Connection) -> None:
            self.lock(connection, run)
            connection.execute(decisions.delete().filter_by(run=run, key=key))
            if value is not None:
                connection.execute(decisions.insert().values(run=run, key=key, value=value))

        self.transact(write)

    def replay_file(self, run: int, name: str) -> Path:
        """Where on this computer to write a replay. `finish_run` also stores what is there."""
        path = self._place.path
        stem = path.stem if path else re.sub(r"[^\w-]", "_", self._place.url.database or "runs")
        wanted = (path or DEFAULT_PATH).parent / "replays" / f"{stem}-{run}-{name}.json"
        self._replay_files.append(free_replay_path(wanted))
        return self._replay_files[-1]

    def replay(self, run: int, file: str) -> str | None:
        """The text of the replay that a finding names, on whichever computer that was written."""
        name = re.split(r"[/\\]", file)[-1]
        found = self._rows(sql.select(replays.c.text).filter_by(run=run, file=name))
        return found[0].text if found else None

    def runs_of(self, **columns: Any) -> list[StoredRun]:
        """The runs with these values, without rule numbers and summaries, newest first."""
        query = sql.select(*_SHORT_COLUMNS).filter_by(**columns).order_by(runs.c.id.desc())
        return [StoredRun(*row) for row in self._rows(query)]

    def find_run(self, run: int | str) -> StoredRun:
        """The run with this id or name. "last" is the newest."""
        text, query = str(run), sql.select(runs).order_by(runs.c.id.desc()).limit(1)
        if re.fullmatch(r"[0-9]{1,9}", text):
            query = query.filter_by(id=int(text))
        elif text != "last":
            query = query.filter_by(name=text)
        if text.isprintable() and (found := self._rows(query)):
            return StoredRun(*found[0])
        known = [each.name or str(each.id) for each in self.runs_of()]
        raise InputError(f"There is no run '{text}' in {self._place.label}. {suggest(text, known)}")

    def status_of(self, row: Any) -> str:
        """The `RunInfo.status` of a row from `find_run`."""
        if row.status != "running":
            return str(row.status)
        now = self._rows(sql.select(self.now()))[0][0]
        return "stopped" if now - row.updated > _SILENCE else "running"

    def list_runs(self, run: int | None = None) -> list[RunInfo]:
        """All runs, newest first, or the one with this id."""
        items, seconds = (
            sql.select(sql.func.coalesce(sql.func.sum(each), 0)).where(batches.c.run == runs.c.id)
            for each in (batches.c.stop - batches.c.start, batches.c.seconds)
        )
        query = sql.select(*_SHORT_COLUMNS, items.label("stored"), seconds.label("seconds"))
        query = query.order_by(runs.c.id.desc()) if run is None else query.where(runs.c.id == run)
        return [*map(self._info, self._rows(query))]

    def batches_of(self, run: int, stage: int) -> Iterator[StoredBatch]:
        """A phase's batches, in the order in which they were stored."""
        query = sql.select(batches).filter_by(run=run, stage=stage)
        return (StoredBatch(*row) for row in self.paged(query, batches.c.serial))

    def results_of(self, run: int, name: str | None) -> Iterator[tuple[int, int, str, Any]]:
        """Each stored result's stage, item, name and data, in order."""
        query = sql.select(results).filter_by(run=run, **({"name": name} if name else {}))
        for row in self.paged(query, results.c.stage, results.c.item, results.c.position):
            yield row.stage, row.item, row.name, json.loads(row.data)

    def paged(self, query: Any, *key: sql.Column[Any], size: int = 500) -> Iterator[Any]:
        """A query's rows in the order of a unique key, with no transaction left open between."""
        page = query = query.order_by(*key).limit(size)
        while True:
            yield from (rows := self._rows(page))
            if len(rows) < size:
                return
            page = query.where(sql.tuple_(*key) > tuple(rows[-1]._mapping[each] for each in key))

    def _info(self, row: Any) -> RunInfo:
        names = row.id, row.name, row.kind, row.subject, row.digest, self.status_of(row)
        return RunInfo(*names, row.created, row.updated, int(row.stored), float(row.seconds))

    def _rows(self, query: Any) -> list[Any]:
        return self.transact(lambda connection: list(connection.execute(query)), write=False)
