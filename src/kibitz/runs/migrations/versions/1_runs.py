"""The first revision. It has no steps, since a new database gets its tables from `schema.py`."""

revision, down_revision = "1", None
