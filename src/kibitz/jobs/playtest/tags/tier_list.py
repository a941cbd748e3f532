"""The order and the words of a tier list, for the terminal and the dashboard."""

from kibitz.jobs.playtest.tags.effects import Effect, Effects
from kibitz.jobs.playtest.tags.measures import AGAINST_BEGINNERS, NEEDS_SKILL

VERDICT_WORDS = {"overpowered": "too strong", "underpowered": "too weak", "in line": "in line"}
WHAT_WORTH_IS = {
    "played": "the points that a player loses when it may not use one",
    "picked": "the points that a player gains by always taking one, against never taking it",
    "built": "the points that a random deck gains by having one in place of another",
}

_DISAGREEMENTS = {NEEDS_SKILL: "needs skill", AGAINST_BEGINNERS: "strong only against beginners"}
_PLACES = {"S": 0, "A": 1, "C": 3, "D": 4}


def by_tier(tags: list[Effect]) -> list[Effect]:
    """The best first."""
    return sorted(tags, key=lambda e: (_PLACES.get(e.tier or "", 2), -(e.excess or e.effect).mean))


def verdict_in_words(effect: Effect, others: list[Effects]) -> str:
    """It says so where the `others`, which are weaker players' studies, would disagree."""
    reasons = [each.reason for study in others for each in study.tags if each.tag == effect.tag]
    words = [_DISAGREEMENTS[each] for each in (effect.reason, *reasons) if each in _DISAGREEMENTS]
    if effect.verdict in VERDICT_WORDS:
        return ", ".join([VERDICT_WORDS[effect.verdict], *words[:1]])
    return words[0] if words else "cannot be told" if effect.reason else "not enough evidence"
