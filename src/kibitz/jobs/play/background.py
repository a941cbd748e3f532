"""`kibitz.Opponent`: a bot that thinks in a process of its own, so that no frame waits for it.

While the worker searches, the two processes talk through two words of shared memory.
"""

import contextlib
import functools
import mmap
import secrets
import tempfile
import threading
import weakref
from collections.abc import Generator, Mapping
from concurrent.futures import Future, InvalidStateError
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from kibitz.backends.loading import GameSource, load_game
from kibitz.bots.bot import Bot
from kibitz.game.data import Model
from kibitz.game.errors import InputError, require_positive
from kibitz.game.rng import Rng
from kibitz.jobs.play.stepping import choice_of, new_bot
from kibitz.runs.calls import call_of
from kibitz.runs.sources import Source, source_of, unpickled
from kibitz.runs.workers import WorkerLostError, started
from kibitz.search.question import LISTENER
from kibitz.simulate.bot_loading import BotSource, bot_maker, default_bot
from kibitz.simulate.learning.cache import trained
from kibitz.simulate.rule_errors import reporting_errors
from kibitz.simulate.spec import GameSpec, load

_BEST, _DROPPED = range(2)
"""The shared words: a decision's number with its best action's index, and the last number that
nobody waits for."""


@dataclass
class _Progress:
    """One decision's view of the shared words. It is the search's `Listener`."""

    words: Any
    number: int
    actions: list[Any]

    def offer(self, action: Any) -> None:
        if action in self.actions:
            self.words[_BEST] = self.number << 32 | self.actions.index(action)

    def best(self) -> Any:
        number, index = divmod(self.words[_BEST], 1 << 32)
        return self.actions[index if number == self.number else 0]

    def drop(self) -> None:
        with contextlib.suppress(ValueError):  # the opponent has been closed
            self.words[_DROPPED] = max(self.words[_DROPPED], self.number)

    def wants_answer(self) -> bool:
        return bool(self.words[_DROPPED] >= self.number)


def _shared_memory(path: str) -> mmap.mmap:
    with Path(path).open("r+b") as file:
        return mmap.mmap(file.fileno(), 0)


class _Player(Model, frozen=True):
    """A bot in one game. Its methods run in the worker."""

    game: Source
    memory: str
    bot: Source
    seed: int
    game_number: int

    def prepare(self) -> None:
        """Load and compile."""
        _start(self)

    def decide(self, number: int, seat: int, position: Source) -> int:
        """The index of the bot's choice."""
        loaded, (bot, rng, words) = load(GameSpec(self.game)), _start(self)
        state, actions = unpickled(position)
        LISTENER.set(progress := _Progress(words, number, actions))
        if progress.wants_answer():
            return 0
        with reporting_errors(loaded.game, "While the opponent was thinking"), loaded.watching():
            return choice_of(bot, loaded.game, state, seat, actions, rng)


@functools.lru_cache(maxsize=1)
def _start(player: _Player) -> tuple[Bot, Rng, Any]:
    bot = new_bot(unpickled(player.bot), load(GameSpec(player.game)).game)
    return bot, Rng(player.seed), memoryview(_shared_memory(player.memory)).cast("q")


class Thinking(Future[Any]):
    """A decision under way: a `concurrent.futures.Future` of the action, which can be awaited."""

    def __init__(self, progress: _Progress) -> None:
        super().__init__()
        self._progress = progress
        self.add_done_callback(lambda _: self._drop())

    @property
    def best(self) -> Any:
        """The best action so far. There is always a legal one."""
        if not self.done():
            return self._progress.best()
        return self._progress.actions[0] if self.cancelled() or self.exception() else self.result()

    def hurry(self) -> Any:
        """End the search now, make the best action so far the result, and return it."""
        with contextlib.suppress(InvalidStateError):
            self.set_result(self.best)
        return self.best

    def __await__(self) -> Generator[Any, None, Any]:
        import asyncio  # slow to import, and the worker has no use for it

        return asyncio.wrap_future(self).__await__()

    def _drop(self) -> None:
        self._progress.drop()
        if self.cancelled():
            self.set_running_or_notify_cancel()  # or `concurrent.futures.wait` would never see it

    def _settle(self, reply: Future[Any]) -> None:
        error = reply.exception()
        if isinstance(error, WorkerLostError):
            error = InputError(f"The opponent's process was lost. {error.explanation}")
        with contextlib.suppress(InvalidStateError):  # it was hurried or cancelled
            actions = self._progress.actions
            self.set_exception(error) if error else self.set_result(actions[reply.result()])


class Opponent(contextlib.AbstractContextManager["Opponent"]):
    """One bot for one seat. Make it once, since starting takes seconds, and close it at the end.

    `ready` is a future that is done when it has loaded and compiled. `think` may come sooner.
    """

    def __init__(
        self,
        game: GameSource,
        bot: BotSource | None = None,
        *,
        settings: Mapping[str, Any] | None = None,
        seed: int | None = None,
    ) -> None:
        self.game, stack = load_game(game, settings), contextlib.ExitStack()
        self._number, self._rules = 0, (game, {"settings": settings})
        self._thinking: Future[Any] = Future()
        self._closing = weakref.finalize(self, stack.close)  # at exit, at the latest
        folder = tempfile.TemporaryDirectory(prefix="kibitz-", ignore_cleanup_errors=True)
        path = Path(stack.enter_context(folder), "signals")
        path.write_bytes(bytes(16))
        self._source, self._memory = source_of(self.game), str(path)
        shared = stack.enter_context(_shared_memory(self._memory))
        self._words = stack.enter_context(memoryview(shared).cast("q"))
        self.new_game(bot or default_bot(self.game), seed=seed)
        (self._worker,) = stack.enter_context(started(1))
        self.ready = self._worker.send(call_of(self._player.prepare))

    def think(self, state: Any, seat: int, *, within: float | None = None) -> Thinking:
        """Start on a decision, and cancel any that is under way. The state may change afterwards.

        After `within` seconds the result is the best action so far, whatever the bot is doing.
        """
        require_positive(within=within)
        if not self._closing.alive:
            raise InputError("This opponent has been closed. Make a new one.")
        actions = list(self.game.actions(state, seat))
        if not actions or self.game.outcome(state) is not None:
            raise InputError(f"Seat {seat} has no action to choose in this state.")
        self._thinking.cancel()
        self._number += 1
        thinking = self._thinking = Thinking(_Progress(self._words, self._number, actions))
        position = source_of((state, actions), [state])
        reply = self._worker.send(call_of(self._player.decide, self._number, seat, position))
        reply.add_done_callback(thinking._settle)
        if within:
            timer = threading.Timer(within, thinking.hurry)
            timer.daemon = True
            thinking.add_done_callback(lambda _: timer.cancel())
            timer.start()
        return thinking

    def new_game(self, bot: BotSource | None = None, *, seed: int | None = None) -> None:
        """Forget the last game's strategy. Give `bot` to change it, as to another level."""
        self._thinking.cancel()
        if bot is not None:
            bot = trained(bot, *self._rules)
            bot_maker(bot, self.game)  # a bad one is refused here and now
            self._bot = source_of(bot)
        self._number += 1
        seed = secrets.randbits(62) if seed is None else seed
        self._player = _Player(self._source, self._memory, self._bot, seed, self._number)

    def close(self) -> None:
        """End the process."""
        self._thinking.cancel()
        self._closing()

    def __exit__(self, *_: object) -> None:
        self.close()
