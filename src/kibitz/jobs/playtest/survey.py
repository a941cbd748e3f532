"""What can be learnt about a game from its catalog and its first states, inside a worker."""

import contextlib
from dataclasses import dataclass, field
from typing import Any

from kibitz.backends.engine.game import EngineGame
from kibitz.bots.secrets import WAYS_OUT, sign_of_secrets
from kibitz.game.contract import Game, defines
from kibitz.game.errors import InputError
from kibitz.game.findings import Finding
from kibitz.game.rng import Rng
from kibitz.game.slots import Slots, label
from kibitz.game.tracebacks import explain, place_of
from kibitz.jobs.playtest.tags.costs import Tables, tables_of
from kibitz.runs.workers import Worker, WorkerLostError
from kibitz.simulate.faults import FAILURES
from kibitz.simulate.spec import GameSpec, checked_deals, host

_SETUPS = 10


@dataclass(frozen=True)
class Survey:
    """Facts that the verdicts need."""

    catalog: list[str] = field(default_factory=list)
    teams: list[str] | None = None
    """Each seat's side, if the game has teams and they are always the same."""
    tagged: bool = False
    has_features: bool = False
    branches: bool = True
    """A second action can be tried on a state without playing its whole game again."""
    tables: Tables = field(default_factory=dict)

    def sides(self, players: int) -> list[int]:
        """Each seat's side, numbered in the order of their first seats."""
        teams = self.teams or [*map(str, range(players))]
        return [*map([*dict.fromkeys(teams)].index, teams)]


def survey_here(ticket: dict[str, Any], seconds: float, deals: str | None) -> dict[str, Any]:
    """In a worker: the fields of a `Survey`. A broken setup is left for the games to report."""
    loaded = host(ticket)
    game, teams = loaded.game, set()
    if deals:
        checked_deals(loaded, deals)
    with loaded.watching(seconds):
        catalog = _catalog(game)
        with contextlib.suppress(*FAILURES):
            for seed in range(_SETUPS):
                teams.add(tuple(map(label, Slots(game).teams(game.setup(Rng(seed))))))
    fixed = list(teams.pop()) if defines(game, "teams") and len(teams) == 1 else None
    methods = defines(game, "tags"), defines(game, "features")
    return vars(Survey(catalog, fixed, *methods, is_copyable(game), tables_of(game)))


def is_copyable(game: Game[Any, Any]) -> bool:
    """False for a game whose state is only its history."""
    return bool(getattr(game, "copyable", True))


def _catalog(game: Game[Any, Any]) -> list[str]:
    try:
        return sorted(set(map(label, game.catalog())))
    except FAILURES as error:
        raise InputError(f"catalog() failed. {explain(error)}") from error


def survey(
    worker: Worker, ticket: GameSpec, hang_seconds: float, deals: str | None = None
) -> Survey:
    """Have a worker survey the game, and refuse a deals file that it cannot start from."""
    arguments = {"ticket": vars(ticket), "seconds": hang_seconds, "deals": deals}
    try:
        return Survey(**worker.call(f"{__name__}:survey_here", **arguments))
    except WorkerLostError:
        return Survey()


def secrets_here(ticket: dict[str, Any], seconds: float) -> dict[str, Any] | None:
    """In a worker: the fields of `find_secrets`'s result."""
    loaded = host(ticket)
    with loaded.watching(seconds):
        sign = sign_of_secrets(game := loaded.game)
    declared = bool(game.hidden) and not isinstance(game, EngineGame)  # an SDK may have set it
    places = [place_of(getattr(game, name, None)) for name in ("setup", "deal", "reset", "start")]
    where = place_of(game.show) if "show()" in (sign or "") else next(filter(None, places), None)
    return {"sign": sign, "where": where, "declared": declared} if sign else None


@dataclass(frozen=True)
class Secrets:
    """Why searching bots must not play a game."""

    sign: str
    where: str | None
    declared: bool
    """The game says that it has secrets, so its author knows."""

    def findings(self) -> list[Finding]:
        """A warning, for an author who may not know."""
        message = (
            f"The game may have secrets, since {self.sign}. Searching bots would see them, so "
            f"they do not play it. {WAYS_OUT}"
        )
        kind, where = "hidden-information", self.where
        finding = Finding(kind=kind, severity="warning", message=message, where=where)
        return [] if self.declared else [finding]


def find_secrets(worker: Worker, ticket: GameSpec, hang_seconds: float) -> Secrets | None:
    """Have a worker look for secrets that a search would see."""
    try:
        found = worker.call(f"{__name__}:secrets_here", ticket=vars(ticket), seconds=hang_seconds)
    except WorkerLostError:
        return Secrets("its process died while Kibitz looked for any", None, True)
    return Secrets(**found) if found else None
