"""The tables of each kind of run. `docs/dashboard.md` promises their columns."""

from collections.abc import Callable, Iterable
from functools import partial

from kibitz.game.data import from_data
from kibitz.game.errors import suggest
from kibitz.jobs.playtest.readings import readings
from kibitz.jobs.playtest.report import Playtest
from kibitz.jobs.reports.library import DEAL_KINDS, Data, Library, NotFoundError, Run
from kibitz.simulate.game_rows import GAME_ROWS

Rows = Callable[[], Iterable[Data]]
"""A table. CSV reads it twice, the first time for its columns."""

_LISTS = {
    "pack": ["bias"],
    "shortcuts": ["shortcuts"],
    "match": ["bots"],
    "calibrate": ["levels"],
    "evolve": ["generations"],
    "balance": ["changes", "goals", "trials"],
}
"""The parts of a summary that are tables, even when they are empty."""


def tables_of(library: Library, run: Run) -> dict[str, Rows]:
    """The run's tables by name, the main one first. Until it ends, it has only its results."""
    summary, tables = run.summary, dict[str, Rows]()
    if run.kind == "playtest":
        for table, name in (("results", None), ("games", GAME_ROWS)):
            tables[table] = partial(library.results, run.id, name, None)
        return _of_playtest(summary) | tables if summary else tables
    if not summary:
        return {}
    if run.kind in DEAL_KINDS:
        tables["deals"] = lambda: (row for _, row in library.deals(run))
    tables |= {name: partial(list, summary[name]) for name in _LISTS.get(run.kind, ())}
    rest = {name: part for name, part in summary.items() if name not in tables}
    return tables | {"summary": lambda: [rest]}


def _of_playtest(summary: Data) -> dict[str, Rows]:
    return {
        "figures": lambda: (
            {"bot": each.bot, "figure": each.name}
            | {"mean": each.mean, "low": each.low, "high": each.high, "games": each.games}
            for each in readings(from_data({**summary, "database": ""}, Playtest))
        ),
        "findings": lambda: summary["findings"],
        "tags": lambda: (
            {"stage": stage["number"], "bot": _bot_of(stage), "tag": tag} | figures
            for stage in summary["stages"]
            for tag, figures in stage["tags"].items()
        ),
        "effects": lambda: (
            {"bot": study["bot"]} | tag for study in summary["effects"] for tag in study["tags"]
        ),
    }


def _bot_of(stage: Data) -> str:
    return " and ".join(dict.fromkeys(stage["players"]))


def table_named(tables: dict[str, Rows], name: str, run: Run) -> Rows:
    """One of a run's tables."""
    if name not in tables:
        run.require_ended()
        raise NotFoundError(f"Run {run.id} has no table '{name}'. {suggest(name, tables)}")
    return tables[name]
