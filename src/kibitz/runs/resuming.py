"""Finds the stored run that `--resume` should finish."""

from typing import Any

from kibitz.rules.errors import InputError


def run_to_resume(runs: list[Any], digest: str, given: dict[str, Any]) -> Any:
    """The newest run that agrees with every option given, an unfinished one if there is any.

    None means that there is nothing to resume, as after a kill that came before the first write.
    """
    unfinished = [run for run in runs if run.status != "done"]
    for run in (*unfinished, *runs):
        if run.digest == digest and not _conflicts(run, given):
            return run
    for run in unfinished[:1]:
        again = "Without --resume, a new run starts."
        if run.digest != digest:
            raise InputError(
                f"The rules have changed since run {run.id}, so it cannot go on. {again}"
            )
        name = _conflicts(run, given)[0]
        raise InputError(
            f"Run {run.id} was started with {name} = {run.plan['options'][name]}, "
            f"not {given[name]}. Give the options that it had. {again}"
        )
    return None


def _conflicts(run: Any, given: dict[str, Any]) -> list[str]:
    return [name for name, value in given.items() if run.plan["options"][name] != value]
