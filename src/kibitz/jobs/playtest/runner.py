"""Plays the stages of one stored run."""

import dataclasses
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from kibitz.formats.deals import DealLine
from kibitz.jobs.playtest.clock import Clock
from kibitz.jobs.playtest.plan import Brief, Stage
from kibitz.runs.batches import Job
from kibitz.runs.workers import WorkerLostError
from kibitz.simulate import faults
from kibitz.simulate.run import Filled, Row, Run
from kibitz.simulate.totals import Totals
from kibitz.simulate.tracing import read_journal

GAMES_JOB = "kibitz.simulate.root_games"
_LEAST_GRACE = 0.5
_MERGE = "kibitz.simulate.totals:merged"


class GaveUpError(Exception):
    """Hangs or dying workers took most of a stage's time."""


@dataclass
class Runner:
    """A playtest under way. Its sums grow batch by batch, so they are whole after any stop."""

    run: Run
    brief_of: Callable[[Stage], Brief]
    deals: list[DealLine]
    first_stage: int = 0
    """Where its stages start among the run's, for a run of many playtests."""
    show: Callable[[str, int, float], None] = lambda doing, games, seconds: None
    stages: list[tuple[Stage, Totals]] = field(default_factory=list)
    """Those whose figures are reported."""
    asides: list[Totals] = field(default_factory=list)
    """The others, whose errors count too."""
    games: int = 0
    seconds: float = 0.0
    spent: dict[int, float] = field(default_factory=dict)
    """Seconds, by stage."""
    clock: Clock = field(default_factory=Clock)

    def decide(self, key: str, compute: Callable[[], Any]) -> Any:
        """What rests on timing is stored, so that a resumed or shared run goes the same way."""
        return self.run.decide(f"{self.first_stage} {key}", compute)

    def prepare(self, job: str, stage: Stage) -> Any:
        """Have the workers load and compile a stage's code."""
        self.show("Getting ready", self.games, self.seconds)
        with self.clock.getting_ready():
            return self.run.prepare(f"{job}:prepare", brief=vars(self.brief_of(stage)))

    def play(self, stage: Stage, doing: str | None = None) -> Totals:
        """Play what the store lacks of a stage of root games. With `doing`, it is not reported."""
        brief, totals = self.brief_of(stage), Totals()
        if self.clock.left > 0:
            self.prepare(GAMES_JOB, stage)
        if doing:
            brief = dataclasses.replace(brief, observed=False, lanes=0)
            self.asides.append(totals)
        else:
            self.stages.append((stage, totals))
        return self._fill(stage, self._job(brief, stage), doing or stage.title, totals)

    def extend_first(self, seconds: float) -> None:
        """Give the first stage this much more time."""
        (stage, old), totals = self.stages[0], Totals()
        spent, brief = self.spent[stage.number], self.brief_of(stage)
        self.games, self.seconds = self.games - old.counts["games",], self.seconds - spent
        self.clock.carried -= spent  # it is about to be read from the store again
        stage = dataclasses.replace(
            stage, seconds=self.decide("extension", lambda: spent + seconds)
        )
        self.stages[0] = stage, totals
        self._fill(stage, self._job(brief, stage), stage.title, totals)

    def _job(self, brief: Brief, stage: Stage) -> Job:
        arguments = {"brief": vars(brief), "names": [] if stage.explores else stage.names}
        return Job(f"{GAMES_JOB}:play_batch", arguments, partial(self._death, brief), _MERGE)

    def experiment(self, stage: Stage, job: str, **arguments: Any) -> Totals:
        """Play a stage of another job, whose batches are totals too."""
        brief = dataclasses.replace(self.brief_of(stage), observed=False)
        lost = Totals(Counter([("roots",), ("failed",)])).to_json()
        work = Job(
            f"{job}:play_batch", {"brief": vars(brief), **arguments}, lambda *_: lost, _MERGE
        )
        self.asides.append(Totals())
        return self._fill(stage, work, f"experiments in {stage.title}", self.asides[-1])

    def _fill(self, stage: Stage, job: Job, doing: str, totals: Totals) -> Totals:
        games, seconds = self.games, self.seconds

        def take(items: range, data: Row) -> bool:
            totals.merge(Totals.from_json(data))
            return True

        def show(filled: Filled) -> None:
            self.games = games + (totals.counts["played", "games"] or filled.items)
            self.seconds, self.spent[stage.number] = seconds + filled.seconds, filled.seconds
            self.show(doing, self.games, self.seconds)

        number, left, began = self.first_stage + stage.number, self.clock.left, time.monotonic()
        budget = stage.seconds if left > 0 else 0.0
        # A game under way may use up the later stages' time. The run's very first may use more.
        spare, patience = left - (stage.seconds or 0), job.arguments["brief"]["hang_seconds"] + 3
        first = stage.number not in self.spent and not games
        grace = max(patience, spare) if first else min(patience, max(spare, _LEAST_GRACE))
        filled = self.run.fill(
            number, job, stage.games, seconds=budget, grace=grace, show=show, take=take
        )
        self.clock.carried += max(0.0, filled.seconds - (time.monotonic() - began))
        show(filled)
        if filled.gave_up:
            raise GaveUpError
        return totals

    def _death(self, brief: Brief, number: int, loss: WorkerLostError) -> dict[str, Any]:
        steps, method = read_journal(loss.journal)
        fault = faults.of_death(loss, method).shown_by(brief.script(number, self.deals, steps))
        totals = Totals(examples={fault.cause: [(number, fault.to_json())]})
        totals.counts.update([("games",), ("failed",), ("fault", fault.cause)])
        return totals.to_json()
