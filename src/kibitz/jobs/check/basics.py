"""Checks on actions, on copies, and on methods that should only read."""

import contextlib
import enum
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
from typing import Any

from kibitz.backends.engine.errors import EngineError
from kibitz.backends.engine.game import EngineGame
from kibitz.backends.engine.remote import EngineState
from kibitz.game.contract import defines
from kibitz.game.copy_check import Start, find_copy_fault
from kibitz.game.copying import deep_copy
from kibitz.game.findings import Finding
from kibitz.game.parts import attributes, is_atom, is_frozen, is_ordinary
from kibitz.game.rng import Rng
from kibitz.game.snapshots import as_text, differences, first_difference, snapshot
from kibitz.jobs.check.samples import Samples

_STATES = 150
_TRIAL_STEPS, _TRIAL_SECONDS = 1500, 3.0
_COPY_ADVICE = (
    "Write a copy() in which a part that the state holds twice is still one part, and things that "
    "never change, such as kinds of card, stay the same objects."
)
_ENGINE_COPY_ADVICE = (
    f"{_COPY_ADVICE} Or see 'Copies' in docs/engines.md for what the default keeps."
)


def _parts(value: Any, path: str, seen: set[int]) -> Iterator[tuple[str, Any]]:
    """The value and every container and object inside it, each with its path."""
    if is_atom(type(value)) or isinstance(value, enum.Enum) or id(value) in seen:
        return
    seen.add(id(value))
    yield path, value
    if isinstance(value, dict):
        inner = [(f"[{key!r}]", item) for key, item in value.items()]
    elif isinstance(value, list | tuple | set | frozenset):
        inner = [(f"[{index}]", item) for index, item in enumerate(value)]
    else:
        fields = attributes(value) if is_ordinary(type(value)) else {}
        inner = [(f".{name}", item) for name, item in fields.items()]
    for step, item in inner:
        yield from _parts(item, path + step, seen)


def _can_change(value: Any) -> bool:
    return not is_frozen(type(value)) and not isinstance(value, tuple | frozenset)


def engine_repeats_itself(samples: Samples) -> Finding | None:
    """The other checks copy an engine's state by playing to it again, and so rest on this."""
    for last in (states[-1] for states in samples.games if isinstance(states[-1], EngineState)):
        try:
            pair = snapshot(deep_copy(last)), snapshot(deep_copy(last))
            difference = first_difference(*pair, "state", ("in one run", "in another"))
        except EngineError as error:
            difference = f"the second failed ({error})"
        if difference:
            message = (
                f"The same seed and actions gave two different games: {difference}. Take all "
                "chance from `rng`, and keep all that changes in the state."
            )
            return samples.finding("global-random", "apply", message)
    return None


def engine_actions_are_values(samples: Samples) -> Finding | None:
    """An engine's actions are out of sight. One that holds a part of its state fails on another."""
    game, starts = samples.game, [states[0] for states in samples.games[:10]]
    if not (starts and isinstance(starts[0], EngineState)):
        return None

    def after(state: Any, seat: int, action: Any, listed_there: bool) -> str:
        twin = deep_copy(state)
        game.actions(twin if listed_there else deep_copy(state), seat)
        try:
            return as_text(snapshot(game.apply(twin, seat, action, Rng())))
        except EngineError as error:
            return error.cause

    with contextlib.suppress(EngineError):  # the other checks report it
        for state in chain(starts, samples.in_play(20)):
            for move in [*samples.moves(state)]:
                own = after(state, *move, True)
                # Chance that is not the rng's would not differ so steadily.
                if all(
                    after(state, *move, False) != own == after(state, *move, True)
                    for _ in range(20)
                ):
                    message = (
                        f"The action {move[1]} holds a part of the state, and goes wrong on a copy "
                        "of that state. Give its index or id instead."
                    )
                    return samples.finding("action-reference", "actions", message)
    return None


def actions_are_values(samples: Samples) -> Finding | None:
    """An action is chosen on one copy of a state and applied to another."""
    for state in samples.in_play(_STATES):
        owned = {
            id(part): path for path, part in _parts(state, "state", set()) if _can_change(part)
        }
        for _, action in samples.moves(state):
            for _, part in _parts(action, "", set()):
                if id(part) in owned:
                    message = (
                        f"An action holds {owned[id(part)]}, a part of the state. It would be "
                        "applied to a copy of that state. Give its index or id instead."
                    )
                    return samples.finding("action-reference", "actions", message)
                if _can_change(part) and type(part).__eq__ is object.__eq__:  # type: ignore[comparison-overlap]
                    message = (
                        f"An action is or holds a {type(part).__name__}, which equals only itself. "
                        "Use a string, number, tuple, enum or frozen dataclass."
                    )
                    return samples.finding("action-reference", "actions", message)
    return None


