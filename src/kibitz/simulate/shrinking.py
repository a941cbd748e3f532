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


class _BudgetSpentError(Exception):
    pass


class Shrinker:
    """Searches for a shorter script that shows the same cause."""

    def __init__(self, worker: Worker, spec: GameSpec) -> None:
        self._worker, self._spec = worker, spec

    def shrink(self, fault: Fault, deadline: float) -> Fault | None:
        """The fault with a short script that was seen to show it. None if its own does not."""
        assert fault.script
        # The hasty attempts do not search on, and so call a slow game endless.
        self._endless, self._hangs = fault.kind in UNENDED, fault.kind == "hang"
        self._cause = "endless" if self._endless else fault.cause
        confirmed = self._confirm(fault.script, self._cause, hasty=True)
        if not (confirmed and confirmed.script):
            return None
        self._best, self._steps_left = confirmed.script, _MOST_STEPS
        self._deadline = min(deadline, time.monotonic() + _SECONDS)
        with contextlib.suppress(_BudgetSpentError):
            if not self._endless:
                self._drop_imagined_steps()
                if not fault.fatal:  # a dead worker does not tell what it played at random
                    self._try_fresh_games()
            if not self._endless or self._cut_the_tail():
                self._cut_steps()
        best = self._confirm(self._best, fault.cause) or self._confirm(fault.script, fault.cause)
        return replace(best, message=fault.message) if best and fault.fatal else best

    def _confirm(self, script: Script, cause: str, hasty: bool = False) -> Fault | None:
        fault = follow(self._worker, self._spec, script, hasty=hasty).fault
        return fault if fault and fault.cause == cause else None

    def _attempt(self, script: Script, lenient: bool = True) -> Script | None:
        """The script as it was played, if it shows the cause."""
        if self._steps_left <= 0 or time.monotonic() > self._deadline:
            raise _BudgetSpentError
        quick = replace(self._spec, hang_seconds=min(self._spec.hang_seconds, 0.2))
        spec = quick if self._hangs else self._spec
        played = follow(self._worker, spec, script, lenient=lenient, hasty=True)
        self._steps_left -= _STEPS_PER_ATTEMPT + len(played.steps) + len(played.later) // 4
        return played.fault.script if played.fault and played.fault.cause == self._cause else None

    def _improve(self, script: Script) -> bool:
        played = self._never_ends(script) if self._endless else self._attempt(script)
        self._best = min(self._best, played or self._best, key=_size)
        return self._best is played

    def _drop_imagined_steps(self) -> None:
        real = [replace(step, rng=None) for step in self._best.steps if not step.redeal]
        if real != self._best.steps:
            self._improve(replace(self._best, steps=real))

    def _try_fresh_games(self) -> None:
        """Cutting steps shifts the dice, so games of chance do better to start again."""
        for number in range(1, _FRESH_GAMES):
            imagined, length = _size(self._best)
            if length <= 1 or self._steps_left < _MOST_STEPS // 2:
                return
            limit = min(self._best.max_actions, 4 * length) if imagined else length - 1
            fresh = replace(self._best, seed=number, steps=[], play_on=None, repeat=0)
            if played := self._attempt(replace(fresh, max_actions=limit, play_on=number)):
                self._improve(replace(fresh, steps=played.steps))

    def _cut_steps(self) -> None:
        progress = True
        while progress:
            progress, size = False, len(self._best.steps)
            halves = [size >> shift for shift in range(size.bit_length()) if size >> shift > 4]
            for chunk in (*halves, 4, 3, 2, 1):
                start = len(self._best.steps) - self._best.repeat - chunk
                while start >= 0:
                    steps = self._best.steps
                    cut = replace(self._best, steps=steps[:start] + steps[start + chunk :])
                    progress |= self._improve(cut)
                    start = min(start, len(self._best.steps)) - (chunk if chunk > 4 else 1)

    def _cut_the_tail(self) -> bool:
        """Keep of an endless game only the way into its trap, or failing that into a loop."""
        whole = self._best
        tails = [replace(whole, play_on=1)]
        tails += [replace(whole, repeat=size) for size in range(1, _LONGEST_LOOP + 1)]
        for tail in tails:
            kept = tail.repeat
            while kept <= min(len(whole.steps) // 2, _TRAP_ACTIONS):
                if self._improve(replace(tail, steps=whole.steps[:kept])):
                    return True
                kept = 4 * kept + 1
        return False

    def _never_ends(self, script: Script) -> Script | None:
        if script.repeat:
            return self._attempt(script, lenient=False)
        # A game can also be just long, so try other continuations before the full-length one.
        limit = min(script.max_actions, len(script.steps) + _TRAP_ACTIONS)
        trials = (replace(script, play_on=seed, max_actions=limit) for seed in _TRAP_SEEDS)
        return self._attempt(script) if all(map(self._attempt, trials)) else None


def _size(script: Script) -> tuple[bool, int]:
    """A game that can really be played beats any that a bot only imagined."""
    return any(step.imagined for step in script.steps), len(script.steps)
