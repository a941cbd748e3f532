"""In a worker: games that are watched for their choices, openings and features."""

import contextlib
import functools
import math
from collections.abc import Sequence
from typing import Any

from kibitz.game.contract import WAIT, Game, defines
from kibitz.game.rng import Rng
from kibitz.game.slots import features_of
from kibitz.search.ticks import Chooser
from kibitz.simulate.games import Samples, SingleGames
from kibitz.simulate.playback import describe
from kibitz.simulate.scoresheet import Scoresheet
from kibitz.simulate.simulator import Record, Simulator
from kibitz.simulate.totals import Totals, Trace

TRACED_GAMES, POINTS = 150, 20
"""The features of so many games are kept, at so many evenly spaced points."""

_PROBE_EVERY, _MOST_FEATURES, _MOST_NAMED = 7, 24, 12


class _WatchedGame:
    """Plays one game. It passes each decision on to the bots, and notes what it was like."""

    def __init__(self, simulator: Simulator, number: int) -> None:
        self.decisions = self.forced = self.probed = self.idle = 0
        self.opening: tuple[int, list[str], str] | None = None
        """The first choice: its seat, the texts of its actions, and that of the one taken."""
        self.texts: set[str] = set()
        """Of the actions at the decisions that were probed, where there were few."""
        self.trace: list[list[dict[str, float]]] = []
        loaded, rules = simulator.loaded_for(number), simulator.bare_rules()
        self._game, self._number, self._can_branch = loaded.game, number, loaded.backend.can_branch

        def chooser_of(state: Any, record: Record) -> Chooser:
            self._bots = simulator.bot_seats(number, rules)
            return self

        scoresheet = Scoresheet.of(1, rules.players)
        failed = simulator.play(number, rules, scoresheet, False, chooser_of).faults
        self.scores = [] if failed else [*map(float, scoresheet.scores)]

    def pick(self, state: Any, seat: int, options: Sequence[Any]) -> Any:
        self.decisions, self.forced = self.decisions + 1, self.forced + (len(options) == 1)
        if self._number < TRACED_GAMES:
            with contextlib.suppress(Exception):  # the stages report what fails in the rules
                self._look(state, seat, options)
        action = self._bots.pick(state, seat, options)
        if self.opening is None and len(options) > 1 and WAIT not in options:
            texts = [describe(self._game, state, seat, each) for each in options]
            self.opening = seat, texts, texts[options.index(action)]
        return action

    def _look(self, state: Any, seat: int, options: Sequence[Any]) -> None:
        game = self._game
        if defines(game, "features"):
            self.trace.append([_numbers(game, state, each) for each in range(game.players)])
        if (self.decisions + self._number) % _PROBE_EVERY == 0:
            self.probed += self._can_branch
            if len(options) > 1 and WAIT not in options:
                if len(options) <= _MOST_NAMED:
                    self.texts |= {describe(game, state, seat, each) for each in options}
                self.idle += self._can_branch and self._are_alike(state, seat, options)

    def _are_alike(self, state: Any, seat: int, options: Sequence[Any]) -> bool:
        """Whether every action gives one position. It takes a few draws to tell with dice."""
        game = self._game
        for seed in range(4):
            keys = (game.key(game.apply(game.copy(state), seat, a, Rng(seed))) for a in options)
            first = next(keys)
            if any(key != first for key in keys):
                return False
        return True


def _numbers(game: Game[Any, Any], state: Any, seat: int) -> dict[str, float]:
    features = [*features_of(game, state, seat).items()][:_MOST_FEATURES]
    return {str(name): float(value) for name, value in features if math.isfinite(value)}


class TracedGames(SingleGames, frozen=True):
    """Games whose decisions are noted, and of the first few, the features too."""

    def play_one(self, number: int, totals: Totals, samples: Samples) -> None:
        seen = _WatchedGame(self.simulator, number)
        if (scores := seen.scores) and seen.decisions:
            samples["forced",].append(seen.forced / seen.decisions)
            samples["idle",] += [seen.idle / seen.probed] if seen.probed else []
            if seen.opening and seen.opening[1] == _first_games_opening(self.simulator):
                samples["opening", seen.opening[2]].append(scores[seen.opening[0]])
            totals.counts.update(("text", text) for text in seen.texts)
            if seen.trace:
                last = len(seen.trace) - 1
                points = [seen.trace[round(at * last / (POINTS - 1))] for at in range(POINTS)]
                totals.traces.append(Trace(scores, points, number))


@functools.lru_cache(maxsize=2)
def _first_games_opening(simulator: Simulator) -> list[str] | None:
    opening = _WatchedGame(simulator, 0).opening
    return opening[1] if opening else None
