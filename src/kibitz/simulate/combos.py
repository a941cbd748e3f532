"""Tests whether a few actions can be played again and again for a gain.

`docs/verdicts.md` says what counts as such a loop.
"""

import contextlib
import itertools
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from typing import Any

from kibitz.backends import backend_of
from kibitz.formats.replays import Script
from kibitz.game.contract import WAIT, Game
from kibitz.game.data import replace
from kibitz.game.rng import Rng, fork, words_of
from kibitz.game.slots import label
from kibitz.learning import parts
from kibitz.simulate.faults import COMBO, Fault
from kibitz.simulate.playback import Follower, describe
from kibitz.simulate.spec import GameSpec, load

Loop = tuple[Any, ...]
Numbers = dict[str, float]
"""A state's numbers by their paths. A pile gives its size, and how many it holds of each thing."""

LEAST_ACTIONS = 1000
"""A loop has no limit once it has gone on for so many actions, and for longer than any game."""

_LONGEST_LOOP, _MOST_TRIES, _FEWEST_ROUNDS = 4, 60, 8
_OTHER_ACTIONS, _MOST_NUMBERS, _MOST_NAMED = 40, 5000, 3
_FIX = "Make each round cost something, or allow one of its actions only once a turn."


class Turn:
    """A position in which one seat must act. All play from it is on copies, with its own chance."""

    def __init__(self, game: Game[Any, Any], state: Any, seat: int, chance: Rng) -> None:
        self.game, self.state, self.seat, self.chance = game, state, seat, chance
        self.options = self._options(state)

    def tags(self, action: Any) -> list[str]:
        """The tags of one of its options."""
        return [*map(label, self.game.tags(self.state, self.seat, action))]

    def after(self, action: Any) -> "Turn":
        """Where one of its options leads."""
        chance = fork(self.chance)
        state = self.game.apply(self.game.copy(self.state), self.seat, action, chance)
        return Turn(self.game, state, self.seat, chance)

    def loops(self, rng: Rng) -> Iterator[Loop]:
        """Short lines of play after which their first action is on offer again, shortest first."""
        waiting, tries = deque([(self, Loop())]), 0
        while waiting and tries < _MOST_TRIES:
            turn, line = waiting.popleft()
            # Alone, a seat is never interrupted, and an untagged action may well end its turn.
            is_open = bool(line) and self.game.players > 1
            options = [each for each in turn.options if is_open or turn.tags(each)]
            rng.shuffle(options)
            for action in options[: _MOST_TRIES - tries]:
                after, longer, tries = turn.after(action), (*line, action), tries + 1
                if longer[0] in after.options:
                    yield longer
                if len(longer) < _LONGEST_LOOP:
                    waiting.append((after, longer))

    def numbers(self) -> Numbers:
        """Empty if the state cannot be read."""
        seen = backend_of(self.game).observe(self.state, self.seat)
        found = Counter[str]()
        for path, number in itertools.islice(_numbers_in(seen, "", ()), _MOST_NUMBERS):
            found[path] += number  # type: ignore[assignment]
        return {**found}

    def _options(self, state: Any) -> list[Any]:
        """None, once the game is over or another seat has to act."""
        if self.game.outcome(state) is not None:
            return []
        offers = [[*self.game.actions(state, seat)] for seat in range(self.game.players)]
        bound = [seat for seat, options in enumerate(offers) if options and WAIT not in options]
        return offers[self.seat] if bound == [self.seat] else []


def combo_in(start: Turn, loop: Loop, most_actions: int) -> Fault | None:
    """The finding on a loop, if it gains something for so many actions, or wins at no cost."""
    turn, before, rounds, marks = start, start, 0, list[Turn]()
    for count, action in enumerate(itertools.islice(itertools.cycle(loop), most_actions)):
        if action not in turn.options:
            break
        if count % len(loop) == 0:
            rounds += 1
            if rounds & (rounds - 1) == 0:  # rounds 1, 2, 4, 8 and so on
                marks.append(turn)
            if rounds == _FEWEST_ROUNDS and not (
                _endless_gains(marks, loop) or _free_gains(marks, loop)
            ):
                return None
        before, turn = turn, turn.after(action)
    else:
        gains = _endless_gains(marks, loop)
        return _fault(start, loop, gains, f"{rounds:,} times in a row, and nothing stopped it")
    if rounds < _FEWEST_ROUNDS or not _wins_by_force(marks[1], before, turn):
        return None
    return _fault(start, loop, _free_gains(marks, loop), f"until it won, after {rounds:,} rounds")


def retest(spec: GameSpec, script: Script) -> Fault | None:
    """In a worker: the finding on the loop with which a script ends, if it is still there."""
    loaded = load(spec).variant(script.settings)
    follower, turns = Follower(loaded, replace(script, repeat=0)), list[Turn]()
    first, seat = len(script.steps) - script.repeat, script.steps[-1].seat

    def note(state: Any) -> None:
        if len(follower.playback.steps) >= first:
            game = loaded.game
            turns.append(Turn(game, game.copy(state), seat, fork(follower.episode.chance)))

    with loaded.watching(), contextlib.suppress(Exception):  # the replay itself will show it
        steps = follower.run(note).steps[first:]
        loop = [
            next(a for a in turn.options if describe(turn.game, turn.state, seat, a) == step.text)
            for turn, step in zip(turns, steps, strict=False)
        ]
        if len(loop) == script.repeat:
            return combo_in(turns[0], tuple(loop), script.max_actions)
    return None


