"""From a name with options, such as `mcts:sims=1000`, to a bot, tester or observer."""

import copy
import dataclasses
import inspect
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from kibitz.loading.modules import find, names_code
from kibitz.rules.errors import InputError, suggest
from kibitz.rules.text import field_types, parse_value
from kibitz.rules.tracebacks import explain

T = TypeVar("T")


def maker(source: Any, base: Any, built_in: Mapping[str, type[T]]) -> Callable[[], T]:
    """A function that gives a fresh instance. `source` is text, a class, or an instance to copy."""
    what, found, options = base.__name__.lower(), source, {}
    if isinstance(source, str):
        name, _, listed = source.partition(":")
        if name in built_in:
            found, options = built_in[name], _options(name, built_in[name], listed)
        elif names_code(source):
            found = find(source, base)
        else:
            hint = suggest(name, [*built_in, "file.py:Class"])
            raise InputError(f"There is no {what} called '{name}'. {hint}")

    def make() -> Any:
        return found(**options) if inspect.isclass(found) else copy.deepcopy(found)

    try:
        sample = make()
    except InputError:
        raise
    except Exception as error:
        raise InputError(f"Cannot make the {what} {source}. {explain(error)}") from error
    if not isinstance(sample, base):
        raise InputError(f"{source!r} must be a subclass of kibitz.{base.__name__}.")
    return make


def is_built_in(source: str, built_in: Mapping[str, type]) -> bool:
    """Whether the text can be loaded without running any of the user's code."""
    name, _, listed = source.partition(":")
    return name in built_in and ":" not in listed


def _options(name: str, owner: Any, listed: str) -> dict[str, Any]:
    kinds = {field.name: field_types(owner)[field.name] for field in dataclasses.fields(owner)}
    options = {}
    for entry in filter(None, map(str.strip, listed.split(","))):
        option, equals, text = map(str.strip, entry.partition("="))
        if option not in kinds or not equals:
            raise InputError(
                f"'{entry}' is no option of {name}: write {name}:option=value. "
                + suggest(option, kinds)
            )
        try:
            is_function = "Callable" in str(kinds[option])
            options[option] = find(text) if is_function else parse_value(text, kinds[option])
        except ValueError as error:
            raise InputError(f"Cannot set {name}:{option}: {error}") from None
    return options
