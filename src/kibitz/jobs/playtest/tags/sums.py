"""What a study's batches add up to, and the estimates that follow directly from that."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from kibitz.jobs.playtest.tags.workspace import UNIT
from kibitz.stats import Estimate, z_score

Sums = Counter[Any]
"""Whole numbers, by a tuple of names."""

BAN_FIELDS = (
    *("roots", "offers", "gain", "offers2", "product", "gain2"),
    *("uses", "chances", "lost", "lifted", "score", "lateness"),
)
"""The first six give a ratio and its error. `lost` counts the twins that never ended."""

EFFECT, SYNERGY, ALONE = "effect", "synergy", "alone"

Measure = tuple[str, str, str]
"""One of the three kinds, a tag, and the other tag of a pair or ""."""


def measures_of(tags: Sequence[str]) -> list[Measure]:
    """What an arm that bans these tags measures, in the kernel's order."""
    if len(tags) == 1:
        return [(EFFECT, tags[0], "")]
    return [(SYNERGY, tags[0], tags[1]), (ALONE, tags[0], tags[1]), (ALONE, tags[1], tags[0])]


def group_of(tag: str) -> str:
    """What stands before the first colon, or "" if there is none."""
    return tag.partition(":")[0] if ":" in tag else ""


@dataclass(frozen=True)
class Gain:
    """A difference in score for each side that was offered the tag. A root is one sample."""

    roots: int
    offers: int
    mean: float
    error: float
    """The standard error."""
    slack: float
    """How far the games that did not finish could have moved the mean."""
    uses: float = 0.0
    chances: float = 0.0
    """How often random choices would have used it."""
    lifted: float = 0.0
    """How often it was used in spite of its ban, for want of another action."""
    score: float = 0.0
    """That of the sides that were offered it, when they were free."""
    lateness: float = 0.0
    """How much of the game had passed when it was first offered."""

    def reach(self, confidence: float, other_error: float = 0.0) -> float:
        """Half the interval. Imaginary extreme games keep it honest when real ones all agree."""
        z = z_score(confidence)
        return z * math.hypot(self.error, z / self.offers, other_error) + self.slack

    def estimate(self, confidence: float, less: float = 0.0, its_error: float = 0.0) -> Estimate:
        """The mean, less another estimate if one is given."""
        mean, reach = self.mean - less, self.reach(confidence, its_error)
        return Estimate(self.roots, mean, mean - reach, mean + reach)


def gains_of(sums: Sums) -> dict[Measure, Gain]:
    """Every measure that has a sample."""
    fields: dict[Measure, Counter[str]] = defaultdict(Counter)
    for key, value in sorted((key, value) for key, value in sums.items() if key[0] == "ban"):
        fields[key[1:4]][key[4]] = value
    failed = sums["failed",] / max(sums["roots",], 1)
    return {measure: _gain(own, failed) for measure, own in fields.items() if own["offers"]}


def _gain(own: Counter[str], failed: float) -> Gain:
    offers = own["offers"]
    ratio = own["gain"] / offers
    scatter = own["gain2"] - 2 * ratio * own["product"] + ratio**2 * own["offers2"]
    error = math.sqrt(max(scatter, 0)) / offers / UNIT
    counts = {name: own[name] / offers for name in ("uses", "lifted")}
    shares = {name: own[name] / offers / UNIT for name in ("chances", "score", "lateness")}
    slack = own["lost"] / (offers + own["lost"]) + failed / 2
    return Gain(own["roots"], offers, ratio / UNIT, error, slack, **counts, **shares)
