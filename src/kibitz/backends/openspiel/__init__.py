"""OpenSpiel's games, as `openspiel:NAME`. See `docs/python-games.md`."""

from typing import Any


def find_game(argument: str) -> Any:
    """The game, if the argument is `openspiel:NAME`."""
    if not argument.startswith("openspiel:"):
        return None
    from kibitz.backends.openspiel.game import openspiel_game

    return openspiel_game(argument.removeprefix("openspiel:"))
