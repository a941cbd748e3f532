"""The tables of each kind of run. `docs/dashboard.md` promises their columns."""

from collections.abc import Callable, Iterable
from functools import partial

from kibitz.playtesting.game_rows import GAME_ROWS
from kibitz.playtesting.readings import readings
from kibitz.reports.library import DEAL_KINDS, Data, Library, NotFoundError, Run
from kibitz.rules.errors import suggest

Rows = Callable[[], Iterable[Data]]
"""A table. CSV reads it twice, the first time for its columns."""


def tables_of(library: Library, run: Run) -> dict[str, Rows]:
    """The run's tables by name, the main one first."""
    summary, tables = run.summary, dict[str, Rows]()
    if run.kind == "playtest" and summary:
        tables["figures"] = lambda: (
            {"bot": each.bot, "figure": each.name}
            | {"mean": each.mean, "low": each.low, "high": each.high, "games": each.games}
            for each in readings(summary)
        )
        tables["findings"] = lambda: summary["findings"]
        tables["tags"] = lambda: (
            {"stage": stage["number"], "bot": _bot_of(stage), "tag": tag} | figures
            for stage in summary["stages"]
            for tag, figures in stage["tags"].items()
        )
        tables["effects"] = lambda: (
            {"bot": each["bot"]} | tag
            for each in summary.get("effects", [])
            for tag in each["tags"]
        )
    if run.kind == "playtest":
        for table, name in (("results", None), ("games", GAME_ROWS)):
            tables[table] = partial(library.results, run.id, name, None)
        return tables
    if run.kind in DEAL_KINDS:
        tables["deals"] = lambda: (row for _, row in library.deals(run))
    for name, part in summary.items():
        if isinstance(part, list) and part and isinstance(part[0], dict) and name.isidentifier():
            tables[name] = partial(list, part)
    rest = {name: part for name, part in summary.items() if name not in tables}
    return tables | {"summary": lambda: [rest]}


def _bot_of(stage: Data) -> str:
    return " and ".join(dict.fromkeys(stage["players"]))


def table_named(tables: dict[str, Rows], name: str, run: Run) -> Rows:
    """One of a run's tables."""
    if name not in tables:
        raise NotFoundError(f"Run {run.id} has no table '{name}'. {suggest(name, tables)}")
    return tables[name]
