"""Run by Alembic, inside the transaction that `runs/database.py` has begun."""

from alembic import context

context.configure(connection=context.config.attributes["link"])
context.run_migrations()
