"""The bots that look ahead: `greedy`, `beam` and `alphabeta`."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from kibitz.backends import backend_of
from kibitz.backends.kernels import Kernels, kernels_for
from kibitz.bots.searcher import Decision, Searcher
from kibitz.game.contract import Game
from kibitz.game.data import replace
from kibitz.game.errors import InputError, require_positive
from kibitz.game.rng import Rng
from kibitz.search.banking import SLACK, Banker, Playouts
from kibitz.search.judging import FIRMEST, lead_of
from kibitz.search.lookahead import Lookahead, Method
from kibitz.search.question import Answer, Budget, Candidate, Question, search_for, sides_of

DEFAULT_NODES = {True: 1_000_000, False: 10_000}
"""By whether the game can be compiled. Either is about a quarter of a second in a simple game."""

_WANDERING_DEPTH = 2
"""A stuck bot wanders: it picks any action that it does not see to lose within this depth."""


@dataclass(kw_only=True)
class LookaheadBot(Searcher):
    """Looks ahead one action more each time, and rates where it stops by the game's features.

    Chance gets `samples` draws, and fewer further down. Secrets are redealt `redeals` times. A
    first action that surely gains `enough` is taken without looking further.
    """

    samples: int = 12
    redeals: int = 6
    enough: float | None = None

    width = 0  # an option only of `beam`. With 0, it follows every action.

    def __post_init__(self) -> None:
        super().__post_init__()
        require_positive(samples=self.samples, redeals=self.redeals, enough=self.enough)
        self._banker = Banker()

    def prepare(self, game: Game[Any, Any]) -> Kernels:
        kernels = kernels_for(game, "thinking")
        search_for(Lookahead, kernels, game.players)
        return kernels

    def _budget(self, game: Game[Any, Any], actions: Sequence[Any]) -> Budget:
        nodes, depth = self.nodes, self.depth
        if not (nodes or depth or self.seconds):
            nodes, depth = DEFAULT_NODES[backend_of(game).compiles], 3 if self.width else None
        elif depth and not (nodes or self.seconds):  # its only budget, so skill must shrink it
            depth = 1 + int(self.skill * (depth - 1) + 0.5)
        return self._budget_for_skill(nodes, depth)

    def _search(self, question: Question, rng: Rng) -> Decision:
        banker, budget, was_stuck = self._banker, question.budget, self._banker.stuck
        if was_stuck:
            budget.depth = min(budget.depth or _WANDERING_DEPTH, _WANDERING_DEPTH)
        answer = shown = first = self._look(question, least_bank=banker.least_score)
        if first.may_bank:
            answer, shown = self._bank_or_play_on(question, first)
        candidates = answer.candidates
        banker.note(question, candidates[0].value)
        wanders = was_stuck and banker.stuck and not first.may_bank
        if wanders and (safe := [each for each in candidates if each.value > 0]):
            return Decision(rng.choice(safe).action, shown, question.evaluation)
        leads = [_lead(each.value, question.evaluation.scale) for each in candidates]
        return Decision(self._pick_with_noise(candidates, leads, rng), shown, question.evaluation)

    def _look(self, question: Question, **more: Any) -> Answer:
        every_value = self.skill < 1 or self._banker.stuck
        method = Method(self.width, self.samples, self.redeals, self.enough, every_value, **more)
        lookahead = search_for(Lookahead, question.kernels, question.game.players)
        return lookahead.search(question, method)

    def _bank_or_play_on(self, question: Question, choice: Answer) -> tuple[Answer, Answer]:
        """Search again, knowing whether playing on beats the ending that is on offer.

        Returns the answer to go by, and the one to show.
        """
        bank, onward = choice.candidates[0], [each.action for each in choice.candidates[1:]]
        if self._banker.gives_up:
            answer = replace(choice, candidates=[bank])
            return answer, answer
        playouts = Playouts(question)
        promise = self._banker.promise(playouts, onward, bank.value, question.explain)
        if promise is None:  # there is no time left, so the first look must do
            answer = replace(choice, candidates=sorted(choice.candidates, key=lambda c: -c.value))
        elif promise <= bank.value:
            answer = self._look(question, ceiling=bank.value)
            if answer.candidates[0].value <= bank.value + SLACK:
                others = [each for each in answer.candidates if each.action != bank.action]
                answer = replace(answer, candidates=[bank, *others])
        elif question.budget.depth != 1 and not question.is_alone:
            answer = self._look(question)  # a deeper search may see threats that playouts do not
        else:
            answer = self._look(replace(question, actions=onward))
            # To the features, doing nothing looks safer than a risk that the playouts found to pay.
            if playouts.favourite and playouts.stands_still(answer.candidates[0].value):
                answer = self._look(replace(question, actions=playouts.favourite))
            if question.explain:
                return answer, replace(answer, candidates=[*_as_scores(answer, promise), bank])
        return answer, answer


def _lead(value: float, scale: float) -> float:
    """The lead that an action's value stands for. It is infinite for a sure win or loss."""
    tilt = value - 0.5
    return math.copysign(math.inf, tilt) if abs(tilt) > FIRMEST else lead_of(tilt + 0.5, scale)


def _as_scores(answer: Answer, promise: float) -> list[Candidate]:
    """For a reader: the candidates, scaled so that none looks better than playing on turned out."""
    top = answer.candidates[0].value
    if answer.exact or promise == 1 or top == 0:
        return answer.candidates
    return [replace(each, value=each.value / top * promise) for each in answer.candidates]


@dataclass(kw_only=True)
class AlphaBetaBot(LookaheadBot):
    """Searches every action of two sides. It is exact where it reaches the end of the game."""

    def _search(self, question: Question, rng: Rng) -> Decision:
        game = question.game
        if game.players > 2 and (sides := len(set(sides_of(game, question.state)))) > 2:
            raise InputError(
                f"alphabeta plays at most two sides, and this game has {sides}. Use mcts or beam."
            )
        return super()._search(question, rng)


@dataclass(kw_only=True)
class BeamBot(LookaheadBot):
    """Ranks each position's actions, and looks further only behind the best `width` of them."""

    width: int = 4

    def __post_init__(self) -> None:
        super().__post_init__()
        require_positive(width=self.width)


@dataclass(kw_only=True)
class GreedyBot(LookaheadBot):
    """Takes the action after which the position looks best."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.depth not in (None, 1):
            raise InputError("greedy looks one action ahead. For more depth, use beam.")
        self.depth = 1
