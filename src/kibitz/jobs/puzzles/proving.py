"""From a position to a verdict. A win is played through on the plain rules, a loss is tested."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from kibitz.game.contract import FromRuleFile, Game
from kibitz.game.errors import ContractError, InputError
from kibitz.game.models import Model, model_of
from kibitz.game.scores import is_win
from kibitz.game.slots import Slots, require_scores
from kibitz.jobs.puzzles.losses import Loss
from kibitz.jobs.puzzles.outside import Outside
from kibitz.jobs.puzzles.walks import NoChance, Walk
from kibitz.search.solver import Limits, Result, solver_for
from kibitz.simulate import loop
from kibitz.simulate.stray_chance import global_chance


@dataclass
class Attempt:
    """A search from one position, whose win has not been checked yet."""

    game: Game[Any, Any]
    state: Any
    model: Model
    limits: Limits
    interpreted: bool
    result: Result
    restart: Callable[[], Any]

    def proof(self, shorten: bool = True) -> list[str]:
        """The win, checked, as the texts of single actions."""
        model, line = self.model.in_full(self.result.line)
        if line and shorten:
            solver = solver_for(model.game, self.interpreted)
            try:
                line = solver.shorten(model.root, line, self.limits)
            except solver.kernels.failure:
                line = solver_for(model.game, True).shorten(model.root, line, self.limits)
        return replay_line(self.game, self.restart(), model, line)


def attempt(
    game: Game[Any, Any], restart: Callable[[], Any], limits: Limits, interpreted: bool
) -> Attempt:
    """Search from the position that `restart` makes, anew at each call and without `copy`."""
    state = restart()
    model = model_of(game, state)
    if (scores := game.outcome(state)) is not None:
        require_scores(scores, 1)
        result = Result("solvable" if is_win(scores[0]) else "unsolvable", 1)
        return Attempt(game, state, model, limits, interpreted, result, restart)
    solver, before = solver_for(model.game, interpreted), global_chance()
    try:
        outside, began = Outside(game), time.perf_counter()
        result = solver.decide(model.game, model.root, limits)
        require_no_global_chance(before)
        if result.verdict == "unsolvable" and not isinstance(game, FromRuleFile):
            loss = Loss(game, state, restart, outside, solver, limits, result)
            result = loss.tested(time.perf_counter() - began)
    except solver.kernels.failure:  # interpreted, numbers have no limit and errors have a traceback
        solver.forget()
        return attempt(game, restart, limits, True)
    return Attempt(game, state, model, limits, interpreted, result, restart)


def require_no_global_chance(before: Any) -> None:
    """Refuse rules that have used a global generator since it had this `global_chance`."""
    if global_chance() != before:
        raise InputError(
            "The rules draw from the global `random`, so no list of moves can prove a win. "
            "`kibitz check` finds the line."
        )


def replay_line(game: Game[Any, Any], start: Any, model: Model, line: Sequence[Any]) -> list[str]:
    """Play the solver's moves on `start`, allowing only what `actions` lists. They must win."""
    walk = Walk(game, start)
    for move in line:
        for action in list(model.steps(walk.state, move)):
            if action not in (actions := walk.actions()):
                if walk.is_won():  # sooner than the move's last step
                    return walk.texts
                raise ContractError(
                    "solver_moves",
                    f"led to {action!r} after {len(walk.texts)} actions, which actions() does not "
                    "list there. Its moves must be actions, or have solver_steps() that are.",
                )
            if not isinstance(game, FromRuleFile):
                _require_own_text(game, walk.state, action, actions)
            walk.play(action)
    if not walk.is_won():
        raise ContractError(
            "apply",
            "led the search to a win, but not when played again. Keep all that changes "
            "during play in the state, and run `kibitz check`.",
        )
    return walk.texts


def _require_own_text(game: Game[Any, Any], state: Any, action: Any, actions: list[Any]) -> None:
    text = game.describe(state, 0, action)
    if any(other != action and game.describe(state, 0, other) == text for other in actions):
        raise ContractError(
            "describe", f"calls two actions '{text}'. A proof is their texts, so make them differ."
        )


def first_state(game: Game[Any, Any], deal: Any) -> Any:
    """The position in which a deal begins, which chance must not bear on."""
    return loop.first_state(Slots(game), NoChance("start"), deal)


def require_solo(game: Game[Any, Any]) -> None:
    """Refuse a game that the solver cannot take."""
    if game.players != 1:
        raise InputError(
            f"Only a game for one player can be solved, and this has players = {game.players}. "
            "If it is one, set players = 1."
        )
