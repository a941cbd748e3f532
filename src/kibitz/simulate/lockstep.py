"""Compares a flat game's compiled rules with its interpreted ones, state by state."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from kibitz.game.contract import WAIT, Game
from kibitz.game.flat import DoesNotFitError, starts_by_reset, state_class
from kibitz.game.rng import Rng, fork, words_of
from kibitz.game.slots import Slots, label
from kibitz.game.snapshots import first_difference
from kibitz.simulate.playback import describe

_FAILS = "an error"
_MOST_ACTIONS = 64

Pair = tuple[str, str, Callable[[], Any], Callable[[], Any]]


class Lockstep:
    """Asks both forms of the rules the same questions."""

    def __init__(self, game: Game[Any, Any], engine: Any) -> None:
        from kibitz.backends.compiled.probe import Probe

        self._game, self._rules = game, Slots(game)
        self._engine, self._probe = engine, Probe(engine)

    def at_start(self, chance: Rng) -> tuple[str, str] | None:
        """The method and the difference, if the two forms set up different states."""
        if not starts_by_reset(self._game):
            return None
        blank = state_class(type(self._game))()
        plain = partial(self._after, lambda _, rng: self._game.setup(rng), blank, chance)
        compiled = partial(self._probe.change, "reset", blank, 0, 0, chance)
        return _compare(("reset", "", plain, compiled))

    def at(self, state: Any, chance: Rng) -> tuple[str, str] | None:
        """The method and the difference, if the two forms disagree on anything in this state."""
        return next(filter(None, map(_compare, self._pairs(state, chance))), None)

    def _pairs(self, state: Any, chance: Rng) -> Iterator[Pair]:
        game, probe = self._game, self._probe
        yield "check", "", partial(game.check, state), partial(probe.check, state)
        yield "outcome", "", partial(self._outcome, state), partial(probe.outcome, state)
        for seat in range(game.players) if game.outcome(state) is None else ():
            options = list(game.actions(state, seat))
            yield "actions", f" for seat {seat}", options.copy, partial(probe.actions, state, seat)
            if options and self._rules.has_redeal:
                plain = partial(self._after, game.redeal, state, chance, seat)
                compiled = partial(probe.change, "redeal", state, seat, 0, chance)
                yield "redeal", f" for seat {seat}", plain, compiled
            tried = (
                options
                if len(options) <= _MOST_ACTIONS
                else fork(chance).sample(options, _MOST_ACTIONS)
            )
            for action in (action for action in tried if action != WAIT):
                about = f" of '{describe(game, state, seat, action)}'"
                tags = partial(self._tags, state, seat, action)
                yield "tags", about, tags, partial(probe.tags, state, seat, action)
                plain = partial(self._after, game.apply, state, chance, seat, action)
                compiled = partial(probe.change, "apply", state, seat, action, chance)
                yield "apply", about, plain, compiled

    def _outcome(self, state: Any) -> list[float] | None:
        scores = self._game.outcome(state)
        return None if scores is None else list(scores)

    def _tags(self, state: Any, seat: int, action: int) -> list[str]:
        return [label(tag) for tag in self._rules.tags(state, seat, action)]

    def _after(self, method: Any, state: Any, chance: Rng, *arguments: int) -> Any:
        after = method(self._game.copy(state), *arguments, rng := fork(chance))
        return self._engine.snapshot(after) | {" (the rng)": words_of(rng)}


def _attempt(way: Callable[[], Any]) -> Any:
    try:
        return way()
    except DoesNotFitError:
        raise
    except Exception:
        return _FAILS


def _compare(pair: Pair) -> tuple[str, str] | None:
    method, about, plain, compiled = pair
    subject = "state" if method in ("reset", "apply", "redeal") else "the result"
    ways = ("interpreted", "compiled")
    try:
        results = _attempt(plain), _attempt(compiled)
    except DoesNotFitError:  # such games are played interpreted
        return None
    if results.count(_FAILS) == 1:
        return method, f"In {method}(){about}, only the {ways[results.index(_FAILS)]} rules raise."
    difference = first_difference(*results, subject, ways)
    return (method, f"In {method}(){about}, {difference}.") if difference else None
