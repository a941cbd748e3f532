"""The pages of cards, and those that try a change. Whatever starts a worker is a POST."""

from typing import Annotated

from fastapi import APIRouter, Body
from fastapi.responses import RedirectResponse, Response

from kibitz.formats.sharing import shareable
from kibitz.web.games.card_replays import card_replay
from kibitz.web.site import Place, TheRun, TheSite, json_response, page
from kibitz.web.views.cards import Cards

router = APIRouter()

_SEARCH_SECONDS = 15.0


@router.get("/runs/{run}/cards/{number}")
def card(stored: TheRun, number: Place) -> Response:
    return page("card.html", run=stored, card=Cards(stored).view(number))


@router.get("/runs/{run}/cards/{number}/game")
def card_game(stored: TheRun, number: Place) -> Response:
    return page("card_game.html", run=stored, card=Cards(stored).view(number))


@router.post("/runs/{run}/cards/{number}/game")
def card_frames(site: TheSite, stored: TheRun, number: Place) -> Response:
    with site.workers.limit:
        return json_response(card_replay(stored, number, site.games, site.bots, _SEARCH_SECONDS))


@router.get("/runs/{run}/try")
def numbers_to_try(stored: TheRun) -> Response:
    weighed = (each for study in stored.require_playtest().effects[:1] for each in study.tags)
    rows = tuple(f"{each.row}." for each in weighed if each.row)
    numbers = {name: v for name, v in stored.numbers.items() if not name.startswith(rows)}
    return page("try.html", run=stored, numbers=numbers, has_cards=bool(rows))


@router.post("/runs/{run}/try")
def try_change(
    site: TheSite,
    stored: TheRun,
    changes: Annotated[dict[str, str], Body(embed=True)],
    longer_than: str | None = None,
) -> Response:
    too_short = site.runs.find(longer_than) if longer_than else None
    return json_response({"address": f"/changes/{site.changes.start(stored, changes, too_short)}"})


@router.get("/changes/{number}")
def change(site: TheSite, number: Place) -> Response:
    tried = site.changes.find(number)
    if tried.after:
        return RedirectResponse(f"/compare?before={tried.before.id}&after={tried.after}", 303)
    problem = shareable(tried.problem)
    return page("change.html", number=number, tried=tried, run=tried.before, problem=problem)


@router.post("/changes/{number}/stop")
def stop(site: TheSite, number: Place) -> Response:
    site.changes.find(number).stop.set()
    return json_response({})
