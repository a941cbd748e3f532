"""The files through which a worker and its parent see each other while a call is under way."""

import json
import math
import mmap
from pathlib import Path
from typing import Any, BinaryIO

CELLS_FILE, JOURNAL_FILE, STDERR_FILE = "cells", "journal", "stderr"

PID, MEMORY, DEADLINE, CLOCK, WAITING = range(5)
"""The gauges. The worker writes its process's id, its limit in megabytes, and the time on `CLOCK`
at which it is to be ended. The parent writes `CLOCK` and `WAITING` from its `ProcessWatch`."""

_PROGRESS_BYTES, _GAUGE_BYTES = 2 * 8, 5 * 8


class WorkerStatus:
    """What a job leaves for the parent to read if the worker dies, and the gauges."""

    _journal: BinaryIO

    def __init__(self) -> None:
        self.in_worker = False
        self._view(bytearray(_PROGRESS_BYTES + _GAUGE_BYTES))
        self.progress[0], self.progress[1], self.gauges[DEADLINE] = -1, 1, math.inf

    def create(self, folder: Path) -> None:
        """In the parent: make the files."""
        (folder / CELLS_FILE).write_bytes(self._cells)
        for name in (JOURNAL_FILE, STDERR_FILE):
            (folder / name).write_bytes(b"")
        self._map(folder)

    def open(self, folder: Path) -> None:
        """In the worker: attach to the files that the parent made."""
        self.in_worker = True
        self._map(folder)
        self._journal = (folder / JOURNAL_FILE).open("wb", buffering=0)

    def close(self) -> None:
        """Let go of the file, which Windows cannot delete until then. The numbers stay."""
        self._view(bytearray(self._cells))

    def working_on(self, first: int | None, count: int = 1) -> None:
        """Say which items are in hand, if any."""
        self.progress[0], self.progress[1] = -1 if first is None else first, count

    def clear_journal(self) -> None:
        """Empty the journal."""
        self._journal.seek(0)
        self._journal.truncate()

    def write_journal(self, entry: Any) -> None:
        """Add JSON data to the journal, at once."""
        self._journal.write(json.dumps(entry).encode() + b"\n")

    def _map(self, folder: Path) -> None:
        with (folder / CELLS_FILE).open("r+b") as file:
            self._view(mmap.mmap(file.fileno(), 0))

    def _view(self, cells: Any) -> None:
        self._cells = memoryview(cells)
        self.progress: Any = self._cells[:_PROGRESS_BYTES].cast("q")
        """The first item in hand, and how many are in hand with it."""
        self.gauges: Any = self._cells[_PROGRESS_BYTES:].cast("d")


WORKER_STATUS = WorkerStatus()
