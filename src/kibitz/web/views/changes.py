"""The pages of change: two runs side by side, and a figure across versions of the rules."""

import itertools
from collections.abc import Iterator

from kibitz.game.data import from_data
from kibitz.jobs.playtest.readings import readings
from kibitz.jobs.playtest.report import Playtest
from kibitz.jobs.reports.library import Data, Run
from kibitz.jobs.reports.trends import Version
from kibitz.web.panels import Cell, Chart, Mark, Panel, Table, Unit, View, counted
from kibitz.web.views import experiments, playtests, stages

_MOST_CHANGES_NAMED = 3

_Sizes = dict[tuple[str, str], int]


def comparison(before: Run, after: Run, compared: Data) -> View:
    """What moved, and then the two runs' charts laid over each other."""
    moved = [change for change in compared["changes"] if change["moved"]]
    counts = [
        f"{counted(len(compared[k]), 'finding')} {k}" for k in ("went", "appeared") if compared[k]
    ]
    counts.append(f"{counted(len(moved), 'figure') if moved else 'no figure'} moved beyond noise")
    text = ", ".join(counts)
    view = View(
        text[0].upper() + text[1:],
        "warning" if compared["appeared"] else "good" if compared["went"] else "",
    )
    every = sorted(
        [
            *readings(from_data({**before.summary, "database": ""}, Playtest)),
            *readings(from_data({**after.summary, "database": ""}, Playtest)),
        ],
        key=lambda r: -r.games,
    )
    sizes = {(each.bot, each.name): each.games for each in every}  # the smaller run's come last
    table = _every_change(before, after, compared["changes"], sizes)
    view.add("What moved", [_moved(moved, sizes), table])
    olds, news = playtests.finished(before.summary), playtests.finished(after.summary)
    shared = [bot for bot in olds if bot in news and not olds[bot]["explores"]]
    view.bots = shared if len(shared) > 1 else []
    for bot in ["", *view.bots]:
        sets = {
            f"run {run.id}" + f", {name}" * (len(shared) != 1): stage
            for run, played in ((before, olds), (after, news))
            for name, stage in played.items()
            if (name == bot if bot else name in shared or not (shared or stage["explores"]))
        }
        view.add(playtests.SEATS, stages.seats(sets, "Run"), bot=bot)
        view.add(playtests.LENGTH, stages.length(sets, "Run"), bot=bot)
        view.add(playtests.ENDINGS, stages.endings(sets, "Run"), bot=bot)
    for run in (before, after):
        for effects in run.summary["effects"][:1]:
            for panel in itertools.islice(experiments.strengths(effects), 1):
                panel.title = f"Run {run.id}: {panel.title}"
                view.add(playtests.STRENGTH, [panel])
    return view


def _moved(moved: list[Data], sizes: _Sizes) -> Panel:
    marks = [
        Mark(
            change["figure"],
            change["change"],
            change["low"],
            change["high"],
            sizes[change["bot"], change["figure"]],
            change["bot"],
        )
        for change in sorted(moved, key=lambda change: -change["change"])
        if change["share"]
    ]
    chart = Chart(
        "ranges", marks, "points", ("Figure", "Change, in points"), reference=(0, "no change")
    )
    return Panel(
        "Shares and scores that moved", "Each by more than chance would explain.", chart, wide=True
    )


def _every_change(before: Run, after: Run, changes: list[Data], sizes: _Sizes) -> Panel:
    rows = []
    for change in sorted(changes, key=lambda change: not change["moved"]):
        level: Unit = "share" if change["share"] else "number"
        step: Unit = "points" if change["share"] else "number"
        quiet = not change["moved"]
        span = Mark("", change["change"], change["low"], change["high"]).span(step)
        verdict = "within noise" if quiet else "rose" if change["change"] > 0 else "fell"
        rows.append(
            [
                *(Cell(change[key], thin=quiet) for key in ("figure", "bot")),
                *(Cell.of(change[key], level, quiet) for key in ("before", "after")),
                Cell.of(change["change"], step, quiet),
                *(
                    Cell.of(value, thin=quiet)
                    for value in (span, sizes[change["bot"], change["figure"]], verdict)
                ),
            ]
        )
    runs = [f"Run {run.id}" for run in (before, after)]
    headings = ["Figure", "Bots", *runs, "Change", "Likely range", "Games", ""]
    return Panel(
        "Every figure", "Grey rows may differ by chance alone.", Table.of(headings, rows), wide=True
    )


def trend(versions: list[Version], figure: str) -> View:
    """One figure in each version, a line for each bot, and what each version changed."""
    found = [
        (number, run, reading)
        for number, version in enumerate(versions, start=1)
        for (name, _), (run, reading) in version.readings.items()
        if name == figure
    ]
    marks = [
        Mark.of(f"Version {number}", vars(reading), reading.bot, x=number, note=f"run {run.id}")
        for number, run, reading in found
    ]
    unit: Unit = "share" if any(reading.share for _, _, reading in found) else "number"
    chart = Chart("lines", marks, unit, ("Version", figure))
    about = "Where two versions' ranges overlap much, the step between them may be chance."
    view, table = View(), Table.of(["Version", "Latest", "Change"], _version_rows(versions))
    view.add("Trend", [Panel(figure[:1].upper() + figure[1:], about, chart, wide=True)])
    view.add("Versions", [Panel("What each version changed", "", table, wide=True)])
    return view


def _version_rows(versions: list[Version]) -> Iterator[list[object]]:
    for number, version in enumerate(versions, start=1):
        latest, more = version.runs[-1].id, len(version.changes) - _MOST_CHANGES_NAMED
        named = version.changes[:_MOST_CHANGES_NAMED] + [f"and {more} more"] * (more > 0)
        link = Cell(f"Run {latest}", latest, link=f"/runs/{latest}")
        yield [number, link, "; ".join(named) or "the first"]
