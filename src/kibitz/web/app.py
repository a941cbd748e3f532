"""The dashboard's routes, put together."""

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse, Response
from starlette.exceptions import HTTPException

from kibitz.formats.sharing import shareable
from kibitz.game.errors import InputError
from kibitz.jobs.reports.library import NotFoundError
from kibitz.runs.store import NoDatabaseError
from kibitz.web import api, pages
from kibitz.web.games import routes
from kibitz.web.guard import wants_json
from kibitz.web.rendering import assets, compile_templates
from kibitz.web.site import Site, page


def application(site: Site) -> FastAPI:
    """The application, which trusts every request. `Guard` goes in front of it."""
    # FastAPI's pages of documentation would load scripts from another site.
    app = FastAPI(
        title="Kibitz",
        version="1",
        openapi_url="/api/v1/openapi.json",
        docs_url=None,
        redoc_url=None,
    )
    app.state.site = site
    app.include_router(api.router)
    for router in (pages.router, routes.router):
        app.include_router(router, include_in_schema=False)
    app.add_api_route("/static/{name}", _asset, include_in_schema=False)
    for kind in (InputError, HTTPException, RequestValidationError):
        app.add_exception_handler(kind, _refusal)
    compile_templates()
    return app


def _asset(name: str) -> FileResponse:
    if name not in assets():
        raise HTTPException(404)
    # The type is not guessed: many a Windows registry calls scripts text/plain, which never runs.
    kind = "text/css" if name.endswith(".css") else "text/javascript"
    kept = {"Cache-Control": "max-age=31536000, immutable"}
    return FileResponse(assets()[name], headers=kept, media_type=kind)


def _refusal(request: Request, error: Exception) -> Response:
    status, message = 404 if isinstance(error, NotFoundError | NoDatabaseError) else 400, str(error)
    if isinstance(error, HTTPException):
        status = error.status_code
        message = "There is nothing at this address." if status == 404 else f"{error.detail}."
    elif isinstance(error, RequestValidationError):
        status, first = 422, error.errors()[0]
        message = f"{first['loc'][-1]}: {first['msg']}."
    message = shareable(message)
    if wants_json(request):
        return JSONResponse({"error": message.encode(errors="replace").decode()}, status)
    return page("error.html", status, message=message, missing=status == 404)
