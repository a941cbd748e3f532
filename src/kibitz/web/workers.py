"""The dashboard's worker processes. A hang or a crash in one costs one request."""

import contextlib
import secrets
import threading
from collections import OrderedDict
from collections.abc import Callable, Iterator
from concurrent.futures import wait

from kibitz.game.errors import InputError
from kibitz.runs.calls import Arguments, T, call_of
from kibitz.runs.workers import Worker, WorkerLostError, started

_MOST_AT_ONCE, _MOST_KEPT = 4, 6
_LONGEST_SECONDS, _POLL_SECONDS = 600, 1.0


def call(worker: Worker, function: Callable[[*Arguments], T], *arguments: *Arguments) -> T:
    """The result of a function in a worker, or an InputError that says how the worker was lost."""
    future = worker.send(sent := call_of(function, *arguments))
    began = worker.seconds  # which stands still while the computer is busy or suspended
    while not wait([future], _POLL_SECONDS).done:
        if worker.seconds - began > _LONGEST_SECONDS:
            worker.abandon()
            raise InputError(f"There was no answer in {_LONGEST_SECONDS // 60} minutes.")
    try:
        return sent.result(future.result())
    except WorkerLostError as loss:
        raise InputError(f"{loss.explanation} `kibitz playtest` can tell more.") from None


class Workers:
    """A worker lives for one request, so that it has today's rules, or is kept for one tab."""

    def __init__(self) -> None:
        self.turn = threading.BoundedSemaphore(_MOST_AT_ONCE)
        """Held by whatever starts a worker for one request."""
        self._kept: OrderedDict[str, tuple[Worker, threading.Lock]] = OrderedDict()
        self._lock = threading.Lock()

    def once(self, function: Callable[[*Arguments], T], *arguments: *Arguments) -> T:
        """Call a function in a new worker."""
        with self.turn, started(1) as (worker,):
            return call(worker, function, *arguments)

    def keep(self) -> str:
        """Start a worker, in place of the one longest unused if need be. Returns its key."""
        key = secrets.token_urlsafe(12)
        with self._lock:
            self._kept[key] = Worker(), threading.Lock()
            surplus = [*self._kept][:-_MOST_KEPT]
        for old in surplus:
            self.release(old)
        return key

    @contextlib.contextmanager
    def kept(self, key: str) -> Iterator[Worker]:
        """A kept worker, for one call at a time."""
        with self._lock:
            if key not in self._kept:
                raise InputError("This game has been closed. Reload the page to start another.")
            self._kept.move_to_end(key)
            worker, busy = self._kept[key]
        if not busy.acquire(blocking=False):
            raise InputError("The last move is still being made.")
        try:
            yield worker
        finally:
            busy.release()

    def release(self, key: str) -> None:
        """End a kept worker, whatever it is doing."""
        with self._lock:
            found = self._kept.pop(key, None)
        if found:
            found[0].close()

    def close(self) -> None:
        """End them all."""
        for key in [*self._kept]:
            self.release(key)
