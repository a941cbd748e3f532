"""Random seats for interpreted games, whose chance is worked out in bulk with NumPy.

A number at a time, seeding and picking take Python a third of a short game's time. The generator
is arithmetic within 63 bits, so its own code runs just as well on an array of seeds.
"""

from collections.abc import Sequence
from typing import Any

from kibitz.game.rng import FIRST_BOT, MASK, stream, words_of
from kibitz.search.ticks import Chooser, RandomSeats
from kibitz.simulate.loop import Episode

_IN_A_ROW, _AHEAD = 50, 500
"""After so many games in a row, the chance of so many more is worked out at once."""

_MOST_DRAWS = 400
"""For each game. A longer one goes on a number at a time."""


class BulkSeats:
    """Plays the numbered games of one stage just as `Episode.begin` and `RandomSeats` would."""

    def __init__(self, episode: Episode, players: int, first_seed: int) -> None:
        self._episode, self._players, self._first_seed = episode, players, first_seed
        self._singly = RandomSeats.of(players)
        self._last, self._in_a_row, self._usual_length = -1, 0, 0.0
        self._ready: dict[int, Any] = {}
        self._number = self._depth = 0
        self._draws: list[list[int] | None] = []
        """Each seat's next numbers, last first, or None once it has gone over to its stream."""

    def begin(self, number: int) -> Chooser:
        """Seed the episode for this game, and return what picks for its seats."""
        episode = self._episode
        if ready := self._ready.pop(number, None):
            chance, order = episode.chance, episode.tick.order
            self._number, episode.length = number, 0
            chance._a, chance._b, chance._c, chance._d = ready[0]
            order._a, order._b, order._c, order._d = ready[1]
            self._draws = ready[2]
            return self
        self._usual_length += (episode.length - self._usual_length) / 10
        self._in_a_row = self._in_a_row + 1 if number == self._last + 1 else 0
        self._last = number
        if self._in_a_row >= _IN_A_ROW:
            self._last += _AHEAD
            self._work_out(range(number + 1, self._last + 1))
        episode.begin(self._first_seed + number, self._players, self._singly)
        return self._singly

    def pick(self, state: Any, seat: int, options: Sequence[Any]) -> Any:
        """Any one of the options."""
        count, draws = len(options), self._draws[seat]
        if count == 1:
            return options[0]
        if draws and (product := draws[-1] * count) & MASK >= count:  # `Rng._below`'s usual case
            del draws[-1]
            return options[product >> 32]
        if draws is not None:
            rng = stream(self._first_seed + self._number, FIRST_BOT + seat)
            for _ in range(self._depth - len(draws)):
                rng._next()
            self._singly.streams[seat], self._draws[seat] = rng, None
        return self._singly.pick(state, seat, options)

    def _work_out(self, numbers: range) -> None:
        import numpy as np

        players = self._players
        episode, seats = Episode.of(players, 0), RandomSeats.of(players)
        seeds: Any = self._first_seed + np.arange(numbers.start, numbers.stop, dtype=np.int64)
        episode.begin(seeds, players, seats)
        self._depth = int(min(1.3 * self._usual_length, _MOST_DRAWS) / players) + 1
        draws = [[rng._next() for _ in range(self._depth)][::-1] for rng in seats.streams]
        parts = words_of(episode.chance), words_of(episode.tick.order), draws
        by_game = [np.moveaxis(np.array(part), -1, 0).tolist() for part in parts]
        self._ready = dict(zip(numbers, zip(*by_game, strict=True), strict=True))
