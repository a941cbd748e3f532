"""The `mcts` bot."""

import dataclasses
import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from kibitz.backends.kernels import Interpreter, Kernels, kernels_for
from kibitz.bots.searcher import Searcher
from kibitz.game.contract import Game, defines
from kibitz.game.errors import InputError, require_positive
from kibitz.game.rng import Rng
from kibitz.search import mcts
from kibitz.search.banking import NEARLY_WON, SLACK, Banker, Walker
from kibitz.search.endings import GOES_ON, SAMPLED_WIN, endings_for
from kibitz.search.thinking import Budget, Candidate, Result, Taste, is_alone

DEFAULT_SIMS = 100

_TRIALS_A_SIM = 8
"""How many of the rivals' replies it may try for each simulation, to avoid a loss in one."""

_LEAST_PATIENCE = 4

# All of these count the decisions in a row at which whole simulations told nothing.
_PATIENT_STREAK = 8
"""Until then, a game without features gets the full budget of whole simulations."""

_FULL_STREAK = 100
"""Until then, short simulations get the full budget."""

_LONGEST_REST, _GIVE_UP_AFTER = 256, 2000


@dataclass(kw_only=True)
class MctsBot(Searcher):
    """Plays out many random games from here, and picks the action that did best.

    Its nodes are simulations, also called `sims`: 100 if it has no budget. `depth` cuts each short.
    With a personality, that judges each simulation `rollout` actions after it leaves the tree.
    Whatever its budget, it takes a sure win in one.
    """

    sims: int | None = None
    exploration: float = 0.7
    rollout: int = 2

    def __post_init__(self) -> None:
        super().__post_init__()
        require_positive(sims=self.sims)
        for name in ("exploration", "rollout"):
            if getattr(self, name) < 0:
                raise InputError(f"{name} must be 0 or more, not {getattr(self, name)}.")
        self.blind_moves = 0
        """How many of its choices were random, since its simulations told it nothing."""
        self._banker = Banker()
        self._streak = 0
        """For how many decisions in a row whole simulations have told it nothing."""
        self._next_try = 0
        """The streak at which it plays whole simulations again."""
        self._interpreter: Kernels | None = None
        """For a flat game whose features do not compile."""

    def _kernels(self, game: Game[Any, Any]) -> Kernels:
        kernels = kernels_for(game, "thinking" if self._is_guided(game) else "playing")
        mcts.prepare(kernels)
        endings_for(kernels, game.players)
        return kernels

    def _is_guided(self, game: Game[Any, Any]) -> bool:
        return bool(self.taste or self.depth) and defines(game, "features")

    def _budget(self, game: Game[Any, Any]) -> Budget:
        sims = self.sims or self.nodes or (None if self.seconds else DEFAULT_SIMS)
        return Budget(sims, self.depth, self.seconds)

    def _search(
        self,
        kernels: Kernels,
        game: Game[Any, Any],
        state: Any,
        player: int,
        actions: Sequence[Any],
        budget: Budget,
        seed: int,
    ) -> Result:
        if budget.nodes and self.skill < 1:  # or it would pick among the few that it tried
            budget.nodes = max(budget.nodes, min(2 * len(actions), self._budget(game).nodes or 0))
        endings, root = endings_for(kernels, game.players), kernels.load(state)
        scores = endings.scores(root, player, actions, seed)
        best = max(scores)
        order = self._worth_trying(game, state, player, actions, scores, budget, seed)
        if not order:
            ending = Candidate(actions[scores.index(best)], 1.0 if best >= SAMPLED_WIN else best)
            return Result([ending], len(actions), 1, exact=best == 1)
        if best > 0:  # an ending is in sight, so whole simulations have something to tell
            self._next_try = 0
        search = functools.partial(
            mcts.simulate, game=game, state=state, player=player, seed=seed, width=len(actions),
            exploration=self.exploration, root=root,
        )  # fmt: skip
        result = self._simulate(search, kernels, game, len(actions), budget)
        ranked = _ranked(result, actions, order, scores, seed)
        losing = {index for index in order if scores[index] == 0}
        if not game.simultaneous(state):
            others = [index for index in ranked if index not in losing]
            trials = _TRIALS_A_SIM * (result.nodes or len(actions))
            losing.update(others[: endings.losing(others, trials)])
        losing = losing if len(losing) < len(order) else set()
        blind = result.blind and len(order) - len(losing) > 1
        return Result(_losers_last(ranked, losing), result.nodes, blind=blind)

    def _worth_trying(
        self,
        game: Game[Any, Any],
        state: Any,
        player: int,
        actions: Sequence[Any],
        scores: list[float],
        budget: Budget,
        seed: int,
    ) -> list[int]:
        """The indexes of the actions to choose among, or none if it should take the best ending."""
        best, everything = max(scores), list(range(len(actions)))
        resigns = best == 0 and self._streak >= _GIVE_UP_AFTER and is_alone(game, state)
        if best >= SAMPLED_WIN or resigns:
            return []
        if not (0 < best < NEARLY_WON and GOES_ON in scores and self._is_guided(game)):
            return everything
        onward = [index for index in everything if scores[index] == GOES_ON]
        walker = Walker(game, state, player, self.taste or Taste(), seed)
        promise = self._banker.promise(walker, [actions[i] for i in onward], best, budget, False)
        return everything if promise is None else onward if promise > best else []

    def _simulate(
        self,
        search: Callable[..., Result],
        kernels: Kernels,
        game: Game[Any, Any],
        width: int,
        budget: Budget,
    ) -> Result:
        """Play whole simulations. Where those tell nothing, play short ones for features to judge.

        So that an endless game does not take hours, whole ones are then tried less and less often,
        and the short ones get fewer.
        """
        taste, streak = self.taste or Taste(), self._streak
        if self._is_guided(game):
            reach = self.rollout if self.taste else None
            return search(kernels, budget=budget, guide=taste, reach=reach)
        has_features = defines(game, "features")
        patient = bool(budget.depth) or (streak < _PATIENT_STREAK and not has_features)
        result, next_try = Result([], 0, blind=True), self._next_try
        if streak >= next_try:
            patience = mcts.NO_LIMIT if patient else max(_LEAST_PATIENCE, width)
            result = search(kernels, budget=budget, guide=None, reach=None, patience=patience)
            if not result.blind:
                self._streak = self._next_try = 0
                return result
            if result.endless and not budget.depth:
                next_try = streak + 1 + min(streak + 1, _LONGEST_REST)
        if has_features:
            sims = budget.nodes
            if streak >= _FULL_STREAK:
                full = sims or DEFAULT_SIMS
                sims = max(min(full, width), full * _FULL_STREAK // streak)
            short = Budget(sims, None, budget.seconds, budget.began)
            judging = self._judging_engine(kernels, game)
            result = search(judging, budget=short, guide=taste, reach=0, root=None)
        self._streak, self._next_try = streak + 1, next_try
        return result

    def _judging_engine(self, kernels: Kernels, game: Game[Any, Any]) -> Kernels:
        """One that has the game's features, which playing does not need and so did not compile."""
        if not kernels.compiled:
            return kernels
        try:
            judging = self._interpreter or kernels_for(game, "thinking")
        except InputError:
            judging = self._interpreter = Interpreter(game)
        mcts.prepare(judging)
        return judging

    def _pick(self, game: Any, state: Any, actions: Sequence[Any], result: Result, rng: Rng) -> Any:
        candidates = [each for each in result.candidates if not each.loses]
        self.blind_moves += result.blind
        if result.blind or not candidates[0].visits:
            return candidates[0].action
        if game.simultaneous(state):  # a fixed choice could be read, so mix the good ones
            good = [each for each in candidates if 2 * each.visits >= candidates[0].visits]
            return rng.choices(good, [each.visits for each in good])[0].action
        tried = [each for each in candidates if each.visits]
        return self._misjudged(tried, [float(each.visits) for each in tried], rng)


def _ranked(
    result: Result, actions: Sequence[Any], order: list[int], scores: list[float], seed: int
) -> dict[int, Candidate]:
    """A candidate for each of these indexes of the actions, best first."""
    ranked, allowed = dict[int, Candidate](), set(order)
    for each in result.candidates:
        if each.action in actions and (index := actions.index(each.action)) in allowed:
            ranked.setdefault(index, each)
    top = next(iter(ranked.values())).value if ranked else 0.0
    if result.blind:
        first = Rng(seed).sample(order, len(order))
    else:  # an ending that is no worse goes first, or the bot might put it off for ever
        banks = [i for i in ranked if scores[i] > 0 and ranked[i].value > top - SLACK]
        first = [max(banks, key=lambda index: ranked[index].value)] if banks else []
    return {
        index: ranked.get(index) or Candidate(actions[index], top)
        for index in (*first, *ranked, *order)
    }


def _losers_last(ranked: dict[int, Candidate], losing: set[int]) -> list[Candidate]:
    """The candidates that the search tried, and the best one even if it did not."""
    best, *rest = (each for index, each in ranked.items() if index not in losing)
    losers = [each for index, each in ranked.items() if index in losing]
    rest += [dataclasses.replace(each, value=0.0, loses=True) for each in losers]
    return [best, *(each for each in rest if each.visits)]
