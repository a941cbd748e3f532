"""The first tables. `runs/schema.py` moves on, and this file stays as it is."""

import sqlalchemy as sql
from alembic import op

revision, down_revision = "1", None


def _run() -> sql.Column[int]:
    return sql.Column("run", sql.Integer, sql.ForeignKey("runs.id"), primary_key=True)


def upgrade() -> None:
    op.create_table(
        "runs",
        sql.Column("id", sql.Integer, primary_key=True),
        sql.Column("name", sql.Text),
        sql.Column("kind", sql.Text, nullable=False),
        sql.Column("subject", sql.Text, nullable=False),
        sql.Column("digest", sql.Text, nullable=False),
        sql.Column("status", sql.Text, nullable=False),
        sql.Column("created", sql.DateTime(timezone=True), nullable=False),
        sql.Column("updated", sql.DateTime(timezone=True), nullable=False),
        sql.Column("progress", sql.Text),
        sql.Column("plan", sql.Text, nullable=False),
        sql.Column("numbers", sql.Text, nullable=False),
        sql.Column("summary", sql.Text),
        sql.Index("runs_by_name", "name", unique=True),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "batches",
        _run(),
        sql.Column("stage", sql.Integer, primary_key=True),
        sql.Column("start", sql.BigInteger, primary_key=True),
        sql.Column("stop", sql.BigInteger, nullable=False),
        sql.Column("serial", sql.BigInteger, nullable=False),
        sql.Column("seconds", sql.Double, nullable=False),
        sql.Column("data", sql.Text, nullable=False),
        sql.Index("batches_by_serial", "run", "stage", "serial", unique=True),
    )
    op.create_table(
        "results",
        _run(),
        sql.Column("stage", sql.Integer, primary_key=True),
        sql.Column("item", sql.BigInteger, primary_key=True),
        sql.Column("position", sql.Integer, primary_key=True),
        sql.Column("name", sql.Text, nullable=False),
        sql.Column("data", sql.Text, nullable=False),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "decisions",
        _run(),
        sql.Column("key", sql.Text, primary_key=True),
        sql.Column("value", sql.Text),
    )
    op.create_table(
        "replays",
        _run(),
        sql.Column("file", sql.Text, primary_key=True),
        sql.Column("text", sql.Text, nullable=False),
    )
    op.create_table(
        "claims",
        _run(),
        sql.Column("owner", sql.Text, primary_key=True),
        sql.Column("stage", sql.Integer, nullable=False),
        sql.Column("spans", sql.Text, nullable=False),
        sql.Column("workers", sql.Integer, nullable=False),
        sql.Column("renewed", sql.DateTime(timezone=True), nullable=False),
    )
