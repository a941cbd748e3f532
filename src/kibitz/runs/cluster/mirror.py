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
from dataclasses import replace
from pathlib import Path
from typing import Any

from kibitz.game.errors import InputError
from kibitz.runs.calls import Call
from kibitz.runs.cluster.uploads import MIRROR, Upload, escaped
from kibitz.runs.resuming import version
from kibitz.runs.workers import POLL_SECONDS, Worker, WorkerLostError

_IDLE_SECONDS = 20.0
"""A run's files and processes go after this long without a task. No client need say goodbye."""

_lock = threading.Lock()
_mirrors: dict[str, "_Mirror"] = {}


class _UnfitError(Exception):
    """This computer would not play the games that the client's would."""


@functools.cache
def build() -> str:
    """What must be the same on two computers for a seed to give the same game."""
    package = Path(__file__).parents[2]
    texts = sorted(file.read_bytes().replace(b"\r\n", b"\n") for file in package.rglob("*.py"))
    digest = hashlib.sha256(b"".join(texts)).hexdigest()[:8]
    return f"Kibitz {version()} ({digest}) on Python {sys.version_info[0]}.{sys.version_info[1]}"


class _Mirror:
    """One run's mirror and processes."""

    def __init__(self, upload: Upload) -> None:
        self._folder = tempfile.TemporaryDirectory(prefix="kibitz-", ignore_cleanup_errors=True)
        self.root = Path(self._folder.name).resolve()
        self.upload = replace(upload, files={})
        self.idle: list[Worker] = []
        self.guests, self.last_used = 0, time.monotonic()
        (self.root / upload.cwd).mkdir(parents=True, exist_ok=True)
        for name, (contents, mode) in upload.files.items():
            (path := self.root / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(zlib.decompress(contents))
            path.chmod(0o600 | mode & 0o100)

    def answer(self, wanted_build: str, call: str, more: list[Any]) -> dict[str, Any]:
        with _lock:
            process = self.idle.pop() if self.idle else None
        try:
            process = process or self._greeted(wanted_build)
            return {"result": self._call(process, call, more)}
        except WorkerLostError as loss:
            items = loss.items and [loss.items.start, loss.items.stop]
            details = loss.journal, loss.stderr, loss.hung, loss.memory
            return {"lost": [loss.exit_code, items, *details]}
        except InputError as error:
            return {"refused": str(error)}
        finally:
            self.idle.extend(filter(None, [process]))

    def close(self) -> None:
        for process in self.idle:
            process.close()
        self._folder.cleanup()

    def _greeted(self, wanted: str) -> Worker:
        own = [entry for entry in sys.path if Path(entry).resolve() != Path.cwd()]
        mirrored = [str(self.root / entry) for entry in self.upload.path]
        cwd, megabytes = self.root / self.upload.cwd, self.upload.megabytes
        process = Worker(cwd=cwd, path=mirrored + own, megabytes=megabytes)
        try:
            _require_build(process.call(build), wanted)  # it may have been upgraded
            if self._call(process, self.upload.greeting, []) != self.upload.answer:
                raise _UnfitError("it loads other rules. Install the same game there.")
        except BaseException as error:
            process.close()
            if isinstance(error, InputError):
                cause = str(error).replace(str(self.root), "")
                raise _UnfitError(f"it cannot load the game. {cause}") from None
            raise
        return process

    def _call(self, process: Worker, call: str, more: list[Any]) -> Any:
        function, arguments = json.loads(call.replace(MIRROR, escaped(str(self.root))))
        future = process.send(Call(function, [*arguments, *more]))
        while not wait([future], POLL_SECONDS).done:
            if _is_unwanted():
                process.abandon()
        return future.result()


def _dask_worker() -> Any:
    from distributed import get_worker  # not at the top: worker processes import this file too

    return get_worker()


def _is_unwanted() -> bool:
    """Whether the task in hand was cancelled. Dask cannot stop one that has begun."""
    worker = _dask_worker()
    task = worker.state.tasks.get(worker.get_current_task())
    return not task or task.state == "cancelled" or worker.status.name.startswith("clos")


def _require_build(own: str, wanted: str) -> None:
    if own != wanted:
        raise _UnfitError(f"it has {own}, and this computer has {wanted}. Install the same there.")


def _clear_out(run: str) -> None:
    mirror = _mirrors[run]
    while True:
        time.sleep(1)
        with _lock:
            if not mirror.guests and time.monotonic() - mirror.last_used > _IDLE_SECONDS:
                del _mirrors[run]
                break
    mirror.close()


def unpack(run: str, upload: Upload) -> bool:
    """A task: take in a run's files."""
    with _lock:
        if run not in _mirrors:
            _mirrors[run] = _Mirror(upload)
            threading.Thread(target=_clear_out, args=(run,), daemon=True).start()
    return True


def perform(wanted_build: str, *request: Any) -> str:
    """A task: make a call for a run, and answer in JSON.

    Every version of Kibitz must keep the first argument, and the answer "unfit".
    """
    worker = _dask_worker()
    try:
        _require_build(build(), wanted_build)
        return _perform(wanted_build, worker.address, *request)
    except _UnfitError as error:
        name = socket.gethostname() if worker.name == worker.address else worker.name
        return json.dumps({"unfit": [worker.address, f"{name} at {worker.address}", str(error)]})


def _perform(wanted: str, address: str, run: str, call: str, more: Any) -> str:
    with _lock:
        mirror = _mirrors.get(run)
        if not mirror:
            return json.dumps({"lacks": address})
        mirror.guests += 1
    try:
        reply = json.dumps(mirror.answer(wanted, call, more))
        return reply.replace(escaped(str(mirror.root)), MIRROR)
    finally:
        with _lock:
            mirror.guests, mirror.last_used = mirror.guests - 1, time.monotonic()