def actions_are_stable(samples: Samples) -> Finding | None:
    """Replays and seeds count on the same list, in the same order, for equal states."""
    game = samples.game
    for state, twin in zip(samples.in_play(_STATES), samples.in_play(_STATES), strict=False):
        for seat in range(game.players):
            if isinstance(first := game.actions(state, seat), set | frozenset):
                message = "actions() returns a set, which has no fixed order. Return it sorted."
                return samples.finding("action-order", "actions", message)
            lists = snapshot(list(first)), snapshot(list(game.actions(twin, seat)))
            if difference := first_difference(*lists, "actions", ("one time", "the next")):
                message = f"For the same state, {difference}. List them in a fixed order."
                return samples.finding("action-order", "actions", message)
    return None


def texts_are_unique(samples: Samples) -> Finding | None:
    """People and replays name an action by its text."""
    game = samples.game
    for state in samples.in_play(_STATES):
        moves = {(seat, as_text(action)): action for seat, action in samples.moves(state, 200)}
        texts = Counter((seat, game.describe(state, seat, a)) for (seat, _), a in moves.items())
        for (_, text), count in texts.items():
            if count > 1:
                message = f"Different actions in one state are all described as '{text}'."
                return samples.finding("describe", "describe", message, "warning")
    return None


def readers_only_read(samples: Samples) -> Finding | None:
    """Kibitz calls these methods any number of times."""
    game = samples.game
    for state in samples.in_play(_STATES):
        before = snapshot(state)
        calls: list[tuple[str, Callable[[], Any]]] = [("outcome", partial(game.outcome, state))]
        calls += [("actions", lambda state=state: [*samples.moves(state)])]
        calls += [(name, partial(getattr(game, name), state)) for name in ("check", "key")]
        calls += [("show", partial(game.show, state, 0))]
        for method, call in calls:
            call()
            for path, _, _ in differences(before, snapshot(state), "state"):
                message = (
                    f"{method}() changed {path}. Only apply() and redeal() may change a state."
                )
                return samples.finding("changes-state", method, message)
    return None


def state_holds_no_rng(samples: Samples) -> Finding | None:
    """A bot gets a copy of the state, and could roll the next die on it."""
    for state in samples.spread(20):
        for path, part in _parts(state, "state", set()):
            if isinstance(part, Rng):
                message = (
                    f"{path} keeps the generator, so bots can foresee it. Use apply()'s `rng`."
                )
                return samples.finding("leak", "setup", message)
    return None


def copies_are_separate(samples: Samples) -> Finding | None:
    """A bot searches on copies, so each must play as its original does and leave that alone."""
    game = samples.game
    if not getattr(game, "copyable", True):
        return None
    copy = game._own_copy if isinstance(game, EngineGame) else game.copy
    message = _flaw_in_copies(samples, copy) if defines(game, "copy") else None
    if not message and (
        fault := find_copy_fault(game, copy, _starts(samples), _TRIAL_STEPS, _TRIAL_SECONDS)
    ):
        advice = _ENGINE_COPY_ADVICE if isinstance(game, EngineGame) else _COPY_ADVICE
        message = f"{fault} {advice}"
    return samples.finding("copy", "copy", message) if message else None


def _starts(samples: Samples) -> Iterator[Start]:
    game = samples.game
    for seed, states in enumerate(samples.games):
        if defines(game, "setup") or defines(game, "deal"):
            yield partial(lambda seed: game.setup(Rng(seed)), seed)
        else:
            yield partial(deep_copy, states[0])


def _flaw_in_copies(samples: Samples, copy: Callable[[Any], Any]) -> str | None:
    """Sharing is harmless until a rule changes the shared part, so that is what is looked for."""
    game = samples.game
    for state in samples.in_play(_STATES):
        before, ways = snapshot(state), ("in the original", "in the copy")
        if difference := first_difference(before, snapshot(copy(state)), "state", ways):
            return f"The copy is not complete: {difference}."
        for seat, action in list(samples.moves(state)):
            twin = copy(state)
            shared = {id(part) for _, part in _parts(twin, "", set())}
            paths = [path for path, part in _parts(state, "state", set()) if id(part) in shared]
            game.apply(game.redeal(twin, seat, Rng()), seat, action, Rng())
            for changed, _, _ in differences(before, snapshot(state), "state"):
                path = next((path for path in paths if changed.startswith(path)), changed)
                return (
                    f"The copy shares {path} with the original, so a move on one changes both. "
                    "Copy that part too."
                )
    return None
