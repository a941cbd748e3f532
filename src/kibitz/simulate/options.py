"""The keyword options that Kibitz's functions share. `docs/reference.md` says what each means."""

import functools
import inspect
import os
import typing
from collections.abc import Callable, Mapping
from typing import Any, ParamSpec, TypedDict, TypeVar

P = ParamSpec("P")
T = TypeVar("T")
File = str | os.PathLike[str]
OnProgress = Callable[[str, int, float | None], None]
"""Takes what is going on, the games or deals so far, and the share that is done, if known."""
FOUND, PROMISING = "Found an error, and going on: ", "Best so far, but not confirmed: "
"""Progress that starts with either is news, which should stay on the screen."""


class RuleOptions(TypedDict, total=False):
    """Which rules to load."""

    settings: Mapping[str, Any] | None
    interpreted: bool


class PlayOptions(RuleOptions, total=False):
    """Those, and how games start and are cut off."""

    deals: File | None
    max_actions: int | None
    hang_seconds: float | None


class PoolOptions(TypedDict, total=False):
    """Where the work is done and stored. None of it bears on the results."""

    workers: int | None
    db: File | None
    cluster: str | None
    on_progress: OnProgress | None


class RunOptions(PoolOptions, total=False):
    """Those, and which stored run to go on with."""

    name: str | None
    resume: bool


class Options(PlayOptions, RunOptions):
    """All that a function takes which plays games and stores them."""


def with_options(function: Callable[P, T]) -> Callable[P, T]:
    """Spell out `**shared: Unpack[...]` in a function's signature, and refuse other keywords."""
    signature = inspect.signature(function)
    *own, shared = signature.parameters.values()
    options = typing.get_type_hints(typing.get_args(shared.annotation)[0])
    spelt = [
        shared.replace(name=name, kind=shared.KEYWORD_ONLY, default=default, annotation=kind)
        for name, kind in options.items()
        for default in [False if kind is bool else None]
    ]
    signature = signature.replace(parameters=[*own, *spelt])

    @functools.wraps(function)
    def checked(*arguments: P.args, **keywords: P.kwargs) -> T:
        for name in keywords.keys() - signature.parameters.keys():
            raise TypeError(f"{function.__name__}() got an unexpected keyword argument '{name}'")
        return function(*arguments, **keywords)

    vars(checked)["__signature__"] = signature
    return checked
