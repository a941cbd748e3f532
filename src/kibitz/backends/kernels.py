"""Runs kernels, the inner loops of play and search, on one game, interpreted or compiled.

A kernel is a function whose first argument is the game's `Slots`. Its other arguments are
integers, states, and *workspaces*: dataclasses of numbers, fixed-size lists and other workspaces.
"""

import importlib.util
import threading
from collections import defaultdict
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar, Union

from kibitz.game.contract import Game
from kibitz.game.flat import DoesNotFitError, FlatGame
from kibitz.game.positions import Positions
from kibitz.game.slots import Slots, label

if TYPE_CHECKING:
    from kibitz.backends.compiled.kernels import CompiledKernels

T = TypeVar("T")

SLICE = 20_000
"""A running kernel sees no clock and no Ctrl-C, so it returns after about this many actions."""


class Interpreter:
    """Runs kernels as the plain Python that they are. `CompiledKernels` has the same methods."""

    compiled = False
    failure: Any = ()
    """The errors which mean "the compiled rules failed: run that step interpreted"."""

    def __init__(self, game: Game[Any, Any]) -> None:
        self.rules = Slots(game)

    def adopt(self, game: Game[Any, Any]) -> bool:
        """Run this game from now on, if it differs from the last only in its rule numbers."""
        self.rules = Slots(game)
        return True

    def positions(self, numbered: bool = False) -> Any:
        """A new store of positions. Only a `numbered` one has `entry`."""
        return Positions()

    def set_weights(self, weights: Mapping[str, float], other: float) -> None:
        """Weigh features so. For a flat game, they are all of its features, in its order."""
        self.rules.weights, self.rules.other_weight = weights, other

    def build(self, workspace: T) -> T:
        """The workspace in the form that kernels take."""
        return workspace

    def inside(self, field: T) -> T:
        """A workspace that is a field of a built one, in a form that Python can read and write."""
        return field

    def enlarge(self, workspace: Any, name: str, size: int, new_size: int) -> None:
        """Give a built workspace's list a new size, keeping its first `size` cells."""
        setattr(workspace, name, getattr(workspace, name)[:size] + [0] * (new_size - size))

    def load(self, state: Any) -> Any:
        """The handle by which kernels know this state."""
        return state

    def prepare(self, kernel: Callable[..., int], *kinds: type) -> None:
        """Get a kernel ready for arguments of these classes, which can take seconds."""

    def prepare_roll_out(self) -> None:
        """Get `Slots.roll_out` ready, where that makes random play quicker."""

    def run(self, kernel: Callable[..., int], *arguments: Any) -> int:
        """Call a kernel."""
        return kernel(self.rules, *arguments)

    def column(self, cells: Any, count: int) -> Any:
        """The start of a built workspace's list, as a sequence."""
        return cells[:count]

    def by_tag(self, workspace: Any, name: str) -> dict[str, int]:
        """A `PerTag` field of a built workspace, as a dict."""
        return {label(tag): count for tag, count in getattr(workspace, name).items() if count}

    def labels(self, cells: Any, count: int) -> list[str]:
        """The texts of the roles at the start of a built workspace's list."""
        return [label(value) for value in cells[:count]]

    def take_readings(self) -> list[tuple[str, str | None, Any, Any]]:
        """The metrics read since the last call, as (name, label or None, rows, numbers)."""
        groups: dict[tuple[str, str | None], list[tuple[int, float]]] = defaultdict(list)
        for row, name, value in self.rules.readings:
            if isinstance(value, str):
                groups[name, value].append((row, 0.0))
            else:
                groups[name, None].append((row, value))
        self.rules.readings = []
        return [(*group, *zip(*pairs, strict=True)) for group, pairs in groups.items()]  # type: ignore[misc]


Kernels: TypeAlias = Union[Interpreter, "CompiledKernels"]

_MOST_KEPT = 8
_kept: dict[tuple[int, str], tuple[Game[Any, Any], Kernels]] = {}
"""Holding a game keeps its id in use."""

_lock = threading.RLock()
_uncompiled: dict[int, Game[Any, Any]] = {}


def kernels_for(game: Game[Any, Any], work: str = "playing") -> Kernels:
    """The fastest kernels for this game object, for "playing" or for "thinking" with features.

    Those for "reading" states in Python are never compiled. They are made once, and are for one
    thread at a time.
    """
    if type(game) is not game.__class__:  # a stand-in must see every call, and is soon thrown away
        return Interpreter(game)
    with _lock:  # a server has a game on each of its threads
        if (id(game), work) not in _kept:
            if len(_kept) >= _MOST_KEPT:
                del _kept[next(iter(_kept))]
            compiled = (
                None if id(game) in _uncompiled or work == "reading" else _compile(game, work)
            )
            _kept[id(game), work] = game, compiled or Interpreter(game)
        return _kept[id(game), work][1]


def interpret(game: Game[Any, Any]) -> None:
    """Make `kernels_for` leave this game object uncompiled."""
    _uncompiled[id(game)] = game
    for key in [key for key in _kept if key[0] == id(game)]:
        del _kept[key]


def solving_kernels(game: Game[Any, Any], interpreted: bool) -> Kernels:
    """New kernels that also have the game's `key` and the methods for solving."""
    return (None if interpreted else _compile(game, "solving")) or Interpreter(game)


def _compile(game: Game[Any, Any], work: str) -> Kernels | None:
    if not isinstance(game, FlatGame) or importlib.util.find_spec("numba") is None:
        return None
    from kibitz.backends.compiled.kernels import CompiledKernels
    from kibitz.backends.compiled.user_code import NoSourceError

    try:
        return CompiledKernels(game, work)
    except (NoSourceError, DoesNotFitError):
        return None
