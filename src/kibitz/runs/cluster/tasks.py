"""Inside a Dask worker: the tasks that clients send.

Rules never run in Dask's own process. Each run gets worker processes of its own, as it would at
home, so a crash or a hang gives the same finding, and no module is left over from another run.
"""

import functools
import hashlib
import json
import socket
import sys
import tempfile
import threading
import time
import zlib
from concurrent.futures import wait
from pathlib import Path
from typing import Any

from kibitz.game.data import from_data, replace, to_data
from kibitz.game.errors import InputError
from kibitz.runs.calls import Call
from kibitz.runs.cluster.uploads import WORKSPACE, Upload, escaped
from kibitz.runs.replies import Reply
from kibitz.runs.resuming import version
from kibitz.runs.workers import POLL_SECONDS, Worker

_IDLE_SECONDS = 20.0
"""A run's files and processes go after this long without a task. No client need say goodbye."""

_lock = threading.Lock()
_workspaces: dict[str, "_Workspace"] = {}


class TaskReply(Reply, frozen=True):
    """A worker process's reply, or why the Dask worker could not make the call."""

    needs_files: str | None = None
    """The address of a Dask worker that has not had the run's files."""
    unfit: tuple[str, str, str] | None = None
    """The address and name of one that must not be used, and why."""


class _UnfitError(Exception):
    """This computer would not play the games that the client's would."""


@functools.cache
def build() -> str:
    """What must be the same on two computers for a seed to give the same game."""
    package = Path(__file__).parents[2]
    texts = sorted(file.read_bytes().replace(b"\r\n", b"\n") for file in package.rglob("*.py"))
    digest = hashlib.sha256(b"".join(texts)).hexdigest()[:8]
    return f"Kibitz {version()} ({digest}) on Python {sys.version_info[0]}.{sys.version_info[1]}"


def unpack(run: str, upload: Upload) -> bool:
    """A task: take in a run's files."""
    with _lock:
        if run not in _workspaces:
            _workspaces[run] = _Workspace(run, upload)
    return True


def perform(wanted_build: str, run: str, call: str) -> str:
    """A task: make a call for a run. The call and its `TaskReply` are JSON.

    So that a worker of another version can be named, keep these arguments and the reply `unfit`.
    """
    worker = _dask_worker()
    try:
        _require_build(build(), wanted_build)
        with _lock:
            if not (workspace := _workspaces.get(run)):
                return json.dumps(to_data(TaskReply(needs_files=worker.address)))
            workspace.busy += 1
        return workspace.answer(call)
    except _UnfitError as error:
        name = socket.gethostname() if worker.name == worker.address else worker.name
        return json.dumps(to_data(TaskReply(unfit=(worker.address, str(name), str(error)))))


class _Workspace:
    """One run's copy of the client's files, and its worker processes."""

    def __init__(self, run: str, upload: Upload) -> None:
        self._folder = tempfile.TemporaryDirectory(prefix="kibitz-", ignore_cleanup_errors=True)
        self._root, self._upload = Path(self._folder.name).resolve(), replace(upload, files={})
        self._idle: list[Worker] = []
        self.busy, self._last_used = 0, time.monotonic()
        (self._root / upload.cwd).mkdir(parents=True, exist_ok=True)
        for name, (contents, mode) in upload.files.items():
            (path := self._root / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(zlib.decompress(contents))
            path.chmod(0o600 | mode & 0o100)
        threading.Thread(target=self._delete_when_idle, args=(run,), daemon=True).start()

    def answer(self, call: str) -> str:
        """Make a call that has been counted in `busy`."""
        try:
            reply = json.dumps(to_data(Reply.of(lambda: self._call_in_any(call))))
            return reply.replace(escaped(str(self._root)), WORKSPACE)
        finally:
            with _lock:
                self.busy, self._last_used = self.busy - 1, time.monotonic()

    def _call_in_any(self, call: str) -> Any:
        with _lock:
            process = self._idle.pop() if self._idle else None
        process = process or self._start_process()
        try:
            return self._call(process, call)
        finally:
            self._idle.append(process)

    def _start_process(self) -> Worker:
        upload, root = self._upload, self._root
        own = [entry for entry in sys.path if Path(entry).resolve() != Path.cwd()]
        path = [str(root / entry) for entry in upload.path] + own
        process = Worker(cwd=root / upload.cwd, path=path, megabytes=upload.megabytes)
        try:
            _require_build(process.call(build), build())  # Kibitz may have been upgraded
            if self._call(process, upload.check) != upload.expected:
                raise _UnfitError("it loads other rules. Install the same game there.")
        except BaseException as error:
            process.close()
            if isinstance(error, InputError):
                cause = str(error).replace(str(root), "")
                raise _UnfitError(f"it cannot load the game. {cause}") from None
            raise
        return process

    def _call(self, process: Worker, call: str) -> Any:
        data = json.loads(call.replace(WORKSPACE, escaped(str(self._root))))
        future = process.send(from_data(data, Call))
        while not wait([future], POLL_SECONDS).done:
            if _is_cancelled():
                process.abandon()
        return future.result()

    def _delete_when_idle(self, run: str) -> None:
        while True:
            time.sleep(1)
            with _lock:
                if not self.busy and time.monotonic() - self._last_used > _IDLE_SECONDS:
                    del _workspaces[run]
                    break
        for process in self._idle:
            process.close()
        self._folder.cleanup()


def _dask_worker() -> Any:
    from distributed import get_worker  # not at the top: worker processes import this file too

    return get_worker()


def _is_cancelled() -> bool:
    """Whether this thread's task is no longer wanted. Dask cannot stop one that has begun."""
    worker = _dask_worker()
    task = worker.state.tasks.get(worker.get_current_task())
    return not task or task.state == "cancelled" or worker.status.name.startswith("clos")


def _require_build(own: str, wanted: str) -> None:
    if own != wanted:
        raise _UnfitError(f"it has {own}, and this computer has {wanted}. Install the same there.")
