"""Small playtests of one setting after another, all in one stored run."""

import copy
import dataclasses
import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from kibitz.game.errors import InputError
from kibitz.game.rng import seed_for
from kibitz.jobs.playtest.findings import assess
from kibitz.jobs.playtest.goals import CLEAN, EXCESS_OF, Gauge, Goal, GoalResult, parse_goals
from kibitz.jobs.playtest.phases import STAGES, STUDY, Programme
from kibitz.jobs.playtest.report import Playtest
from kibitz.jobs.playtest.request import Request
from kibitz.jobs.playtest.runner import GaveUpError, Runner
from kibitz.jobs.playtest.tags.study import ROOM_FOR_PEERS, judged_tags
from kibitz.simulate.spec import info_of

CONFIRMING = 5
"""A setting is confirmed with this many times a trial's games."""

UNPLAYABLE = 10.0


@dataclass(frozen=True)
class Outcome:
    """What one playtest of a setting showed."""

    goals: list[GoalResult]
    gauges: list[Gauge]
    playable: bool = True


@dataclass
class Playtests:
    """Each call is the next few stages. A resumed run makes the same calls, and reads them."""

    base: Programme
    request: Request
    goals: list[Goal]
    names: list[str]
    """Of the rule numbers that vary."""
    games: int = 0
    seconds: float = 0.0
    share: float = 0.0
    """For the progress bar."""
    leads: set[tuple[str, ...]] = field(default_factory=set)
    """The tags and pairs that vary or have been out of line, which trials watch closely."""
    _count: int = 0
    _failing: float | None = None

    def sample(self, settings: Mapping[str, Any], doing: str) -> Outcome:
        """A quick look, on the seeds that all trials share."""
        return self._playtest(settings, doing, None, 0.95)

    def confirm(self, settings: Mapping[str, Any], doing: str, confidence: float) -> Outcome:
        """A whole playtest, on seeds that no other has used."""
        seed = seed_for(self.request.given["seed"], f"confirming {self._count}")
        return self._playtest(settings, doing, seed, confidence)

    def miss(self, outcome: Outcome, caution: float) -> float:
        """How far the figures are from their goals, which they must be `caution` reaches inside."""
        if not outcome.playable:
            return UNPLAYABLE
        watched, total = {EXCESS_OF + tag for lead in self.leads for tag in lead}, 0.0
        for gauge in outcome.gauges:
            if not math.isfinite(gauge.reach):
                total += 0.05 * (gauge.name in watched)
                continue
            wanted = min(
                max(caution * gauge.reach, gauge.give / 4), 0.35 * (gauge.most - gauge.least)
            )
            if gauge.name.startswith(EXCESS_OF):
                wanted = min(wanted, gauge.give / 2) if gauge.name in watched else -gauge.reach
            ends = [abs(end) for end in (gauge.least, gauge.most) if math.isfinite(end)]
            total += max(0.0, wanted - gauge.room) / (1 if gauge.share else max([*ends, 1e-9]) or 1)
        # Twins and combinations have no gauge of their own.
        found = any(result.verdict == "missed" for result in outcome.goals)
        return min(max(total, 0.01 * found), UNPLAYABLE / 2)

    def _playtest(
        self, settings: Mapping[str, Any], doing: str, fresh: int | None, confidence: float
    ) -> Outcome:
        self._count += 1
        try:
            programme = self._programme(settings, doing, fresh)
        except InputError:  # the game refuses these numbers
            return Outcome([], [], False)
        try:
            self._play(programme, whole=fresh is not None)
        except GaveUpError:
            return Outcome([], [], False)
        finally:
            self.games += programme.runner.games
            self.seconds += programme.runner.seconds
        report = assess(programme, "done", confidence, False)
        failing = programme.runner.stages[0][1].failed_share
        self._failing = failing if self._failing is None else self._failing
        if not report.seats or failing > 2 * self._failing + 0.002:
            return Outcome([], [], False)
        offered = {tag for tag, figures in report.stages[0].tags.items() if figures.offered}
        if any(tag not in offered for lead in self.leads for tag in lead):
            return Outcome([], [], False)  # a card that nobody can play any more is not mended
        if self._count == 1 and not report.effects and programme.facts.tagged:
            self._give_up_on_tags(report)
        self._note_leads(report)
        summary = report.to_json()
        gauges = [gauge for goal in self.goals for gauge in goal.gauges(summary)]
        return Outcome([goal.result(summary) for goal in self.goals], gauges)

    def _programme(self, settings: Mapping[str, Any], doing: str, fresh: int | None) -> Programme:
        base, request = self.base, self.request
        ticket = dataclasses.replace(
            request.ticket, settings=request.ticket.settings | dict(settings)
        )
        options = request.given
        if fresh is not None:
            options = options | {"seed": fresh, "games": CONFIRMING * options["games"]}
        request = dataclasses.replace(request, ticket=ticket, given=options, observed=False)
        run = base.runner.run
        profile = info_of(run.worker, ticket)
        runner = Runner(
            run, partial(request.brief, profile.digest), request.deals, STAGES * self._count
        )
        runner.show = lambda _, games, __: run.venue.show(doing, self.games + games, self.share)
        tables = copy.deepcopy(base.facts.tables)
        for table, rows in tables.items():
            for row, cells in rows.items():
                cells |= {
                    name: settings.get(f"{table}.{row}.{name}", cells[name]) for name in cells
                }
        facts = dataclasses.replace(base.facts, tables=tables)
        return Programme(runner, request.first_stage(), profile, facts, options)

    def _play(self, programme: Programme, whole: bool) -> None:
        runner, first = programme.runner, programme.first
        ordinary = runner.play(first)
        programme.tags = judged_tags(ordinary)
        if any(goal.is_on_tags for goal in self.goals) and programme.can_weigh(ordinary):
            screens = whole or self._count == 1
            games = max(first.games * (3 if whole else 5 if screens else 1), ROOM_FOR_PEERS)
            stage = dataclasses.replace(first, number=STUDY, games=games)
            study = programme.study(stage, ordinary)
            rows = {name.rpartition(".")[0] for name in self.names}
            self.leads |= {(tag,) for tag, entry in study.entries.items() if entry.row in rows}
            study.leads = sorted(self.leads)
            study.play(runner, games, screens)

    def _give_up_on_tags(self, report: Playtest) -> None:
        if any(goal.is_on_tags for goal in self.goals):
            why = " ".join(note for note in report.notes if "tags" in note.lower())
            if self.goals != parse_goals(CLEAN):
                raise InputError(f"The goals on tags cannot be judged. {why}")
            self.goals = [goal for goal in self.goals if not goal.is_on_tags]
            self.base.runner.run.notes.append(f"Only seats and roles were balanced. {why}")

    def _note_leads(self, report: Playtest) -> None:
        for study in report.effects:
            self.leads |= {(each.tag,) for each in study.tags if each.verdict.endswith("powered")}
            flagged = [pair for pair in study.pairs if pair.verdict in ("combination", "twins")]
            self.leads |= {tuple(pair.tags) for pair in flagged}
