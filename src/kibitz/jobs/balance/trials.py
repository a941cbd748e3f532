"""Small playtests of one setting after another, all in one stored run."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from kibitz.game.errors import InputError
from kibitz.game.rng import seed_for
from kibitz.jobs.playtest.evidence import Baseline, Evidence
from kibitz.jobs.playtest.findings import assess
from kibitz.jobs.playtest.goals import CLEAN, EXCESS_OF, Gauge, Goal, GoalResult, parse_goals
from kibitz.jobs.playtest.notes import why_not_weighed
from kibitz.jobs.playtest.phases import BASELINE, PHASES, STUDY, outlook_of
from kibitz.jobs.playtest.report import Playtest
from kibitz.jobs.playtest.runner import Runner
from kibitz.jobs.playtest.tags.study import ROOM_FOR_PEERS, Study
from kibitz.simulate.run import GaveUpError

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
    """Each call is the next few phases. A resumed run makes the same calls, and reads them."""

    base: Runner
    goals: list[Goal]
    names: list[str]
    """Of the rule numbers that vary."""
    games: int = 0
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
        seed = seed_for(self.base.options.seed, f"confirming {self._count}")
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
        base, games = self.base, self.base.options.games or 0
        options = {} if fresh is None else {"seed": fresh, "games": CONFIRMING * games}
        try:
            runner = base.another(settings, PHASES * self._count, **options)
        except InputError:  # the game refuses these numbers
            return Outcome([], [], False)
        runner.on_progress = lambda _, games: base.run.show(doing, self.games + games, self.share)
        try:
            evidence = self._play(runner, whole=fresh is not None)
        except GaveUpError:
            return Outcome([], [], False)
        finally:
            self.games += runner.games
        report, failing = (
            assess(runner, evidence, confidence),
            evidence.stages[0].totals.failed_share,
        )
        self._failing = failing if self._failing is None else self._failing
        if not report.seats or failing > 2 * self._failing + 0.002:
            return Outcome([], [], False)
        offered = {tag for tag, figures in report.stages[0].tags.items() if figures.offered}
        if any(tag not in offered for lead in self.leads for tag in lead):
            return Outcome([], [], False)  # a card that nobody can play any more is not mended
        if self._count == 1 and not report.effects and runner.info.has_tags:
            self._give_up_on_tags(evidence)
        self._note_leads(report)
        summary = report.to_json()
        gauges = [gauge for goal in self.goals for gauge in goal.gauges(summary)]
        return Outcome([goal.result(summary) for goal in self.goals], gauges)

    def _play(self, runner: Runner, whole: bool) -> Evidence:
        count, studies = runner.options.games or 0, []
        played = runner.play_stage(BASELINE, runner.lineup, count, None)
        outlook = outlook_of(played)
        if any(goal.is_on_tags for goal in self.goals) and outlook.tags and not outlook.lopsided:
            screens = whole or self._count == 1
            games = max(count * (3 if whole else 5 if screens else 1), ROOM_FOR_PEERS)
            study = Study(runner, STUDY, runner.lineup, played, outlook.tags, games)
            rows = {name.rpartition(".")[0] for name in self.names}
            self.leads |= {(tag,) for tag, entry in study.entries.items() if entry.row in rows}
            study.leads = sorted(self.leads)
            studies.append(study.play(games, None, screens))
        return Evidence(runner.info, runner.survey, Baseline(played, outlook), [played], studies)

    def _give_up_on_tags(self, evidence: Evidence) -> None:
        if any(goal.is_on_tags for goal in self.goals):
            why = why_not_weighed(evidence) or "More --games may help."
            if self.goals != parse_goals(CLEAN):
                raise InputError(f"The goals on tags cannot be judged. {why}")
            self.goals = [goal for goal in self.goals if not goal.is_on_tags]
            self.base.run.notes.append(f"Only seats and roles were balanced. {why}")

    def _note_leads(self, report: Playtest) -> None:
        for study in report.effects:
            self.leads |= {(each.tag,) for each in study.tags if each.verdict.endswith("powered")}
            flagged = [pair for pair in study.pairs if pair.verdict in ("combination", "twins")]
            self.leads |= {tuple(pair.tags) for pair in flagged}
