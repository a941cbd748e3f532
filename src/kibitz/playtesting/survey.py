"""What can be learnt about a game from its catalog and its first states, inside a worker."""

import contextlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from kibitz.arena.faults import FAILURES
from kibitz.arena.hosting import Ticket, checked_deals, host
from kibitz.bots.searcher import would_peek
from kibitz.experiments.costs import Tables, tables_of
from kibitz.rules.errors import InputError
from kibitz.rules.game import Game, defines
from kibitz.rules.rng import Rng, words_of
from kibitz.rules.slots import Slots, label
from kibitz.rules.tracebacks import explain, place_of
from kibitz.runs.pool import Worker, WorkerLostError

_SETUPS = 10


@dataclass(frozen=True)
class Survey:
    """Facts that the verdicts need."""

    catalog: list[str] = field(default_factory=list)
    may_peek: bool = False
    """The deal is random, and nothing says what is secret."""
    setup_place: str | None = None
    teams: list[str] | None = None
    """Each seat's side, if the game has teams and they are always the same."""
    tagged: bool = False
    has_features: bool = False
    searchable: bool = True
    """A searching bot would see no secrets."""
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
    game, drew, teams = loaded.game, False, set()
    if deals:
        checked_deals(game, Path(deals))
    with loaded.watching(seconds):
        catalog = _catalog(game)
        with contextlib.suppress(*FAILURES):
            for seed in range(_SETUPS):
                rng = Rng(seed)
                state = game.setup(rng)
                drew |= words_of(rng) != words_of(Rng(seed))
                teams.add(tuple(map(label, Slots(game).teams(state))))
    may_peek = drew and not defines(game, "redeal") and game.hidden is None
    places = [place_of(getattr(game, name, None)) for name in ("setup", "deal", "reset")]
    fixed = list(teams.pop()) if defines(game, "teams") and len(teams) == 1 else None
    place, tagged = next(filter(None, places), None), defines(game, "tags")
    searching = defines(game, "features"), not would_peek(game), is_copyable(game)
    return vars(Survey(catalog, may_peek, place, fixed, tagged, *searching, tables_of(game)))


def is_copyable(game: Game[Any, Any]) -> bool:
    """False for a game whose state is only its history."""
    return bool(getattr(game, "copyable", True))


def _catalog(game: Game[Any, Any]) -> list[str]:
    try:
        return sorted(set(map(label, game.catalog())))
    except FAILURES as error:
        raise InputError(f"catalog() failed. {explain(error)}") from error


def survey(worker: Worker, ticket: Ticket, hang_seconds: float, deals: str | None = None) -> Survey:
    """Have a worker survey the game, and refuse a deals file that it cannot start from."""
    arguments = {"ticket": vars(ticket), "seconds": hang_seconds, "deals": deals}
    try:
        return Survey(**worker.call(f"{__name__}:survey_here", **arguments))
    except WorkerLostError:
        return Survey()
