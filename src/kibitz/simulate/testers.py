"""Testers: they say which of a seat's actions a branching exploration should try."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from kibitz.backends.python.helpers import maker
from kibitz.bots.bot import Action
from kibitz.bots.searcher import Thinker
from kibitz.game.contract import WAIT, Game
from kibitz.game.errors import require_positive
from kibitz.game.rng import Rng
from kibitz.game.slots import Slots
from kibitz.simulate.bot_loading import bot_maker, personality_file
from kibitz.simulate.seats import view_of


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


@dataclass
class PersonalityTester(Tester):
    """Tries the two actions that a personality's search ranks highest."""

    bot: Thinker

    def pick(
        self, game: Game[Any, Action], state: Any, player: int, actions: Sequence[Action], rng: Rng
    ) -> Iterable[Action]:
        decision = self.bot.decide(
            game, view_of(game, state, player, rng), player, actions, rng, False
        )
        return [each.action for each in decision.answer.candidates[:2]] or [decision.action]


TESTERS: dict[str, type[Tester]] = {
    "all": AllTester,
    "random": RandomTester,
    "best": BestTester,
    "least-tried": LeastTriedTester,
}

READ_ONLY = (AllTester, RandomTester, LeastTriedTester)
"""The testers that need no copy of the state."""


def tester_maker(source: Any, game: Game[Any, Any]) -> Callable[[], Tester]:
    """A function that gives a fresh tester, from a name, a personality, a class or an instance."""
    if isinstance(source, str) and source not in TESTERS and personality_file(source, game):
        make: Any = bot_maker(source, game)
        return lambda: PersonalityTester(make())
    return maker(source, Tester, TESTERS)
