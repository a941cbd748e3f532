"""A bot that wins nearly every game wins with any cards. So it weighs them with a handicap."""

import contextlib
import statistics
import time

from kibitz.game.rng import seed_for
from kibitz.jobs.playtest.runner import Runner
from kibitz.runs.workers import WorkerLostError
from kibitz.simulate.games import Games
from kibitz.simulate.learning import cache
from kibitz.simulate.learning.curve import Learned
from kibitz.simulate.lineup import Lineup
from kibitz.simulate.spec import GameSpec
from kibitz.simulate.totals import Totals
from kibitz.stats import Estimate

_TOO_GOOD, HANDICAPPED_SCORE = 0.88, 0.75
_SKILLS = [step / 20 for step in range(2, 17)]
_GAMES_A_STEP, _MOST_STEPS, _SECONDS, _PULL = 4, 60, 3.0, 4.0


def handicap(runner: Runner, learned: Learned, score: Estimate | None) -> float | None:
    """The skill at which a bot with this score alone should weigh cards, if not at its best."""
    if (skill := runner.options.skill) is not None:
        return skill if skill < 1 and score and score.mean > HANDICAPPED_SCORE else None

    def find() -> float | None:
        with contextlib.suppress(WorkerLostError):
            if score and score.mean > _TOO_GOOD and not runner.stopped:
                seed = seed_for(runner.options.seed, "handicap")
                bots = [learned.for_measuring(cache.file_of(learned.bot), 1, s) for s in _SKILLS]
                return _SKILLS[runner.run.worker.call(find_level, runner.spec, bots, seed)]
        return None

    return runner.decide("handicap", find, float | None)  # type: ignore[arg-type]


def find_level(spec: GameSpec, bots: list[str], seed: int) -> int:
    """In a worker: a staircase over ever stronger bots, down after good games and up after bad."""
    place, visited, deadline = len(bots) / 2, list[float](), time.monotonic() + _SECONDS
    while len(visited) < _MOST_STEPS and (not visited or time.monotonic() < deadline):
        games = Games(spec, Lineup.of([bots[round(place)]]), seed)
        first = 1000 + _GAMES_A_STEP * len(visited)  # the first games of a phase are checked twice
        totals = Totals()
        with games.simulator.watching():
            games.play(totals, range(first + 1, first + 1 + _GAMES_A_STEP), False)
        if scores := totals.figures.get(("score", 0)):
            place = min(max(place - _PULL * (scores.mean - HANDICAPPED_SCORE), 0), len(bots) - 1)
        visited.append(place)
    return round(statistics.fmean(visited[len(visited) // 2 :]))
