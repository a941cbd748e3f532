"""Games in which a side may not use some tags, as kernels.

A seat first chooses as it always would, and chooses again from a spare stream only if that choice
is banned. So a game with a ban is the same as the free game on its seed until the ban matters, and
need not be played at all if the free game never used the tag.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from kibitz.backends.kernels import SLICE
from kibitz.game.contract import WAIT
from kibitz.game.rng import FIRST_BOT, mix
from kibitz.game.slots import Slots, require_state
from kibitz.jobs.playtest.tags.ban_state import (
    BANNED,
    CHANCES,
    EVERYBODY,
    LATENESS,
    LIFTED,
    LOST,
    MOST_TAGS,
    NOBODY,
    ROW,
    SCORE,
    UNDECIDED,
    BanState,
)
from kibitz.jobs.playtest.tags.measures import EVERY_GAME, UNIT
from kibitz.search.ticks import OVER, STUCK, RandomSeats, open_tick
from kibitz.simulate.loop import ENDLESS, FINISHED, SOFTLOCK, Episode

MEASURES = 3
"""A pair's ban has three measures: the synergy, and each tag's worth without the other."""

GAME_ROW = -1
"""Starts the row of a game's totals: its plays, its sides, and the sum of their free scores."""


@dataclass
class Players:
    """Random seats. Interpreted, a subclass may seat bots, start from deals and keep a history."""

    seats: RandomSeats
    spare: RandomSeats

    def begin(self, rules: Slots, episode: Episode, number: int) -> Any:
        """The first state, once the streams are seeded."""
        return rules.setup(episode.chance)

    def pick(self, state: Any, seat: int, options: Sequence[Any]) -> Any:
        """What the seat would do with no ban."""
        return self.seats.pick(state, seat, options)

    def pick_again(
        self, rules: Slots, bans: BanState, state: Any, seat: int, options: Sequence[Any], left: int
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
    rules: Slots, players: Players, bans: BanState, state: Any, seat: int, options: Sequence[Any]
) -> Any:
    action, has_choice = players.pick(state, seat, options), len(options) > 1
    screens, has_bans = bans.side == EVERYBODY, bans.side == bans.judge.sides[seat]
    if has_choice and (screens or has_bans):
        while bans.forbids(rules, state, seat, action, screens):
            left = 0
            for option in options:
                left += 0 if bans.forbids(rules, state, seat, option, False) else 1
            if left == 0:  # a ban that leaves no action is lifted
                break
            action = players.pick_again(rules, bans, state, seat, options, left)
    if has_choice and bans.side == NOBODY:
        bans.count_offers(rules, state, seat, options)
    if has_bans or (has_choice and bans.side == NOBODY):
        bans.count_use(rules, state, seat, action, len(options))
    return action


def _play(rules: Slots, episode: Episode, players: Players, bans: BanState) -> int:
    """Play the game with the bans in force, and return how it ended."""
    tick, seats = episode.tick, rules.players
    episode.begin(bans.first_seed + bans.number, seats, players.seats)
    for seat in range(seats):
        players.spare.streams[seat]._seed_beside(episode.chance, FIRST_BOT + seats + seat)
    bans.screen_rng._seed_beside(episode.chance, FIRST_BOT + 2 * seats)
    state = players.begin(rules, episode, bans.number)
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
    bans.plays, bans.actions = bans.plays + 1, bans.actions + episode.length + 1
    scores = rules.outcome(state) if count == OVER else rules.stalled(state)
    if scores is None:
        return SOFTLOCK if count == STUCK else ENDLESS
    for seat in range(seats):
        bans.scores[seat] = int(bans.judge.result(seats, scores, seat) * UNIT + 0.5)
    return FINISHED


def _score_without(
    rules: Slots, episode: Episode, players: Players, bans: BanState, cell: int, other: int
) -> int:
    """The side's score with two cells banned, which may be the same. It sets `bans.ending`."""
    if bans.ending == FINISHED:
        bans.status[cell], bans.status[other] = BANNED, BANNED
        bans.ending = _play(rules, episode, players, bans)
        bans.status[cell], bans.status[other] = UNDECIDED, UNDECIDED
    return bans.scores[bans.side]


