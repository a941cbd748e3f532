"""The interface of a bot."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, TypeVar

from kibitz.game.contract import Game
from kibitz.game.rng import Rng

Action = TypeVar("Action")


class Bot(ABC):
    """Chooses a seat's actions. Each seat of each game gets its own instance."""

    @abstractmethod
    def choose(
        self, game: Game[Any, Action], state: Any, player: int, actions: Sequence[Action], rng: Rng
    ) -> Action:
        """One of `actions`. `state` is the bot's own copy, with every secret redealt."""
