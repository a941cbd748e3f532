"""The workspace of the kernels in `bans.py`: which tags are banned, and what was counted."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Self

from kibitz.game.contract import WAIT
from kibitz.game.rng import Rng
from kibitz.game.slots import PerTag, Slots
from kibitz.search.judging import Judge

MOST_TAGS = 4096
UNMET = MOST_TAGS - 1
"""The place of an arm's tag until that is met."""

UNIT = 4096
"""Scores are summed as whole multiples of 1/UNIT."""

EVERY_ROOT = 1024
"""An arm is tried on so many roots out of this many."""

SCREEN_ODDS = 3
"""A screening game bans one in this many of the tags that each side picks."""

ROW, _ROWS = 9, 4096
OFFERS, GAIN, _USES, _CHANCES, LOST, _LIFTED, _SCORE, _LATENESS = range(1, ROW)
"""After its measure's number, a row has sums over sides. `sums.py` says what they are."""

MEASURES = 3
"""An arm that bans one tag has one measure. One that bans two has their synergy, the first's
effect without the second, and the second's without the first."""

OPEN, ALLOWED, BANNED = range(3)
FREE, SCREENING = -1, -2
FIRST, SECOND, BOTH = 1, 2, 3


@dataclass
class Bans:
    """The workspace. Each tag gets a *place* when it is first met, and each side a cell for it."""

    judge: Judge
    coins: Rng
    arms: int
    """How many there are. With none, the roots are screening games."""
    banned: list[int]
    """Two places for each arm, or 0 for no tag."""
    shares: list[int]
    screened: list[int]
    """By place: whether a screening game may ban it."""
    offers: list[int]
    """By place: how many actions of the latest decision had it."""
    offered_at: list[int]
    listed: list[int]
    status: list[int]
    """By cell, as are the next four."""
    taken: list[int]
    uses: list[int]
    """In the free game, as is `chances`: how often a random choice would have used it."""
    chances: list[float]
    first_offers: list[int]
    """How many actions came before."""
    scores: list[int]
    """By seat: its side's score in the latest game, and in `free_scores` the free game's."""
    free_scores: list[int]
    twins: list[int]
    """By which of an arm's tags were banned: the side's score."""
    sums: list[int]
    rows: list[int]
    room: int
    places: PerTag = field(default_factory=lambda: defaultdict(int))
    known: int = 0
    filled: int = 0
    kept: int = 0
    """How many cells of `rows` belong to roots that are done. Their games are `kept_games`."""
    kept_games: int = 0
    kept_sides: int = 0
    """How many sides those roots' first games had. The next two sum their scores, root by root."""
    kept_scores: int = 0
    kept_squares: int = 0
    root: int = 0
    watched: int = 0
    """The side that has bans, or `FREE`, or `SCREENING` for all."""
    tags_waits: bool = False
    """Whether `rules.tags` takes WAIT too, as that of a restriction does."""
    length: int = 0
    """Of the game in hand so far."""
    free_length: int = 0
    decisions: int = 0
    actions: int = 0
    games: int = 0

    @classmethod
    def of(cls, players: int, shares: list[int]) -> Self:
        """A trial with an arm for each share."""
        arms = len(shares)
        sizes = {"banned": 2 * arms + 1, "twins": BOTH + 1, "sums": MEASURES * ROW}
        sizes |= dict.fromkeys(("screened", "offers", "offered_at", "listed"), MOST_TAGS)
        sizes |= dict.fromkeys(
            ("status", "taken", "uses", "chances", "first_offers"), players * MOST_TAGS
        )
        sizes |= dict.fromkeys(("scores", "free_scores"), players)
        sizes["rows"] = ROW * (_ROWS + max(players * MOST_TAGS, MEASURES * arms))
        lists: Any = {name: [0] * size for name, size in sizes.items()}
        judge = Judge([*range(players)], [0.0] * players)
        return cls(judge, Rng(), arms, shares=[*shares, 0], room=ROW * _ROWS, **lists)

    def place_of(self, tag: Any) -> int:
        """The tag's place. Past `MOST_TAGS` it is 0, which nothing bans."""
        if self.places[tag] == 0 and self.known + 1 < UNMET:
            self.known += 1
            self.places[tag] = self.known
        return self.places[tag]

    def forbids(self, rules: Slots, state: Any, seat: int, action: Any, toss: bool) -> bool:
        """Whether the action has a banned tag. With `toss`, a coin settles each that is open."""
        found = False
        if self.tags_waits or action != WAIT:
            for tag in rules.tags(state, seat, action):
                place = self.place_of(tag)
                cell = self.judge.sides[seat] * MOST_TAGS + place
                if toss and self.status[cell] == OPEN and self.screened[place]:
                    self.status[cell] = ALLOWED if self.coins._below(SCREEN_ODDS) else BANNED
                if self.status[cell] == BANNED:
                    found = True
        return found

    def count_taken(self, rules: Slots, state: Any, seat: int, action: Any, options: int) -> None:
        """Count an action's tags. A free game's use counts only if the seat had another way."""
        if self.tags_waits or action != WAIT:
            for tag in rules.tags(state, seat, action):
                place = self.place_of(tag)
                cell = self.judge.sides[seat] * MOST_TAGS + place
                if self.watched != FREE:
                    self.taken[cell] += 1
                elif self.offers[place] < options:
                    self.uses[cell] += 1

    def count_offers(self, rules: Slots, state: Any, seat: int, options: Sequence[Any]) -> None:
        """Note the tags that a decision of the free game offers and does not force."""
        self.decisions += 1
        count = 0
        for action in options:
            if self.tags_waits or action != WAIT:
                for tag in rules.tags(state, seat, action):
                    place = self.place_of(tag)
                    if self.offered_at[place] != self.decisions:
                        self.offered_at[place], self.offers[place] = self.decisions, 0
                        self.listed[count] = place
                        count += 1
                    self.offers[place] += 1
        for index in range(count):
            place = self.listed[index]
            if self.offers[place] < len(options):
                cell = self.judge.sides[seat] * MOST_TAGS + place
                if self.chances[cell] == 0:
                    self.first_offers[cell] = self.length
                self.chances[cell] += self.offers[place] / len(options)

    def clear(self, players: int) -> None:
        """Forget the last root."""
        for side in range(players):
            for cell in range(side * MOST_TAGS, side * MOST_TAGS + self.known + 1):
                self.status[cell], self.uses[cell], self.chances[cell] = OPEN, 0, 0.0

    def add(self, measure: int, offered: bool, gain: int, uses: int) -> None:
        """Add one side's part to a measure of the arm in hand."""
        at = measure * ROW
        self.sums[at + OFFERS] += 1 if offered else 0
        self.sums[at + GAIN] += gain
        self.sums[at + _USES] += uses

    def add_circumstances(self, cell: int, lifted: int) -> None:
        """Add when, and to whom, a lone tag was offered, and how often its ban had to be lifted."""
        self.sums[_CHANCES] += int(self.chances[cell] * UNIT)
        self.sums[_LIFTED] += lifted
        self.sums[_SCORE] += self.free_scores[self.watched]
        self.sums[_LATENESS] += self.first_offers[cell] * UNIT // (self.free_length + 1)
