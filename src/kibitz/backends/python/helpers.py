"""From a name with options, such as `mcts:sims=1000`, to a bot, tester or observer."""

import copy
import inspect
from collections.abc import Callable, Container, Iterable, Mapping
from typing import Any, TypeVar

from kibitz.backends.python.modules import failing_as, find, names_code
from kibitz.game.errors import InputError, suggest
from kibitz.game.values import parse_options

T = TypeVar("T")


def maker(
    source: Any, base: Any, built_in: Mapping[str, type[T]], others: Iterable[str] = ()
) -> Callable[[], T]:
    """A function that gives a fresh instance. `source` is text, a class, or an instance to copy."""
    what, found, options = base.__name__.lower(), source, {}
    if isinstance(source, str):
        name, _, listed = source.partition(":")
        if name in built_in:
            found, options = built_in[name], parse_options(name, built_in[name], listed, find)
        elif names_code(source):
            found = find(source, base)
        else:
            hint = suggest(name, [*built_in, *others, "file.py:Class"])
            raise InputError(f"There is no {what} called '{name}'. {hint}")

    def make() -> Any:
        return found(**options) if inspect.isclass(found) else copy.deepcopy(found)

    with failing_as(f"Cannot make the {what} {source}."):
        sample = make()
    if not isinstance(sample, base):
        raise InputError(f"{source!r} must be a subclass of kibitz.{base.__name__}.")
    return make


def is_built_in(source: str, built_in: Container[str]) -> bool:
    """Whether the text can be loaded without any code or file of the user's."""
    name, _, listed = source.partition(":")
    return name in built_in and ":" not in listed and "model" not in listed
