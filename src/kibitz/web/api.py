"""The read-only JSON API. See `docs/dashboard.md`."""

from typing import Annotated, Literal

from fastapi import APIRouter, Query
from fastapi.responses import Response, StreamingResponse

from kibitz.jobs.reports.export import encode_table, tables_of
from kibitz.jobs.reports.run_reader import Data, RunReader
from kibitz.web.site import Number, OptionalNumber, TheRun, TheSite, json_response

router = APIRouter(prefix="/api/v1")

_MEDIA = {"csv": "text/csv; charset=utf-8", "jsonl": "application/jsonl"}


def _heading(run: RunReader) -> Data:
    names = {"id": run.id, "name": run.name, "kind": run.kind, "game": run.game}
    state = {"digest": run.digest, "status": run.status, "created": run.created.isoformat()}
    return names | state | {"progress": run.progress, "options": run.options}


@router.get("/runs")
def runs(
    site: TheSite,
    game: str | None = None,
    kind: str | None = None,
    before: OptionalNumber = None,
    limit: Annotated[int, Query(ge=1, le=200)] = 50,
) -> Response:
    """The newest runs, without their summaries. For older ones, give the last id as `before`."""
    found = site.runs.newest(limit, before, subject=game, kind=kind)
    return json_response({"runs": [*map(_heading, found)]})


@router.get("/runs/{run}")
def run(stored: TheRun) -> Response:
    """A run by its id or name, with its rule numbers, its summary and the names of its tables."""
    more = {"numbers": stored.numbers, "summary": stored.summary, "tables": [*tables_of(stored)]}
    return json_response(_heading(stored) | more)


@router.get("/runs/{run}/results")
def results(
    stored: TheRun,
    name: str | None = None,
    stage: Number = 0,
    start: Number = 0,
    games: Annotated[int, Query(ge=1, le=1000)] = 100,
) -> Response:
    """What observers and trackers stored in some of a stage's games."""
    return json_response({"results": [*stored.results(name, stage, range(start, start + games))]})


@router.get("/runs/{run}/groups")
def groups(
    stored: TheRun, site: TheSite, name: str, field: str, by: str | None = None, stage: Number = 0
) -> Response:
    """One field of all the results of a name, grouped by another."""
    grouping = site.group_all(stored, stage, name, field, by)
    return json_response({"share": grouping.share, "groups": [*map(vars, grouping.groups)]})


@router.get("/runs/{run}/tables/{table}.{format}")
def table(stored: TheRun, table: str, format: Literal["csv", "jsonl"]) -> Response:
    """A whole table, as `kibitz export` writes it."""
    saved = {"Content-Disposition": f'attachment; filename="run-{stored.id}-{table}.{format}"'}
    return StreamingResponse(encode_table(stored, table, format), 200, saved, _MEDIA[format])
