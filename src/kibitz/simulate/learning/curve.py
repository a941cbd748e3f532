"""How a bot's strength grows as it learns, and which of its selves is the best."""

import math
from dataclasses import dataclass, field

from kibitz.bots.learned_bot import AS_IN_PRACTICE
from kibitz.formats.bot_files import BotFile
from kibitz.stats import Estimate, Moments, share_estimate

_FIRST_CHECK, _GROWTH, _SELVES_KEPT = 40, 1.5, 5
_FEWEST_GAMES, _SURE_GAMES = 10, 150
_SMALL_GAIN, _HOPELESS = 0.03, 0.05
_BARS = "▁▂▃▄▅▆▇█"


@dataclass(frozen=True)
class Point:
    """How the bot did in the practice games since the last point."""

    games: int
    """How many it had practised by then."""
    score: Estimate
    """Its score alone, or in a game of several sides against an earlier self, where even is 50%."""
    gain: float
    """How much better it has got, in score. In a game of one side, getting further counts too."""
    rating: float | None
    """In a game of several sides, its Elo rating. The bot that it started as has 0."""


@dataclass(frozen=True)
class Learned:
    """A bot, and how it came about."""

    bot: BotFile
    games: int
    seconds: float
    curve: list[Point]
    improving: bool
    sides: list[int]
    repeats_itself: bool
    """The game has rivals and no chance, so at its best the bot plays one game over and over."""
    totals: dict[str, object]
    """Stored `Totals` of the practice games, with the errors that they met."""

    def for_measuring(
        self, file: str, samples: int | None = None, skill: float | None = None
    ) -> str:
        """The BOT argument by which one of its selves plays games that differ from each other."""
        options = [f"skill={skill or AS_IN_PRACTICE}"] * bool(skill or self.repeats_itself)
        options += [f"samples={samples}"] * bool(samples)
        return f"{file}:{','.join(options)}" if options else file


@dataclass
class Curve:
    """A point is added each time that the games have grown by half."""

    is_alone: bool
    selves: list[tuple[BotFile, float]]
    """The bot at the latest few points, with its rating or, alone, its score."""
    points: list[Point] = field(default_factory=list)
    best: tuple[BotFile, Estimate] | None = None
    """Alone: the self that scored most."""
    scores: Moments = field(default_factory=Moments)
    progress: Moments = field(default_factory=Moments)
    last_progress: float = 0.0

    @property
    def rival(self) -> BotFile | None:
        """The earlier self that it is measured against."""
        return None if self.is_alone else self.selves[-2:][0][0]

    @property
    def is_improving(self) -> bool:
        """False once two points in a row, each of many games, show little gain."""
        last = self.points[-2:]
        flat = [each.score.games >= _SURE_GAMES and each.gain < _SMALL_GAIN for each in last]
        return flat != [True, True] or (self.is_alone and last[-1].score.mean < _HOPELESS)

    def add(self, scores: Moments, progress: Moments) -> None:
        """Count a round's games."""
        self.scores, self.progress = self.scores + scores, self.progress + progress

    def is_due(self, games: int) -> bool:
        """Whether it is time for a point."""
        return games >= (_GROWTH * self.points[-1].games if self.points else _FIRST_CHECK)

    def mark(self, bot: BotFile, games: int) -> None:
        """Add a point, if there are games enough for one."""
        if self.scores.count < _FEWEST_GAMES:
            return
        score, rating = share_estimate(self.scores, 0.95), None
        if self.is_alone:
            before = self.points[-1].score.mean if self.points else 0.0
            further = self.progress.mean - self.last_progress if self.progress.count else 0.0
            gain, self.last_progress = (
                max(score.mean - before, further),
                self.last_progress + further,
            )
            if not self.best or score.mean >= self.best[1].mean:
                self.best = bot, score
        else:
            share = (score.mean * score.games + 1) / (score.games + 2)
            gain, rating = (
                score.mean - 0.5,
                self.selves[-2:][0][1] + 400 * math.log10(share / (1 - share)),
            )
        self.points.append(Point(games, score, gain, rating))
        self.selves = [*self.selves, (bot, rating or 0.0)][-_SELVES_KEPT:]
        self.scores = self.progress = Moments()

    def best_of(self, latest: BotFile) -> BotFile:
        """The latest bot, unless its games since the last point show that an earlier is better."""
        if self.scores.count >= _FEWEST_GAMES:
            high = share_estimate(self.scores, 0.999).high or 1.0
            if self.best and high < (self.best[1].low or 0.0) - _SMALL_GAIN:
                return self.best[0]
            if self.rival and high < 0.5 - _SMALL_GAIN:
                return self.rival
        return latest


def in_brief(points: list[Point]) -> str:
    """The curve as a row of bars, and where it has got to."""
    heights = [each.score.mean if each.rating is None else each.rating for each in points]
    if not heights:
        return ""
    low, is_alone = min(*heights, 0), points[0].rating is None
    span = 1.0 if is_alone else max(max(heights) - low, 100)
    bars = "".join(_BARS[round((len(_BARS) - 1) * (each - low) / span)] for each in heights)
    if is_alone:
        return f"{bars} scores {heights[-1]:.0%}"
    return f"{bars} about {1 / (1 + 10 ** (-heights[-1] / 400)):.0%} against its first self"
