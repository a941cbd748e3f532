"""A game may let the solver search a smaller game in its place."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from kibitz.game.contract import Game


@dataclass(frozen=True)
class Model:
    """A game that can be won from `root` exactly when the real one can."""

    game: Game[Any, Any]
    root: Any
    steps: Callable[[Any, Any], Iterable[Any]]
    """The real actions for one of its moves, given the real state."""
    spell_out: Callable[[Sequence[Any]], tuple["Model", list[Any]]] | None = None
    """If its moves bundle some that a win may not need: a line in a model that does not."""

    def in_full(self, line: Sequence[Any]) -> tuple["Model", list[Any]]:
        """A line in the form in which it is shortened and played, and the model for that."""
        return self.spell_out(line) if self.spell_out else (self, [*line])


class Modelled(ABC):
    """A game that has such models."""

    @abstractmethod
    def model(self, state: Any) -> Model | None:
        """The model of a position, if these rules have one."""


def model_of(game: Game[Any, Any], state: Any) -> Model:
    """What to search for this position: its model, or else the game itself."""
    model = game.model(state) if isinstance(game, Modelled) else None
    return model or Model(game, state, game.solver_steps)
