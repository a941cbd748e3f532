"""What a playtest will do: the user's options, and the stages that follow from them."""

import dataclasses
from dataclasses import dataclass, field
from typing import Any

from kibitz.arena.hosting import HANG_SECONDS
from kibitz.loading.parcels import Parcel
from kibitz.rules.rng import seed_for

DEFAULT_SECONDS = 26.0
"""With starting up and summing up, a playtest with no options takes about half a minute."""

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
}
"""Every option that bears on a run's results. They are stored with it, with code given by name."""

_SIMS_LADDER = (1000, 500, 200, 100, 50, 20, 10)
_WANTED_GAMES, _FEWEST_GAMES = 300, 8


@dataclass(frozen=True)
class Stage:
    """A part of a run, played by one set of bots or testers. Its figures are its own."""

    number: int
    players: list[Parcel]
    names: list[str]
    explores: bool = False
    games: int = UNLIMITED
    seconds: float | None = None
    judged: bool = True
    """Whether its figures can give a verdict on seats and roles."""

    @property
    def title(self) -> str:
        """Who plays, for people."""
        names = " and ".join(dict.fromkeys(self.names))
        return f"exploration by {names}" if self.explores else f"{names} play"

    def first_seed(self, seed: int) -> int:
        """The seed of its game 0. Game n has this plus n."""
        return seed_for(seed, self.number)


@dataclass(frozen=True)
class Brief:
    """What a worker needs to play a stage's games, as JSON data."""

    ticket: dict[str, Any]
    digest: str
    players: list[Parcel]
    explores: bool
    first_seed: int
    ticks: int
    frontier: int
    max_actions: int
    hang_seconds: float
    observers: list[Parcel] = field(default_factory=list)
    deals: str | None = None
    lanes: int = 0
    """See `Totals.lanes`."""


def stages_of(options: dict[str, Any], bots: list[Parcel], testers: list[Parcel]) -> list[Stage]:
    """The stages. The last of the default mix has no players until `size_search` gives them."""
    games, minutes = options["games"], options["minutes"]
    seconds = minutes * 60 if minutes else None if games else DEFAULT_SECONDS
    if bots or testers or games:
        names = options["testers"] or options["bots"] or ["random"]
        players = testers or bots or ["random"]
        return [Stage(0, players, names, bool(testers), games or UNLIMITED, seconds)]
    assert seconds
    return [
        Stage(0, ["random"], ["random"], seconds=0.25 * seconds),
        Stage(1, ["least-tried"], ["least-tried"], True, seconds=0.15 * seconds, judged=False),
        Stage(2, [], [], seconds=0.6 * seconds),
    ]


def size_search(length: float, actions_a_second: float, seconds: float) -> int:
    """The simulations a move that leave time for enough games, or 0 if even the fewest do not."""
    cost_of_one = max(length, 1) * (length / 2 + 10) / actions_a_second
    affordable = seconds / cost_of_one
    fewest = _SIMS_LADDER[-1] if affordable >= _SIMS_LADDER[-1] * _FEWEST_GAMES else 0
    return next((sims for sims in _SIMS_LADDER if affordable >= sims * _WANTED_GAMES), fewest)


def with_search(stage: Stage, sims: int) -> Stage:
    """The stage, played by MCTS."""
    return dataclasses.replace(stage, players=[f"mcts:sims={sims}"], names=[f"mcts:sims={sims}"])
