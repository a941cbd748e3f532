"""The bots that look ahead: `greedy`, `beam` and `alphabeta`."""

import dataclasses
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from kibitz.backends.kernels import Kernels, kernels_for
from kibitz.bots.searcher import Decision, Searcher
from kibitz.game.contract import Game
from kibitz.game.errors import InputError, require_positive
from kibitz.game.flat import FlatGame
from kibitz.game.rng import Rng
from kibitz.search.banking import SLACK, Banker, Walker
from kibitz.search.judging import FIRMEST, lead_of
from kibitz.search.lookahead import Method, lookahead_for
from kibitz.search.thinking import Budget, Candidate, Result, Taste, is_alone, sides_of

DEFAULT_NODES = {True: 1_000_000, False: 10_000}
"""By whether the game is flat. Either is about a quarter of a second in a simple game."""

_WANDERING_DEPTH = 2
"""A stuck bot wanders: it picks any action that it does not see to lose within this depth."""


@dataclass(kw_only=True)
class LookaheadBot(Searcher):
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
        self._banker = Banker()
        self._explaining = self._wandering = False
        self._declined: tuple[Candidate, float] | None = None
        """The ending that this decision passed over, and what playing on promised."""

    def decide(
        self, game: Any, state: Any, player: int, actions: Sequence[Any], rng: Rng, explain: bool
    ) -> Decision:
        self._explaining, self._declined = explain, None
        decision = super().decide(game, state, player, actions, rng, explain)
        if not (explain and self._declined):
            return decision
        return dataclasses.replace(decision, result=_in_scores(decision.result, *self._declined))

    def _method(self) -> Method:
        return Method(
            samples=self.samples,
            worlds=self.redeals,
            enough=self.enough,
            every_value=self.skill < 1 or self._banker.stuck,
        )

    def _taste(self) -> Taste:
        return self.taste or Taste()

    def _kernels(self, game: Game[Any, Any]) -> Kernels:
        kernels = kernels_for(game, "thinking")
        lookahead_for(kernels, game.players)
        return kernels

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
        kernels: Kernels,
        game: Game[Any, Any],
        state: Any,
        player: int,
        actions: Sequence[Any],
        budget: Budget,
        seed: int,
    ) -> Result:
        banker, taste, was_stuck = self._banker, self._taste(), self._banker.stuck
        if was_stuck:
            budget.depth = min(budget.depth or _WANDERING_DEPTH, _WANDERING_DEPTH)

        def look(options: Sequence[Any], **changes: Any) -> Result:
            method = dataclasses.replace(self._method(), **changes)
            lookahead = lookahead_for(kernels, game.players)
            return lookahead.search(game, state, player, options, taste, method, budget, seed)

        result = look(actions, least_bank=banker.least_score)
        may_bank = result.may_bank
        if may_bank and banker.is_weary:
            result = dataclasses.replace(result, candidates=result.candidates[:1])
        elif may_bank:
            # Against rivals, a deeper search may see threats that greedy play does not.
            trusted = budget.depth == 1 or is_alone(game, state)
            walker = Walker(game, state, player, taste, seed)
            result = self._bank_or_play_on(result, actions, look, walker, budget, trusted)
        banker.note(result.candidates[0].value)
        self._wandering = was_stuck and banker.stuck and not may_bank
        if banker.may_be_stuck and is_alone(game, state):
            banker.review(Walker(game, state, player, taste, seed), actions)
        return result

    def _bank_or_play_on(
        self,
        choice: Result,
        actions: Sequence[Any],
        look: Callable[..., Result],
        walker: Walker,
        budget: Budget,
        trusted: bool,
    ) -> Result:
        """Search again, knowing whether playing on beats the ending that is on offer."""
        bank, onward = choice.candidates[0], [each.action for each in choice.candidates[1:]]
        promise = self._banker.promise(walker, onward, bank.value, budget, self._explaining)
        if promise is None:  # there is no time left, so the first look must do
            ranked = sorted(choice.candidates, key=lambda each: -each.value)
            return dataclasses.replace(choice, candidates=ranked)
        if promise > bank.value and not trusted:
            return look(actions)
        if promise > bank.value:
            self._declined, result = (bank, promise), look(onward)
            # To the features, doing nothing looks safer than the risk that the walks found to pay.
            idles = walker.favourite and walker.stands_still(result.candidates[0].value)
            return look(walker.favourite) if idles else result
        result = look(actions, ceiling=bank.value)
        if result.candidates[0].value > bank.value + SLACK:
            return result
        others = [each for each in result.candidates if each.action != bank.action]
        return dataclasses.replace(result, candidates=[bank, *others])

    def _pick(self, game: Any, state: Any, actions: Sequence[Any], result: Result, rng: Rng) -> Any:
        if self._wandering and (safe := [each for each in result.candidates if each.value > 0]):
            return rng.choice(safe).action
        scale, tilts = self._taste().scale, [each.value - 0.5 for each in result.candidates]
        leads = [
            math.copysign(math.inf, tilt) if abs(tilt) > FIRMEST else lead_of(tilt + 0.5, scale)
            for tilt in tilts
        ]
        return self._misjudged(result.candidates, leads, rng)


def _in_scores(result: Result, bank: Candidate, promise: float) -> Result:
    """For a reader: no action looks better than playing on turned out, and the ending is listed."""
    top = result.candidates[0].value
    if result.exact or promise == 1 or top == 0:
        return dataclasses.replace(result, candidates=[*result.candidates, bank])
    scaled = [dataclasses.replace(c, value=c.value / top * promise) for c in result.candidates]
    return dataclasses.replace(result, candidates=[*scaled, bank])


@dataclass(kw_only=True)
class AlphaBetaBot(LookaheadBot):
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
class BeamBot(LookaheadBot):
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
class GreedyBot(LookaheadBot):
    """Takes the action after which the position looks best."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.depth not in (None, 1):
            raise InputError("greedy looks one action ahead. For more depth, use beam.")

    def _budget(self, game: Game[Any, Any]) -> Budget:
        return Budget(self.nodes, 1, self.seconds)
