"""The results database. A batch is written whole or not at all, and never twice."""

import contextlib
import datetime
import itertools
import json
import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import sqlalchemy as sql

from kibitz.rules.errors import InputError
from kibitz.runs import schema
from kibitz.runs.batches import Batch
from kibitz.runs.schema import batches, decisions, results, runs

DEFAULT_PATH = Path(".kibitz", "kibitz.db")


class Store:
    """One SQLite file."""

    def __init__(self, location: str | os.PathLike[str] | None) -> None:
        self._path = _path_of(location)
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(
                f"Cannot make the folder {self._path.parent}: {error.strerror}. Use --db PATH."
            ) from None
        self._engine = sql.create_engine(
            sql.URL.create("sqlite", database=str(self._path.resolve())),
            connect_args={"timeout": 30, "isolation_level": None},
        )
        self._check_schema()
        self.location = str(self._path.resolve())
        """Where it is, for people. It never holds a password."""

    def replay_file(self, run: int, name: str) -> Path:
        """Where on this computer to keep a run's replay."""
        return self._path.parent / "replays" / f"{self._path.stem}-{run}-{name}.json"

    def close(self) -> None:
        """Let go of the file. The next call opens it again."""
        self._engine.dispose()

    def create_run(self, **columns: Any) -> int:
        """Add a run, and return its id."""
        now = datetime.datetime.now(datetime.UTC)
        with self._transaction(write=True) as link:
            added = runs.insert().values(status="running", created=now, **columns)
            return int(link.execute(added.returning(runs.c.id)).scalar_one())

    def update_run(self, run: int, **columns: Any) -> None:
        """Change some of a run's columns."""
        with self._transaction(write=True) as link:
            link.execute(runs.update().where(runs.c.id == run).values(**columns))

    def runs_of(self, kind: str, subject: str) -> list[Any]:
        """The runs of one kind on one subject, without their summaries, newest first."""
        query = sql.select(runs.c.id, runs.c.digest, runs.c.plan, runs.c.status)
        query = query.where(runs.c.kind == kind, runs.c.subject == subject)
        with self._transaction() as link:
            return list(link.execute(query.order_by(runs.c.id.desc())))

    def decide(self, run: int, key: str, compute: Callable[[], Any]) -> Any:
        """The value stored under a key, which is that of `compute` if this call is the first."""
        query = sql.select(decisions.c.value).filter_by(run=run, key=key)
        with self._transaction() as link:
            if found := link.execute(query).first():
                return found.value
        value = compute()
        with self._transaction(write=True) as link:
            if not link.execute(query).first():
                link.execute(decisions.insert().values(run=run, key=key, value=value))
            return link.scalar(query)

    def add(self, run: int, stage: int, batch: Batch, seconds: float) -> None:
        """Store a batch with its results."""
        here = {"run": run, "stage": stage}
        before = sql.select(batches.c.stop).filter_by(**here).where(batches.c.start < batch.stop)
        rows = [
            {**here, "item": item, "position": position, "name": name, "data": data}
            for item, group in itertools.groupby(batch.results, key=lambda row: row[0])
            for position, (_, name, data) in enumerate(group)
        ]
        with self._transaction(write=True) as link:
            if (link.scalar(before.order_by(batches.c.start.desc()).limit(1)) or 0) > batch.start:
                raise InputError(f"Another process is working on run {run}. Let that one finish.")
            span = {"start": batch.start, "stop": batch.stop, "seconds": seconds}
            link.execute(batches.insert(), {**here, **span, "data": batch.data})
            if rows:
                link.execute(results.insert(), rows)

    def batches_of(self, run: int, stage: int) -> Iterator[tuple[range, float, dict[str, Any]]]:
        """Each stored batch's items, seconds and data, in order."""
        query = sql.select(batches).filter_by(run=run, stage=stage).order_by(batches.c.start)
        with self._transaction() as link:
            for row in link.execute(query):
                yield range(row.start, row.stop), row.seconds, row.data

    def results_of(self, run: int, name: str | None) -> Iterator[tuple[int, int, str, Any]]:
        """Each stored result's stage, item, name and data, in order."""
        query = sql.select(results).filter_by(run=run, **({"name": name} if name else {}))
        with self._transaction() as link:
            for row in link.execute(query.order_by(*results.primary_key)):
                yield row.stage, row.item, row.name, json.loads(row.data)

    @contextlib.contextmanager
    def _transaction(self, write: bool = False) -> Iterator[sql.Connection]:
        try:
            with self._engine.begin() as link:
                link.exec_driver_sql("PRAGMA synchronous = NORMAL")
                link.exec_driver_sql("BEGIN IMMEDIATE" if write else "BEGIN")
                yield link
        except sql.exc.DatabaseError as error:
            raise InputError(
                f"Cannot use the database {self._path}: {error.orig}. What it already holds is "
                "safe. Mend that, or name another file with --db."
            ) from error

    def _check_schema(self) -> None:
        with self._transaction(write=True) as link:
            tables = sql.inspect(link).get_table_names()
            if not tables:
                schema.metadata.create_all(link)
                link.execute(schema.versions.insert().values(version=schema.VERSION))
            elif schema.versions.name not in tables:
                raise InputError(f"{self._path} is not a Kibitz database. Name another with --db.")
            elif link.scalar(sql.select(schema.versions)) != schema.VERSION:
                raise InputError(f"{self._path} was written by a newer Kibitz. Upgrade Kibitz.")
        # So that readers and the writer never wait for each other. If another process is making
        # the same change just now, its change will do.
        with contextlib.suppress(sql.exc.OperationalError), self._engine.connect() as link:
            link.exec_driver_sql("PRAGMA journal_mode = WAL")


def _path_of(location: str | os.PathLike[str] | None) -> Path:
    text = os.fspath(location or DEFAULT_PATH).removeprefix("sqlite:///")
    if "://" in text:
        raise InputError(f"--db takes the path of an SQLite file, not a {text.split(':')[0]} URL.")
    path = Path(text).expanduser()
    return path / DEFAULT_PATH.name if path.is_dir() else path
