"""What the bots that search have in common: budgets, skill and explanations."""

import math
import time
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from kibitz.backends.kernels import Interpreter, Kernels
from kibitz.bots.bot import Action, Bot
from kibitz.bots.secrets import require_fair
from kibitz.game.contract import Game
from kibitz.game.errors import InputError, require_positive
from kibitz.game.flat import DoesNotFitError
from kibitz.game.rng import Rng
from kibitz.search.lookahead import mean_of
from kibitz.search.thinking import Budget, Candidate, Result, Taste

_LEAST_SHARE = 1e-3
"""The share of its budget that a bot of skill 0 gets."""

_MOST_MISJUDGEMENT = 2.5
"""How far such a bot misjudges an action, in standard deviations of the actions' values."""


class CompiledMismatchError(Exception):
    """The compiled rules failed at a step that the interpreted rules get through."""


@dataclass(frozen=True)
class Decision:
    """A bot's choice, and what lay behind it."""

    action: Any
    result: Result
    seconds: float
    taste: Taste | None


class Thinker(Bot):
    """A bot that can say why it chose as it did."""

    def choose(
        self, game: Game[Any, Action], state: Any, player: int, actions: Sequence[Action], rng: Rng
    ) -> Action:
        action: Action = self.decide(game, state, player, actions, rng, False).action
        return action

    @abstractmethod
    def decide(
        self, game: Any, state: Any, player: int, actions: Sequence[Any], rng: Rng, explain: bool
    ) -> Decision:
        """Choose. Unless it is to `explain`, it need not think about its only action."""

    @abstractmethod
    def prepare(self, game: Game[Any, Any]) -> None:
        """Compile what it needs, so that no clock counts that."""


@dataclass(kw_only=True)
class Searcher(Thinker):
    """It stops at whichever budget it reaches first. Below a `skill` of 1 it has less of each, and
    misjudges its actions a little."""

    nodes: int | None = None
    depth: int | None = None
    seconds: float | None = None
    skill: float = 1.0
    taste: Taste | None = field(default=None, init=False, repr=False)
    """A personality sets this before each decision."""

    def __post_init__(self) -> None:
        require_positive(nodes=self.nodes, depth=self.depth, seconds=self.seconds)
        if not 0 <= self.skill <= 1:
            raise InputError(f"skill must be from 0 to 1, not {self.skill}.")

    def decide(
        self, game: Any, state: Any, player: int, actions: Sequence[Any], rng: Rng, explain: bool
    ) -> Decision:
        require_fair(game)
        if len(actions) == 1 and not explain:
            return Decision(rng.choice(actions), Result([], 0), 0.0, self.taste)
        seed, kernels = rng.randrange(1 << 30), self._kernels(game)
        budget = self._scaled(self._budget(game))
        try:
            result = self._search(kernels, game, state, player, actions, budget, seed)
        except kernels.failure as failure:
            # Interpreted, the search raises the user's error with its traceback.
            budget.began = time.perf_counter()
            result = self._search(Interpreter(game), game, state, player, actions, budget, seed)
            # A clock may stop the slower search before it gets there.
            if not budget.seconds and not isinstance(failure, DoesNotFitError):
                raise CompiledMismatchError from None
        seconds = time.perf_counter() - budget.began
        action = self._pick(game, state, actions, result, rng)
        return Decision(actions[actions.index(action)], result, seconds, self._taste())

    def prepare(self, game: Game[Any, Any]) -> None:
        require_fair(game)
        self._kernels(game)

    def _scaled(self, budget: Budget) -> Budget:
        share = _LEAST_SHARE ** (1 - self.skill)
        return Budget(  # the slack is for runtimes that disagree on a power's last bit
            budget.nodes and math.ceil(budget.nodes * share - 1e-6),
            budget.depth,
            budget.seconds and max(budget.seconds * share, min(budget.seconds, 0.02)),
        )

    def _misjudged(self, candidates: list[Candidate], worths: list[float], rng: Rng) -> Any:
        """The action that seems best through noise. So it errs mostly between near equals, and
        never misses a win or walks into a loss that it has seen."""
        open_ones = [worth for worth in worths if math.isfinite(worth)]
        if self.skill == 1 or len(open_ones) < 2:
            return candidates[0].action
        middle, lack = mean_of(open_ones), 1 - self.skill
        spread = math.sqrt(mean_of([(worth - middle) * (worth - middle) for worth in open_ones]))
        blur = _MOST_MISJUDGEMENT * lack * lack * spread
        seen = [w + blur * 2 * (rng.random() + rng.random() + rng.random() - 1.5) for w in worths]
        return candidates[seen.index(max(seen))].action

    def _taste(self) -> Taste | None:
        return self.taste

    @abstractmethod
    def _kernels(self, game: Game[Any, Any]) -> Kernels: ...

    @abstractmethod
    def _budget(self, game: Game[Any, Any]) -> Budget: ...

    @abstractmethod
    def _search(
        self,
        kernels: Kernels,
        game: Game[Any, Any],
        state: Any,
        player: int,
        actions: Sequence[Any],
        budget: Budget,
        seed: int,
    ) -> Result: ...

    @abstractmethod
    def _pick(
        self, game: Any, state: Any, actions: Sequence[Any], result: Result, rng: Rng
    ) -> Any: ...
