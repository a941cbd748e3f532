"""Checks that a game's own `key` tells positions apart.

Symmetric positions may share a key, and a key may leave out what other fields imply. So it is at
fault only when two states that can really occur share one and have different futures.
"""

import time
from collections import Counter
from collections.abc import Hashable, Iterator
from typing import Any

from kibitz.game.contract import defines
from kibitz.game.copying import deep_copy
from kibitz.game.findings import Finding
from kibitz.game.keys import deep_key
from kibitz.game.rng import Rng, words_of
from kibitz.game.snapshots import differences, snapshot
from kibitz.jobs.check.samples import Samples

_STATES, _PARENTS, _MOST_PAIRS, _MOST_MOVES = 20_000, 400, 1500, 300
_SECONDS = 5.0


def key_is_exact(samples: Samples) -> Finding | None:
    """Look for two states with one key that play differently."""
    game, known, pairs = samples.game, dict[Hashable, Any](), 0
    deadline = time.monotonic() + _SECONDS
    for state in _reachable(samples) if defines(game, "key") else ():
        if time.monotonic() > deadline:
            break
        key = game.key(state)
        try:
            other = known.setdefault(key, state)
        except TypeError as error:
            return samples.finding("key", "key", f"A key must be hashable ({error}). Use tuples.")
        if key != game.key(deep_copy(state)):
            return samples.finding("key", "key", "A state and its copy have different keys.")
        if other is not state and deep_key(other) != deep_key(state):
            if _future(samples, state) != _future(samples, other):
                paths = [
                    path for path, _, _ in differences(snapshot(state), snapshot(other), "state")
                ]
                message = (
                    "Two positions have the same key but play differently. They differ in "
                    f"{', '.join(paths[:4])}. Put all that bears on play into the key."
                )
                return samples.finding("key", "key", message)
            if (pairs := pairs + 1) > _MOST_PAIRS:
                break
    return None


def _reachable(samples: Samples) -> Iterator[Any]:
    """The sampled states, and the children of some, which are often close to each other."""
    for state in samples.in_play(_PARENTS):
        yield state
        for seat, action in list(samples.moves(state)):
            yield samples.game.apply(deep_copy(state), seat, action, Rng())
    yield from samples.spread(_STATES)


def _future(samples: Samples, state: Any) -> Any:
    """What a symmetry preserves: the outcome, who may act, and where moves without chance lead."""
    game = samples.game
    if (outcome := game.outcome(state)) is not None:
        return list(outcome)
    moves = list(samples.moves(state, _MOST_MOVES))
    if max(Counter(seat for seat, _ in moves).values(), default=0) == _MOST_MOVES:
        return {seat for seat, _ in moves}
    ends = set()
    for seat, action in moves:
        rng = Rng()
        after = game.apply(deep_copy(state), seat, action, rng)
        ends.add((seat, game.key(after) if words_of(rng) == words_of(Rng()) else "chance"))
    return ends
