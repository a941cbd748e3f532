"""Which revision of the tables a database has, and bringing it up to this Kibitz's."""

import sqlalchemy as sql

from kibitz.game.errors import InputError
from kibitz.runs import schema

_MIGRATIONS = "kibitz.runs:migrations"
_LOCK = int.from_bytes(b"kibitz")


def revision_of(connection: sql.Connection, label: str) -> int:
    """0 for an empty database. Another program's is refused, and so is a newer Kibitz's."""
    tables = set(sql.inspect(connection).get_table_names())
    if not tables:
        return 0
    if not tables >= {schema.revisions.name, schema.runs.name, schema.batches.name}:
        raise InputError(f"{label} is not a Kibitz database. Name an empty one with --db.")
    revision = str(connection.scalar(sql.select(schema.revisions)))
    if not (revision.isdecimal() and int(revision) <= schema.REVISION):
        raise InputError(f"{label} was written by a newer Kibitz. Upgrade Kibitz.")
    return int(revision)


def bring_up_to_date(connection: sql.Connection, label: str) -> None:
    """Make the tables, or migrate them. Several computers may try at once."""
    if connection.dialect.name == "postgresql":
        connection.execute(sql.select(sql.func.pg_advisory_xact_lock(_LOCK)))
    revision = revision_of(connection, label)
    if not revision:
        schema.metadata.create_all(connection)
        connection.execute(schema.revisions.insert().values(version_num=str(schema.REVISION)))
    elif revision < schema.REVISION:
        from alembic import command, config  # slow to import

        settings = config.Config(attributes={"connection": connection})
        settings.set_main_option("script_location", _MIGRATIONS)
        command.upgrade(settings, "head")
