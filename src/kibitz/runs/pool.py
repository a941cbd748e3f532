"""Worker processes, seen from the parent.

They are started afresh, not forked, and never import the parent's main script.
"""

import contextlib
import json
import os
import queue
import struct
import subprocess
import sys
import tempfile
import threading
import traceback
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from kibitz.rules.errors import InputError
from kibitz.rules.tracebacks import innermost, is_kibitz, place
from kibitz.runs.worker import BLACK_BOX, JOURNAL_FILE, PROGRESS_FILE, STDERR_FILE

POLL_SECONDS = 0.1
"""Waits are this short, because on Windows a long one does not hear Ctrl-C."""

OUTAGE_SECONDS = 180.0
"""A run waits this long for a database or a cluster that it has lost."""

_PROGRESS = struct.Struct("qq")
_START = (
    "import sys; folder, *sys.path[:] = sys.argv[1:]; del sys.argv[1:];"
    "from kibitz.runs.worker import main; main(folder)"
)


@dataclass
class WorkerLostError(Exception):
    """The worker's process ended in the middle of a call."""

    exit_code: int | None
    """None if a whole worker of a cluster died."""
    items: range | None
    """What it was working on, if its job had said."""
    journal: list[Any]
    stderr: str

    @property
    def hung(self) -> bool:
        """Whether its watchdog ended it."""
        return "Timeout (" in self.stderr


class _Courier:
    """A thread that makes calls in turn. Unlike an executor's, it holds up no program's exit."""

    def __init__(self) -> None:
        self._calls: queue.SimpleQueue[Any] = queue.SimpleQueue()
        threading.Thread(target=self._run, daemon=True).start()

    def submit(self, function: Callable[..., Any], *arguments: Any) -> Future[Any]:
        future: Future[Any] = Future()
        future.set_running_or_notify_cancel()
        self._calls.put((future, function, arguments))
        return future

    def shutdown(self) -> None:
        self._calls.put(None)

    def _run(self) -> None:
        for future, function, arguments in iter(self._calls.get, None):
            try:
                result = function(*arguments)
            except Exception as error:
                future.set_exception(error)
            else:
                future.set_result(result)


class Worker:
    """One process, which is replaced whenever it is lost.

    Python's string hashes, and so the order of its sets, are fixed by `hash_seed`. Its folder
    and its `sys.path` are this process's unless they are given.
    """

    def __init__(
        self, hash_seed: int = 0, cwd: Path | None = None, path: list[str] | None = None
    ) -> None:
        self._hash_seed, self._cwd, self._path = hash_seed, cwd, path
        self._folder = tempfile.TemporaryDirectory(prefix="kibitz-", ignore_cleanup_errors=True)
        self._thread = _Courier()
        self._process = self._start()

    def submit(self, function: str, **arguments: Any) -> Future[Any]:
        """Call `module:function` in the worker. Arguments and result are JSON data."""
        if self._process.poll() is not None:
            self._process = self._start()
        request = json.dumps({"function": function, "arguments": arguments}).encode()
        return self._thread.submit(_exchange, self._process, self._black_box, request)

    def call(self, function: str, **arguments: Any) -> Any:
        """`submit`, and wait for the result."""
        return result_of(self.submit(function, **arguments))

    def abandon(self) -> None:
        """End the process and whatever it is doing. The next call starts another."""
        self._process.kill()
        self._process.wait()
        self._thread.submit(_close_pipes, self._process).result()

    def close(self) -> None:
        """End the process for good."""
        self.abandon()
        self._thread.shutdown()
        self._folder.cleanup()

    def _start(self) -> subprocess.Popen[bytes]:
        # New files, since on Windows a killed process may keep the old ones mapped for a while.
        folder = self._black_box = Path(tempfile.mkdtemp(dir=self._folder.name))
        (folder / PROGRESS_FILE).write_bytes(_PROGRESS.pack(-1, 1))
        (folder / JOURNAL_FILE).write_bytes(b"")
        settings = {"PYTHONHASHSEED": str(self._hash_seed), "OPENBLAS_NUM_THREADS": "1"}
        with (folder / STDERR_FILE).open("wb") as stderr:
            return subprocess.Popen(
                [sys.executable, "-c", _START, str(folder), *map(str, self._path or sys.path)],
                cwd=self._cwd,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=stderr,
                env=os.environ | settings,
                # A group of its own, so that Ctrl-C reaches only the parent.
                start_new_session=True,
                creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
            )


def result_of(future: Future[Any]) -> Any:
    """Wait for it, in a way that Ctrl-C can end."""
    while not wait([future], POLL_SECONDS).done:
        pass
    return future.result()


def _exchange(process: subprocess.Popen[bytes], folder: Path, request: bytes) -> Any:
    assert process.stdin and process.stdout
    with contextlib.suppress(OSError):
        process.stdin.write(request + b"\n")
        process.stdin.flush()
    line = process.stdout.readline()
    if not line.endswith(b"\n"):
        raise _wreckage(process, folder)
    reply = json.loads(line)
    if "refused" in reply:
        raise InputError(reply["refused"])
    if "failed" in reply:
        raise RuntimeError(f"Kibitz failed inside a worker:\n{reply['failed']}")
    return reply["result"]


def _wreckage(process: subprocess.Popen[bytes], folder: Path) -> WorkerLostError:
    exit_code = process.wait()
    _close_pipes(process)
    first, count = _PROGRESS.unpack((folder / PROGRESS_FILE).read_bytes())
    *entries, _ = (folder / JOURNAL_FILE).read_bytes().split(b"\n")
    return WorkerLostError(
        exit_code,
        range(first, first + count) if first >= 0 else None,
        [json.loads(entry) for entry in entries],
        (folder / STDERR_FILE).read_bytes()[-20_000:].decode(errors="replace"),
    )


def _close_pipes(process: subprocess.Popen[bytes]) -> None:
    for pipe in (process.stdin, process.stdout):
        with contextlib.suppress(OSError):
            assert pipe
            pipe.close()


def call_all(workers: list[Worker], function: str, **arguments: Any) -> list[Any]:
    """The results of one call in each worker, of those that survive it."""
    futures = [worker.submit(function, **arguments) for worker in workers]
    while wait(futures, POLL_SECONDS).not_done:
        pass
    lost = [f.exception() for f in futures if isinstance(f.exception(), WorkerLostError)]
    if len(lost) == len(futures):
        raise InputError(f"The workers died while loading your code: {lost[0]}")
    return [future.result() for future in futures if future.exception() not in lost]


def core_count() -> int:
    """How many cores this process may use."""
    usable = getattr(os, "sched_getaffinity", None)
    return len(usable(0)) if usable else os.cpu_count() or 1


@contextlib.contextmanager
def started(count: int, hash_seed: int = 0) -> Iterator[list[Worker]]:
    """That many workers, none of which outlives the block."""
    if BLACK_BOX.in_worker:  # each would load the same file, and start workers of its own
        frames = [f for f in traceback.extract_stack() if not is_kibitz(f.filename)]
        caller = innermost(frames)
        raise InputError(
            f"{place(caller.filename, caller.lineno) if caller else 'A file'}: this starts Kibitz "
            'while Kibitz is loading the file. Put it under `if __name__ == "__main__":`.'
        )
    with contextlib.ExitStack() as stack:
        yield [stack.enter_context(contextlib.closing(Worker(hash_seed))) for _ in range(count)]
