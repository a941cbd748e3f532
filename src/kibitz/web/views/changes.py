"""The pages of change: two playtests side by side, and a figure across versions of the rules."""

import itertools
from collections.abc import Iterator

from kibitz.game.wording import counted, short_tag
from kibitz.jobs.playtest.changed_cards import changed_numbers
from kibitz.jobs.playtest.readings import Reading, readings
from kibitz.jobs.playtest.report import Playtest
from kibitz.jobs.playtest.tags.tier_list import verdict_in_words
from kibitz.jobs.reports.compare import Change, Comparison
from kibitz.jobs.reports.run_reader import RunReader
from kibitz.web.panels import Cell, Chart, Mark, Panel, Table, Unit, View
from kibitz.web.views import experiments, playtests
from kibitz.web.views.cards import worth_cells

_MOST_CHANGES_NAMED = 3


def comparison(before: Playtest, after: Playtest, compared: Comparison) -> View:
    """What changed, and then the two runs' charts laid over each other."""
    fates = {"gone": compared.went, "new": compared.appeared}
    counts = [f"{counted(len(each), 'finding')} {fate}" for fate, each in fates.items() if each]
    moved = sum(change.moved for change in compared.changes)
    counts.append(f"{counted(moved, 'figure') if moved else 'no figure'} clearly changed")
    view = View(", ".join(counts).capitalize())
    view.tone = "warning" if compared.appeared else "good" if compared.went else ""
    view.add("What changed", _changes(before, after, compared))
    olds, news = playtests.finished_stages(before), playtests.finished_stages(after)
    shared = [bot for bot in olds if bot in news and not olds[bot].explores]
    view.bots = shared if len(shared) > 1 else []
    for bot in ["", *view.bots]:
        chosen = {
            f"run {report.run}" + f", {name}" * (len(shared) != 1): stage
            for report, stages in ((before, olds), (after, news))
            for name, stage in stages.items()
            if (name == bot if bot else name in shared or not (shared or stage.explores))
        }
        playtests.add_stages(view, chosen, bot)
    for report in (before, after):
        for study in report.effects[:1]:
            for panel in itertools.islice(experiments.worths(study), 1):
                panel.title = f"Run {report.run}: {panel.title}"
                view.add(playtests.STRENGTH, [panel])
    return view


def changed_cards(compared: Comparison) -> Iterator[Panel]:
    """Their worths before and after."""
    rows, marks = [], []
    for card in compared.cards:
        name = short_tag(card.tag)
        for when, each in (("before", card.before), ("after", card.after)):
            rows.append([name, when, verdict_in_words(each), *worth_cells(each), card.bot])
            marks.append(Mark.of(name, each.effect, when, usual=each.usual))
    headings = ["Card", "", "Verdict", "Worth", "Likely range", "Played by"]
    yield Table("Worth before and after", "In points.", rows, headings, wide=False)
    about = "The upright tick is what others like it are worth."
    yield Chart(
        "How far it moved", about, marks, "Card", "Worth, in points", "points", reference=(0, "")
    )


def _changes(before: Playtest, after: Playtest, compared: Comparison) -> Iterator[Panel]:
    every = sorted([*readings(before), *readings(after)], key=lambda each: -each.games)
    sizes = {(each.bot, each.name): each.games for each in every}  # the smaller run's come last
    marks, rows = [], []
    for each in sorted(compared.changes, key=lambda change: not change.moved):
        games = sizes[each.bot, each.figure]
        if each.moved and each.share:
            marks.append(Mark(each.figure, each.change, each.low, each.high, games, each.bot))
        level = _unit(each)
        step: Unit = "points" if each.share else "number"
        levels = Cell.of(each.before, level), Cell.of(each.after, level)
        change = Cell.of(each.change, step), Cell.range(each.low, each.high, step)
        verdict = "may be chance" if not each.moved else "rose" if each.change > 0 else "fell"
        cells = each.figure, each.bot, *levels, *change, games, verdict
        rows.append(Cell.row(*cells, grey=not each.moved))
    marks.sort(key=lambda mark: -mark.value)
    title, about = "Shares and scores that changed", "Each by more than chance would explain."
    names = "Figure", "Change, in points"
    yield Chart(title, about, marks, *names, "points", reference=(0, "no change"), wide=True)
    runs = f"Run {before.run}", f"Run {after.run}"
    headings = ["Figure", "Bots", *runs, "Change", "Likely range", "Games", ""]
    yield Table("Every figure", "Grey rows may differ by chance alone.", rows, headings)


def _unit(figure: Reading | Change) -> Unit:
    return "points" if figure.is_worth else "share" if figure.share else "number"


def rule_changes(before: RunReader, after: RunReader) -> list[str]:
    """What differs between two runs' rules, in words."""
    changes = [
        f"{name}: {before.numbers.get(name, 'none')} → {after.numbers.get(name, 'none')}"
        for name in changed_numbers(before.numbers, after.numbers)
    ]
    return changes + ["the game's files were edited"] * (before.digest != after.digest)


def trend(runs: list[tuple[RunReader, list[Reading]]], figure: str) -> View:
    """One figure in each version of the rules, a line for each bot. `runs` is oldest first."""
    latest: dict[int, RunReader] = {}
    marks: dict[tuple[int, str], Mark] = {}
    unit: Unit = "number"
    for run, figures in runs:
        is_new = not latest or bool(rule_changes(latest[len(latest)], run))
        latest[version := len(latest) + is_new] = run
        for each in (each for each in figures if each.name == figure):
            mark = Mark.of(str(version), each, each.bot, x=version, note=f"run {run.id}")
            earlier = marks.get((version, each.bot), mark)
            marks[version, each.bot] = max(mark, earlier, key=lambda mark: mark.size or 0)
            unit = _unit(each)
    rows = []
    for version, run in latest.items():
        changes = rule_changes(latest[version - 1], run) if version > 1 else ["the first"]
        if (more := len(changes) - _MOST_CHANGES_NAMED) > 0:
            changes[_MOST_CHANGES_NAMED:] = [f"and {more} more"]
        link = Cell(f"Run {run.id}", run.id, link=f"/runs/{run.id}")
        rows.append([version, link, "; ".join(changes)])
    about = "Where two versions' ranges overlap much, the step between them may be chance."
    ordered = sorted(marks.values(), key=lambda mark: mark.x or 0)
    chart = Chart(figure, about, ordered, "Version", figure, unit, "lines", wide=True)
    table = Table("What each version changed", "", rows, ["Version", "Latest", "Change"])
    return View().add("Trend", [chart]).add("Versions", [table])
