"""Which bot sits in which seat."""

from collections.abc import Iterable
from typing import Any, Self

from kibitz.bots.personality import Personality
from kibitz.game.data import Model
from kibitz.runs.sources import Pickled, name_of, source_of


class Entrant(Model, frozen=True, tag=True):
    """A personality that has no file, as self-play makes them."""

    personality: Personality
    skill: float | None = None


class Branching(Model, frozen=True):
    """How testers explore a root game: for how many ticks, and with how many states kept."""

    ticks: int
    frontier: int


class Lineup(Model, frozen=True):
    """Bots that take turns in the seats. With `branching`, they are testers."""

    players: list[str | Pickled | Entrant]
    names: list[str]
    sides: list[int] | None = None
    """Each seat's side, if the players take turns by sides and not by seats."""
    branching: Branching | None = None

    @classmethod
    def of(cls, players: Iterable[Any], **fields: Any) -> Self:
        """The lineup of these BOT arguments."""
        players = [*players]
        return cls([*map(source_of, players)], [*map(name_of, players)], **fields)

    @property
    def who(self) -> str:
        """Such as "mcts and random"."""
        return " and ".join(dict.fromkeys(self.names))

    @property
    def title(self) -> str:
        """Such as "random play"."""
        return f"exploration by {self.who}" if self.branching else f"{self.who} play"

    def seated(self, game: Any, seats: int, deals: int) -> list[Any]:
        """The index of each seat's player, for a game's number or an array of them."""
        sides = self.sides or range(seats)
        players = rotation(game, max(sides) + 1, len(self.players), deals)
        return [players[side] for side in sides]


RANDOM = Lineup(["random"], ["random"])


def rotation(game: Any, seats: int, players: int, deals: int) -> list[Any]:
    """Who takes each seat in a game.

    A table of players turns through every seat before the next table sits down, so that no seat
    has easier neighbours than another. Each deal in turn meets every table.
    """
    turn = game // deals + game % deals
    return [((seat + turn) % seats + turn // seats) % players for seat in range(seats)]
