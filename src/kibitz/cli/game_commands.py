"""The commands for writing, connecting and debugging a game."""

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
        str, typer.Argument(metavar="[FILE]", help="Where to write it.")
    ] = "my_game.py",
    flat: Annotated[bool, option("Write a flat game, which compiles.", "--flat")] = False,
    json: Json = False,
) -> None:
    """Write a small working game to start from."""
    from kibitz.cli import output

    path = kibitz.new(file, flat=flat)
    if json:
        output.print_json({"file": str(path), "findings": []})
    else:
        output.line(f"Wrote {path}. Next:")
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
