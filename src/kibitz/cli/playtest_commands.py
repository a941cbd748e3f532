"""The commands that look for errors and imbalance."""

from typing import Annotated

import typer

import kibitz
from kibitz.cli.options import (
    FOUND,
    INTERRUPTED,
    Cluster,
    Confidence,
    Db,
    Deals,
    Failing,
    FailOn,
    Game,
    HangSeconds,
    Interpreted,
    Json,
    Name,
    Resume,
    Seed,
    Settings,
    Workers,
    exit_by,
    option,
    pairs,
)
from kibitz.cli.web_commands import write_report
from kibitz.rules.errors import InputError

app = typer.Typer()

Bots = Annotated[
    list[str] | None,
    option(
        "random, mcts:sims=N, a personality or file.py:Class. Several take turns in the seats.",
        "--bot",
        metavar="BOT",
    ),
]
Goals = Annotated[
    list[str] | None,
    option("Such as seats=48..52%, turns=8..12 or no-overpowered.", "--goal", metavar="GOAL"),
]
Cost = Annotated[
    str | None,
    option("Judge tags against this column, or none. Default: one like 'cost'.", metavar="COLUMN"),
]


@app.command()
def playtest(
    game: Game,
    games: Annotated[int | None, option("Play this many games.", metavar="N")] = None,
    minutes: Annotated[float | None, option("Play for this long.", metavar="M")] = None,
    bots: Bots = None,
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
    goals: Goals = None,
    no_balance: Annotated[bool, option("Make no experiments on balance.", "--no-balance")] = False,
    cost: Cost = None,
    seconds_an_action: Annotated[
        float | None, option("People's pace, for the play time. Default: 4.", metavar="S")
    ] = None,
    confidence: Confidence = 0.95,
    workers: Workers = None,
    db: Db = None,
    cluster: Cluster = None,
    name: Name = None,
    resume: Resume = False,
    interpreted: Interpreted = False,
    fail_on: Failing = FailOn.ERROR,
    show: Annotated[bool, option("Write a report, and open it in a browser.", "--open")] = False,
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
            goals=goals or (),
            balance=False if no_balance else None,
            cost=cost,
            seconds_an_action=seconds_an_action,
            confidence=confidence,
            workers=workers,
            db=db,
            cluster=cluster,
            name=name,
            resume=resume,
            interpreted=interpreted,
            on_progress=on_progress,
        )
    output.print_json(report.to_json()) if json else summary.print_playtest(report, game)
    if show:
        write_report(report.run, None, game, db, show)
    if report.status == "interrupted":
        raise typer.Exit(INTERRUPTED)
    exit_by(report.findings, fail_on)


@app.command()
def balance(
    game: Game,
    vary: Annotated[
        list[str] | None,
        option(
            "What may change: life=15..30, mode=a,b or a row such as cards.Jab.",
            metavar="NAME[=VALUES]",
        ),
    ] = None,
    goals: Goals = None,
    bots: Bots = None,
    games: Annotated[int, option("Games for each setting. Default: 4000.", metavar="N")] = 4000,
    trials: Annotated[
        int, option("About how many settings to try. Default: 24.", metavar="N")
    ] = 24,
    cost: Cost = None,
    seed: Seed = None,
    settings: Settings = None,
    deals: Deals = None,
    confidence: Confidence = 0.95,
    workers: Workers = None,
    db: Db = None,
    cluster: Cluster = None,
    name: Name = None,
    resume: Resume = False,
    interpreted: Interpreted = False,
    json: Json = False,
) -> None:
    """Find the smallest change of rule numbers that meets your goals.

    With no --goal, it aims for no overpowered or underpowered tag, and no favoured seat or role.
    """
    from kibitz.cli import balance_output, output

    ranges = pairs([entry if "=" in entry else f"{entry}=" for entry in vary or ()], "--vary")
    with output.progress_bar(resumes=True) as on_progress:
        result = kibitz.balance(
            game,
            ranges,
            goals=goals or (),
            bots=bots or (),
            games=games,
            trials=trials,
            cost=cost,
            seed=seed or 0,
            settings=pairs(settings),
            deals=deals,
            confidence=confidence,
            workers=workers,
            db=db,
            cluster=cluster,
            name=name,
            resume=resume,
            interpreted=interpreted,
            on_progress=on_progress,
        )
    output.print_json(result.to_json()) if json else balance_output.print_balance(result, game)
    if not result.met:
        raise typer.Exit(FOUND)


@app.command()
def compare(
    before: Annotated[
        str, typer.Argument(metavar="RUN|GAME", help="A stored playtest, or a game.")
    ],
    after: Annotated[str | None, typer.Argument(metavar="[RUN]", help="A later playtest.")] = None,
    to: Annotated[
        list[str] | None,
        option("Play GAME with and without this change, on the same seeds.", metavar="NAME=VALUE"),
    ] = None,
    games: Annotated[int | None, option("Of each version. Default: 10000.", metavar="N")] = None,
    bots: Bots = None,
    seed: Seed = None,
    settings: Settings = None,
    deals: Deals = None,
    confidence: Confidence = 0.95,
    workers: Workers = None,
    db: Db = None,
    cluster: Cluster = None,
    interpreted: Interpreted = False,
    fail_on: Annotated[
        FailOn, option("Which new findings give exit status 1. Default: error.")
    ] = FailOn.ERROR,
    json: Json = False,
) -> None:
    """Show what moved between two playtests, or two sets of rule numbers."""
    from kibitz.cli import balance_output, output

    if (after is None) == (not to):
        raise InputError("Give two runs, as in `compare 1 2`, or a game and --to NAME=VALUE.")
    with output.progress_bar() as on_progress:
        result = kibitz.compare(
            before,
            after if after is not None else pairs(to, "--to"),
            games=games,
            bots=bots or (),
            seed=seed,
            settings=pairs(settings),
            deals=deals,
            confidence=confidence,
            workers=workers,
            db=db,
            cluster=cluster,
            interpreted=interpreted,
            on_progress=on_progress,
        )
    output.print_json(result.to_json()) if json else balance_output.print_comparison(result)
    exit_by(result.appeared, fail_on)


@app.command()
def restrict(
    game: Game,
    never: Annotated[
        list[str] | None,
        option("A tag or an action's text. * stands for anything.", metavar="TEXT"),
    ] = None,
    always: Annotated[
        list[str] | None, option("What the side takes whenever it is on offer.", metavar="TEXT")
    ] = None,
    bot: Annotated[
        str, option("Who plays every seat. Default: random.", "--bot", metavar="BOT")
    ] = "random",
    games: Annotated[int, option("Play this many seeds. Default: 2000.", metavar="N")] = 2000,
    seed: Seed = None,
    settings: Settings = None,
    deals: Deals = None,
    confidence: Confidence = 0.95,
    workers: Workers = None,
    db: Db = None,
    cluster: Cluster = None,
    resume: Resume = False,
    interpreted: Interpreted = False,
    json: Json = False,
) -> None:
    """Measure how a side does that never takes some actions, or always does."""
    from kibitz.cli import balance_output, output

    with output.progress_bar(resumes=True) as on_progress:
        result = kibitz.restrict(
            game,
            never=never or (),
            always=always or (),
            bot=bot,
            games=games,
            seed=seed or 0,
            settings=pairs(settings),
            deals=deals,
            confidence=confidence,
            workers=workers,
            db=db,
            cluster=cluster,
            resume=resume,
            interpreted=interpreted,
            on_progress=on_progress,
        )
    output.print_json(result.to_json()) if json else balance_output.print_restricted(result)
