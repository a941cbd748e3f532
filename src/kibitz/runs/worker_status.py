"""The files through which a worker and its parent see each other while a call is under way."""

import ctypes
import json
import math
import mmap
from pathlib import Path
from typing import Any, BinaryIO, Self

GAUGES_FILE, JOURNAL_FILE, STDERR_FILE = "gauges", "journal", "stderr"


class Gauges(ctypes.Structure):
    """Numbers in memory that both processes share. The parent writes the last two."""

    _fields_ = (
        ("progress", ctypes.c_int64 * 2),  # the first item being worked on or -1, and how many
        ("deadline", ctypes.c_double),  # the time on `clock` at which the worker is to be ended
        ("pid", ctypes.c_int64),
        ("megabytes", ctypes.c_int64),  # its limit on memory
        ("clock", ctypes.c_double),  # `ProcessWatch.read`
        ("waiting", ctypes.c_double),  # `ProcessWatch.waiting`
    )

    def __init__(self) -> None:
        super().__init__(progress=(-1, 1), deadline=math.inf)

    @classmethod
    def shared(cls, folder: Path) -> Self:
        """Those in a worker's folder."""
        with (folder / GAUGES_FILE).open("r+b") as file:
            return cls.from_buffer(mmap.mmap(file.fileno(), 0))


class WorkerStatus:
    """What a worker tells its parent as it works, so that a crash can be traced to its game."""

    _journal: BinaryIO

    def __init__(self) -> None:
        self.in_worker, self.gauges = False, Gauges()
        self.progress = self.gauges.progress

    def attach(self, folder: Path) -> None:
        """Begin to use the files that the parent made."""
        self.in_worker, self.gauges = True, Gauges.shared(folder)
        self.progress = self.gauges.progress
        self._journal = (folder / JOURNAL_FILE).open("wb", buffering=0)

    def working_on(self, first: int | None, count: int = 1) -> None:
        """Say which items are being worked on, if any."""
        self.progress[:] = -1 if first is None else first, count

    def clear_journal(self) -> None:
        """Forget what was written."""
        self._journal.seek(0)
        self._journal.truncate()

    def write_journal(self, entry: Any) -> None:
        """Leave JSON data for the parent to read if this process dies."""
        self._journal.write(json.dumps(entry).encode() + b"\n")


WORKER_STATUS = WorkerStatus()
