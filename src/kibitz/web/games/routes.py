"""The routes of replays and of play. Whatever starts a worker is a POST, which `Guard` vets."""

from typing import Annotated, Literal

from fastapi import APIRouter, Body, Path
from fastapi.responses import HTMLResponse

from kibitz.arena.hosting import Ticket
from kibitz.loading.parcels import pack
from kibitz.reports.library import Data, NotFoundError
from kibitz.web.api import Json
from kibitz.web.errands import call
from kibitz.web.games import bots, films, seated
from kibitz.web.site import LARGEST_NUMBER, Here, Site, Stored, page

router = APIRouter()

_FILM = "/runs/{run}/{part}/{number}"
_ADVICE = "To see the game itself, start the dashboard with its file: kibitz dashboard my_game.py"

Part = Literal["findings", "deals"]
Number = Annotated[int, Path(ge=0, le=LARGEST_NUMBER)]
Text = Annotated[str, Body()]
Whole = Annotated[int, Body()]
Optional = Annotated[int | None, Body(ge=0, lt=1 << 53)]


def _casting(site: Site, ticket: Ticket) -> Data:
    return {"ticket": vars(ticket), "named_bots": site.bots}


@router.get(_FILM)
def replay(site: Here, stored: Stored, part: Part, number: Number) -> HTMLResponse:
    reel = films.Reel.of(site.library, stored, f"{part}/{number}")
    return page("replay.html", run=stored, reel=reel, address=f"/runs/{stored.id}/{part}/{number}")


@router.post(_FILM)
def film(site: Here, stored: Stored, part: Part, number: Number) -> Json:
    reel = films.Reel.of(site.library, stored, f"{part}/{number}")
    with site.errands.turn:
        return Json(reel.film(site.shelf, _ADVICE))


@router.post(_FILM + "/bots")
def advisers(site: Here, stored: Stored, part: Part, number: Number) -> Json:
    return Json(site.errands.once(bots.menu, **_casting_of(site, stored, f"{part}/{number}")[0]))


@router.post(_FILM + "/opinion")
def opinion(site: Here, stored: Stored, part: Part, number: Number, bot: Text, move: Whole) -> Json:
    casting, script = _casting_of(site, stored, f"{part}/{number}")
    return Json(site.errands.once(bots.opinion, **casting, bot=bot, script=script, move=move))


def _casting_of(site: Site, stored: Stored, key: str) -> tuple[Data, Data]:
    reel = films.Reel.of(site.library, stored, key)
    if (game := reel.game(site.shelf)) is None:
        raise NotFoundError(f"{stored.game} is not loaded. {_ADVICE}")
    ticket = Ticket(pack(game), reel.recording.settings)
    return _casting(site, ticket), reel.recording.script.to_json()


@router.get("/play")
def games(site: Here) -> HTMLResponse:
    return page("games.html", shelf=site.shelf)


@router.get("/play/{key}")
def play(site: Here, key: str) -> HTMLResponse:
    site.shelf.ticket(key)
    named = site.shelf.named.get(key)
    return page("play.html", key=key, title=named.title if named else key)


@router.post("/play/{key}")
def sit_down(site: Here, key: str) -> Json:
    casting, table = _casting(site, site.shelf.ticket(key)), site.errands.keep()
    with site.errands.kept(table) as worker:
        return Json(call(worker, bots.menu, **casting) | {"table": f"/play/{key}/{table}"})


@router.post("/play/{key}/{table}/begin")
def begin(
    site: Here, key: str, table: str, bot: Text, seat: Optional = None, seed: Optional = None
) -> Json:
    casting = _casting(site, site.shelf.ticket(key))
    casting["deals"] = site.deals if key in site.shelf.named else None
    with site.errands.kept(table) as worker:
        return Json(call(worker, seated.begin, **casting, bot=bot, seat=seat, seed=seed))


@router.post("/play/{key}/{table}/step")
def step(site: Here, table: str, turn: Whole, move: Optional = None) -> Json:
    with site.errands.kept(table) as worker:
        return Json(call(worker, seated.step, turn=turn, move=move))


@router.post("/play/{key}/{table}/leave")
def leave(site: Here, table: str) -> Json:
    site.errands.release(table)
    return Json({})
