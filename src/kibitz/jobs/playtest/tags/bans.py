"""Games in which a side may not use some tags, as kernels.

A seat first chooses as it always would, and chooses again from a spare stream only if that choice
is banned. So a game with a ban is the same as the free game on its seed until the ban bites, and
need not be played at all if the free game never used the tag.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from kibitz.backends.kernels import SLICE
from kibitz.game.contract import WAIT
from kibitz.game.rng import FIRST_BOT, mix
from kibitz.game.slots import Slots, require_state
from kibitz.jobs.playtest.tags.workspace import (
    BANNED,
    BOTH,
    EVERY_ROOT,
    FIRST,
    FREE,
    GAIN,
    LOST,
    MEASURES,
    MOST_TAGS,
    OFFERS,
    OPEN,
    ROW,
    SCREENING,
    SECOND,
    UNIT,
    Bans,
)
from kibitz.search.ticks import OVER, STUCK, RandomSeats, open_tick
from kibitz.simulate.loop import ENDLESS, FINISHED, SOFTLOCK, Episode


@dataclass
class Players:
    """Random seats. Interpreted, a subclass may seat bots, start from deals and keep a trail."""

    seats: RandomSeats
    spare: RandomSeats

    def begin(self, rules: Slots, episode: Episode, root: int) -> Any:
        """The first state, once the streams are seeded."""
        return rules.setup(episode.chance)

    def pick(self, state: Any, seat: int, options: Sequence[Any]) -> Any:
        """What the seat would do with no ban."""
        return self.seats.pick(state, seat, options)

    def pick_again(
        self, rules: Slots, bans: Bans, state: Any, seat: int, options: Sequence[Any], left: int
    ) -> Any:
        """One of the `left` options that are not banned."""
        wanted = self.spare.streams[seat]._below(left) if left > 1 else 0
        for action in options:
            if not bans.forbids(rules, state, seat, action, False):
                if wanted == 0:
                    return action
                wanted -= 1
        return options[0]

    def note(self, seat: int, action: Any, joint: bool) -> None:
        """An action is about to be applied."""


def _choose(
    rules: Slots, players: Players, bans: Bans, state: Any, seat: int, options: Sequence[Any]
) -> Any:
    action = players.pick(state, seat, options)
    if len(options) == 1:
        if bans.watched == bans.judge.sides[seat]:
            bans.count_taken(rules, state, seat, action, 1)
        return action
    screening = bans.watched == SCREENING
    if bans.watched == FREE:
        bans.count_offers(rules, state, seat, options)
    elif screening or bans.watched == bans.judge.sides[seat]:
        while bans.forbids(rules, state, seat, action, screening):
            left = 0
            for option in options:
                left += 0 if bans.forbids(rules, state, seat, option, False) else 1
            if left == 0:  # a ban that leaves no action is lifted
                break
            action = players.pick_again(rules, bans, state, seat, options, left)
    else:
        return action
    if not screening:
        bans.count_taken(rules, state, seat, action, len(options))
    return action


def _play(rules: Slots, episode: Episode, players: Players, bans: Bans, first_seed: int) -> int:
    """Play the root's game with the bans in force, and return how it ended."""
    tick, seats = episode.tick, rules.players
    episode.begin(first_seed + bans.root, seats, players.seats)
    for seat in range(seats):
        players.spare.streams[seat]._seed_beside(episode.chance, FIRST_BOT + seats + seat)
    bans.coins._seed_beside(episode.chance, FIRST_BOT + 2 * seats)
    state = players.begin(rules, episode, bans.root)
    bans.judge.see_teams(rules, state)
    count = open_tick(rules, tick, state)
    while count > 0 and episode.length < episode.max_actions:
        acting, bans.length = 0, episode.length
        for index in range(count):
            seat = tick.seats[index]
            action = _choose(rules, players, bans, state, seat, tick.offers[seat])
            if action != WAIT:
                tick.seats[acting], tick.picks[acting] = seat, action
                acting += 1
                if not tick.together:
                    break
        for index in range(acting):
            players.note(tick.seats[index], tick.picks[index], index > 0)
            state = rules.apply(state, tick.seats[index], tick.picks[index], episode.chance)
            require_state(state, "apply")
        episode.length += acting
        count = open_tick(rules, tick, state)
    bans.games, bans.actions = bans.games + 1, bans.actions + episode.length + 1
    scores = rules.outcome(state) if count == OVER else rules.stalled(state)
    if scores is None:
        return SOFTLOCK if count == STUCK else ENDLESS
    for seat in range(seats):
        bans.scores[seat] = int(bans.judge.result(seats, scores, seat) * UNIT + 0.5)
    return FINISHED


def _write_coins(bans: Bans, players: int) -> None:
    """A row for each coin of a screening game: root and side, place, whether banned, and score."""
    for side in range(players):
        for place in range(1, bans.known + 1):
            status, at = bans.status[side * MOST_TAGS + place], bans.filled
            if status != OPEN:
                bans.rows[at], bans.rows[at + 1] = bans.root * players + side, place
                bans.rows[at + 2] = 1 if status == BANNED else 0
                bans.rows[at + 3] = bans.scores[side]
                bans.filled += ROW


