"""The work of a playtest's workers in an experiment: roots that are played again with bans."""

import dataclasses
import functools
import json
import time
from collections.abc import Sequence
from typing import Any

from kibitz.backends.kernels import Interpreter, kernels_for
from kibitz.game.errors import InputError
from kibitz.game.slots import Slots
from kibitz.jobs.playtest.tags import bench
from kibitz.jobs.playtest.tags.bans import Players
from kibitz.jobs.playtest.tags.restrictions import Restriction
from kibitz.jobs.playtest.tags.steps import Step
from kibitz.jobs.playtest.tags.workspace import Trial
from kibitz.runs.batches import BATCH_SECONDS
from kibitz.runs.watchdog import WATCHDOG
from kibitz.runs.worker import BLACK_BOX
from kibitz.search.ticks import Chooser, RandomSeats
from kibitz.simulate import faults, loop, root_games
from kibitz.simulate.faults import FAILURES, Fault
from kibitz.simulate.seats import LookAheadError
from kibitz.simulate.simulator import Session, session_for
from kibitz.simulate.totals import Totals

_KERNEL_ROOTS = 500


def _streams(session: Session) -> RandomSeats:
    return RandomSeats.of(session.game.players)


class _Seated(Players):
    """The session's bots and deals, with a trail of the game in hand."""

    def __init__(self, session: Session) -> None:
        super().__init__(_streams(session), _streams(session))
        self.trail: loop.Trail = []
        self._session = session
        self._first: Chooser = self.seats
        self._second: Chooser = self.spare

    def begin(self, rules: Slots, episode: loop.Episode, root: int) -> Any:
        session, self.trail = self._session, []
        state = session.first_state(root, rules, episode.chance)
        if not session.all_random:
            self._first = session.bot_seats(root, rules, self.seats)
            self._second = session.bot_seats(root, rules, self.spare)
        return state

    def pick(self, state: Any, seat: int, options: Sequence[Any]) -> Any:
        return self._first.pick(state, seat, options)

    def pick_again(
        self, rules: Slots, trial: Trial, state: Any, seat: int, options: Sequence[Any], left: int
    ) -> Any:
        allowed = [each for each in options if not trial.forbids(rules, state, seat, each, False)]
        try:
            return self._second.pick(state, seat, allowed)
        except InputError:  # a user's bot may count on its action being there
            return self.spare.pick(state, seat, allowed)

    def note(self, seat: int, action: Any, joint: bool) -> None:
        self.trail.append((seat, action, joint))


class _Experiment:
    """One step, ready to play."""

    def __init__(self, session: Session, step: Step) -> None:
        self._session, self._seated = session, _Seated(session)
        seats, engine = session.game.players, Interpreter(session.game)
        step = dataclasses.replace(
            step, max_actions=min(step.max_actions, session.brief.max_actions)
        )
        if step.restriction:
            Restriction(**step.restriction).impose(engine.rules)
        self._plain = bench.Bench(engine, step, seats, self._seated)
        self._compiled = None
        if root_games.runs_compiled(session) and not step.restriction:
            random = Players(_streams(session), _streams(session))
            self._compiled = bench.Bench(kernels_for(session.game), step, seats, random)

    def play(self, totals: Totals, start: int, stop: int, careful: bool) -> int:
        """Add these roots to the totals, as far as time allows. Returns the next root."""
        root, deadline = start, time.monotonic() + 3 * BATCH_SECONDS
        while root < stop and (root == start or time.monotonic() < deadline):
            stuck = True
            if self._compiled and not careful:
                root, stuck = self._run_compiled(self._compiled, root, stop)
            if stuck:
                self._interpret(totals, root)
                root += 1
        for used in filter(None, (self._plain, self._compiled)):
            totals.counts.update(used.take_sums())
        totals.counts["roots",] = root - start
        return root

    def _run_compiled(self, compiled: bench.Bench, root: int, stop: int) -> tuple[int, bool]:
        stop = min(stop, root + _KERNEL_ROOTS)
        BLACK_BOX.progress[0], BLACK_BOX.progress[1] = root, stop - root
        try:
            return compiled.play(self._session.brief.first_seed, root, stop)
        except kernels_for(self._session.game).failure:
            return compiled.root, True

    def _interpret(self, totals: Totals, root: int) -> None:
        BLACK_BOX.progress[0], BLACK_BOX.progress[1] = root, 1
        session, reached, stuck = self._session, root, False
        fault: Fault | None = None
        imagined = []
        try:
            while reached == root and not stuck:
                reached, stuck = self._plain.play(session.brief.first_seed, root, root + 1)
            fault = faults.of_ending(loop.SOFTLOCK, self._plain.episode) if stuck else None
        except LookAheadError as failure:
            fault, imagined = session.blame(failure.error), failure.steps
        except FAILURES as error:
            fault = session.blame(error)
        if fault:
            totals.counts["failed",] += 1
            session.note_fault(totals, root, fault, self._seated.trail, imagined)


@functools.lru_cache(maxsize=2)
def _experiment(session: Session, step_json: str) -> _Experiment:
    return _Experiment(session, Step(**json.loads(step_json)))


def prepare(brief: dict[str, Any]) -> None:
    """Load and compile all that the steps of a study need."""
    root_games.prepare(brief)
    if root_games.runs_compiled(session := session_for(brief)):
        bench.prepare(kernels_for(session.game))


def play_batch(
    brief: dict[str, Any], step: dict[str, Any], start: int, stop: int, careful: bool
) -> dict[str, Any]:
    """Play these roots of a `Step`, and return the fields of a `Batch`."""
    prepare(brief)
    session, totals, wasted_before = session_for(brief), Totals(), WATCHDOG.wasted
    experiment = _experiment(session, json.dumps(step))
    with session.host.watching(session.brief.hang_seconds, session.helper_codes):
        stop = experiment.play(totals, start, start + 1 if careful else stop, careful)
    BLACK_BOX.progress[0] = -1
    wasted = WATCHDOG.wasted - wasted_before
    return {"start": start, "stop": stop, "data": totals.to_json(), "wasted": wasted}
