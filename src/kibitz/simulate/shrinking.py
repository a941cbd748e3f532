"""Makes the replay of a fault short."""

import contextlib
import time

from kibitz.formats.replays import Script
from kibitz.game.data import replace
from kibitz.runs.workers import Worker
from kibitz.simulate.faults import UNENDED, Fault
from kibitz.simulate.playback import follow
from kibitz.simulate.spec import GameSpec

_MOST_STEPS = 60_000
"""The budget, in steps played. It is not time, so the same fault gives the same replay."""

_SECONDS = 6.0
"""A second budget, which only slow rules, hangs and deaths reach."""

_STEPS_PER_ATTEMPT = 20
_FRESH_GAMES = 150
_LONGEST_LOOP = 24
_TRAP_SEEDS = (2, 3, 4)
_TRAP_ACTIONS = 1000


class _SpentError(Exception):
    pass


class Shrinker:
    """Searches for a shorter script that shows the same cause."""

    def __init__(self, worker: Worker, spec: GameSpec) -> None:
        self._worker, self._spec = worker, spec

    def shrink(self, fault: Fault, deadline: float) -> Fault | None:
        """The fault with a short script that was seen to show it. None if its own does not."""
        assert fault.script
        # The hasty attempts do not search on, and so call a slow game endless.
        self._cause = "endless" if fault.kind in UNENDED else fault.cause
        if not (confirmed := self._confirm(fault.script, self._cause, hasty=True)):
            return None
        self._best = confirmed
        self._steps_left = _MOST_STEPS
        self._deadline = min(deadline, time.monotonic() + _SECONDS)
        with contextlib.suppress(_SpentError):
            if fault.kind not in UNENDED:
                self._drop_the_imagined()
                if not fault.fatal:  # a dead worker does not tell what it played at random
                    self._try_fresh_games()
            if fault.kind not in UNENDED or self._cut_the_tail():
                self._cut_steps()
        best = self._confirm(self._script, fault.cause) or self._confirm(fault.script, fault.cause)
        return replace(best, message=fault.message) if best and fault.fatal else best

    @property
    def _script(self) -> Script:
        assert self._best.script
        return self._best.script

    def _confirm(self, script: Script, cause: str, hasty: bool = False) -> Fault | None:
        fault = follow(self._worker, self._spec, script, hasty=hasty).fault
        return fault if fault and fault.cause == cause else None

    def _shows(self, script: Script, lenient: bool = True) -> Fault | None:
        if self._steps_left <= 0 or time.monotonic() > self._deadline:
            raise _SpentError
        quick = replace(self._spec, hang_seconds=min(self._spec.hang_seconds, 0.2))
        spec = quick if self._best.kind == "hang" else self._spec
        playback = follow(self._worker, spec, script, lenient=lenient, hasty=True)
        self._steps_left -= _STEPS_PER_ATTEMPT + len(playback.steps) + len(playback.later) // 4
        return playback.fault if playback.fault and playback.fault.cause == self._cause else None

    def _improve(self, script: Script) -> bool:
        fault = self._never_ends(script) if self._best.kind == "endless" else self._shows(script)
        if fault and fault.script and _size(fault.script) < _size(self._script):
            self._best = fault
            return True
        return False

    def _drop_the_imagined(self) -> None:
        real = [replace(step, rng=None) for step in self._script.steps if not step.redeal]
        if real != self._script.steps:
            self._improve(replace(self._script, steps=real))

    def _try_fresh_games(self) -> None:
        """Cutting steps shifts the dice, so games of chance do better to start again."""
        for number in range(1, _FRESH_GAMES):
            script = self._script
            imagined, length = _size(script)
            if length <= 1 or self._steps_left < _MOST_STEPS // 2:
                return
            limit = min(script.max_actions, 4 * length) if imagined else length - 1
            fresh = replace(script, seed=number, steps=[], play_on=None, repeat=0)
            fault = self._shows(replace(fresh, max_actions=limit, play_on=number))
            if fault and fault.script:
                self._improve(replace(fresh, steps=fault.script.steps))

    def _cut_steps(self) -> None:
        progress = True
        while progress:
            progress, size = False, len(self._script.steps)
            halves = [size >> shift for shift in range(size.bit_length()) if size >> shift > 4]
            for chunk in (*halves, 4, 3, 2, 1):
                start = len(self._script.steps) - self._script.repeat - chunk
                while start >= 0:
                    steps = self._script.steps
                    cut = replace(self._script, steps=steps[:start] + steps[start + chunk :])
                    progress |= self._improve(cut)
                    start = min(start, len(self._script.steps)) - (chunk if chunk > 4 else 1)

    def _cut_the_tail(self) -> bool:
        """Keep of an endless game only the way into its trap, or failing that into a loop."""
        whole = self._script
        tails = [replace(whole, play_on=1)]
        tails += [replace(whole, repeat=size) for size in range(1, _LONGEST_LOOP + 1)]
        for tail in tails:
            kept = tail.repeat
            while kept <= min(len(whole.steps) // 2, _TRAP_ACTIONS):
                if self._improve(replace(tail, steps=whole.steps[:kept])):
                    return True
                kept = 4 * kept + 1
        return False

    def _never_ends(self, script: Script) -> Fault | None:
        if script.repeat:
            return self._shows(script, lenient=False)
        # A game can also be just long, so try other continuations before the full-length one.
        limit = min(script.max_actions, len(script.steps) + _TRAP_ACTIONS)
        trials = (replace(script, play_on=seed, max_actions=limit) for seed in _TRAP_SEEDS)
        return self._shows(script) if all(map(self._shows, trials)) else None


def _size(script: Script) -> tuple[bool, int]:
    """A game that can really be played beats any that a bot only imagined."""
    return any(step.imagined for step in script.steps), len(script.steps)
