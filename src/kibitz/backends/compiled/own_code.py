"""Lets compiled code call Kibitz's own functions, and works out when they must compile again.

Each function is cloned with a namespace of its own, so the original stays plain Python.
"""

import enum
import functools
import inspect
import typing
from collections.abc import Iterator
from types import CodeType, FunctionType
from typing import Any

import numpy as np
from numba import extending

from kibitz.backends.compiled.cache import compiler_digest, digest
from kibitz.game.contract import WAIT

_OVERLOADED = "kibitz.backends.compiled.overloads"
_UNWRAPPED = {"no_cfunc_wrapper": True}  # only compiled code calls a clone


def make_clone(code: CodeType, options: dict[str, Any]) -> FunctionType:
    """A function that compiled code can call. The caller fills in its globals."""
    # Numba imports the module of this name when it loads cached code.
    clone = FunctionType(code, {"__name__": __name__})
    extending.register_jitable(**options, **_UNWRAPPED)(clone)
    return clone


def add_method(kind: type, name: str, clone: FunctionType, options: dict[str, Any]) -> None:
    """Make a clone a method of a Numba type."""
    choose = functools.wraps(clone)(lambda *arguments, **named: clone)
    extending.overload_method(kind, name, jit_options=options | _UNWRAPPED)(choose)


def names_in(code: CodeType) -> Iterator[str]:
    """Every global and attribute name that the code, or code inside it, uses."""
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from names_in(constant)


class OwnCode:
    """Links Kibitz's kernels and the classes that they work on."""

    def __init__(self) -> None:
        self.tag = compiler_digest()
        self.options = {"forceinline": True, "error_model": "numpy"}  # no kernel divides by zero
        self.replacements: dict[str, Any] = {"WAIT": int(WAIT)}
        """Global names that mean something else in compiled code."""
        self._clones: dict[FunctionType, FunctionType] = {}

    def function(self, function: FunctionType) -> FunctionType:
        """The clone that compiled code calls."""
        if function not in self._clones:
            clone = self._clones[function] = make_clone(function.__code__, self.options)
            clone.__defaults__ = function.__defaults__
            # Numba links by name, so two versions of Kibitz must not share one.
            clone.__qualname__ = f"{function.__qualname__}_{self.tag}"
            for name, value in self._globals(function).items():
                plain = inspect.isfunction(value) and _is_own(value.__module__)
                linked = plain and value.__module__ != _OVERLOADED
                clone.__globals__[name] = self.function(value) if linked else value
        return self._clones[function]

    def digest(self, *roots: Any) -> str:
        """A digest of these functions, classes and constants, and of all that they name.

        Only an edit to one of those changes it. A comment or a moved line does not.
        """
        return digest(self.tag, self._content(roots, {}))

    def _globals(self, function: FunctionType) -> dict[str, Any]:
        """The globals that the function names, as compiled code sees them."""
        names = sorted(set(names_in(function.__code__)) & function.__globals__.keys())
        return {name: self.replacements.get(name, function.__globals__[name]) for name in names}

    def _content(self, value: Any, seen: dict[Any, int], used: frozenset[str] = frozenset()) -> Any:
        """The value as data that is equal in every process. In a module, `used` names count."""
        content = functools.partial(self._content, seen=seen, used=used)
        if isinstance(value, CodeType):
            shape = value.co_argcount, value.co_varnames, value.co_names, value.co_exceptiontable
            return value.co_code, shape, content(value.co_consts)
        if isinstance(value, tuple | list):
            return [type(value).__name__, *map(content, value)]
        if isinstance(value, set | frozenset):
            return sorted(map(repr, value))
        if isinstance(value, np.ndarray):  # its repr rounds, and leaves parts out
            return value.dtype, value.shape, value.tobytes()
        if inspect.ismodule(value):
            names = sorted(used & vars(value).keys()) if _is_own(value.__name__) else []
            return value.__name__, [content(getattr(value, n), used=used - {n}) for n in names]
        if isinstance(value, enum.EnumType):
            return repr(list(value))
        if not (inspect.isfunction(value) or inspect.isclass(value)):
            return repr(value), [*map(content, typing.get_args(value))]
        if value in seen or not _is_own(value.__module__):
            return seen.get(value, value.__module__), value.__qualname__
        seen[value] = len(seen)
        if inspect.isclass(value):
            return value.__qualname__, content(
                [*typing.get_type_hints(value).items(), *methods(value)]
            )
        parts = [value.__code__, value.__defaults__, *self._globals(value).items()]
        return value.__qualname__, content(parts, used=frozenset(names_in(value.__code__)))


def methods(kind: type) -> list[tuple[str, FunctionType]]:
    """The methods of a class that are compiled with it, by name."""
    members = inspect.getmembers(kind, inspect.isfunction)
    return [(name, method) for name, method in members if not name.startswith("__")]


def _is_own(module: str) -> bool:
    return module.partition(".")[0] == "kibitz"


OWN_CODE = OwnCode()
