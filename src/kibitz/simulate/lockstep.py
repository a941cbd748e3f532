"""Compares a flat game's compiled rules with its interpreted ones, state by state."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

from kibitz.backends.kernels import kernels_for
from kibitz.formats.replays import Script
from kibitz.game.contract import WAIT, Game
from kibitz.game.data import replace
from kibitz.game.flat import DoesNotFitError, starts_by_reset, state_class
from kibitz.game.rng import Rng, fork, words_of
from kibitz.game.slots import Slots, label
from kibitz.game.snapshots import first_difference, snapshot
from kibitz.game.tracebacks import place_of
from kibitz.simulate.faults import COMPILED_DIFFERS, Fault
from kibitz.simulate.playback import Follower, describe
from kibitz.simulate.spec import LoadedGame

_WAYS, _RAISES = ("interpreted", "compiled"), "an error"
_MOST_ACTIONS = 64

Question = tuple[str, str, Callable[[], Any], Callable[[], Any]]
"""A method, words for its arguments, and how to call it interpreted and compiled."""


def compare_compiled(loaded: LoadedGame, script: Script) -> Fault | None:
    """The first call in a script's game that the two forms of the rules answer differently."""
    game, follower, found = loaded.game, Follower(loaded, script), list[Fault]()
    if not (kernels := kernels_for(game)).compiled:
        return None
    questions = _Questions(game, kernels)

    def ask(questions: Iterable[Question]) -> None:
        for method, about, *ways in () if found else questions:
            if difference := _difference(method, ways):
                message = f"In {method}(){about}, {difference}. {COMPILED_DIFFERS.message}"
                fault = replace(COMPILED_DIFFERS, message=message, script=follower.as_played())
                found.append(replace(fault, where=place_of(getattr(game, method))))
                return

    ask(questions.at_start(Rng(script.seed)))
    follower.run(lambda state: ask(questions.at(state, follower.episode.chance)))
    return found[0] if found else None


class _Questions:
    """All that can be asked of both forms of the rules."""

    def __init__(self, game: Game[Any, Any], kernels: Any) -> None:
        from kibitz.backends.compiled.probe import Probe

        self._game, self._rules = game, Slots(game)
        self._kernels, self._probe = kernels, Probe(kernels)

    def at_start(self, chance: Rng) -> Iterator[Question]:
        if starts_by_reset(self._game):
            blank = state_class(type(self._game))()
            plain = partial(self._after, lambda _, rng: self._game.setup(rng), blank, chance)
            yield "reset", "", plain, partial(self._probe.change, "reset", blank, 0, 0, chance)

    def at(self, state: Any, chance: Rng) -> Iterator[Question]:
        game, probe = self._game, self._probe
        yield "check", "", partial(game.check, state), partial(probe.check, state)
        yield "outcome", "", lambda: snapshot(game.outcome(state)), partial(probe.outcome, state)
        for seat in range(game.players) if game.outcome(state) is None else ():
            options = list(game.actions(state, seat))
            yield "actions", f" for seat {seat}", options.copy, partial(probe.actions, state, seat)
            if options and self._rules.has_redeal:
                plain = partial(self._after, game.redeal, state, chance, seat)
                compiled = partial(probe.change, "redeal", state, seat, 0, chance)
                yield "redeal", f" for seat {seat}", plain, compiled
            if len(options) > _MOST_ACTIONS:
                options = fork(chance).sample(options, _MOST_ACTIONS)
            for action in (action for action in options if action != WAIT):
                about = f" of '{describe(game, state, seat, action)}'"
                tags = partial(self._tags, state, seat, action)
                yield "tags", about, tags, partial(probe.tags, state, seat, action)
                plain = partial(self._after, game.apply, state, chance, seat, action)
                compiled = partial(probe.change, "apply", state, seat, action, chance)
                yield "apply", about, plain, compiled

    def _tags(self, state: Any, seat: int, action: int) -> list[str]:
        return [label(tag) for tag in self._rules.tags(state, seat, action)]

    def _after(self, method: Any, state: Any, chance: Rng, *arguments: int) -> Any:
        after = method(self._game.copy(state), *arguments, rng := fork(chance))
        return self._kernels.snapshot(after) | {" (the rng)": words_of(rng)}


def _difference(method: str, ways: list[Callable[[], Any]]) -> str | None:
    answers = []
    for way in ways:
        try:
            answers.append(way())
        except DoesNotFitError:  # such games are played interpreted
            return None
        except Exception:
            answers.append(_RAISES)
    if answers.count(_RAISES) == 1:
        return f"only the {_WAYS[answers.index(_RAISES)]} rules raise"
    subject = "state" if method in ("reset", "apply", "redeal") else "the result"
    return first_difference(answers[0], answers[1], subject, _WAYS)
