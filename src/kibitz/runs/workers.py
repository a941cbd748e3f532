"""Workers: the processes on this computer in which a user's rules run."""

import contextlib
import math
import os
import sys
import tempfile
import threading
import traceback
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from pathlib import Path
from typing import Any

from kibitz.game.errors import InputError
from kibitz.game.tracebacks import innermost, is_kibitz, place
from kibitz.runs import memory
from kibitz.runs.calls import Arguments, Call, T, call_of
from kibitz.runs.replies import WorkerLostError as WorkerLostError
from kibitz.runs.stopwatch import TICK_SECONDS
from kibitz.runs.worker_process import WorkerProcess
from kibitz.runs.worker_status import WORKER_STATUS

POLL_SECONDS = 0.1
"""Waits are this short, because on Windows a long one does not hear Ctrl-C."""

OUTAGE_SECONDS = 180.0
"""A run waits this long for a database or a cluster that it has lost."""


class Worker:
    """One process, which is replaced whenever it is lost.

    Python's string hashes, and so the order of its sets, are fixed by `hash_seed`. Its folder,
    its `sys.path` and its limit in `megabytes` are this process's unless they are given.
    """

    def __init__(
        self,
        hash_seed: int = 0,
        cwd: Path | None = None,
        path: list[str] | None = None,
        megabytes: int | None = None,
    ) -> None:
        self.seconds = 0.0
        """A clock that stands still while a busy or suspended computer holds the process up."""
        self._cwd, self._path = cwd, path
        self._env = {"PYTHONHASHSEED": str(hash_seed), "OPENBLAS_NUM_THREADS": "1"}
        self._env[memory.VARIABLE] = str(
            memory.chosen_megabytes() if megabytes is None else megabytes
        )
        self._folder = tempfile.TemporaryDirectory(prefix="kibitz-", ignore_cleanup_errors=True)
        self._process, self._closed = self._start(), threading.Event()
        threading.Thread(target=self._supervise, daemon=True).start()

    def send(self, call: Call[Any], timeout: float = math.inf) -> Future[Any]:
        """Begin a call, which counts as a hang after `timeout`. The future gives JSON data."""
        if self._process.popen.poll() is not None:
            self._process.end()
            self._process = self._start()
        return self._process.send(call, timeout)

    def call(
        self, function: Callable[[*Arguments], T], *arguments: *Arguments, timeout: float = math.inf
    ) -> T:
        """Call a function in the worker, and wait for its result."""
        call = call_of(function, *arguments)
        return call.result(result_of(self.send(call, timeout)))

    def abandon(self) -> None:
        """End the process and whatever it is doing. The next call starts another."""
        self._process.end()
        self._process.thread.join()

    def close(self) -> None:
        """End the process for good."""
        self.abandon()
        self._closed.set()
        self._folder.cleanup()

    def _start(self) -> WorkerProcess:
        # New files, since on Windows a killed process may keep the old ones mapped for a while.
        folder = Path(tempfile.mkdtemp(dir=self._folder.name))
        return WorkerProcess(folder, self._cwd, self._path or sys.path, self._env)

    def _supervise(self) -> None:
        while not self._closed.wait(TICK_SECONDS):
            used = self._process.inspect()
            self.seconds += TICK_SECONDS if used is None else used


def result_of(future: Future[Any]) -> Any:
    """Wait for it, in a way that Ctrl-C can end."""
    while not wait([future], POLL_SECONDS).done:
        pass
    return future.result()


def call_all(workers: list[Worker], call: Call[T]) -> T:
    """Make one call in each worker, and return the result from one that survives it."""
    futures = [worker.send(call) for worker in workers]
    while wait(futures, POLL_SECONDS).not_done:
        pass
    lost = [error for f in futures if isinstance(error := f.exception(), WorkerLostError)]
    if results := [each.result() for each in futures if each.exception() not in lost]:
        return call.result(results[0])
    raise InputError(f"The workers died while loading your code. {lost[0].explanation}")


def core_count() -> int:
    """How many cores this process may use."""
    usable = getattr(os, "sched_getaffinity", None)
    return len(usable(0)) if usable else os.cpu_count() or 1


@contextlib.contextmanager
def started(count: int, hash_seed: int = 0) -> Iterator[list[Worker]]:
    """That many workers, none of which outlives the block."""
    if WORKER_STATUS.in_worker:  # each would load the same file, and start workers of its own
        caller = innermost([f for f in traceback.extract_stack() if not is_kibitz(f.filename)])
        raise InputError(
            f"{place(caller.filename, caller.lineno) if caller else 'A file'}: this starts Kibitz "
            'while Kibitz is loading the file. Put it under `if __name__ == "__main__":`.'
        )
    with contextlib.ExitStack() as stack:
        yield [stack.enter_context(contextlib.closing(Worker(hash_seed))) for _ in range(count)]
