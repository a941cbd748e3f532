"""The commands for opponents."""

from typing import Annotated

import typer

import kibitz
from kibitz.cli.options import (
    INTERRUPTED,
    Cluster,
    Confidence,
    Db,
    Deals,
    Game,
    Interpreted,
    Json,
    Name,
    Resume,
    Seed,
    Settings,
    Workers,
    option,
    pairs,
)

app = typer.Typer()

_BOT_HELP = "mcts, alphabeta, beam, greedy or random with options, a personality, or file.py:Class."
Bot = Annotated[str | None, option(f"{_BOT_HELP} Default: the game's own.", metavar="BOT")]
Opening = Annotated[
    int, option("Begin each game with this many random actions. Default: 0.", metavar="N")
]
TuningOpening = Annotated[
    int | None,
    option("Random actions to begin with. Default: a few if the game has no chance.", metavar="N"),
]
Out = Annotated[str, option("The personality file to write.", metavar="FILE")]


@app.command()
def think(
    game: Game,
    bot: Bot = None,
    moves: Annotated[
        list[str] | None,
        option("A move to play first. Give them in order.", "--move", metavar="[SEAT:]TEXT"),
    ] = None,
    replay: Annotated[str | None, option("Start from this replay.", metavar="FILE")] = None,
    at: Annotated[int | None, option("Follow only so many of its actions.", metavar="N")] = None,
    seat: Annotated[int | None, option("Default: the seat that must act.", metavar="N")] = None,
    top: Annotated[int, option("How many moves to explain. Default: 5.", metavar="N")] = 5,
    seed: Seed = None,
    settings: Settings = None,
    deals: Deals = None,
    interpreted: Interpreted = False,
    json: Json = False,
    workers: Annotated[int | None, typer.Option(hidden=True)] = None,
    db: Annotated[str | None, typer.Option(hidden=True)] = None,
) -> None:
    """Ask a bot for one decision, and its reasons."""
    from kibitz.cli import bot_output, output

    thought = kibitz.think(
        game,
        bot,
        replay=replay,
        at=at,
        moves=moves or (),
        seat=seat,
        top=top,
        seed=seed or 0,
        settings=pairs(settings),
        deals=deals,
        interpreted=interpreted,
    )
    output.print_json(thought.to_json()) if json else bot_output.print_thought(thought)


@app.command()
def play(
    game: Game,
    bot: Bot = None,
    seat: Annotated[int, option("Your seat. Default: 0.", metavar="N")] = 0,
    seed: Annotated[int | None, option("Default: a new one each time.", metavar="N")] = None,
    settings: Settings = None,
    deals: Deals = None,
) -> None:
    """Play a game against a bot."""
    from kibitz.cli import output

    def write(words: str) -> None:
        output.verbatim(words + "\n")

    kibitz.play(game, bot, seat=seat, seed=seed, settings=pairs(settings), deals=deals, write=write)


@app.command()
def match(
    game: Game,
    bots: Annotated[list[str], typer.Argument(metavar="BOT BOT...", help=_BOT_HELP)],
    games: Annotated[int | None, option("Games in all. Default: 200.", metavar="N")] = None,
    until_clear: Annotated[
        bool, option("Stop once the order is sure, or at --games or 10,000.", "--until-clear")
    ] = False,
    opening: Opening = 0,
    confidence: Confidence = 0.95,
    seed: Seed = None,
    settings: Settings = None,
    deals: Deals = None,
    workers: Workers = None,
    db: Db = None,
    cluster: Cluster = None,
    name: Name = None,
    resume: Resume = False,
    interpreted: Interpreted = False,
    json: Json = False,
) -> None:
    """Rate bots against each other."""
    from kibitz.cli import bot_output, output

    with output.progress_bar() as on_progress:
        result = kibitz.match(
            game,
            bots,
            games=games,
            until_clear=until_clear,
            opening=opening,
            confidence=confidence,
            seed=seed or 0,
            settings=pairs(settings),
            deals=deals,
            workers=workers,
            db=db,
            cluster=cluster,
            name=name,
            resume=resume,
            interpreted=interpreted,
            on_progress=on_progress,
        )
    output.print_json(result.to_json()) if json else bot_output.print_match(result)
    if result.status == "interrupted":
        raise typer.Exit(INTERRUPTED)


@app.command()
def calibrate(
    game: Game,
    bot: Annotated[
        str | None, option("The top level. Default: the game's own.", metavar="BOT")
    ] = None,
    out: Out = "levels.toml",
    levels: Annotated[int, option("How many. Default: 5.", metavar="N")] = 5,
    games: Annotated[int, option("For each match. Default: 200.", metavar="N")] = 200,
    opening: TuningOpening = None,
    confidence: Confidence = 0.95,
    seed: Seed = None,
    settings: Settings = None,
    workers: Workers = None,
    db: Db = None,
    cluster: Cluster = None,
    name: Name = None,
    resume: Resume = False,
    interpreted: Interpreted = False,
    json: Json = False,
) -> None:
    """Give a bot evenly spaced levels of difficulty, in levels.toml by default."""
    from kibitz.cli import bot_output, output

    with output.progress_bar(resumes=True) as on_progress:
        ladder = kibitz.calibrate(
            game,
            bot,
            out=out,
            levels=levels,
            games=games,
            opening=opening,
            confidence=confidence,
            seed=seed or 0,
            settings=pairs(settings),
            workers=workers,
            db=db,
            cluster=cluster,
            name=name,
            resume=resume,
            interpreted=interpreted,
            on_progress=on_progress,
        )
    output.print_json(ladder.to_json()) if json else bot_output.print_ladder(ladder, game)


@app.command()
def evolve(
    game: Game,
    bot: Annotated[
        str | None, option("Where to start. Default: the game's own.", metavar="BOT")
    ] = None,
    out: Out = "champion.toml",
    method: Annotated[str, option("genetic or cma. Default: genetic.", metavar="NAME")] = "genetic",
    generations: Annotated[int, option("Default: 16.", metavar="N")] = 16,
    population: Annotated[int, option("Default: 16.", metavar="N")] = 16,
    games: Annotated[int, option("For each candidate. Default: 40.", metavar="N")] = 40,
    final_games: Annotated[int, option("For the last test. Default: 400.", metavar="N")] = 400,
    minutes: Annotated[float | None, option("Begin no generation after this.", metavar="M")] = None,
    opening: TuningOpening = None,
    confidence: Confidence = 0.95,
    seed: Seed = None,
    settings: Settings = None,
    workers: Workers = None,
    db: Db = None,
    cluster: Cluster = None,
    name: Name = None,
    resume: Resume = False,
    interpreted: Interpreted = False,
    json: Json = False,
) -> None:
    """Breed a stronger personality by self-play, in champion.toml by default."""
    from kibitz.cli import bot_output, output

    with output.progress_bar(resumes=True) as on_progress:
        result = kibitz.evolve(
            game,
            bot,
            out=out,
            method=method,
            generations=generations,
            population=population,
            games=games,
            final_games=final_games,
            minutes=minutes,
            opening=opening,
            confidence=confidence,
            seed=seed or 0,
            settings=pairs(settings),
            workers=workers,
            db=db,
            cluster=cluster,
            name=name,
            resume=resume,
            interpreted=interpreted,
            on_progress=on_progress,
        )
    output.print_json(result.to_json()) if json else bot_output.print_evolution(result)
