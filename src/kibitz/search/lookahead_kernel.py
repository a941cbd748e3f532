"""Alpha-beta search to a fixed depth, as a kernel. With a `width`, it is a beam search.

Every value is the searcher's expected score. Its own side raises it and all others lower it, so
one evaluation serves attack and defence. An action that draws chance is worth the mean of several
samples. So is one that is chosen together with others', who are taken to choose at random.

A value is *proven* if no deeper search could change it: it rests on real endings alone.
"""

from dataclasses import dataclass
from typing import Any, Self

from kibitz.game.contract import WAIT
from kibitz.game.positions import Positions
from kibitz.game.rng import Rng
from kibitz.game.slots import Slots
from kibitz.search.judging import FIRMEST, Judge
from kibitz.search.sampling import load_dice, play_action
from kibitz.search.ticks import STUCK, Tick, open_tick

PAUSED, DONE, NEEDS_ROOM = range(3)
MOST_PLIES = 128
"""`positions` holds the state of ply n at place n. One more place is for ranking actions."""

UNSEEN = -1.0
NO_KILLER = WAIT + 1
STACK_FIELDS = ("actions", "origins", "ranks", "worst", "ends")
TABLE_FIELDS = ("values", "notes")

_RANKING_PLACE = MOST_PLIES
_TABLE_DEPTH, _RANKING_DEPTH = 2, 3
"""Nearer the horizon than these, the table and the ranking of actions cost more than they save."""

# A note in the table holds the best action's index, the mover, the depth and the kind of value.
# The mover is there since a game may give one key to a position whoever is to move in it.
_AT_LEAST, _AT_MOST, _PROVEN = 1, 2, 255
_NO_ENTRY = -1
_OPENED = -2.0  # in the place of a value that is not known yet
_DOUBT = 0.9999


@dataclass
class Frame:
    """One position on the line that is being searched. The defaults are the root's."""

    seat: int = 0
    maximizing: bool = True
    """The seat is on the searcher's side."""
    depth: int = 0
    first: int = 0
    """Where its actions begin on the stack."""
    count: int = 0
    index: int = 0
    alpha: float = 0.0
    beta: float = 1.0
    floor: float = 0.0
    """With `ceiling`, the alpha and beta that it was opened with."""
    ceiling: float = 1.0
    best: float = 0.0
    best_at: int = 0
    proven: bool = True
    certain: bool = True
    """Who moves here was not drawn by lot."""
    entry: int = _NO_ENTRY
    together: bool = False
    waited: int = 0
    """The set of seats that have let this tick go by."""
    draws: int = 0
    """How many times chance was sampled on the way here."""
    samples: int = 0
    """How many the action being tried gets, if it draws chance. `total` sums their values."""
    sample: int = 0
    total: float = 0.0
    killer: Any = 0
    """The action that last cut a search short at this ply."""


@dataclass
class AlphaBeta:
    """One decision's search. The root's actions are the first on the stack."""

    frames: list[Frame]
    tick: Tick
    chance: Rng
    judge: Judge
    actions: list[Any]
    origins: list[int]
    """Each action's index in the list that the rules gave."""
    ranks: list[float]
    """For the root, each action's value."""
    worst: list[float]
    """For the root, each action's worst sample."""
    ends: list[int]
    """For the root, whether each action has ended the game in every sample."""
    values: list[float]
    notes: list[int]
    player: int = 0
    seed: int = 0
    width: int = 0
    samples: int = 1
    every_value: bool = False
    """Every action of the root gets its true value. Otherwise only the best one does."""
    ceiling: float = 1.0
    """The most that an unfinished position can be worth."""
    stack_room: int = 0
    table_is_final: bool = False
    """When it is full, the search goes on without adding to it."""
    ply: int = -1
    nodes: int = 0
    until: int = 0
    """The kernel pauses at this many nodes."""
    unfinished: int = 0
    """How many lines stopped at the depth limit, where a deeper search might see more."""
    needed: int = 0
    """The room that the stack needs, or -1 if the table needs more."""

    @classmethod
    def of(cls, players: int) -> Self:
        """A workspace whose lists are still to be given room."""
        frames = [Frame() for _ in range(MOST_PLIES)]
        return cls(frames, Tick.of(players), Rng(), Judge.of(players), [], [], [], [], [], [], [])


def run_lookahead(
    rules: Slots, work: AlphaBeta, positions: Positions, root: Any, redeal: int
) -> int:
    """Search the root, whose depth and count the caller has set, in one redeal of its secrets."""
    if work.ply < 0:
        _open_root(rules, work, positions, root, redeal)
    while work.nodes < work.until:
        ply = work.ply
        frame = work.frames[ply]
        is_open = frame.alpha < frame.beta or (ply == 0 and work.every_value)
        if frame.index < frame.count and is_open:
            value = _descend(rules, work, positions, frame)
            if work.needed:
                work.nodes -= 1  # the same step is taken again
                return NEEDS_ROOM
            if value == _OPENED:
                continue
        elif ply == 0:
            return DONE
        else:
            value, work.ply = _close(work, frame), ply - 1
        _back_up(work, value, work.frames[work.ply + 1].proven)
    return PAUSED


