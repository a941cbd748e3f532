"""Random play with a game's rules inlined, which is where MCTS spends most of its actions."""

from dataclasses import dataclass

from numba import types

from kibitz.backends.compiled.intrinsics import on_stack, pointer_to, words_at
from kibitz.backends.compiled.structs import numba_type
from kibitz.game.contract import WAIT
from kibitz.game.rng import Rng

_ROOM = 1024


@dataclass
class ActionList:
    """One tick's actions. Unlike a `Buffer` it never grows, so its fields can stay in registers."""

    cells: list[int]
    count: int
    held_wait: bool

    def put_action(self, action: int) -> None:
        """Append an action. Past its room the list is spoilt, and `count` shows that."""
        self.cells[self.count & _ROOM - 1] = action
        self.count += 1
        self.held_wait |= action == WAIT


# The body of the entry point for `CompiledSlots.roll_out`, whose last three arguments it renames.
# It plays as `RandomSeats` would, and returns before any tick that is not one seat's plain choice.
BODY = """
    ticks, chance, streams, players = seat, action, extra, slots.players
    offer = action_list_at(on_stack(3))
    offer.cells = words_at(on_stack(ROOM))
    slots.scores.count = 0
    for played in range(ticks):
        if outcome(slots.scores, game, state):
            return played
        offer.count = offer.held_wait = movers = mover = 0
        for player in range(players):
            before = offer.count
            if not actions(offer, game, state, player):
                return -1
            if offer.count > before:
                movers, mover = movers + 1, player
        if movers != 1 or offer.held_wait or offer.count > ROOM:
            return played
        index = rngs_at(streams)[mover]._below(offer.count) if offer.count > 1 else 0
        if apply(game, state, mover, offer.cells[index], rng_at(chance)) is None:
            return -1
    return ticks
"""

GLOBALS = {
    "ROOM": _ROOM,
    "on_stack": on_stack,
    "words_at": words_at,
    "action_list_at": pointer_to(numba_type(ActionList)),
    "rngs_at": pointer_to(types.CPointer(numba_type(Rng))),
}
