"""What a study's batches add up to, and the estimates that follow directly from that."""

import math
import statistics
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from kibitz.experiments.bans import UNIT
from kibitz.stats import Estimate, z_score

Sums = Counter[Any]
"""Whole numbers, by a tuple of names."""

BAN_FIELDS = "roots", "offers", "gain", "offers2", "product", "gain2", "uses", "chances", "lost"
EFFECT, SYNERGY, ALONE = "effect", "synergy", "alone"

Measure = tuple[str, str, str]
"""One of the three kinds, a tag, and the other tag of a pair or ""."""

STANDS_OUT, _INTERPLAY = 2.0, 2.8
"""In standard errors of the screen."""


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
    uses: float
    chances: float
    slack: float
    """How far the games that did not finish could have moved the mean."""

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
    uses, chances = own["uses"] / offers, own["chances"] / offers / UNIT
    slack = own["lost"] / (offers + own["lost"]) + failed / 2
    return Gain(own["roots"], offers, ratio / UNIT, error, uses, chances, slack)


class Screen:
    """The screening games. They only say where to look, and no verdict rests on them."""

    def __init__(self, sums: Sums) -> None:
        self._sums = sums
        count, total, squares = (sums["screened", name] for name in ("count", "total", "squares"))
        self._mean = total / max(count, 1)
        self._spread = math.sqrt(max(squares / max(count, 1) - self._mean**2, 1))

    def oddness(self, tags: Sequence[str]) -> dict[str, float]:
        """How many standard errors each tag's ban is from the median of its group."""
        found, groups = {}, defaultdict(list)
        for tag in tags:
            (allowed, with_it), (banned, without) = (
                (self._sums["screen", tag, ban, "count"], self._sums["screen", tag, ban, "total"])
                for ban in (0, 1)
            )
            if allowed and banned:
                error = self._spread * math.sqrt(1 / allowed + 1 / banned)
                found[tag] = with_it / allowed - without / banned, error
                groups[group_of(tag)].append(found[tag][0])
        medians = {group: statistics.median(gains) for group, gains in groups.items()}
        return {
            tag: (gain - medians[group_of(tag)]) / error for tag, (gain, error) in found.items()
        }

    def interplay(self, oddness: dict[str, float]) -> list[tuple[str, ...]]:
        """The pairs whose bans do not add up, likeliest first. Strong tags are the likelier."""
        signs: dict[tuple[str, ...], float] = {}
        for key, squares in self._sums.items():
            if key[0] == "interplay" and key[3] == "squares":
                total, weight = (self._sums[*key[:3], name] for name in ("total", "weight"))
                errors = abs(total - self._mean * weight) / self._spread / math.sqrt(squares)
                strength = min(oddness.get(tag, 0) for tag in key[1:3])
                signs[key[1:3]] = errors + min(max(strength, -0.5), 2.0) - 0.5
        likely = [pair for pair, sign in signs.items() if sign > _INTERPLAY]
        likely.sort(key=lambda pair: (-signs[pair], pair))
        strongest = sorted(oddness, key=lambda tag: -oddness[tag])[:2]
        if len(strongest) == 2 and oddness[strongest[1]] > STANDS_OUT:
            likely.insert(0, tuple(sorted(strongest)))
        return [*dict.fromkeys(likely)]
