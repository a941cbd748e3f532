"""The cards, the state and the actions of Duel."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import kibitz

COLOURS: dict[str, Literal["red", "blue"]] = {"Ember": "red", "Tide": "blue"}


@dataclass(frozen=True)
class Card:
    """A row of cards.csv.

    A creature stays in play with its damage and health. A blast damages the other player and a
    strike one of their creatures. A boon heals its player. A counter cancels a spell.
    """

    name: str
    faction: str
    kind: Literal["creature", "blast", "strike", "boon", "counter"]
    cost: int
    damage: int
    health: int
    draw: int

    def in_hand(self, face_down: bool) -> kibitz.Card:
        numbers = {"mana": self.cost, "damage": self.damage, "health": self.health}
        lines = [f"{n} {name}" for name, n in (numbers | {"drawn": self.draw}).items() if n]
        return kibitz.Card(
            self.name,
            note="\n".join([self.kind, *lines]),
            colour=COLOURS.get(self.faction),
            face_down=face_down,
            move=f"play {self.name}",
        )

    def in_play(self, creature: "Creature") -> kibitz.Card:
        return kibitz.Card(
            f"{self.name} #{creature.id}",
            note=f"{self.damage} damage\n{creature.health} health",
            colour=COLOURS.get(self.faction),
            move=f"#{creature.id}",
        )


@dataclass
class Creature:
    id: int
    card: str
    health: int


@dataclass
class Side:
    faction: str
    life: int
    deck: list[str]
    hand: list[str] = field(default_factory=list)
    creatures: list[Creature] = field(default_factory=list)
    mana: int = 0

    def copy(self) -> "Side":
        creatures = [Creature(each.id, each.card, each.health) for each in self.creatures]
        return Side(self.faction, self.life, self.deck[:], self.hand[:], creatures, self.mana)


class Move(NamedTuple):
    verb: Literal["play", "resolve", "end"]
    card: str = ""
    target: int | None = None  # a creature's id


@dataclass
class Arena:
    sides: list[Side]
    turns: int = 0
    summoned: int = 0
    spell: Move | None = None  # cast, and waiting to resolve

    @property
    def active(self) -> int:
        return self.turns % 2
