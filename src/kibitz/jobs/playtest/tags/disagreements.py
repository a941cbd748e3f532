"""What is said of a tag on which random play and skilled play disagree."""

import math
from dataclasses import replace

from kibitz.jobs.playtest.tags.effects import FLAGGED, MATTERS, Effect, Effects
from kibitz.jobs.playtest.tags.measures import AGAINST_BEGINNERS, NEEDS_SKILL, UNCONFIRMED

REMARKS = {NEEDS_SKILL: "needs skill", AGAINST_BEGINNERS: "strong only against beginners"}

_MANY_TAGS = 1.5
"""Among many tags a few differ by luck, so a gap must be so many times its 95% interval."""


def overruled(random: Effects, skilled: Effects, must_confirm: bool = False) -> Effects:
    """Random play's verdicts, less the warnings that skilled play contradicts or must confirm."""
    others, tags = {each.tag: each for each in skilled.tags}, []
    for own in random.tags:
        other, sign = others.get(own.tag), 1 if own.verdict == "overpowered" else -1
        reason = UNCONFIRMED if must_confirm else None
        is_contradicted = bool(other and other.verdict != "unsure")
        if other and not must_confirm:
            beyond = sign * (other.effect.mean - (own.usual or 0)) + other.effect.reach
            is_contradicted |= beyond < MATTERS / 2
        if is_contradicted:
            reason = AGAINST_BEGINNERS if sign > 0 else NEEDS_SKILL
        if own.verdict in FLAGGED and reason and not (other and other.verdict == own.verdict):
            own = replace(own, verdict="unsure", reason=reason)
        tags.append(own)
    flagged = {each.tag for each in tags if each.verdict in FLAGGED}
    pairs = [each for each in random.pairs if not each.is_flagged or flagged >= {*each.tags}]
    return replace(random, tags=tags, pairs=pairs)


def remarked(skilled: Effects, random: Effects) -> Effects:
    """Skilled play's verdicts, with a remark wherever random play surely disagrees."""
    others = {each.tag: each for each in random.tags}
    tags = [replace(each, remark=_remark(each, others.get(each.tag))) for each in skilled.tags]
    return replace(skilled, tags=tags)


def _remark(skilled: Effect, random: Effect | None) -> str | None:
    if not (skilled.excess and random and random.excess and random.way == skilled.way):
        return None
    gap = skilled.excess.mean - random.excess.mean
    if abs(gap) < max(MATTERS, _MANY_TAGS * math.hypot(skilled.excess.reach, random.excess.reach)):
        return None
    if gap > 0 and random.tier in ("C", "D") and skilled.tier in ("S", "A", "B"):
        return REMARKS[NEEDS_SKILL]
    is_overrated = gap < 0 and random.tier in ("S", "A") and skilled.tier in ("B", "C", "D")
    return REMARKS[AGAINST_BEGINNERS] if is_overrated else None
