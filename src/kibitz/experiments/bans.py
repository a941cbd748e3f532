"""Games in which a side may not use some tags, as kernels.

A seat first chooses as it always would, and chooses again from a spare stream only if that choice
is banned. So a game with a ban is the same as the free game on its seed until the ban bites, and
need not be played at all if the free game never used the tag.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Self

from kibitz.arena.loop import ENDLESS, FINISHED, SOFTLOCK, Bout
from kibitz.rules.game import WAIT
from kibitz.rules.rng import FIRST_BOT, Rng, mix
from kibitz.rules.slots import PerTag, Slots, require_state
from kibitz.search.engine import SLICE
from kibitz.search.judging import Judge
from kibitz.search.ticks import OVER, STUCK, RandomSeats, open_tick

MOST_TAGS = 4096
UNMET = MOST_TAGS - 1
"""The place of an arm's tag until that is met."""

UNIT = 4096
"""Scores are summed as whole multiples of 1/UNIT."""

EVERY_ROOT = 1024
"""An arm is tried on so many roots out of this many."""

SCREEN_ODDS = 3
"""A screening game bans one in this many of the tags that each side picks."""

ROW, _ROWS = 6, 4096
MEASURES = 3
"""An arm that bans one tag has one measure. One that bans two has their synergy, the first's
effect without the second, and the second's without the first."""

_OPEN, _ALLOWED, _BANNED = range(3)
_FREE, _SCREENING = -1, -2
_FIRST, _SECOND, _BOTH = 1, 2, 3


@dataclass
class Trial:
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
    """By cell, as are the next three."""
    taken: list[int]
    uses: list[int]
    """In the free game, as is `chances`: how often a random choice would have used it."""
    chances: list[float]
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
    """The side that has bans, or `_FREE`, or `_SCREENING` for all."""
    decisions: int = 0
    actions: int = 0
    games: int = 0

    @classmethod
    def of(cls, players: int, shares: list[int]) -> Self:
        """A trial with an arm for each share."""
        arms = len(shares)
        sizes = {"banned": 2 * arms + 1, "twins": _BOTH + 1, "sums": MEASURES * ROW}
        sizes |= dict.fromkeys(("screened", "offers", "offered_at", "listed"), MOST_TAGS)
        sizes |= dict.fromkeys(("status", "taken", "uses", "chances"), players * MOST_TAGS)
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
        if action != WAIT:
            for tag in rules.tags(state, seat, action):
                place = self.place_of(tag)
                cell = self.judge.sides[seat] * MOST_TAGS + place
                if toss and self.status[cell] == _OPEN and self.screened[place]:
                    self.status[cell] = _ALLOWED if self.coins._below(SCREEN_ODDS) else _BANNED
                if self.status[cell] == _BANNED:
                    found = True
        return found

    def count_taken(self, rules: Slots, state: Any, seat: int, action: Any, options: int) -> None:
        """Count an action's tags. A free game's use counts only if the seat had another way."""
        if action != WAIT:
            for tag in rules.tags(state, seat, action):
                place = self.place_of(tag)
                cell = self.judge.sides[seat] * MOST_TAGS + place
                if self.watched != _FREE:
                    self.taken[cell] += 1
                elif self.offers[place] < options:
                    self.uses[cell] += 1

    def count_offers(self, rules: Slots, state: Any, seat: int, options: Sequence[Any]) -> None:
        """Note the tags that a decision of the free game offers and does not force."""
        self.decisions += 1
        count = 0
        for action in options:
            if action != WAIT:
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
                self.chances[cell] += self.offers[place] / len(options)

    def clear(self, players: int) -> None:
        """Forget the last root."""
        for side in range(players):
            for cell in range(side * MOST_TAGS, side * MOST_TAGS + self.known + 1):
                self.status[cell], self.uses[cell], self.chances[cell] = _OPEN, 0, 0.0

    def add(self, measure: int, offered: bool, gain: int, uses: int, chances: float) -> None:
        """Add one side's part to a measure of the arm in hand."""
        at = measure * ROW
        self.sums[at + 1] += 1 if offered else 0
        self.sums[at + 2] += gain
        self.sums[at + 3] += uses
        self.sums[at + 4] += int(chances * UNIT)


