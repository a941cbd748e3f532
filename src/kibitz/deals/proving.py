"""From a position to a verdict, with every win played through on the plain rules."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from kibitz.arena import loop
from kibitz.arena.stray_chance import global_chance
from kibitz.rules.errors import ContractError, InputError, suggest
from kibitz.rules.game import WAIT, FromRuleFile, Game
from kibitz.rules.models import Model, model_of
from kibitz.rules.rng import Rng
from kibitz.rules.scores import is_win
from kibitz.rules.slots import Slots, require_scores, require_state
from kibitz.search.hunt import chance_error
from kibitz.search.solver import Limits, Result, solver_for

_SPOT_CHECKS, _SPOT_LIMITS = 5, Limits(nodes=3000)
_spot_checks: Counter[type] = Counter()


class NoChance(Rng):
    """A generator for a method that must not draw."""

    def __init__(self, method: str) -> None:
        self._method = method

    def _next(self) -> int:
        raise chance_error(self._method)


@dataclass
class Attempt:
    """A search from one position, whose win has not been checked yet."""

    game: Game[Any, Any]
    state: Any
    model: Model
    limits: Limits
    interpreted: bool
    result: Result

    def proof(self, shorten: bool = True) -> list[str]:
        """The win, checked, as the texts of single actions."""
        model, line = self.model.in_full(self.result.line)
        if line and shorten:
            solver = solver_for(model.game, self.interpreted)
            line = solver.shorten(model.root, line, self.limits)
        return replay_line(self.game, self.state, model, line)


def attempt(game: Game[Any, Any], state: Any, limits: Limits, interpreted: bool) -> Attempt:
    """Search from a position."""
    model = model_of(game, state)
    if (scores := game.outcome(state)) is not None:
        require_scores(scores, 1)
        result = Result("solvable" if is_win(scores[0]) else "unsolvable", 1)
        return Attempt(game, state, model, limits, interpreted, result)
    solver, before = solver_for(model.game, interpreted), global_chance()
    try:
        result = solver.decide(model.game, model.root, limits)
    except solver.engine.failure:  # interpreted, the same search raises the user's own error
        return attempt(game, state, limits, True)
    if global_chance() != before:
        raise InputError(
            "The rules draw from the global `random`, so no list of moves can prove a win. "
            "`kibitz check` finds the line."
        )
    if result.verdict == "unsolvable" and solver.engine.compiled:
        _spot_check(game, model)
    return Attempt(game, state, model, limits, interpreted, result)


def _spot_check(game: Game[Any, Any], model: Model) -> None:
    """A win is played again on the plain rules, but a loss rests on the compiled ones alone."""
    if isinstance(game, FromRuleFile) or _spot_checks[type(game)] >= _SPOT_CHECKS:
        return
    first, second = (
        solver_for(model.game, way).decide(model.game, model.root, _SPOT_LIMITS)
        for way in (False, True)
    )
    if (first.verdict, first.nodes) != (second.verdict, second.nodes):
        raise InputError(
            "The compiled rules play differently from the interpreted ones, as when a number "
            "passes 63 bits. `kibitz check` finds where. Or solve with --interpreted."
        )
    _spot_checks[type(game)] += 1


def replay_line(game: Game[Any, Any], start: Any, model: Model, line: Sequence[Any]) -> list[str]:
    """Play the solver's moves, allowing only what `actions` lists, and require a win."""
    walk = Walk(game, game.copy(start))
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
            "apply", "led the search to a win, but not when played again. Run `kibitz check`."
        )
    return walk.texts


def _require_own_text(game: Game[Any, Any], state: Any, action: Any, actions: list[Any]) -> None:
    text = game.describe(state, 0, action)
    if any(other != action and game.describe(state, 0, other) == text for other in actions):
        raise ContractError(
            "describe", f"calls two actions '{text}'. A proof is their texts, so make them differ."
        )


@dataclass
class Walk:
    """One game, played by the plain rules."""

    game: Game[Any, Any]
    state: Any
    texts: list[str] = field(default_factory=list)
    _chance: Rng = field(default_factory=lambda: NoChance("apply"))

    def actions(self) -> list[Any]:
        """What the player may do. Nothing, if the game is over or stuck."""
        if self.game.outcome(self.state) is not None:
            return []
        actions = list(self.game.actions(self.state, 0))
        return [] if WAIT in actions else actions

    def named(self, text: str) -> Any:
        """The action with this text. An error says why there is none."""
        by_text = {self.game.describe(self.state, 0, a): a for a in self.actions()}
        if text not in by_text:
            alike = [each for each in by_text if each.casefold() == text.strip().casefold()]
            if len(alike) != 1:
                hint = suggest(text, by_text) if by_text else "The game is over by then."
                raise InputError(f"move {len(self.texts) + 1}, '{text}', is not allowed. {hint}")
            (text,) = alike
        return by_text[text]

    def play(self, action: Any) -> None:
        """Apply an action."""
        self.texts.append(self.game.describe(self.state, 0, action))
        self.state = self.game.apply(self.state, 0, action, self._chance)
        require_state(self.state, "apply")

    def is_won(self) -> bool:
        """Whether the game has ended in a win."""
        scores = self.game.outcome(self.state)
        if scores is None and not self.actions():
            scores = self.game.stalled(self.state)
        return scores is not None and is_win(scores[0])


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
