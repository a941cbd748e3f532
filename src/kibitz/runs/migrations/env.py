"""Run by Alembic, inside the transaction that `runs/revisions.py` was given."""

from alembic import context

context.configure(connection=context.config.attributes["link"])
context.run_migrations()
