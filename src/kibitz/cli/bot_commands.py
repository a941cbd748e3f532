"""The commands for opponents."""

from typing import Annotated, Any

import typer

import kibitz
from kibitz.cli.options import (
    CONFIDENCE,
    HANG_SECONDS,
    INTERRUPTED,
    MAX_ACTIONS,
    RULES,
    STORED,
    Game,
    Json,
    Settings,
    Unused,
    number,
    switch,
    text,
    texts,
    whole,
)
from kibitz.cli.passing import passing

app = typer.Typer()

_BOT_HELP = "mcts, alphabeta, beam, greedy or random with options, a personality, or file.py:Class."
_BOT = text(f"{_BOT_HELP} Default: the game's own.", "--bot", "BOT")
_TUNING = {
    "opening": whole("Random actions to begin with. Default: a few if the game has no chance."),
    "max_actions": MAX_ACTIONS,
    "hang_seconds": HANG_SECONDS,
    "confidence": CONFIDENCE,
    **RULES,
    **STORED,
}
Out = Annotated[str, typer.Option(help="The personality file to write.", metavar="FILE")]


@app.command()
@passing(
    bot=_BOT,
    seat=whole("Your seat. Default: 0."),
    seed=whole("Default: a new one each time."),
    settings=Settings,
    deals=RULES["deals"],
)
def play(game: Game, **given: Any) -> None:
    """Play a game against a bot."""
    from kibitz.cli import output

    kibitz.play(game, write=lambda words: output.verbatim(words + "\n"), **given)


@app.command()
@passing(
    bot=_BOT,
    moves=texts("A move to play first. Give them in order.", "--move", "[SEAT:]TEXT"),
    replay=text("Start from this replay.", "--replay", "FILE"),
    at=whole("Follow only so many of its actions."),
    seat=whole("Default: the seat that must act."),
    top=whole("How many moves to explain. Default: 5."),
    **RULES,
)
def think(
    game: Game, *, json: Json = False, workers: Unused = None, db: Unused = None, **given: Any
) -> None:
    """Ask a bot for one decision, and its reasons."""
    from kibitz.cli import bot_output, output

    thought = kibitz.think(game, **given)
    output.print_json(thought.to_json()) if json else bot_output.print_thought(thought)


@app.command()
@passing(
    games=whole("Games in all. Default: 200."),
    until_clear=switch("Stop once the order is sure, or at --games or 10,000.", "--until-clear"),
    opening=whole("Begin each game with this many random actions. Default: 0."),
    max_actions=MAX_ACTIONS,
    hang_seconds=HANG_SECONDS,
    confidence=CONFIDENCE,
    **RULES,
    **STORED,
)
def match(
    game: Game,
    bots: Annotated[list[str], typer.Argument(metavar="BOT BOT...", help=_BOT_HELP)],
    *,
    json: Json = False,
    **given: Any,
) -> None:
    """Rate bots against each other."""
    from kibitz.cli import bot_output, output

    with output.progress_bar() as on_progress:
        result = kibitz.match(game, bots, on_progress=on_progress, **given)
    output.print_json(result.to_json()) if json else bot_output.print_match(result)
    if result.status == "interrupted":
        raise typer.Exit(INTERRUPTED)


@app.command()
@passing(
    bot=text("The top level. Default: the game's own.", "--bot", "BOT"),
    levels=whole("How many. Default: 5."),
    games=whole("For each match. Default: 200."),
    **_TUNING,
)
def calibrate(game: Game, out: Out = "levels.toml", *, json: Json = False, **given: Any) -> None:
    """Give a bot evenly spaced levels of difficulty."""
    from kibitz.cli import bot_output, output

    with output.progress_bar(resumes=True) as on_progress:
        ladder = kibitz.calibrate(game, out=out, on_progress=on_progress, **given)
    output.print_json(ladder.to_json()) if json else bot_output.print_ladder(ladder, game)


@app.command()
@passing(
    bot=text("Where to start. Default: the game's own.", "--bot", "BOT"),
    method=text("genetic or cma. Default: genetic.", "--method", "NAME"),
    generations=whole("Default: 16."),
    population=whole("Default: 16."),
    games=whole("For each candidate. Default: 40."),
    final_games=whole("For the last test. Default: 400."),
    minutes=number("End within about this long.", "M"),
    **_TUNING,
)
def evolve(game: Game, out: Out = "champion.toml", *, json: Json = False, **given: Any) -> None:
    """Breed a stronger personality by self-play."""
    from kibitz.cli import bot_output, output

    with output.progress_bar(resumes=True) as on_progress:
        result = kibitz.evolve(game, out=out, on_progress=on_progress, **given)
    output.print_json(result.to_json()) if json else bot_output.print_evolution(result)
