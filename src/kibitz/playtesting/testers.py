"""Testers: they say which of a seat's actions a branching exploration should try."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from kibitz.bots.bot import Action
from kibitz.rules.errors import require_positive
from kibitz.rules.game import WAIT, Game
from kibitz.rules.rng import Rng
from kibitz.rules.slots import Slots


class Tester(ABC):
    """Picks the actions to try. One instance serves a seat through all branches of a root game."""

    __test__ = False  # pytest would otherwise take it for a class of tests

    @abstractmethod
    def pick(
        self, game: Game[Any, Action], state: Any, player: int, actions: Sequence[Action], rng: Rng
    ) -> Iterable[Action]:
        """Some of `actions`. `state` is a copy of the true state, secrets and all."""


@dataclass
class AllTester(Tester):
    """Tries every action."""

    def pick(
        self, game: Game[Any, Action], state: Any, player: int, actions: Sequence[Action], rng: Rng
    ) -> Iterable[Action]:
        return actions


@dataclass(kw_only=True)
class RandomTester(Tester):
    """Tries `k` actions at random."""

    k: int = 2

    def __post_init__(self) -> None:
        require_positive(k=self.k)

    def pick(
        self, game: Game[Any, Action], state: Any, player: int, actions: Sequence[Action], rng: Rng
    ) -> Iterable[Action]:
        return rng.sample(actions, min(self.k, len(actions)))


@dataclass
class BestTester(Tester):
    """Tries the `k` actions for which `weight(game, state, player, action)` is highest.

    Ties fall at random, and `WAIT` weighs 0.
    """

    weight: Callable[[Any, Any, int, Any], float]
    k: int = 2

    def __post_init__(self) -> None:
        require_positive(k=self.k)

    def pick(
        self, game: Game[Any, Action], state: Any, player: int, actions: Sequence[Action], rng: Rng
    ) -> Iterable[Action]:
        def weigh(action: Action) -> float:
            return 0 if action is WAIT else self.weight(game, state, player, action)

        return sorted(rng.sample(actions, len(actions)), key=weigh, reverse=True)[: self.k]


@dataclass(kw_only=True)
class LeastTriedTester(Tester):
    """Tries the `k` actions whose tags it has tried least. An untagged action is its own tag."""

    k: int = 2

    def __post_init__(self) -> None:
        require_positive(k=self.k)
        self._tried: Counter[Any] = Counter()
        self._rules: Slots | None = None

    def pick(
        self, game: Game[Any, Action], state: Any, player: int, actions: Sequence[Action], rng: Rng
    ) -> Iterable[Action]:
        rules = self._rules = self._rules or Slots(game)
        tagged = [
            (
                action,
                (action is not WAIT and [*rules.tags(state, player, action)]) or [repr(action)],
            )
            for action in rng.sample(actions, len(actions))
        ]
        tagged.sort(key=lambda entry: min(self._tried[tag] for tag in entry[1]))
        for _, tags in tagged[: self.k]:
            self._tried.update(tags)
        return [action for action, _ in tagged[: self.k]]


TESTERS: dict[str, type[Tester]] = {
    "all": AllTester,
    "random": RandomTester,
    "best": BestTester,
    "least-tried": LeastTriedTester,
}

READ_ONLY = (AllTester, RandomTester, LeastTriedTester)
"""The testers that need no copy of the state."""
