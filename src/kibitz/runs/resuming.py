"""Finds the stored run that `--resume` should finish, or that `--name` should join."""

import functools
import re
from collections.abc import Mapping
from typing import Any

from kibitz.game.errors import InputError
from kibitz.runs.rows import StoredRun


@functools.cache
def version() -> str:
    """Kibitz's own."""
    from importlib import metadata  # slow to import, and seldom needed

    return metadata.version("kibitz")


def require_name(name: str | None) -> None:
    """Refuse a name that could not be given where a command takes a run."""
    if name is not None and (name == "last" or not re.fullmatch(r"(?!\d+$)\w[\w .-]{0,99}", name)):
        raise InputError(
            f"{name!r} cannot name a run. Use letters, digits, dots and dashes, as in night-3, "
            "but neither a bare number nor 'last'."
        )


def run_to_resume(runs: list[StoredRun], digest: str, given: Mapping[str, Any]) -> StoredRun | None:
    """The newest run that agrees with every option given, an unfinished one if there is any.

    None means that there is nothing to resume, as after a kill that came before the first write.
    """
    unfinished = [run for run in runs if run.status != "done"]
    for run in (*unfinished, *runs):
        if not _conflict(run, digest, given):
            return run
    if unfinished:
        problem = _conflict(unfinished[0], digest, given)
        raise InputError(f"{problem} Without --resume, a new run starts.")
    return None


def require_same(
    run: StoredRun, kind: str, subject: str, digest: str, given: Mapping[str, Any]
) -> None:
    """Refuse to add to a named run anything but the games that it was started for."""
    if (run.kind, run.subject) != (kind, subject):
        problem = f"Run {run.name} is `kibitz {run.kind}` on {run.subject}."
    else:
        problem = _conflict(run, digest, given)
    if problem:
        raise InputError(f"{problem} Another --name starts a new run.")


def _conflict(run: StoredRun, digest: str, given: Mapping[str, Any]) -> str:
    title, options = run.name or run.id, run.plan["options"]
    if run.plan["kibitz"] != version():  # its bots may play otherwise
        return f"Run {title} was started by Kibitz {run.plan['kibitz']}, not {version()}."
    if run.digest != digest:
        return f"The rules have changed since run {title}, so it cannot go on."
    for name, value in given.items():
        if options.get(name) != value:
            return (
                f"Run {title} was started with {name} = {options.get(name)}, not {value}. "
                "Give the options that it had."
            )
    return ""
