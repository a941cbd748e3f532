"""The bots that come with Kibitz."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from kibitz.bots.bot import Action, Bot
from kibitz.rules.errors import InputError, require_positive
from kibitz.rules.game import Game
from kibitz.rules.rng import Rng
from kibitz.search.engine import Interpreter, engine_for
from kibitz.search.mcts import Result, think

DEFAULT_SIMS = 100
_LONGEST_REST = 1024


class CompiledMismatchError(Exception):
    """The compiled rules failed at a step that the interpreted rules get through."""


@dataclass
class RandomBot(Bot):
    """Picks any action, each as likely as the next."""

    def choose(
        self, game: Game[Any, Action], state: Any, player: int, actions: Sequence[Action], rng: Rng
    ) -> Action:
        return rng.choice(actions)


@dataclass(kw_only=True)
class MctsBot(Bot):
    """Plays out many random games from here, and picks the action that did best.

    It stops after `sims` simulations or `seconds`, whichever comes first; with neither, after 100.
    """

    sims: int | None = None
    seconds: float | None = None
    exploration: float = 0.7

    def __post_init__(self) -> None:
        require_positive(sims=self.sims, seconds=self.seconds)
        if self.exploration < 0:
            raise InputError(f"exploration must be 0 or more, not {self.exploration}.")
        # Where no simulation ends, searching tells nothing, and would make an endless game take
        # hours to find. The bot then plays at random for a while, and for longer each time.
        self._resting, self._rest = 0, 1

    def choose(
        self, game: Game[Any, Action], state: Any, player: int, actions: Sequence[Action], rng: Rng
    ) -> Action:
        if len(actions) == 1 or self._resting:
            self._resting = max(0, self._resting - 1)
            return rng.choice(actions)
        result = self._search(game, state, player, len(actions), rng.randrange(1 << 30))
        self._rest = min(2 * self._rest, _LONGEST_REST) if result.blind else 1
        self._resting = self._rest if result.blind else 0
        candidates = [each for each in result.candidates if each.action in actions]
        if result.blind or not candidates:
            return rng.choice(actions)
        best = max(candidates, key=lambda each: (each.visits, each.value))
        if game.simultaneous(state):  # a fixed choice could be read, so mix the good ones
            good = [each for each in candidates if 2 * each.visits >= best.visits]
            (best,) = rng.choices(good, [each.visits for each in good])
        return actions[actions.index(best.action)]

    def _search(
        self, game: Game[Any, Any], state: Any, player: int, width: int, seed: int
    ) -> Result:
        search = functools.partial(
            think,
            players=game.players,
            state=state,
            player=player,
            seed=seed,
            width=width,
            sims=self.sims or (None if self.seconds else DEFAULT_SIMS),
            seconds=self.seconds,
            exploration=self.exploration,
        )
        engine = engine_for(game)
        try:
            return search(engine)
        except engine.failure:
            pass
        result = search(Interpreter(game))  # this raises the user's error, with its traceback
        if self.seconds:  # a clock may stop the slower search before it gets there
            return result
        raise CompiledMismatchError


BOTS: dict[str, type[Bot]] = {"random": RandomBot, "mcts": MctsBot}
