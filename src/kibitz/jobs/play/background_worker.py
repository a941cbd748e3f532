"""In an `Opponent`'s process: the bot, and the two words of memory that it shares."""

import functools
import mmap
import secrets
from pathlib import Path
from typing import Any

from kibitz.bots.bot import Bot
from kibitz.bots.searcher import Thinker
from kibitz.game.data import Model
from kibitz.game.errors import require_offered
from kibitz.game.rng import Rng
from kibitz.runs.sources import Source, unpickled
from kibitz.search.thinking import LISTENERS, Listener
from kibitz.simulate.bot_loading import bot_maker
from kibitz.simulate.rule_errors import reporting_errors
from kibitz.simulate.seats import ask
from kibitz.simulate.spec import GameSpec, load

BEST, DROPPED = range(2)
"""A decision's number with its best action's index, and the last number that nobody waits for."""

SIGNAL_BYTES, TURN_BITS = 16, 32


class _Caller(Listener):
    def __init__(self, signals: Any, number: int, actions: list[Any]) -> None:
        self._signals, self._number, self._actions = signals, number, actions

    def offer(self, action: Any) -> None:
        if action in self._actions:
            self._signals[BEST] = self._number << TURN_BITS | self._actions.index(action)

    def is_waiting(self) -> bool:
        return bool(self._signals[DROPPED] >= self._number)


@functools.cache
def _signals(path: str) -> Any:
    with Path(path).open("r+b") as file:
        return memoryview(mmap.mmap(file.fileno(), 0)).cast("q")


class Player(Model, frozen=True):
    """A bot in one game."""

    game: Source
    signals: str
    """The path of the shared memory."""
    bot: Source
    seed: int | None
    number: int
    """Of the game. In a new one, the bot starts afresh."""


@functools.lru_cache(maxsize=1)
def _bot_of(player: Player) -> tuple[Bot, Rng]:
    game = load(GameSpec(player.game)).game
    bot = bot_maker(unpickled(player.bot), game)()
    if isinstance(bot, Thinker):
        bot.prepare(game)
    return bot, Rng(secrets.randbits(62) if player.seed is None else player.seed)


def prepare(player: Player) -> None:
    """Load and compile."""
    _bot_of(player)


def decide(player: Player, number: int, seat: int, position: Source) -> int:
    """The index of the bot's choice."""
    loaded, (bot, rng) = load(GameSpec(player.game)), _bot_of(player)
    state, actions = unpickled(position)
    caller = _Caller(_signals(player.signals), number, actions)
    if caller.is_waiting():
        return 0
    LISTENERS.append(caller)
    try:
        with (
            reporting_errors(loaded.game, "While the opponent was thinking"),
            loaded.watching(),
        ):
            action = ask(bot, loaded.game, state, seat, actions, rng)
    finally:
        LISTENERS.pop()
    require_offered(bot, action, actions)
    return int(actions.index(action))
