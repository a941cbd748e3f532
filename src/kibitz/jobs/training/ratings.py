"""Scores and Elo from blocks of games."""

import itertools
import math
from collections import Counter, defaultdict
from typing import NamedTuple

import numpy as np

from kibitz.game.data import Model
from kibitz.simulate.seats import note_on_blind_moves
from kibitz.stats import Moments, bounded_interval, z_score

_ELO = 400 / math.log(10)
_PRIOR_GAMES = 0.5
"""Each pair that has met gets this much of a drawn game, so that a clean sweep has a rating."""

Comparison = tuple[int, int, float, float]
"""A bot, another, the weight of their meeting, and the first one's points from 0 to 1."""


class Figure(NamedTuple):
    """A score or a rating, and the interval in which the true one likely lies."""

    mean: float
    low: float
    high: float


class GameScores(Model, frozen=True):
    """Each side's bot and score. A game that got stuck or never ended has no scores."""

    bots: list[int]
    scores: list[float] | None


class Block(Model, frozen=True):
    """The games of one seed, as a run stores them."""

    games: list[GameScores]
    digest: str
    """Of what was played, which shows when games repeat each other."""
    blind: int = 0
    """How many moves a search chose at random."""


class Standings:
    """Takes blocks in order. All games of one seed are one sample, since they share its luck."""

    def __init__(self, bots: int, sharing: int = 1) -> None:
        """`sharing` blocks in a block have one seed."""
        self.games = self.unfinished = self.blocks = self.blind_moves = 0
        self.played: Counter[int] = Counter()
        self.digests: set[str] = set()
        self._bots, self._sharing = bots, sharing
        self._samples = [list[float]() for _ in range(bots)]
        self._round: dict[int, list[float]] = defaultdict(list)
        self._results: Counter[tuple[Comparison, ...]] = Counter()
        """How many blocks gave each set of results."""

    def add(self, block: Block) -> None:
        """Count a block. A game with no scores is left out."""
        games = [[*zip(g.bots, g.scores, strict=True)] for g in block.games if g.scores]
        self.games, self.blocks = self.games + len(block.games), self.blocks + 1
        self.unfinished += len(block.games) - len(games)
        self.digests.add(block.digest)
        self.blind_moves += block.blind
        for game in games:
            self.played.update({bot for bot, _ in game})
            for bot, score in game:
                self._round[bot].append(score)
        solo = all(len(game) == 1 for game in games)  # then bots meet by playing the same seed
        tables = [[game[0] for game in games]] if solo else games
        self._results[tuple(each for results in tables for each in _comparisons(results))] += 1
        if self.blocks % self._sharing == 0:
            for bot, scores in self._round.items():
                self._samples[bot].append(sum(scores) / len(scores))
            self._round.clear()

    @property
    def notes(self) -> list[str]:
        """What makes the figures mean less than they seem to."""
        notes = note_on_blind_moves(self.blind_moves)
        if self.unfinished:
            notes.append(
                f"{self.unfinished:,} games got stuck or never ended, and are left out. "
                "`kibitz playtest` shows how. If they are only long, raise --max-actions."
            )
        if len(self.digests) < self.blocks / 2:
            notes.append(
                "Most games repeated earlier ones move for move, so the figures are less sure than "
                "they look. Add --opening 2 to begin each game with random moves."
            )
        return notes

    def score(self, bot: int, confidence: float) -> Figure:
        """A bot's mean score against all that it met."""
        samples = Moments.of(self._samples[bot])
        if not samples.count:
            return Figure(0.5, 0.0, 1.0)
        return Figure(samples.mean, *bounded_interval(samples, confidence))

    def means(self, bots: int) -> list[float]:
        """The mean scores of the first so many bots."""
        return [self.score(bot, 0.95).mean for bot in range(bots)]

    def is_above(self, bot: int, other: int, confidence: float) -> bool:
        """Whether one bot is surely the stronger. Scores gain from paired seeds, and Elo from
        knowing who met whom, so either may be the first to tell."""
        elos, gaps, _ = self._fit(confidence)
        apart = self.score(bot, confidence).low > self.score(other, confidence).high
        return apart or elos[bot] - elos[other] > gaps[bot][other] > 0

    def elos(self, confidence: float) -> list[Figure]:
        """Each bot's Elo rating. Their mean is 0."""
        elos, _, margins = self._fit(confidence)
        return [Figure(e, e - margin, e + margin) for e, margin in zip(elos, margins, strict=True)]

    def _fit(self, confidence: float) -> tuple[list[float], list[list[float]], list[float]]:
        """Bradley-Terry ratings around 0, the error margin of each gap, and that of each rating."""
        points, meetings = np.zeros((2, self._bots, self._bots))
        for block, count in self._results.items():
            for bot, other, weight, won in block:
                meetings[bot, other] += count * weight
                points[bot, other] += count * weight * won
        prior = _PRIOR_GAMES * (meetings > 0)
        points, meetings = points + prior / 2, meetings + prior
        strengths = np.zeros(self._bots)
        for _ in range(100):  # Newton's method, with steps held short enough not to overshoot
            chances = 1 / (1 + np.exp(strengths[None, :] - strengths[:, None]))
            spreads = meetings * chances * (1 - chances)
            covariance = np.linalg.pinv(np.diag(spreads.sum(1)) - spreads, 1e-10)
            step = covariance @ (points - meetings * chances).sum(1)
            strengths += step / max(1.0, np.abs(step).max())
            if np.abs(step).max() < 1e-9:
                break
        # The games of a block may all go one way, so the model's own spread can be too small.
        scatter = np.zeros_like(covariance)
        for block, count in self._results.items():
            surprise = np.zeros(self._bots)
            for bot, other, weight, won in block:
                surprise[bot] += weight * (won - chances[bot, other])
            scatter += count * np.outer(surprise, surprise)
        both = np.array([covariance, covariance @ scatter @ covariance])
        variances, reach = np.diagonal(both, axis1=1, axis2=2), z_score(confidence) * _ELO
        gaps = np.abs(variances[:, :, None] + variances[:, None, :] - 2 * both).max(0)
        elos, own = _ELO * (strengths - strengths.mean()), np.abs(variances).max(0)
        return elos.tolist(), (reach * np.sqrt(gaps)).tolist(), (reach * np.sqrt(own)).tolist()


def _comparisons(results: list[tuple[int, float]]) -> list[Comparison]:
    """One game counts once, however many pairs of bots it holds."""
    pairs = [(a, b) for a, b in itertools.permutations(results, 2) if a[0] != b[0]]
    return [
        (bot, other, 2 / len(pairs), (score > others) + (score == others) / 2)
        for (bot, score), (other, others) in pairs
    ]