@dataclass
class Players:
    """Random seats. Interpreted, a subclass may seat bots, start from deals and keep a trail."""

    seats: RandomSeats
    spare: RandomSeats

    def begin(self, rules: Slots, bout: Bout, root: int) -> Any:
        """The first state, once the streams are seeded."""
        return rules.setup(bout.chance)

    def pick(self, state: Any, seat: int, options: Sequence[Any]) -> Any:
        """What the seat would do with no ban."""
        return self.seats.pick(state, seat, options)

    def pick_again(
        self, rules: Slots, trial: Trial, state: Any, seat: int, options: Sequence[Any], left: int
    ) -> Any:
        """One of the `left` options that are not banned."""
        wanted = self.spare.streams[seat]._below(left) if left > 1 else 0
        for action in options:
            if not trial.forbids(rules, state, seat, action, False):
                if wanted == 0:
                    return action
                wanted -= 1
        return options[0]

    def note(self, seat: int, action: Any, joint: bool) -> None:
        """An action is about to be applied."""


def _choose(
    rules: Slots, players: Players, trial: Trial, state: Any, seat: int, options: Sequence[Any]
) -> Any:
    action = players.pick(state, seat, options)
    if len(options) == 1:
        return action
    screening = trial.watched == _SCREENING
    if trial.watched == _FREE:
        trial.count_offers(rules, state, seat, options)
    elif screening or trial.watched == trial.judge.sides[seat]:
        while trial.forbids(rules, state, seat, action, screening):
            left = 0
            for option in options:
                left += 0 if trial.forbids(rules, state, seat, option, False) else 1
            if left == 0:  # a ban that leaves no action is lifted
                break
            action = players.pick_again(rules, trial, state, seat, options, left)
    else:
        return action
    if not screening:
        trial.count_taken(rules, state, seat, action, len(options))
    return action


def _play(rules: Slots, bout: Bout, players: Players, trial: Trial, first_seed: int) -> int:
    """Play the root's game with the bans in force, and return how it ended."""
    tick, seats = bout.tick, rules.players
    bout.begin(first_seed + trial.root, seats, players.seats)
    for seat in range(seats):
        players.spare.streams[seat]._seed_beside(bout.chance, FIRST_BOT + seats + seat)
    trial.coins._seed_beside(bout.chance, FIRST_BOT + 2 * seats)
    state = players.begin(rules, bout, trial.root)
    trial.judge.see_teams(rules, state)
    count = open_tick(rules, tick, state)
    while count > 0 and bout.length < bout.max_actions:
        acting = 0
        for index in range(count):
            seat = tick.seats[index]
            action = _choose(rules, players, trial, state, seat, tick.offers[seat])
            if action != WAIT:
                tick.seats[acting], tick.picks[acting] = seat, action
                acting += 1
                if not tick.together:
                    break
        for index in range(acting):
            players.note(tick.seats[index], tick.picks[index], index > 0)
            state = rules.apply(state, tick.seats[index], tick.picks[index], bout.chance)
            require_state(state, "apply")
        bout.length += acting
        count = open_tick(rules, tick, state)
    trial.games, trial.actions = trial.games + 1, trial.actions + bout.length + 1
    scores = rules.outcome(state) if count == OVER else rules.stalled(state)
    if scores is None:
        return SOFTLOCK if count == STUCK else ENDLESS
    for seat in range(seats):
        trial.scores[seat] = int(trial.judge.result(seats, scores, seat) * UNIT + 0.5)
    return FINISHED


def _write_coins(trial: Trial, players: int) -> None:
    """A row for each coin of a screening game: root and side, place, whether banned, and score."""
    for side in range(players):
        for place in range(1, trial.known + 1):
            status, at = trial.status[side * MOST_TAGS + place], trial.filled
            if status != _OPEN:
                trial.rows[at], trial.rows[at + 1] = trial.root * players + side, place
                trial.rows[at + 2] = 1 if status == _BANNED else 0
                trial.rows[at + 3] = trial.scores[side]
                trial.filled += ROW


