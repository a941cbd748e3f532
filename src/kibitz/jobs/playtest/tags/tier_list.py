"""The order and the words of a tier list, for the terminal and the dashboard."""

from kibitz.jobs.playtest.tags.disagreements import REMARKS
from kibitz.jobs.playtest.tags.effects import Effect

VERDICT_WORDS = {"overpowered": "too strong", "underpowered": "too weak", "in line": "in line"}
TIERS = (
    "A tier says how far a worth is beyond what is usual for the cost, so a cheap card can rank "
    "above a costly one that is worth more. S is too strong, B usual and D too weak."
)
WHAT_WORTH_IS = {
    "played": "the points that a player loses when it may not use one",
    "picked": "the points that a player gains by taking one when offered, against never taking it",
    "built": "the points that a random deck gains by having one in place of another",
}

_PLACES = {"S": 0, "A": 1, "C": 3, "D": 4}


def by_tier(tags: list[Effect]) -> list[Effect]:
    """The best first."""
    return sorted(tags, key=lambda e: (_PLACES.get(e.tier or "", 2), -(e.excess or e.effect).mean))


def verdict_in_words(effect: Effect) -> str:
    """Such as "in line, needs skill"."""
    unsure = (
        REMARKS.get(effect.reason, "cannot be told") if effect.reason else "not enough evidence"
    )
    return ", ".join(filter(None, [VERDICT_WORDS.get(effect.verdict, unsure), effect.remark]))
