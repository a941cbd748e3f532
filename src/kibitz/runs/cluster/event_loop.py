"""Keeps Dask out of sight: off the main thread, and out of the terminal."""

import asyncio
import contextlib
import logging
import threading
from collections.abc import Coroutine, Iterator
from concurrent.futures import Future
from typing import Any


class EventLoop:
    """An event loop in a thread, for Dask to live in."""

    def __init__(self) -> None:
        self._loop = asyncio.new_event_loop()
        self._loop.set_exception_handler(lambda loop, context: None)  # as in `dask_silenced`
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def start(self, work: Coroutine[Any, Any, Any]) -> Future[Any]:
        """Begin some work there."""
        return asyncio.run_coroutine_threadsafe(work, self._loop)

    def close(self) -> None:
        """End all that is still going on."""
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join(1)

    def _run(self) -> None:
        with asyncio.Runner(loop_factory=lambda: self._loop):
            self._loop.run_forever()


@contextlib.contextmanager
def dask_silenced() -> Iterator[None]:
    """It would log a traceback for each mishap that is dealt with here."""
    import distributed

    def drop(record: logging.LogRecord) -> bool:
        return False

    with contextlib.ExitStack() as stack:
        for handler in logging.getLogger(distributed.__name__).handlers:
            handler.addFilter(drop)
            stack.callback(handler.removeFilter, drop)
        yield
