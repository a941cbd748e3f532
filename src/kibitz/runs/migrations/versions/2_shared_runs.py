"""What computers need to share a run, and to follow it from elsewhere."""

import sqlalchemy as sql
from alembic import op

revision, down_revision = "2", "1"


def _run() -> sql.Column[int]:
    return sql.Column("run", sql.Integer, sql.ForeignKey("runs.id"), primary_key=True)


def upgrade() -> None:
    op.drop_table("schema_version")
    op.add_column("runs", sql.Column("name", sql.Text))
    op.add_column("runs", sql.Column("progress", sql.Text))
    op.add_column("runs", sql.Column("updated", sql.DateTime(timezone=True)))
    op.create_index("runs_by_name", "runs", ["name"], unique=True)
    op.add_column(
        "batches", sql.Column("serial", sql.BigInteger, nullable=False, server_default="0")
    )
    op.create_index("batches_by_serial", "batches", ["run", "stage", "serial"])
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
