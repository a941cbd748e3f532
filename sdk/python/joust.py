"""Joust: spend energy on cards from a hidden hand, and unhorse the other knight.

This is the twin of each SDK's example. For the same seeds, all four play the same games.
"""

from dataclasses import dataclass, field

import kibitz


@dataclass(frozen=True)
class Card:
    cost: int
    damage: int = 0
    die: int = 0
    """A roll of a die with this many sides is added to the damage."""
    armor: int = 0


@dataclass
class Knight:
    health: int
    hand: list[str]
    armor: int
    energy: int = 2


@dataclass
class Table:
    knights: list[Knight]
    deck: list[str]
    turn: int = 0


def _cards() -> dict[str, Card]:
    return {
        "Jab": Card(cost=1, damage=2),
        "Charge": Card(cost=4, damage=7),
        "Gamble": Card(cost=2, die=6),
        "Guard": Card(cost=1, armor=3),
    }


@dataclass(frozen=True)
class Joust(kibitz.Game[Table, str]):
    health: int = 14
    turns: int = 40
    cards: dict[str, Card] = field(default_factory=_cards)

    def setup(self, rng: kibitz.Rng) -> Table:
        deck = [name for name in self.cards for _ in range(5)]
        rng.shuffle(deck)
        # The second knight starts with armor, to make up for going second.
        knights = [
            Knight(self.health, [deck.pop() for _ in range(3)], armor=seat) for seat in (0, 1)
        ]
        return Table(knights, deck)

    def actions(self, state: Table, player: int) -> list[str]:
        if player != state.turn % 2:
            return []
        knight = state.knights[player]
        held = dict.fromkeys(knight.hand)
        return ["rest", *(name for name in held if self.cards[name].cost <= knight.energy)]

    def apply(self, state: Table, player: int, action: str, rng: kibitz.Rng) -> Table:
        knight, rival = state.knights[player], state.knights[1 - player]
        state.turn += 1
        if action == "rest":
            knight.energy += 3
            return state
        card = self.cards[action]
        damage = card.damage + (rng.randint(1, card.die) if card.die > 0 else 0)
        blocked = min(damage, rival.armor)
        rival.armor -= blocked
        rival.health -= damage - blocked
        knight.armor += card.armor
        knight.energy -= card.cost
        knight.hand[knight.hand.index(action)] = state.deck.pop()
        state.deck.insert(0, action)
        return state

    def outcome(self, state: Table) -> list[float] | None:
        first, second = (knight.health for knight in state.knights)
        if min(first, second) > 0 and state.turn < self.turns:
            return None
        return [0.5, 0.5] if first == second else [float(first > second), float(second > first)]

    def redeal(self, state: Table, player: int, rng: kibitz.Rng) -> Table:
        kibitz.shuffle_together([state.knights[1 - player].hand, state.deck], rng)
        return state

    def tags(self, state: Table, player: int, action: str) -> list[str]:
        return [] if action == "rest" else [f"card:{action}"]

    def catalog(self) -> list[str]:
        return [f"card:{name}" for name in self.cards]

    def features(self, state: Table, player: int) -> dict[str, float]:
        knight = state.knights[player]
        return {"health": knight.health, "armor": knight.armor, "energy": knight.energy}

    def progress(self, state: Table) -> float:
        return state.turn / self.turns

    def show(self, state: Table, player: int) -> str:
        own, rival = (
            f"{knight.health} health, {knight.armor} armor, {knight.energy} energy"
            for knight in (state.knights[player], state.knights[1 - player])
        )
        return f"You: {own}. Rival: {rival}. Hand: {', '.join(state.knights[player].hand)}."
