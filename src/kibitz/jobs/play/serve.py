"""`kibitz.serve`: a bot for games that are running. See `docs/protocol.md`."""

import contextlib
import secrets
import socket
import threading
from collections.abc import Mapping
from typing import Any, NoReturn, Self

from kibitz.backends.engine.channel import Channel, Hello, ProtocolError, parse
from kibitz.backends.engine.game import EngineGame, game_class
from kibitz.backends.engine.remote import EngineState, Remote
from kibitz.backends.loading import GameSource, load_game
from kibitz.bots.bot import Bot
from kibitz.game.contract import WAIT, Game
from kibitz.game.errors import InputError, require_offered
from kibitz.game.rng import Rng
from kibitz.jobs.play.stepping import SteppedGame
from kibitz.simulate import loop
from kibitz.simulate.bot_loading import BotSource, bot_maker, default_bot
from kibitz.simulate.rule_errors import reporting_errors
from kibitz.simulate.seats import ask

_POLL_SECONDS = 0.2


class Server:
    """Answers each caller on a thread of its own, until it is closed."""

    def __init__(
        self,
        listener: socket.socket,
        game: Game[Any, Any] | None,
        bot: BotSource | None,
        seed: int | None,
    ) -> None:
        self.host: str = listener.getsockname()[0]
        self.port: int = listener.getsockname()[1]
        self._game, self._bot, self._seed = game, bot, seed
        self._game_lock = threading.Lock()
        self._closed = threading.Event()
        self._channels: set[Channel] = set()
        self._listening = threading.Thread(target=self._listen, args=(listener,), daemon=True)
        self._listening.start()

    def wait(self) -> None:
        """Return when another thread closes the server."""
        while not self._closed.wait(_POLL_SECONDS):
            pass

    def close(self) -> None:
        """Stop listening, and hang up on every caller."""
        self._closed.set()
        self._listening.join()
        for channel in [*self._channels]:
            channel.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def _listen(self, listener: socket.socket) -> None:
        with listener:
            listener.settimeout(_POLL_SECONDS)
            while not self._closed.is_set():
                with contextlib.suppress(OSError):
                    self._channels.add(channel := Channel.over(listener.accept()[0]))
                    threading.Thread(target=self._attend, args=(channel,), daemon=True).start()

    def _attend(self, channel: Channel) -> None:
        seed = secrets.randbits(62) if self._seed is None else self._seed
        caller = _Caller(channel, self._bot, Rng(seed))
        try:
            while line := channel.read():
                if "protocol" in (request := parse(line)):
                    caller.greet(request)
                    continue
                try:
                    channel.write({"action": self._answer(caller, request)})
                except InputError as error:
                    channel.write({"error": str(error)})
        except InputError as error:
            channel.write({"error": str(error)})
        finally:
            channel.close()
            self._channels.discard(channel)

    def _answer(self, caller: "_Caller", request: dict[str, Any]) -> str | None:
        if "state" in request:
            return caller.choose_in_engine(request)
        if self._game is None:
            raise InputError("To send moves, start the server with a game: kibitz serve GAME")
        with self._game_lock:
            return caller.choose_after_moves(self._game, request)


class _Caller:
    """One connection. Each of its seats has a bot, which remembers its strategy."""

    def __init__(self, channel: Channel, bot: BotSource | None, rng: Rng) -> None:
        self._channel, self._source, self._rng = channel, bot, rng
        self._game: EngineGame | None = None
        self._bots: dict[tuple[int, int], Bot] = {}

    def greet(self, data: dict[str, Any]) -> None:
        """Take the caller as an engine."""
        remote = Remote(self._channel, Hello.of(data), _hung_up)
        self._game, self._bots = game_class(remote, {}, {})(), {}

    def choose_in_engine(self, request: dict[str, Any]) -> str | None:
        """The name of an action, in a state that the caller holds."""
        if self._game is None or not self._game.copyable or request["state"] != 0:
            raise ProtocolError("must say hello, list 'copy', and keep the position as state 0")
        state = EngineState(self._game, (None, {"call": "copy", "from": 0}))
        action = self._choose(self._game, state, request)
        return None if action == WAIT else str(action)

    def choose_after_moves(self, game: Game[Any, Any], request: dict[str, Any]) -> str | None:
        """The text of an action, in the server's own game."""
        moves, seed = request.get("moves", []), str(request.get("seed", 0))
        if not isinstance(moves, list) or not seed.removeprefix("-").isdecimal() or len(seed) > 21:
            raise InputError('Send {"choose": SEAT, "seed": "7", "moves": ["TEXT", ...]}.')
        table = SteppedGame(game, int(seed))
        with reporting_errors(game, "The position"):
            table.state = loop.first_state(table.rules, table.episode.chance, request.get("deal"))
            table.play_texts(moves)
        action = self._choose(game, table.state, request)
        with reporting_errors(game, "The position"):
            return None if action == WAIT else table.text(request["choose"], action)

    def _choose(self, game: Game[Any, Any], state: Any, request: dict[str, Any]) -> Any:
        seat = request.get("choose")
        if type(seat) is not int or not 0 <= seat < game.players:
            raise InputError(f"'choose' must be a seat from 0 to {game.players - 1}.")
        if (id(game), seat) not in self._bots:
            self._bots[id(game), seat] = bot_maker(self._source or default_bot(game), game)()
        bot = self._bots[id(game), seat]
        with reporting_errors(game, "While the bot was thinking"):
            options = [] if game.outcome(state) is not None else [*game.actions(state, seat)]
            action = ask(bot, game, state, seat, options, self._rng) if options else None
        if not options:
            raise InputError(f"Seat {seat} has no actions now.")
        require_offered(bot, action, options)
        return action


def _hung_up() -> NoReturn:
    raise InputError("The caller has hung up.")


def serve(
    game: GameSource | None = None,
    bot: BotSource | None = None,
    *,
    host: str = "127.0.0.1",
    port: int = 7474,
    seed: int | None = None,
    settings: Mapping[str, Any] | None = None,
) -> Server:
    """Start to choose moves for running games, in the background. Close the result to stop.

    A caller that lends its own rules and state needs no `game`. One that sends moves does.
    """
    if settings and game is None:
        raise InputError("--set needs a GAME. A running game brings its own rule numbers.")
    loaded = None if game is None else load_game(game, settings)
    if loaded:
        bot_maker(bot or default_bot(loaded), loaded)  # refuses a bad one now
    try:
        listener = socket.create_server((host, port))
    except (OSError, OverflowError) as error:
        reason = str(getattr(error, "strerror", error)).partition(" (while")[0]
        raise InputError(f"Cannot listen at {host}:{port}: {reason}. Try another --port.") from None
    return Server(listener, loaded, bot, seed)
