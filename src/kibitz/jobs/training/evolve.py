"""`kibitz.evolve`: breeds a personality by self-play."""

import dataclasses
import math
import os
import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Unpack

from kibitz.backends.loading import GameSource
from kibitz.bots.personality import Personality
from kibitz.bots.personality_files import write_personality
from kibitz.game.data import to_data
from kibitz.game.errors import InputError, require_confidence, require_positive, suggest
from kibitz.game.rng import Rng, seed_for
from kibitz.jobs.training.breeding import BREEDERS, Breeder, Genome
from kibitz.jobs.training.self_play import SelfPlay, open_self_play
from kibitz.simulate.bot_loading import BotSource
from kibitz.simulate.lineup import Entrant
from kibitz.simulate.options import Options, with_options
from kibitz.simulate.run import RunResult
from kibitz.simulate.spec import GameSpec

_FINALISTS, _TIMED_GAMES = 4, 8
_FINAL_ROUNDS, _FINAL_SHARE = 5, 0.3
"""The play-off and the last test play this many times `final_games`, in this share of the time."""

_BREEDING = 0.75
"""The share of the progress bar that the generations take."""


@dataclass(frozen=True)
class Generation:
    """One generation's scores against the hall of fame, which are what selected its champion."""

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
    out: str | os.PathLike[str] | None = None,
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
    if method not in BREEDERS:
        raise InputError(f"There is no method '{method}'. {suggest(method, BREEDERS)}")
    if population < 4:
        raise InputError(f"population must be 4 or more, not {population}.")
    began = time.monotonic()
    options = {"method": method, "generations": generations, "population": population, "seed": seed}
    options |= {"games": games, "final_games": final_games, "minutes": minutes, "opening": opening}
    spec = GameSpec.of(game, shared)
    with open_self_play("evolve", spec, bot, out, options, shared) as matches:
        run, start = matches.run, matches.start.personality
        if not matches.start.features:
            raise InputError(
                "There is nothing to weigh. Add features(self, state, player) to the game."
            )
        genome = Genome(start, matches.start.features)
        breeder = BREEDERS[method](genome.size, population, seed_for(seed, "breeding"))
        hall, history = [start], list[Generation]()
        budget = _Budget(matches, 60 * minutes if minutes else math.inf, began)
        games = budget.first_games(games, population)
        while len(history) < generations and budget.allows(len(history), final_games):
            done = len(history) / generations, (len(history) + 1) / generations
            history.append(_breed(matches, genome, breeder, hall, games, done))
        final_games = budget.final_games(final_games)
        champion = _play_off(matches, hall, final_games)
        pair = [Entrant(champion), Entrant(start)]
        final = matches.play("Testing on fresh seeds", pair, [(0, 1)], final_games, (0.95, 1.0))
        if out is not None:
            write_personality(dataclasses.replace(champion, name=Path(out).stem), Path(out))
        result = Evolution(
            *run.header,
            None if out is None else os.fspath(out),
            matches.games,
            **vars(final.score(0, confidence)),
            baseline=final.score(1, confidence).score,
            improved=final.is_above(0, 1, confidence),
            champion=to_data(champion),
            generations=history,
            notes=matches.run.notes + final.notes,
        )
        return run.finish(result)


@dataclass
class _Budget:
    """Shares out `--minutes`, by the pace of the games so far. What it decides is stored."""

    matches: SelfPlay
    seconds: float
    began: float

    def first_games(self, games: int, population: int) -> int:
        """The games for each candidate: fewer than asked, if one generation would take too long."""
        if self.seconds == math.inf:
            return games
        pair = [Entrant(self.matches.start.personality)] * 2
        self.matches.play("Timing a few games", pair, [(0, 1)], _TIMED_GAMES, (0, 0))
        most = self._decide("games", lambda: self._games_left * (1 - _FINAL_SHARE) / population)
        return max(1, min(games, int(most)))

    def allows(self, bred: int, final_games: int) -> bool:
        """Whether one more generation leaves time for the last tests."""
        if self.seconds == math.inf or not bred:
            return True

        def spare() -> float:
            kept = min(_FINAL_ROUNDS * final_games, _FINAL_SHARE * self.seconds * self._pace)
            return self._games_left - kept - self.matches.games / bred

        return self._decide(f"breed {bred}", spare) >= 0

    def final_games(self, games: int) -> int:
        """The games for the last test."""
        if self.seconds == math.inf:
            return games
        most = self._decide("final", lambda: self._games_left / _FINAL_ROUNDS)
        return max(2, min(games, int(most)))

    @property
    def _pace(self) -> float:
        return self.matches.games / max(self.matches.run.seconds, 1e-3)

    @property
    def _games_left(self) -> float:
        passed = max(time.monotonic() - self.began, self.matches.run.seconds)
        return (self.seconds - passed) * self._pace

    def _decide(self, key: str, compute: Callable[[], float]) -> float:
        return float(self.matches.run.decide(key, compute))


def _breed(
    matches: SelfPlay,
    genome: Genome,
    breeder: Breeder,
    hall: list[Personality],
    games: int,
    done: tuple[float, float],
) -> Generation:
    """Play one generation, all on the same seeds, and add its champion to the hall of fame."""
    number, genes = len(hall), breeder.generation()
    earlier = Rng(seed_for(matches.seed, f"panel {number}")).choice(hall)
    # Half of the games are against the start, or the champions would drift after each other.
    panel = [hall[0], hall[-1], hall[0], earlier]
    everyone = [*map(genome.personality, genes), *panel]
    rivals = range(len(genes), len(everyone))
    pairs = [(each, rival) for rival in rivals for each in range(len(genes))]
    standings = matches.play(
        f"Generation {number}",
        [*map(Entrant, everyone)],
        pairs,
        -(-games // len(panel)),
        (_BREEDING * done[0], _BREEDING * done[1]),
        sharing=len(genes),
    )
    fitness = [standings.score(each, 0.95).score for each in range(len(genes))]
    hall.append(genome.personality(breeder.learn(genes, fitness)))
    return Generation(number, statistics.fmean(fitness), max(fitness), to_data(hall[-1]))


def _play_off(matches: SelfPlay, hall: list[Personality], games: int) -> Personality:
    """The latest champion need not be the best, so all meet the start, and the best few again."""

    def ranked(entrants: list[Personality], shares: tuple[float, float]) -> list[Personality]:
        bots = [*map(Entrant, [*entrants, hall[0]])]
        pairs = [(each, len(entrants)) for each in range(len(entrants))]
        standings = matches.play("Play-off", bots, pairs, -(-2 * games // len(pairs)), shares)
        order = sorted(range(len(pairs)), key=lambda each: -standings.score(each, 0.95).score)
        return [entrants[each] for each in order]

    finalists = ranked(hall[1:], (_BREEDING, 0.85))[:_FINALISTS]
    return ranked(finalists, (0.85, 0.95))[0]
