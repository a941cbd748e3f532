"""The commands for writing and debugging a game."""

from typing import Annotated, Any

import typer

import kibitz
from kibitz.cli.options import (
    HANG_SECONDS,
    MAX_ACTIONS,
    RULES,
    Failing,
    FailOn,
    Game,
    Json,
    NamedGame,
    Unused,
    exit_by,
    number,
    option,
    whole,
)
from kibitz.cli.passing import passing
from kibitz.game.errors import InputError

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
@passing(max_actions=MAX_ACTIONS, hang_seconds=HANG_SECONDS, **RULES)
def check(
    game: Game,
    *,
    fail_on: Failing = FailOn.ERROR,
    json: Json = False,
    workers: Unused = None,
    db: Unused = None,
    **given: Any,
) -> None:
    """Test a game's rules for the usual mistakes."""
    from kibitz.cli import output

    with output.progress_bar() as on_progress:
        on_progress("Checking", 0, None)
        report = kibitz.check(game, **given)
    output.print_json(report.to_json()) if json else output.print_check(report)
    exit_by(report.findings, fail_on)


@app.command()
@passing(
    max_actions=whole("Default: as recorded."), hang_seconds=number("Default: as recorded.", "S")
)
def replay(
    file: Annotated[str, typer.Argument(metavar="FILE", help="A replay that a finding named.")],
    game: NamedGame = None,
    *,
    fail_on: Failing = FailOn.ERROR,
    json: Json = False,
    **given: Any,
) -> None:
    """Run a recorded game again, step by step."""
    from kibitz.cli import output

    result = kibitz.replay(file, game=game, **given)
    output.print_json(result.to_json()) if json else output.print_replay(result, file, game)
    if not result.fits:
        from kibitz.jobs.play.replay import NO_TEST

        raise InputError(f"{result.refused} {NO_TEST}")
    exit_by([result.error] if result.error else [], fail_on)
