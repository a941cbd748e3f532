"""Searches on from the limit on actions, to tell a game that cannot end from a slow one."""

import contextlib
import heapq
import itertools
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from operator import itemgetter
from typing import Any

from kibitz.backends import backend_of
from kibitz.game.contract import WAIT, Game
from kibitz.game.rng import Rng, words_of
from kibitz.game.slots import Slots
from kibitz.game.snapshots import snapshot
from kibitz.search.ticks import OVER, STUCK, Tick, open_tick, poll

_MOST_VALUES = 60_000
"""The search of states stops when it has looked at this many values inside them."""
_MOST_ACTIONS = 40
_SHORTEST_WALK, _TASTES = 2000, 4


def can_end(game: Game[Any, Any], state: Any, max_actions: int) -> bool:
    """Whether a search finds an end. It goes by counts and not by time, so its answer repeats."""
    with contextlib.suppress(Exception):
        if backend_of(game).can_branch and (found := _search_states(game, state)) is not None:
            return found
    length, rng = max(max_actions, _SHORTEST_WALK), Rng()
    walks = [(_Walker(rng, itemgetter(index)), length) for index in (0, -1)]
    walks += [(_Walker(rng, _random_taste(rng)), length // 2) for _ in range(_TASTES)]
    for seed, (walker, ticks) in enumerate([*walks, (_Walker(rng, None), 2 * length)]):
        with contextlib.suppress(Exception):
            if _walk(game, game.copy(state), walker, Rng(seed), ticks):
                return True
    return False


def _search_states(game: Game[Any, Any], start: Any) -> bool | None:
    """Try every action, first from the states that hold a value not seen before.

    Returns False if it has seen every state that can follow, and None if it cannot tell.
    """
    rules, tick, rng = Slots(game), Tick.of(game.players), Rng()
    order, queue = itertools.count(1), [(False, 0, start)]
    states, values, looked_at, complete = set[Any](), set[Any](), 0, True
    while queue and looked_at < _MOST_VALUES:
        state = heapq.heappop(queue)[-1]
        if (count := open_tick(rules, tick, state)) <= 0:
            if _is_end(game, state, count):
                return True
            continue
        if count > 1 and tick.together:
            return None
        moves = [(s, action) for s, offer in enumerate(tick.offers) for action in offer]
        complete &= len(moves) <= _MOST_ACTIONS
        for seat, action in moves[:_MOST_ACTIONS]:
            if action != WAIT:
                after = game.apply(game.copy(state), seat, action, rng)
                held = tuple(_values(snapshot(after), ""))
                looked_at += len(held) + 10
                if held not in states:
                    heapq.heappush(queue, (values.issuperset(held), next(order), after))
                    states.add(held)
                    values.update(held)
    return False if complete and not queue and words_of(rng) == words_of(Rng()) else None


def _values(data: Any, path: str) -> Iterator[tuple[str, Any]]:
    if isinstance(data, dict | list):
        for step, item in data.items() if isinstance(data, dict) else enumerate(data):
            yield from _values(item, f"{path}/{step}")
    else:
        yield path, data


@dataclass
class _Walker:
    """Picks actions for every seat. One that keeps to its favourites gets further than chance."""

    rng: Rng
    favourite: Callable[[Sequence[Any]], Any] | None

    def pick(self, state: Any, seat: int, options: Sequence[Any]) -> Any:
        if self.favourite is None or self.rng.random() < 0.05:
            return self.rng.choice(options)
        return self.favourite(options)


def _random_taste(rng: Rng) -> Callable[[Sequence[Any]], Any]:
    liking: dict[str, float] = defaultdict(rng.random)
    return lambda options: max(options, key=lambda action: liking[repr(action)])


def _walk(game: Game[Any, Any], state: Any, walker: _Walker, chance: Rng, ticks: int) -> bool:
    rules, tick = Slots(game), Tick.of(game.players)
    for _ in range(ticks):
        if (count := open_tick(rules, tick, state)) <= 0:
            return _is_end(game, state, count)
        for index in range(poll(tick, count, state, walker)):
            state = game.apply(state, tick.seats[index], tick.picks[index], chance)
    return False


def _is_end(game: Game[Any, Any], state: Any, count: int) -> bool:
    return count == OVER or (count == STUCK and game.stalled(state) is not None)
