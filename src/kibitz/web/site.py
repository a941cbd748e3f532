"""What every route of one dashboard shares."""

import functools
from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import Depends, Request
from fastapi.responses import HTMLResponse

from kibitz.jobs.reports import grouping
from kibitz.jobs.reports.library import Library, Run
from kibitz.web.games.game_list import GameList
from kibitz.web.rendering import render
from kibitz.web.workers import Workers

LARGEST_NUMBER = (1 << 31) - 1
"""The most that every database takes as an integer."""


@dataclass(frozen=True, eq=False)
class Site:
    """The database, what was named at launch, and the workers."""

    library: Library
    game_list: GameList
    bots: list[str]
    deals: str | None
    workers: Workers

    def whole_grouping(
        self, run: Run, stage: int, name: str, field: str, by: str | None
    ) -> grouping.Grouping:
        """A grouping of all of a run's results, from a worker, so that other pages do not wait."""
        confidence = run.summary.get("confidence", 0.95)
        question = grouping.Question(run.id, stage, name, field, by, confidence)
        group = _remembered if run.summary else _remembered.__wrapped__
        return group(self, run.summary.get("games"), question)


@functools.lru_cache(maxsize=64)
def _remembered(site: Site, games: int | None, question: grouping.Question) -> grouping.Grouping:
    """A run that is resumed gains `games`, and so is grouped afresh."""
    return site.workers.once(grouping.group_all, site.library.db, question)


def page(template: str, status: int = 200, **context: Any) -> HTMLResponse:
    """A page of the dashboard."""
    return HTMLResponse(render(template, **context), status)


def _site(request: Request) -> Site:
    site: Site = request.app.state.site
    return site


Here = Annotated[Site, Depends(_site)]


def _run(site: Here, run: str) -> Run:
    return site.library.run(run)


Stored = Annotated[Run, Depends(_run)]
