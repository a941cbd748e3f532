"""Tests that copies of a state play as the original does.

A random game is played and recorded. It is then played again twice: going on with a copy at every
step, and going on with the original while copies play ahead. Both must repeat the record.
"""

import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from kibitz.game.contract import WAIT, Game
from kibitz.game.errors import InputError
from kibitz.game.rng import Rng
from kibitz.game.snapshots import first_difference, snapshot

Start: TypeAlias = Callable[[], Any]
"""It makes the same first state each time, and copies nothing."""
_Moves: TypeAlias = list[tuple[int, Any]]
_Step: TypeAlias = Callable[[Any], Any]

_STEPS_AHEAD, _CONTROLS = 2, 3
_RECORDING_SHARE = 0.2


@dataclass
class _Record:
    """One game: its moves, and what could be seen before each step and after the last."""

    start: Start
    moves: list[_Moves] = field(default_factory=list)
    sights: list[dict[str, Any]] = field(default_factory=list)
    last_state: Any = None


@dataclass(frozen=True)
class CopyTrial:
    """A way to copy a game's states, on trial."""

    game: Game[Any, Any]
    copy: _Step

    def first_fault(self, starts: Iterable[Start], steps: int, seconds: float) -> str | None:
        """How a copy differed from its original, within about so many steps and seconds."""
        deadline = time.monotonic() + seconds
        for seed, start in enumerate(starts):
            if steps <= 0 or (left := deadline - time.monotonic()) <= 0:
                break
            record = self._record(start, Rng(seed), steps, left * _RECORDING_SHARE)
            if record is None:
                break
            steps -= len(record.moves) + 1
            if fault := self._fault_in(record):
                # Rules that do not repeat themselves differ with no copy too.
                controls = (self._replay(record, lambda state: state) for _ in range(_CONTROLS))
                return None if any(controls) else fault
        return None

    def _fault_in(self, record: _Record) -> str | None:
        if difference := self._replay(record, self.copy):
            return f"A copy does not play as its original does: {difference}."
        if difference := self._replay(record, self._play_ahead):
            return f"Playing on a copy changes its original: {difference}."
        return None

    def _record(self, start: Start, choices: Rng, steps: int, seconds: float) -> _Record | None:
        """A random game, or None if the rules fail in it."""
        record, chance, deadline = _Record(start), Rng(), time.monotonic() + seconds
        try:
            state = start()
            record.sights.append(self._sight(state))
            while len(record.moves) < steps and (moves := self._pick(state, choices)):
                state = self._apply(state, moves, chance)
                record.moves.append(moves)
                record.sights.append(self._sight(state))
                if time.monotonic() > deadline:
                    break
            record.last_state = snapshot(state)
        except InputError:
            raise
        except Exception:
            return None
        return record

    def _replay(self, record: _Record, before_step: _Step) -> str | None:
        """Where the game first leaves the record, if each state goes through `before_step`."""
        done, ways = 0, ("without copies", "with them")
        try:
            for done, state in enumerate(self._states(record, before_step)):
                pair = record.sights[done], self._sight(state)
                if pair[0] != pair[1]:
                    part = next(name for name in pair[0] if pair[0][name] != pair[1][name])
                    first, second = (snapshot(sight[part]) for sight in pair)
                    difference = first_difference(first, second, part, ways)
                    return f"{_after(done)}, {difference or f'the {part} are not equal'}"
            difference = first_difference(record.last_state, snapshot(state), "state", ways)
        except InputError:
            raise
        except Exception as error:
            return f"{_after(done)}, the rules fail ({error})"
        return difference and f"{_after(done)}, {difference}"

    def _states(self, record: _Record, before_step: _Step) -> Iterator[Any]:
        state, chance = record.start(), Rng()
        yield state
        for moves in record.moves:
            state = self._apply(before_step(state), moves, chance)
            yield state

    def _play_ahead(self, state: Any) -> Any:
        """Play on a copy as a bot does, and give back the original."""
        twin, rng = self.copy(state), Rng(1)
        for _ in range(_STEPS_AHEAD):
            twin = self._apply(twin, self._pick(twin, rng), rng)
        return state

    def _sight(self, state: Any) -> dict[str, Any]:
        if (scores := self.game.outcome(state)) is not None:
            return {"outcome": list(scores), "actions": None}
        offers = [list(self.game.actions(state, seat)) for seat in range(self.game.players)]
        return {"outcome": None, "actions": offers}

    def _pick(self, state: Any, rng: Rng) -> _Moves:
        """One random move, or one for each seat that acts at once. There are none at the end."""
        offers = enumerate(self._sight(state)["actions"] or [])
        options = [[(seat, each) for each in offer if each != WAIT] for seat, offer in offers]
        moves = [rng.choice(each) for each in options if each]
        return [rng.choice(moves)] if moves and not self.game.simultaneous(state) else moves

    def _apply(self, state: Any, moves: _Moves, chance: Rng) -> Any:
        for seat, action in moves:
            state = self.game.apply(state, seat, action, chance)
        return state


def _after(steps: int) -> str:
    return f"after {steps:,} move{'' if steps == 1 else 's'}"
