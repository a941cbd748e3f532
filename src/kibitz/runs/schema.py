"""The tables of the results database."""

from sqlalchemy import (
    JSON,
    BigInteger,
    Column,
    DateTime,
    Float,
    ForeignKey,
    Integer,
    MetaData,
    Table,
    Text,
)

VERSION = 1

metadata = MetaData()

versions = Table("schema_version", metadata, Column("version", Integer, primary_key=True))

runs = Table(
    "runs",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("kind", Text, nullable=False),
    Column("subject", Text, nullable=False),
    Column("digest", Text, nullable=False),
    Column("numbers", JSON, nullable=False),
    Column("plan", JSON, nullable=False),
    Column("status", Text, nullable=False),
    Column("summary", JSON),
    Column("created", DateTime(timezone=True), nullable=False),
    sqlite_autoincrement=True,  # replay files are named by run, so an id is never used twice
)

batches = Table(
    "batches",
    metadata,
    Column("run", ForeignKey("runs.id"), primary_key=True),
    Column("stage", Integer, primary_key=True),
    Column("start", BigInteger, primary_key=True),
    Column("stop", BigInteger, nullable=False),
    Column("seconds", Float, nullable=False),
    Column("data", JSON, nullable=False),
)

decisions = Table(
    "decisions",
    metadata,
    Column("run", ForeignKey("runs.id"), primary_key=True),
    Column("key", Text, primary_key=True),
    Column("value", JSON, nullable=False),
)

results = Table(
    "results",
    metadata,
    Column("run", ForeignKey("runs.id"), primary_key=True),
    Column("stage", Integer, primary_key=True),
    Column("item", BigInteger, primary_key=True),
    Column("position", Integer, primary_key=True),
    Column("name", Text, nullable=False),
    Column("data", Text, nullable=False),
    sqlite_with_rowid=False,
)
