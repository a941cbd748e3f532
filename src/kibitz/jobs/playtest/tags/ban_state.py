"""What the kernels in `ban_kernel.py` work on: which tags are banned, and what was counted."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Self

from kibitz.game.contract import WAIT
from kibitz.game.rng import Rng
from kibitz.game.slots import PerTag, Slots
from kibitz.search.judging import Judge

MOST_TAGS = 4096
UNSEEN = MOST_TAGS - 1
"""The id of a tag that is to be banned, until a game offers it."""

SCREEN_ODDS = 3
"""A screening game bans one in this many of the tags that each side picks."""

UNDECIDED, ALLOWED, BANNED = range(3)
NOBODY, EVERYBODY = -1, -2

ROW, _ROWS = 9, 4096
OFFERS, GAIN, USES, CHANCES, LOST, LIFTED, SCORE, LATENESS = range(1, ROW)
"""The cells of a measure's row, after its number. Each is a sum over one game's sides."""


@dataclass
class BanState:
    """A tag gets an id when it is first seen. Each side has a cell for each id."""

    judge: Judge
    screen_rng: Rng
    first_seed: int
    ban_count: int
    """With no bans to try, the games are screening games."""
    ban_ids: list[int]
    """Two ids for each ban. The second is 0 unless it bans a pair."""
    frequencies: list[int]
    screened: list[int]
    """By id: whether a screening game may ban it."""
    offers: list[int]
    """By id: how many actions had it, in the decision `offered_at`."""
    offered_at: list[int]
    offered_ids: list[int]
    status: list[int]
    """By cell, as are the next four."""
    banned_uses: list[int]
    uses: list[int]
    """In the game with no ban, as is `chances`: how often a random choice would have used it."""
    chances: list[float]
    first_offers: list[int]
    """How many actions came before it was first offered."""
    scores: list[int]
    """By seat: its side's score in the latest game. `free_scores` are those with no ban."""
    free_scores: list[int]
    rows: list[int]
    """The results. The first `filled` cells are written, and the first `kept` are final."""
    room: int
    filled: int = 0
    kept: int = 0
    ids: PerTag = field(default_factory=lambda: defaultdict(int))
    tag_count: int = 0
    number: int = 0
    """Of the game in play."""
    side: int = 0
    """The side that has bans, or `NOBODY` or `EVERYBODY`."""
    wait_has_tags: bool = False
    ending: int = 0
    length: int = 0
    decisions: int = 0
    actions: int = 0
    plays: int = 0
    """How often the game in play has been played, with and without bans."""

    @classmethod
    def of(cls, players: int, first_seed: int, frequencies: list[int]) -> Self:
        """The state for one ban at each of these frequencies."""
        count, cells = len(frequencies), players * MOST_TAGS
        sizes = {"ban_ids": 2 * count + 1, "rows": ROW * (_ROWS + max(cells, 3 * count))}
        sizes |= dict.fromkeys(("screened", "offers", "offered_at", "offered_ids"), MOST_TAGS)
        sizes |= dict.fromkeys(("status", "banned_uses", "uses", "chances", "first_offers"), cells)
        sizes |= dict.fromkeys(("scores", "free_scores"), players)
        lists: Any = {name: [0] * size for name, size in sizes.items()}
        lists["frequencies"] = [*frequencies, 0]  # a compiled list cannot be empty
        judge = Judge([*range(players)], [0.0] * players)
        return cls(judge, Rng(), first_seed, count, room=ROW * _ROWS, **lists)

    def id_of(self, tag: Any) -> int:
        """The tag's id. Past `MOST_TAGS` it is 0, which nothing bans."""
        if self.ids[tag] == 0 and self.tag_count + 1 < UNSEEN:
            self.tag_count += 1
            self.ids[tag] = self.tag_count
        return self.ids[tag]

    def forbids(self, rules: Slots, state: Any, seat: int, action: Any, screens: bool) -> bool:
        """Whether the action has a banned tag. With `screens`, chance settles undecided ones."""
        found = False
        if self.wait_has_tags or action != WAIT:
            for tag in rules.tags(state, seat, action):
                tag_id = self.id_of(tag)
                cell = self.judge.sides[seat] * MOST_TAGS + tag_id
                if screens and self.status[cell] == UNDECIDED and self.screened[tag_id]:
                    self.status[cell] = ALLOWED if self.screen_rng._below(SCREEN_ODDS) else BANNED
                if self.status[cell] == BANNED:
                    found = True
        return found

    def count_use(self, rules: Slots, state: Any, seat: int, action: Any, options: int) -> None:
        """Count an action's tags. With no ban, a use counts only if the seat had another way."""
        if self.wait_has_tags or action != WAIT:
            for tag in rules.tags(state, seat, action):
                tag_id = self.id_of(tag)
                cell = self.judge.sides[seat] * MOST_TAGS + tag_id
                if self.side != NOBODY:
                    self.banned_uses[cell] += 1
                elif self.offers[tag_id] < options:
                    self.uses[cell] += 1

    def count_offers(self, rules: Slots, state: Any, seat: int, options: Sequence[Any]) -> None:
        """Note the tags that a decision offers and does not force."""
        self.decisions += 1
        count = 0
        for action in options:
            if self.wait_has_tags or action != WAIT:
                for tag in rules.tags(state, seat, action):
                    tag_id = self.id_of(tag)
                    if self.offered_at[tag_id] != self.decisions:
                        self.offered_at[tag_id], self.offers[tag_id] = self.decisions, 0
                        self.offered_ids[count] = tag_id
                        count += 1
                    self.offers[tag_id] += 1
        for index in range(count):
            tag_id = self.offered_ids[index]
            if self.offers[tag_id] < len(options):
                cell = self.judge.sides[seat] * MOST_TAGS + tag_id
                if self.chances[cell] == 0:
                    self.first_offers[cell] = self.length
                self.chances[cell] += self.offers[tag_id] / len(options)

    def clear(self, players: int) -> None:
        """Forget the last game."""
        self.plays = 0
        for side in range(players):
            for cell in range(side * MOST_TAGS, side * MOST_TAGS + self.tag_count + 1):
                self.status[cell], self.uses[cell], self.chances[cell] = UNDECIDED, 0, 0.0

    def write_row(self, first: int, second: int, third: int, fourth: int) -> None:
        """Add a row that starts with these cells, and has 0 in the rest."""
        at, rows = self.filled, self.rows
        rows[at], rows[at + 1], rows[at + 2], rows[at + 3] = first, second, third, fourth
        for index in range(at + 4, at + ROW):
            rows[index] = 0
        self.filled += ROW

    def add_to_row(self, at: int, offered: bool, gain: int, uses: int) -> None:
        """Add one side's part to the row of a measure."""
        self.rows[at + OFFERS] += 1 if offered else 0
        self.rows[at + GAIN] += gain
        self.rows[at + USES] += uses
