"""What a worker can learn about a game from its catalog, its tables and a few states."""

import contextlib
from collections.abc import Mapping
from typing import Any, Self

from kibitz.game.contract import defines
from kibitz.game.data import Model, replace
from kibitz.game.rng import Rng
from kibitz.game.slots import Slots, label
from kibitz.jobs.playtest.tags.costs import Tables, tables_of
from kibitz.runs.workers import Worker, WorkerLostError
from kibitz.simulate.faults import FAILURES
from kibitz.simulate.spec import GameSpec, load

_SETUPS = 10


class Survey(Model, frozen=True):
    """Facts that the verdicts need."""

    catalog: list[str]
    teams: list[str] | None
    """Each seat's side, if the game has teams and they are always the same."""
    tables: Tables

    def sides(self, players: int) -> list[int]:
        """Each seat's side, numbered in the order of their first seats."""
        teams = self.teams or [*map(str, range(players))]
        return [*map([*dict.fromkeys(teams)].index, teams)]

    def with_settings(self, settings: Mapping[str, Any]) -> Self:
        """The survey of the game with other numbers in its tables."""
        tables = {
            table: {
                row: {name: settings.get(f"{table}.{row}.{name}", v) for name, v in cells.items()}
                for row, cells in rows.items()
            }
            for table, rows in self.tables.items()
        }
        return replace(self, tables=tables)


def survey(worker: Worker, spec: GameSpec) -> Survey:
    """Have a worker survey the game, and refuse a deals file that it cannot start from."""
    try:
        return worker.call(survey_here, spec)
    except WorkerLostError:
        return Survey([], None, {})


def survey_here(spec: GameSpec) -> Survey:
    """In a worker. A broken setup is left for the games to report."""
    loaded, teams = load(spec), set()
    loaded.check_deals()
    game, catalog = loaded.game, loaded.catalog()
    with loaded.watching(), contextlib.suppress(*FAILURES):
        for seed in range(_SETUPS if defines(game, "teams") else 0):
            teams.add(tuple(map(label, Slots(game).teams(game.setup(Rng(seed))))))
    return Survey(catalog, list(teams.pop()) if len(teams) == 1 else None, tables_of(game))
