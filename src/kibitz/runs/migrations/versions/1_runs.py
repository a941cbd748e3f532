"""Runs, their batches and their observers' results."""

import sqlalchemy as sql
from alembic import op

revision, down_revision = "1", None


def upgrade() -> None:
    op.create_table("schema_version", sql.Column("version", sql.Integer, primary_key=True))
    op.create_table(
        "runs",
        sql.Column("id", sql.Integer, primary_key=True),
        *(
            sql.Column(name, sql.Text, nullable=False)
            for name in ("kind", "subject", "digest", "numbers", "plan", "status")
        ),
        sql.Column("summary", sql.Text),
        sql.Column("created", sql.DateTime(timezone=True), nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "batches",
        sql.Column("run", sql.Integer, sql.ForeignKey("runs.id"), primary_key=True),
        sql.Column("stage", sql.Integer, primary_key=True),
        sql.Column("start", sql.BigInteger, primary_key=True),
        sql.Column("stop", sql.BigInteger, nullable=False),
        sql.Column("seconds", sql.Double, nullable=False),
        sql.Column("data", sql.Text, nullable=False),
    )
    op.create_table(
        "results",
        sql.Column("run", sql.Integer, sql.ForeignKey("runs.id"), primary_key=True),
        sql.Column("stage", sql.Integer, primary_key=True),
        sql.Column("item", sql.BigInteger, primary_key=True),
        sql.Column("position", sql.Integer, primary_key=True),
        sql.Column("name", sql.Text, nullable=False),
        sql.Column("data", sql.Text, nullable=False),
        sqlite_with_rowid=False,
    )
