"""From an engine's file to its game. All of a file's games in a process share one engine."""

from pathlib import Path
from typing import Any

from kibitz.backends.engine.errors import EngineError
from kibitz.backends.engine.game import EngineGame, game_class
from kibitz.backends.engine.game_files import EngineFile
from kibitz.backends.engine.launching import build_and_launch, launch
from kibitz.backends.engine.patience import PATIENCE
from kibitz.backends.engine.remote import Numbers, Remote
from kibitz.game.errors import InputError
from kibitz.game.settings import rule_numbers

_FIRST_REPLY_SECONDS = 10.0

_classes: dict[Path, tuple[str, type[EngineGame]]] = {}
"""For each file, the digest of the rules that are running and their class."""


def engine_game(path: Path, numbers: Numbers | None = None) -> EngineGame:
    """The game that the file's engine plays. The engine starts afresh if its files have changed."""
    file = EngineFile.read(path)
    digest, owner = _classes.get(file.path, (None, None))
    if owner is None or digest != file.digest:
        if owner:
            owner._remote.close()
        try:
            owner = _connect(file)
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
        _classes[file.path] = file.digest, owner
    return owner(**numbers or {})


def _connect(file: EngineFile) -> type[EngineGame]:
    def reduce(game: EngineGame) -> tuple[Any, ...]:
        fields = game.__dataclass_fields__  # type: ignore[attr-defined]
        return engine_game, (file.path, {name: getattr(game, name) for name in fields})

    remote = Remote(*build_and_launch(file), lambda: launch(file)[0])
    try:
        with PATIENCE.lasting(_FIRST_REPLY_SECONDS, hasty=False):
            remote.ask({"call": "free", "states": []})
        return game_class(remote, rule_numbers(file.numbers), {"__reduce__": reduce})
    except EngineError as error:
        remote.close()
        raise InputError(f"{error}\n{error.trace or ''}".strip()) from None
    except InputError:
        remote.close()
        raise
