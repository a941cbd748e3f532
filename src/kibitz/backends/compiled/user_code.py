"""Links a user's rules: finds all the code and data that they reach, and takes its digest."""

import ast
import contextlib
import enum
import functools
import inspect
import linecache
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np
from numba import extending, literal_unroll, types

from kibitz.backends.compiled.cache import digest
from kibitz.backends.compiled.layouts import NotFlatError, layout_of
from kibitz.backends.compiled.overflow import CheckedCompiler
from kibitz.backends.compiled.overloads import BUILTINS, detached
from kibitz.backends.compiled.own_code import OWN_CODE, make_clone, names_in
from kibitz.backends.compiled.rewriting import DETACHED, INTO, SUPER, rewrite
from kibitz.game.piles import shuffle_together
from kibitz.game.tables import Table

OPTIONS: dict[str, Any] = {"boundscheck": True, "pipeline_class": CheckedCompiler}

_KNOWN_TO_NUMBA = ("builtins", "math", "numpy", "operator")


class NoSourceError(Exception):
    """A function's source cannot be found, as when it was typed at a prompt."""


class UserCode:
    """The functions and constants of one game."""

    def __init__(self, owner: type) -> None:
        members = {name: inspect.getattr_static(owner, name, None) for name in dir(owner)}
        self._generators = {
            name: member
            for name, member in members.items()
            if inspect.isfunction(member) and inspect.isgeneratorfunction(member)
        }
        self.names: set[str] = set()
        """Every name that the linked code uses."""
        self._clones: dict[tuple[object, str | None], FunctionType] = {}
        self._digested: list[object] = []
        """All that goes into the digest."""

    def function(self, function: FunctionType, put: str | None = None) -> FunctionType:
        """The rewritten clone that compiled code calls. For `put`, see `rewrite`."""
        if (function, put) not in self._clones:
            main, *helpers = rewrite(_definition(function.__code__), put, self._generators)
            clones = [self._clone(function, main, (function, put))]
            clones += [self._clone(function, helper, (helper, None)) for helper in helpers]
            clones[0].__defaults__ = function.__defaults__
            self._digested.append(function.__defaults__)
            used = sorted({name for clone in clones for name in names_in(clone.__code__)})
            self.names.update(used)
            scope = _scope(function, used)
            linked = {name: self._value(scope[name], used) for name in used if name in scope}
            for name in (name for name in used if name.startswith(INTO)):
                linked[name] = self.function(self._generators[name.removeprefix(INTO)], put)
            linked[DETACHED] = detached
            for clone in clones:
                clone.__globals__.update(linked | {each.__name__: each for each in clones[1:]})
        return self._clones[function, put]

    def _clone(
        self, origin: FunctionType, definition: ast.FunctionDef, key: tuple[object, str | None]
    ) -> FunctionType:
        module = compile(ast.Module([definition], []), origin.__code__.co_filename, "exec")
        code = next(part for part in module.co_consts if isinstance(part, CodeType))
        options = OPTIONS | {"forceinline": bool(key[1])}  # a sink's one caller is its entry point
        if not key[1] and _returns_a_shift(definition):
            options["inline"] = "always"
        self._digested.append(ast.dump(definition))
        self._clones[key] = make_clone(code, options)
        return self._clones[key]

    def finish(self, *layouts: object) -> str:
        """The digest of everything linked. Numba links by name, so each clone's name takes it."""
        tag = digest(self._digested, layouts)
        for number, clone in enumerate(self._clones.values()):
            clone.__qualname__ = f"{clone.__name__}_{number}_{tag}"
        return tag

    def _value(self, value: Any, used: list[str]) -> Any:
        """What a global stands for in compiled code."""
        if value is shuffle_together:
            self._digested.append(OWN_CODE.digest(value))
            return value
        origin = value.__name__ if inspect.ismodule(value) else getattr(value, "__module__", None)
        if str(origin).partition(".")[0] in _KNOWN_TO_NUMBA and hasattr(value, "__name__"):
            self._digested.append(value.__name__)
            return value
        if inspect.isfunction(plain := inspect.unwrap(value) if callable(value) else None):
            self._digested.append(plain.__qualname__)
            return self.function(plain)
        if inspect.ismodule(value) or inspect.isclass(value):
            return self._namespace(value, used)
        constant = _constant(value)
        self._digested.append(OWN_CODE.digest(constant))
        return constant

    def _namespace(self, holder: Any, used: list[str]) -> Any:
        """A module, enum or class of constants, cut down to the names in use."""
        if holder.__name__.partition(".")[0] in ("random", "secrets", "time"):
            return object()  # Numba has a `random` of its own, which no seed of ours would reach
        namespace = ModuleType(holder.__name__)
        for name in used:
            if not name.startswith("__") and hasattr(holder, name):
                rest = [other for other in used if other != name]
                setattr(namespace, name, self._value(getattr(holder, name), rest))
        return namespace


