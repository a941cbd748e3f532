"""In an `Opponent`'s process: the bot, and the two words of memory that it shares."""

import functools
import json
import mmap
import secrets
from pathlib import Path
from typing import Any

from kibitz.bots.bot import Bot
from kibitz.bots.searcher import Thinker
from kibitz.game.errors import require_offered
from kibitz.game.rng import Rng
from kibitz.runs.sources import Source, unpack
from kibitz.search.thinking import LISTENERS, Listener
from kibitz.simulate.bot_loading import bot_maker
from kibitz.simulate.rule_errors import reporting_errors
from kibitz.simulate.seats import ask
from kibitz.simulate.spec import HANG_SECONDS, GameSpec, host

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


@functools.lru_cache(maxsize=1)
def _player(game_json: str, cast_json: str) -> tuple[Bot, Rng]:
    game, cast = host(vars(GameSpec(json.loads(game_json)))).game, json.loads(cast_json)
    bot = bot_maker(unpack(cast["bot"]), game)()
    if isinstance(bot, Thinker):
        bot.prepare(game)
    return bot, Rng(secrets.randbits(62) if cast["seed"] is None else cast["seed"])


def prepare(game: Source, signals: str, cast: dict[str, Any]) -> None:
    """Load and compile."""
    _player(json.dumps(game), json.dumps(cast))


def decide(
    game: Source, signals: str, cast: dict[str, Any], number: int, seat: int, position: Source
) -> int:
    """The index of the bot's choice."""
    loaded, (bot, rng) = host(vars(GameSpec(game))), _player(json.dumps(game), json.dumps(cast))
    state, actions = unpack(position)
    caller = _Caller(_signals(signals), number, actions)
    if caller.is_waiting():
        return 0
    LISTENERS.append(caller)
    try:
        with (
            reporting_errors(loaded.game, "While the opponent was thinking"),
            loaded.watching(HANG_SECONDS),
        ):
            action = ask(bot, loaded.game, state, seat, actions, rng)
    finally:
        LISTENERS.pop()
    require_offered(bot, action, actions)
    return int(actions.index(action))
