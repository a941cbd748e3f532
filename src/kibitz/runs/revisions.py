"""Which revision of the tables a database has, and bringing it up to this Kibitz's."""

import sqlalchemy as sql

from kibitz.game.errors import InputError
from kibitz.runs import schema

_MIGRATIONS = "kibitz.runs:migrations"
_LOCK = int.from_bytes(b"kibitz")


def revision_of(link: sql.Connection, label: str) -> int:
    """0 for an empty database. Another program's is refused, and so is a newer Kibitz's."""
    tables = set(sql.inspect(link).get_table_names())
    if not tables:
        return 0
    if not tables >= {schema.revisions.name, schema.runs.name, schema.batches.name}:
        raise InputError(f"{label} is not a Kibitz database. Name an empty one with --db.")
    revision = str(link.scalar(sql.select(schema.revisions)))
    if not (revision.isdecimal() and int(revision) <= schema.REVISION):
        raise InputError(f"{label} was written by a newer Kibitz. Upgrade Kibitz.")
    return int(revision)


def bring_up_to_date(link: sql.Connection, label: str) -> None:
    """Make the tables, or migrate them. Several computers may try at once."""
    if link.dialect.name == "postgresql":
        link.execute(sql.select(sql.func.pg_advisory_xact_lock(_LOCK)))
    revision = revision_of(link, label)
    if not revision:  # the same as migrating, without Alembic's time to import
        schema.metadata.create_all(link)
        link.execute(schema.revisions.insert().values(version_num=str(schema.REVISION)))
    elif revision < schema.REVISION:
        migrate(link)


def migrate(link: sql.Connection) -> None:
    """Run the migrations that the database lacks."""
    from alembic import command, config

    settings = config.Config(attributes={"link": link})
    settings.set_main_option("script_location", _MIGRATIONS)
    command.upgrade(settings, "head")
