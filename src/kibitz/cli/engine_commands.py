"""The commands that put an opponent into the user's own game."""

import contextlib
import sys
from typing import Annotated, Any

import typer

import kibitz
from kibitz.cli.options import Game, Json, Settings, switch, text, whole
from kibitz.cli.passing import passing

app = typer.Typer()


@app.command()
@passing(
    bot=text("A personality, or a search with options. Default: the game's own.", "--bot", "BOT"),
    out=text("Default: the bot's name and .json.", "--out", "FILE"),
    replace=switch("Replace a file that ship wrote.", "--replace"),
)
def ship(game: Game, *, json: Json = False, **given: Any) -> None:
    """Write a bot for the Godot, C# or JavaScript SDK to play."""
    from kibitz.cli import output

    path = kibitz.ship(game, **given)
    if json:
        output.print_json({"file": str(path)})
    else:
        output.line(f"Wrote {path}. Give it to the SDK's Opponent in your game.")


@app.command()
@passing(
    bot=text("The bot that chooses.", "--bot", "BOT"),
    port=whole("The TCP port. 0 takes a free one. Default: 7474."),
    host=text("Anyone who reaches it may ask. Default: 127.0.0.1.", "--host", "ADDRESS"),
    seed=whole("Makes its choices repeat. Default: a new one for each caller."),
    settings=Settings,
)
def serve(
    game: Annotated[
        str | None,
        typer.Argument(metavar="[GAME]", help="For callers that send moves, and no state."),
    ] = None,
    *,
    json: Json = False,
    **given: Any,
) -> None:
    """Choose moves for a game that is running, until Ctrl-C."""
    from kibitz.cli import output

    with kibitz.serve(game, **given) as server, contextlib.suppress(KeyboardInterrupt):
        if json:
            output.print_json({"host": server.host, "port": server.port})
        else:
            output.line(f"Serving at {server.host}:{server.port}. Ctrl-C stops it.")
        sys.stdout.flush()
        server.wait()
