"""Alpha-beta search to a fixed depth, as a kernel. With a `width`, it is a beam search.

Every value is the searcher's expected score. Its own side raises it and all others lower it, so
one evaluation serves attack and defence. An action that draws chance is worth the mean of several
samples. So is one that is chosen together with others', who are taken to choose at random.

A value is *solid* if no deeper search could change it: it rests on real endings alone.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

from kibitz.game.contract import WAIT
from kibitz.game.positions import Positions
from kibitz.game.rng import Rng
from kibitz.game.slots import Slots
from kibitz.search.judging import FIRMEST, Judge
from kibitz.search.sampling import load_dice, play_action
from kibitz.search.ticks import STUCK, Tick, open_tick

PAUSED, DONE, CRAMPED = range(3)
MOST_PLIES = 128
"""Each ply has the place of its own number, and one more place is for trying actions."""

UNSEEN = -1.0
NO_KILLER = WAIT + 1
STACK_FIELDS = ("actions", "origins", "ranks")
TABLE_FIELDS = ("values", "notes")

_TRIAL = MOST_PLIES
_TABLE_DEPTH, _RANKING_DEPTH = 2, 3
"""Nearer the horizon than these, the table and the ranking of actions cost more than they save."""

# A note in the table holds the best action's index, the mover, the depth and the kind of value.
# The mover is there since a game may give one key to a position whoever is to move in it.
_AT_LEAST, _AT_MOST, _SOLID = 1, 2, 255
_NO_ENTRY = -1
_OPENED = -2.0
_DOUBT = 0.9999


@dataclass
class Frame:
    """One position on the line that is being searched."""

    seat: int = 0
    raising: bool = True
    depth: int = 0
    first: int = 0
    """Where its actions begin on the stack."""
    count: int = 0
    index: int = 0
    alpha: float = 0.0
    beta: float = 1.0
    floor: float = 0.0
    """With `ceiling`, the window that it was given."""
    ceiling: float = 1.0
    best: float = 0.0
    best_at: int = 0
    solid: bool = True
    certain: bool = True
    """Who moves here was not drawn by lot."""
    entry: int = _NO_ENTRY
    together: bool = False
    waited: int = 0
    """The set of seats that have let this tick go by."""
    luck: int = 0
    """How many times chance was sampled on the way here."""
    samples: int = 0
    """For the action in hand, if it draws chance."""
    sample: int = 0
    total: float = 0.0
    killer: Any = 0
    """The action that last cut a search short at this ply."""


@dataclass
class Look:
    """One decision's search. The root's actions are the first on the stack."""

    frames: list[Frame]
    tick: Tick
    chance: Rng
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
    """The root's actions all get their true values, where only the best needs one."""
    ceiling: float = 1.0
    """The most that an unfinished position can be worth."""
    stack_room: int = 0
    table_is_final: bool = False
    """When it is full, the search goes on without adding to it."""
    ply: int = -1
    nodes: int = 0
    until: int = 0
    horizons: int = 0
    """How often a deeper search might have seen more."""
    needed: int = 0
    """The room that the stack needs, or -1 if the table needs more."""

    @classmethod
    def of(cls, players: int) -> Self:
        """A workspace whose lists are still to be given room."""
        frames = [Frame() for _ in range(MOST_PLIES)]
        return cls(frames, Tick.of(players), Rng(), [], [], [], [], [], [], [])


def run_lookahead(
    rules: Slots, look: Look, judge: Judge, positions: Positions, root: Any, world: int
) -> int:
    """Search the root, whose depth and count the caller has set, in one redeal of its secrets."""
    if look.ply < 0:
        _open_root(rules, look, judge, positions, root, world)
    while look.nodes < look.until:
        ply = look.ply
        frame = look.frames[ply]
        is_open = frame.alpha < frame.beta or (ply == 0 and look.every_value)
        if frame.index < frame.count and is_open:
            value = _descend(rules, look, judge, positions, frame)
            if look.needed:
                look.nodes -= 1  # the same step is taken again
                return CRAMPED
            if value == _OPENED:
                continue
        elif ply == 0:
            return DONE
        else:
            value, look.ply = _close(look, frame), ply - 1
        _back_up(look, value, look.frames[look.ply + 1].solid)
    return PAUSED


def _open_root(
    rules: Slots, look: Look, judge: Judge, positions: Positions, root: Any, world: int
) -> None:
    look.chance._seed(look.seed, world)
    look.tick.order._seed(look.seed, world)
    state = positions.copy(rules, root, 0)
    if rules.has_redeal:
        state = rules.redeal(state, look.player, look.chance)
    positions.hold(state, 0)
    judge.see_teams(rules, state)
    frame, look.ply = look.frames[0], 0
    asked = open_tick(rules, look.tick, state)
    frame.seat, frame.raising, frame.together = look.player, True, asked > 1 and look.tick.together
    frame.first = frame.waited = frame.luck = 0
    frame.entry, frame.solid, frame.certain = _NO_ENTRY, True, True
    _begin(frame, 0.0, 1.0)
    for index in range(frame.count):
        look.ranks[index], look.worst[index] = UNSEEN, 1.0
        if world == 0:
            look.ends[index] = 1


