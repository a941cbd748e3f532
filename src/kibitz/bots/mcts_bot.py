"""The `mcts` bot."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from kibitz.backends.kernels import Interpreter, Kernels, kernels_for
from kibitz.bots.learned_bot import model_in
from kibitz.bots.searcher import Decision, Searcher
from kibitz.game.contract import Game, defines
from kibitz.game.data import replace
from kibitz.game.errors import InputError, require_positive
from kibitz.game.rng import Rng
from kibitz.search.banking import NEARLY_WON, SLACK, Banker, Playouts
from kibitz.search.endings import GOES_ON, SAMPLED_WIN
from kibitz.search.guided import GuidedMcts
from kibitz.search.mcts import Mcts
from kibitz.search.question import NO_LIMIT, Answer, Budget, Candidate, Question, search_for

DEFAULT_SIMS = 100

_TRIALS_A_SIM = 8
"""How many of the rivals' replies it may try for each simulation, to avoid a loss in one."""

_LEAST_PATIENCE = 4

# These four count the decisions in a row at which whole simulations all scored the same.
_PATIENT_STREAK = 8  # until then, a game without features gets its full budget of whole ones
_FULL_STREAK = 100  # until then, short simulations get the full budget
_LONGEST_REST = 256  # between two tries of whole simulations
_RESIGN_STREAK = 2000


