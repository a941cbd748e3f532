"""One worker process, seen from the parent, which ends it if it hangs or takes too much memory.

It is started afresh, not forked, and never imports the parent's main script.
"""

import contextlib
import json
import math
import os
import queue
import subprocess
import sys
import threading
from concurrent.futures import Future
from pathlib import Path
from typing import Any

from kibitz.game.data import from_data, to_data
from kibitz.runs.calls import Call
from kibitz.runs.memory import MEGABYTE
from kibitz.runs.replies import Reply, WorkerLostError
from kibitz.runs.stopwatch import ProcessWatch
from kibitz.runs.worker_status import GAUGES_FILE, JOURNAL_FILE, STDERR_FILE, Gauges

_START = (
    "import sys; folder, *sys.path[:] = sys.argv[1:]; del sys.argv[1:];"
    "from kibitz.runs.worker_main import main; main(folder)"
)
_DUMP_SECONDS = 2.0


class WorkerProcess:
    """A process, and a thread that makes its calls in turn. Its owner keeps calling `inspect`."""

    def __init__(
        self, folder: Path, cwd: Path | None, path: list[str], env: dict[str, str]
    ) -> None:
        (folder / GAUGES_FILE).write_bytes(Gauges())
        (folder / JOURNAL_FILE).touch()
        (folder / STDERR_FILE).touch()
        self._folder, self._gauges = folder, Gauges.shared(folder)
        self.popen: Any = subprocess.Popen(
            [sys.executable, "-c", _START, str(folder), *map(str, path)],
            cwd=cwd,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env=os.environ | env,
            # A group of its own, so that Ctrl-C reaches only the parent.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        self._busy, self._deadline, self._lock = False, math.inf, threading.Lock()
        self._ended_for: dict[str, Any] = {}
        self._printed = b""
        self._calls: queue.SimpleQueue[tuple[Future[Any], str, float] | None] = queue.SimpleQueue()
        # An executor's thread would hold up the program's exit.
        self.thread = threading.Thread(target=self._make_calls, daemon=True)
        self.thread.start()

    def send(self, call: Call[Any], timeout: float) -> Future[Any]:
        """Add a call to the queue."""
        future: Future[Any] = Future()
        future.set_running_or_notify_cancel()
        self._calls.put((future, json.dumps(to_data(call)), timeout))
        return future

    def end(self) -> None:
        """Kill it. The thread then closes its pipes and files, and ends too."""
        self.popen.kill()
        self.popen.wait()
        self._calls.put(None)

    def inspect(self) -> float | None:
        """End it if it is over a limit. Returns the seconds used since last time, if it is busy."""
        with self._lock:
            if not self._busy or self._ended_for:
                return None
            gauges: Any = self._gauges
            before, gauges.clock = gauges.clock, self._watch.read()
            gauges.waiting = self._watch.waiting
            if self._watch.memory(with_children=False) > gauges.megabytes * MEGABYTE:
                self._end_for(memory=gauges.megabytes)
            elif gauges.clock > min(gauges.deadline, self._deadline):
                self._end_for(hung=True)
            return float(gauges.clock - before)

    def _make_calls(self) -> None:
        self._read_stderr(until=b"\0")  # what Python printed as it started
        # In a virtual environment on Windows, the process that was started is only a launcher.
        self._watch = ProcessWatch(self._gauges.pid or self.popen.pid)
        for future, request, timeout in iter(self._calls.get, None):
            try:
                result = self._exchange(request, timeout)
            except Exception as error:
                future.set_exception(error)
            else:
                future.set_result(result)
        for pipe in (self.popen.stdin, self.popen.stdout, self.popen.stderr):
            with contextlib.suppress(OSError):
                pipe.close()
        self._gauges = Gauges()  # Windows cannot delete a file that is mapped

    def _exchange(self, request: str, timeout: float) -> Any:
        self._deadline, self._busy = self._gauges.clock + timeout, True
        with contextlib.suppress(OSError):
            self.popen.stdin.write(request.encode() + b"\n")
            self.popen.stdin.flush()
        line = self.popen.stdout.readline()
        with self._lock:
            self._busy = False
        if self._ended_for or not line.endswith(b"\n"):
            raise self._loss()
        return from_data(json.loads(line), Reply).unwrap()

    def _end_for(self, **reason: Any) -> None:
        """Reading the pipe makes the worker write its stack and end. See `last_stack.py`."""
        self._ended_for = reason
        reader = threading.Thread(target=self._read_stderr, daemon=True)
        reader.start()
        reader.join(_DUMP_SECONDS)
        self.popen.kill()

    def _read_stderr(self, until: bytes = b"") -> None:
        with contextlib.suppress(OSError, ValueError):
            while chunk := os.read(self.popen.stderr.fileno(), 1 << 16):
                self._printed += chunk
                if until and until in chunk:
                    return

    def _loss(self) -> WorkerLostError:
        exit_code = self.popen.wait()
        *lines, _ = (self._folder / JOURNAL_FILE).read_bytes().split(b"\n")
        printed = self._printed.replace(b"\0", b"")
        if not self._ended_for:
            printed += (self._folder / STDERR_FILE).read_bytes()
        journal, stderr = [*map(json.loads, lines)], printed[-20_000:].decode(errors="replace")
        return WorkerLostError(
            exit_code, self._gauges.progress[:], journal, stderr, **self._ended_for
        )