def _open_root(rules: Slots, work: AlphaBeta, positions: Positions, root: Any, redeal: int) -> None:
    work.chance._seed(work.seed, redeal)
    work.tick.order._seed(work.seed, redeal)
    state = positions.copy(rules, root, 0)
    if rules.has_redeal:
        state = rules.redeal(state, work.player, work.chance)
    positions.hold(state, 0)
    work.judge.see_teams(rules, state)
    frame, work.ply = work.frames[0], 0
    asked = open_tick(rules, work.tick, state)
    frame.seat, frame.together, frame.proven = work.player, asked > 1 and work.tick.together, True
    _begin(frame, 0.0, 1.0)
    for index in range(frame.count):
        work.ranks[index], work.worst[index] = UNSEEN, 1.0
        if redeal == 0:
            work.ends[index] = 1


def _begin(frame: Frame, alpha: float, beta: float) -> None:
    frame.alpha = frame.floor = alpha
    frame.beta = frame.ceiling = beta
    frame.best = -1.0 if frame.maximizing else 2.0
    frame.index = frame.best_at = frame.samples = frame.sample = 0
    frame.total = 0.0


def _descend(rules: Slots, work: AlphaBeta, positions: Positions, frame: Frame) -> float:
    """Try the frame's next action or sample. Returns its value, unless it opens a frame for it."""
    ply, action, chance = work.ply, work.actions[frame.first + frame.index], work.chance
    child, state = work.frames[ply + 1], positions.state(ply)
    while True:
        if frame.samples:
            load_dice(chance, work.seed + frame.draws, frame.sample, frame.samples)
        before, copy = (chance._a, chance._b), positions.copy(rules, state, ply + 1)
        after = play_action(rules, work.tick, copy, frame.seat, action, frame.together, chance)
        if frame.samples or (chance._a == before[0] and chance._b == before[1]):
            break
        frame.samples = max(min(2, work.samples), work.samples >> min(frame.draws, 8))
    work.nodes += 1
    child.proven = True
    scores = rules.outcome(after)
    if scores is not None:
        return work.judge.result(rules.players, scores, work.player)
    if ply == 0:
        work.ends[frame.index] = 0
    waits = action == WAIT and not frame.together
    child.depth = frame.depth - 1
    if child.depth == 0 or ply + 2 == MOST_PLIES:
        work.unfinished, child.proven = work.unfinished + 1, False
        return work.ceiling * work.judge.rate(rules, after, work.player)
    child.waited = frame.waited | 1 << (frame.seat & 31) if waits else 0
    child.draws, child.first = frame.draws + (frame.samples > 0), frame.first + frame.count
    if frame.samples or (ply == 0 and work.every_value):
        return _open(rules, work, positions, after, 0.0, 1.0)
    return _open(rules, work, positions, after, frame.alpha, frame.beta)


def _open(
    rules: Slots, work: AlphaBeta, positions: Positions, state: Any, alpha: float, beta: float
) -> float:
    """Make the state the next frame, unless the table or the lack of any action settles it."""
    ply, tick = work.ply + 1, work.tick
    frame, hint = work.frames[ply], -1
    order = tick.order._a, tick.order._b, tick.order._c, tick.order._d
    asked = open_tick(rules, tick, state)
    if asked <= STUCK:
        scores = rules.stalled(state)
        if scores is None:
            return work.ceiling * 0.5
        return work.judge.result(rules.players, scores, work.player)
    frame.proven = frame.certain = tick.order._a == order[0] and tick.order._b == order[1]
    frame.together = asked > 1 and tick.together
    frame.seat = _next_seat(work, frame, asked)
    frame.maximizing = work.judge.sides[frame.seat] == work.judge.sides[work.player]
    frame.entry = _NO_ENTRY
    if frame.depth < _TABLE_DEPTH or frame.waited:
        positions.hold(state, ply)
    elif positions.key_count == positions.key_room and not work.table_is_final:
        return _ask_for_room(work, -1, order)
    else:
        positions.keep(rules, state, ply)
        known = positions.key_count
        frame.entry = positions.entry(ply)
        if frame.entry == known:
            work.notes[known] = 0
        note = 0 if frame.entry == _NO_ENTRY else work.notes[frame.entry]
        if note != 0 and note >> 10 & 255 == frame.seat:
            value, hint, depth = work.values[frame.entry], note >> 18, note >> 2 & _PROVEN
            lower, upper = note & _AT_LEAST != 0, note & _AT_MOST != 0
            settled = (lower and (upper or value >= beta)) or (upper and value <= alpha)
            if settled and depth >= frame.depth:
                frame.proven = depth == _PROVEN
                work.unfinished += not frame.proven
                return value
    options = tick.offers[frame.seat]
    if frame.first + len(options) > work.stack_room:
        return _ask_for_room(work, frame.first + len(options), order)
    _begin(frame, alpha, beta)
    frame.count = len(options)
    for index in range(frame.count):
        work.actions[frame.first + index] = options[index]
        work.origins[frame.first + index] = index
    narrows = 0 < work.width < frame.count and frame.depth > 1
    if narrows or (frame.depth >= _RANKING_DEPTH and frame.count > 1):
        _rank(rules, work, positions, frame, state)
    _promote(work, frame, hint, frame.depth < _RANKING_DEPTH and not narrows)
    if narrows:
        frame.count, frame.proven = work.width, False
    work.ply = ply
    return _OPENED


