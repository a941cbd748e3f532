"""Checks that copies of a state play as the original does.

A random game is played and recorded. It is then played again twice: going on with a copy at every
step, and going on with the original while copies play ahead. Both must repeat the record.
"""

import time
from collections.abc import Callable, Iterable
from typing import Any, TypeAlias

from kibitz.game.contract import WAIT, Game
from kibitz.game.errors import InputError
from kibitz.game.rng import Rng
from kibitz.game.snapshots import first_difference, snapshot
from kibitz.game.wording import counted

Start: TypeAlias = Callable[[], Any]
"""Makes the same first state each time, without copying anything."""

_STEPS_AHEAD, _CONTROLS = 2, 3
_RECORDING_SHARE = 0.2
_WAYS = "without copies", "with them"


def find_copy_fault(
    game: Game[Any, Any],
    copy: Callable[[Any], Any],
    starts: Iterable[Start],
    steps: int,
    seconds: float,
) -> str | None:
    """How a copy differed from its original, if one did in about so many steps and seconds."""

    def play_ahead(state: Any) -> Any:
        twin, rng = copy(state), Rng(1)
        for _ in range(_STEPS_AHEAD):
            twin = _apply(game, twin, _random_moves(game, twin, rng), rng)
        return state

    deadline = time.monotonic() + seconds
    for seed, start in enumerate(starts):
        if steps <= 0 or (left := deadline - time.monotonic()) <= 0:
            break
        try:
            record = _RecordedGame(game, start, Rng(seed), steps, left * _RECORDING_SHARE)
        except InputError:
            raise
        except Exception:  # the rules fail with no copy at all, which a playtest reports
            break
        steps -= len(record.moves) + 1
        for before_step, fault in (
            (copy, "A copy does not play as its original does"),
            (play_ahead, "Playing on a copy changes its original"),
        ):
            if difference := record.replay(before_step):
                # Rules that do not repeat themselves differ with no copy too.
                controls = (record.replay(lambda state: state) for _ in range(_CONTROLS))
                return None if any(controls) else f"{fault}: {difference}."
    return None


class _RecordedGame:
    """A random game: its moves, and the view before each step and after the last."""

    def __init__(self, game: Game[Any, Any], start: Start, rng: Rng, steps: int, seconds: float):
        deadline, state, chance = time.monotonic() + seconds, start(), Rng()
        self.game, self.start = game, start
        self.moves: list[list[tuple[int, Any]]] = []
        self.views = [_view(game, state)]
        while len(self.moves) < steps and (moves := _random_moves(game, state, rng)):
            state = _apply(game, state, moves, chance)
            self.moves.append(moves)
            self.views.append(_view(game, state))
            if time.monotonic() > deadline:
                break
        self.last_state = snapshot(state)

    def replay(self, before_step: Callable[[Any], Any]) -> str | None:
        """Where the game first leaves the record, if each state goes through `before_step`."""
        done, chance = 0, Rng()
        try:
            state = self.start()
            while not (difference := self._compare(state, done)) and done < len(self.moves):
                state = _apply(self.game, before_step(state), self.moves[done], chance)
                done += 1
            difference = difference or first_difference(
                self.last_state, snapshot(state), "state", _WAYS
            )
        except InputError:
            raise
        except Exception as error:
            difference = f"the rules fail ({error})"
        return difference and f"after {counted(done, 'move')}, {difference}"

    def _compare(self, state: Any, step: int) -> str | None:
        for part, seen in _view(self.game, state).items():
            if (recorded := self.views[step][part]) != seen:
                difference = first_difference(snapshot(recorded), snapshot(seen), part, _WAYS)
                return difference or f"the {part} are not equal"
        return None


def _view(game: Game[Any, Any], state: Any) -> dict[str, Any]:
    if (scores := game.outcome(state)) is not None:
        return {"outcome": list(scores), "actions": None}
    return {"outcome": None, "actions": [[*game.actions(state, s)] for s in range(game.players)]}


def _random_moves(game: Game[Any, Any], state: Any, rng: Rng) -> list[tuple[int, Any]]:
    """One (seat, action), or one for each seat that acts at once. There are none at the end."""
    offers = enumerate(_view(game, state)["actions"] or [])
    options = [[(seat, each) for each in offer if each != WAIT] for seat, offer in offers]
    moves = [rng.choice(each) for each in options if each]
    return [rng.choice(moves)] if moves and not game.simultaneous(state) else moves


def _apply(game: Game[Any, Any], state: Any, moves: list[tuple[int, Any]], chance: Rng) -> Any:
    for seat, action in moves:
        state = game.apply(state, seat, action, chance)
    return state
