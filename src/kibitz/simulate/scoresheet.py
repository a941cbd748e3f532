"""What the game loop writes down as it plays. These are workspaces, so they also compile."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Self

from kibitz.game.slots import PerTag


def _per_tag() -> PerTag:
    return defaultdict(int)


def columns(players: int) -> dict[str, int]:
    """The lists of a scoresheet, and how many cells a row has in each."""
    return {"roots": 1, "weights": 1, "lengths": 1, "scores": players, "roles": players}


@dataclass
class TagCounts:
    """How often each tag came up, and in how many root games."""

    times: PerTag = field(default_factory=_per_tag)
    games: PerTag = field(default_factory=_per_tag)
    last_game: PerTag = field(default_factory=_per_tag)
    last_decision: PerTag = field(default_factory=_per_tag)

    def note(self, tags: Iterable[Any], game: int, decision: int) -> None:
        """Count the tags. Within one `decision`, unless that is 0, a tag counts once."""
        for tag in tags:
            if decision == 0 or self.last_decision[tag] != decision:
                self.last_decision[tag] = decision
                self.times[tag] += 1
                if self.last_game[tag] != game + 1:
                    self.last_game[tag] = game + 1
                    self.games[tag] += 1


@dataclass
class Scoresheet:
    """A row for each ending, and counts of tags. A root game that branches has many rows."""

    roots: list[int]
    weights: list[float]
    lengths: list[int]
    scores: list[float]
    """One for each seat in each row. `roles` is laid out the same way."""
    roles: list[Any]
    offered: TagCounts = field(default_factory=TagCounts)
    used: TagCounts = field(default_factory=TagCounts)
    happened: TagCounts = field(default_factory=TagCounts)
    rows: int = 0
    game: int = 0
    """The number of the root game in play."""
    decisions: int = 0

    @classmethod
    def of(cls, rows: int, players: int) -> Self:
        """An empty scoresheet with room for this many rows."""
        lists: Any = {name: [0] * width * rows for name, width in columns(players).items()}
        return cls(**lists)

    def make_room(self, players: int) -> None:
        """Interpreted only: see that one more row fits."""
        if self.rows == len(self.roots):
            for name, width in columns(players).items():
                getattr(self, name).extend([0] * width * (self.rows + 1))

    def last_scores(self, players: int) -> list[float]:
        """The scores in the latest row."""
        return self.scores[(self.rows - 1) * players : self.rows * players]
