"""Games whose decks are rule numbers, and whose best decks are known."""

from dataclasses import dataclass

import kibitz

POWER = {"Rock": 3, "Paper": 3, "Blade": 3, "Anvil": 2, "Moth": 0, "Lint": 0, "Twig": 1, "Ash": 0}
BEATS = {"Rock": "Blade", "Paper": "Rock", "Blade": "Paper"}


@dataclass(frozen=True)
class Clash(kibitz.Game):
    """The deck with more power wins, with some luck. A card gains against those it beats."""

    red: str = "Moth+Twig"
    blue: tuple[str, ...] = ("Lint", "Anvil")
    edge: int = 0
    cards = POWER
    hidden = False

    def setup(self, rng):
        decks = self.red.split("+"), self.blue
        assert len(decks[0]) == len(decks[1]) <= 2, "a deck has at most two cards"
        return [self.power(*decks) + 8 * rng.random(), self.power(*decks[::-1]) + 8 * rng.random()]

    def power(self, deck, rival):
        return sum(POWER[card] + self.edge * rival.count(BEATS.get(card)) for card in deck)

    def actions(self, state, player):
        return ["fight", "flee"] * (player == len(state) - 2)

    def apply(self, state, player, action, rng):
        return [*state, action]

    def outcome(self, state):
        if len(state) < 4:
            return None
        powers = [state[seat] - (state[2 + seat] == "flee") for seat in (0, 1)]
        return [float(powers[0] > powers[1]), float(powers[0] < powers[1])]


@dataclass(frozen=True)
class Pack(kibitz.Game):
    """A solo game. A second Rope is as good as the first, but a second Lamp is useless."""

    bag: tuple[str, ...] = ("Fork", "Fork", "Sock")
    gear = ("Fork", "Lamp", "Rope", "Sock", "Map")
    players, hidden = 1, False

    def setup(self, rng):
        worth = (
            0.3 * ("Lamp" in self.bag) + 0.25 * self.bag.count("Rope") + 0.1 * ("Map" in self.bag)
        )
        return [rng.random() < 0.1 + worth]

    def actions(self, state, player):
        return ["go"]

    def apply(self, state, player, action, rng):
        return [*state, action]

    def outcome(self, state):
        return [float(state[0])] if state[1:] else None
