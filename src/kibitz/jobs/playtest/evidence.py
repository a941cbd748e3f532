"""All that a playtest has found out. Its findings and figures are made from this alone."""

import functools
from dataclasses import dataclass, field

from kibitz.game.data import Model
from kibitz.game.settings import rule_numbers
from kibitz.jobs.playtest.figures import StageFigures, figures_of
from kibitz.jobs.playtest.strongest import Player
from kibitz.jobs.playtest.tags.costs import Tables, tables_of
from kibitz.jobs.playtest.tags.effects import Effects
from kibitz.simulate.run import Played
from kibitz.simulate.secrets import Secrets
from kibitz.simulate.spec import GameSpec, load


class GameFacts(Model, frozen=True):
    """What the rules tell before any game is played."""

    sides: list[int]
    """Each seat's side. Seats share one if they are always on the same team."""
    catalog: list[str] = []
    tables: Tables = {}
    files: dict[str, str] = {}
    """The data file of each rule number that has one."""
    numbers: list[str] = []
    """The names of the rule numbers that are amounts, and are in no table."""

    @property
    def side_count(self) -> int:
        """1 for a solo or a co-operative game."""
        return max(self.sides) + 1


def read_facts(spec: GameSpec) -> GameFacts:
    """In a worker. It refuses a bad deals file, but leaves a broken setup for games to report."""
    loaded = load(spec)
    loaded.check_deals()
    catalog = loaded.catalog()
    with loaded.watching():
        tables, numbers = tables_of(loaded.game), rule_numbers(loaded.game)
        cells = tuple(f"{table}." for table in tables)
        amounts = [name for name, value in numbers.items() if type(value) in (int, float)]
        loose = [name for name in amounts if name != "players" and not name.startswith(cells)]
        return GameFacts(loaded.sides, catalog, tables, loaded.backend.number_files(), loose)


class Feasibility(Model, frozen=True):
    """What the first games say about which phases are worth playing."""

    games_finish: bool = False
    """Most games finish, and none hangs or kills its process."""
    tags: list[str] = []
    """Those that can be weighed, commonest first."""
    same_result: bool = False
    """Almost every game has the same result, so banning a card cannot change the score."""
    speed: float = 0.0
    """Games a second."""
    secrets: Secrets | None = None
    no_search: str | None = None
    """Why searching bots cannot play."""


@dataclass(frozen=True)
class Evidence:
    """What each function in `findings.FINDERS` is given."""

    facts: GameFacts
    feasible: Feasibility
    confidence: float
    stages: list[Played]
    """The phases whose figures are reported: the baseline first, and then the later ones."""
    effects: list[Effects] = field(default_factory=list)
    """What the tags are worth, for each lineup that weighed them."""
    traced: Played | None = None
    ladder: list[Played] = field(default_factory=list)
    strategies: list[Played] = field(default_factory=list)
    player: Player | None = None

    @functools.cached_property
    def figures(self) -> list[StageFigures]:
        """The scores, lengths, tags and metrics of each stage that has games, with intervals."""
        return [figures_of(stage, self.confidence) for stage in self.stages if stage.games]

    @property
    def judged(self) -> list[Played]:
        """The stages that verdicts may rest on. The default exploration only looks for errors."""
        baseline, *later = self.stages
        stages = [baseline, *(stage for stage in later if not stage.lineup.branching)]
        return [stage for stage in stages if stage.games]
