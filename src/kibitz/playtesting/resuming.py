"""Finds the stored run that `--resume` should finish."""

from typing import Any

from kibitz.arena.hosting import Profile
from kibitz.bots.builtin import BOTS
from kibitz.loading.helpers import is_built_in
from kibitz.playtesting.testers import TESTERS
from kibitz.rules.errors import InputError

_CODE_OPTIONS: dict[str, Any] = {"bots": BOTS, "testers": TESTERS, "observers": {}}


def run_to_resume(runs: list[Any], profile: Profile, given: dict[str, Any]) -> Any:
    """The newest run that agrees with every option given, an unfinished one if there is any.

    None means that there is nothing to resume, as after a kill that came before the first write.
    """
    unfinished = [run for run in runs if run.status != "done"]
    for run in (*unfinished, *runs):
        if run.digest == profile.digest and not _conflicts(run, given):
            _require_code(run, given)
            return run
    for run in unfinished[:1]:
        again = "Without --resume, a new run starts."
        if run.digest != profile.digest:
            raise InputError(
                f"The rules have changed since run {run.id}, so it cannot go on. {again}"
            )
        name = _conflicts(run, given)[0]
        raise InputError(
            f"Run {run.id} was started with {name} = {run.plan['options'][name]}, "
            f"not {given[name]}. Leave that option out. {again}"
        )
    return None


def _conflicts(run: Any, given: dict[str, Any]) -> list[str]:
    return [name for name, value in given.items() if run.plan["options"][name] != value]


def _require_code(run: Any, given: dict[str, Any]) -> None:
    """A database never chooses code to run, or a file to read."""
    options = run.plan["options"]
    for name, built_in in _CODE_OPTIONS.items():
        if name not in given and not all(is_built_in(each, built_in) for each in options[name]):
            flags = " ".join(f"--{name[:-1]} {each}" for each in options[name])
            raise InputError(f"Run {run.id} used your own code. Name it again: {flags}")
    if options["deals"] and "deals" not in given:
        raise InputError(f"Run {run.id} used a deals file. Name it again with --deals.")
