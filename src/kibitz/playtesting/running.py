"""Plays the stages of one stored run."""

import dataclasses
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from kibitz.arena import faults
from kibitz.arena.stored import Filled, Row, StoredRun
from kibitz.arena.tracing import read_journal
from kibitz.playtesting.plan import Brief, Stage
from kibitz.playtesting.totals import Totals
from kibitz.rules.replays import Script
from kibitz.runs.batches import Job
from kibitz.runs.pool import WorkerLostError

GAMES_JOB = "kibitz.playtesting.job"
_MERGE = "kibitz.playtesting.totals:merged"


class GaveUpError(Exception):
    """Hangs or dying workers took most of a stage's time."""


@dataclass
class Runner:
    """A playtest under way. Its sums grow batch by batch, so they are whole after any stop."""

    run: StoredRun
    brief_of: Callable[[Stage], Brief]
    deals: list[Any]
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

    def decide(self, key: str, compute: Callable[[], Any]) -> Any:
        """What rests on timing is stored, so that a resumed or shared run goes the same way."""
        return self.run.decide(f"{self.first_stage} {key}", compute)

    def prepare(self, job: str, stage: Stage) -> Any:
        """Have the workers load and compile a stage's code, outside its time."""
        self.show("Getting ready", self.games, self.seconds)
        return self.run.prepare(f"{job}:prepare", brief=vars(self.brief_of(stage)))

    def play(self, stage: Stage, doing: str | None = None) -> Totals:
        """Play what the store lacks of a stage of root games. With `doing`, it is not reported."""
        brief, totals = self.brief_of(stage), Totals()
        self.prepare(GAMES_JOB, stage)
        if doing:
            brief = dataclasses.replace(brief, observed=False, lanes=0)
            self.asides.append(totals)
        else:
            self.stages.append((stage, totals))
        arguments = {"brief": vars(brief), "names": [] if stage.explores else stage.names}
        job = Job(f"{GAMES_JOB}:play_batch", arguments, partial(self._death, brief), _MERGE)
        return self._fill(stage, job, doing or stage.title, totals)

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

        grace, number = job.arguments["brief"]["hang_seconds"] + 3, self.first_stage + stage.number
        filled = self.run.fill(
            number, job, stage.games, seconds=stage.seconds, grace=grace, show=show, take=take
        )
        show(filled)
        if filled.gave_up:
            raise GaveUpError
        return totals

    def _death(self, brief: Brief, number: int, loss: WorkerLostError) -> dict[str, Any]:
        steps, method = read_journal(loss.journal)
        deal = self.deals[number % len(self.deals)]
        script = Script(brief.first_seed + number, brief.max_actions, steps, deal)
        fault = faults.of_death(loss, method).shown_by(script)
        totals = Totals(examples={fault.cause: [(number, fault.to_json())]})
        totals.counts.update([("games",), ("failed",), ("fault", fault.cause)])
        return totals.to_json()
