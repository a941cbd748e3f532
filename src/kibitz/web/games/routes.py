"""The routes of replays and of play. Whatever starts a worker is a POST, which `Guard` vets."""

from typing import Annotated, Literal

from fastapi import APIRouter, Body, Path
from fastapi.responses import HTMLResponse

from kibitz.formats.replays import Script
from kibitz.game.data import replace
from kibitz.jobs.reports.library import NotFoundError
from kibitz.simulate.spec import GameSpec
from kibitz.web.api import Json
from kibitz.web.games import bots, live_game, replay_viewer
from kibitz.web.site import LARGEST_NUMBER, Here, Site, Stored, page
from kibitz.web.workers import call

router = APIRouter()

_FILM = "/runs/{run}/{part}/{number}"
_ADVICE = "To see the game itself, start the dashboard with its file: kibitz dashboard my_game.py"

Part = Literal["findings", "deals"]
Number = Annotated[int, Path(ge=0, le=LARGEST_NUMBER)]
Text = Annotated[str, Body()]
Whole = Annotated[int, Body()]
Optional = Annotated[int | None, Body(ge=0, lt=1 << 53)]


@router.get(_FILM)
def replay(site: Here, stored: Stored, part: Part, number: Number) -> HTMLResponse:
    reel = replay_viewer.Reel.of(site.library, stored, f"{part}/{number}")
    return page("replay.html", run=stored, reel=reel, address=f"/runs/{stored.id}/{part}/{number}")


@router.post(_FILM)
def film(site: Here, stored: Stored, part: Part, number: Number) -> Json:
    reel = replay_viewer.Reel.of(site.library, stored, f"{part}/{number}")
    with site.workers.turn:
        return Json(reel.film(site.game_list, _ADVICE))


@router.post(_FILM + "/bots")
def advisers(site: Here, stored: Stored, part: Part, number: Number) -> Json:
    spec, _ = _recorded(site, stored, f"{part}/{number}")
    return Json(site.workers.once(bots.menu, spec, site.bots))


@router.post(_FILM + "/opinion")
def opinion(site: Here, stored: Stored, part: Part, number: Number, bot: Text, move: Whole) -> Json:
    spec, script = _recorded(site, stored, f"{part}/{number}")
    return Json(site.workers.once(bots.opinion, spec, site.bots, bot, script, move))


def _recorded(site: Site, stored: Stored, key: str) -> tuple[GameSpec, Script]:
    reel = replay_viewer.Reel.of(site.library, stored, key)
    if (game := reel.game(site.game_list)) is None:
        raise NotFoundError(f"{stored.game} is not loaded. {_ADVICE}")
    return GameSpec.of(game, {"settings": reel.recording.settings}), reel.recording.script


@router.get("/play")
def games(site: Here) -> HTMLResponse:
    return page("games.html", game_list=site.game_list)


@router.get("/play/{key}")
def play(site: Here, key: str) -> HTMLResponse:
    site.game_list.spec(key)
    named = site.game_list.named.get(key)
    return page("play.html", key=key, title=named.title if named else key)


@router.post("/play/{key}")
def sit_down(site: Here, key: str) -> Json:
    spec, table = site.game_list.spec(key), site.workers.keep()
    with site.workers.kept(table) as worker:
        return Json(call(worker, bots.menu, spec, site.bots) | {"table": f"/play/{key}/{table}"})


@router.post("/play/{key}/{table}/begin")
def begin(
    site: Here, key: str, table: str, bot: Text, seat: Optional = None, seed: Optional = None
) -> Json:
    deals = site.deals if key in site.game_list.named else None
    spec = replace(site.game_list.spec(key), deals=deals)
    with site.workers.kept(table) as worker:
        return Json(call(worker, live_game.begin, spec, site.bots, bot, seat, seed))


@router.post("/play/{key}/{table}/step")
def step(site: Here, table: str, turn: Whole, move: Optional = None) -> Json:
    with site.workers.kept(table) as worker:
        return Json(call(worker, live_game.step, turn, move))


@router.post("/play/{key}/{table}/leave")
def leave(site: Here, table: str) -> Json:
    site.workers.release(table)
    return Json({})
