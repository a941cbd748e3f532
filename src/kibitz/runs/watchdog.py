"""Notices when one call inside a worker never returns.

A thread samples the main thread's stack, so the watched code pays nothing. A call that outlives
its limit gets `Stuck` raised inside it. If that cannot reach it, or the thread itself cannot run,
`faulthandler` prints the stack and ends the process.
"""

import contextlib
import ctypes
import faulthandler
import math
import sys
import threading
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from types import CodeType, FrameType

_INTERVAL, _ALERT_INTERVAL = 0.05, 0.002
_GRACE = 1.0

# A hang that has been seen once is cut short the next time, or a common one would take hours.
# The call must then have run this long, and this many times longer than any that did return.
_REPEAT_CPU, _REPEAT_WALL, _REPEAT_FACTOR, _REPEAT_SAMPLES = 0.03, 0.25, 20, 4


class Stuck(BaseException):
    """Raised inside a call that has run for too long."""


@dataclass
class _Call:
    """A watched call that is under way."""

    limit: float
    frames: list[FrameType]
    """From the call inward, the frames that every sample has held."""
    began: float = field(default_factory=time.monotonic)
    began_cpu: float = field(default_factory=time.process_time)
    samples: int = 0
    waited: float = 0.0
    """Time as the samples saw it, which leaves out a sleep of the whole machine."""
    lines: dict[int, set[int]] = field(default_factory=dict)
    interrupted: float | None = None


@dataclass(frozen=True)
class Hang:
    """Where a stuck call was: its frames as (code, line), and the lines seen in the last."""

    stack: list[tuple[CodeType, int]]
    lines: set[int]


class Watchdog:
    """Watches the main thread of this process."""

    def __init__(self) -> None:
        self.last_hang = Hang([], set())
        self.wasted = 0.0
        """Seconds spent waiting on stuck calls."""
        self._limits: Mapping[CodeType, float] = {}
        self._call: _Call | None = None
        self._known: set[CodeType] = set()
        self._slowest = 0.0
        self._lock = threading.Lock()
        self._thread: threading.Thread | None = None

    @contextlib.contextmanager
    def watching(self, limits: Mapping[CodeType, float]) -> Iterator[None]:
        """Within the block, a call of any of these functions has that many seconds."""
        if self._thread is None:
            self._thread = threading.Thread(target=self._watch, daemon=True)
            self._thread.start()
        self._limits = limits
        self._arm()
        try:
            yield
        finally:
            with self._lock:
                self._limits, self._call = {}, None
                faulthandler.cancel_dump_traceback_later()

    def _arm(self) -> None:
        self._armed = time.monotonic()
        faulthandler.dump_traceback_later(
            min(self._limits.values()) + 2 * _GRACE, file=2, exit=True
        )

    def _watch(self) -> None:
        while True:
            interval = _ALERT_INTERVAL if self._known else _INTERVAL
            time.sleep(interval)
            with self._lock:
                if self._limits:
                    self._sample()

    def _sample(self) -> None:
        now, frames, call = time.monotonic(), self._watched_frames(), self._call
        if now - self._armed > _GRACE / 2:
            self._arm()
        if call and not (frames and frames[0] is call.frames[0]):
            if call.interrupted is None and call.samples >= _REPEAT_SAMPLES:
                self._slowest = max(self._slowest, call.waited)
            call = self._call = None
        if not frames:
            return
        if call is None:
            call = self._call = _Call(self._limits[frames[0].f_code], frames)
        call.frames = [new for new, old in zip(frames, call.frames, strict=False) if new is old]
        for depth, frame in enumerate(call.frames):
            call.lines.setdefault(depth, set()).add(frame.f_lineno or 0)
        call.samples += 1
        call.waited += min(now - call.began, _GRACE)
        call.began = now
        if call.interrupted is not None:
            if now - call.interrupted > _GRACE:
                self._armed = math.inf
                faulthandler.dump_traceback_later(0.001, file=2, exit=True)
        elif call.waited > call.limit or self._is_repeat(call):
            self._interrupt(call, now)

    def _watched_frames(self) -> list[FrameType]:
        """The main thread's stack, from the watched call with the shortest limit inward."""
        frame: FrameType | None = sys._current_frames().get(threading.main_thread().ident or 0)
        stack: list[FrameType] = []
        while frame:
            stack.insert(0, frame)
            frame = frame.f_back
        watched = [depth for depth, frame in enumerate(stack) if frame.f_code in self._limits]
        start = min(watched, key=lambda depth: self._limits[stack[depth].f_code], default=None)
        return [] if start is None else stack[start:]

    def _is_repeat(self, call: _Call) -> bool:
        if call.frames[-1].f_code not in self._known or call.samples < _REPEAT_SAMPLES:
            return False
        busy = time.process_time() - call.began_cpu > _REPEAT_CPU
        return (busy or call.waited > _REPEAT_WALL) and call.waited > _REPEAT_FACTOR * self._slowest

    def _interrupt(self, call: _Call, now: float) -> None:
        stack = [(frame.f_code, frame.f_lineno or 0) for frame in call.frames]
        self.last_hang = Hang(stack, call.lines[len(stack) - 1])
        self._known.add(stack[-1][0])
        self.wasted += call.waited
        call.interrupted = now
        thread = ctypes.c_ulong(threading.main_thread().ident or 0)
        ctypes.pythonapi.PyThreadState_SetAsyncExc(thread, ctypes.py_object(Stuck))


WATCHDOG = Watchdog()
