"""Notices rules that change something outside the state, which a search cannot take back."""

import contextlib
import inspect
import random
import sys
import time
from collections import deque
from collections.abc import Callable
from typing import Any

from kibitz.backends import backend_of
from kibitz.game.contract import Game
from kibitz.game.parts import attributes
from kibitz.game.rng import Rng
from kibitz.game.snapshots import differences, snapshot
from kibitz.game.tracebacks import is_kibitz, is_library

_DATA = (type(None), int, float, str, list, tuple, dict, set, deque, bytearray, random.Random, Rng)
_FREE_SECONDS, _SHARE = 1.0, 0.03
"""Looking may take this long, and then this share of the process's time."""

_ABSENT = "-"


class OutsideState:
    """The game object, its classes and their modules' variables, as they were before a search."""

    _seconds = 0.0

    def __init__(self, game: Game[Any, Any]) -> None:
        self._game = game
        affordable = OutsideState._seconds < _FREE_SECONDS + _SHARE * time.process_time()
        # A loop may keep its board in globals, since its states are histories.
        watched = affordable and _is_users(type(game)) and not backend_of(game).keeps_history
        self._before = self._look() if watched else None

    def change(self, restart: Callable[[], Any]) -> str | None:
        """The name of a variable that play has changed, unless it is a cache, a log or a tally.

        Those only grow, and a new game does not reset them.
        """
        if self._before is None or (after := self._look()) == self._before:
            return None
        restart()
        reset = {path for path, _, _ in differences(after, self._look(), "")}
        for path, old, new in differences(self._before, after, ""):
            if path in reset or not _has_grown(old, new):
                return path
        return None

    def _look(self) -> dict[str, Any]:
        began, seen = time.process_time(), {}
        for name, value in _variables(self._game).items():
            if isinstance(value, _DATA) or (_is_users(type(value)) and value is not self._game):
                with contextlib.suppress(RecursionError):
                    seen[name] = snapshot(value)
        OutsideState._seconds += time.process_time() - began
        return seen


def _variables(game: Game[Any, Any]) -> dict[str, Any]:
    classes = [kind for kind in type(game).__mro__ if _is_users(kind)]
    functions = [f for kind in classes for f in vars(kind).values() if inspect.isfunction(f)]
    scopes = {id(f.__globals__): f.__globals__ for f in functions if _is_users(f)}
    found = {name: value for scope in scopes.values() for name, value in scope.items()}
    holders = [v for v in found.values() if inspect.isclass(v) or inspect.ismodule(v)]
    for holder in (*filter(_is_users, holders), *classes):
        found |= {f"{holder.__name__}.{name}": value for name, value in vars(holder).items()}
    found |= {f"self.{name}": value for name, value in attributes(game).items()}
    return {name: value for name, value in found.items() if not name.endswith("__")}


def _is_users(definition: Any) -> bool:
    """Whether a module, class or function is from the game's own files."""
    name = definition.__name__ if inspect.ismodule(definition) else definition.__module__
    file = getattr(sys.modules.get(name), "__file__", None)
    return bool(file and not is_kibitz(file) and not is_library(file))


def _has_grown(old: Any, new: Any) -> bool:
    if isinstance(old, list) and isinstance(new, list):
        return len(new) > len(old)
    if type(old) in (int, float) and type(new) in (int, float):
        return bool(new > old)
    return old is None or old == _ABSENT
