"""Clocks for limits that end in an error. A busy or suspended computer does not run them down."""

import contextlib
import math
import sys
import time
from pathlib import Path

import psutil

TICK_SECONDS = 0.05
"""How often a `ProcessWatch` is meant to be read."""

_LONGEST_TICK = 0.25
_RECOUNT_SECONDS = 1.0  # finding a process's children means reading the list of all processes

# Without Linux's list of threads, a sleeping process looks like one that waits for a core. Its time
# then counts at this rate while no core is free, so that a wait without end is still noticed.
_CROWDED_RATE = 0.05


class Stopwatch:
    """Counts time as it is read. A longer gap between readings than `longest` was a suspension."""

    def __init__(self, longest: float = _LONGEST_TICK) -> None:
        self._longest, self._seconds, self._last = longest, 0.0, time.monotonic()

    def read(self) -> float:
        """The seconds so far."""
        before, self._last = self._last, time.monotonic()
        self._seconds += min(self._last - before, self._longest)
        return self._seconds


class ProcessWatch:
    """Counts the time in which a process or its children worked, or slept of their own accord."""

    def __init__(self, pid: int) -> None:
        self.waiting = 0.0
        """The part of the time in which the process did no work itself."""
        self._pid, self._seconds = pid, 0.0
        self._family: list[psutil.Process] = []
        with contextlib.suppress(psutil.Error, OSError):
            self._family = [psutil.Process(pid)]
        self._counted = -math.inf
        self._work: dict[int, float] = {}
        self._idle = 0.0
        self._last = time.monotonic()

    def read(self) -> float:
        """The seconds so far. Those of a long gap between two readings are mostly left out."""
        before, self._last = self._last, time.monotonic()
        passed = max(self._last - before, 1e-9)
        work, free = self._new_work(), self._new_idle_time() / passed
        share = min(1.0, sum(work.values()) / passed)
        if share < 0.5:
            self._find_children()
            share += (1 - share) * self._chance_of_sleep(free)
        step = min(passed, _LONGEST_TICK)
        self._seconds += step * share
        self.waiting += step * max(0.0, share - work.get(self._pid, 0.0) / passed)
        return self._seconds

    def memory(self, with_children: bool) -> int:
        """The bytes of the computer's memory that it holds."""
        if with_children:
            self._find_children()
        total = 0
        for process in self._family if with_children else self._family[:1]:
            with contextlib.suppress(psutil.Error, OSError):
                total += process.memory_info().rss
        return total

    def _find_children(self) -> None:
        if self._family and time.monotonic() - self._counted > _RECOUNT_SECONDS:
            with contextlib.suppress(psutil.Error, OSError):
                self._family[1:] = self._family[0].children(recursive=True)
            self._counted = time.monotonic()

    def _new_work(self) -> dict[int, float]:
        """Each process's processor time since the last reading."""
        before, self._work = self._work, {}
        for process in self._family:
            with contextlib.suppress(psutil.Error, OSError):
                self._work[process.pid] = sum(process.cpu_times()[:2])
        return {pid: max(0.0, now - before.get(pid, now)) for pid, now in self._work.items()}

    def _new_idle_time(self) -> float:
        """How long cores have stood idle since the last reading, where that is needed."""
        before, self._idle = self._idle, 0.0 if _LISTS_THREADS else psutil.cpu_times().idle
        return self._idle - before

    def _chance_of_sleep(self, free_cores: float) -> float:
        """Whether none of them wants a core, as a number from 0 to 1."""
        if _LISTS_THREADS:
            return float(all(_is_asleep(process.pid) for process in self._family))
        for process in self._family:
            with contextlib.suppress(psutil.Error, OSError):
                if process.status() == psutil.STATUS_STOPPED:
                    return 0.0
        return min(1.0, max(free_cores, _CROWDED_RATE))


_LISTS_THREADS = sys.platform == "linux"


def _is_asleep(pid: int) -> bool:
    """On Linux: whether no thread of it is ready to run, waiting for a disk, or stopped."""
    with contextlib.suppress(OSError):
        for thread in Path(f"/proc/{pid}/task").iterdir():
            with contextlib.suppress(OSError):
                state = (thread / "stat").read_bytes().rpartition(b") ")[2][:1]
                if state in (b"R", b"D", b"T", b"t"):
                    return False
    return True
