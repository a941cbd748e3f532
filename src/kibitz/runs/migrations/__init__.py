"""Alembic's migrations. They are run when a command first writes to an older database."""
