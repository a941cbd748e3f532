"""A study: the steps of experiments by which one set of bots judges a game's tags."""

import dataclasses
import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from kibitz.jobs.playtest.plan import Stage
from kibitz.jobs.playtest.runner import Runner
from kibitz.jobs.playtest.tags import steps
from kibitz.jobs.playtest.tags.costs import Entry
from kibitz.jobs.playtest.tags.effects import Effects, judge
from kibitz.jobs.playtest.tags.expected import NO_PEERS
from kibitz.jobs.playtest.tags.screen import Screen
from kibitz.jobs.playtest.tags.steps import Step
from kibitz.jobs.playtest.tags.sums import Sums, group_of
from kibitz.jobs.playtest.tags.workspace import EVERY_ROOT
from kibitz.simulate.totals import Totals

JOB = "kibitz.jobs.playtest.tags.ban_games"

FEWEST_IN_GROUP = 3
FEWEST_GAMES = 300
"""Fewer games of experiments are not worth playing."""

_SCREEN, _BANS = "screen", "bans"
_WHOLE = (_SCREEN, 0.08), (_SCREEN, 0.17), (_BANS, 0.2), (_BANS, 0.25), (_BANS, 0.3)
_SHORT = (_BANS, 0.4), (_BANS, 0.6)
ROOM_FOR_PEERS = 1500
"""With fewer games only the leads are banned, which gives their effects but not what is usual."""

_ROOM_FOR_A_SCREEN = 1500
_MOST_A_TAG = 60_000
"""With so many games of experiments, more would tell nothing that matters."""

_SURELY_FORCED = 30
"""A tag is forced if its bans should have bitten this often, and it never was a choice."""


def judged_tags(totals: Totals) -> list[str]:
    """The tags on offer whose groups are large enough to compare, commonest first."""
    offered = {
        tag: games
        for (tag, *what), games in totals.counted("tag").items()
        if what == ["offered", "games"]
    }
    sizes = Counter(map(group_of, offered))
    tags = [tag for tag in offered if group_of(tag) and sizes[group_of(tag)] >= FEWEST_IN_GROUP]
    return sorted(tags, key=lambda tag: -offered[tag])


@dataclass
class Study:
    """Whatever stops it, `effects` gives the verdicts on the steps that were finished."""

    stage: Stage
    """Its bots and its budget. Its steps take the stage numbers from this one's on."""
    tags: list[str]
    entries: dict[str, Entry]
    ordinary: Totals
    """Games with no ban, which say how long games are and how often each tag is used."""
    sides: int
    leads: Sequence[Sequence[str]] = ()
    """Tags and pairs that are already suspected."""
    sums: Sums = field(default_factory=Sums)
    _due: Counter[str] = field(default_factory=Counter)

    def effects(self, confidence: float) -> Effects:
        """The verdicts so far."""
        effects = judge(self.stage.who, self.sums, self.entries, len(self.tags), confidence)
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

    def play(self, runner: Runner, games: float, screens: bool = True) -> None:
        """Play the steps. `games` is about how many the stage's budget allows."""
        stage, games = self.stage, min(games, _MOST_A_TAG * len(self.tags))
        crowded = games < _ROOM_FOR_A_SCREEN and steps.are_few(self.tags, games)
        crowded |= bool(self.leads) and games < 2 * _ROOM_FOR_A_SCREEN
        runner.prepare(JOB, stage)
        for index, (kind, share) in enumerate(_SHORT if crowded or not screens else _WHOLE):
            seconds = stage.seconds and stage.seconds * share
            number, most = stage.number + index, self._most_games
            totals = self._step(runner, number, kind, games, most * share, seconds)
            if index == 0 and stage.seconds:
                pace = totals.counts["played", "games"] / max(runner.spent[number], 1e-3)
                games = runner.decide(f"games {number}", partial(min, most, pace * stage.seconds))

    def play_on(self, runner: Runner, seconds: float) -> None:
        """Play one more step of bans, in time that was left over."""
        games, number = self.sums["played", "games"], self.stage.number + len(_WHOLE)
        self._step(runner, number, _BANS, max(games, 1), self._most_games - games, seconds)

    @property
    def _most_games(self) -> int:
        return min(self.stage.games, _MOST_A_TAG * len(self.tags))

    def _step(
        self,
        runner: Runner,
        number: int,
        kind: str,
        games: float,
        most: float,
        seconds: float | None,
    ) -> Totals:
        step = Step(**runner.decide(f"step {number}", partial(self._plan, kind, games)))
        roots = max(math.ceil(most / step.games_a_root), 0)
        part = dataclasses.replace(self.stage, number=number, games=roots, seconds=seconds)
        totals = runner.experiment(part, JOB, step=vars(step))
        self.sums.update(totals.counts)
        for tags, often in step.arms:
            due = totals.counts["roots",] * often / EVERY_ROOT * self._rate(tags[0])
            self._due[tags[0]] += round(due)
        return totals

    def _plan(self, kind: str, games: float) -> dict[str, Any]:
        # A ban can keep a game from ending, so that is given up on early.
        limit = 3 * round(self.ordinary.extremes["length",][1]) + 100
        screen = Screen(self.sums, self.entries)
        if kind == _SCREEN:
            return vars(steps.screening(self.tags, screen, limit))
        tags = self.tags
        if self.leads and games < ROOM_FOR_PEERS:
            tags = [tag for tag in tags if any(tag in lead for lead in self.leads)] or tags
        weights = steps.weights_of(tags, self.leads, screen, self.effects(0.95), games)
        return vars(steps.banning(weights, {tag: self._rate(tag) for tag in tags}, limit))

    def _rate(self, tag: str) -> float:
        """About how many of a game's sides use the tag."""
        times, games = (self.ordinary.counts["tag", tag, "used", way] for way in ("times", "games"))
        offered = self.ordinary.counts["tag", tag, "offered", "games"]
        return max(min(times, games * self.sides), offered / 20) / self.ordinary.counts["games",]
