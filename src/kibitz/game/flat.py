"""Flat games: rules over numbers and fixed-size arrays, which can be compiled."""

import dataclasses
import functools
import typing
from typing import Any

from kibitz.game.contract import Game, State, defines
from kibitz.game.errors import InputError
from kibitz.game.rng import Rng


class DoesNotFitError(Exception):
    """Compiled rules met a number that their integers cannot hold. The rules are not at fault:
    the same work, interpreted, gives the right result."""


def array(*shape: int, fill: float = 0, bits: int = 64) -> Any:
    """A fixed-size field of a flat state: `cells: list[list[int]] = kibitz.array(7, 6)`.

    Integers of fewer `bits` make a state quicker to copy. One that does not fit never wraps:
    that game or search runs interpreted.
    """
    if not shape or not all(isinstance(size, int) and size > 0 for size in shape):
        raise InputError(f"kibitz.array() takes one or more sizes above 0, not {shape}.")
    if bits not in (8, 16, 32, 64):
        raise InputError(f"kibitz.array() takes bits=8, 16, 32 or 64, not {bits}.")
    factory = functools.partial(_filled, shape, fill)
    return dataclasses.field(default_factory=factory, metadata={"bits": bits})


def _filled(shape: tuple[int, ...], fill: float) -> list[Any]:
    if len(shape) == 1:
        return [fill] * shape[0]
    return [_filled(shape[1:], fill) for _ in range(shape[0])]


class FlatGame(Game[State, int]):
    """A game whose state is numbers and `array` fields, and whose actions are integers.

    Name the state's dataclass in the base, as in `class Race(FlatGame[Track])`.
    """

    def reset(self, state: State, rng: Rng) -> None:
        """Turn a blank state, whose fields hold their defaults, into the first one."""

    def setup(self, rng: Rng) -> State:
        """A blank state after `reset`, or `start` on a new `deal` if the game has deals."""
        if defines(self, "deal"):
            return super().setup(rng)
        state: State = state_class(self.__class__)()
        self.reset(state, rng)
        return state


def starts_by_reset(game: Game[Any, Any]) -> bool:
    """Whether compiled code can set the game up unaided."""
    return game.__class__.setup is FlatGame.setup and not defines(game, "deal")


@functools.cache
def state_class(game_class: type) -> Any:
    """The dataclass that a flat game names in its base."""
    for ancestor in game_class.__mro__:
        for base in vars(ancestor).get("__orig_bases__", ()):
            for argument in typing.get_args(base):
                if dataclasses.is_dataclass(argument):
                    return _with_defaults(argument)
    name = game_class.__name__
    raise InputError(
        f"{name} does not name its state. Declare it as "
        f"`class {name}(kibitz.FlatGame[YourState])`, where YourState is a dataclass."
    )


def _with_defaults(state: Any) -> Any:
    for field in dataclasses.fields(state):
        if field.default is field.default_factory is dataclasses.MISSING:
            raise InputError(
                f"{state.__name__}.{field.name} has no default. Every field of a flat state "
                "needs one: a number, or kibitz.array(size)."
            )
    return state
