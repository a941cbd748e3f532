"""What the searches that choose an action share: their budget, their taste and their result."""

import math
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from kibitz.backends.kernels import Kernels
from kibitz.game.contract import Game
from kibitz.game.flat import FlatGame
from kibitz.game.slots import features_of
from kibitz.search.judging import Judge

SCALE = 20.0


class Listener:
    """Follows a search that runs in the background. This one does nothing."""

    def offer(self, action: Any) -> None:
        """This is the best action so far."""

    def is_waiting(self) -> bool:
        """Whether the answer is wanted at once."""
        return False


LISTENERS = [Listener()]
"""The last one is in force."""


@dataclass
class Budget:
    """A search stops at whichever of these it reaches first."""

    nodes: int | None = None
    depth: int | None = None
    seconds: float | None = None
    began: float = field(default_factory=time.perf_counter)

    def is_out_of_time(self) -> bool:
        """Whether the clock, or a caller who cannot wait, ends the search."""
        late = time.perf_counter() - self.began >= (self.seconds or math.inf)
        return late or LISTENERS[-1].is_waiting()


@dataclass(frozen=True)
class Taste:
    """How positions are judged during one decision."""

    weights: Mapping[str, float] = field(default_factory=dict)
    other: float = 1.0
    """The weight of a feature that `weights` leaves out."""
    rivalry: float = 1.0
    scale: float = SCALE

    def weight(self, name: str) -> float:
        """A feature's weight."""
        return self.weights.get(name, self.other)

    def instruct(self, kernels: Kernels, judge: Judge, game: Game[Any, Any], state: Any) -> None:
        """Make an engine and a built judge go by this taste."""
        judge.rivalry, judge.scale = self.rivalry, self.scale
        for seat, side in enumerate(sides_of(game, state)):
            judge.sides[seat] = side
        names = _feature_names(game, state) if kernels.compiled else self.weights
        kernels.set_weights({name: self.weight(name) for name in names}, self.other)


@dataclass(frozen=True)
class Candidate:
    """What a search learnt about one of the searcher's actions."""

    action: Any
    value: float
    """The searcher's expected score."""
    visits: int = 0
    at_most: bool = False
    """The value is only an upper bound, since a better action had been found."""
    loses: bool = False
    """MCTS has seen that it loses at once, or to the next reply."""


@dataclass(frozen=True)
class Result:
    """What one search found."""

    candidates: list[Candidate]
    """Best first."""
    nodes: int
    depth: int = 0
    exact: bool = False
    sure_gain: bool = False
    """The best action was good enough to end the search."""
    blind: bool = False
    """The simulations gave nothing to tell the actions apart by, so the choice is a random one."""
    endless: bool = False
    """It is blind, and no simulation reached the end of the game."""
    may_bank: bool = False
    """It stopped at a choice between an ending, which is its first candidate, and playing on."""


def sides_of(game: Game[Any, Any], state: Any) -> list[int]:
    """Each seat's side, numbered in the order of their first seats."""
    teams = list(game.teams(state))
    return [*map(list(dict.fromkeys(teams)).index, teams)]


def is_alone(game: Game[Any, Any], state: Any) -> bool:
    """Whether all seats are on one side, as in a solo or co-operative game."""
    return len(set(game.teams(state))) == 1


_names: dict[int, tuple[Game[Any, Any], list[str]]] = {}


def _feature_names(game: Game[Any, Any], state: Any) -> list[str]:
    """A flat game's features, which are the same in every state."""
    assert isinstance(game, FlatGame)
    if id(game) not in _names:
        _names.clear()
        _names[id(game)] = game, list(features_of(game, state, 0))
    return _names[id(game)][1]