def _begin(frame: Frame, alpha: float, beta: float) -> None:
    frame.alpha = frame.floor = alpha
    frame.beta = frame.ceiling = beta
    frame.best = -1.0 if frame.raising else 2.0
    frame.index = frame.best_at = frame.samples = frame.sample = 0
    frame.total = 0.0


def _descend(rules: Slots, look: Look, judge: Judge, positions: Positions, frame: Frame) -> float:
    """Try the frame's next action or sample. Returns its value, unless it opens a frame for it."""
    ply, action, chance = look.ply, look.actions[frame.first + frame.index], look.chance
    child, state = look.frames[ply + 1], positions.state(ply)
    while True:
        if frame.samples:
            load_dice(chance, look.seed + frame.luck, frame.sample, frame.samples)
        before = chance._a, chance._b
        after = _step(rules, look, frame, positions.copy(rules, state, ply + 1), action)
        if frame.samples or (chance._a == before[0] and chance._b == before[1]):
            break
        frame.samples = max(min(2, look.samples), look.samples >> min(frame.luck, 8))
    look.nodes += 1
    child.solid = True
    scores = rules.outcome(after)
    if scores is not None:
        return judge.result(rules.players, scores, look.player)
    if ply == 0:
        look.ends[frame.index] = 0
    waits = action == WAIT and not frame.together
    child.depth = frame.depth - 1
    if child.depth == 0 or ply + 2 == MOST_PLIES:
        look.horizons, child.solid = look.horizons + 1, False
        return _estimate(rules, look, judge, after)
    child.waited = frame.waited | 1 << (frame.seat & 31) if waits else 0
    child.luck, child.first = frame.luck + (frame.samples > 0), frame.first + frame.count
    if frame.samples or (ply == 0 and look.every_value):
        return _open(rules, look, judge, positions, after, 0.0, 1.0)
    return _open(rules, look, judge, positions, after, frame.alpha, frame.beta)


def _step(rules: Slots, look: Look, frame: Frame, state: Any, action: Any) -> Any:
    return play_action(rules, look.tick, state, frame.seat, action, frame.together, look.chance)


def _estimate(rules: Slots, look: Look, judge: Judge, state: Any) -> float:
    if not rules.has_features:
        return look.ceiling * 0.5
    judge.weigh(rules, state, look.player)
    return look.ceiling * judge.prospect(rules.players, look.player)


def _open(
    rules: Slots,
    look: Look,
    judge: Judge,
    positions: Positions,
    state: Any,
    alpha: float,
    beta: float,
) -> float:
    """Make the state the next frame, unless the table or the lack of any action settles it."""
    ply, tick = look.ply + 1, look.tick
    frame, hint = look.frames[ply], -1
    order = tick.order._a, tick.order._b, tick.order._c, tick.order._d
    asked = open_tick(rules, tick, state)
    if asked <= STUCK:
        scores = rules.stalled(state)
        if scores is None:
            return look.ceiling * 0.5
        return judge.result(rules.players, scores, look.player)
    frame.solid = frame.certain = tick.order._a == order[0] and tick.order._b == order[1]
    frame.together = asked > 1 and tick.together
    frame.seat = _next_seat(look, frame, asked)
    frame.raising = judge.sides[frame.seat] == judge.sides[look.player]
    frame.entry = _NO_ENTRY
    if frame.depth < _TABLE_DEPTH or frame.waited:
        positions.hold(state, ply)
    elif positions.key_count == positions.key_room and not look.table_is_final:
        return _ask_for_room(look, -1, order)
    else:
        positions.keep(rules, state, ply)
        known = positions.key_count
        frame.entry = positions.entry(ply)
        if frame.entry == known:
            look.notes[known] = 0
        elif frame.entry != _NO_ENTRY and _is_about(look.notes[frame.entry], frame.seat):
            note, value = look.notes[frame.entry], look.values[frame.entry]
            hint, depth = note >> 18, note >> 2 & _SOLID
            lower, upper = note & _AT_LEAST != 0, note & _AT_MOST != 0
            settled = (lower and (upper or value >= beta)) or (upper and value <= alpha)
            if settled and depth >= frame.depth:
                frame.solid = depth == _SOLID
                look.horizons += not frame.solid
                return value
    options = tick.offers[frame.seat]
    if frame.first + len(options) > look.stack_room:
        return _ask_for_room(look, frame.first + len(options), order)
    _begin(frame, alpha, beta)
    _list_actions(look, frame, options)
    narrows = 0 < look.width < frame.count and frame.depth > 1
    if narrows or (frame.depth >= _RANKING_DEPTH and frame.count > 1):
        _rank(rules, look, judge, positions, frame, state)
    _promote(look, frame, hint, frame.depth < _RANKING_DEPTH and not narrows)
    if narrows:
        frame.count, frame.solid = look.width, False
    look.ply = ply
    return _OPENED


