"""Charts of the user's own results and metrics."""

from collections.abc import Iterator
from dataclasses import dataclass

from kibitz.jobs.reports.grouping import Field, Grouping, Results
from kibitz.jobs.reports.library import Data, Library, NotFoundError, Run
from kibitz.simulate.game_rows import GAME_ROWS, SAMPLED_GAMES
from kibitz.web.panels import Chart, Mark, Panel, counted

_MOST_SUGGESTED, _MOST_GROUPS_SUGGESTED = 6, 100


@dataclass(frozen=True)
class Question:
    """What the explorer's form asks, with what else it could."""

    stage: Data
    name: str
    field: str
    by: str | None
    stages: list[tuple[int, str]]
    names: list[tuple[str, str]]
    results: Results


def _names_in(stage: Data) -> list[str]:
    """The names that a stage has results under."""
    return [*stage["results"], *[GAME_ROWS] * (bool(stage["seats"]) and not stage["explores"])]


def question_of(
    library: Library,
    run: Run,
    stage: int | None,
    name: str | None,
    field: str | None,
    by: str | None,
) -> Question:
    """The question asked. Whatever is missing, or left from another result, gets a default."""
    stages = [each for each in run.summary.get("stages", []) if _names_in(each)]
    chosen: Data = next(
        (each for each in stages if each["number"] == stage), next(iter(stages), {})
    )
    names = sorted(_names_in(chosen), key=lambda each: each != name) if chosen else []
    every = ((each, Results(library, run.id, chosen["number"], each)) for each in names)
    if not (found := next(((each, results) for each, results in every if results.fields), None)):
        raise NotFoundError(
            f"Run {run.id} has no results to chart. They come from a playtest's observers, and "
            "from the games that its bots finish."
        )
    name, results = found
    if field is None or field not in results.fields:
        field, by = next(_pairs(results.fields), (next(iter(results.fields)), None))
    return Question(
        chosen,
        name,
        field,
        by if by in results.fields else None,
        [(each["number"], each["title"]) for each in stages],
        [(each, "whole games" if each == GAME_ROWS else each) for each in _names_in(chosen)],
        results,
    )


def _pairs(fields: dict[str, Field]) -> Iterator[tuple[str, str | None]]:
    """Each number, grouped by the first label that could tell something."""
    labels = [
        k
        for k, f in fields.items()
        if f.kind == "label" and 1 < len(f.values) <= _MOST_GROUPS_SUGGESTED
    ]
    for name, field in fields.items():
        if field.kind != "label":
            yield name, next(iter(labels), None)


def suggested(library: Library, run: Run) -> Iterator[Panel]:
    """Some charts of the observers' results, for a report, in which nobody can ask for more."""
    for stage in run.summary.get("stages", []):
        for name in [*stage["results"]][:_MOST_SUGGESTED] if not stage["explores"] else ():
            results = Results(library, run.id, stage["number"], name)
            for field, by in [pair for pair in _pairs(results.fields) if pair[1]][:_MOST_SUGGESTED]:
                grouping = results.grouped(field, by, run.summary["confidence"], whole=False)
                yield panel(grouping, name, stage)


def panel(grouping: Grouping, name: str, stage: Data) -> Panel:
    """A grouping's chart."""
    labelled = any(group.value is not None for group in grouping.groups)
    marks = [
        Mark.of(
            group.group if grouping.by or not labelled else group.value,
            vars(group),
            (group.value or "") if grouping.by else "",
            note=counted(group.results, "result") if name != GAME_ROWS else "",
        )
        for group in grouping.groups
    ]
    if not (grouping.ordered or (labelled and grouping.by)):
        marks.sort(key=lambda mark: -mark.value)
    measure = (
        f"Share where {grouping.field} is true" if grouping.share else f"Average {grouping.field}"
    )
    chart = Chart(
        "bars" if labelled else "ranges",
        marks,
        "share" if grouping.share else "number",
        (grouping.by or grouping.field, "Share" if labelled else measure),
        grouping.field,
    )
    if name == GAME_ROWS:
        about = f"From the first {counted(min(stage['games'], SAMPLED_GAMES))} of {stage['title']}."
    else:
        first = "" if grouping.complete else "the first "
        about = f"From {first}{counted(grouping.results, f'{name} result')} in {stage['title']}, "
        about += "averaged within each game first."
        about += " A game's branches count alike, however likely each was." * stage["explores"]
    title = f"{grouping.field}, for each {grouping.by}" if grouping.by else grouping.field
    return Panel(title[:1].upper() + title[1:], about, chart)
