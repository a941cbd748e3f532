"""The commands. Each imports its work when it runs, so that `--help` is quick."""

import sys
from enum import StrEnum
from typing import Annotated, Any

import typer

import kibitz
from kibitz.rules.errors import InputError

FOUND, BAD_INPUT, INTERRUPTED = 1, 2, 130

app = typer.Typer(
    help="Playtest a turn-based game. Start with `kibitz new`, or try `kibitz playtest duel`.",
    add_completion=False,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


class FailOn(StrEnum):
    """The mildest finding that gives exit status 1."""

    ERROR = "error"
    WARNING = "warning"
    NEVER = "never"


def _option(help_text: str, *names: str, metavar: str | None = None) -> Any:
    return typer.Option(*names, help=help_text, metavar=metavar, show_default=False)


_GAME_HELP = "A bundled name, file.py, file.py:Class or module:Class."
Game = Annotated[str, typer.Argument(metavar="GAME", help=_GAME_HELP)]
Seed = Annotated[
    int | None, _option("The same seed gives the same games. Default: 0.", metavar="N")
]
Settings = Annotated[
    list[str] | None,
    _option(
        "Change a rule number, as in goal=50 or cards.Jab.damage=3.", "--set", metavar="NAME=VALUE"
    ),
]
Deals = Annotated[str | None, _option("Start games from these deals, in turn.", metavar="FILE")]
Json = Annotated[bool, _option("Print JSON and nothing else.", "--json")]
Failing = Annotated[FailOn, _option("Which findings give exit status 1. Default: error.")]
Interpreted = Annotated[bool, _option("Do not compile a flat game.", "--interpreted")]
HangSeconds = Annotated[
    float | None, _option("A rule that runs this long is a hang. Default: 5.", metavar="S")
]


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
    flat: Annotated[bool, _option("Write a flat game, which compiles.", "--flat")] = False,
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
        int | None, _option("No effect: a check is one process.", metavar="N")
    ] = None,
    db: Annotated[str | None, _option("No effect: a check stores nothing.", metavar="FILE")] = None,
) -> None:
    """Test a game's rules for the usual mistakes."""
    from kibitz.cli import output

    with output.progress_bar() as on_progress:
        on_progress("Checking", 0, None)
        report = kibitz.check(
            game,
            seed=seed or 0,
            settings=_parse_settings(settings),
            deals=deals,
            hang_seconds=hang_seconds,
            interpreted=interpreted,
        )
    output.print_json(report.to_json()) if json else output.print_check(report)
    _exit_by(report.findings, fail_on)


@app.command()
def playtest(
    game: Game,
    games: Annotated[int | None, _option("Play this many games.", metavar="N")] = None,
    minutes: Annotated[float | None, _option("Play for this long.", metavar="M")] = None,
    bots: Annotated[
        list[str] | None,
        _option(
            "random, mcts:sims=N or file.py:Class. Several take turns in the seats.",
            "--bot",
            metavar="BOT",
        ),
    ] = None,
    testers: Annotated[
        list[str] | None,
        _option(
            "Explore branches instead: all, random:k=N, least-tried:k=N, "
            "best:k=N,weight=file.py:function or file.py:Class.",
            "--tester",
            metavar="TESTER",
        ),
    ] = None,
    observers: Annotated[
        list[str] | None,
        _option("Store what this observer emits.", "--observer", metavar="FILE.py:CLASS"),
    ] = None,
    seed: Seed = None,
    settings: Settings = None,
    deals: Deals = None,
    ticks: Annotated[
        int | None, _option("Branching ticks a root game. Default: 200.", metavar="N")
    ] = None,
    frontier: Annotated[
        int | None, _option("States kept while branching. Default: 16.", metavar="N")
    ] = None,
    max_actions: Annotated[
        int | None, _option("A game this long is endless. Default: 10000.", metavar="N")
    ] = None,
    hang_seconds: HangSeconds = None,
    confidence: Annotated[
        float, _option("Of intervals and verdicts. Default: 0.95.", metavar="P")
    ] = 0.95,
    workers: Annotated[
        int | None, _option("Processes to use. Default: one a core.", metavar="N")
    ] = None,
    db: Annotated[
        str | None, _option("The database. Default: .kibitz/kibitz.db.", metavar="FILE")
    ] = None,
    resume: Annotated[bool, _option("Finish this game's last unfinished run.", "--resume")] = False,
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
            settings=_parse_settings(settings),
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
    _exit_by(report.findings, fail_on)


@app.command()
def replay(
    file: Annotated[str, typer.Argument(metavar="FILE", help="A replay that a finding named.")],
    game: Annotated[
        str | None, _option(f"{_GAME_HELP} Needed unless it is bundled.", "--game", metavar="GAME")
    ] = None,
    fail_on: Failing = FailOn.ERROR,
    json: Json = False,
) -> None:
    """Run a recorded game again, step by step."""
    from kibitz.cli import output

    result = kibitz.replay(file, game=game)
    output.print_json(result.to_json()) if json else output.print_replay(result, file, game)
    if not result.fits:
        raise InputError(f"{result.refused} Run the playtest again for a replay of these rules.")
    _exit_by([result.error] if result.error else [], fail_on)


def _parse_settings(entries: list[str] | None) -> dict[str, str]:
    for entry in entries or ():
        if "=" not in entry:
            raise InputError(f"--set takes NAME=VALUE, as in --set goal=50, not '{entry}'.")
    return {name.strip(): value for name, _, value in (e.partition("=") for e in entries or ())}


def _exit_by(findings: list["kibitz.Finding"], fail_on: FailOn) -> None:
    failing = {FailOn.ERROR: ["error"], FailOn.WARNING: ["error", "warning"], FailOn.NEVER: []}
    if any(finding.severity in failing[fail_on] for finding in findings):
        raise typer.Exit(FOUND)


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
