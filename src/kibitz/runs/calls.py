"""A call of one of Kibitz's functions in another process.

Its arguments and result travel as JSON. The function's annotations say what types they have.
"""

import functools
import inspect
import pkgutil
import typing
from collections.abc import Callable
from typing import Any, Generic, TypeVar, TypeVarTuple

from kibitz.game.data import Model, from_data, to_data

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")


class Call(Model, Generic[T], frozen=True):
    """A function by its `module:name`, and its arguments as JSON data."""

    function: str
    arguments: list[Any]

    def run(self) -> Any:
        """In a worker: make the call, and return its result as JSON data."""
        function, kinds, _ = _resolve(self.function)
        return to_data(function(*map(from_data, self.arguments, kinds)))

    def result(self, data: Any) -> T:
        """The value that `run` returned as this data."""
        result: T = from_data(data, _resolve(self.function)[2])
        return result

    def plus(self, *arguments: Any) -> "Call[T]":
        """The call with more arguments."""
        return Call(self.function, [*self.arguments, *to_data(arguments)])


def call_of(function: Callable[[*Arguments], T], *arguments: *Arguments) -> Call[T]:
    """The call of a module's function, or of a model's method."""
    if inspect.ismethod(function):
        owner = type(function.__self__)
        name = f"{owner.__module__}:{owner.__qualname__}.{function.__name__}"
        return Call(name, to_data([function.__self__, *arguments]))
    return Call(f"{function.__module__}:{function.__qualname__}", to_data([*arguments]))


@functools.cache
def _resolve(name: str) -> tuple[Callable[..., Any], list[Any], Any]:
    """The function, the types of its arguments, and that of its result."""
    function = pkgutil.resolve_name(name)
    hints = typing.get_type_hints(function)
    if "." in name.partition(":")[2]:
        hints["self"] = pkgutil.resolve_name(name.rpartition(".")[0])
    return (
        function,
        [hints[each] for each in inspect.signature(function).parameters],
        hints["return"],
    )
