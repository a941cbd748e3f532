"""All that a playtest's phases have found. Its findings and figures are made from this alone."""

from dataclasses import dataclass, field

from kibitz.game.data import Model
from kibitz.jobs.playtest.survey import Survey
from kibitz.jobs.playtest.tags.study import Study
from kibitz.simulate.run import Played
from kibitz.simulate.secrets import Secrets
from kibitz.simulate.spec import GameInfo


class Outlook(Model, frozen=True):
    """What the first games say about which phases are worth playing."""

    sound: bool = False
    """Most games finish, and none hangs or kills its process."""
    tags: list[str] = []
    """Those that experiments can weigh."""
    lopsided: bool = False
    """Almost every game has the same result, so banning a card cannot change the score."""
    speed: float = 0.0
    """Games a second."""
    secrets: Secrets | None = None
    no_search: str | None = None
    """Why searching bots cannot play."""


@dataclass(frozen=True)
class Baseline:
    """The first phase: games of the bots that were asked for, or else of random play."""

    played: Played
    outlook: Outlook


@dataclass(frozen=True)
class Evidence:
    """What was played, by phase."""

    info: GameInfo
    survey: Survey
    baseline: Baseline
    stages: list[Played]
    """The phases whose figures are reported: the baseline, any exploration and any search."""
    studies: list[Study] = field(default_factory=list)
    traced: Played | None = None
    ladder: list[Played] = field(default_factory=list)
    habits: list[Played] = field(default_factory=list)

    @property
    def judged(self) -> list[Played]:
        """The stages that verdicts may rest on. The default exploration only looks for errors."""
        first = self.baseline.played.phase
        fair = [each for each in self.stages if each.phase == first or not each.lineup.branching]
        return [each for each in fair if each.games]
