"""The bots that look ahead: `greedy`, `beam` and `alphabeta`."""

import dataclasses
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from kibitz.bots.searcher import Decision, Searcher
from kibitz.rules.errors import InputError, require_positive
from kibitz.rules.flat import FlatGame
from kibitz.rules.game import Game
from kibitz.rules.rng import Rng
from kibitz.search.engine import Engine, engine_for
from kibitz.search.judging import FIRMEST, lead_of
from kibitz.search.lookahead import Method, lookahead_for
from kibitz.search.thinking import Budget, Result, Taste, sides_of

DEFAULT_NODES = {True: 1_000_000, False: 10_000}
"""By whether the game is flat. Either is about a quarter of a second in a simple game."""


@dataclass(kw_only=True)
class Looker(Searcher):
    """Looks ahead one action more each time, and judges the horizon by the game's features.

    Chance gets `samples` draws, and fewer further down. Secrets are redealt `redeals` times. A
    first action that surely gains `enough` is taken without looking further.
    """

    samples: int = 12
    redeals: int = 6
    enough: float | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        require_positive(samples=self.samples, redeals=self.redeals, enough=self.enough)

    def _method(self) -> Method:
        return Method(
            samples=self.samples,
            worlds=self.redeals,
            enough=self.enough,
            every_value=self.skill < 1,
        )

    def _taste(self) -> Taste:
        return self.taste or Taste()

    def _engine(self, game: Game[Any, Any]) -> Engine:
        engine = engine_for(game, "thinking")
        lookahead_for(engine, game.players)
        return engine

    def _budget(self, game: Game[Any, Any]) -> Budget:
        given = self.nodes or self.depth or self.seconds
        nodes = self.nodes if given else DEFAULT_NODES[isinstance(game, FlatGame)]
        return Budget(nodes, self.depth, self.seconds)

    def _scaled(self, budget: Budget) -> Budget:
        depth = budget.depth and 1 + int(self.skill * (budget.depth - 1) + 0.5)
        alone = not (budget.nodes or budget.seconds)
        return dataclasses.replace(super()._scaled(budget), depth=depth if alone else budget.depth)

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
        return lookahead_for(engine, game.players).search(
            game, state, player, actions, self._taste(), self._method(), budget, seed
        )

    def _pick(self, game: Any, state: Any, actions: Sequence[Any], result: Result, rng: Rng) -> Any:
        scale, tilts = self._taste().scale, [each.value - 0.5 for each in result.candidates]
        leads = [
            math.copysign(math.inf, tilt) if abs(tilt) > FIRMEST else lead_of(tilt + 0.5, scale)
            for tilt in tilts
        ]
        return self._misjudged(result.candidates, leads, rng)


@dataclass(kw_only=True)
class AlphaBetaBot(Looker):
    """Searches every action of two sides. It is exact where it reaches the end of the game."""

    def decide(
        self, game: Any, state: Any, player: int, actions: Sequence[Any], rng: Rng, explain: bool
    ) -> Decision:
        if game.players > 2 and (sides := len(set(sides_of(game, state)))) > 2:
            raise InputError(
                f"alphabeta plays at most two sides, and this game has {sides}. Use mcts or beam."
            )
        return super().decide(game, state, player, actions, rng, explain)


@dataclass(kw_only=True)
class BeamBot(Looker):
    """Ranks each position's actions, and looks further only behind the best `width` of them."""

    width: int = 4

    def __post_init__(self) -> None:
        super().__post_init__()
        require_positive(width=self.width)

    def _method(self) -> Method:
        return dataclasses.replace(super()._method(), width=self.width)

    def _budget(self, game: Game[Any, Any]) -> Budget:
        given = self.nodes or self.depth or self.seconds
        budget = super()._budget(game)
        return budget if given else dataclasses.replace(budget, depth=3)


@dataclass(kw_only=True)
class GreedyBot(Looker):
    """Takes the action after which the position looks best."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.depth not in (None, 1):
            raise InputError("greedy looks one action ahead. For more depth, use beam.")

    def _budget(self, game: Game[Any, Any]) -> Budget:
        return Budget(self.nodes, 1, self.seconds)
