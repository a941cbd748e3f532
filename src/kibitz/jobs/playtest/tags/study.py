"""A study: the steps of experiments by which one lineup weighs a game's tags."""

import dataclasses
import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

from kibitz.jobs.playtest.runner import Runner
from kibitz.jobs.playtest.tags import steps
from kibitz.jobs.playtest.tags.ban_games import BanGames
from kibitz.jobs.playtest.tags.costs import entries_of
from kibitz.jobs.playtest.tags.effects import Effects, judge
from kibitz.jobs.playtest.tags.expected import NO_PEERS
from kibitz.jobs.playtest.tags.screen import Screen
from kibitz.jobs.playtest.tags.steps import Step
from kibitz.jobs.playtest.tags.sums import Sums, group_of
from kibitz.jobs.playtest.tags.workspace import EVERY_ROOT
from kibitz.simulate.lineup import Lineup
from kibitz.simulate.run import Played
from kibitz.simulate.totals import Totals

FEWEST_IN_GROUP = 3
FEWEST_GAMES = 300
"""Fewer games of experiments are not worth playing."""
ROOM_FOR_PEERS = 1500
"""With fewer games only the leads are banned, which gives their effects but not what is usual."""

_SCREEN, _BANS = "screen", "bans"
_WHOLE = (_SCREEN, 0.08), (_SCREEN, 0.17), (_BANS, 0.2), (_BANS, 0.25), (_BANS, 0.3)
_SHORT = (_BANS, 0.4), (_BANS, 0.6)
_ROOM_FOR_A_SCREEN = 1500
_MOST_A_TAG = 60_000
"""With so many games of experiments, more would tell nothing that matters."""
_SURELY_FORCED = 30
"""A tag is forced if its bans should have bitten this often, and it never was a choice."""


def weighable_tags(totals: Totals) -> list[str]:
    """The tags on offer whose groups are large enough to compare, commonest first."""
    counts = totals.counted("tag").items()
    offered = {tag: games for (tag, *what), games in counts if what == ["offered", "games"]}
    sizes = Counter(map(group_of, offered))
    tags = [tag for tag in offered if group_of(tag) and sizes[group_of(tag)] >= FEWEST_IN_GROUP]
    return sorted(tags, key=lambda tag: -offered[tag])


@dataclass
class Study:
    """Its steps are the phases from `phase` on, and play `most` games or fewer."""

    runner: Runner
    phase: int
    lineup: Lineup
    baseline: Played
    """Games with no ban, which say how long games are and how often each tag is used."""
    tags: list[str]
    most: int
    leads: Sequence[Sequence[str]] = ()
    """Tags and pairs that are already suspected."""
    sums: Sums = field(default_factory=Sums)
    _due: Counter[str] = field(default_factory=Counter)

    def __post_init__(self) -> None:
        runner, self.most = self.runner, min(self.most, _MOST_A_TAG * len(self.tags))
        tables, numbers = runner.survey.tables, runner.info.numbers
        self.entries = entries_of(self.tags, tables, numbers, runner.options.cost)

    def effects(self, confidence: float) -> Effects:
        """The verdicts so far."""
        effects = judge(self.lineup.who, self.sums, self.entries, len(self.tags), confidence)
        measured = {effect.tag for effect in effects.tags}
        left = [tag for tag in self.tags if tag not in measured and self._due[tag] < _SURELY_FORCED]
        waiting = set(map(group_of, left))
        tags = [  # its peers may be among those that more games would measure
            dataclasses.replace(each, reason=None)
            if each.reason == NO_PEERS and each.group in waiting
            else each
            for each in effects.tags
        ]
        return dataclasses.replace(effects, tags=tags, unmeasured=len(left))

    def play(self, games: float, seconds: float | None, screens: bool = True) -> Self:
        """Play the steps. `games` is about how many the budget allows."""
        games = min(games, _MOST_A_TAG * len(self.tags))
        crowded = games < _ROOM_FOR_A_SCREEN and steps.are_few(self.tags, games)
        crowded |= bool(self.leads) and games < 2 * _ROOM_FOR_A_SCREEN
        for phase, (kind, share) in enumerate(
            _SHORT if crowded or not screens else _WHOLE, self.phase
        ):
            played = self._step(phase, kind, games, self.most * share, seconds and seconds * share)
            if phase == self.phase and seconds:
                measured = min(self.most, played.speed * seconds)
                games = self.runner.decide(f"games {phase}", measured.__float__, float)
        return self

    def play_on(self, seconds: float) -> None:
        """Play one more step of bans, in time that was left over."""
        games = self.sums["played", "games"]
        self._step(self.phase + len(_WHOLE), _BANS, max(games, 1), self.most - games, seconds)

    def _step(
        self, phase: int, kind: str, games: float, most: float, seconds: float | None
    ) -> Played:
        runner, doing = self.runner, f"experiments in {self.lineup.title}"
        step = runner.decide(f"step {phase}", lambda: self._plan(kind, games), Step)
        job = BanGames(*runner.job(phase, self.lineup), step=step)
        played = runner.play(
            phase, doing, job, max(math.ceil(most / step.games_a_root), 0), seconds
        )
        self.sums.update(played.totals.counts)
        for (tag, *_), often in step.arms:
            self._due[tag] += round(
                played.totals.counts["roots",] * often / EVERY_ROOT * self._rate(tag)
            )
        return played

    def _plan(self, kind: str, games: float) -> Step:
        # A ban can keep a game from ending, so that is given up on early.
        limit = 3 * round(self.baseline.totals.extremes["length",][1]) + 100
        screen, tags = Screen(self.sums, self.entries), self.tags
        if kind == _SCREEN:
            return steps.screening(tags, screen, limit)
        if self.leads and games < ROOM_FOR_PEERS:
            tags = [tag for tag in tags if any(tag in lead for lead in self.leads)] or tags
        weights = steps.weights_of(tags, self.leads, screen, self.effects(0.95), games)
        return steps.banning(weights, {tag: self._rate(tag) for tag in tags}, limit)

    def _rate(self, tag: str) -> float:
        """About how many of a game's sides use the tag."""
        counts, sides = self.baseline.totals.counts, max(self.runner.sides) + 1
        times, games = (counts["tag", tag, "used", way] for way in ("times", "games"))
        return (
            max(min(times, games * sides), counts["tag", tag, "offered", "games"] / 20)
            / counts["games",]
        )
