"""Plays the stages of one stored run."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from kibitz.arena import faults
from kibitz.arena.stored import Filled, StoredRun
from kibitz.arena.tracing import read_journal
from kibitz.playtesting import plan
from kibitz.playtesting.plan import Brief, Stage
from kibitz.playtesting.report import Status
from kibitz.playtesting.totals import Totals
from kibitz.rules.replays import Script
from kibitz.runs.batches import Job
from kibitz.runs.pool import WorkerLostError

_JOB = "kibitz.playtesting.job"


def prepare(run: StoredRun, brief: Brief) -> bool:
    """Have the workers load and compile a stage's code. Returns whether the rules are compiled."""
    return bool(run.prepare(f"{_JOB}:prepare", brief=vars(brief)))


@dataclass
class Runner:
    """A playtest under way."""

    run: StoredRun
    brief_of: Callable[[Stage], Brief]
    deals: list[Any]
    stages: list[Stage] = field(default_factory=list)
    """Those that have begun."""
    _games: int = 0
    _seconds: float = 0.0

    def play(self, stages: list[Stage]) -> Status:
        """Play what the store does not yet hold of each stage."""
        budget = sum(stage.seconds or 0 for stage in stages)
        for planned in stages:
            if stage := planned if planned.players else self._with_search(planned):
                self.stages.append(stage)
                if not self._play_stage(stage, budget):
                    return "gave up"
        return "done"

    def totals(self, stage: Stage) -> tuple[Totals, float]:
        """The sums of a stage's stored batches, and the seconds that they took."""
        totals, seconds = Totals(), 0.0
        for _, spent, data in self.run.batches_of(stage.number):
            totals.merge(Totals.from_json(data))
            seconds += spent
        return totals, seconds

    def _with_search(self, stage: Stage) -> Stage | None:
        sims = self.run.decide("sims", partial(self._size_search, stage))
        if sims:
            return plan.with_search(stage, sims)
        self.run.notes.append(
            "Searching bots did not play, since most random games fail."
            if sims is None
            else "Games are too slow for searching bots in this time. Try --minutes 10."
        )
        return None

    def _size_search(self, stage: Stage) -> int | None:
        totals, seconds = self.totals(self.stages[0])
        length = totals.figures.get(("length",))
        if not length or totals.failed_share > 0.5:
            return None
        rate = length.count * max(length.mean, 1) / seconds
        return plan.size_search(length.mean, rate, stage.seconds or 0)

    def _play_stage(self, stage: Stage, budget: float) -> bool:
        run, brief = self.run, self.brief_of(stage)
        run.venue.show(f"Getting ready for {stage.title}", self._games, None)
        prepare(run, brief)

        def show(filled: Filled) -> None:
            games = self._games + filled.items
            by_time = (self._seconds + filled.seconds) / budget if budget else 0
            run.venue.show(stage.title, games, min(1, max(by_time, games / stage.games)))

        arguments = {"brief": vars(brief), "names": [] if stage.explores else stage.names}
        job = Job(f"{_JOB}:play_batch", arguments, partial(self._death, brief))
        grace = brief.hang_seconds + 3
        filled = run.fill(
            stage.number, job, stage.games, seconds=stage.seconds, grace=grace, show=show
        )
        self._games, self._seconds = self._games + filled.items, self._seconds + filled.seconds
        return not filled.gave_up

    def _death(self, brief: Brief, number: int, loss: WorkerLostError) -> dict[str, Any]:
        steps, method = read_journal(loss.journal)
        deal = self.deals[number % len(self.deals)]
        script = Script(brief.first_seed + number, brief.max_actions, steps, deal)
        fault = faults.of_death(loss, method).shown_by(script)
        totals = Totals(examples={fault.cause: [(number, fault.to_json())]})
        totals.counts.update([("games",), ("failed",), ("fault", fault.cause)])
        return totals.to_json()
