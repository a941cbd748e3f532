"""Small playtests of one setting after another, all in one stored run."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, cast

from kibitz.game.data import replace
from kibitz.game.errors import InputError
from kibitz.game.rng import seed_for
from kibitz.game.settings import holders_of
from kibitz.jobs.playtest.evidence import Evidence
from kibitz.jobs.playtest.goals import NO_IMBALANCE, Goal, GoalResult, Target, parse_goals
from kibitz.jobs.playtest.notes import why_not_weighed
from kibitz.jobs.playtest.phases import (
    BASELINE,
    NUMBERS_A_PLAYTEST,
    STUDY,
    check_tags,
    judge_tags,
    lot_study,
    ways_of,
)
from kibitz.jobs.playtest.player import lineup_of, practise
from kibitz.jobs.playtest.report import report_on
from kibitz.jobs.playtest.runner import Runner
from kibitz.jobs.playtest.tags.effects import FLAGGED
from kibitz.jobs.playtest.tags.lot_study import LotStudy
from kibitz.jobs.playtest.tags.rounds import Ban
from kibitz.jobs.playtest.tags.study import ROOM_FOR_PEERS, Study
from kibitz.simulate.learning import cache
from kibitz.simulate.learning.curve import Learned
from kibitz.simulate.lots.ways import Ways
from kibitz.simulate.run import GaveUpError

_CONFIRMING = 5
"""A setting is confirmed with this many times a trial's games."""
_MISS_IF_UNPLAYABLE = 10.0
_LEARNING, _ADAPTING, _TRIAL_SECONDS = 90.0, 15.0, 6.0
_FEWEST_GAMES, _MOST_GAMES, _FINEST = 400, 4000, 0.01


@dataclass(frozen=True)
class Outcome:
    """What one playtest of a setting showed."""

    goals: list[GoalResult]
    targets: list[Target]
    playable: bool = True