def _ask_for_room(work: AlphaBeta, needed: int, order: tuple[int, int, int, int]) -> float:
    """The step will be taken again, and must draw the same lots for who acts."""
    lots, work.needed = work.tick.order, needed
    lots._a, lots._b, lots._c, lots._d = order
    return UNSEEN


def _next_seat(work: AlphaBeta, frame: Frame, asked: int) -> int:
    """The first seat that has not waited. Of those who choose together, the searcher."""
    seats = work.tick.seats
    for index in range(asked):
        waited = frame.waited >> (seats[index] & 31) & 1 == 1
        if seats[index] == work.player if frame.together else not waited:
            return seats[index]
    return seats[asked - 1]


def _rank(rules: Slots, work: AlphaBeta, positions: Positions, frame: Frame, state: Any) -> None:
    """Sort the frame's actions by how the next position looks, best for the mover first."""
    actions, origins, ranks = work.actions, work.origins, work.ranks
    for at in range(frame.first, frame.first + frame.count):
        action, origin = actions[at], origins[at]
        copy = positions.copy(rules, state, _RANKING_PLACE)
        after = play_action(rules, work.tick, copy, frame.seat, action, frame.together, work.chance)
        scores = rules.outcome(after)
        if scores is None:
            value = work.ceiling * work.judge.rate(rules, after, work.player)
        else:
            value = work.judge.result(rules.players, scores, work.player)
        rank, to = value if frame.maximizing else -value, at
        while to > frame.first and ranks[to - 1] < rank:
            actions[to], origins[to], ranks[to] = actions[to - 1], origins[to - 1], ranks[to - 1]
            to -= 1
        actions[to], origins[to], ranks[to] = action, origin, rank
    work.nodes += frame.count


def _promote(work: AlphaBeta, frame: Frame, hint: int, by_killer: bool) -> None:
    """Put first the action that the table names, or else the ply's killer."""
    actions, origins = work.actions, work.origins
    for at in range(frame.first + 1, frame.first + frame.count):
        if origins[at] == hint or (hint < 0 and by_killer and actions[at] == frame.killer):
            action, origin = actions[at], origins[at]
            for to in range(at, frame.first, -1):
                actions[to], origins[to] = actions[to - 1], origins[to - 1]
            actions[frame.first], origins[frame.first] = action, origin
            return


def _back_up(work: AlphaBeta, value: float, proven: bool) -> None:
    """Give the current frame the value of the action or sample that it has just tried."""
    frame = work.frames[work.ply]
    if work.ply == 0:
        work.worst[frame.index] = min(work.worst[frame.index], value)
    if frame.samples:
        frame.total, frame.sample = frame.total + value, frame.sample + 1
        if frame.sample < frame.samples:
            return
        value, proven = frame.total / frame.samples, False
        if abs(value - 0.5) > FIRMEST:  # however the samples fell, it is not as sure as an ending
            value = 0.5 + (value - 0.5) * _DOUBT
        frame.total, frame.samples, frame.sample = 0.0, 0, 0
    if work.ply == 0:
        work.ranks[frame.index] = value
    if frame.alpha < frame.beta:
        frame.proven = frame.proven and proven
    if value > frame.best if frame.maximizing else value < frame.best:
        frame.best, frame.best_at = value, frame.first + frame.index
        if frame.maximizing:
            frame.alpha = max(frame.alpha, value)
        else:
            frame.beta = min(frame.beta, value)
        if frame.alpha >= frame.beta:  # the actions before this one no longer matter
            frame.proven, frame.killer = proven and frame.certain, work.actions[frame.best_at]
    frame.index += 1


def _close(work: AlphaBeta, frame: Frame) -> float:
    """Put a finished frame's value in the table."""
    if frame.entry != _NO_ENTRY:
        lower = frame.best > frame.floor or frame.best == 0
        upper = frame.best < frame.ceiling or frame.best == 1
        depth = _PROVEN if frame.proven else frame.depth
        work.values[frame.entry] = frame.best
        note = work.origins[frame.best_at] << 18 | frame.seat << 10 | depth << 2
        work.notes[frame.entry] = note | lower * _AT_LEAST | upper * _AT_MOST
    return frame.best
