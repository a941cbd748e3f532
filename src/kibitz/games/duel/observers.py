"""Measures how long each creature of Duel lives."""

from dataclasses import dataclass
from typing import Any

import kibitz
from kibitz.games.duel.pieces import Arena, Move


@dataclass
class CreatureLife(kibitz.Tracker):
    card: str
    seat: int
    id: int
    turns: int = 0
    survived: bool = True

    name = "creature"

    def on_action(self, game: Any, before: Arena, player: int, action: Move, after: Arena) -> None:
        if self.survived:
            self.turns += after.turns - before.turns
            self.survived = any(each.id == self.id for each in after.sides[self.seat].creatures)

    def report(self, game: Any, state: Arena, outcome: Any) -> dict[str, Any]:
        return {"card": self.card, "turns": self.turns, "survived": self.survived}


class Summonings(kibitz.Observer):
    def on_action(
        self, game: Any, before: Arena, player: int, action: Move, after: Arena, log: kibitz.Log
    ) -> None:
        if after.summoned > before.summoned:
            log.track(CreatureLife(action.card, player, after.summoned))