@dataclass
class Playtests:
    """Each playtest is the next few phases. A resumed run asks for the same, and reads them."""

    base: Runner
    goals: list[Goal]
    varied: list[str]
    """The names of the rule numbers that vary."""
    learns: bool = False
    """A learned bot plays, and adapts to each setting that is to be confirmed."""
    games: int = 0
    progress: float = 0.0
    suspects: set[Ban] = field(default_factory=set)
    """The tags and pairs that vary or have been out of line, which get most of the bans."""
    _count: int = 0
    _first_failed_share: float = 0.0
    _ways: Ways | None = None
    _learned: Learned | None = None

    def prepare(self, games: int | None) -> None:
        """Train any bot. Without `games`, its trials get as many as a few seconds give."""
        base = self.base
        if base.info.has_tags and (self.learns or {*base.options.bots} - {"random"}):
            self._ways = ways_of(base)
        if self.learns:
            is_warm = cache.last_bot(base.run, base.spec)
            seconds = base.decide("practice", lambda: _ADAPTING if is_warm else _LEARNING, float)
            self._learned = practise(base, self._ways, seconds)
        if learned := self._learned:
            cache.remember(base.run, base.spec, learned.bot)
            base.lineup = lineup_of(learned, samples=1)
            speed = learned.games / learned.seconds
            fitting = min(max(round(speed * _TRIAL_SECONDS), _FEWEST_GAMES), _MOST_GAMES)
            base.options = replace(base.options, games=games or fitting)

    def play(self, settings: Mapping[str, Any], doing: str, confirms: float = 0.0) -> Outcome:
        """A quick look on the seeds that all share or, given a confidence, a long one on new."""
        base, options = self.base, {}
        if confirms:
            options["seed"] = seed_for(base.options.seed, f"confirming {self._count}")
            options["games"] = _CONFIRMING * (base.options.games or 0)
        self._count += 1
        try:
            runner = base.another(settings, NUMBERS_A_PLAYTEST * self._count, **options)
        except InputError:  # the game refuses these numbers
            return Outcome([], [], False)
        runner.on_progress = lambda games: self.show(doing, games)
        try:
            evidence = self._gather_evidence(runner, confirms)
        except GaveUpError:
            return Outcome([], [], False)
        finally:
            self.games += runner.games
        if not self._is_playable(evidence):
            return Outcome([], [], False)
        if self._count == 1 and not evidence.effects and runner.info.has_tags and self._weighs_tags:
            self._give_up_on_tags(why_not_weighed(evidence) or "More --games may help.")
        for study in evidence.effects:
            self.suspects |= {(each.tag,) for each in study.tags if each.verdict in FLAGGED}
            self.suspects |= {tuple(pair.tags) for pair in study.pairs if pair.is_flagged}
        report = report_on(runner, evidence)
        targets = [target for goal in self.goals for target in goal.targets(report)]
        return Outcome([goal.result(report) for goal in self.goals], targets)

    def show(self, doing: str, games: int = 0) -> None:
        """Report progress, with the games of a playtest that is under way."""
        self.base.run.show(doing, self.games + games, self.progress)

    def miss(self, outcome: Outcome, caution: float) -> float:
        """How far the figures are from being `caution` half-intervals inside their goals."""
        if not outcome.playable:
            return _MISS_IF_UNPLAYABLE
        watched, total = {tag for ban in self.suspects for tag in ban}, 0.0
        for target in outcome.targets:
            if not math.isfinite(target.reach):
                total += 0.05 * (target.tag in watched)
                continue
            wanted = max(caution * target.reach, target.tolerance / 4)
            wanted = min(wanted, 0.35 * (target.most - target.least))
            if target.tag:
                wanted = (
                    min(wanted, target.tolerance / 2) if target.tag in watched else -target.reach
                )
            ends = [abs(end) for end in (target.least, target.most) if math.isfinite(end)]
            total += max(0.0, wanted - target.room) / (1 if target.share else max([*ends, 1e-9]))
        # A pair that is too strong has no target of its own.
        missed = any(result.verdict == "missed" for result in outcome.goals)
        return min(max(total, 0.01 * missed), _MISS_IF_UNPLAYABLE / 2)

    @property
    def _weighs_tags(self) -> bool:
        return any(goal.kind in FLAGGED for goal in self.goals)

    def _gather_evidence(self, runner: Runner, confirms: float) -> Evidence:
        if confirms and self._learned:
            adapted = practise(runner, self._ways, _ADAPTING, self._learned.bot)
            runner.lineup = lineup_of(adapted or self._learned, samples=1)
        games, confidence = runner.options.games or 0, confirms or 0.95
        changed = tuple(holders_of(self.varied))
        ways = self._ways if self._weighs_tags and (self._learned or self._ways != Ways()) else None
        only_lots = ways and all(goal.kind in FLAGGED for goal in self.goals)
        stage = math.ceil(games / 4) if only_lots else games
        runner.options = replace(runner.options, games=stage, changed=changed)
        played = runner.play_stage(BASELINE, runner.lineup, None)
        feasible, study = check_tags(played), cast(Study | LotStudy | None, None)
        if ways:
            study = lot_study(runner, played, ways, games, None)
            study.suspects = [tag for ban in self.suspects for tag in ban]
            study.play(games, None, _FINEST)
        elif self._weighs_tags and feasible.tags and not feasible.same_result:
            screens = bool(confirms) or self._count == 1
            games = max(games * (3 if confirms else 5 if screens else 1), ROOM_FOR_PEERS)
            study = Study(runner, STUDY.number, runner.lineup, played, feasible.tags, games)
            study.play(games, None, sorted(self.suspects), screens)
        effects = judge_tags(study, None, confidence)
        self.suspects |= {(e.tag,) for each in effects for e in each.tags if e.row in changed}
        return Evidence(runner.facts, feasible, confidence, [played], effects)

    def _is_playable(self, evidence: Evidence) -> bool:
        """A setting is no fix if it makes more games fail, or if nobody can play the card."""
        totals = evidence.stages[0].totals
        if self._count == 1:
            self._first_failed_share = totals.failed_share
        if not totals.family("score") or totals.failed_share > 2 * self._first_failed_share + 0.002:
            return False
        built = self._ways.built.values() if self._ways else ()  # the game's own decks may lack one
        suspects = [tag for ban in self.suspects for tag in ban if tag not in built]
        return all(totals.counts["tag", tag, "offered", "times"] for tag in suspects)

    def _give_up_on_tags(self, why: str) -> None:
        if self.goals != parse_goals(NO_IMBALANCE):
            raise InputError(f"The goals on tags cannot be judged. {why}")
        self.goals = [goal for goal in self.goals if goal.kind not in FLAGGED]
        self.base.run.notes.append(f"Only seats and roles were balanced. {why}")
