"""What a bot asks a search, and what the search answers.

Several of these objects are made for each decision, so they are structs, which are quick to make.
"""

import math
import time
import weakref
from collections.abc import Callable, Mapping, Sequence
from contextvars import ContextVar
from typing import Any, Protocol, Self, TypeVar

from msgspec import Struct, field

from kibitz.backends.kernels import Interpreter, Kernels
from kibitz.game.contract import Game
from kibitz.game.data import replace
from kibitz.game.slots import Slots, features_of
from kibitz.search.judging import Judge

T = TypeVar("T")

NO_LIMIT = 1 << 62


class Listener(Protocol):
    """Follows a search that runs in the background."""

    def offer(self, action: Any) -> None:
        """Take the best action so far."""

    def wants_answer(self) -> bool:
        """Whether the search should stop now."""


LISTENER: ContextVar[Listener | None] = ContextVar("listener", default=None)


class Budget(Struct):
    """A search stops at whichever of these limits it reaches first."""

    nodes: int | None = None
    depth: int | None = None
    seconds: float | None = None
    began: float = field(default_factory=time.perf_counter)
    listener: Listener | None = field(default_factory=LISTENER.get)

    def is_out_of_time(self) -> bool:
        """Whether the clock, or a caller who cannot wait, ends the search."""
        late = time.perf_counter() - self.began >= (self.seconds or math.inf)
        return late or bool(self.listener and self.listener.wants_answer())


class Evaluation(Struct, frozen=True):
    """How an unfinished position is rated by its features. `Judge` does the sums."""

    weights: Mapping[str, float] = {}
    default_weight: float = 1.0
    rivalry: float = 1.0
    scale: float = 20.0

    def weight(self, feature: str) -> float:
        """A feature's weight."""
        return self.weights.get(feature, self.default_weight)


class Question(Struct):
    """Which of these actions should the player take?"""

    game: Game[Any, Any]
    state: Any
    player: int
    actions: Sequence[Any]
    seed: int
    budget: Budget
    evaluation: Evaluation
    explain: bool
    """A person will read the actions' values, so they are worth more effort."""
    kernels: Kernels
    root: Any = None
    """The state as `kernels` has loaded it."""

    @property
    def is_alone(self) -> bool:
        """Whether all seats are on one side, as in a solo or co-operative game."""
        return len(set(self.game.teams(self.state))) == 1

    def loaded_by(self, kernels: Kernels) -> Self:
        """The same question, ready to be searched with these kernels."""
        return replace(self, kernels=kernels, root=kernels.load(self.state))

    def set_up(self, judge: Judge) -> None:
        """Make the kernels, and a judge that they have built, go by the evaluation."""
        kernels, evaluation = self.kernels, self.evaluation
        judge.rivalry, judge.scale = evaluation.rivalry, evaluation.scale
        for seat, side in enumerate(sides_of(self.game, self.state)):
            judge.sides[seat] = side
        if kernels.compiled and kernels not in _compiled_features:
            _compiled_features[kernels] = features_of(self.game, self.state, 0)
        names = _compiled_features.get(kernels, evaluation.weights)
        kernels.set_weights({n: evaluation.weight(n) for n in names}, evaluation.default_weight)

    def plain_judge(self) -> tuple[Slots, Judge]:
        """The rules and a judge that go by the evaluation, for code that is not a kernel."""
        interpreter, judge = Interpreter(self.game), Judge.of(self.game.players)
        self.loaded_by(interpreter).set_up(judge)
        return interpreter.rules, judge


class Candidate(Struct, frozen=True):
    """What a search learnt about one of the player's actions."""

    action: Any
    value: float
    """The player's expected score."""
    visits: int = 0
    at_most: bool = False
    """The value is only an upper bound, since a better action had been found."""
    loses: bool = False
    """MCTS has seen that it loses at once, or to the next reply."""
    reasons: dict[str, float] | None = None
    """For a learned bot, how much each part of the state speaks for the action."""


class Answer(Struct, frozen=True):
    """What one search found."""

    candidates: list[Candidate] = []
    """Best first."""
    nodes: int = 0
    depth: int = 0
    exact: bool = False
    sure_gain: bool = False
    """The best action was good enough to end the search."""
    blind: bool = False
    """All simulations scored the same, so the choice is a random one."""
    endless: bool = False
    """All simulations scored the same, and none reached the end of the game."""
    may_bank: bool = False
    """The search stopped early, because its first candidate ends the game for a score."""


def sides_of(game: Game[Any, Any], state: Any) -> list[int]:
    """Each seat's side, numbered in the order of their first seats."""
    teams = list(game.teams(state))
    return [*map(list(dict.fromkeys(teams)).index, teams)]


_compiled_features: weakref.WeakKeyDictionary[Kernels, Any] = weakref.WeakKeyDictionary()
"""Compiled rules take a weight for each feature, in order. A flat game's names never change."""

_searches: weakref.WeakKeyDictionary[Kernels, dict[Any, Any]] = weakref.WeakKeyDictionary()


def search_for(kind: Callable[[Kernels, int], T], kernels: Kernels, players: int) -> T:
    """The search of this class for these kernels. It is compiled once, and keeps its memory."""
    made: dict[Any, T] = _searches.setdefault(kernels, {})
    if kind not in made:
        made[kind] = kind(kernels, players)
    return made[kind]