def _try_side(
    rules: Slots, bout: Bout, players: Players, trial: Trial, first_seed: int, arm: int
) -> int:
    """Play the watched side's twins of the free game for one arm, and add what they show."""
    side, twins = trial.watched, trial.twins
    first = side * MOST_TAGS + trial.banned[2 * arm]
    second = side * MOST_TAGS + trial.banned[2 * arm + 1]
    is_pair, free = trial.banned[2 * arm + 1] != 0, trial.free_scores[side]
    first_alone, second_alone = trial.uses[first], trial.uses[second]  # uses, without the other
    for bans in range(_FIRST, (_BOTH if is_pair else _FIRST) + 1):
        if bans != _BOTH and trial.uses[first if bans == _FIRST else second] == 0:
            twins[bans] = free
        elif bans == _BOTH and (first_alone == 0 or second_alone == 0):
            twins[bans] = twins[_SECOND if first_alone == 0 else _FIRST]
        else:
            trial.status[first] = _BANNED if bans & _FIRST else _OPEN
            trial.status[second] = _BANNED if bans & _SECOND else _OPEN
            trial.taken[first], trial.taken[second] = 0, 0
            ending = _play(rules, bout, players, trial, first_seed)
            trial.status[first], trial.status[second] = _OPEN, _OPEN
            if ending != FINISHED:
                return ending
            twins[bans] = trial.scores[side]
            first_alone = trial.taken[first] if bans == _SECOND else first_alone
            second_alone = trial.taken[second] if bans == _FIRST else second_alone
    had_first, had_second = trial.chances[first] > 0, trial.chances[second] > 0
    if is_pair:
        synergy = free - twins[_FIRST] - twins[_SECOND] + twins[_BOTH]
        trial.add(0, had_first and had_second, synergy, 0, 0.0)
        trial.add(1, had_first, twins[_SECOND] - twins[_BOTH], first_alone, 0.0)
        trial.add(2, had_second, twins[_FIRST] - twins[_BOTH], second_alone, 0.0)
    else:
        trial.add(0, had_first, free - twins[_FIRST], trial.uses[first], trial.chances[first])
    return FINISHED


def _try_arm(
    rules: Slots, bout: Bout, players: Players, trial: Trial, first_seed: int, arm: int
) -> int:
    """A row for each measure: its number, sides offered, gain, uses, chances, twins unfinished."""
    for index in range(MEASURES * ROW):
        trial.sums[index] = 0
    for side in range(rules.players):
        if trial.judge.sides[side] == side:
            trial.watched = side
            ending = _try_side(rules, bout, players, trial, first_seed, arm)
            if ending == SOFTLOCK:
                return ending
            for measure in range(MEASURES if ending == ENDLESS else 0):
                trial.sums[measure * ROW + 5] += 1
    for measure in range(MEASURES):
        at = measure * ROW
        if trial.sums[at + 1] or trial.sums[at + 2] or trial.sums[at + 5]:
            trial.sums[at] = arm * MEASURES + measure
            for index in range(ROW):
                trial.rows[trial.filled + index] = trial.sums[at + index]
            trial.filled += ROW
    return FINISHED


def play_roots(
    rules: Slots, bout: Bout, players: Players, trial: Trial, first_seed: int, stop: int
) -> int:
    """Play a slice of roots from `trial.root` on.

    It stops at a root that gets stuck, or that meets a new tag: the caller then says what the tag
    is to the arms and the screen, and the root is played again.
    """
    trial.actions, trial.filled, trial.kept = 0, 0, 0
    while trial.root < stop and trial.actions < SLICE and trial.filled < trial.room:
        known, trial.games = trial.known, 0
        trial.clear(rules.players)
        trial.watched = _FREE if trial.arms else _SCREENING
        ending = _play(rules, bout, players, trial, first_seed)
        if ending == FINISHED and trial.arms == 0:
            _write_coins(trial, rules.players)
        sides, total = 0, 0
        for seat in range(rules.players if ending == FINISHED else 0):
            trial.free_scores[seat] = trial.scores[seat]
            if trial.judge.sides[seat] == seat:
                sides, total = sides + 1, total + trial.scores[seat]
        for arm in range(trial.arms):
            due = mix(mix(trial.root) + arm) % EVERY_ROOT < trial.shares[arm]
            if due and ending == FINISHED:
                ending = _try_arm(rules, bout, players, trial, first_seed, arm)
        if trial.known != known or ending == SOFTLOCK:
            return FINISHED if trial.known != known else SOFTLOCK
        trial.kept, trial.kept_games = trial.filled, trial.kept_games + trial.games
        trial.kept_sides, trial.kept_scores = trial.kept_sides + sides, trial.kept_scores + total
        trial.kept_squares += total * total
        trial.root += 1
    return FINISHED
