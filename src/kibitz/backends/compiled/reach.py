"""Finds all of Kibitz's own code and constants that a kernel can reach, and takes their digest.

Only an edit to one of those compiles the kernel again. A comment or a moved line does not.
"""

import enum
import inspect
import typing
from collections.abc import Iterator, Mapping
from types import CodeType, FunctionType
from typing import Any

import numpy as np

from kibitz.backends.compiled.cache import digest


def names_in(code: CodeType) -> Iterator[str]:
    """Every global and attribute name that the code, or code inside it, uses."""
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from names_in(constant)


def reach_digest(roots: tuple[Any, ...], stand_ins: Mapping[str, Any]) -> str:
    """A digest of these functions and classes, and of all that they name, however indirectly."""
    return digest(_Walk(stand_ins).essence(roots))


class _Walk:
    def __init__(self, stand_ins: Mapping[str, Any]) -> None:
        self._stand_ins = stand_ins
        self._seen: dict[object, int] = {}

    def essence(self, value: Any, used: frozenset[str] = frozenset()) -> Any:
        """The value as data that is the same in every process. `used` are the names beside it."""
        if isinstance(value, CodeType):
            shape = value.co_argcount, value.co_varnames, value.co_names, value.co_exceptiontable
            return value.co_code, shape, self.essence(value.co_consts)
        if isinstance(value, tuple | list):
            return [type(value).__name__, *map(self.essence, value)]
        if isinstance(value, set | frozenset):
            return sorted(map(repr, value))
        if isinstance(value, np.ndarray):  # its repr rounds, and leaves parts out
            return value.dtype, value.shape, value.tobytes()
        if inspect.ismodule(value):
            names = sorted(used & vars(value).keys()) if _is_own(value.__name__) else []
            return value.__name__, [self.essence(getattr(value, n), used - {n}) for n in names]
        if isinstance(value, enum.EnumType):
            return repr(list(value))
        if inspect.isfunction(value) or inspect.isclass(value):
            return self._definition(value)
        return repr(value), [*map(self.essence, typing.get_args(value))]

    def _definition(self, value: Any) -> Any:
        if not _is_own(value.__module__):
            return value.__module__, value.__qualname__
        if value in self._seen:
            return self._seen[value]
        self._seen[value] = len(self._seen)
        parts = self._function(value) if inspect.isfunction(value) else self._class(value)
        return value.__qualname__, parts

    def _function(self, function: FunctionType) -> Any:
        used, scope = frozenset(names_in(function.__code__)), function.__globals__
        named = [
            (name, self.essence(self._stand_ins.get(name, scope[name]), used))
            for name in sorted(used & scope.keys())
        ]
        return self.essence((function.__code__, function.__defaults__)), named

    def _class(self, kind: type) -> Any:
        methods = inspect.getmembers(kind, inspect.isfunction)
        compiled = [(name, method) for name, method in methods if not name.startswith("__")]
        return self.essence([*typing.get_type_hints(kind).items(), *compiled])


def _is_own(module: str) -> bool:
    return module.partition(".")[0] == "kibitz"
