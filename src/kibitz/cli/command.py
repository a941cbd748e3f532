"""`@command`, which declares a command's flags and hands their values to a Python function."""

import functools
import inspect
from collections.abc import Callable
from importlib.util import find_spec
from typing import Any

import typer

from kibitz.cli.options import IGNORED, JSON, SEED, SHARED, Flag, pairs

Command = Callable[..., None]

_NO_NUMBA = "Without Numba, flat games and solitaires run slowly. --interpreted hides this line."


def command(
    app: typer.Typer, *shared: type, called: str | None = None, **own: Flag | None
) -> Callable[[Command], Command]:
    """Add a command to `app`. It gets the values of its flags as `**given`, to pass on.

    `shared` are the TypedDicts of `simulate/options.py` that its Python function takes, and `own`
    are the function's other keywords. Every command has --json, unless it says `json=None`.
    A flag that the user leaves out is not in `given`, so only the function has a default.
    """
    names = [name for options in shared for name in options.__annotations__]
    common = {"seed": SEED} if "settings" in names else {}
    common |= {name: SHARED[name] for name in names if name != "on_progress"}
    every = {**own, **common, "json": JSON} | own
    flags = {name: flag for name, flag in every.items() if flag}

    def decorate(function: Command) -> Command:
        @functools.wraps(function)
        def run(**values: Any) -> None:
            if "interpreted" in flags and not values["interpreted"] and not find_spec("numba"):
                typer.echo(_NO_NUMBA, err=True)
            game = _game_in(values)
            for name, flag in flags.items():
                if values[name] is None or values[name] is False or flag in (JSON, IGNORED):
                    del values[name]
                elif flag.metavar.startswith("NAME="):
                    values[name] = pairs(values[name], flag.spelling(name), game)
            function(**values)

        # Typer reads the flags from the signature.
        *parameters, given = inspect.signature(function).parameters.values()
        parameters += [
            given.replace(
                name=name, kind=given.KEYWORD_ONLY, default=None, annotation=flag.annotation(name)
            )
            for name, flag in flags.items()
        ]
        vars(run)["__signature__"] = inspect.Signature(parameters)
        run.__annotations__ = {each.name: each.annotation for each in parameters}
        return app.command(called)(run)

    return decorate


def _game_in(values: dict[str, Any]) -> str | None:
    """The game whose rule numbers --set changes."""
    if "before" in values:  # `compare` takes a game only together with --to
        return values["before"] if values["to"] else None
    if "more_games" in values:  # `dashboard` takes several
        return next(iter(values["games"] or values["more_games"] or ()), None)
    return values.get("game")
