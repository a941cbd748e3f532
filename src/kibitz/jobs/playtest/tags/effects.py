"""Verdicts on tags, from the games with bans. `docs/verdicts.md` gives the reasoning."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Literal

from kibitz.jobs.playtest.tags import measures
from kibitz.jobs.playtest.tags.costs import Cost, Row
from kibitz.jobs.playtest.tags.holders import Holders
from kibitz.jobs.playtest.tags.measures import FEWEST_SAMPLES, FairWorth, Gain, Measure, Sums
from kibitz.stats import Estimate

MATTERS = 0.04
"""A tag is out of line from four points of score, and its interval must clear half of that."""

IN_LINE = 1.5 * MATTERS
"""It is called in line only if its whole interval is this close."""

Verdict = Literal["overpowered", "underpowered", "in line", "unsure"]
FLAGGED = "overpowered", "underpowered"


@dataclass(frozen=True)
class Effect:
    """What one tag is worth."""

    tag: str
    group: str
    verdict: Verdict
    effect: Estimate
    """The score that a side loses when it may not use the tag, in the games that offer it."""
    usual: float | None
    """What the group's tags of this cost are worth, when used as often."""
    excess: Estimate | None
    """The effect less what is usual. None if too few peers were measured."""
    cost: Cost
    cost_column: str | None
    row: str | None
    """The start of the dotted names of its rule numbers."""
    reason: str | None = None
    """Why it has no verdict, where more games would not give one."""


@dataclass(frozen=True)
class Pair:
    """What two tags are worth together."""

    tags: list[str]
    verdict: Literal["combination", "twins", "neither", "unsure"]
    synergy: Estimate
    """Their worth together less their worths apart, in the games that offer both."""
    alone: list[Estimate]
    """Each one's effect for a side that may not use the other."""

    @property
    def is_flagged(self) -> bool:
        """Whether both tags are too strong because of each other."""
        return self.verdict in ("combination", "twins")


@dataclass(frozen=True)
class Effects:
    """What the tags are worth to one set of bots."""

    bot: str
    games: int
    tags: list[Effect]
    """From the most surely strong to the most surely weak."""
    pairs: list[Pair]
    unmeasured: int = 0
    """How many more tags there are, which were at most screened."""

    @property
    def undecided(self) -> int:
        """How many tags lack a verdict that more games could give."""
        return self.unmeasured + sum(e.verdict == "unsure" and not e.reason for e in self.tags)


def judge(
    bot: str,
    sums: Sums,
    rows: Mapping[str, Row],
    holders: Holders,
    choices: list[str],
    confidence: float,
    studies: int = 1,
) -> Effects:
    """The verdicts on the tags of `rows`. More games could measure any of the `choices`."""
    gains = measures.gains_of(sums)
    singles = {tag: gain for (kind, tag, _), gain in gains.items() if kind == measures.EFFECT}
    banned_pairs = [(first, second) for kind, first, second in gains if kind == measures.SYNERGY]
    unmeasured = [tag for tag in choices if tag not in singles]
    # The risk of a false alarm is shared by all studies, tags and pairs. Seats and roles have half.
    strict = 1 - (1 - confidence) / 2 / studies / (len(rows) + len(banned_pairs))
    fair, reasons = _fair_worths(singles, rows, holders, unmeasured)
    measured = _Measured(gains, fair, confidence, strict)
    effects = {tag: measured.effect(tag, rows[tag], reasons.get(tag)) for tag in singles}
    pairs = [
        measured.pair(two, effects)
        for two in banned_pairs
        if all(each[0] in fair and (measures.ALONE, *each) in gains for each in (two, two[::-1]))
    ]
    strengths = {tag: _sureness(effect.excess) for tag, effect in effects.items()}
    for pair in (pair for pair in pairs if pair.is_flagged):
        for tag, alone in zip(pair.tags, pair.alone, strict=True):
            effects[tag] = replace(effects[tag], verdict="overpowered")
            shown = alone if pair.verdict == "twins" else pair.synergy
            strengths[tag] = max(strengths[tag], _sureness(shown))
    rank = {"overpowered": 1, "underpowered": -1}
    order = {tag: (rank.get(effect.verdict, 0), strengths[tag]) for tag, effect in effects.items()}
    ranked = sorted(effects.values(), key=lambda effect: order[effect.tag], reverse=True)
    return Effects(bot, sums["played", "games"], ranked, pairs, len(unmeasured))


def overruled(random: Effects, skilled: Effects) -> Effects:
    """Random play's verdicts, less the warnings that skilled play contradicts."""
    others, tags = {each.tag: each for each in skilled.tags}, []
    for own in random.tags:
        other, sign = others.get(own.tag), 1 if own.verdict == "overpowered" else -1
        if own.verdict in FLAGGED and other and other.verdict != own.verdict:
            beyond = sign * (other.effect.mean - (own.usual or 0)) + other.effect.reach
            if other.verdict != "unsure" or beyond < MATTERS / 2:
                reason = measures.AGAINST_BEGINNERS if sign > 0 else measures.NEEDS_SKILL
                tags.append(replace(own, verdict="unsure", reason=reason))
                continue
        tags.append(own)
    return replace(random, tags=tags)


