"""`kibitz.Opponent`: a bot that thinks in a process of its own, so that no frame waits for it."""

import asyncio
import contextlib
import mmap
import tempfile
import threading
import weakref
from collections.abc import Generator, Mapping
from concurrent.futures import Future, InvalidStateError
from pathlib import Path
from typing import Any, Self

from kibitz.backends.loading import GameSource, load_game
from kibitz.game.errors import InputError, require_positive
from kibitz.jobs.play.background_worker import (
    BEST,
    DROPPED,
    SIGNAL_BYTES,
    TURN_BITS,
    Player,
    decide,
    prepare,
)
from kibitz.runs.calls import call_of
from kibitz.runs.sources import source_of
from kibitz.runs.workers import WorkerLostError, started
from kibitz.simulate.bot_loading import BotSource, bot_maker, default_bot


class Thinking(Future[Any]):
    """A decision under way: a `concurrent.futures.Future` of the action, which can be awaited."""

    def __init__(self, actions: list[Any], number: int, signals: Any) -> None:
        super().__init__()
        self._actions, self._number, self._signals = actions, number, signals
        self.add_done_callback(lambda _: self._drop())

    @property
    def best(self) -> Any:
        """The best action so far. There is always a legal one."""
        if self.done() and not self.cancelled() and not self.exception():
            return self.result()
        if self.done():
            return self._actions[0]
        number, index = divmod(self._signals[BEST], 1 << TURN_BITS)
        return self._actions[index if number == self._number else 0]

    def hurry(self) -> Any:
        """End the search now, make the best action so far the result, and return it."""
        with contextlib.suppress(InvalidStateError):
            self.set_result(self.best)
        return self.best

    def __await__(self) -> Generator[Any, None, Any]:
        return asyncio.wrap_future(self).__await__()

    def _drop(self) -> None:
        with contextlib.suppress(ValueError):  # the opponent has been closed
            self._signals[DROPPED] = max(self._signals[DROPPED], self._number)
        if self.cancelled():
            self.set_running_or_notify_cancel()  # or `concurrent.futures.wait` would never see it

    def _settle(self, reply: Future[Any]) -> None:
        error = reply.exception()
        if isinstance(error, WorkerLostError):
            error = InputError(f"The opponent's process was lost. {error.explanation}")
        with contextlib.suppress(InvalidStateError):  # it was hurried or cancelled
            self.set_exception(error) if error else self.set_result(self._actions[reply.result()])


class Opponent:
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
        self.game = load_game(game, settings)
        self._stack, self._number, self._last = contextlib.ExitStack(), 0, list[Thinking]()
        self.new_game(bot or default_bot(self.game), seed=seed)
        folder = tempfile.TemporaryDirectory(prefix="kibitz-", ignore_cleanup_errors=True)
        path = Path(self._stack.enter_context(folder), "signals")
        path.write_bytes(bytes(SIGNAL_BYTES))
        with path.open("r+b") as file:
            shared = self._stack.enter_context(mmap.mmap(file.fileno(), 0))
        self._signals = self._stack.enter_context(memoryview(shared).cast("q"))
        (self._worker,) = self._stack.enter_context(started(1))
        self._closing = weakref.finalize(self, self._stack.close)  # at exit, at the latest
        self._source, self._path = source_of(self.game), str(path)
        self.ready = self._worker.send(call_of(prepare, self._player()))

    def _player(self) -> Player:
        return Player(self._source, self._path, *self._bot_in_game)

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
        self._cancel()
        self._number += 1
        thinking = Thinking(actions, self._number, self._signals)
        player = self._player()
        position = source_of((state, actions), [state])
        reply = self._worker.send(call_of(decide, player, self._number, seat, position))
        reply.add_done_callback(thinking._settle)
        if within:
            timer = threading.Timer(within, thinking.hurry)
            timer.daemon = True
            thinking.add_done_callback(lambda _: timer.cancel())
            timer.start()
        self._last = [thinking]
        return thinking

    def new_game(self, bot: BotSource | None = None, *, seed: int | None = None) -> None:
        """Forget the last game's strategy. Give `bot` to change it, as to another level."""
        self._cancel()
        if bot is not None:
            bot_maker(bot, self.game)  # a bad one is refused here and now
            self._bot = source_of(bot)
        self._number += 1
        self._bot_in_game = self._bot, seed, self._number

    def close(self) -> None:
        """End the process."""
        self._cancel()
        self._closing()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _cancel(self) -> None:
        for thinking in self._last:
            thinking.cancel()
