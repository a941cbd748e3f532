"""Games in which a side may not use some tags, as kernels.

A seat first chooses as it always would, and chooses again from a spare stream only if that choice
is banned. So a game with a ban is the same as the free game on its seed until the ban bites, and
need not be played at all if the free game never used the tag.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from kibitz.arena.loop import ENDLESS, FINISHED, SOFTLOCK, Bout
from kibitz.experiments.trials import (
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
    Trial,
)
from kibitz.rules.game import WAIT
from kibitz.rules.rng import FIRST_BOT, mix
from kibitz.rules.slots import Slots, require_state
from kibitz.search.engine import SLICE
from kibitz.search.ticks import OVER, STUCK, RandomSeats, open_tick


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
        if trial.watched == trial.judge.sides[seat]:
            trial.count_taken(rules, state, seat, action, 1)
        return action
    screening = trial.watched == SCREENING
    if trial.watched == FREE:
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
        acting, trial.length = 0, bout.length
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
            if status != OPEN:
                trial.rows[at], trial.rows[at + 1] = trial.root * players + side, place
                trial.rows[at + 2] = 1 if status == BANNED else 0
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
    for bans in range(FIRST, (BOTH if is_pair else FIRST) + 1):
        if bans != BOTH and trial.uses[first if bans == FIRST else second] == 0:
            twins[bans] = free
        elif bans == BOTH and (first_alone == 0 or second_alone == 0):
            twins[bans] = twins[SECOND if first_alone == 0 else FIRST]
        else:
            trial.status[first] = BANNED if bans & FIRST else OPEN
            trial.status[second] = BANNED if bans & SECOND else OPEN
            trial.taken[first], trial.taken[second] = 0, 0
            ending = _play(rules, bout, players, trial, first_seed)
            trial.status[first], trial.status[second] = OPEN, OPEN
            if ending != FINISHED:
                return ending
            twins[bans] = trial.scores[side]
            first_alone = trial.taken[first] if bans == SECOND else first_alone
            second_alone = trial.taken[second] if bans == FIRST else second_alone
    had_first, had_second = trial.chances[first] > 0, trial.chances[second] > 0
    if is_pair:
        synergy = free - twins[FIRST] - twins[SECOND] + twins[BOTH]
        trial.add(0, had_first and had_second, synergy, 0)
        trial.add(1, had_first, twins[SECOND] - twins[BOTH], first_alone)
        trial.add(2, had_second, twins[FIRST] - twins[BOTH], second_alone)
    else:
        trial.add(0, had_first, free - twins[FIRST], trial.uses[first])
        if had_first:
            trial.add_circumstances(first, trial.taken[first] if trial.uses[first] else 0)
    return FINISHED


def _try_arm(
    rules: Slots, bout: Bout, players: Players, trial: Trial, first_seed: int, arm: int
) -> int:
    """Write a row for each of the arm's measures."""
    for index in range(MEASURES * ROW):
        trial.sums[index] = 0
    for side in range(rules.players):
        if trial.judge.sides[side] == side:
            trial.watched = side
            ending = _try_side(rules, bout, players, trial, first_seed, arm)
            if ending == SOFTLOCK:
                return ending
            for measure in range(MEASURES if ending == ENDLESS else 0):
                trial.sums[measure * ROW + LOST] += 1
    for measure in range(MEASURES):
        at = measure * ROW
        if trial.sums[at + OFFERS] or trial.sums[at + GAIN] or trial.sums[at + LOST]:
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
        trial.watched = FREE if trial.arms else SCREENING
        ending = _play(rules, bout, players, trial, first_seed)
        if ending == FINISHED and trial.arms == 0:
            _write_coins(trial, rules.players)
        sides, total, trial.free_length = 0, 0, bout.length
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
