"""`kibitz.evolve`: breeds a personality by self-play."""

import itertools
import math
import statistics
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Unpack

from kibitz.backends.loading import GameSource
from kibitz.bots.personality import Personality
from kibitz.bots.personality_files import require_new_file, write_personality
from kibitz.game.data import from_data, replace, to_data
from kibitz.game.errors import InputError, require_confidence, require_positive, suggest
from kibitz.game.rng import Rng, seed_for
from kibitz.jobs.training.breeding import METHODS, Genes, Genome, best_first
from kibitz.jobs.training.tournament import SelfPlay
from kibitz.simulate.bot_loading import BotSource
from kibitz.simulate.lineup import Entrant
from kibitz.simulate.options import File, Options, with_options
from kibitz.simulate.run import RunResult, open_run
from kibitz.simulate.spec import GameSpec

_FINALISTS, _TIMED_GAMES = 4, 8
_FINAL_ROUNDS, _FINAL_SHARE = 5, 0.3
"""The play-off and the last test play this many times `final_games`, in this share of the time."""

_BREEDING = 0.75
"""The share of the progress bar that the generations take."""


@dataclass(frozen=True)
class Generation:
    """One generation's scores against the starting personality and earlier champions."""

    number: int
    mean: float
    best: float
    champion: dict[str, Any]
    """The personality, as data."""


@dataclass(frozen=True)
class Evolution(RunResult):
    """The champion, and its score against the starting personality on fresh seeds."""

    file: str | None
    games: int
    score: float
    low: float
    high: float
    baseline: float
    """The starting personality's score in the same games."""
    improved: bool
    """The gain is more than chance explains."""
    champion: dict[str, Any]
    generations: list[Generation]
    notes: list[str]


@with_options
def evolve(
    game: GameSource,
    bot: BotSource | None = None,
    *,
    out: File | None = None,
    method: str = "genetic",
    generations: int = 16,
    population: int = 16,
    games: int = 40,
    final_games: int = 400,
    minutes: float | None = None,
    opening: int | None = None,
    confidence: float = 0.95,
    seed: int = 0,
    **shared: Unpack[Options],
) -> Evolution:
    """Breed from `bot`, by default the game's first personality. See `docs/tuning.md`.

    Each candidate plays `games`. With `minutes`, it breeds as many generations as leave
    time for the last tests, and shortens those if it must.
    """
    require_positive(generations=generations, games=games, final_games=final_games)
    require_positive(minutes=minutes, opening=opening or None)
    require_confidence(confidence)
    if method not in METHODS:
        raise InputError(f"There is no method '{method}'. {suggest(method, METHODS)}")
    if population < 4:
        raise InputError(f"population must be 4 or more, not {population}.")
    if out is not None:
        require_new_file(Path(out))
    began = time.monotonic()
    options = {"method": method, "generations": generations, "population": population, "seed": seed}
    options |= {"games": games, "final_games": final_games, "minutes": minutes, "opening": opening}
    with open_run("evolve", GameSpec.of(game, shared), shared) as run:
        matches, history = SelfPlay(run, bot, options, shared), list[Generation]()
        if matches.start.model:
            raise InputError(
                "A learned bot has no weights to breed. Give `kibitz learn` more time."
            )
        if not matches.features:
            raise InputError("There is nothing to weigh. Add features(self, state, player).")
        if clock := _Clock(matches, began, 60 * minutes) if minutes else None:
            games = min(games, clock.games_a_candidate(population))
        for generation in _breed(matches, method, generations, population, games):
            history.append(generation)
            if clock and not clock.allows_more(len(history), final_games):
                break
        final_games = min(final_games, clock.final_games()) if clock else final_games
        champions = [from_data(each.champion, Personality) for each in history]
        # The latest champion need not be the best, so all meet the start, and the best few again.
        finalists = _play_off(matches, 0.85, champions, final_games)[:_FINALISTS]
        champion = _play_off(matches, 0.95, finalists, final_games)[0]
        pair = [Entrant(champion), Entrant(matches.start)]
        final = matches.play("Testing the champion", 1.0, pair, [(0, 1)], final_games)
        if out is not None:
            write_personality(replace(champion, name=Path(out).stem), Path(out))
        result = Evolution(
            *run.header,
            None if out is None else str(out),
            matches.games,
            *final.score(0, confidence),
            baseline=final.score(1, confidence).mean,
            improved=final.is_above(0, 1, confidence),
            champion=to_data(champion),
            generations=history,
            notes=run.notes + final.notes,
        )
        return run.finish(result)