def _try_side(
    rules: Slots, episode: Episode, players: Players, bans: Bans, first_seed: int, arm: int
) -> int:
    """Play the watched side's twins of the free game for one arm, and add what they show."""
    side, twins = bans.watched, bans.twins
    first = side * MOST_TAGS + bans.banned[2 * arm]
    second = side * MOST_TAGS + bans.banned[2 * arm + 1]
    is_pair, free = bans.banned[2 * arm + 1] != 0, bans.free_scores[side]
    first_alone, second_alone = bans.uses[first], bans.uses[second]  # uses, without the other
    for twin in range(FIRST, (BOTH if is_pair else FIRST) + 1):
        if twin != BOTH and bans.uses[first if twin == FIRST else second] == 0:
            twins[twin] = free
        elif twin == BOTH and (first_alone == 0 or second_alone == 0):
            twins[twin] = twins[SECOND if first_alone == 0 else FIRST]
        else:
            bans.status[first] = BANNED if twin & FIRST else OPEN
            bans.status[second] = BANNED if twin & SECOND else OPEN
            bans.taken[first], bans.taken[second] = 0, 0
            ending = _play(rules, episode, players, bans, first_seed)
            bans.status[first], bans.status[second] = OPEN, OPEN
            if ending != FINISHED:
                return ending
            twins[twin] = bans.scores[side]
            first_alone = bans.taken[first] if twin == SECOND else first_alone
            second_alone = bans.taken[second] if twin == FIRST else second_alone
    had_first, had_second = bans.chances[first] > 0, bans.chances[second] > 0
    if is_pair:
        synergy = free - twins[FIRST] - twins[SECOND] + twins[BOTH]
        bans.add(0, had_first and had_second, synergy, 0)
        bans.add(1, had_first, twins[SECOND] - twins[BOTH], first_alone)
        bans.add(2, had_second, twins[FIRST] - twins[BOTH], second_alone)
    else:
        bans.add(0, had_first, free - twins[FIRST], bans.uses[first])
        if had_first:
            bans.add_circumstances(first, bans.taken[first] if bans.uses[first] else 0)
    return FINISHED


def _try_arm(
    rules: Slots, episode: Episode, players: Players, bans: Bans, first_seed: int, arm: int
) -> int:
    """Write a row for each of the arm's measures."""
    for index in range(MEASURES * ROW):
        bans.sums[index] = 0
    for side in range(rules.players):
        if bans.judge.sides[side] == side:
            bans.watched = side
            ending = _try_side(rules, episode, players, bans, first_seed, arm)
            if ending == SOFTLOCK:
                return ending
            for measure in range(MEASURES if ending == ENDLESS else 0):
                bans.sums[measure * ROW + LOST] += 1
    for measure in range(MEASURES):
        at = measure * ROW
        if bans.sums[at + OFFERS] or bans.sums[at + GAIN] or bans.sums[at + LOST]:
            bans.sums[at] = arm * MEASURES + measure
            for index in range(ROW):
                bans.rows[bans.filled + index] = bans.sums[at + index]
            bans.filled += ROW
    return FINISHED


def play_roots(
    rules: Slots, episode: Episode, players: Players, bans: Bans, first_seed: int, stop: int
) -> int:
    """Play a slice of roots from `trial.root` on.

    It stops at a root that gets stuck, or that meets a new tag: the caller then says what the tag
    is to the arms and the screen, and the root is played again.
    """
    bans.actions, bans.filled, bans.kept = 0, 0, 0
    while bans.root < stop and bans.actions < SLICE and bans.filled < bans.room:
        known, bans.games = bans.known, 0
        bans.clear(rules.players)
        bans.watched = FREE if bans.arms else SCREENING
        ending = _play(rules, episode, players, bans, first_seed)
        if ending == FINISHED and bans.arms == 0:
            _write_coins(bans, rules.players)
        sides, total, bans.free_length = 0, 0, episode.length
        for seat in range(rules.players if ending == FINISHED else 0):
            bans.free_scores[seat] = bans.scores[seat]
            if bans.judge.sides[seat] == seat:
                sides, total = sides + 1, total + bans.scores[seat]
        for arm in range(bans.arms):
            due = mix(mix(bans.root) + arm) % EVERY_ROOT < bans.shares[arm]
            if due and ending == FINISHED:
                ending = _try_arm(rules, episode, players, bans, first_seed, arm)
        if bans.known != known or ending == SOFTLOCK:
            return FINISHED if bans.known != known else SOFTLOCK
        bans.kept, bans.kept_games = bans.filled, bans.kept_games + bans.games
        bans.kept_sides, bans.kept_scores = bans.kept_sides + sides, bans.kept_scores + total
        bans.kept_squares += total * total
        bans.root += 1
    return FINISHED