def _fair_worths(
    gains: dict[str, Gain], rows: Mapping[str, Row], holders: Holders, unmeasured: list[str]
) -> tuple[dict[str, FairWorth], dict[str, str]]:
    """The fair worth of the tags that have one, and why more games would give others none."""
    from kibitz.jobs.playtest.tags.fair_worth import fair_worths  # NumPy is slow to import

    sampled = [tag for tag, gain in gains.items() if gain.samples >= FEWEST_SAMPLES]
    waiting = measures.by_group([*unmeasured, *gains.keys() - sampled])
    forced = [tag for tag in sampled if gains[tag].lifted > gains[tag].uses / 2]
    fair, reasons = dict[str, FairWorth](), dict.fromkeys(forced, measures.PLAYED_ANYWAY)
    for group, tags in measures.by_group(tag for tag in sampled if tag not in reasons).items():
        fair |= fair_worths({tag: gains[tag] for tag in tags}, rows, holders)
        if group not in waiting:  # or else more games may yet find the peers
            reasons |= {tag: measures.NO_PEERS for tag in tags if tag not in fair}
    return fair, reasons


def _sureness(excess: Estimate | None) -> tuple[float, float]:
    """The end of the interval that is nearer to zero, or zero, and then the mean."""
    if excess is None:
        return 0.0, 0.0
    return min(0.0, excess.mean + excess.reach) + max(0.0, excess.mean - excess.reach), excess.mean


def _sure_sign(excess: Estimate) -> int:
    """1 or -1 if it is surely above or below zero by a margin that matters, else 0."""
    size = abs(excess.mean)
    if excess.games >= FEWEST_SAMPLES and size >= MATTERS and size - excess.reach > MATTERS / 2:
        return 1 if excess.mean > 0 else -1
    return 0


def _is_small(estimate: Estimate) -> bool:
    return abs(estimate.mean) < min(MATTERS, IN_LINE - estimate.reach)


@dataclass(frozen=True)
class _Measured:
    """Intervals are given at `confidence`, but a verdict must hold at the `strict` one."""

    gains: dict[Measure, Gain]
    fair: dict[str, FairWorth]
    confidence: float
    strict: float

    def effect(self, tag: str, row: Row, reason: str | None) -> Effect:
        gain, usual, excess = self.gains[measures.EFFECT, tag, ""], None, None
        verdict: Verdict = "unsure"
        if fair := self.fair.get(tag):
            usual = fair.nearest(gain.mean)
            # Where less is at stake, a fair tag is worth less. Late in a game, even 0 is fair.
            floor = -math.inf if fair.excuse == measures.LATE else min(usual, 0.0)
            if fair.excuse and floor - MATTERS / 2 < gain.mean < usual - MATTERS / 2:
                usual, reason = gain.mean, fair.excuse
            elif fair.excuse and gain.mean <= floor:
                usual = floor
            excess = gain.estimate(self.confidence, usual, fair.error)
            if sign := _sure_sign(gain.estimate(self.strict, usual, fair.error)):
                verdict = "overpowered" if sign > 0 else "underpowered"
            elif _is_small(excess) and not reason:
                verdict = "in line"
        worth = gain.estimate(self.confidence)
        return Effect(tag, measures.group_of(tag), verdict, worth, usual, excess, *row, reason)

    def pair(self, tags: tuple[str, str], effects: dict[str, Effect]) -> Pair:
        together = self.gains[measures.SYNERGY, *tags]
        apart = [self.gains[measures.ALONE, *each] for each in (tags, tags[::-1])]
        synergy, *alone = (gain.estimate(self.confidence) for gain in (together, *apart))

        def is_strong(tag: str, gain: Gain) -> bool:
            """Any tag counts for more when a side has fewer, so it must be twice what is fair.

            Beside a strong tag the others can fall below zero, and then it counts from zero.
            """
            excess, fair = effects[tag].excess, self.fair[tag]
            scale = 2 * gain.uses / fair.uses
            beyond = gain.estimate(self.strict, max(fair.most, 0) * scale, fair.error * scale)
            return bool(excess and excess.mean + excess.reach >= 0 and _sure_sign(beyond) > 0)

        weaker, stronger = sorted(each.mean for each in alone)
        # Tags that need each other, as buying a card and playing it do, may have their fair worth.
        due = max(0.0, sum(self.fair[tag].most for tag in tags) - weaker - stronger)
        if _sure_sign(together.estimate(self.strict, due)) > 0 and synergy.mean > stronger:
            return Pair([*tags], "combination", synergy, alone)
        alike = synergy.mean + synergy.reach < 0 and weaker > stronger / 2
        if alike and all(map(is_strong, tags, apart)):
            return Pair([*tags], "twins", synergy, alone)
        settled = _is_small(synergy) or synergy.reach < MATTERS / 2
        return Pair([*tags], "neither" if settled else "unsure", synergy, alone)
