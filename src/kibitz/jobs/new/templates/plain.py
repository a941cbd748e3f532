"""Tricks: each player holds a few cards. Both play one, and the higher card takes the trick.

Change it into your own game, and run `kibitz check` and `kibitz playtest` on it as you go.
"""

from dataclasses import dataclass

import kibitz


@dataclass
class Table:
    """The state: everything that changes during a game."""

    deck: list[int]
    hands: list[list[int]]
    tricks: list[int]
    turn: int
    led: int | None = None


@dataclass(frozen=True)
class Tricks(kibitz.Game[Table, int]):
    # Each field is a rule number, which you can change for one run: --set hand_size=3
    cards: int = 15
    hand_size: int = 5

    players = 2

    def setup(self, rng: kibitz.Rng) -> Table:
        """The first state. All chance must come from `rng`."""
        deck = list(range(1, self.cards + 1))
        rng.shuffle(deck)
        hands = [[deck.pop() for _ in range(self.hand_size)] for _ in range(self.players)]
        return Table(deck, hands, tricks=[0, 0], turn=0)

    def actions(self, state: Table, player: int) -> list[int]:
        """What this player may do now. Every player is asked, so most get an empty list."""
        return sorted(state.hands[player]) if player == state.turn else []

    def apply(self, state: Table, player: int, action: int, rng: kibitz.Rng) -> Table:
        """Carry out one action, and return the state."""
        state.hands[player].remove(action)
        if state.led is None:
            state.led, state.turn = action, 1 - player
        else:
            winner = player if action > state.led else 1 - player
            state.tricks[winner] += 1
            state.led, state.turn = None, winner
        return state

    def outcome(self, state: Table) -> list[float] | None:
        """None while the game goes on, then a score for each seat: 1 to win, 0 to lose."""
        if any(state.hands):
            return None
        if state.tricks[0] == state.tricks[1]:
            return [0.5, 0.5]
        return [float(tricks == max(state.tricks)) for tricks in state.tricks]

    # Those four methods are enough. The rest are optional.

    def redeal(self, state: Table, player: int, rng: kibitz.Rng) -> Table:
        """Mix up what this player cannot see, so that bots cannot cheat."""
        kibitz.shuffle_together([state.hands[1 - player], state.deck], rng)
        return state

    def tags(self, state: Table, player: int, action: int) -> list[str]:
        """Name the content that an action uses, and the playtest will count it."""
        return [f"card:{action}"]

    def catalog(self) -> list[str]:
        """All the content that should come up. The playtest reports any that never does."""
        return [f"card:{card}" for card in range(1, self.cards + 1)]
