"""Finds out which of the user's files a cluster's workers will need."""

from typing import Any

from kibitz.backends.engine.game_files import is_engine_file
from kibitz.backends.python.identity import files_read
from kibitz.runs.worker import resolve
from kibitz.runs.workers import Worker, call_all


def scout(worker: Worker, function: str, arguments: dict[str, Any]) -> Any:
    """Make a call in a worker. Returns its result, the files it read, and engines' folders."""
    return call_all([worker], f"{__name__}:noting", call=[function, arguments])[0]


def noting(call: list[Any]) -> tuple[Any, list[str], list[str]]:
    """The worker's side of `scout`."""
    function, arguments = call
    with files_read() as files:
        result = resolve(function)(**arguments)
    games = [file for file in files if file.suffix.lower() == ".toml" and file.is_file()]
    return result, [*map(str, files)], [str(game.parent) for game in games if is_engine_file(game)]
