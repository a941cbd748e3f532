"""What a resumed playtest must be told again."""

from typing import Any

from kibitz.backends.python.helpers import is_built_in
from kibitz.bots.builtin import BOTS
from kibitz.game.errors import InputError
from kibitz.simulate.testers import TESTERS

_CODE_OPTIONS: dict[str, Any] = {"bots": BOTS, "testers": TESTERS, "observers": {}}


def require_code(run: Any, given: dict[str, Any]) -> None:
    """A database never chooses code to run, or a file to read."""
    options = run.plan["options"]
    for name, built_in in _CODE_OPTIONS.items():
        if name not in given and not all(is_built_in(each, built_in) for each in options[name]):
            flags = " ".join(f"--{name[:-1]} {each}" for each in options[name])
            raise InputError(f"Run {run.id} used your own code. Name it again: {flags}")
    if options["deals"] and "deals" not in given:
        raise InputError(f"Run {run.id} used a deals file. Name it again with --deals.")
