"""Compiles a flat game's methods into *doors*: functions that any kernel can call by address."""

import contextlib
import inspect
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from types import FunctionType
from typing import Any

import numba
from numba import extending, types

from kibitz.backends.compiled.cache import load_entries
from kibitz.backends.compiled.diagnostics import comes_from_numba, compile_error
from kibitz.backends.compiled.intrinsics import pointer_to
from kibitz.backends.compiled.layouts import Layout, NotFlatError, layout_of, record_of
from kibitz.backends.compiled.linker import OWN_CODE, add_method
from kibitz.backends.compiled.rewriting import KEY
from kibitz.backends.compiled.rolling import compile_roll_out
from kibitz.backends.compiled.slots import NativeSlots
from kibitz.backends.compiled.structs import numba_type
from kibitz.backends.compiled.user_code import OPTIONS, UserCode
from kibitz.game.contract import defines
from kibitz.game.errors import InputError
from kibitz.game.flat import FlatGame, state_class
from kibitz.game.rng import Rng
from kibitz.game.values import field_types


@dataclass(frozen=True)
class _Door:
    field: str
    """The field of `NativeSlots` that takes its address."""
    result: str
    """What it returns, with the method's call written as RULE([sink,] game, state, ...)."""
    put: str | None = None
    """The sink method that takes each of its results."""


_RETURNS_STATE = "-1 if RULE(game, state, {}, rng_at(extra)) is None else 0"
_LISTS_MOVES = "RULE(slots.moves, game, state)"
_DOORS = {
    "actions": _Door("actions_door", "RULE(slots.offers[seat], game, state, seat)", "put_action"),
    "apply": _Door("apply_door", _RETURNS_STATE.format("seat, action")),
    "outcome": _Door("outcome_door", "RULE(slots.scores, game, state)", "put_float"),
    "stalled": _Door("has_stalled", "RULE(slots.scores, game, state)", "put_float"),
    "redeal": _Door("has_redeal", _RETURNS_STATE.format("seat")),
    "reset": _Door("reset_door", "RULE(game, state, rng_at(extra)) is None"),
    "simultaneous": _Door("simultaneous_door", "1 if RULE(game, state) else 0"),
    "check": _Door("has_check", "RULE(game, state) is None"),
    "tags": _Door("has_tags", "RULE(slots.names, game, state, seat, action)", "put_tag"),
    "events": _Door(
        "has_events", "RULE(slots.names, game, state, seat, action, state_at(extra))", "put_event"
    ),
    "roles": _Door("has_roles", "RULE(slots.names, game, state)", "put_label"),
    "teams": _Door("has_teams", "RULE(slots.names, game, state)", "put_label"),
    "metrics": _Door("has_metrics", "RULE(slots.metrics, game, state)", "put_metric"),
    "key": _Door("key_door", "RULE(slots.keys, game, state)", KEY),
    "features": _Door("has_features", "RULE(slots.scales, game, state, seat)", "put_feature"),
    "solver_moves": _Door("moves_door", _LISTS_MOVES, "put_action"),
    "solver_quick_moves": _Door("quick_moves_door", _LISTS_MOVES, "put_action"),
    "solver_steps": _Door("has_steps", "RULE(slots.steps, game, state, action)", "put_action"),
    "solver_distance": _Door("has_distance", "max(0, int(RULE(game, state)))"),
    "solver_shortcuts": _Door("has_shortcuts", "RULE(slots.names, game, state)", "put_shortcut"),
}
_CORE = ["actions", "apply", "outcome", "stalled", "redeal"]
_SHARING = ["simultaneous", "teams"]
_WORK = {
    "playing": [*_CORE, *_SHARING, "reset", "check", "tags", "events", "roles", "metrics"],
    "thinking": [*_CORE, *_SHARING, "key", "features"],
    "solving": [*_CORE, "key", *(name for name in _DOORS if name.startswith("solver_"))],
}
"""The methods that each kind of work needs. One that does not compile stops no other work."""

# Only compiled code calls a door, so it needs no wrapper for Python or for C.
_scheduler = numba.njit(
    "i8(i8, i8, i8, i8, i8)",
    cache=True,
    no_cpython_wrapper=True,
    no_cfunc_wrapper=True,
)

_DOOR_SOURCE = """
@door
def entry(slots_address, state_address, seat, action, extra):
    slots = slots_at(slots_address)
    game, state = game_at(slots.numbers), state_at(state_address)
    return {result}
"""


@dataclass(frozen=True)
class CompiledGame:
    """A game's doors, and the layouts that they expect."""

    doors: dict[str, int]
    """Addresses, by field of `NativeSlots`."""
    state: Layout
    numbers: Layout
    roll_out: Callable[[], int]
    """Compiles one more door, which only a search by random play needs."""


