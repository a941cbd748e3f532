"""Tests a search's "unsolvable" against the things that it had to take on trust.

A search proves a loss only if the state holds all that bears on play, `copy` and `key` are true to
it, `solver_moves` leaves out nothing needed, and the compiled rules are the plain ones. A mistake
in those spoils most deals. So a process tests its first losses at length, and later ones briefly.
"""

import time
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from kibitz.backends.kernels import Interpreter
from kibitz.game.contract import Game, defines
from kibitz.game.errors import ContractError, InputError
from kibitz.game.rng import Rng
from kibitz.jobs.puzzles.outside import Outside
from kibitz.jobs.puzzles.walks import Walk
from kibitz.search.hunt import Manner
from kibitz.search.solver import OVERHEAD, Limits, Result, Solver, solver_for
from kibitz.search.solver_kernel import EXHAUSTED, WON

_THOROUGH_LOSSES, _THOROUGH_SECONDS = 5, 2.0
_BRIEF_SHARE = 0.1
"""Of the search's own time, for each test of a later loss."""

_RANDOM_GAMES, _RANDOM_STEPS, _LONGEST_GAME = 200, 3000, 300
_UNAIDED_NODES, _SPARE_MEGABYTES = 10_000, 50

_tested: Counter[type] = Counter()

_OUTSIDE = (
    "so a search cannot prove a loss. Keep all that changes during play in the state, and not in "
    "the game object, a global or a closure. Draw chance only in deal()."
)


@dataclass
class Loss:
    """A position from which a search has run out of moves."""

    game: Game[Any, Any]
    state: Any
    restart: Callable[[], Any]
    outside: Outside
    solver: Solver
    limits: Limits
    result: Result

    def tested(self, search_seconds: float) -> Result:
        """The result that stands. Rules that cannot give a proof are refused."""
        if changed := self.outside.change(self.restart):
            raise InputError(f"Play changes {changed}, which is outside the state, {_OUTSIDE}")
        thorough = _tested[type(self.game)] < _THOROUGH_LOSSES
        seconds = max(_BRIEF_SHARE * search_seconds, _THOROUGH_SECONDS * thorough)
        if thorough:
            self._compare_compiled() if self.solver.kernels.compiled else self._search_again()
        if (line := self._play_at_random(seconds)) is not None:
            if self._aids() or self.solver.kernels.compiled:
                raise self._missed(len(line))
            return Result("solvable", self.result.nodes, line)  # it hangs on the order in a set
        if self._aids() and (line := self._search_unaided(seconds)) is not None:
            raise self._missed(len(line))
        _tested[type(self.game)] += 1
        return self.result

    def _compare_compiled(self) -> None:
        """Search interpreted for as long as is affordable, and then as far compiled."""
        limits = Limits(_THOROUGH_SECONDS, memory=OVERHEAD[True] + _SPARE_MEGABYTES)
        status, plain = solver_for(self.game, True).search_once(self.state, Manner(), limits)
        nodes = plain.nodes + (status == EXHAUSTED)
        _, compiled = self.solver.search_once(self.state, Manner(), Limits(nodes=nodes))
        last = plain.nodes - 1
        if (
            status == WON
            or compiled.nodes != plain.nodes
            or compiled.line(last) != plain.line(last)
        ):
            raise _compiled_differs()

    def _search_again(self) -> None:
        """What the rules keep outside the state has been changed by the first search."""
        first = self.result
        second = self.solver.decide(self.game, self.state, self.limits)
        if second.verdict == "solvable" or (
            second.verdict == "unsolvable" and second.positions != first.positions
        ):
            raise InputError(f"Two searches of one position met different positions, {_OUTSIDE}")

    def _play_at_random(self, seconds: float) -> list[Any] | None:
        """The actions of a random game that wins, if there is one."""
        rng, steps, deadline = Rng(), 0, time.perf_counter() + seconds
        for _ in range(_RANDOM_GAMES):
            walk, offers, line = Walk(self.game, self.restart()), [], list[Any]()
            while len(line) < _LONGEST_GAME and (actions := walk.actions()):
                offers.append(actions)
                line.append(rng.choice(actions))
                walk.play(line[-1])
                if len(line) > 20 and time.perf_counter() > deadline:
                    break
            ending = walk.actions(), walk.is_won()
            self._follow(offers, line, ending, rng)
            if ending[1]:
                return line
            steps += len(line)
            if steps > _RANDOM_STEPS or time.perf_counter() > deadline:
                break
        return None

    def _follow(self, offers: list[list[Any]], line: list[Any], ending: Any, rng: Rng) -> None:
        """Play a game again as a search would: on copies, with other actions tried in between."""
        game, walk, played = self.game, Walk(self.game, self.restart()), 0
        for actions, action in zip(offers, line, strict=True):
            if not _are_alike(walk.actions(), actions):
                break
            Walk(game, game.copy(walk.state)).play(rng.choice(actions))
            walk.state = game.copy(walk.state)
            walk.play(action)
            played += 1
        last_offer, won = ending
        if played < len(line) or walk.is_won() != won or not _are_alike(walk.actions(), last_offer):
            raise InputError(
                f"The game goes another way on a copy of its state, after {played} moves, "
                f"{_OUTSIDE} A copy must share nothing that changes, and so its objects are new: "
                "compare them by value, as a dataclass does."
            )

    def _search_unaided(self, seconds: float) -> list[Any] | None:
        """A win that short searches find with every action and the default key, if any."""
        solver = Solver(Interpreter(_Unaided(self.game)))
        memory = OVERHEAD[False] + _SPARE_MEGABYTES
        limits = Limits(seconds / 2, _UNAIDED_NODES, memory)
        broad = Manner(leash=1, exact=True)  # it is its own guide, so it never strays
        for manner in (broad, replace(broad, leash=0)):
            status, hunt = solver.search_once(self.state, manner, limits)
            if status == WON:
                return hunt.line()
        return None

    def _aids(self) -> list[str]:
        return [
            name for name in ("key", "solver_moves", "solver_steps") if defines(self.game, name)
        ]

    def _missed(self, length: int) -> Exception:
        if not (aids := self._aids()):
            return _compiled_differs()
        others = "".join(f", or else {name}() did" for name in aids[1:2])
        return ContractError(
            aids[0],
            f"made the search miss a win in {length} moves{others}. A key must hold all that bears "
            "on play, and the solver's moves must keep every move that a win may need.",
        )


def _are_alike(first: list[Any], second: list[Any]) -> bool:
    """Actions that come from a set may be in another order in a copy."""
    return first == second or (len(first) == len(second) and all(a in second for a in first))


def _compiled_differs() -> InputError:
    return InputError(
        "The compiled rules play differently from the interpreted ones. `kibitz check` finds "
        "where. Or solve with --interpreted."
    )


class _Unaided(Game[Any, Any]):
    """A game without its own `key` and moves for the solver."""

    players = 1

    def __init__(self, game: Game[Any, Any]) -> None:
        self._game = game

    def actions(self, state: Any, player: int) -> Iterable[Any]:
        return self._game.actions(state, player)

    def apply(self, state: Any, player: int, action: Any, rng: Rng) -> Any:
        return self._game.apply(state, player, action, rng)

    def outcome(self, state: Any) -> Sequence[float] | None:
        return self._game.outcome(state)

    def stalled(self, state: Any) -> Sequence[float] | None:
        return self._game.stalled(state)

    def copy(self, state: Any) -> Any:
        return self._game.copy(state)

    def solver_distance(self, state: Any) -> int:
        return self._game.solver_distance(state)
