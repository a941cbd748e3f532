"""The command that sends an opponent back into the user's game."""

from typing import Annotated

import typer

import kibitz
from kibitz.cli.options import Game, option

app = typer.Typer()


@app.command()
def ship(
    game: Game,
    bot: Annotated[
        str | None,
        option("A personality, or a search with options. Default: the game's own.", metavar="BOT"),
    ] = None,
    out: Annotated[str | None, option("Default: the bot's name and .json.", metavar="FILE")] = None,
    replace: Annotated[bool, option("Write over that file.", "--replace")] = False,
) -> None:
    """Write a bot as JSON, for the Godot, C# or JavaScript SDK to play."""
    path = kibitz.ship(game, bot, out=out, replace=replace)
    typer.echo(f"Wrote {path}. Give it to the SDK's Opponent in your game.")
