"""One worker process, seen from the parent, which ends it if it hangs or takes too much memory."""

import contextlib
import json
import os
import subprocess
import threading
from dataclasses import dataclass
from pathlib import Path
from traceback import FrameSummary
from typing import Any

from kibitz.game.errors import InputError
from kibitz.game.tracebacks import is_kibitz, is_library, place
from kibitz.runs.last_stack import frames_in
from kibitz.runs.memory import MEGABYTE, exceeded
from kibitz.runs.stopwatch import ProcessWatch
from kibitz.runs.worker_status import (
    CLOCK,
    DEADLINE,
    JOURNAL_FILE,
    MEMORY,
    PID,
    STDERR_FILE,
    WAITING,
    WorkerStatus,
)

_DUMP_SECONDS = 2.0


@dataclass
class WorkerLostError(Exception):
    """The worker's process ended in the middle of a call."""

    exit_code: int | None
    """None if a whole worker of a cluster died."""
    items: range | None
    """What it was working on, if its job had said."""
    journal: list[Any]
    stderr: str
    hung: bool = False
    """Whether it was ended for a call that did not return."""
    memory: int = 0
    """If it was ended for its memory, the limit in megabytes."""

    @property
    def frames(self) -> list[FrameSummary]:
        """Where it was in the user's code, outermost first."""
        frames = [frame for frame in frames_in(self.stderr) if not is_kibitz(frame.filename)]
        while frames and is_library(frames[0].filename):
            del frames[0]
        while frames and is_library(frames[-1].filename):
            del frames[-1]
        return frames

    @property
    def explanation(self) -> str:
        """What happened and where, for the user."""
        frames = self.frames
        where = f"{place(frames[-1].filename, frames[-1].lineno)}: " if frames else ""
        if self.memory:
            return where + exceeded("The rules", self.memory)
        if self.hung:
            return f"{where}A call of the rules never returned."
        if self.exit_code is None:
            return self.stderr
        died = f"The game's process died, with exit code {self.exit_code}."
        return where + died if where else f"{died}\n{self.stderr[-1000:]}".strip()


class WorkerProcess:
    """A started process. One thread makes calls, while another keeps calling `inspect`."""

    def __init__(self, popen: subprocess.Popen[bytes], folder: Path, box: WorkerStatus) -> None:
        self.popen, self._folder, self._box = popen, folder, box
        self._watch: ProcessWatch | None = None
        self._busy, self._lock = False, threading.Lock()
        self._verdict: dict[str, Any] = {}
        self._printed = b""

    def exchange(self, request: bytes) -> Any:
        """Send a request, and wait for its result."""
        assert self.popen.stdin and self.popen.stdout
        self._watch = self._watch or self._greet()
        self._busy = True
        with contextlib.suppress(OSError):
            self.popen.stdin.write(request + b"\n")
            self.popen.stdin.flush()
        line = self.popen.stdout.readline()
        with self._lock:
            self._busy = False
        if self._verdict or not line.endswith(b"\n"):
            raise self._wreckage()
        reply = json.loads(line)
        if "refused" in reply:
            raise InputError(reply["refused"])
        if "failed" in reply:
            raise RuntimeError(f"Kibitz failed inside a worker:\n{reply['failed']}")
        return reply["result"]

    def inspect(self) -> float | None:
        """End it if it is over a limit. Returns the seconds used since last time, if it is busy."""
        with self._lock:
            if not (self._busy and self._watch) or self._verdict:
                return None
            gauges = self._box.gauges
            before, gauges[CLOCK] = gauges[CLOCK], self._watch.read()
            gauges[WAITING] = self._watch.waiting
            if self._watch.memory(with_children=False) > gauges[MEMORY] * MEGABYTE:
                self._stop(memory=int(gauges[MEMORY]))
            elif gauges[CLOCK] > gauges[DEADLINE]:
                self._stop(hung=True)
            return float(gauges[CLOCK] - before)

    def release(self) -> None:
        """Close the pipes and files of a process that has ended."""
        for pipe in (self.popen.stdin, self.popen.stdout, self.popen.stderr):
            with contextlib.suppress(OSError):
                assert pipe
                pipe.close()
        self._box.close()

    def _greet(self) -> ProcessWatch:
        """Read what Python printed as it started, up to the zero with which the worker begins."""
        assert self.popen.stderr
        while (chunk := os.read(self.popen.stderr.fileno(), 4096)).strip(b"\0"):
            self._printed += chunk
            if b"\0" in chunk:
                break
        # In a virtual environment on Windows, the process that was started is only a launcher.
        return ProcessWatch(int(self._box.gauges[PID]) or self.popen.pid)

    def _stop(self, **verdict: Any) -> None:
        """Reading this pipe makes the worker write its stack and end. See `last_stack.py`."""
        assert self.popen.stderr
        self._verdict = verdict
        reader = threading.Thread(target=self._read_stack, daemon=True)
        reader.start()
        reader.join(_DUMP_SECONDS)
        self.popen.kill()

    def _read_stack(self) -> None:
        assert self.popen.stderr
        with contextlib.suppress(OSError, ValueError):
            while chunk := os.read(self.popen.stderr.fileno(), 1 << 16):
                self._printed += chunk

    def _wreckage(self) -> WorkerLostError:
        exit_code = self.popen.wait()
        self.release()
        first, count = self._box.progress
        *entries, _ = (self._folder / JOURNAL_FILE).read_bytes().split(b"\n")
        printed = self._printed.replace(b"\0", b"")
        if not self._verdict:
            printed += (self._folder / STDERR_FILE).read_bytes()
        return WorkerLostError(
            exit_code,
            range(first, first + count) if first >= 0 else None,
            [json.loads(entry) for entry in entries],
            printed[-20_000:].decode(errors="replace"),
            **self._verdict,
        )
