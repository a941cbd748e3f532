"""Lets compiled code call ordinary functions, and the functions that those name.

Each function is cloned with a namespace of its own, so the original stays plain Python.
"""

import functools
import inspect
from types import CodeType, FunctionType
from typing import Any

from numba import extending

from kibitz.backends.compiled.cache import own_digest
from kibitz.backends.compiled.reach import names_in, reach_digest
from kibitz.game.contract import WAIT

_OVERLOADED = ("kibitz.backends.compiled.intrinsics", "kibitz.backends.compiled.key_parts")
_UNWRAPPED = {"no_cfunc_wrapper": True}  # only compiled code calls a clone


def clone(code: CodeType, options: dict[str, Any]) -> FunctionType:
    """A function that compiled code can call, whose namespace is still to be filled."""
    # Numba imports the module of this name when it loads cached code.
    twin = FunctionType(code, {"__name__": __name__})
    extending.register_jitable(**options, **_UNWRAPPED)(twin)
    return twin


def add_method(kind: type, name: str, twin: FunctionType, options: dict[str, Any]) -> None:
    """Make a clone a method of a Numba type."""
    choose = functools.wraps(twin)(lambda *arguments, **named: twin)
    extending.overload_method(kind, name, jit_options=options | _UNWRAPPED)(choose)


class OwnCode:
    """Links Kibitz's kernels and the classes that they work on."""

    def __init__(self) -> None:
        self.tag = own_digest()
        self.options = {"forceinline": True, "error_model": "numpy"}  # no kernel divides by zero
        self.stand_ins: dict[str, Any] = {"WAIT": int(WAIT)}
        """Names that mean something else in compiled code."""
        self._clones: dict[FunctionType, FunctionType] = {}

    def digest(self, *roots: Any) -> str:
        """A name for all that goes into compiling these functions and structs' classes."""
        return reach_digest((self.tag, *roots), self.stand_ins)

    def function(self, function: FunctionType) -> FunctionType:
        """The clone that compiled code calls."""
        if function not in self._clones:
            twin = self._clones[function] = clone(function.__code__, self.options)
            twin.__defaults__ = function.__defaults__
            # Numba links by name, so two versions of Kibitz must not share one.
            twin.__qualname__ = f"{function.__qualname__}_{self.tag}"
            for name in set(names_in(function.__code__)) & function.__globals__.keys():
                value = self.stand_ins.get(name, function.__globals__[name])
                twin.__globals__[name] = self.function(value) if _is_plain(value) else value
        return self._clones[function]


def _is_plain(value: Any) -> bool:
    """Whether it is a function whose compiled meaning is its own source."""
    home = value.__module__ if inspect.isfunction(value) else ""
    return home.startswith("kibitz.") and home not in _OVERLOADED


OWN_CODE = OwnCode()
