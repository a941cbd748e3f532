"""The rows of `schema.py`'s tables as Python sees them. This module needs no SQLAlchemy."""

from datetime import datetime
from typing import Any, TypedDict

from kibitz.game.data import Model


class Plan(TypedDict):
    """All that bears on a run's results, apart from the rules."""

    options: dict[str, Any]
    kibitz: str
    """The version that started the run."""


class StoredRun(Model, frozen=True):
    """A row of `runs`."""

    id: int
    name: str | None
    kind: str
    subject: str
    digest: str
    status: str
    created: datetime
    updated: datetime
    progress: dict[str, Any] | None
    plan: Plan
    numbers: dict[str, Any] = {}
    summary: dict[str, Any] | None = None


class StoredBatch(Model, frozen=True):
    """A row of `batches`."""

    run: int
    stage: int
    start: int
    stop: int
    serial: int
    seconds: float
    data: Any

    @property
    def items(self) -> range:
        """The numbers of its games or deals."""
        return range(self.start, self.stop)
