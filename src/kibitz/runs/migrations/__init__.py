"""Alembic's migrations, numbered from 1. `runs/revisions.py` runs them."""
