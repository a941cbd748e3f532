"""`kibitz.play`: a person against bots, in the terminal."""

import os
import secrets
from collections.abc import Callable, Mapping
from typing import Any

from kibitz.arena.blaming import blaming
from kibitz.arena.casting import BotSource, bot_maker, default_bot
from kibitz.arena.seats import ask
from kibitz.bots.bot import Bot
from kibitz.bots.searcher import Thinker
from kibitz.loading.games import GameSource, load_game
from kibitz.opponents.table import Table
from kibitz.rules.errors import InputError, suggest
from kibitz.rules.game import WAIT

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
    loaded = load_game(game, settings)
    if not 0 <= seat < loaded.players:
        raise InputError(f"seat must be from 0 to {loaded.players - 1}, not {seat}.")
    make = bot_maker(bot or default_bot(loaded), loaded)
    bots = {other: make() for other in range(loaded.players) if other != seat}
    seed = secrets.randbelow(1_000_000) if seed is None else seed
    write(f"You have seat {seat}, and the seed is {seed}. Type a move, ? for a list, or quit.")
    table = Table(loaded, seed)
    with blaming(loaded, f"The game with seed {seed}"):
        for each in bots.values():
            if isinstance(each, Thinker):
                each.prepare(loaded)
        table.deal(deals)
        try:
            while asked := table.asked():
                _tick(table, asked, bots, read, write)
        except _QuitError:
            return None
        outcome = loaded.outcome(table.state) or loaded.stalled(table.state)
        write(f"\n{loaded.show(table.state, seat)}\n")
    if outcome is None:
        raise InputError(
            "The game is stuck: no seat must act. `kibitz playtest` finds such states."
        )
    scores = [float(score) for score in outcome]
    drawn = len(scores) > 1 and len(set(scores)) == 1 and 0 < scores[0] < 1
    words = {0.0: "You lose.", 1.0: "You win."}.get(scores[seat])
    write("It is a draw." if drawn else words or f"You score {scores[seat]:g}.")
    return scores


def _tick(
    table: Table,
    asked: list[int],
    bots: dict[int, Bot],
    read: Callable[[str], str],
    write: Callable[[str], None],
) -> None:
    """Ask the seats in order. Choices that are made together are shown only when all are in."""
    together, picks = table.bout.tick.together, []
    (person,) = set(range(table.game.players)) - bots.keys()
    for seat in asked:
        options, rng = table.options(seat), table.streams.streams[seat]
        if seat in bots:
            action = ask(bots[seat], table.game, table.state, seat, options, rng)
        else:
            action = _persons_choice(table, seat, options, read, write)
        if action != WAIT:
            picks.append((seat, action))
            if not together:
                break
    for seat, action in picks:
        if seat in bots:
            write(f"Seat {seat}: {table.game.announce(table.state, seat, action, person)}")
    table.apply(picks)


def _persons_choice(
    table: Table,
    seat: int,
    options: list[Any],
    read: Callable[[str], str],
    write: Callable[[str], None],
) -> Any:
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
        write(menu if answer in ("?", "") else f"That is no move. {suggest(answer, texts)}")