def _steps(turn: Turn, loop: Loop) -> Iterator[tuple[Turn, Any]]:
    for action in loop:
        yield turn, action
        turn = turn.after(action)


def _wins_by_force(early: Turn, before: Turn, end: Turn) -> bool:
    """Whether the last action won the game or a stage of it, and luck had no part in that."""
    game, scores = end.game, end.game.outcome(end.state)
    if words_of(early.chance) != words_of(before.chance):
        return False
    if scores is not None:
        return bool(scores[end.seat] == 1)
    first, last, reached = (game.progress(turn.state) for turn in (early, before, end))
    return game.players == 1 and first == last < reached


def _endless_gains(marks: list[Turn], loop: Loop) -> Numbers:
    """What each round adds to the numbers that keep rising, apart from mere counts of actions."""
    first, middle, last = (turn.numbers() for turn in marks[-3:])
    rounds, clocks = 3 << len(marks) - 3, _clocks(marks[0], loop, tagged=False)
    return {
        path: (number - first.get(path, 0)) / rounds
        for path, number in last.items()
        if path in first and first[path] < middle.get(path, 0) < number
        if not path.startswith(clocks)
    }


def _free_gains(marks: list[Turn], loop: Loop) -> Numbers:
    """What each round changes, unless any of that may be a price, or the passing of time."""
    changes = _changes(marks[1].numbers(), marks[3].numbers())
    is_free = len(changes) == 1 or all(change > 0 for change in changes.values())
    clocks = _clocks(marks[0], loop, tagged=True)
    if not is_free or any(path.startswith(clocks) for path in changes):
        return {}
    return {path: change / 6 for path, change in changes.items()}  # from round 2 to round 8


def _clocks(start: Turn, loop: Loop, tagged: bool) -> tuple[str, ...]:
    """The starts of the paths that every action changes, as far as a sample shows."""
    samples = [(turn, each) for turn, _ in _steps(start, loop) for each in turn.options]
    turn, rng = start, Rng()
    while turn.options and len(samples) < _OTHER_ACTIONS:
        samples.append((turn, action := rng.choice(turn.options)))
        turn = turn.after(action)
    changed = [
        {*_changes(turn.numbers(), turn.after(action).numbers())}
        for turn, action in samples[:_OTHER_ACTIONS]
        if not tagged or turn.tags(action)
    ]
    return tuple(path.removesuffix("#") for path in set.intersection(*changed))


def _changes(before: Numbers, after: Numbers) -> Numbers:
    changes = {path: after.get(path, 0) - before.get(path, 0) for path in before | after}
    return {path: change for path, change in changes.items() if change}


def _numbers_in(value: Any, path: str, above: Sequence[int]) -> Iterator[tuple[str, float]]:
    form, above = parts.form_of(type(value)), (*above, id(value))
    if form == parts.PLAIN:
        is_number = parts.is_number(value)
        yield (path, float(value)) if is_number else (f"{path}={parts.name_of(value)}", 1.0)
    elif form == parts.NOTHING or id(value) in above[:-1] or len(above) > parts.DEEPEST:
        return
    elif form == parts.ARRAY:
        yield from _numbers_in(value.tolist(), path, above)
    elif form in (parts.LIST, parts.SET):
        yield f"{path}#", len(value)
        for index, item in enumerate(parts.in_order(value) if form == parts.SET else value):
            yield from _numbers_in(item, path if type(item) is str else f"{path}[{index}]", above)
    else:
        for name, item in (value if form == parts.MAPPING else parts.fields_of(value)).items():
            yield from _numbers_in(item, parts.joined(path, name), above)


def _fault(start: Turn, loop: Loop, gains: Numbers, repeated: str) -> Fault | None:
    if not gains:
        return None
    steps = [*_steps(start, loop)]
    tags = sorted({tag for turn, action in steps for tag in turn.tags(action)})
    texts = [f"'{describe(turn.game, turn.state, turn.seat, action)}'" for turn, action in steps]
    changes = [
        f"{_in_words(path)} {'rises' if change > 0 else 'falls'} by {abs(change):.3g}"
        for path, change in [*gains.items()][:_MOST_NAMED]
    ]
    message = (
        f"{' and '.join(tags)} can be played again and again. Each time, {' and '.join(changes)}. "
        f"Kibitz played {', '.join(texts)} {repeated}. {_FIX}"
    )
    subject = " + ".join(tags)
    return Fault(COMBO, f"{COMBO} {subject}", message, subject=subject)


def _in_words(path: str) -> str:
    pile, _, thing = path.partition("=")
    if path.endswith("#"):
        return f"the size of {path[:-1] or 'the state'}"
    return f"the count of {thing} in {pile}" if thing else path or "the state"
