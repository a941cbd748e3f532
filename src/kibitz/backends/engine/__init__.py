"""Games whose rules run in Godot, .NET or Node.js. See `docs/engines.md`."""

from pathlib import Path
from typing import Any

from kibitz.backends.engine.game_files import is_engine_file
from kibitz.backends.interface import Backend


class EngineBackend(Backend):
    """Rules in another process."""

    game: Any
    shows_states = False
    copy_advice = " Or see 'Copies' in docs/engines.md for what the default keeps."

    def __init__(self, game: Any) -> None:
        super().__init__(game)
        self.plays_whole_games = game.can("play")

    def observe(self, state: Any, seat: int) -> Any:
        return self.game._read(state, {"call": "snapshot"}) if self.game.can("snapshot") else None

    def own_copy(self, state: Any) -> Any:
        return self.game._own_copy(state)


def find_game(argument: str) -> Any:
    """The game, if the argument is a file that starts an engine."""
    if not (argument.lower().endswith(".toml") and is_engine_file(Path(argument).expanduser())):
        return None
    from kibitz.backends.engine.launching import engine_game

    return engine_game(Path(argument).expanduser())
