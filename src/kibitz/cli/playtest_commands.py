"""The commands that look for errors and imbalance."""

from typing import Annotated

import typer

import kibitz
from kibitz.cli.options import (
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
    Resume,
    Seed,
    Settings,
    Workers,
    exit_by,
    option,
    pairs,
)

app = typer.Typer()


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
