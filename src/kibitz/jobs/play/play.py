"""`kibitz.play`: a person against bots, in the terminal."""

import os
import secrets
from collections.abc import Callable, Mapping
from typing import Any

from kibitz.backends.loading import GameSource, load_game
from kibitz.formats.deals import read_deals
from kibitz.game.errors import suggest
from kibitz.jobs.play.human_game import HumanGame, verdict
from kibitz.jobs.play.stepping import SteppedGame
from kibitz.simulate.bot_loading import BotSource
from kibitz.simulate.rule_errors import reporting_errors

_MOST_LISTED = 24


class _QuitError(Exception):
    pass


def play(
    game: GameSource,
    bot: BotSource | None = None,
    *,
    seat: int = 0,
    seed: int | None = None,
    settings: Mapping[str, Any] | None = None,
    deals: str | os.PathLike[str] | None = None,
    read: Callable[[str], str] = input,
    write: Callable[[str], None] = print,
) -> list[float] | None:
    """Play one game, with `bot` in every other seat. Returns the scores, or None if you quit."""
    line = read_deals(deals)[0]
    loaded = load_game(game, {**line.settings, **(settings or {})})
    seed = secrets.randbelow(1_000_000) if seed is None else seed
    sitting = HumanGame(loaded, bot, seat, seed)
    write(f"You have seat {seat}, and the seed is {seed}. Type a move, ? for a list, or quit.")
    table = sitting.table
    with reporting_errors(loaded, sitting.where):
        table.deal(line.deal)
        while (chooser := sitting.chooser()) is not None:
            try:
                action = (
                    _persons_choice(table, seat, read, write)
                    if chooser == seat
                    else sitting.bots_choice(chooser)
                )
            except _QuitError:
                return None
            for mover, _, heard in sitting.choose(action):
                if mover != seat:
                    write(f"Seat {mover}: {heard}")
        write(f"\n{loaded.show(table.state, seat)}\n")
        scores = sitting.scores()
    write(verdict(scores, seat))
    return scores


def _persons_choice(
    table: SteppedGame, seat: int, read: Callable[[str], str], write: Callable[[str], None]
) -> Any:
    options = table.options(seat)
    texts = {table.text(seat, action): action for action in options}
    # Moves that are called by numbers must not be given other numbers.
    numbered = not any(text.isdecimal() for text in texts)
    menu = "\n".join(f"{n:>4}. {text}" for n, text in enumerate(texts, start=1))
    menu = menu if numbered else "Moves: " + ", ".join(texts)
    answers = {str(n): action for n, action in enumerate(options, start=1) if numbered}
    answers |= {text.casefold(): action for text, action in texts.items()} | texts
    write(f"\n{table.game.show(table.state, seat)}\n")
    write(
        menu if len(texts) <= _MOST_LISTED else f"{len(texts)} moves, such as: {next(iter(texts))}"
    )
    while True:
        try:
            answer = " ".join(read("> ").split())
        except EOFError:
            raise _QuitError from None
        for reading in (answer, answer.casefold()):
            if reading in answers:
                return answers[reading]
        if answer.casefold() in ("quit", "q", "exit"):
            raise _QuitError
        write(menu if answer in ("?", "help", "") else f"That is no move. {suggest(answer, texts)}")