def _ask_for_room(look: Look, needed: int, order: tuple[int, int, int, int]) -> float:
    """The step will be taken again, and must draw the same lots for who acts."""
    lots, look.needed = look.tick.order, needed
    lots._a, lots._b, lots._c, lots._d = order
    return UNSEEN


def _is_about(note: int, seat: int) -> bool:
    return note != 0 and note >> 10 & 255 == seat


def _next_seat(look: Look, frame: Frame, asked: int) -> int:
    """The first seat that has not waited. Of those who choose together, the searcher."""
    seats = look.tick.seats
    for index in range(asked):
        waited = frame.waited >> (seats[index] & 31) & 1 == 1
        if seats[index] == look.player if frame.together else not waited:
            return seats[index]
    return seats[asked - 1]


def _list_actions(look: Look, frame: Frame, options: Sequence[Any]) -> None:
    frame.count = len(options)
    for index in range(frame.count):
        look.actions[frame.first + index] = options[index]
        look.origins[frame.first + index] = index


def _rank(
    rules: Slots, look: Look, judge: Judge, positions: Positions, frame: Frame, state: Any
) -> None:
    """Sort the frame's actions by how the next position looks, best for the mover first."""
    actions, origins, ranks = look.actions, look.origins, look.ranks
    for at in range(frame.first, frame.first + frame.count):
        action, origin = actions[at], origins[at]
        after = _step(rules, look, frame, positions.copy(rules, state, _TRIAL), action)
        scores = rules.outcome(after)
        if scores is None:
            value = _estimate(rules, look, judge, after)
        else:
            value = judge.result(rules.players, scores, look.player)
        rank, to = value if frame.raising else -value, at
        while to > frame.first and ranks[to - 1] < rank:
            actions[to], origins[to], ranks[to] = actions[to - 1], origins[to - 1], ranks[to - 1]
            to -= 1
        actions[to], origins[to], ranks[to] = action, origin, rank
    look.nodes += frame.count


def _promote(look: Look, frame: Frame, hint: int, by_killer: bool) -> None:
    """Put first the action that the table names, or else the ply's killer."""
    actions, origins = look.actions, look.origins
    for at in range(frame.first + 1, frame.first + frame.count):
        if origins[at] == hint or (hint < 0 and by_killer and actions[at] == frame.killer):
            action, origin = actions[at], origins[at]
            for to in range(at, frame.first, -1):
                actions[to], origins[to] = actions[to - 1], origins[to - 1]
            actions[frame.first], origins[frame.first] = action, origin
            return


def _back_up(look: Look, value: float, solid: bool) -> None:
    """Give the current frame the value of its action or sample in hand."""
    frame = look.frames[look.ply]
    if look.ply == 0:
        look.worst[frame.index] = min(look.worst[frame.index], value)
    if frame.samples:
        frame.total, frame.sample = frame.total + value, frame.sample + 1
        if frame.sample < frame.samples:
            return
        value, solid = frame.total / frame.samples, False
        if abs(value - 0.5) > FIRMEST:  # however the samples fell, it is not as sure as an ending
            value = 0.5 + (value - 0.5) * _DOUBT
        frame.total, frame.samples, frame.sample = 0.0, 0, 0
    if look.ply == 0:
        look.ranks[frame.index] = value
    if frame.alpha < frame.beta:
        frame.solid = frame.solid and solid
    if value > frame.best if frame.raising else value < frame.best:
        frame.best, frame.best_at = value, frame.first + frame.index
        if frame.raising:
            frame.alpha = max(frame.alpha, value)
        else:
            frame.beta = min(frame.beta, value)
        if frame.alpha >= frame.beta:  # the actions before this one no longer matter
            frame.solid, frame.killer = solid and frame.certain, look.actions[frame.best_at]
    frame.index += 1


def _close(look: Look, frame: Frame) -> float:
    """Put a finished frame's value in the table."""
    if frame.entry != _NO_ENTRY:
        lower = frame.best > frame.floor or frame.best == 0
        upper = frame.best < frame.ceiling or frame.best == 1
        depth = _SOLID if frame.solid else frame.depth
        look.values[frame.entry] = frame.best
        note = look.origins[frame.best_at] << 18 | frame.seat << 10 | depth << 2
        look.notes[frame.entry] = note | lower * _AT_LEAST | upper * _AT_MOST
    return frame.best
