"""The pages that show stored runs."""

from fastapi import APIRouter
from fastapi.responses import HTMLResponse, Response

from kibitz.jobs.reports.compare import compare_summaries
from kibitz.jobs.reports.library import Data, NotFoundError, Run
from kibitz.jobs.reports.tables import tables_of
from kibitz.jobs.reports.trends import rule_changes, versions_of
from kibitz.web.api import Maybe
from kibitz.web.report import file_name, report_of
from kibitz.web.site import Here, Stored, page
from kibitz.web.views import changes, playtests, results
from kibitz.web.views.runs import headline_of, view_of

router = APIRouter()

_LISTED, _OFFERED = 30, 40


@router.get("/")
def runs(site: Here, before: Maybe = None, game: str | None = None) -> HTMLResponse:
    found = site.library.runs(_LISTED + 1, before, subject=game)
    entries = [(run, headline_of(run)) for run in found[:_LISTED]]
    older = found[_LISTED - 1].id if len(found) > _LISTED else None
    return page("runs.html", entries=entries, older=older, game=game, place=site.library.location)


@router.get("/runs/{run}")
def run(site: Here, stored: Stored) -> HTMLResponse:
    items = playtests.items_of(stored.summary.get("findings", []))
    view, tables = view_of(site.library, stored), [*tables_of(site.library, stored)]
    return page("run.html", run=stored, view=view, items=items, tables=tables)


@router.get("/runs/{run}/report")
def report(site: Here, stored: Stored) -> Response:
    with site.workers.turn:
        text = report_of(site.library, site.game_list, stored)
    saved = {"Content-Disposition": f'attachment; filename="{file_name(stored)}"'}
    return HTMLResponse(text, headers=saved)


@router.get("/runs/{run}/results")
def explore(
    site: Here,
    stored: Stored,
    stage: Maybe = None,
    name: str | None = None,
    field: str | None = None,
    by: str | None = None,
    whole: bool = False,
) -> HTMLResponse:
    asked = results.question_of(site.library, stored, stage, name, field, by)
    if whole:
        grouping = site.whole_grouping(
            stored, asked.stage["number"], asked.name, asked.field, asked.by
        )
    else:
        grouping = asked.results.grouped(asked.field, asked.by, stored.summary["confidence"], False)
    return page(
        "results.html",
        run=stored,
        asked=asked,
        panel=results.panel(grouping, asked.name, asked.stage),
        complete=grouping.complete,
    )


@router.get("/compare")
def compare(site: Here, before: str | None = None, after: str | None = None) -> HTMLResponse:
    offered = [run for run in site.library.runs(_OFFERED, kind="playtest") if run.summary]
    new = site.library.run(after) if after else next(iter(offered), None)
    rivals = [run for run in offered if new and run.game == new.game and run.id != new.id]
    rivals.sort(key=lambda run: bool(new and run.id > new.id))
    old = site.library.run(before) if before else next(iter(rivals), None)
    offered += [run for run in (old, new) if run and run.id not in {each.id for each in offered}]
    chosen: Data = {"offered": [*map(_choice, offered)], "before": old, "after": new}
    if not (old and new):
        return page("compare.html", **chosen, compared=None)
    compared = compare_summaries(old.playtest_summary(), new.playtest_summary()).to_json()
    return page(
        "compare.html",
        **chosen,
        compared=compared,
        rules=rule_changes(old, new),
        items={fate: playtests.items_of(compared[fate]) for fate in ("appeared", "went", "stayed")},
        view=changes.comparison(old, new, compared),
    )


def _choice(run: Run) -> tuple[int, str]:
    settings = (f"{name}={value}" for name, value in run.settings.items())
    return run.id, ", ".join([f"Run {run.id}: {run.game}", *filter(None, [run.name]), *settings])


@router.get("/trend")
def trend(site: Here, game: str, figure: str | None = None) -> HTMLResponse:
    versions = versions_of(site.library, game)
    figures = [
        *dict.fromkeys(name for version in reversed(versions) for name, _ in version.readings)
    ]
    if not figures:
        raise NotFoundError(f"No finished playtest of {game} has any figures.")
    figure = figure if figure in figures else figures[0]
    view = changes.trend(versions, figure)
    return page(
        "trend.html", game=game, figures=figures, figure=figure, view=view, versions=len(versions)
    )
