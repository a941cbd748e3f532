"""Verdicts on tags, from the games with bans. `docs/verdicts.md` gives the reasoning."""

import dataclasses
import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from kibitz.jobs.playtest.tags.costs import Cost, Entry
from kibitz.jobs.playtest.tags.expected import FEWEST_ROOTS, LATE, Expected, expectations
from kibitz.jobs.playtest.tags.sums import (
    ALONE,
    EFFECT,
    SYNERGY,
    Gain,
    Measure,
    Sums,
    gains_of,
    group_of,
)
from kibitz.stats import Estimate

MATTERS = 0.04
"""A tag is out of line from four points of score, and its interval must clear half of that."""

IN_LINE = 1.5 * MATTERS
"""It is called in line only if its whole interval is this close."""

Verdict = Literal["overpowered", "underpowered", "in line", "unsure"]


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


@dataclass(frozen=True)
class Effects:
    """The experiments with one set of bots."""

    bot: str
    games: int
    tags: list[Effect]
    """From the most surely strong to the most surely weak."""
    pairs: list[Pair]
    unmeasured: int = 0
    """How many more tags there are, which were at most screened."""


@dataclass(frozen=True)
class Standard:
    """How sure the figures and the verdicts must be."""

    confidence: float
    corrected: float
    """For a verdict, which is one of many."""


def judge(
    bot: str, sums: Sums, entries: Mapping[str, Entry], tags: int, confidence: float
) -> Effects:
    """The verdicts on a study of so many tags. Half of the risk is left for seats and roles."""
    gains = gains_of(sums)
    pairs = [(first, second) for kind, first, second in gains if kind == SYNERGY]
    standard = Standard(confidence, 1 - (1 - confidence) / 2 / (tags + len(pairs)))
    singles = {tag: gain for (kind, tag, _), gain in gains.items() if kind == EFFECT}
    usuals = expectations(singles, entries)
    effects = {
        tag: _effect(tag, gain, usuals.get(tag), entries.get(tag, Entry()), standard)
        for tag, gain in singles.items()
    }
    strengths = {tag: _sureness(effect.excess) for tag, effect in effects.items()}
    judged = []
    for two in pairs:
        both = [each for each in map(usuals.get, two) if isinstance(each, Expected)]
        if len(both) == 2 and (ALONE, *two) in gains and (ALONE, *two[::-1]) in gains:
            judged.append(_pair(two, gains, effects, both, standard))
    for pair in judged:
        for tag, alone in zip(pair.tags, pair.alone, strict=True):
            if pair.verdict in ("combination", "twins"):
                effects[tag] = dataclasses.replace(effects[tag], verdict="overpowered")
                shown = alone if pair.verdict == "twins" else pair.synergy
                strengths[tag] = max(strengths[tag], _sureness(shown))
    rank = {"overpowered": 1, "underpowered": -1}
    ranked = sorted(
        effects.values(),
        key=lambda each: (rank.get(each.verdict, 0), strengths[each.tag]),
        reverse=True,
    )
    return Effects(bot, sums["played", "games"], ranked, judged)


def _sureness(excess: Estimate | None) -> tuple[float, float]:
    """The end of the interval that is nearer to zero, or zero, and then the mean."""
    if excess is None:
        return 0.0, 0.0
    return min(0.0, excess.mean + excess.reach) + max(0.0, excess.mean - excess.reach), excess.mean


def _clears(gain: Gain, less: float, its_error: float, standard: Standard) -> int:
    """1 or -1 if the gain is surely above or below `less` by a margin that matters, else 0."""
    excess = gain.estimate(standard.corrected, less, its_error)
    size = abs(excess.mean)
    if gain.roots >= FEWEST_ROOTS and size >= MATTERS and size - excess.reach > MATTERS / 2:
        return 1 if excess.mean > 0 else -1
    return 0


def _is_small(estimate: Estimate) -> bool:
    return abs(estimate.mean) < min(MATTERS, IN_LINE - estimate.reach)


def _effect(
    tag: str, gain: Gain, expected: Expected | str | None, entry: Entry, standard: Standard
) -> Effect:
    verdict: Verdict = "unsure"
    usual = excess = None
    reason = expected if isinstance(expected, str) else None
    if isinstance(expected, Expected):
        usual = min(max(gain.mean, expected.least), expected.most)
        # Where less is at stake, a fair tag is worth less. Late in a game, even nothing is fair.
        floor = -math.inf if expected.excuse == LATE else min(usual, 0.0)
        if expected.excuse and floor - MATTERS / 2 < gain.mean < usual - MATTERS / 2:
            usual, reason = gain.mean, expected.excuse
        elif expected.excuse and gain.mean <= floor:
            usual = floor
        excess = gain.estimate(standard.confidence, usual, expected.error)
        if sign := _clears(gain, usual, expected.error, standard):
            verdict = "overpowered" if sign > 0 else "underpowered"
        elif _is_small(excess) and not reason:
            verdict = "in line"
    figures = gain.estimate(standard.confidence), usual, excess
    return Effect(
        tag, group_of(tag), verdict, *figures, entry.cost, entry.column, entry.row, reason
    )


def _pair(
    tags: tuple[str, str],
    gains: dict[Measure, Gain],
    effects: dict[str, Effect],
    expected: list[Expected],
    standard: Standard,
) -> Pair:
    together, apart = gains[SYNERGY, *tags], [gains[ALONE, *tags], gains[ALONE, *tags[::-1]]]
    synergy = together.estimate(standard.confidence)
    alone = [gain.estimate(standard.confidence) for gain in apart]

    def is_strong(tag: str, gain: Gain, usual: Expected) -> bool:
        """Any tag counts for more when a side has fewer, so a twin must be twice what is usual.

        Beside a strong tag the others can fall below zero, and then it counts from zero.
        """
        excess, scale = effects[tag].excess, 2 * gain.uses / usual.uses
        if excess is None or excess.mean + excess.reach < 0:
            return False
        return _clears(gain, max(usual.most, 0) * scale, usual.error * scale, standard) > 0

    weaker, stronger = sorted(each.mean for each in alone)
    # Two tags that need each other, as buying a card and playing it do, may have their usual worth.
    due = max(0.0, sum(usual.most for usual in expected) - weaker - stronger)
    if _clears(together, due, 0, standard) > 0 and synergy.mean > stronger:
        return Pair([*tags], "combination", synergy, alone)
    alike = synergy.mean + synergy.reach < 0 and weaker > stronger / 2
    if alike and all(map(is_strong, tags, apart, expected)):
        return Pair([*tags], "twins", synergy, alone)
    settled = _is_small(synergy) or synergy.reach < MATTERS / 2
    return Pair([*tags], "neither" if settled else "unsure", synergy, alone)
