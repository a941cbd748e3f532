"""Run by Alembic, inside the transaction that `runs/revisions.py` was given."""

from alembic import context

context.configure(connection=context.config.attributes["connection"])
context.run_migrations()
