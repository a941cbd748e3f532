"""Notices when one call inside a worker never returns.

A thread samples the main thread's stack, so the watched code pays nothing. A call that outlives
its limit gets `Stuck` raised inside it. If that cannot reach it, or the thread itself cannot run,
the parent ends the process. A call's time is what it spent working, or waiting of its own accord.
"""

import contextlib
import ctypes
import math
import sys
import threading
import time
import traceback
from collections import Counter, deque
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import takewhile
from types import CodeType, FrameType
from typing import NamedTuple

from kibitz.game.pauses import PAUSES
from kibitz.runs.worker_status import WORKER_STATUS

_INTERVAL, _INTERVAL_AFTER_A_HANG = 0.05, 0.002
_GRACE = 1.0  # the seconds that an interrupted call has to end in

# A hang that recurs gets a third of the time at each repeat, or a common one would take hours.
# It never gets less than this much processor time, or this much waiting, or this many times as
# long as any call that was seen to return.
_REPEAT_CPU, _REPEAT_WALL, _REPEAT_FACTOR = 0.03, 0.25, 20
_FEWEST_SAMPLES, _KEPT_SAMPLES = 4, 40

Stack = list[tuple[FrameType, int]]
"""Frames and their lines, outermost first."""


class Stuck(BaseException):
    """Raised inside a call that has run for too long."""


@dataclass(frozen=True)
class Hang:
    """Where a stuck call was: its frames as (code, line), and the lines seen in the last."""

    stack: list[tuple[CodeType, int]]
    lines: set[int]


class _Reading(NamedTuple):
    """The clocks at one sample."""

    wall: float
    working: float
    waiting: float

    @classmethod
    def take(cls) -> "_Reading":
        """Only the watchdog's thread may call this, since the caller's own work is left out."""
        working = time.process_time() - time.thread_time()
        return cls(time.monotonic(), working, WORKER_STATUS.gauges.waiting)

    def since(self, then: "_Reading") -> float:
        used = self.working - then.working + self.waiting - then.waiting
        return min(used, self.wall - then.wall)


@dataclass
class _Call:
    """A watched call that is under way."""

    frame: FrameType
    began: _Reading
    samples: deque[Stack] = field(default_factory=lambda: deque(maxlen=_KEPT_SAMPLES))
    waited: float = 0.0
    interrupted: _Reading | None = None

    def place(self) -> Hang:
        """The frames that the later samples all hold. Earlier ones may precede the trouble."""
        recent = list(self.samples)[len(self.samples) // 2 :]
        levels = zip(*recent, strict=False)
        held = list(takewhile(lambda level: len({frame for frame, _ in level}) == 1, levels))
        stack = [(frame.f_code, line) for *_, (frame, line) in held]
        return Hang(stack, {line for _, line in held[-1]})


class Watchdog:
    """Watches the main thread of this process."""

    def __init__(self) -> None:
        self.last_hang = Hang([], set())
        self.wasted = 0.0
        """Seconds spent waiting on stuck calls."""
        self._limits: Mapping[CodeType, float] = {}
        self._hasty = False
        self._calls: dict[float, _Call] = {}  # for each limit, the outermost call that has it
        self._hangs: Counter[tuple[CodeType, int]] = Counter()  # by line
        self._slowest = 0.0
        self._pauses = 0
        self._lock = threading.Lock()
        self._thread: threading.Thread | None = None

    @contextlib.contextmanager
    def watching(self, limits: Mapping[CodeType, float], hasty: bool = False) -> Iterator[None]:
        """Within the block, a call of any of these functions has that many seconds.

        If `hasty`, a call that is stuck where another has been gets less.
        """
        if self._thread is None:
            self._thread = threading.Thread(target=self._watch, daemon=True)
            self._thread.start()
        with self._lock:
            self._limits, self._hasty = limits, hasty
            self._put_off_deadline()
        try:
            yield
        finally:
            with self._lock:
                self._limits, self._calls = {}, {}
                WORKER_STATUS.gauges.deadline = math.inf

    def _put_off_deadline(self) -> None:
        """Have the parent end the process if no sample follows, as in one long C call."""
        seconds = min(self._limits.values()) + 2 * _GRACE
        WORKER_STATUS.gauges.deadline = WORKER_STATUS.gauges.clock + seconds

    def _watch(self) -> None:
        while True:
            time.sleep(_INTERVAL_AFTER_A_HANG if self._hangs else _INTERVAL)
            with self._lock:
                if self._limits:
                    self._sample(_Reading.take())

    def _sample(self, now: _Reading) -> None:
        if self._pauses != PAUSES.count:  # a game's loop has asked a question, which ends a call
            self._pauses, self._calls = PAUSES.count, {}
        stack, earlier, self._calls = main_stack(), self._calls, {}
        for depth, (frame, _) in enumerate(stack):
            limit = self._limits.get(frame.f_code)
            if limit and limit not in self._calls:
                same = limit in earlier and earlier[limit].frame is frame
                call = self._calls[limit] = earlier.pop(limit) if same else _Call(frame, now)
                call.samples.append(stack[depth:])
                call.waited = now.since(call.began)
        shortest = min(self._limits.values())
        ended = earlier.get(shortest)
        if ended and ended.interrupted is None and len(ended.samples) > 2:
            self._slowest = max(self._slowest, ended.waited)
        for limit, call in self._calls.items():
            if call.interrupted is not None:
                if now.since(call.interrupted) > _GRACE:
                    WORKER_STATUS.gauges.deadline = 0.0
                    return
            elif call.waited > limit or (limit == shortest and self._is_repeat(call, limit, now)):
                self._interrupt(call, now)
                break
        self._put_off_deadline()

    def _is_repeat(self, call: _Call, limit: float, now: _Reading) -> bool:
        if not (self._hasty and self._hangs) or len(call.samples) < _FEWEST_SAMPLES:
            return False
        place = call.place()
        repeats = min(self._hangs[place.stack[-1][0], line] for line in place.lines)
        busy = now.working - call.began.working > _REPEAT_CPU
        floor = max(_REPEAT_FACTOR * self._slowest, 0 if busy else _REPEAT_WALL)
        return call.waited > max(limit / 3 ** min(repeats, 20), floor)

    def _interrupt(self, call: _Call, now: _Reading) -> None:
        hang = self.last_hang = call.place()
        self._hangs.update((hang.stack[-1][0], line) for line in hang.lines)
        self.wasted += call.waited
        call.interrupted = now
        for other in self._calls.values():  # a bot is not to blame for the rules' time
            other.began, other.waited = now, 0.0
        thread = ctypes.c_ulong(threading.main_thread().ident or 0)
        ctypes.pythonapi.PyThreadState_SetAsyncExc(thread, ctypes.py_object(Stuck))


def main_stack() -> Stack:
    """Where the main thread is just now."""
    innermost = sys._current_frames()[threading.main_thread().ident or 0]
    return [(frame, line or 0) for frame, line in traceback.walk_stack(innermost)][::-1]


WATCHDOG = Watchdog()
