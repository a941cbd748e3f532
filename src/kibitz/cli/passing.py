"""Options that a command hands on to the Python function of the same name."""

import functools
import inspect
from collections.abc import Callable
from importlib.util import find_spec
from typing import Any

import typer

from kibitz.cli.options import pairs

Command = Callable[..., None]

_PAIRED = {"settings": "--set", "vary": "--vary", "for_all": "--for-all"}
_NO_NUMBA = "Without Numba, flat games and solitaires run slowly. --interpreted hides this line."


def passing(**options: Any) -> Callable[[Command], Command]:
    """Give a command these options, as annotations by name, which it takes as `**given`.

    One that the user leaves out is left out of `given`, so that only the function has a default.
    """

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def run(**values: Any) -> None:
            if "interpreted" in options and not values["interpreted"] and not find_spec("numba"):
                typer.echo(_NO_NUMBA, err=True)
            game = values.get("game") or (values.get("before") if values.get("to") else None)
            for name in options:
                if values[name] is None or values[name] is False:
                    del values[name]
                elif name in _PAIRED:
                    values[name] = pairs(values[name], _PAIRED[name], game)
            command(**values)

        *own, _ = inspect.signature(command).parameters.values()
        leading = [each for each in own if each.kind is not each.KEYWORD_ONLY]
        added = [
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=kind)
            for name, kind in options.items()
        ]
        every = [*leading, *added, *own[len(leading) :]]
        vars(run)["__signature__"] = inspect.Signature(every)
        run.__annotations__ = {each.name: each.annotation for each in every}
        return run

    return decorate
