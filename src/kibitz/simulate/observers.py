"""Observers and trackers: the user's own measurements of a game."""

import dataclasses
import enum
import json
from collections.abc import Mapping, Sequence
from typing import Any

from kibitz.game.contract import Game
from kibitz.game.copying import deep_copy

Emitted = tuple[str, str, dict[str, float], float]
"""A name, the fields as JSON, those of them that are numbers, and the branch's weight."""


class Tracker:
    """Follows one object, such as a unit or a card, and reports on it at the end of the game.

    It is copied with each branch, so it should hold an id and not a part of a state.
    """

    @property
    def name(self) -> str:
        """The name of its results. By default, the name of its class."""
        return type(self).__name__

    def on_action(self, game: Any, before: Any, player: int, action: Any, after: Any) -> None:
        """Called after each later action."""

    def report(self, game: Any, state: Any, outcome: Sequence[float]) -> Mapping[str, Any] | None:
        """The result to store, as JSON data. By default, the tracker's own attributes."""
        return vars(self)


class Log:
    """Where an observer puts what it sees."""

    def __init__(self, results: list[Emitted]) -> None:
        self._results = results
        self._trackers: list[Tracker] = []
        self._weight = 1.0

    def emit(self, name: str, /, **fields: Any) -> None:
        """Store a result. Its fields are JSON data; enums and dataclasses are converted."""
        numbers = {key: value for key, value in fields.items() if isinstance(value, int | float)}
        self._results.append((str(name), _encode(fields), numbers, self._weight))

    def track(self, tracker: Tracker) -> None:
        """Start a tracker on this line of play."""
        self._trackers.append(tracker)


class Observer:
    """Watches games and emits results. Each game, and each branch of one, has its own copy."""

    def on_tick(self, game: Any, state: Any, log: Log) -> None:
        """Called before the seats are asked to act."""

    def on_action(
        self, game: Any, before: Any, player: int, action: Any, after: Any, log: Log
    ) -> None:
        """Called after each action."""

    def on_end(self, game: Any, state: Any, outcome: Sequence[float], log: Log) -> None:
        """Called when the game has an outcome."""


def _plain(value: Any) -> Any:
    if isinstance(value, enum.Enum):
        return value.name
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return dataclasses.asdict(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    raise TypeError(f"a result must be JSON data, and a {type(value).__name__} is not")


_encode = json.JSONEncoder(default=_plain, allow_nan=False).encode


class ObserverError(Exception):
    """An observer or tracker raised. The cause is what it raised."""


class Watcher:
    """The observers and trackers of one line of play. They see only copies of its states."""

    def __init__(
        self, game: Game[Any, Any], observers: list[Observer], state: Any, log: Log
    ) -> None:
        self._game, self._observers, self._log = game, observers, log
        self._seen = game.copy(state)

    def branch(self, weight: float) -> "Watcher":
        """A watcher for a line of play that parts from this one here."""
        twin = Watcher.__new__(Watcher)
        twin._game, twin._seen, twin._log = self._game, self._seen, Log(self._log._results)
        twin._observers, twin._log._trackers = deep_copy((self._observers, self._log._trackers))
        twin.weigh(weight)
        return twin

    def weigh(self, weight: float) -> None:
        """Say what share of its root game this line of play stands for."""
        self._log._weight = weight

    def saw_tick(self, state: Any) -> None:
        """The seats are about to be asked."""
        try:
            for observer in self._observers:
                observer.on_tick(self._game, self._seen, self._log)
        except Exception as error:
            raise ObserverError from error

    def saw_action(self, seat: int, action: Any, after: Any) -> None:
        """An action has been applied."""
        game, before = self._game, self._seen
        self._seen = after = game.copy(after)
        try:
            for tracker in self._log._trackers:
                tracker.on_action(game, before, seat, action, after)
            for observer in self._observers:
                observer.on_action(game, before, seat, action, after, self._log)
        except Exception as error:
            raise ObserverError from error

    def saw_end(self, outcome: Sequence[float]) -> None:
        """The game has an outcome."""
        try:
            for observer in self._observers:
                observer.on_end(self._game, self._seen, outcome, self._log)
            for tracker in self._log._trackers:
                if (result := tracker.report(self._game, self._seen, outcome)) is not None:
                    self._log.emit(tracker.name, **result)
        except Exception as error:
            raise ObserverError from error
