"""The tables of the results database, the same on SQLite and PostgreSQL.

A change here needs a file in `migrations/versions`, a new `REVISION`, and the same change in
`rows.py`. Long values come last, since SQLite reads through them to reach a later column.
"""

import datetime
import json
from typing import Any

from sqlalchemy import (
    BigInteger,
    Column,
    DateTime,
    Dialect,
    Double,
    ForeignKey,
    Index,
    Integer,
    MetaData,
    String,
    Table,
    Text,
    TypeDecorator,
)

REVISION = 1


class Json(TypeDecorator[Any]):
    """JSON kept as text. PostgreSQL's own types refuse an infinite rule number."""

    impl, cache_ok = Text, True

    def process_bind_param(self, value: Any, dialect: Dialect) -> str | None:
        return None if value is None else json.dumps(value, separators=(",", ":"))

    def process_result_value(self, value: str | None, dialect: Dialect) -> Any:
        return None if value is None else json.loads(value)


class Moment(TypeDecorator[datetime.datetime]):
    """A time in UTC. SQLite would forget the zone."""

    impl, cache_ok = DateTime(timezone=True), True

    def process_result_value(self, value: Any, dialect: Dialect) -> Any:
        return value and value.replace(tzinfo=value.tzinfo or datetime.UTC).astimezone(datetime.UTC)


def _run() -> Column[int]:
    return Column("run", ForeignKey("runs.id"), primary_key=True)


metadata = MetaData()

revisions = Table("alembic_version", metadata, Column("version_num", String(32), primary_key=True))

runs = Table(
    "runs",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", Text),
    Column("kind", Text, nullable=False),  # the command
    Column("subject", Text, nullable=False),  # the game
    Column("digest", Text, nullable=False),  # of the rules
    Column("status", Text, nullable=False),
    Column("created", Moment, nullable=False),
    Column("updated", Moment, nullable=False),  # every second, while any computer works on it
    Column("progress", Json),  # {"doing", "count", "share"}
    Column("plan", Json, nullable=False),  # {"options", "kibitz"}
    Column("numbers", Json, nullable=False),  # all of the rule numbers
    Column("summary", Json),  # what the command prints with --json
    Index("runs_by_name", "name", unique=True),
    sqlite_autoincrement=True,  # replay files are named by run, so an id is never used twice
)

batches = Table(
    "batches",
    metadata,
    _run(),
    Column("stage", Integer, primary_key=True),
    Column("start", BigInteger, primary_key=True),
    Column("stop", BigInteger, nullable=False),
    Column("serial", BigInteger, nullable=False),  # the order of writing, within a stage
    Column("seconds", Double, nullable=False),  # its share of the stage's time by the clock
    Column("data", Json, nullable=False),
    Index("batches_by_serial", "run", "stage", "serial", unique=True),
)

results = Table(
    "results",
    metadata,
    _run(),
    Column("stage", Integer, primary_key=True),
    Column("item", BigInteger, primary_key=True),
    Column("position", Integer, primary_key=True),  # among the item's results
    Column("name", Text, nullable=False),
    Column("data", Text, nullable=False),  # JSON, as the worker wrote it
    sqlite_with_rowid=False,
)

decisions = Table(
    "decisions", metadata, _run(), Column("key", Text, primary_key=True), Column("value", Json)
)

replays = Table(
    "replays",
    metadata,
    _run(),
    Column("file", Text, primary_key=True),
    Column("text", Text, nullable=False),
)

claims = Table(
    "claims",
    metadata,
    _run(),
    Column("owner", Text, primary_key=True),
    Column("stage", Integer, nullable=False),
    Column("spans", Json, nullable=False),  # the items that it is playing, as [start, stop] pairs
    Column("workers", Integer, nullable=False),
    Column("renewed", Moment, nullable=False),
)

CONTENTS = (batches, results, decisions, replays)
"""The tables that hold what a run has made."""
