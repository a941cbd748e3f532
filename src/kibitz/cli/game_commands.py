"""The commands for writing, connecting and debugging a game."""

import contextlib
import sys
from typing import Annotated

import typer

import kibitz
from kibitz.cli.options import (
    Deals,
    Failing,
    FailOn,
    Game,
    HangSeconds,
    Interpreted,
    Json,
    NamedGame,
    Seed,
    Settings,
    exit_by,
    option,
    pairs,
)
from kibitz.rules.errors import InputError

app = typer.Typer()


@app.command()
def new(
    file: Annotated[
        str | None,
        typer.Argument(metavar="[FILE]", help="Where to write it. With --engine, a folder."),
    ] = None,
    engine: Annotated[
        str | None, option("Write it for godot, csharp or js, with that SDK.", metavar="NAME")
    ] = None,
    flat: Annotated[bool, option("Write a flat game, which compiles.", "--flat")] = False,
    json: Json = False,
) -> None:
    """Write a small working game to start from."""
    from kibitz.cli import output

    path = kibitz.new(file, flat=flat, engine=engine)
    if json:
        output.print_json({"file": str(path), "findings": []})
    else:
        output.line(f"Wrote {path}{', an example game and the SDK' if engine else ''}. Next:")
        for command in ("check", "playtest"):
            output.command("kibitz", command, str(path))


@app.command()
def check(
    game: Game,
    seed: Seed = None,
    settings: Settings = None,
    deals: Deals = None,
    hang_seconds: HangSeconds = None,
    interpreted: Interpreted = False,
    fail_on: Failing = FailOn.ERROR,
    json: Json = False,
    workers: Annotated[
        int | None, option("No effect: a check is one process.", metavar="N")
    ] = None,
    db: Annotated[str | None, option("No effect: a check stores nothing.", metavar="FILE")] = None,
) -> None:
    """Test a game's rules for the usual mistakes."""
    from kibitz.cli import output

    with output.progress_bar() as on_progress:
        on_progress("Checking", 0, None)
        report = kibitz.check(
            game,
            seed=seed or 0,
            settings=pairs(settings),
            deals=deals,
            hang_seconds=hang_seconds,
            interpreted=interpreted,
        )
    output.print_json(report.to_json()) if json else output.print_check(report)
    exit_by(report.findings, fail_on)


@app.command()
def serve(
    game: Annotated[
        str | None,
        typer.Argument(metavar="[GAME]", help="For callers that send moves, and no state."),
    ] = None,
    bot: Annotated[str | None, option("The bot that chooses.", metavar="BOT")] = None,
    port: Annotated[int, option("The TCP port. 0 takes a free one.", metavar="N")] = 7474,
    host: Annotated[
        str, option("The address to listen on. Anyone who reaches it may ask.", metavar="ADDRESS")
    ] = "127.0.0.1",
    seed: Seed = None,
    settings: Settings = None,
    json: Json = False,
) -> None:
    """Choose moves for a game that is running, until Ctrl-C."""
    from kibitz.cli import output

    server = kibitz.serve(game, bot, host=host, port=port, seed=seed, settings=pairs(settings))
    with server, contextlib.suppress(KeyboardInterrupt):
        if json:
            output.print_json({"host": server.host, "port": server.port})
        else:
            output.line(f"Serving at {server.host}:{server.port}. Ctrl-C stops it.")
        sys.stdout.flush()
        server.wait()


@app.command()
def replay(
    file: Annotated[str, typer.Argument(metavar="FILE", help="A replay that a finding named.")],
    game: NamedGame = None,
    fail_on: Failing = FailOn.ERROR,
    json: Json = False,
) -> None:
    """Run a recorded game again, step by step."""
    from kibitz.cli import output

    result = kibitz.replay(file, game=game)
    output.print_json(result.to_json()) if json else output.print_replay(result, file, game)
    if not result.fits:
        raise InputError(f"{result.refused} Run the playtest again for a replay of these rules.")
    exit_by([result.error] if result.error else [], fail_on)
