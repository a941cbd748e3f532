"""Checks on states: what they hold, and the methods that read, copy and identify them."""

import time
from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from functools import partial
from typing import Any

from kibitz.backends import backend_of
from kibitz.backends.engine.errors import EngineError
from kibitz.game.contract import defines
from kibitz.game.copy_check import find_copy_fault
from kibitz.game.copying import deep_copy
from kibitz.game.keys import deep_key
from kibitz.game.rng import Rng, words_of
from kibitz.game.snapshots import differences, first_difference, snapshot
from kibitz.jobs.check.samples import Mistake, Samples, parts_of
from kibitz.simulate.determinism import DIFFERS, TWO_RUNS

_COPY_STEPS, _COPY_SECONDS = 1500, 3.0
_KEY_STATES, _KEY_PARENTS, _KEY_PAIRS, _KEY_MOVES, _KEY_SECONDS = 20_000, 400, 1500, 300, 5.0
_COPY_ADVICE = (
    "Write a copy() in which a part that the state holds twice is still one part, and things that "
    "never change, such as kinds of card, stay the same objects."
)


def can_be_rebuilt(samples: Samples) -> Iterator[Mistake]:
    """An engine's state is copied by playing to it again, and the other checks rest on that."""
    for *_, last in samples.games:
        try:
            pair = snapshot(deep_copy(last)), snapshot(deep_copy(last))
            difference = first_difference(*pair, "state", TWO_RUNS)
        except EngineError as error:
            difference = f"the second failed ({error})"
        if difference:
            advice = backend_of(samples.game).chance_advice
            yield Mistake("global-random", "apply", f"{DIFFERS} At the end, {difference}. {advice}")


def are_only_read(samples: Samples) -> Iterator[Mistake]:
    """Kibitz calls these methods any number of times."""
    game = samples.game
    readers: dict[str, Callable[[Any], Any]] = {"outcome": game.outcome, "actions": samples.moves}
    readers |= {"check": game.check, "key": game.key, "show": lambda state: game.show(state, 0)}
    for state in samples.in_play():
        before = snapshot(state)
        for method, read in readers.items():
            read(state)
            for path, _, _ in differences(before, snapshot(state), "state"):
                message = f"{method}() changed {path}. Change a state only in apply() or redeal()."
                yield Mistake("changes-state", method, message)


def hold_no_rng(samples: Samples) -> Iterator[Mistake]:
    """A bot gets a copy of the state, and could roll the next die on it."""
    for state in samples.spread(20):
        for path in (path for path, part in parts_of(state) if isinstance(part, Rng)):
            message = f"{path} keeps the generator, so bots can foresee dice. Use apply()'s `rng`."
            yield Mistake("leak", "setup", message)


def copy_faithfully(samples: Samples) -> Iterator[Mistake]:
    """A bot searches on copies, so each must play as its original does and leave that alone."""
    game, backend = samples.game, backend_of(samples.game)
    if not backend.can_branch:
        return
    for state in samples.in_play() if defines(game, "copy") else ():
        before, ways = snapshot(state), ("in the original", "in the copy")
        if lost := first_difference(before, snapshot(backend.own_copy(state)), "state", ways):
            yield Mistake("copy", "copy", f"The copy is not complete: {lost}. Copy that part too.")
        # Sharing is harmless until a rule changes the shared part, so that is what is looked for.
        for seat, action in samples.moves(state):
            twin = backend.own_copy(state)
            in_twin = {id(part) for _, part in parts_of(twin)}
            shared = [path for path, part in parts_of(state) if id(part) in in_twin]
            game.apply(game.redeal(twin, seat, Rng()), seat, action, Rng())
            for changed, _, _ in differences(before, snapshot(state), "state"):
                path = next(filter(changed.startswith, shared), changed)
                message = f"The copy shares {path} with the original, so a move changes both."
                yield Mistake("copy", "copy", f"{message} Copy that part too.")

    def start(seed: int) -> Any:
        deals_itself = defines(game, "setup") or defines(game, "deal")
        return game.setup(Rng(seed)) if deals_itself else deep_copy(samples.games[seed][0])

    starts = (partial(start, seed) for seed in range(len(samples.games)))
    if fault := find_copy_fault(game, backend.own_copy, starts, _COPY_STEPS, _COPY_SECONDS):
        yield Mistake("copy", "copy", f"{fault} {_COPY_ADVICE}{backend.copy_advice}")


def have_exact_keys(samples: Samples) -> Iterator[Mistake]:
    """Look for two reachable states that have one key and different futures.

    Nothing less is a mistake: symmetric positions may share a key, and a key may leave out what
    other fields imply.
    """
    game, known, pairs = samples.game, dict[Hashable, Any](), 0
    deadline = time.monotonic() + _KEY_SECONDS
    for state in _reachable(samples) if defines(game, "key") else ():
        if time.monotonic() > deadline or pairs > _KEY_PAIRS:
            return
        key = game.key(state)
        try:
            other = known.setdefault(key, state)
        except TypeError as error:
            yield Mistake("key", "key", f"A key must be hashable ({error}). Use tuples.")
        if key != game.key(deep_copy(state)):
            yield Mistake("key", "key", "A state and its copy have different keys. Avoid id().")
        if other is not state and deep_key(other) != deep_key(state):
            pairs += 1
            if _future(samples, state) != _future(samples, other):
                paths = [each[0] for each in differences(snapshot(state), snapshot(other), "state")]
                message = (
                    "Two positions have the same key but play differently. They differ in "
                    f"{', '.join(paths[:4])}. Put all that affects play into the key."
                )
                yield Mistake("key", "key", message)


def _reachable(samples: Samples) -> Iterator[Any]:
    """The sampled states, and the children of some, which are often close to each other."""
    for state in samples.in_play(_KEY_PARENTS):
        yield state
        for seat, action in samples.moves(state):
            yield samples.game.apply(deep_copy(state), seat, action, Rng())
    yield from samples.spread(_KEY_STATES)


def _future(samples: Samples, state: Any) -> Any:
    """What a symmetry preserves: the outcome, who may act, and where moves without chance lead."""
    game = samples.game
    if (outcome := game.outcome(state)) is not None:
        return list(outcome)
    moves = samples.moves(state, _KEY_MOVES)
    if _KEY_MOVES in Counter(seat for seat, _ in moves).values():  # these are only a sample
        return {seat for seat, _ in moves}
    ends = set()
    for seat, action in moves:
        after = game.apply(deep_copy(state), seat, action, rng := Rng())
        ends.add((seat, game.key(after) if words_of(rng) == words_of(Rng()) else "chance"))
    return ends
