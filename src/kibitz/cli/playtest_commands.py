"""The commands that look for errors and imbalance."""

from typing import Annotated, Any

import typer

import kibitz
from kibitz.cli.options import (
    CLUSTER,
    CONFIDENCE,
    FOUND,
    HANG_SECONDS,
    INTERRUPTED,
    MAX_ACTIONS,
    RULES,
    STORED,
    Db,
    Failing,
    FailOn,
    Game,
    Json,
    Workers,
    exit_by,
    number,
    option,
    pairs,
    text,
    texts,
    whole,
)
from kibitz.cli.passing import passing
from kibitz.cli.web_commands import write_report
from kibitz.game.errors import InputError

app = typer.Typer()

_BOTS = texts(
    "random, mcts:sims=N, a personality or file.py:Class. Several take turns in the seats.",
    "--bot",
    "BOT",
)
_GOALS = texts("Such as seats=48..52%, turns=8..12 or no-overpowered.", "--goal", "GOAL")
_COST = text("Judge tags against this column, or none. Default: one like cost.", "--cost", "COLUMN")


@app.command()
@passing(
    games=whole("Play this many games."),
    minutes=number("Play for this long.", "M"),
    bots=_BOTS,
    testers=texts(
        "Explore branches instead: all, random:k=N, least-tried:k=N, "
        "best:k=N,weight=file.py:function or file.py:Class.",
        "--tester",
        "TESTER",
    ),
    observers=texts("Store what this observer emits.", "--observer", "FILE.py:CLASS"),
    ticks=whole("Branching ticks a root game. Default: 200."),
    frontier=whole("States kept while branching. Default: 16."),
    max_actions=MAX_ACTIONS,
    hang_seconds=HANG_SECONDS,
    goals=_GOALS,
    cost=_COST,
    seconds_an_action=number("People's pace, for the play time. Default: 4.", "S"),
    confidence=CONFIDENCE,
    **RULES,
    **STORED,
)
def playtest(
    game: Game,
    *,
    no_balance: Annotated[bool, option("Make no experiments on balance.", "--no-balance")] = False,
    fail_on: Failing = FailOn.ERROR,
    show: Annotated[bool, option("Write a report, and open it in a browser.", "--open")] = False,
    json: Json = False,
    **given: Any,
) -> None:
    """Have bots play a game, and report what is broken or unfair.

    With no options, a mix of bots plays for about half a minute.
    """
    from kibitz.cli import output, summary

    with output.progress_bar() as on_progress:
        balance = False if no_balance else None
        report = kibitz.playtest(game, balance=balance, on_progress=on_progress, **given)
    output.print_json(report.to_json()) if json else summary.print_playtest(report, game)
    if show:
        write_report(report.run, None, game, given.get("db"), show)
    if report.status == "interrupted":
        raise typer.Exit(INTERRUPTED)
    exit_by(report.findings, fail_on)


@app.command()
@passing(
    goals=_GOALS,
    bots=_BOTS,
    games=whole("Games for each setting. Default: 4000."),
    trials=whole("About how many settings to try. Default: 24."),
    cost=_COST,
    max_actions=MAX_ACTIONS,
    hang_seconds=HANG_SECONDS,
    confidence=CONFIDENCE,
    **RULES,
    **STORED,
)
def balance(
    game: Game,
    vary: Annotated[
        list[str] | None,
        option(
            "What may change: life=15..30, mode=a,b or a row such as cards.Jab.",
            metavar="NAME[=VALUES]",
        ),
    ] = None,
    *,
    json: Json = False,
    **given: Any,
) -> None:
    """Find the least change of rule numbers that meets your goals.

    With no --goal, it aims for no overpowered or underpowered tag, and no favoured seat or role.
    """
    from kibitz.cli import balance_output, output

    ranges = pairs(vary, "--vary", game, bare=True)
    with output.progress_bar(resumes=True) as on_progress:
        result = kibitz.balance(game, ranges, on_progress=on_progress, **given)
    output.print_json(result.to_json()) if json else balance_output.print_balance(result, game)
    if not result.met:
        raise typer.Exit(FOUND)


@app.command()
@passing(
    games=whole("Of each version. Default: 10000."),
    bots=_BOTS,
    max_actions=MAX_ACTIONS,
    hang_seconds=HANG_SECONDS,
    confidence=CONFIDENCE,
    **RULES,
    workers=Workers,
    db=Db,
    cluster=CLUSTER,
)
def compare(
    before: Annotated[
        str, typer.Argument(metavar="RUN|GAME", help="A stored playtest, or a game.")
    ],
    after: Annotated[str | None, typer.Argument(metavar="[RUN]", help="A later playtest.")] = None,
    to: Annotated[
        list[str] | None,
        option("Play GAME with and without this change, on the same seeds.", metavar="NAME=VALUE"),
    ] = None,
    *,
    fail_on: Annotated[
        FailOn, option("Which new findings give exit status 1. Default: error.")
    ] = FailOn.ERROR,
    json: Json = False,
    **given: Any,
) -> None:
    """Show what moved between two playtests or two settings."""
    from kibitz.cli import balance_output, output

    if (after is None) == (not to):
        raise InputError("Give two runs, as in `compare 1 2`, or a game and --to NAME=VALUE.")
    with output.progress_bar() as on_progress:
        second = pairs(to, "--to", before) if after is None else after
        result = kibitz.compare(before, second, on_progress=on_progress, **given)
    output.print_json(result.to_json()) if json else balance_output.print_comparison(result)
    exit_by(result.appeared, fail_on)


@app.command()
@passing(
    never=texts("A tag or an action's text. * stands for anything.", "--never", "TEXT"),
    always=texts("What the side takes whenever it is on offer.", "--always", "TEXT"),
    bot=text("Who plays every seat. Default: random.", "--bot", "BOT"),
    games=whole("Play this many seeds. Default: 2000."),
    max_actions=MAX_ACTIONS,
    hang_seconds=HANG_SECONDS,
    confidence=CONFIDENCE,
    **RULES,
    **STORED,
)
def restrict(game: Game, *, json: Json = False, **given: Any) -> None:
    """Measure a side that never, or always, takes some actions."""
    from kibitz.cli import balance_output, output

    with output.progress_bar(resumes=True) as on_progress:
        result = kibitz.restrict(game, on_progress=on_progress, **given)
    output.print_json(result.to_json()) if json else balance_output.print_restricted(result)
