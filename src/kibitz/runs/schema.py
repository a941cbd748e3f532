"""The tables of the results database, the same on SQLite and PostgreSQL.

A change here needs a file in `migrations/versions`, and a new `REVISION`.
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

REVISION = "2"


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
    Column("kind", Text, nullable=False),
    Column("subject", Text, nullable=False),
    Column("digest", Text, nullable=False),
    Column("numbers", Json, nullable=False),
    Column("plan", Json, nullable=False),
    Column("status", Text, nullable=False),
    Column("summary", Json),
    Column("created", Moment, nullable=False),
    Column("name", Text),
    Column("progress", Json),  # {"doing", "count", "share"}
    Column("updated", Moment),  # every second, while any computer works on the run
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
    Column("seconds", Double, nullable=False),
    Column("data", Json, nullable=False),
    Column("serial", BigInteger, nullable=False, server_default="0"),  # rises with each write
    Index("batches_by_serial", "run", "stage", "serial"),
)

results = Table(
    "results",
    metadata,
    _run(),
    Column("stage", Integer, primary_key=True),
    Column("item", BigInteger, primary_key=True),
    Column("position", Integer, primary_key=True),
    Column("name", Text, nullable=False),
    Column("data", Text, nullable=False),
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
