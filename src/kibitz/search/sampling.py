"""Trying an action whose result rests on chance, or on the choices of other seats. For kernels."""

from typing import Any

from kibitz.game.contract import WAIT
from kibitz.game.rng import MASK, Rng, mix
from kibitz.game.slots import Slots, require_state
from kibitz.search.ticks import Tick, open_tick


def play_action(
    rules: Slots, tick: Tick, state: Any, mover: int, action: Any, together: bool, chance: Rng
) -> Any:
    """Apply the mover's action, with random ones for all who choose `together` with it."""
    count = 1
    if together:
        count = open_tick(rules, tick, state)
        for index in range(count):
            options = tick.offers[tick.seats[index]]
            drawn = tick.seats[index] != mover and len(options) > 1
            tick.picks[index] = options[chance._below(len(options)) if drawn else 0]
    for index in range(count):
        seat = tick.seats[index] if together else mover
        pick = action if seat == mover else tick.picks[index]
        if pick != WAIT:
            state = rules.apply(state, seat, pick, chance)
            require_state(state, "apply")
    return state


def load_dice(rng: Rng, seed: int, sample: int, samples: int) -> None:
    """All actions meet the same samples, whose first draws are spread evenly: twelve samples of a
    die show each face twice. For that, the generator's output function is run backwards."""
    rng._a = mix(mix(seed & MASK) + sample)
    rng._c = mix(rng._a)
    rng._d = mix(rng._c)
    first = ((sample << 32) + mix(seed & MASK)) // samples * 0x38E38E39 & MASK
    rng._b = -((first >> 7 | first << 25) & MASK) * 0x33333333 & MASK


def position_of(rng: Rng) -> int:
    """A number that changes when the stream is drawn from."""
    return rng._a << 30 ^ rng._b
