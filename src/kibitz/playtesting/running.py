"""Plays the stages of one stored run."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any

from kibitz.arena import faults
from kibitz.arena.tracing import read_journal
from kibitz.playtesting import plan
from kibitz.playtesting.plan import Brief, Stage
from kibitz.playtesting.report import Status
from kibitz.playtesting.totals import Totals
from kibitz.rules.replays import Script
from kibitz.runs.batches import Batch, Dispatcher, Job, OnProgress, missing
from kibitz.runs.pool import Worker, WorkerLostError, call_all

if TYPE_CHECKING:
    from kibitz.runs.store import Store

_JOB = "kibitz.playtesting.job"


def prepare(workers: list[Worker], brief: Brief) -> bool:
    """Have the workers load and compile a stage's code. Returns whether the rules are compiled."""
    return any(call_all(workers, f"{_JOB}:prepare", brief=vars(brief)))


@dataclass
class Runner:
    """A run under way. Whatever stops it, the store holds whole batches and nothing else."""

    store: "Store"
    run: int
    stored_plan: dict[str, Any]
    workers: list[Worker]
    brief_of: Callable[[Stage], Brief]
    deals: list[Any]
    on_progress: OnProgress
    stages: list[Stage] = field(default_factory=list)
    """Those that have begun."""
    notes: list[str] = field(default_factory=list)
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
        for _, spent, data in self.store.batches_of(self.run, stage.number):
            totals.merge(Totals.from_json(data))
            seconds += spent
        return totals, seconds

    def _with_search(self, stage: Stage) -> Stage | None:
        if "sims" not in self.stored_plan:
            totals, seconds = self.totals(self.stages[0])
            length = totals.figures.get(("length",))
            if not length or totals.failed_share > 0.5:
                self.notes.append("Searching bots did not play, since most random games fail.")
                return None
            rate = length.count * max(length.mean, 1) / seconds
            self.stored_plan["sims"] = plan.size_search(length.mean, rate, stage.seconds or 0)
            self.store.update_run(self.run, plan=self.stored_plan)
        if self.stored_plan["sims"]:
            return plan.with_search(stage, self.stored_plan["sims"])
        self.notes.append("Games are too slow for searching bots in this time. Try --minutes 10.")
        return None

    def _play_stage(self, stage: Stage, budget: float) -> bool:
        stored = [
            (items, spent) for items, spent, _ in self.store.batches_of(self.run, stage.number)
        ]
        todo = missing((items for items, _ in stored), stage.games)
        spent_before = sum(spent for _, spent in stored)
        self._games += sum(len(items) for items, _ in stored)
        self._seconds += spent_before
        brief = self.brief_of(stage)
        self.on_progress(f"Getting ready for {stage.title}", self._games, None)
        prepare(self.workers, brief)
        last_saved = time.monotonic()

        def save(batches: list[Batch]) -> None:
            nonlocal last_saved
            for batch in batches:
                spent, last_saved = time.monotonic() - last_saved, time.monotonic()
                self.store.add(self.run, stage.number, batch, spent)
                self._games += batch.stop - batch.start
                self._seconds += spent
            by_time = (self._seconds + time.monotonic() - last_saved) / budget if budget else 0
            self.on_progress(
                stage.title, self._games, min(1, max(by_time, self._games / stage.games))
            )

        arguments = {"brief": vars(brief), "names": [] if stage.explores else stage.names}
        job = Job(f"{_JOB}:play_batch", arguments, partial(self._death, brief))
        dispatcher = Dispatcher(self.workers, job, todo)
        seconds = None if stage.seconds is None else stage.seconds - spent_before
        dispatcher.run(save, seconds, grace=brief.hang_seconds + 3)
        if dispatcher.unexplained_deaths and not dispatcher.gave_up:
            self.notes.append(
                f"{dispatcher.unexplained_deaths} worker processes died. Their games went through "
                "on a second try, so the rules are not blamed."
            )
        return not dispatcher.gave_up

    def _death(self, brief: Brief, number: int, loss: WorkerLostError) -> dict[str, Any]:
        steps, method = read_journal(loss.journal)
        deal = self.deals[number % len(self.deals)]
        script = Script(brief.first_seed + number, brief.max_actions, steps, deal)
        fault = faults.of_death(loss, method).shown_by(script)
        totals = Totals(examples={fault.cause: [(number, fault.to_json())]})
        totals.counts.update([("games",), ("failed",), ("fault", fault.cause)])
        return totals.to_json()
