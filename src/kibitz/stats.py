"""Intervals for means, from sums that can be merged exactly."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from statistics import NormalDist
from typing import Self

SCALE = 1 << 30
"""Values are summed as whole multiples of 1/SCALE. Integer sums do not depend on their order,
so a run's figures do not depend on how it was cut into batches."""


@dataclass(frozen=True)
class Moments:
    """The count, sum and sum of squares of independent samples, scaled by `SCALE`."""

    count: int = 0
    total: int = 0
    squares: int = 0

    @classmethod
    def of_share(cls, hits: int, count: int) -> Self:
        """Samples of which `hits` are 1 and the rest 0."""
        return cls(count, hits * SCALE, hits * SCALE**2)

    @classmethod
    def of(cls, values: Iterable[float]) -> Self:
        """The moments of these samples."""
        wholes = [round(value * SCALE) for value in values]
        return cls(len(wholes), sum(wholes), sum(whole * whole for whole in wholes))

    def __add__(self, other: "Moments") -> "Moments":
        return Moments(
            self.count + other.count, self.total + other.total, self.squares + other.squares
        )

    @property
    def mean(self) -> float:
        """The samples' mean."""
        return self.total / (self.count * SCALE)

    @property
    def scatter(self) -> float:
        """The sum of squared distances from the mean."""
        return (self.squares * self.count - self.total**2) / (self.count * SCALE**2)


@dataclass(frozen=True)
class Estimate:
    """A mean over independent games, with its interval if there are enough games for one."""

    games: int
    mean: float
    low: float | None
    high: float | None

    @property
    def reach(self) -> float:
        """Half the interval's width."""
        return math.inf if self.low is None or self.high is None else (self.high - self.low) / 2


def z_score(confidence: float) -> float:
    """Half the width of a two-sided normal interval, in standard errors: 1.96 for 0.95."""
    return NormalDist().inv_cdf((1 + confidence) / 2)


def bounded_interval(
    samples: Moments, confidence: float, least: float = 0.0, most: float = 1.0
) -> tuple[float, float]:
    """An interval for the mean of values that lie between two bounds.

    Imaginary samples at each bound keep it honest when there are few real ones or they all
    agree. For wins and losses this is the Agresti-Coull interval.
    """
    z, mean = z_score(confidence), samples.mean
    extra = z * z / 2
    count = samples.count + 2 * extra
    centre = (mean * samples.count + extra * (least + most)) / count
    scatter = samples.scatter + samples.count * (mean - centre) ** 2
    scatter += extra * ((least - centre) ** 2 + (most - centre) ** 2)
    reach = z * math.sqrt(scatter) / count
    return max(least, min(mean, centre - reach)), min(most, max(mean, centre + reach))


def share_bounds(hits: int, unsure: int, count: int, confidence: float) -> tuple[float, float]:
    """An interval for a share. `unsure` cases are misses for its low end, and hits for its high."""
    if not count:
        return 0.0, 1.0
    low, _ = bounded_interval(Moments.of_share(hits, count), confidence)
    _, high = bounded_interval(Moments.of_share(hits + unsure, count), confidence)
    return low, high


def mean_interval(samples: Moments, confidence: float) -> tuple[float, float] | None:
    """Student's interval for a mean, or None for fewer than five samples."""
    if samples.count < 5:
        return None
    z, freedom = z_score(confidence), samples.count - 1
    # The Cornish-Fisher expansion of Student's quantile.
    t = z + (z**3 + z) / (4 * freedom) + (5 * z**5 + 16 * z**3 + 3 * z) / (96 * freedom**2)
    t += (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / (384 * freedom**3)
    reach = t * math.sqrt(samples.scatter / freedom / samples.count)
    return samples.mean - reach, samples.mean + reach


def share_estimate(samples: Moments, confidence: float) -> Estimate:
    """The estimate of a score or a share."""
    return Estimate(samples.count, samples.mean, *bounded_interval(samples, confidence))
