"""Race: walk one square, or gamble on a die that may send you back. First to the end wins.

This is a flat game: its state is numbers and fixed-size arrays, and its actions are integers, so
Kibitz can compile it. Change it into your own, and run `kibitz check` on it as you go.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import kibitz

WALK, GAMBLE = 0, 1
MOST_PLAYERS = 4


@dataclass
class Track:
    """The state. Every field needs a default."""

    squares: list[int] = kibitz.array(MOST_PLAYERS)
    turn: int = 0


@dataclass(frozen=True)
class Race(kibitz.FlatGame[Track]):
    # Each field is a rule number, which you can change for one run: --set length=30
    length: int = 20
    setback: int = 3
    players: int = 2

    hidden = False  # there are no secrets

    def reset(self, state: Track, rng: kibitz.Rng) -> None:
        """Turn a blank state into the first one. All chance must come from `rng`."""
        state.turn = rng.randrange(self.players)

    def actions(self, state: Track, player: int) -> Iterator[int]:
        """Yield what this player may do now. Every player is asked."""
        if player == state.turn:
            yield WALK
            yield GAMBLE

    def apply(self, state: Track, player: int, action: int, rng: kibitz.Rng) -> Track:
        """Carry out one action, and return the state."""
        step = 1
        if action == GAMBLE:
            die = rng.randint(1, 6)
            step = die if die > 2 else -self.setback
        state.squares[player] = max(0, state.squares[player] + step)
        state.turn = (player + 1) % self.players
        return state

    def outcome(self, state: Track) -> list[float] | None:
        """None while the game goes on, then a score for each seat: 1 to win, 0 to lose."""
        if max(state.squares) < self.length:
            return None
        return [float(state.squares[seat] >= self.length) for seat in range(self.players)]

    def describe(self, state: Track, player: int, action: int) -> str:
        """Optional: an action's text. It is never compiled, so any Python will do."""
        return "walk" if action == WALK else "gamble"
