"""The `mcts` bot."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from kibitz.bots.searcher import Decision, Searcher
from kibitz.rules.errors import InputError, require_positive
from kibitz.rules.game import Game, defines
from kibitz.rules.rng import Rng
from kibitz.search import mcts
from kibitz.search.engine import Engine, engine_for
from kibitz.search.thinking import Budget, Result, Taste

DEFAULT_SIMS = 100
_LONGEST_REST = 1024


@dataclass(kw_only=True)
class MctsBot(Searcher):
    """Plays out many random games from here, and picks the action that did best.

    Its nodes are simulations, also called `sims`: 100 if it has no budget. `depth` cuts each short.
    With a personality, that judges each simulation `rollout` actions after it leaves the tree.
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
        # Where no simulation ends, searching tells nothing, and would make an endless game take
        # hours to find. The bot then plays at random for a while, and for longer each time.
        self._resting, self._rest = 0, 1

    def decide(
        self, game: Any, state: Any, player: int, actions: Sequence[Any], rng: Rng, explain: bool
    ) -> Decision:
        if self._resting and not explain:
            self._resting -= 1
            return Decision(rng.choice(actions), Result([], 0), 0.0, None)
        return super().decide(game, state, player, actions, rng, explain)

    def _engine(self, game: Game[Any, Any]) -> Engine:
        engine = engine_for(game, "thinking" if self._is_guided(game) else "playing")
        mcts.prepare(engine)
        return engine

    def _is_guided(self, game: Game[Any, Any]) -> bool:
        return bool(self.taste or self.depth) and defines(game, "features")

    def _budget(self, game: Game[Any, Any]) -> Budget:
        sims = self.sims or self.nodes or (None if self.seconds else DEFAULT_SIMS)
        return Budget(sims, self.depth, self.seconds)

    def _search(
        self,
        engine: Engine,
        game: Game[Any, Any],
        state: Any,
        player: int,
        actions: Sequence[Any],
        budget: Budget,
        seed: int,
    ) -> Result:
        if budget.nodes and self.skill < 1:  # or it would pick among the few that it tried
            budget.nodes = max(budget.nodes, min(2 * len(actions), self._budget(game).nodes or 0))
        return mcts.simulate(
            engine,
            game,
            state,
            player,
            seed=seed,
            width=len(actions),
            budget=budget,
            exploration=self.exploration,
            guide=(self.taste or Taste()) if self._is_guided(game) else None,
            reach=self.rollout if self.taste else self.depth or 0,
        )

    def _pick(self, game: Any, state: Any, actions: Sequence[Any], result: Result, rng: Rng) -> Any:
        self._rest = min(2 * self._rest, _LONGEST_REST) if result.blind else 1
        self._resting = self._rest if result.blind else 0
        candidates = [each for each in result.candidates if each.action in actions]
        if result.blind or not candidates:
            return rng.choice(actions)
        if game.simultaneous(state):  # a fixed choice could be read, so mix the good ones
            good = [each for each in candidates if 2 * each.visits >= candidates[0].visits]
            return rng.choices(good, [each.visits for each in good])[0].action
        return self._misjudged(candidates, [float(each.visits) for each in candidates], rng)
