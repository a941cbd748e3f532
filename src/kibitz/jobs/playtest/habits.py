"""Simple strategies, which a game with depth should punish."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from kibitz.bots.bot import Action, Bot
from kibitz.game.contract import WAIT, Game
from kibitz.game.rng import Rng
from kibitz.game.slots import Slots
from kibitz.jobs.playtest.tags.restrictions import names_of

FIRST, LAST = "the first action listed", "the last action listed"


@dataclass
class Habit(Bot):
    """Takes an action with one tag or text whenever it can, and else any."""

    favourite: str

    def __post_init__(self) -> None:
        self._rules: Slots | None = None

    def __str__(self) -> str:
        return f"always {self.favourite}"

    def choose(
        self, game: Game[Any, Action], state: Any, player: int, actions: Sequence[Action], rng: Rng
    ) -> Action:
        if self.favourite in (FIRST, LAST):
            return actions[0 if self.favourite == FIRST else -1]
        rules = self._rules = self._rules or Slots(game)
        liked = [
            action
            for action in actions
            if action != WAIT and self.favourite in names_of(rules, state, player, action)
        ]
        return rng.choice(liked or actions)
