"""`kibitz.list_runs`, `copy_run` and `delete_run`."""

import contextlib

import sqlalchemy as sql

from kibitz.game.errors import InputError
from kibitz.runs.locations import Db
from kibitz.runs.resuming import require_name
from kibitz.runs.schema import CONTENTS, claims, runs
from kibitz.runs.store import RunInfo, Store

_ROWS_AT_ONCE = 1000


def list_runs(*, db: Db = None) -> list[RunInfo]:
    """The runs in a database, newest first."""
    with contextlib.closing(Store(db, read_only=True)) as store:
        return store.list_runs()


def copy_run(run: int | str, *, to: Db, db: Db = None, name: str | None = None) -> RunInfo:
    """Copy a run, whole or not at all, and return the copy. An unfinished one can go on there.

    The copy keeps the run's name unless `name` gives another.
    """
    require_name(name)
    with contextlib.closing(Store(db, read_only=True)) as source:
        number = source.find_run(run).id
        with contextlib.closing(Store(to)) as target:
            with source.reading() as old, target.writing() as new:
                copy = _copy_row(old, new, number, name)
                for table in CONTENTS:
                    query = sql.select(table).filter_by(run=number)
                    found = old.execute(query.execution_options(yield_per=_ROWS_AT_ONCE))
                    for rows in found.mappings().partitions():
                        new.execute(table.insert(), [{**row, "run": copy} for row in rows])
            return target.list_runs(copy)[0]


def _copy_row(old: sql.Connection, new: sql.Connection, run: int, name: str | None) -> int:
    row = old.execute(sql.select(runs).filter_by(id=run)).one()._asdict()
    del row["id"]
    row["name"] = name = name or row["name"]
    if row["status"] == "running":
        row["status"] = "interrupted"
    if name and new.scalar(sql.select(runs.c.id).filter_by(name=name)):
        raise InputError(f"There is a run '{name}' there already. Give the copy another --name.")
    copy: int = new.execute(runs.insert().values(row).returning(runs.c.id)).scalar_one()
    if "run" in (summary := row["summary"] or {}):
        new.execute(runs.update().filter_by(id=copy).values(summary=summary | {"run": copy}))
    return copy


def delete_run(run: int | str, *, db: Db = None, force: bool = False) -> RunInfo:
    """Delete a run for good, and return what it was. Replay files stay.

    One that a computer is working on needs `force`.
    """
    with contextlib.closing(Store(db, read_only=True)) as store:
        (found,) = store.list_runs(store.find_run(run).id)
        if found.status == "running" and not force:
            raise InputError(f"Run {run} was running a moment ago. Stop it, or give --force.")
        with store.writing() as connection:
            store.lock(connection, found.id)
            for table in (*CONTENTS, claims):
                connection.execute(table.delete().filter_by(run=found.id))
            connection.execute(runs.delete().filter_by(id=found.id))
    return found
