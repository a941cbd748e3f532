"""Checks on what `actions` lists."""

import contextlib
from collections import Counter
from collections.abc import Iterator
from itertools import chain
from typing import Any

from kibitz.backends.engine.errors import EngineError
from kibitz.game.copying import deep_copy
from kibitz.game.parts import is_frozen
from kibitz.game.rng import Rng
from kibitz.game.snapshots import as_text, first_difference, snapshot
from kibitz.jobs.check.samples import Mistake, Samples, parts_of

_USE_AN_INDEX = "Bots apply actions to copies of the state, so give the part's index or id instead."


def are_values(samples: Samples) -> Iterator[Mistake]:
    """An action is chosen on one copy of a state and applied to another."""
    for state in samples.in_play():
        owned = {id(part): path for path, part in parts_of(state)}
        for _, part in parts_of(samples.moves(state)):
            if id(part) in owned and _can_change(part):
                message = f"An action holds {owned[id(part)]}, a part of the state. {_USE_AN_INDEX}"
                yield Mistake("action-reference", "actions", message)
            if _can_change(part) and type(part).__eq__ is object.__eq__:  # type: ignore[comparison-overlap]
                message = (
                    f"An action is or holds a {type(part).__name__}, which equals only itself. "
                    "Use a string, number, tuple, enum or frozen dataclass."
                )
                yield Mistake("action-reference", "actions", message)


def _can_change(value: Any) -> bool:
    return not is_frozen(type(value)) and not isinstance(value, tuple | frozenset)


def work_on_copies(samples: Samples) -> Iterator[Mistake]:
    """Where actions cannot be looked into, one that holds a part of its state fails on another."""
    game, starts = samples.game, [states[0] for states in samples.games[:10]]

    def after(state: Any, seat: int, action: Any, listed_there: bool) -> str:
        twin = deep_copy(state)
        game.actions(twin if listed_there else deep_copy(state), seat)
        try:
            return as_text(snapshot(game.apply(twin, seat, action, Rng())))
        except EngineError as error:
            return error.cause

    with contextlib.suppress(EngineError):  # the other checks report it
        for state in chain(starts, samples.in_play(20)):
            for move in samples.moves(state):
                own = after(state, *move, True)
                # Chance that is not the rng's would not differ so steadily.
                if all(
                    after(state, *move, False) != own == after(state, *move, True)
                    for _ in range(20)
                ):
                    message = f"The action {move[1]} holds a part of the state. {_USE_AN_INDEX}"
                    yield Mistake("action-reference", "actions", message)


def keep_their_order(samples: Samples) -> Iterator[Mistake]:
    """Replays and seeds count on the same list, in the same order, for equal states."""
    game = samples.game
    for state in samples.in_play():
        twin = deep_copy(state)
        for seat in range(game.players):
            if isinstance(first := game.actions(state, seat), set | frozenset):
                message = "actions() returns a set, which has no fixed order. Return it sorted."
                yield Mistake("action-order", "actions", message)
            lists = snapshot(list(first)), snapshot(list(game.actions(twin, seat)))
            if difference := first_difference(*lists, "actions", ("one time", "the next")):
                message = f"For the same state, {difference}. List them in a fixed order."
                yield Mistake("action-order", "actions", message)


def have_unique_texts(samples: Samples) -> Iterator[Mistake]:
    """People and replays name an action by its text."""
    game = samples.game
    for state in samples.in_play():
        moves = {(seat, as_text(action)): action for seat, action in samples.moves(state, 200)}
        texts = Counter((seat, game.describe(state, seat, a)) for (seat, _), a in moves.items())
        for text in (text for (_, text), count in texts.items() if count > 1):
            message = f"Two actions in one state are both called '{text}'. Give each its own text."
            yield Mistake("describe", "describe", message, "warning")