def compile_game(game: FlatGame[Any], work: str) -> CompiledGame:
    """Compile the game, or load it from the cache. Rule numbers are data, and never recompile."""
    state = _state_layout(game)
    code, owner = UserCode(type(game)), type(game)
    wanted = [name for name in _WORK[work] if _is_own(game, name)]
    rules = {name: code.function(getattr(owner, name), _DOORS[name].put) for name in wanted}
    numbers, methods = _link_members(game, state, code)
    members = [list(each) for each in methods.values()]
    tag = code.seal(OWN_CODE.digest(NativeSlots, Rng), numbers.item, state.item, wanted, members)
    names = {
        "door": _scheduler,
        "slots_at": pointer_to(numba_type(NativeSlots)),
        "rng_at": pointer_to(numba_type(Rng)),
        "game_at": pointer_to(_record_type(numbers, methods, tag)),
        "state_at": pointer_to(_record_type(state, methods, tag)),
    }
    doors = {}
    for name, rule in rules.items():
        source = _DOOR_SOURCE.format(result=_DOORS[name].result)
        try:
            with warnings.catch_warnings(action="ignore"):
                doors[name] = load_entries(source, tag + name, names | {"RULE": rule}).entry
        except Exception as error:
            if not comes_from_numba(error):
                raise
            raise compile_error(error, getattr(owner, name)) from error
    addresses = {_DOORS[name].field: _address(door) for name, door in doors.items()}

    def roll_out() -> int:
        with warnings.catch_warnings(action="ignore"):
            return _address(compile_roll_out(tag, names | rules))

    return CompiledGame(addresses, state, numbers, roll_out)


def _address(door: Any) -> int:
    (compiled,) = door.overloads.values()
    return int(compiled.library.get_pointer_to_function(compiled.fndesc.llvm_func_name))


def _is_own(game: FlatGame[Any], name: str) -> bool:
    return defines(game, name) and getattr(type(game), name) is not FlatGame.reset


def _state_layout(game: FlatGame[Any]) -> Layout:
    try:
        return layout_of(state_class(type(game))())
    except NotFlatError as error:
        raise InputError(
            f"A flat state holds only numbers and kibitz.array(size) fields, but there is {error}."
        ) from None


Methods = dict[type, dict[str, tuple[str, FunctionType]]]  # by class and name: (sort, clone)


def _link_members(game: FlatGame[Any], state: Layout, code: UserCode) -> tuple[Layout, Methods]:
    """The game's data and every class's methods, as far as the linked code names them."""
    data: dict[str, Layout] = {}
    methods: Methods = {}
    kinds, seen = field_types(type(game)), -1
    while seen < len(code.names):  # a method that is linked may name more of them
        seen = len(code.names)
        for name in sorted(code.names - data.keys()):
            if not callable(value := getattr(game, name, len)):
                with contextlib.suppress(NotFlatError):  # if it is used, Numba names the line
                    data[name] = layout_of(value, kinds.get(name))
        numbers = record_of(type(game), dict(sorted(data.items())) | {"players": layout_of(0)})
        for record in (*_records(numbers), *_records(state)):
            assert record.owner
            for name in sorted(code.names - record.members.keys()):
                member = inspect.getattr_static(record.owner, name, None)
                function = getattr(member, "fget", None) or getattr(member, "__func__", member)
                if inspect.isfunction(function) and function.__module__ != "kibitz.game.contract":
                    linked = type(member).__name__, code.function(function)
                    methods.setdefault(record.owner, {})[name] = linked
    return numbers, methods


def _records(layout: Layout) -> list[Layout]:
    inner = [record for member in layout.members.values() for record in _records(member)]
    return [layout, *inner] if layout.owner else []


_record_types: dict[str, Any] = {}


def _record_type(layout: Layout, methods: Methods, tag: str) -> Any:
    """A Numba record type that has the methods of the class that it stands for."""
    if layout.owner is None:
        return numba.from_dtype(layout.item)
    name = f"{layout.owner.__name__}_{tag}_{layout.item.itemsize}"
    if name not in _record_types:
        kind = type(layout.owner.__name__, (types.Record,), {})
        extending.register_model(kind)(extending.models.RecordModel)
        fields, offsets = [], dict(layout.item.fields or {})
        for field, member in layout.members.items():
            item = _record_type(member, methods, tag)
            member_type = types.NestedArray(item, member.shape) if member.shape else item
            fields.append((field, {"type": member_type, "offset": offsets[field][1]}))
        _record_types[name] = kind(fields, layout.item.itemsize, True)
        _record_types[name].name = name  # Numba tells types apart, and links symbols, by name
        for method, (sort, twin) in methods.get(layout.owner, {}).items():
            _attach(kind, method, sort, twin)
    return _record_types[name]


def _attach(kind: type, name: str, sort: str, twin: Any) -> None:
    if sort == "property":
        extending.overload_attribute(kind, name)(lambda record: lambda record: twin(record))
    elif sort == "staticmethod":
        forward = lambda record, *arguments: twin(*arguments)  # noqa: E731
        forward.__qualname__ = f"static_{twin.__qualname__}"
        add_method(kind, name, forward, OPTIONS)  # type: ignore[arg-type]
    else:
        add_method(kind, name, twin, OPTIONS)
