"""Checks on `redeal`: it must keep what a player sees, and must not keep what they do not."""

import contextlib
import itertools
from collections.abc import Iterator
from typing import Any

from kibitz.bots.secrets import signs
from kibitz.game.contract import Game, defines
from kibitz.game.copying import deep_copy
from kibitz.game.findings import Finding, Severity
from kibitz.game.parts import is_frozen
from kibitz.game.paths import Path, children, differing_parts, part_at, path_text, with_part
from kibitz.game.rng import Rng
from kibitz.game.snapshots import as_text, first_difference, snapshot
from kibitz.jobs.check.samples import Samples

_STATES, _REDEALS, _DONORS = 80, 4, 6
_USE_RNG = "Take all of its chance from the `rng` that it is given."
_STOCK = 5
"""A pile this long at the start, which bears on nobody's actions, is probably face down."""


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


def redeal_draws_afresh(samples: Samples) -> Finding | None:
    """A redeal that is the same for every `rng` may only disguise the true state."""
    game = samples.game
    drawn, changed, disguised = set[Path](), set[Path](), list[tuple[Path, str]]()
    for state in samples.in_play(_STATES) if defines(game, "redeal") else ():
        for seat in range(game.players):
            views = _redeals(game, state, seat)
            if as_text(game.redeal(deep_copy(state), seat, Rng(0))) != as_text(views[0]):
                message = "redeal() gives different states for the same `rng`."
                return samples.finding("redeal", "redeal", f"{message} {_USE_RNG}")
            twice = game.redeal(deep_copy(views[0]), seat, Rng(0))
            for path in _paths(state, game.players):
                if len(_values(views, path)) > 1:
                    drawn.add(path)
                elif len(_values([state, views[0]], path)) > 1:
                    changed.add(path)
                    # Setting a part to a fixed value, or sorting it, at least forgets the truth.
                    forgets = len(_values([views[0], twice], path)) == 1
                    disguised += [] if forgets else [(path, path_text(state, path))]
    for name in (name for path, name in disguised if path not in drawn):
        message = (
            f"What redeal() does to {name} does not depend on `rng`, so a bot sees one fixed "
            "arrangement of it, from which it can tell the true one."
        )
        return samples.finding("redeal", "redeal", f"{message} {_USE_RNG}")
    message = "redeal() does not depend on `rng`, so a bot plans for one fixed set of secrets."
    if changed and not drawn:
        return samples.finding("redeal", "redeal", f"{message} {_USE_RNG}", "warning")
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
            part, owner = part_at(starts[0], path), _owner(path, game.players)
            size = len(part) if isinstance(part, list | tuple) else 0
            # What a seat holds is presumed known to it, and most lone values to be public.
            small = size < (_STOCK if owner is None else 2) and not _decides(samples, path)
            if not idle and (owner == seat or small):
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


def redeal_hides_what_play_adds(samples: Samples) -> Finding | None:
    """Look for a draw or a choice in play that show() hides, and that no redeal replaces."""
    game = samples.game
    if not (defines(game, "redeal") and defines(game, "show")) or game.hidden is False:
        return None
    for sign in itertools.islice((each for each in signs(game) if each.twins), _STATES):
        acts = [*game.actions(sign.twins[0], sign.seat)]
        views = [[twin, *_redeals(game, twin, sign.seat)] for twin in sign.twins]
        parts = [*differing_parts(*sign.twins)]
        if acts and all(len(_values(each, path)) == 1 for each in views for path in parts):
            message = (
                f"{sign.words}, but a redeal for that seat leaves it as it is, so its bot can read "
                "it. If it is secret, draw it afresh in redeal(). If it is public, show it."
            )
            return samples.finding("leak", "redeal", message, "warning")
    return None


def _decides(samples: Samples, path: Path) -> bool:
    """Whether the game has its own show(), and another game's part would change who wins."""
    game, ends = samples.game, [states[-1] for states in samples.games[: 4 * _DONORS]]
    for end, other in itertools.pairwise(ends if defines(game, "show") else ()):
        with contextlib.suppress(Exception):  # the mixed state may make no sense
            mixed = with_part(deep_copy(end), path, deep_copy(part_at(other, path)))
            if snapshot(game.outcome(mixed)) != snapshot(game.outcome(end)):
                return True
    return False


def _owner(path: Path, players: int) -> int | None:
    """The seat that a path such as hands[1] belongs to."""
    return next((step for step in path if isinstance(step, int) and 0 <= step < players), None)


def _alike(first: Path, second: Path) -> bool:
    """Whether two paths name the same thing, of any seats."""
    return [s for s in first if isinstance(s, str)] == [s for s in second if isinstance(s, str)]


def _leak(samples: Samples, path: Path, seat: int, untouched: bool, severity: Severity) -> Finding:
    name = path_text(samples.games[0][0], path)
    problem = "leaves it as it is" if untouched else "only reorders it"
    message = (
        f"{name} comes from the deal, and a redeal for seat {seat} {problem}, so that seat's bot "
        "can read it. If it is secret, pool it with the other unseen cards, using "
        "kibitz.shuffle_together(). If it is public, write a show() that shows it."
    )
    return samples.finding("leak", "redeal", message, severity)


def _redeals(game: Game[Any, Any], state: Any, seat: int) -> list[Any]:
    return [game.redeal(deep_copy(state), seat, Rng(seed)) for seed in range(_REDEALS)]


def _paths(value: Any, players: int, path: Path = ()) -> Iterator[Path]:
    """The piles and values of a state. Lists are opened only where they hold one thing a seat."""
    parts, frozen = children(value), path and is_frozen(type(value))
    is_pile = isinstance(value, list | tuple) and path and len(value) != players
    if is_pile or frozen or not parts or len(path) > 4:
        yield path
    else:
        for step, child in parts.items():
            yield from _paths(child, players, (*path, step))


def _values(states: list[Any], path: Path, unordered: bool = False) -> set[str]:
    values = [part_at(state, path) for state in states]
    if unordered:
        values = [sorted(map(as_text, v)) if isinstance(v, list | tuple) else v for v in values]
    return set(map(as_text, values))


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
            own, other = part_at(state, path), part_at(donor, path)
            if isinstance(own, list) and isinstance(other, list):  # a pile's size is public
                other = other[: len(own)] + own[len(other) :]
            with contextlib.suppress(Exception):  # the mixed state may make no sense
                if view(with_part(deep_copy(state), path, deep_copy(other))) != view(state):
                    return True
    return False
