"""One folder for each kind of rules. `loading.py` finds a game, and `backend_of` describes it."""

from typing import Any

from kibitz.backends.compiled import CompiledBackend
from kibitz.backends.interface import Backend
from kibitz.game.contract import Game
from kibitz.game.flat import FlatGame


def backend_of(game: Game[Any, Any]) -> Backend:
    """The back end that runs a game. A game class names its own in `_backend`."""
    default = CompiledBackend if isinstance(game, FlatGame) else Backend
    return getattr(game, "_backend", default)(game)
