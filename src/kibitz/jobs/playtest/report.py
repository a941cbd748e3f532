"""What a playtest returns."""

import contextlib
import dataclasses
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

from kibitz.game.data import to_data
from kibitz.game.findings import Finding
from kibitz.jobs.playtest.character import Character
from kibitz.jobs.playtest.goals import GoalResult, parse_goals
from kibitz.jobs.playtest.tags.effects import Effects
from kibitz.simulate.game_rows import GAME_ROWS
from kibitz.simulate.run import RunResult
from kibitz.stats import Estimate

Status = Literal["done", "interrupted", "gave up"]


@dataclass(frozen=True)
class Spread(Estimate):
    """An estimate, with the least and the greatest value seen."""

    least: float
    most: float


@dataclass(frozen=True)
class SeatFigures:
    """How one seat did. `low` and `high` are around `score`."""

    seat: int
    games: int
    win_rate: float
    draw_rate: float
    score: float
    low: float
    high: float


@dataclass(frozen=True)
class TagFigures:
    """How often a tag was on offer, was used by an action, and happened as an event."""

    offered: int
    used: int
    happened: int
    games_offered: int
    games_used: int
    games_happened: int
    use_rate: Estimate | None
    """The share of the games that offered it in which it was used."""


@dataclass(frozen=True)
class ResultFigures:
    """The results that observers or trackers stored under one name."""

    count: int
    fields: dict[str, Spread]
    """Each numeric field, averaged within each root game first."""


@dataclass(frozen=True)
class GameFigures:
    """The length and the metrics of some of a stage's games."""

    length: Spread
    metrics: dict[str, Spread]
    labels: dict[str, dict[str, Estimate]]


@dataclass(frozen=True)
class RoleFigures:
    """A role's score from each seat, the games that had it, and the games that it won."""

    seats: dict[int, Estimate]
    played: GameFigures | None
    won: GameFigures | None


@dataclass(frozen=True)
class StageFigures:
    """The figures for one set of bots or testers. Games that end in an error stay out of them."""

    number: int
    title: str
    players: list[str]
    explores: bool
    games: int
    failed: int
    seats: list[SeatFigures]
    draws: Estimate | None
    length: Spread | None
    """In actions."""
    lengths: dict[int, int]
    """How many games had each length."""
    bots: dict[str, Estimate]
    """Each bot's score, if there are several."""
    roles: dict[str, Estimate]
    matchups: dict[str, dict[str, Estimate]]
    """A role's score in the games that had another."""
    tags: dict[str, TagFigures]
    metrics: dict[str, Spread]
    labels: dict[str, dict[str, Estimate]]
    """For each metric that is a label, the share of games that had each value."""
    results: dict[str, ResultFigures]
    by_role: dict[str, RoleFigures]


@dataclass(frozen=True)
class Playtest(RunResult):
    """The findings and figures of a run."""

    database: str
    digest: str
    seed: int
    confidence: float
    status: Status
    compiled: bool
    seconds: float
    games: int
    """Root games, in all stages."""
    findings: list[Finding]
    """Errors first, and the commonest first among those."""
    stages: list[StageFigures]
    effects: list[Effects]
    """What each tag is worth, for each set of bots that made experiments."""
    character: Character | None
    goals: list[GoalResult]
    notes: list[str]
    """What the run could not tell, and why."""
    _db: str = dataclasses.field(repr=False, compare=False)
    """`database`, with any password."""

    @property
    def seats(self) -> list[SeatFigures]:
        """The seats' figures in the first stage. Those of different bots are never pooled."""
        return self.stages[0].seats if self.stages else []

    def results(self, name: str | None = None) -> Iterator[dict[str, Any]]:
        """The observers' stored results, each as {"stage", "game", "name", "fields"}."""
        from kibitz.runs.store import Store

        with contextlib.closing(Store(self._db)) as store:
            for row in store.results_of(self.run, name):
                if name or row[2] != GAME_ROWS:
                    yield dict(zip(("stage", "game", "name", "fields"), row, strict=True))

    def assert_goals(self, *goals: str) -> None:
        """Fail a test unless the run had no error and surely meets each goal."""
        __tracebackhide__ = True  # pytest then shows the user's line
        summary = self.to_json()
        results = [*self.goals, *(goal.result(summary) for goal in parse_goals(goals))]
        errors = [
            each for each in self.findings if each.severity == "error" and each.kind != "goal"
        ]
        lines = [f"{each.kind}: {each.message}" for each in errors]
        lines += [f"{r.goal} is {r.verdict}. {r.message}" for r in results if r.verdict != "met"]
        if lines:
            raise AssertionError("\n".join(lines))

    def to_json(self) -> dict[str, Any]:
        """What `kibitz playtest --json` prints."""
        data = {"seats": to_data(self.seats)} | super().to_json()
        return {name: value for name, value in data.items() if name != "_db"}
