"""In a worker: root games that are played again with tags banned."""

import time
from collections import Counter
from collections.abc import Sequence
from typing import Any

from kibitz.backends.kernels import Interpreter, kernels_for
from kibitz.game.data import replace
from kibitz.game.errors import InputError
from kibitz.game.slots import Slots
from kibitz.jobs.playtest.tags.bans import Players, play_roots
from kibitz.jobs.playtest.tags.steps import Step
from kibitz.jobs.playtest.tags.workspace import Bans
from kibitz.runs.batches import BATCH_SECONDS
from kibitz.runs.worker_status import WORKER_STATUS
from kibitz.runs.workers import WorkerLostError
from kibitz.search.ticks import Chooser, RandomSeats
from kibitz.simulate import faults, loop
from kibitz.simulate.games import Games, Prepared
from kibitz.simulate.root_games import runs_compiled
from kibitz.simulate.seats import LookAheadError
from kibitz.simulate.simulator import Simulator
from kibitz.simulate.totals import Totals

_KERNEL_ROOTS = 500

_experiments: dict[str, "_Experiment"] = {}
"""Only the latest is kept."""


class BanGames(Games, frozen=True, kw_only=True):
    """The games of one step of a study."""

    step: Step

    def prepare(self) -> Prepared:
        if runs_compiled(self.simulator):
            kernels_for(self.simulator.game).prepare(
                play_roots, loop.Episode, Players, Bans, int, int
            )
        return Games.prepare(self)

    def play(self, totals: Totals, numbers: range, careful: bool) -> int:
        if (key := repr(self)) not in _experiments:
            _experiments.clear()
            _experiments[key] = _Experiment(self.simulator, self.step)
        return _experiments[key].play(totals, numbers, careful)

    def on_death(self, number: int, loss: WorkerLostError) -> Any:
        return Totals(Counter([("roots",), ("failed",)])).stored()


class _Seated(Players):
    """The lineup's bots and the deals, with a trail of the game in hand."""

    def __init__(self, simulator: Simulator) -> None:
        super().__init__(*(RandomSeats.of(simulator.game.players) for _ in range(2)))
        self.trail: loop.Trail = []
        self._simulator = simulator
        self._first: Chooser = self.seats
        self._second: Chooser = self.spare

    def begin(self, rules: Slots, episode: loop.Episode, root: int) -> Any:
        simulator, self.trail = self._simulator, []
        state = simulator.first_state(root, rules, episode.chance)
        if not simulator.all_random:
            self._first = first = simulator.bot_seats(root, rules, rng=self.seats)
            self._second = first.with_streams(self.spare)
        return state

    def pick(self, state: Any, seat: int, options: Sequence[Any]) -> Any:
        return self._first.pick(state, seat, options)

    def pick_again(
        self, rules: Slots, bans: Bans, state: Any, seat: int, options: Sequence[Any], left: int
    ) -> Any:
        allowed = [each for each in options if not bans.forbids(rules, state, seat, each, False)]
        try:
            return self._second.pick(state, seat, allowed)
        except InputError:  # a user's bot may count on its action being there
            return self.spare.pick(state, seat, allowed)

    def note(self, seat: int, action: Any, joint: bool) -> None:
        self.trail.append((seat, action, joint))


class _Experiment:
    """One step, ready to play."""

    def __init__(self, simulator: Simulator, step: Step) -> None:
        from kibitz.jobs.playtest.tags.bench import Bench  # NumPy is slow to import

        self._simulator, self._seated = simulator, _Seated(simulator)
        seats, plain = simulator.game.players, Interpreter(simulator.game)
        step = replace(step, max_actions=min(step.max_actions, simulator.spec.max_actions))
        if step.restriction:
            step.restriction.impose(plain.rules)
        self._plain, self._compiled = Bench(plain, step, seats, self._seated), None
        if runs_compiled(simulator) and not step.restriction:
            random = Players(RandomSeats.of(seats), RandomSeats.of(seats))
            self._compiled = Bench(kernels_for(simulator.game), step, seats, random)

    def play(self, totals: Totals, roots: range, careful: bool) -> int:
        """Add these roots to the totals, as far as time allows. Returns the next root."""
        root, deadline = roots.start, time.monotonic() + 3 * BATCH_SECONDS
        while root == roots.start or (root < roots.stop and time.monotonic() < deadline):
            stuck = True
            if self._compiled and not careful:
                root, stuck = self._run_compiled(root, min(roots.stop, root + _KERNEL_ROOTS))
            if stuck:
                self._interpret(totals, root)
                root += 1
        for used in filter(None, (self._plain, self._compiled)):
            totals.counts.update(used.take_sums())
        totals.counts["roots",] = root - roots.start
        return root

    def _run_compiled(self, root: int, stop: int) -> tuple[int, bool]:
        assert self._compiled
        WORKER_STATUS.working_on(root, stop - root)
        try:
            return self._compiled.play(self._simulator.first_seed, root, stop)
        except kernels_for(self._simulator.game).failure:
            return self._compiled.root, True

    def _interpret(self, totals: Totals, root: int) -> None:
        WORKER_STATUS.working_on(root)
        simulator, reached, stuck, imagined = self._simulator, root, False, []
        try:
            while reached == root and not stuck:
                reached, stuck = self._plain.play(simulator.first_seed, root, root + 1)
            fault = faults.of_ending(loop.SOFTLOCK, self._plain.episode) if stuck else None
        except LookAheadError as failure:
            fault, imagined = simulator.blame(failure.error), failure.steps
        except faults.FAILURES as error:
            fault = simulator.blame(error)
        if fault:
            totals.counts["failed",] += 1
            simulator.note_fault(totals, root, fault, self._seated.trail, imagined)
