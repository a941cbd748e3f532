"""The work of a playtest's workers on the course of its games: choices, openings and features."""

import contextlib
import functools
import math
import time
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from kibitz.game.contract import WAIT, Game, defines
from kibitz.game.rng import Rng
from kibitz.game.slots import Slots, features_of
from kibitz.jobs.playtest.survey import is_copyable
from kibitz.runs.batches import BATCH_SECONDS
from kibitz.runs.worker import BLACK_BOX
from kibitz.search.ticks import Chooser
from kibitz.simulate import root_games
from kibitz.simulate.ledger import Ledger
from kibitz.simulate.playback import describe
from kibitz.simulate.simulator import Session, session_for
from kibitz.simulate.totals import Key, Totals
from kibitz.stats import Moments

TRACED_GAMES, POINTS = 150, 20
"""The features of so many games are kept, at so many evenly spaced points."""

_PROBE_EVERY, _MOST_FEATURES, _MOST_NAMED = 7, 24, 12


class _Recorder:
    """Passes each decision on to the seats, and notes what it was like."""

    def __init__(self, game: Game[Any, Any], number: int) -> None:
        self.decisions = self.forced = self.probed = self.idle = 0
        self.opening: tuple[int, list[str], str] | None = None
        """The first choice: its seat, the texts of its actions, and that of the one taken."""
        self.texts: set[str] = set()
        """Of the actions at the decisions that were probed, where there were few."""
        self.trace: list[list[dict[str, float]]] = []
        self._game, self._number, self._traced = game, number, number < TRACED_GAMES

    def around(self, inner: Chooser) -> Chooser:
        self._inner = inner
        return self

    def pick(self, state: Any, seat: int, options: Sequence[Any]) -> Any:
        self.decisions, self.forced = self.decisions + 1, self.forced + (len(options) == 1)
        if self._traced:
            with contextlib.suppress(Exception):  # the stages report what fails in the rules
                self._look(state, seat, options)
        action = self._inner.pick(state, seat, options)
        if self.opening is None and len(options) > 1 and WAIT not in options:
            texts = [describe(self._game, state, seat, each) for each in options]
            self.opening = seat, texts, texts[options.index(action)]
        return action

    def _look(self, state: Any, seat: int, options: Sequence[Any]) -> None:
        game = self._game
        if defines(game, "features"):
            self.trace.append([_numbers(game, state, each) for each in range(game.players)])
        if (self.decisions + self._number) % _PROBE_EVERY == 0:
            self.probed += is_copyable(game)
            if len(options) > 1 and WAIT not in options:
                if len(options) <= _MOST_NAMED:
                    self.texts |= {describe(game, state, seat, each) for each in options}
                self.idle += is_copyable(game) and self._are_alike(state, seat, options)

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


def _record(session: Session, number: int) -> tuple[_Recorder, list[float]]:
    """A game's record, and its scores unless it failed."""
    game = session.host_of(number).game
    rules, ledger, recorder = Slots(game), Ledger.of(1, game.players), _Recorder(game, number)
    rules.has_tags = rules.has_events = rules.has_check = False
    rules.has_metrics = rules.has_roles = False
    played = session.play(number, rules, ledger, False, recorder.around)
    return recorder, [] if played.faults else [*map(float, ledger.scores)]


@functools.lru_cache(maxsize=2)
def _usual_opening(session: Session) -> list[str] | None:
    opening = _record(session, 0)[0].opening
    return opening[1] if opening else None


def play_batch(brief: dict[str, Any], start: int, stop: int, careful: bool) -> dict[str, Any]:
    """Play these games again, and return the fields of a `Batch`."""
    root_games.prepare(brief)
    session, totals, traces = session_for(brief), Totals(), []
    samples: dict[Key, list[float]] = defaultdict(list)
    deadline = time.monotonic() + 2 * BATCH_SECONDS
    with session.host.watching(session.brief.hang_seconds, session.helper_codes):
        for number in range(start, start + 1 if careful else stop):
            BLACK_BOX.progress[0] = number
            seen, scores = _record(session, number)
            if scores and seen.decisions:
                samples["forced",].append(seen.forced / seen.decisions)
                samples["idle",] += [seen.idle / seen.probed] if seen.probed else []
                if seen.opening and seen.opening[1] == _usual_opening(session):
                    samples["opening", seen.opening[2]].append(scores[seen.opening[0]])
                totals.counts.update(("text", text) for text in seen.texts)
                if seen.trace:
                    last = len(seen.trace) - 1
                    points = [seen.trace[round(at * last / (POINTS - 1))] for at in range(POINTS)]
                    traces.append({"scores": scores, "points": points})
            if time.monotonic() > deadline:
                break
    totals.figures = {key: Moments.of(values) for key, values in samples.items() if values}
    return {"start": start, "stop": number + 1, "data": totals.to_json() | {"traces": traces}}
