"""Verdicts on tags, from the games with bans. `docs/verdicts.md` gives the reasoning."""

import dataclasses
import statistics
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from kibitz.experiments.costs import Cost, Entry
from kibitz.experiments.sums import ALONE, EFFECT, SYNERGY, Gain, Measure, Sums, gains_of, group_of
from kibitz.stats import Estimate

if TYPE_CHECKING:
    from kibitz.experiments.usual import Usual

MATTERS = 0.04
"""A tag is out of line from four points of score, and its interval must clear half of that."""

IN_LINE = 1.5 * MATTERS
"""It is called in line only if its whole interval is this close."""

FEWEST_ROOTS = 30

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
    usuals = _usuals(singles, entries)
    effects = {
        tag: _effect(tag, gain, usuals.get(tag), entries.get(tag, Entry()), standard)
        for tag, gain in singles.items()
    }
    strengths = {tag: _sureness(effect.excess) for tag, effect in effects.items()}
    judged = [
        _pair(pair, gains, effects, usuals, standard)
        for pair in pairs
        if (ALONE, *pair) in gains and (ALONE, *pair[::-1]) in gains and set(pair) <= set(effects)
    ]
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


def _usuals(
    singles: dict[str, Gain], entries: Mapping[str, Entry]
) -> dict[str, tuple["Usual", float]]:
    """For each tag with enough games and peers: a use's usual worth, and its uses a game."""
    from kibitz.experiments.usual import usual_worths  # NumPy is slow to import

    groups: dict[str, dict[str, Gain]] = {}
    for tag, gain in singles.items():
        if gain.roots >= FEWEST_ROOTS:
            groups.setdefault(group_of(tag), {})[tag] = gain
    found = {}
    for members in groups.values():
        # A tag that a bot shuns is held to what it would give if it were used like the others.
        common = statistics.median(gain.uses for gain in members.values())
        uses = [max(gain.uses, min(gain.chances, common), 0.01) for gain in members.values()]
        worths = [gain.mean / used for gain, used in zip(members.values(), uses, strict=True)]
        errors = [
            gain.reach(0.683) / used for gain, used in zip(members.values(), uses, strict=True)
        ]
        costs = [entries.get(tag, Entry()).cost for tag in members]
        for tag, usual, used in zip(
            members, usual_worths(worths, errors, costs), uses, strict=True
        ):
            if usual:
                found[tag] = usual, used
    return found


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
    tag: str, gain: Gain, found: tuple["Usual", float] | None, entry: Entry, standard: Standard
) -> Effect:
    verdict: Verdict = "unsure"
    expected = excess = None
    if found:
        usual, uses = found
        expected = min(max(gain.mean, usual.least * uses), usual.most * uses)
        excess = gain.estimate(standard.confidence, expected, usual.error * uses)
        if sign := _clears(gain, expected, usual.error * uses, standard):
            verdict = "overpowered" if sign > 0 else "underpowered"
        elif _is_small(excess):
            verdict = "in line"
    effect = gain.estimate(standard.confidence)
    row, cost, column = entry.row, entry.cost, entry.column
    return Effect(tag, group_of(tag), verdict, effect, expected, excess, cost, column, row)


def _pair(
    tags: tuple[str, str],
    gains: dict[Measure, Gain],
    effects: dict[str, Effect],
    usuals: dict[str, tuple["Usual", float]],
    standard: Standard,
) -> Pair:
    together, apart = gains[SYNERGY, *tags], [gains[ALONE, *tags], gains[ALONE, *tags[::-1]]]
    synergy = together.estimate(standard.confidence)
    alone = [gain.estimate(standard.confidence) for gain in apart]

    def is_strong(tag: str, gain: Gain) -> bool:
        """Any tag counts for more when a side has fewer, so a twin must be twice what is usual.

        Beside a strong tag the others can fall below zero, and then it counts from zero.
        """
        excess = effects[tag].excess
        if excess is None or excess.mean + excess.reach < 0:
            return False
        usual, uses = usuals[tag][0], 2 * gain.uses
        return _clears(gain, max(usual.most, 0) * uses, usual.error * uses, standard) > 0

    weaker, stronger = sorted(each.mean for each in alone)
    if _clears(together, 0, 0, standard) > 0 and synergy.mean > stronger:
        return Pair([*tags], "combination", synergy, alone)
    alike = synergy.mean + synergy.reach < 0 and weaker > stronger / 2
    if alike and all(map(is_strong, tags, apart)):
        return Pair([*tags], "twins", synergy, alone)
    return Pair([*tags], "neither" if _is_small(synergy) else "unsure", synergy, alone)
