"""The commands for opponents."""

import contextlib
import sys
from typing import Annotated, Any

import typer

import kibitz
from kibitz.cli.command import command
from kibitz.cli.options import (
    CONFIDENCE,
    IGNORED,
    SETTINGS,
    SHARED,
    Game,
    argument,
    exit_if_interrupted,
    number,
    switch,
    text,
    texts,
    whole,
)
from kibitz.cli.progress import with_progress
from kibitz.simulate.options import Options, RuleOptions

app = typer.Typer()

_BOT_HELP = (
    "learned, mcts, alphabeta, beam, greedy or random with options, a learned bot's file, a "
    "personality, or file.py:Class."
)
_BOT = text(f"{_BOT_HELP} Default: the game's own.", "BOT")
_OPENING = whole("Random actions to begin with. Default: a few if the game has no chance.")
Out = Annotated[str, typer.Option(help="The personality file to write.", metavar="FILE")]


@command(
    app,
    bot=_BOT,
    seat=whole("Your seat. Default: 0."),
    seed=whole("Default: a new one each time."),
    settings=SETTINGS,
    deals=SHARED["deals"],
    json=None,
)
def play(game: Game, **given: Any) -> None:
    """Play a game against a bot."""
    from kibitz.cli import output

    kibitz.play(game, write=lambda words: output.verbatim(words + "\n"), **given)


@command(
    app,
    RuleOptions,
    bot=_BOT,
    moves=texts("A move to play first. Give them in order.", "[SEAT:]TEXT", "--move"),
    replay=text("Start from this replay.", "FILE"),
    at=whole("Follow only so many of its actions."),
    seat=whole("Default: the seat that must act."),
    top=whole("How many moves to explain. Default: 5."),
    deals=SHARED["deals"],
    workers=IGNORED,
    db=IGNORED,
)
def think(game: Game, **given: Any) -> None:
    """Ask a bot for one decision, and its reasons."""
    from kibitz.cli import bot_output, output

    output.show(kibitz.think(game, **given), bot_output.print_thought)


@command(
    app,
    Options,
    games=whole("Games in all. Default: 200."),
    until_clear=switch("Stop once the order is sure, or at --games or 10,000."),
    opening=whole("Begin each game with this many random actions. Default: 0."),
    confidence=CONFIDENCE,
)
def match(
    game: Game, bots: Annotated[list[str], argument("BOT BOT...", _BOT_HELP)], **given: Any
) -> None:
    """Rate bots against each other."""
    from kibitz.cli import bot_output, output

    result = with_progress(kibitz.match)(game, bots, **given)
    output.show(result, bot_output.print_match)
    exit_if_interrupted(result.status)


@command(
    app,
    Options,
    out=text("The bot's file. Default: the game's name and .bot.", "FILE"),
    minutes=number("Take this long. Default: 2.", "M"),
    games=whole("Practise this many games. The same seed then gives the same bot."),
    confidence=CONFIDENCE,
)
def learn(game: Game, **given: Any) -> None:
    """Have a bot teach itself the game."""
    from kibitz.cli import bot_output, output

    result = with_progress(kibitz.learn)(game, **given)
    output.show(result, bot_output.print_learning, game)
    exit_if_interrupted(result.status)


@command(
    app,
    Options,
    bot=text("The top level. Default: the game's own.", "BOT"),
    levels=whole("How many. Default: 5."),
    games=whole("For each match. Default: 200."),
    opening=_OPENING,
    confidence=CONFIDENCE,
)
def calibrate(game: Game, out: Out = "levels.toml", **given: Any) -> None:
    """Give a bot evenly spaced levels of difficulty."""
    from kibitz.cli import bot_output, output

    ladder = with_progress(kibitz.calibrate)(game, out=out, **given)
    output.show(ladder, bot_output.print_ladder, game)


@command(
    app,
    Options,
    bot=text("Where to start. Default: the game's own.", "BOT"),
    method=text("genetic or cma. Default: genetic.", "NAME"),
    generations=whole("Default: 16."),
    population=whole("Default: 16."),
    games=whole("For each candidate. Default: 40."),
    final_games=whole("For the last test. Default: 400."),
    minutes=number("End within about this long.", "M"),
    opening=_OPENING,
    confidence=CONFIDENCE,
)
def evolve(game: Game, out: Out = "champion.toml", **given: Any) -> None:
    """Breed a stronger personality by self-play."""
    from kibitz.cli import bot_output, output

    output.show(with_progress(kibitz.evolve)(game, out=out, **given), bot_output.print_evolution)


@command(
    app,
    bot=text(
        "A personality, a search with options, or a learned bot. Default: the game's own.", "BOT"
    ),
    out=text("Default: the bot's name and .json.", "FILE"),
    replace=switch("Replace a file that ship wrote."),
)
def ship(game: Game, **given: Any) -> None:
    """Write a bot for the Godot, C# or JavaScript SDK to play."""
    from kibitz.cli import output

    path = kibitz.ship(game, **given)
    output.show({"file": str(path)}, f"Wrote {path}. Give it to the SDK's Opponent in your game.")


@command(
    app,
    bot=text("The bot that chooses.", "BOT"),
    port=whole("The TCP port. 0 takes a free one. Default: 7474."),
    host=text("Anyone who reaches it may ask. Default: 127.0.0.1.", "ADDRESS"),
    seed=whole("Makes its choices repeat. Default: a new one for each caller."),
    settings=SETTINGS,
)
def serve(
    game: Annotated[
        str | None, argument("[GAME]", "For callers that send moves, and no state.")
    ] = None,
    **given: Any,
) -> None:
    """Choose moves for a game that is running, until Ctrl-C."""
    from kibitz.cli import output

    with kibitz.serve(game, **given) as server, contextlib.suppress(KeyboardInterrupt):
        words = f"Serving at {server.host}:{server.port}. Ctrl-C stops it."
        output.show({"host": server.host, "port": server.port}, words)
        sys.stdout.flush()
        server.wait()
