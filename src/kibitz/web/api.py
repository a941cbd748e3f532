"""The read-only JSON API. See `docs/dashboard.md`."""

import json
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query
from fastapi.responses import Response, StreamingResponse

from kibitz.jobs.reports.tables import table_named, tables_of
from kibitz.jobs.reports.writing import encoded
from kibitz.web.site import LARGEST_NUMBER, Here, Stored

router = APIRouter(prefix="/api/v1")

Count = Annotated[int, Query(ge=0, le=LARGEST_NUMBER)]
Maybe = Annotated[int | None, Query(ge=0, le=LARGEST_NUMBER)]

_MEDIA = {"csv": "text/csv; charset=utf-8", "jsonl": "application/jsonl"}


class Json(Response):
    """Data that is JSON already, which FastAPI would walk through once more."""

    media_type = "application/json"

    def render(self, content: Any) -> bytes:
        return json.dumps(content).encode()


@router.get("/runs")
def runs(
    site: Here,
    game: str | None = None,
    kind: str | None = None,
    before: Maybe = None,
    limit: Annotated[int, Query(ge=1, le=200)] = 50,
) -> Json:
    """The newest runs, without their summaries. For older ones, give the last id as `before`."""
    found = site.library.runs(limit, before, subject=game, kind=kind)
    return Json({"runs": [run.to_json(whole=False) for run in found]})


@router.get("/runs/{run}")
def run(stored: Stored, site: Here) -> Json:
    """A run by its id or name, with its rule numbers, its summary and the names of its tables."""
    return Json(stored.to_json(whole=True) | {"tables": [*tables_of(site.library, stored)]})


@router.get("/runs/{run}/results")
def results(
    stored: Stored,
    site: Here,
    name: str | None = None,
    stage: Count = 0,
    start: Count = 0,
    games: Annotated[int, Query(ge=1, le=1000)] = 100,
) -> Json:
    """What observers and trackers stored in some of a stage's games."""
    found = site.library.results(stored.id, name, stage, range(start, start + games))
    return Json({"results": [*found]})


@router.get("/runs/{run}/groups")
def groups(
    stored: Stored, site: Here, name: str, field: str, by: str | None = None, stage: Count = 0
) -> Json:
    """One field of all the results of a name, grouped by another."""
    grouping = site.whole_grouping(stored, stage, name, field, by)
    return Json({"share": grouping.share, "groups": [*map(vars, grouping.groups)]})


@router.get("/runs/{run}/tables/{table}.{format}")
def table(
    stored: Stored, site: Here, table: str, format: Literal["csv", "jsonl"]
) -> StreamingResponse:
    """A whole table, as `kibitz export` writes it."""
    rows = table_named(tables_of(site.library, stored), table, stored)
    saved = {"Content-Disposition": f'attachment; filename="run-{stored.id}-{table}.{format}"'}
    return StreamingResponse(encoded(rows, format, for_file=True), 200, saved, _MEDIA[format])
