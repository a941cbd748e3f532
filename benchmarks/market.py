"""A game that can have any number of cards and of actions a state."""

from dataclasses import dataclass

import kibitz


@dataclass
class Purses:
    points: list[int]
    offer: int
    """The first card on offer. The others follow it in the table."""
    turn: int = 0


@dataclass(frozen=True)
class Market(kibitz.Game[Purses, int]):
    """Each turn a player takes one of the cards on offer, and scores its worth plus a die."""

    cards: int = 100
    on_offer: int = 5
    turns: int = 20
    bonus: int = 0
    """What card 0 scores on top."""

    players, hidden = 2, False

    def setup(self, rng):
        return Purses([0, 0], rng.randrange(self.cards))

    def actions(self, state, player):
        return range(state.offer, state.offer + self.on_offer) if player == state.turn % 2 else []

    def apply(self, state, player, action, rng):
        state.points[player] += self.worth(action) + rng.randrange(6)
        state.offer, state.turn = rng.randrange(self.cards), state.turn + 1
        return state

    def worth(self, action):
        card = action % self.cards
        return card % 3 + self.bonus * (card == 0)

    def outcome(self, state):
        if state.turn < self.turns:
            return None
        first, second = state.points
        return [0.5, 0.5] if first == second else [float(first > second), float(second > first)]

    def copy(self, state):
        return Purses(state.points.copy(), state.offer, state.turn)

    def features(self, state, player):
        return {"points": state.points[player]}

    def describe(self, state, player, action):
        return f"take {action % self.cards}"

    def tags(self, state, player, action):
        return [f"card:{action % self.cards}"]

    def catalog(self):
        return [f"card:{number}" for number in range(self.cards)]


class Shopper(kibitz.Bot):
    """Takes one of the best cards on offer."""

    def choose(self, game, state, player, actions, rng):
        return max(actions, key=lambda action: game.worth(action) + rng.random())
