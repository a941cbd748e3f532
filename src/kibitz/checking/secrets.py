"""Checks on `redeal`: it must keep what a player sees, and must not keep what they do not."""

import contextlib
from collections.abc import Iterator
from typing import Any

from kibitz.checking.samples import Samples
from kibitz.rules.copying import deep_copy
from kibitz.rules.findings import Finding, Severity
from kibitz.rules.game import Game, defines
from kibitz.rules.parts import attributes, is_atom, is_frozen, is_ordinary
from kibitz.rules.rng import Rng
from kibitz.rules.snapshots import as_text, first_difference, snapshot

_STATES, _REDEALS, _DONORS = 80, 4, 6
_STOCK = 5
"""A pile this long at the start, which bears on nobody's actions, is probably face down."""

Path = tuple[str | int, ...]


def redeal_keeps_the_view(samples: Samples) -> Finding | None:
    """A bot chooses in a redealt state, and its choice is played in the real one."""
    game = samples.game
    for state in samples.in_play(_STATES) if defines(game, "redeal") else ():
        for seat in range(game.players):
            actions = snapshot(list(game.actions(state, seat)))
            for view in _redeals(game, state, seat) if actions else ():
                if view is None:
                    return samples.finding("redeal", "redeal", "redeal() must `return state`.")
                after, ways = snapshot(list(game.actions(view, seat))), ("before", "after")
                if difference := first_difference(actions, after, "actions", ways):
                    message = f"A redeal changed what seat {seat} may do: {difference}."
                    return samples.finding(
                        "redeal", "redeal", f"{message} Leave alone all it can see."
                    )
                if defines(game, "show") and game.show(view, seat) != game.show(state, seat):
                    message = f"A redeal for seat {seat} changed what show() shows that seat."
                    return samples.finding("redeal", "redeal", message, "warning")
    return None


def redeal_hides_the_rest(samples: Samples) -> Finding | None:
    """Look for a part of the deal that the seat never sees, yet that no redeal replaces."""
    game, starts = samples.game, [states[0] for states in samples.games]
    if not defines(game, "redeal") or game.hidden is False or len(starts) < 2:
        return None
    dealt = [path for path in _paths(starts[0], game.players) if len(_values(starts, path)) > 1]
    states, doubt = [*map(deep_copy, starts[:20]), *samples.in_play(_STATES)], None
    for seat in range(game.players):
        acting = [state for state in states if [*game.actions(state, seat)]]
        views = [[state, *_redeals(game, state, seat)] for state in acting]
        kept = [p for p in dealt if all(len(_values(each, p, True)) == 1 for each in views)]
        idle = all(len(_values(each, ())) == 1 for each in views)
        for path in kept if views else ():
            part, owner = _at(starts[0], path), _owner(path, game.players)
            size = len(part) if isinstance(part, list | tuple) else 0
            # What a seat holds is presumed known to it, and a lone value to be public.
            if not idle and (owner == seat or size < (_STOCK if owner is None else 2)):
                continue
            if _affects(game, states, starts, path, seat, shown=True):
                continue
            untouched = all(len(_values(each, path)) == 1 for each in views)
            is_hand = owner is not None and _affects(game, states, starts, path, owner)
            others_redealt = any(_alike(p, path) and p not in kept for p in dealt)
            if idle or (is_hand and (defines(game, "show") or others_redealt or not untouched)):
                return _leak(samples, path, seat, untouched, "error")
            # A pile that is only shuffled may be one whose cards the seat can work out.
            if untouched and (is_hand or size >= _STOCK or defines(game, "show")):
                doubt = doubt or _leak(samples, path, seat, untouched, "warning")
    return doubt


def _owner(path: Path, players: int) -> int | None:
    """The seat that a path such as hands[1] belongs to."""
    return next((step for step in path if isinstance(step, int) and 0 <= step < players), None)


def _alike(first: Path, second: Path) -> bool:
    """Whether two paths name the same thing, of any seats."""
    return [s for s in first if isinstance(s, str)] == [s for s in second if isinstance(s, str)]


def _leak(samples: Samples, path: Path, seat: int, untouched: bool, severity: Severity) -> Finding:
    name = "state" + "".join(f"[{s}]" if isinstance(s, int) else f".{s}" for s in path)
    problem = "leaves it as it is" if untouched else "only reorders it"
    message = (
        f"{name} comes from the deal, and a redeal for seat {seat} {problem}, so that seat's bot "
        "can read it. If it is secret, pool it with the other unseen cards, using "
        "kibitz.shuffle_together(). If it is public, write a show() that shows it."
    )
    return samples.finding("leak", "redeal", message, severity)


def _redeals(game: Game[Any, Any], state: Any, seat: int) -> list[Any]:
    return [game.redeal(deep_copy(state), seat, Rng(seed)) for seed in range(_REDEALS)]


def _children(value: Any) -> dict[Any, Any]:
    if isinstance(value, list | tuple):
        return dict(enumerate(value))
    if isinstance(value, dict):
        return value
    return attributes(value) if is_ordinary(type(value)) and not is_atom(type(value)) else {}


def _paths(value: Any, players: int, path: Path = ()) -> Iterator[Path]:
    """The piles and values of a state. Lists are opened only where they hold one thing a seat."""
    children, frozen = _children(value), path and is_frozen(type(value))
    is_pile = isinstance(value, list | tuple) and path and len(value) != players
    if is_pile or frozen or not children or len(path) > 4:
        yield path
    else:
        for step, child in children.items():
            yield from _paths(child, players, (*path, step))


def _at(state: Any, path: Path) -> Any:
    for step in path:
        state = _children(state).get(step)
    return state


def _values(states: list[Any], path: Path, unordered: bool = False) -> set[str]:
    values = [_at(state, path) for state in states]
    if unordered:
        values = [sorted(map(as_text, v)) if isinstance(v, list | tuple) else v for v in values]
    return set(map(as_text, values))


def _with(holder: Any, path: Path, value: Any) -> Any:
    """`holder`, which may be changed, with the value at the path."""
    if not path:
        return value
    step: Any = path[0]
    child = _with(_children(holder)[step], path[1:], value)
    if isinstance(holder, tuple):
        return tuple.__new__(type(holder), [*holder[:step], child, *holder[step + 1 :]])
    if isinstance(holder, list | dict):
        holder[step] = child
    else:
        object.__setattr__(holder, step, child)
    return holder


def _affects(
    game: Game[Any, Any],
    states: list[Any],
    donors: list[Any],
    path: Path,
    seat: int,
    shown: bool = False,
) -> bool:
    """Whether putting in another deal's part changes the seat's actions, or what it is shown."""

    def view(state: Any) -> Any:
        text = game.show(state, seat) if shown and defines(game, "show") else None
        return text, snapshot(list(game.actions(state, seat)))

    for state in states:
        for donor in donors[:_DONORS]:
            own, other = _at(state, path), _at(donor, path)
            if isinstance(own, list) and isinstance(other, list):  # a pile's size is public
                other = other[: len(own)] + own[len(other) :]
            with contextlib.suppress(Exception):  # the mixed state may make no sense
                if view(_with(deep_copy(state), path, deep_copy(other))) != view(state):
                    return True
    return False
