"""What a playtest will do: the user's options, and the stages that follow from them."""

from dataclasses import dataclass, field
from typing import Any

from kibitz.formats.deals import DealLine
from kibitz.formats.replays import Script, Step
from kibitz.game.rng import seed_for
from kibitz.runs.sources import Source
from kibitz.simulate.spec import HANG_SECONDS

DEFAULT_SECONDS = 30.0
UNLIMITED = 1 << 40

FLAT_OBSERVED = 100, 1000
"""Observers are Python, so of a flat game they see the first so many games and one in so many."""

DEFAULTS: dict[str, Any] = {
    "games": None,
    "minutes": None,
    "bots": [],
    "testers": [],
    "observers": [],
    "seed": 0,
    "settings": {},
    "deals": None,
    "ticks": 200,
    "frontier": 16,
    "max_actions": 10_000,
    "hang_seconds": HANG_SECONDS,
    "goals": [],
    "balance": True,
    "cost": None,
    "seconds_an_action": 4.0,
}
"""Every option that bears on a run's results. They are stored with it, with code given by name."""


@dataclass(frozen=True)
class Stage:
    """A part of a run, played by one set of bots or testers. Its figures are its own."""

    number: int
    players: list[Source]
    names: list[str]
    explores: bool = False
    games: int = UNLIMITED
    seconds: float | None = None
    judged: bool = True
    """Whether its figures can give a verdict on seats and roles."""
    sides: list[int] | None = None
    """Each seat's side, if its bots take turns by sides and not by seats."""

    @property
    def who(self) -> str:
        """Its bots or testers, such as "mcts and random"."""
        return " and ".join(dict.fromkeys(self.names))

    @property
    def title(self) -> str:
        """What people call it."""
        return f"exploration by {self.who}" if self.explores else f"{self.who} play"

    def first_seed(self, seed: int) -> int:
        """The seed of its game 0. Game n has this plus n."""
        return seed_for(seed, self.number)


@dataclass(frozen=True)
class Brief:
    """What a worker needs to play a stage's games, as JSON data."""

    ticket: dict[str, Any]
    digest: str
    players: list[Source]
    explores: bool
    first_seed: int
    ticks: int
    frontier: int
    max_actions: int
    hang_seconds: float
    observers: list[Source] = field(default_factory=list)
    deals: str | None = None
    lanes: int = 0
    """See `Totals.lanes`."""
    observed: bool = True
    """Whether observers watch, and results are stored."""
    sides: list[int] | None = None

    def script(self, number: int, deals: list[DealLine], steps: list[Step]) -> Script:
        """The script of a root game with these steps."""
        line, seed = deals[number % len(deals)], self.first_seed + number
        return Script(seed, self.max_actions, steps, line.deal, settings=line.settings or None)


def first_stage(options: dict[str, Any], bots: list[Source], testers: list[Source]) -> Stage:
    """The stage of the bots or testers that were asked for, with all of the budget."""
    games, minutes = options["games"], options["minutes"]
    seconds = minutes * 60 if minutes else None if games else DEFAULT_SECONDS
    names = options["testers"] or options["bots"] or ["random"]
    return Stage(
        0, testers or bots or ["random"], names, bool(testers), games or UNLIMITED, seconds
    )
