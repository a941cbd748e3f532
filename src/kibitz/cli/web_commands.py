"""The commands for looking at results."""

from typing import Annotated

import typer

import kibitz
from kibitz.cli.options import GAME_HELP, Db, NamedGame, Run, Settings, option, pairs

app = typer.Typer()


def open_in_browser(address: str) -> None:
    """Open a page, without waiting for a browser that runs in the terminal."""
    import threading
    import webbrowser

    threading.Thread(target=webbrowser.open, args=(address,)).start()


def write_report(
    run: int | str, out: str | None, game: str | None, db: str | None, show: bool
) -> None:
    """Write a report, say where it is on standard error, and open it if asked."""
    path = kibitz.report(run, out=out, game=game, db=db)
    typer.echo(f"Wrote {path}.", err=True)
    if show:
        open_in_browser(path.resolve().as_uri())


@app.command()
def dashboard(
    games: Annotated[
        list[str] | None,
        typer.Argument(metavar="GAME", help=f"Your games, to replay and play. {GAME_HELP}"),
    ] = None,
    more_games: Annotated[
        list[str] | None, option("The same as a GAME.", "--game", metavar="GAME")
    ] = None,
    bots: Annotated[list[str] | None, option("Offer this bot too.", "--bot", metavar="BOT")] = None,
    settings: Settings = None,
    deals: Annotated[
        str | None, option("Play these deals. The seed picks one.", metavar="FILE")
    ] = None,
    db: Db = None,
    port: Annotated[int, option("0 takes a free one. Default: 8420.", metavar="N")] = 8420,
    host: Annotated[
        str, option("Any but loopback needs a token. Default: 127.0.0.1.", metavar="ADDRESS")
    ] = "127.0.0.1",
    token: Annotated[
        str | None,
        typer.Option(
            help="A secret that visitors must give.", envvar="KIBITZ_TOKEN", metavar="TEXT"
        ),
    ] = None,
    show: Annotated[bool, option("Open a browser. Default: yes.", "--open/--no-open")] = True,
) -> None:
    """Look at runs, step through replays, and play, in a browser."""

    def announce(address: str) -> None:
        typer.echo(f"The dashboard is at {address}\nCtrl-C stops it.")
        if show:
            open_in_browser(address)

    every = [*(games or ()), *(more_games or ())]
    kibitz.dashboard(
        *every,
        bots=bots or (),
        settings=pairs(settings, game=next(iter(every), None)),
        deals=deals,
        db=db,
        host=host,
        port=port,
        token=token,
        on_ready=announce,
    )


@app.command()
def report(
    run: Run,
    out: Annotated[str | None, option("Default: such as duel-run-3.html.", metavar="FILE")] = None,
    game: NamedGame = None,
    db: Db = None,
    show: Annotated[bool, option("Open it in a browser.", "--open")] = False,
) -> None:
    """Write a run's page as one HTML file, to send to a teammate."""
    write_report(run, out, game, db, show)


@app.command()
def export(
    run: Run,
    table: Annotated[
        str | None, option("Such as findings or results. Default: the main one.", metavar="NAME")
    ] = None,
    out: Annotated[
        str | None,
        option(
            "A .csv or .jsonl file, or a folder for every table. Default: print.", metavar="PATH"
        ),
    ] = None,
    format: Annotated[
        str | None, option("csv or jsonl. Default: as --out ends, else csv.", metavar="NAME")
    ] = None,
    db: Db = None,
) -> None:
    """Write a run's figures or results as CSV or JSON Lines."""
    for path in kibitz.export(run, out=out, table=table, format=format, db=db):
        typer.echo(f"Wrote {path}.")
