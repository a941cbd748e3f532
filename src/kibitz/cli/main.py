"""The commands. Each imports its work when it runs, so that `--help` is quick."""

import sys
from typing import Annotated

import typer

import kibitz
from kibitz.cli import bot_commands, deal_commands
from kibitz.cli.options import (
    BAD_INPUT,
    INTERRUPTED,
    Confidence,
    Db,
    Deals,
    Failing,
    FailOn,
    Game,
    HangSeconds,
    Interpreted,
    Json,
    NamedGame,
    Resume,
    Seed,
    Settings,
    Workers,
    exit_by,
    option,
    pairs,
)
from kibitz.rules.errors import InputError

app = typer.Typer(
    help="Playtest a turn-based game, give it opponents, or solve its deals. "
    "Start with `kibitz new`, or try `kibitz playtest duel`.",
    add_completion=False,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        typer.echo(f"kibitz {version('kibitz')}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool,
        typer.Option("--version", help="Show the version.", callback=_show_version, is_eager=True),
    ] = False,
) -> None:
    pass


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
def playtest(
    game: Game,
    games: Annotated[int | None, option("Play this many games.", metavar="N")] = None,
    minutes: Annotated[float | None, option("Play for this long.", metavar="M")] = None,
    bots: Annotated[
        list[str] | None,
        option(
            "random, mcts:sims=N, a personality or file.py:Class. Several take turns in the seats.",
            "--bot",
            metavar="BOT",
        ),
    ] = None,
    testers: Annotated[
        list[str] | None,
        option(
            "Explore branches instead: all, random:k=N, least-tried:k=N, "
            "best:k=N,weight=file.py:function or file.py:Class.",
            "--tester",
            metavar="TESTER",
        ),
    ] = None,
    observers: Annotated[
        list[str] | None,
        option("Store what this observer emits.", "--observer", metavar="FILE.py:CLASS"),
    ] = None,
    seed: Seed = None,
    settings: Settings = None,
    deals: Deals = None,
    ticks: Annotated[
        int | None, option("Branching ticks a root game. Default: 200.", metavar="N")
    ] = None,
    frontier: Annotated[
        int | None, option("States kept while branching. Default: 16.", metavar="N")
    ] = None,
    max_actions: Annotated[
        int | None, option("A game this long is endless. Default: 10000.", metavar="N")
    ] = None,
    hang_seconds: HangSeconds = None,
    confidence: Confidence = 0.95,
    workers: Workers = None,
    db: Db = None,
    resume: Resume = False,
    interpreted: Interpreted = False,
    fail_on: Failing = FailOn.ERROR,
    json: Json = False,
) -> None:
    """Have bots play a game, and report what is broken or unfair.

    With no options, a mix of bots plays for about half a minute.
    """
    from kibitz.cli import output, summary

    with output.progress_bar() as on_progress:
        report = kibitz.playtest(
            game,
            games=games,
            minutes=minutes,
            bots=bots or (),
            testers=testers or (),
            observers=observers or (),
            seed=seed,
            settings=pairs(settings),
            deals=deals,
            ticks=ticks,
            frontier=frontier,
            max_actions=max_actions,
            hang_seconds=hang_seconds,
            confidence=confidence,
            workers=workers,
            db=db,
            resume=resume,
            interpreted=interpreted,
            on_progress=on_progress,
        )
    output.print_json(report.to_json()) if json else summary.print_playtest(report, game)
    if report.status == "interrupted":
        raise typer.Exit(INTERRUPTED)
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


app.add_typer(bot_commands.app)
app.add_typer(deal_commands.app)


def main() -> None:
    """The `kibitz` program."""
    for stream in (sys.stdout, sys.stderr):  # a card's name must not crash an old Windows console
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="kibitz")
    except InputError as error:
        typer.echo(f"Error: {error}", err=True)
        sys.exit(BAD_INPUT)