def _try_tag(
    rules: Slots, episode: Episode, players: Players, bans: BanState, cell: int, length: int
) -> None:
    """Add what the side loses without one tag to the last row. `length` is the free game's."""
    free, at = bans.free_scores[bans.side], bans.filled - ROW
    without, bans.banned_uses[cell] = free, 0
    if bans.uses[cell] > 0:
        without = _score_without(rules, episode, players, bans, cell, cell)
    if bans.ending == FINISHED and bans.chances[cell] > 0:
        bans.add_to_row(at, True, free - without, bans.uses[cell])
        bans.rows[at + CHANCES] += int(bans.chances[cell] * UNIT)
        bans.rows[at + LIFTED] += bans.banned_uses[cell]
        bans.rows[at + SCORE] += free
        bans.rows[at + LATENESS] += bans.first_offers[cell] * UNIT // (length + 1)


def _try_pair(
    rules: Slots, episode: Episode, players: Players, bans: BanState, first: int, second: int
) -> None:
    """Add what the side loses without either tag, and without both, to the last three rows."""
    free, at = bans.free_scores[bans.side], bans.filled - MEASURES * ROW
    no_first, no_second = free, free
    first_uses, second_uses = bans.uses[first], bans.uses[second]  # while the other is banned
    if bans.uses[first] > 0:
        bans.banned_uses[second] = 0
        no_first = _score_without(rules, episode, players, bans, first, first)
        second_uses = bans.banned_uses[second]
    if bans.uses[second] > 0:
        bans.banned_uses[first] = 0
        no_second = _score_without(rules, episode, players, bans, second, second)
        first_uses = bans.banned_uses[first]
    neither = no_second if first_uses == 0 else no_first
    if first_uses > 0 and second_uses > 0:
        neither = _score_without(rules, episode, players, bans, first, second)
    if bans.ending == FINISHED:
        had_first, had_second = bans.chances[first] > 0, bans.chances[second] > 0
        bans.add_to_row(at, had_first and had_second, free - no_first - no_second + neither, 0)
        bans.add_to_row(at + ROW, had_first, no_second - neither, first_uses)
        bans.add_to_row(at + 2 * ROW, had_second, no_first - neither, second_uses)


def _try_ban(
    rules: Slots, episode: Episode, players: Players, bans: BanState, ban: int, length: int
) -> None:
    """Write a row for each of a ban's measures, summed over the sides."""
    first, second, start = bans.ban_ids[2 * ban], bans.ban_ids[2 * ban + 1], bans.filled
    for measure in range(MEASURES if second else 1):
        bans.write_row(ban * MEASURES + measure, 0, 0, 0)
    for side in range(rules.players):
        if bans.judge.sides[side] == side and bans.ending == FINISHED:
            bans.side, cells = side, side * MOST_TAGS
            if second:
                _try_pair(rules, episode, players, bans, cells + first, cells + second)
            else:
                _try_tag(rules, episode, players, bans, cells + first, length)
            if bans.ending == ENDLESS:
                bans.ending = FINISHED
                for at in range(start, bans.filled, ROW):
                    bans.rows[at + LOST] += 1


def play_games(rules: Slots, episode: Episode, players: Players, bans: BanState, stop: int) -> int:
    """Play a slice of games from `bans.number` on, each freely and then with its bans.

    It stops at a game that gets stuck, and at one that offers a new tag: the caller then says
    which bans have that tag, and the game is played again.
    """
    bans.actions, bans.filled, bans.kept, seats = 0, 0, 0, rules.players
    while bans.number < stop and bans.actions < SLICE and bans.filled < bans.room:
        tag_count, sides, total = bans.tag_count, 0, 0
        bans.clear(seats)
        bans.side = NOBODY if bans.ban_count else EVERYBODY
        bans.ending = _play(rules, episode, players, bans)
        length = episode.length
        for seat in range(seats if bans.ending == FINISHED else 0):
            score = bans.scores[seat]
            bans.free_scores[seat] = score
            if bans.judge.sides[seat] == seat:
                sides, total = sides + 1, total + score
            for tag_id in range(1, 1 if bans.ban_count else bans.tag_count + 1):
                status = bans.status[seat * MOST_TAGS + tag_id]
                if status != UNDECIDED:  # a screening game has a row for each tag that was picked
                    bans.write_row(bans.number * seats + seat, tag_id, status, score)
        for ban in range(bans.ban_count):
            due = mix(mix(bans.number) + ban) % EVERY_GAME < bans.frequencies[ban]
            if due and bans.ending == FINISHED:
                _try_ban(rules, episode, players, bans, ban, length)
        if bans.tag_count != tag_count or bans.ending == SOFTLOCK:
            return FINISHED if bans.tag_count != tag_count else SOFTLOCK
        bans.write_row(GAME_ROW, bans.plays, sides, total)
        bans.kept, bans.number = bans.filled, bans.number + 1
    return FINISHED