def _breed(
    matches: SelfPlay, method: str, generations: int, population: int, games: int
) -> Iterator[Generation]:
    """Play one generation after another. All its candidates meet the same rivals and seeds."""
    genome, start = Genome(matches.start, matches.features), matches.start
    champions, scores = [start], list[float]()

    def rate(candidates: list[Genes]) -> list[float]:
        number = len(champions)
        earlier = Rng(seed_for(matches.seed, f"panel {number}")).choice(champions)
        # Half of the games are against the start, or the champions would drift after each other.
        rivals = [start, champions[-1], start, earlier]
        bots = [*map(Entrant, [*map(genome.personality, candidates), *rivals])]
        pairs = [(i, rival) for rival in range(population, len(bots)) for i in range(population)]
        title, progress = f"Generation {number}", _BREEDING * number / generations
        games_a_pair = math.ceil(games / len(rivals))
        standings = matches.play(title, progress, bots, pairs, games_a_pair, sharing=population)
        scores[:] = standings.means(population)
        return scores

    guesses = METHODS[method](genome.size, population, seed_for(matches.seed, "breeding"), rate)
    for number, genes in enumerate(itertools.islice(guesses, generations), start=1):
        champions.append(genome.personality(genes))
        yield Generation(number, statistics.fmean(scores), max(scores), to_data(champions[-1]))


def _play_off(
    matches: SelfPlay, progress: float, entrants: list[Personality], games: int
) -> list[Personality]:
    """The entrants, best first, by twice so many games in all against the starting personality."""
    bots, count = [*map(Entrant, [*entrants, matches.start])], len(entrants)
    pairs = [(each, count) for each in range(count)]
    standings = matches.play("Play-off", progress, bots, pairs, math.ceil(2 * games / count))
    return best_first(entrants, standings.means(count))


class _Clock:
    """Shares out `--minutes`, by the pace of the games so far. The run stores what it decides."""

    def __init__(self, matches: SelfPlay, began: float, seconds: float) -> None:
        self._matches, self._run, self._began, self._seconds = matches, matches.run, began, seconds
        matches.play("Timing a few games", 0, [Entrant(matches.start)] * 2, [(0, 1)], _TIMED_GAMES)

    def games_a_candidate(self, population: int) -> int:
        """The most that leave time for the last tests after one generation."""
        most = self._run.decide("games", lambda: self._left() * (1 - _FINAL_SHARE) / population)
        return max(1, int(most))

    def allows_more(self, bred: int, final_games: int) -> bool:
        """Whether one more generation leaves time for the last tests."""
        kept = min(_FINAL_ROUNDS * final_games, _FINAL_SHARE * self._seconds * self._pace())
        spare = self._left() - kept - self._matches.games / bred
        return bool(self._run.decide(f"breed {bred}", lambda: spare) >= 0)

    def final_games(self) -> int:
        """The most games that there is time for in the last test."""
        return max(2, int(self._run.decide("final", lambda: self._left() / _FINAL_ROUNDS)))

    def _pace(self) -> float:
        return self._matches.games / max(self._run.seconds, 1e-3)

    def _left(self) -> float:
        """How many more games there is time for."""
        passed = max(time.monotonic() - self._began, self._run.seconds)
        return (self._seconds - passed) * self._pace()
