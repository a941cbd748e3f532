"""Solitaires from a rule file."""

from pathlib import Path
from typing import Any


def find_game(argument: str) -> Any:
    """The game, if the argument is a TOML file."""
    if not argument.lower().endswith(".toml"):
        return None
    from kibitz.backends.solitaire.game import read_rules

    return read_rules(Path(argument).expanduser())
