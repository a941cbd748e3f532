"""Puts a game's unsound shortcuts to the test on one deal."""

from typing import Any

from kibitz.game.contract import Game, defines
from kibitz.game.models import Model, model_of
from kibitz.game.slots import Slots, label
from kibitz.jobs.puzzles.proving import replay_line, require_no_global_chance
from kibitz.jobs.puzzles.walks import NoChance
from kibitz.search.hunt import Manner
from kibitz.search.solver import Limits, Solver, solver_for
from kibitz.search.solver_kernel import EXHAUSTED, play
from kibitz.simulate.stray_chance import global_chance

QUICK = "quick moves"


def audit_shortcuts(
    game: Game[Any, Any], state: Any, limits: Limits, interpreted: bool
) -> list[tuple[str, bool, str]]:
    """For each shortcut that comes up: its name, whether it said "won", and the true verdict.

    Each is judged at the first position at which a search that ignores it finds it to apply.
    Quick moves say "lost" of a deal when a search with only them runs out of positions.
    """
    if game.outcome(state) is not None:
        return []
    model = model_of(game, state)
    solver, before = solver_for(model.game, interpreted), global_chance()
    try:
        verdicts = _audit(game, state, model, solver, limits)
    except solver.kernels.failure:
        solver.forget()
        return audit_shortcuts(game, state, limits, True)
    require_no_global_chance(before)
    return verdicts


def _audit(
    game: Game[Any, Any], state: Any, model: Model, solver: Solver, limits: Limits
) -> list[tuple[str, bool, str]]:
    rules = Slots(model.game)
    calls: list[tuple[str, bool, list[Any], Any]] = []
    if defines(model.game, "solver_quick_moves"):
        status, _ = solver.search_once(model.root, Manner(quick=True), limits)
        calls += [(QUICK, False, [], model.root)] if status == EXHAUSTED else []
    if defines(model.game, "solver_shortcuts"):
        _, hunt = solver.search_once(model.root, Manner(watching=True), limits)
        for name, line in hunt.sightings().items():
            position = model.game.copy(model.root)
            for move in line:
                position = play(rules, position, move, NoChance("apply"))
            said = {label(each): won for each, won in model.game.solver_shortcuts(position)}
            calls.append((name, bool(said[name]), line, position))
    verdicts = []
    for name, won, line, position in calls:
        result = solver.decide(model.game, position, limits)
        if result.verdict == "solvable":
            replay_line(game, game.copy(state), *model.in_full(line + result.line))
        verdicts.append((name, won, str(result.verdict)))
    return verdicts