def _returns_a_shift(definition: ast.FunctionDef) -> bool:
    """Whether it is a small function such as `return board << 8`, whose caller may do the masking.

    A wrapped number cannot leave a function (see `overflow.py`), so such a one is inlined.
    """
    nodes = [*ast.walk(definition)]
    if any(isinstance(node, ast.For | ast.While | ast.ListComp | ast.Call) for node in nodes):
        return False
    results = [node.value for node in nodes if isinstance(node, ast.Return) and node.value]
    shifted = [
        part.left
        for result in results
        for part in ast.walk(result)
        if isinstance(part, ast.BinOp) and isinstance(part.op, ast.LShift)
    ]
    return any(isinstance(each, ast.Name) for each in shifted)


def _constant(value: Any) -> Any:
    if isinstance(value, int | enum.IntEnum) and not isinstance(value, bool):
        return int(value)
    if isinstance(value, tuple | list) and value and all(isinstance(s, str) for s in value):
        return tuple(value)
    if isinstance(value, list | tuple | Table):
        is_short = type(value) is tuple and len(value) <= 16
        if is_short and all(isinstance(item, int | float | tuple) for item in value):
            return tuple(map(_constant, value))  # short tuples unroll; long ones compile slowly
        with contextlib.suppress(NotFlatError):
            return layout_of(value).array(value)
        return tuple(map(_constant, value))
    return value


def _scope(function: FunctionType, used: list[str]) -> dict[str, Any]:
    """What the function's free names refer to."""
    cells = zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)
    scope = BUILTINS | function.__globals__ | {name: cell.cell_contents for name, cell in cells}
    for name in used:
        if name.startswith(SUPER):
            owner = scope["__class__"]
            scope[name] = getattr(super(owner, owner), name.removeprefix(SUPER))
    return scope


def _definition(code: CodeType) -> ast.FunctionDef:
    linecache.checkcache(code.co_filename)
    source = "".join(linecache.getlines(code.co_filename))
    try:
        return _definitions(source)[code.co_name, code.co_firstlineno]
    except KeyError:
        raise NoSourceError(f"{code.co_name} in {code.co_filename}") from None


@functools.lru_cache(maxsize=16)
def _definitions(source: str) -> dict[tuple[str, int], ast.FunctionDef]:
    return {
        (node.name, min([node.lineno, *(mark.lineno for mark in node.decorator_list)])): node
        for node in ast.walk(ast.parse(source))
        if isinstance(node, ast.FunctionDef)
    }


_shuffle_arrays = OWN_CODE.function(shuffle_together)  # type: ignore[arg-type]


@extending.overload(shuffle_together, jit_options=OPTIONS)
def _shuffle_together(piles: Any, rng: Any, sizes: Any = None) -> Any:
    """Arrays of different sizes have different types, so view them all as plain arrays first."""

    def from_tuple(piles: Any, rng: Any, sizes: Any = None) -> None:
        views = [np.zeros(0, np.int64)[:] for _ in range(0)]
        for pile in literal_unroll(piles):
            views.append(pile[:])
        _shuffle_arrays(views, rng, sizes)

    def from_rows(piles: Any, rng: Any, sizes: Any = None) -> None:
        _shuffle_arrays(piles, rng, sizes)

    return from_tuple if isinstance(piles, types.Tuple) else from_rows
