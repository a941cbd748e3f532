"""Who acts next. Games, searches, exploration and replays all go through these kernels."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol, Self

from kibitz.game.contract import WAIT
from kibitz.game.rng import Rng
from kibitz.game.slots import Slots, listed

OVER, STUCK = -1, 0


@dataclass
class Tick:
    """One round of asking the seats."""

    order: Rng
    offers: list[Sequence[Any]]
    """Each seat's actions."""
    seats: list[int]
    """The seats to ask, in order. After `poll`, those that act."""
    picks: list[Any]
    """After `poll`, their actions."""
    together: bool = False
    """Whether they choose simultaneously. It has a meaning only when several are asked."""

    @classmethod
    def of(cls, players: int) -> Self:
        """A tick for this many seats."""
        return cls(Rng(), [()] * players, [0] * players, [0] * players)


class Chooser(Protocol):
    """Whatever decides for the seats."""

    def pick(self, state: Any, seat: int, options: Sequence[Any]) -> Any:
        """One of the options."""


def open_tick(rules: Slots, tick: Tick, state: Any) -> int:
    """List every seat's actions. Returns how many seats to ask, or OVER, or STUCK."""
    if rules.outcome(state) is not None:
        return OVER
    count, may_wait, offers = 0, False, tick.offers
    for seat in range(rules.players):
        options = offers[seat] = listed(rules.actions(state, seat))
        if options:
            tick.seats[count] = seat
            count += 1
            if rules.may_wait and WAIT in options:
                may_wait = True
    if count == 1 and not may_wait:
        return 1
    return _order_seats(rules, tick, state, count)


def _order_seats(rules: Slots, tick: Tick, state: Any, count: int) -> int:
    """Seats that may wait come first, shuffled, and then one of those that must act."""
    bound = 0
    for index in range(count):
        bound += WAIT not in tick.offers[tick.seats[index]]
    if bound == 0:
        return STUCK
    tick.together = bool(rules.simultaneous(state))
    if tick.together:
        return count
    wanted = tick.order._below(bound) if bound > 1 else 0
    free, last = 0, 0
    for index in range(count):
        seat = tick.seats[index]
        if WAIT not in tick.offers[seat]:
            last = seat if wanted == 0 else last
            wanted -= 1
        elif len(tick.offers[seat]) > 1:
            place = tick.order._below(free + 1) if free else 0
            tick.seats[free] = tick.seats[place]
            tick.seats[place] = seat
            free += 1
    tick.seats[free] = last
    return free + 1


def poll(tick: Tick, count: int, state: Any, chooser: Chooser) -> int:
    """Ask the seats in order. Returns how many act: one, unless they choose together."""
    acting = 0
    for index in range(count):
        seat = tick.seats[index]
        action = chooser.pick(state, seat, tick.offers[seat])
        if action != WAIT:
            tick.seats[acting], tick.picks[acting] = seat, action
            acting += 1
            if not tick.together:
                break
    return acting


@dataclass
class RandomSeats:
    """Every seat picks at random, each from its own stream."""

    streams: list[Rng]

    @classmethod
    def of(cls, players: int) -> Self:
        """This many seats, whose streams are still to be seeded."""
        return cls([Rng() for _ in range(players)])

    def pick(self, state: Any, seat: int, options: Sequence[Any]) -> Any:
        """Any one of the options."""
        count = len(options)
        return options[self.streams[seat]._below(count) if count > 1 else 0]
