"""Charts of the user's own results and metrics."""

import itertools
from collections.abc import Iterator

from kibitz.game.wording import counted
from kibitz.jobs.playtest.figures import StageFigures
from kibitz.jobs.reports.grouping import Grouping, Results
from kibitz.jobs.reports.run_reader import NotFoundError, RunReader
from kibitz.simulate.game_rows import GAME_ROWS, SAMPLED_GAMES
from kibitz.web.panels import Chart, Mark, Panel

_MOST_SUGGESTED, _MOST_GROUPS_SUGGESTED = 6, 100


def chosen_results(
    run: RunReader, number: int | None, name: str | None
) -> tuple[StageFigures, Results]:
    """The results of this name in the stage of this number, or else the first that there are."""
    stages = run.playtest.stages if run.playtest else []
    for stage in sorted(stages, key=lambda each: each.number != number):
        for called in sorted(names_in(stage), key=lambda each: each != name):
            if (results := Results(run, stage.number, called)).fields:
                return stage, results
    raise NotFoundError(
        f"Run {run.id} has no results to chart. They come from a playtest's observers, and from "
        "the games that its bots finish."
    )


def names_in(stage: StageFigures) -> dict[str, str]:
    """The names that a stage has results under, with what a page calls each."""
    whole_games = {GAME_ROWS: "whole games"} if stage.seats and not stage.explores else {}
    return {name: name for name in stage.results} | whole_games


def suggestions(results: Results) -> Iterator[tuple[str, str | None]]:
    """Each number, grouped by the first label that could tell something."""
    labels = {name: each.values for name, each in results.fields.items() if each.kind == "label"}
    telling = [name for name, values in labels.items() if 1 < len(values) <= _MOST_GROUPS_SUGGESTED]
    return ((name, next(iter(telling), None)) for name in results.fields if name not in labels)


def suggested_charts(run: RunReader) -> Iterator[Panel]:
    """Some charts of the observers' results, for a report, in which nobody can ask for more."""
    for stage in run.playtest.stages if run.playtest else ():
        for name in [*stage.results][:_MOST_SUGGESTED] if not stage.explores else ():
            results = Results(run, stage.number, name)
            for field, by in itertools.islice(suggestions(results), _MOST_SUGGESTED):
                if by:
                    yield chart(stage, results, field, by, results.grouped(field, by))


def chart(
    stage: StageFigures, results: Results, field: str, by: str | None, grouping: Grouping
) -> Chart:
    """The chart of one field, grouped by another."""
    name, is_label, marks = results.name, results.fields[field].kind == "label", []
    for each in grouping.groups:
        label, series = (each.group, each.value or "") if by else (each.value or each.group, "")
        note = counted(each.results, "result") if name != GAME_ROWS else ""
        marks.append(Mark.of(label, each, series, note=note))
    if not (by and (is_label or results.fields[by].kind == "number")):
        marks.sort(key=lambda mark: -mark.value)
    if name == GAME_ROWS:
        games = counted(min(stage.games, SAMPLED_GAMES), "game")
        about = f"From the first {games} of {stage.title}."
    else:
        first = "" if grouping.complete else "the first "
        about = f"From {first}{counted(grouping.results, f'{name} result')} in {stage.title}, "
        about += "averaged within each game first."
        about += " A game's branches count alike, however likely each was." * stage.explores
    title = f"{field}, for each {by}" if by else field
    if is_label:
        return Chart(title, about, marks, by or field, "Share", "share", "bars", field)
    if grouping.share:
        return Chart(title, about, marks, by or field, f"Share where {field} is true")
    return Chart(title, about, marks, by or field, f"Average {field}", "number")