@dataclass(kw_only=True)
class MctsBot(Searcher):
    """Plays out many random games from here, and picks the action that did best.

    Its nodes are simulations, also called `sims`: 100 if it has no budget. `depth` cuts each short.
    With a personality, that rates each simulation `rollout` actions after it leaves the tree.
    With a learned bot's file as its `model`, that says what to try, and rates where it leads.
    Whatever its budget, it takes a sure win in one.
    """

    sims: int | None = None
    exploration: float = 0.7
    rollout: int = 2
    model: str = ""

    def __post_init__(self) -> None:
        super().__post_init__()
        require_positive(sims=self.sims)
        for name in ("exploration", "rollout"):
            if getattr(self, name) < 0:
                raise InputError(f"{name} must be 0 or more, not {getattr(self, name)}.")
        self._banker = Banker()
        self._streak = 0
        """For how many decisions in a row whole simulations have told it nothing."""
        self._next_try = 0
        """The streak at which it plays whole simulations again."""
        self._interpreter: Kernels | None = None
        """For a flat game whose features do not compile."""
        self._model = model_in(self.model) if self.model else None

    def admit(self, game: Game[Any, Any]) -> None:
        if self._model:
            self._model.require_for(game)
        super().admit(game)

    def prepare(self, game: Game[Any, Any]) -> Kernels:
        if self._model:
            self._model.prepare()
            return kernels_for(game, "reading")
        kernels = kernels_for(game, "thinking" if self._uses_features(game) else "playing")
        search_for(Mcts, kernels, game.players)
        return kernels

    def _uses_features(self, game: Game[Any, Any]) -> bool:
        return bool(self.evaluation or self.depth) and defines(game, "features")

    def _budget(self, game: Game[Any, Any], actions: Sequence[Any]) -> Budget:
        sims = self.sims or self.nodes or (None if self.seconds else DEFAULT_SIMS)
        budget = self._budget_for_skill(sims, self.depth)
        if sims and budget.nodes:  # or a weak bot would pick among the few actions that it tried
            budget.nodes = max(budget.nodes, min(2 * len(actions), sims))
        return budget

    def _search(self, question: Question, rng: Rng) -> Decision:
        answer = self._rank(question)
        self.blind_moves += answer.blind
        best = answer.candidates[0]
        tried = [each for each in answer.candidates if each.visits and not each.loses]
        if answer.blind or not best.visits:
            action = best.action
        elif question.game.simultaneous(question.state):
            # Rivals could learn a fixed choice, so it mixes the good ones.
            good = [each for each in tried if 2 * each.visits >= best.visits]
            action = rng.choices(good, [each.visits for each in good])[0].action
        else:
            action = self._pick_with_noise(tried, [each.visits for each in tried], rng)
        return Decision(action, answer, self.evaluation)

    def _rank(self, question: Question) -> Answer:
        """Take an ending if that is best. Otherwise simulate, and put last what loses in one."""
        mcts, actions = search_for(Mcts, question.kernels, question.game.players), question.actions
        scores = mcts.endings.scores(question)
        best, allowed = max(scores), self._worth_trying(question, scores)
        if not allowed:
            ending = Candidate(actions[scores.index(best)], 1.0 if best >= SAMPLED_WIN else best)
            return Answer([ending], len(actions), 1, exact=best == 1)
        if best > 0:  # an ending is in sight, so whole simulations have something to tell
            self._next_try = 0
        answer = self._simulate(mcts, question)
        ranked = _ranked(question, answer, allowed, scores)
        losing = {index for index in allowed if scores[index] == 0}
        if not question.game.simultaneous(question.state):
            others = [index for index in ranked if index not in losing]
            trials = _TRIALS_A_SIM * (answer.nodes or len(actions))
            losing.update(mcts.endings.losers(question, others, trials))
        losing = losing if len(losing) < len(allowed) else set()
        first, *rest = [each for index, each in ranked.items() if index not in losing]
        rest += [replace(each, value=0.0, loses=True) for i, each in ranked.items() if i in losing]
        blind = answer.blind and len(allowed) - len(losing) > 1
        return Answer([first, *[each for each in rest if each.visits]], answer.nodes, blind=blind)

    def _worth_trying(self, question: Question, scores: list[float]) -> Sequence[int]:
        """The indexes of the actions to choose among, or none if it should take the best ending."""
        best, everything = max(scores), range(len(scores))
        resigns = best == 0 and self._streak >= _RESIGN_STREAK and question.is_alone
        if best >= SAMPLED_WIN or resigns:
            return []
        if not (0 < best < NEARLY_WON and GOES_ON in scores and self._uses_features(question.game)):
            return everything
        onward = [index for index in everything if scores[index] == GOES_ON]
        actions = [question.actions[index] for index in onward]
        promise = self._banker.promise(Playouts(question), actions, best, False)
        return everything if promise is None else onward if promise > best else []

    def _simulate(self, mcts: Mcts, question: Question) -> Answer:
        """Play whole simulations. Where those tell nothing, play short ones for features to rate.

        So that an endless game does not take hours, whole ones are then tried less and less often,
        and the short ones get fewer.
        """
        game, budget, width = question.game, question.budget, len(question.actions)
        if self._model:
            guided = search_for(GuidedMcts, question.kernels, game.players)
            return guided.search(question, partial(self._model.rate, game), self.exploration)
        if self._uses_features(game):
            reach = self.rollout if self.evaluation else NO_LIMIT
            return mcts.simulate(question, self.exploration, guided=True, reach=reach)
        streak, next_try, has_features = self._streak, self._next_try, defines(game, "features")
        answer = Answer(blind=True)
        if streak >= next_try:
            patient = budget.depth or (streak < _PATIENT_STREAK and not has_features)
            patience = NO_LIMIT if patient else max(_LEAST_PATIENCE, width)
            answer = mcts.simulate(question, self.exploration, patience=patience)
            if not answer.blind:
                self._streak = self._next_try = 0
                return answer
            if answer.endless and not budget.depth:
                next_try = streak + 1 + min(streak + 1, _LONGEST_REST)
        if has_features:
            sims, full = budget.nodes, budget.nodes or DEFAULT_SIMS
            if streak >= _FULL_STREAK:
                sims = max(min(full, width), full * _FULL_STREAK // streak)
            short = question.loaded_by(self._kernels_with_features(question))
            short.budget = replace(budget, nodes=sims)
            mcts = search_for(Mcts, short.kernels, game.players)
            answer = mcts.simulate(short, self.exploration, guided=True, reach=0)
        self._streak, self._next_try = streak + 1, next_try
        return answer

    def _kernels_with_features(self, question: Question) -> Kernels:
        """Whole simulations need no features, so the question's kernels did not compile them."""
        if not question.kernels.compiled:
            return question.kernels
        try:
            return self._interpreter or kernels_for(question.game, "thinking")
        except InputError:
            self._interpreter = Interpreter(question.game)
            return self._interpreter


def _ranked(
    question: Question, answer: Answer, allowed: Sequence[int], scores: list[float]
) -> dict[int, Candidate]:
    """A candidate for each of the allowed actions, by its index, best first."""
    ranked, actions, wanted = dict[int, Candidate](), question.actions, set(allowed)
    for each in answer.candidates:
        if each.action in actions and (index := actions.index(each.action)) in wanted:
            ranked.setdefault(index, each)
    top = next(iter(ranked.values())).value if ranked else 0.0
    if answer.blind:
        first = Rng(question.seed).sample(allowed, len(allowed))
    else:  # an ending that is no worse goes first, or the bot might put it off for ever
        banks = [i for i in ranked if scores[i] > 0 and ranked[i].value > top - SLACK]
        first = [max(banks, key=lambda index: ranked[index].value)] if banks else []
    order = dict.fromkeys((*first, *ranked, *allowed))
    return {index: ranked.get(index) or Candidate(actions[index], top) for index in order}
