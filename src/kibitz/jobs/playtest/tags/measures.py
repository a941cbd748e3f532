"""What experiments measure of a tag, and the estimates that follow from games with bans."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from kibitz.simulate.lots.ways import Way
from kibitz.stats import Estimate, z_score

Sums = Counter[Any]
"""Whole numbers, by a tuple of names. Runs store these names."""

Holders = dict[str, frozenset[str]]
"""The roles that may be offered each tag. In a game without roles, each seat counts as one."""

UNIT = 4096
"""Scores are summed as whole multiples of 1/UNIT."""

EVERY_GAME = 1024
"""A ban is tried in so many games out of this many."""

EFFECT, SYNERGY, ALONE = "effect", "synergy", "alone"
"""A tag's worth; a pair's worth beyond that of its parts; one tag's worth without the other."""

Measure = tuple[str, str, str]
"""One of those three kinds, a tag, and the other tag of a pair or ""."""

FEWEST_IN_GROUP = 3
FEWEST_SAMPLES = 30
"""A tag gets no verdict until this many games have offered it."""

HANDICAPPED = (
    "The bot wins nearly every game, and would with almost any cards. So the cards were weighed "
    "while it made mistakes, enough to lose about one game in four."
)

# Why a tag has no verdict, however many games are played.
PLAYED_ANYWAY = "players are forced to use it even when it is banned"
NO_PEERS = "too few others have a cost like its own to tell what is usual"
FEW_ALIKE = "too few others come to a player in the same way to tell what is usual"
LATE = "it comes only late in the game, when little can change"
ONE_SIDED = "it comes to players who are already far ahead or behind"
FOREGONE = "these players lose nearly every game, or win it, with or without any card"
UNPRACTISED = "the bot has hardly practised with it, and may misuse it"
NO_PRICES = "it is bought, and with no prices in a table Kibitz cannot tell if it is worth its own"
UNCONFIRMED = "only random play flags it, and skilled play has not confirmed that"
NEEDS_SKILL = "it needs skill, and is weak only in random play"
AGAINST_BEGINNERS = "it is strong only against beginners, and not in skilled play"


def group_of(tag: str) -> str:
    """What stands before the first colon, or "" if there is none."""
    return tag.partition(":")[0] if ":" in tag else ""


def by_group(tags: Iterable[str]) -> dict[str, list[str]]:
    """The tags of each group, in their order."""
    groups = defaultdict(list)
    for tag in tags:
        groups[group_of(tag)].append(tag)
    return groups


def with_peers(tags: Iterable[str]) -> list[str]:
    """The tags whose groups are large enough to compare them in, in their order."""
    sizes = Counter(map(group_of, listed := [*dict.fromkeys(tags)]))
    return [tag for tag in listed if group_of(tag) and sizes[group_of(tag)] >= FEWEST_IN_GROUP]


@dataclass(frozen=True)
class FairWorth:
    """What a tag would be worth if it were like its peers: a range, where that is not clear."""

    least: float
    most: float
    error: float
    uses: float = 1.0
    """How many uses a game this is for."""
    excuse: str | None = None
    """Why the tag may be worth less, and yet not be weak."""

    def nearest(self, worth: float) -> float:
        """The fair worth that is closest to this one."""
        return min(max(worth, self.least), self.most)


@dataclass(frozen=True)
class Gain:
    """The mean score gained by each side that was offered a tag. One seed is one sample."""

    samples: int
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
    """That of the sides that were offered it, with no ban."""
    lateness: float = 0.0
    """How much of the game had passed when it was first offered."""
    way: Way = "played"
    taken: float | None = None
    """The share of the sides that were offered it, and free to choose, that used it."""
    stakes: float = 1.0
    """What a point gained in the experiment comes to in usual games, where less may be at stake."""
    squeeze: float = 1.0
    """Below 1 if its worth is that much less only because a score cannot pass 100%, or 0%."""
    own_scale: float = 1.0
    """What its figures are multiplied by, once it has been judged among its peers."""
    doubt: float = 0.0
    """A relative error that all of a study's worths share, so that no verdict rests on it."""

    def reach(self, confidence: float, other_error: float = 0.0) -> float:
        """Half the interval. Imaginary extreme games keep it honest when real ones all agree."""
        z = z_score(confidence)
        return z * math.hypot(self.error, self.stakes * z / self.offers, other_error) + self.slack

    def estimate(self, confidence: float, less: float = 0.0, its_error: float = 0.0) -> Estimate:
        """The mean, less another estimate if one is given."""
        mean, reach = self.mean - less, self.reach(confidence, its_error)
        return Estimate(self.samples, mean, mean - reach, mean + reach)


def gains_of(sums: Sums) -> dict[Measure, Gain]:
    """Every measure that has a sample."""
    fields: dict[Measure, Counter[str]] = defaultdict(Counter)
    for key in sorted(key for key in sums if key[0] == "ban"):
        fields[key[1:4]][key[4]] = sums[key]
    failed = sums["failed",] / max(sums["roots",], 1)
    return {measure: _gain(own, failed) for measure, own in fields.items() if own["offers"]}


def _gain(own: Counter[str], failed: float) -> Gain:
    offers = own["offers"]
    ratio = own["gain"] / offers
    scatter = own["gain2"] - 2 * ratio * own["product"] + ratio**2 * own["offers2"]
    error = math.sqrt(max(scatter, 0)) / offers / UNIT
    means: dict[str, Any] = {name: own[name] / offers for name in ("uses", "lifted")}
    means |= {name: own[name] / offers / UNIT for name in ("chances", "score", "lateness")}
    slack = own["lost"] / (offers + own["lost"]) + failed / 2
    return Gain(own["roots"], offers, ratio / UNIT, error, slack, **means)
