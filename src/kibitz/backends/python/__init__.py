"""Games, bots, testers and observers in a user's Python files."""

from typing import Any

from kibitz.backends.python.modules import find, names_code
from kibitz.game.contract import Game


def find_game(argument: str) -> Any:
    """The game or its class, if the argument is `file.py`, `file.py:Class` or `module:Class`."""
    return find(argument, Game) if names_code(argument) else None
