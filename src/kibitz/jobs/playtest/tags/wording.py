"""The findings and notes that a study's verdicts give, in plain sentences."""

import math
import statistics
from collections.abc import Iterator, Sequence

from kibitz.game.findings import Finding
from kibitz.jobs.playtest.tags.effects import MATTERS, Effect, Effects
from kibitz.jobs.playtest.tags.expected import NO_PEERS
from kibitz.stats import Estimate

FLAGGED = "overpowered", "underpowered"

_ENOUGH = MATTERS / 2
"""With intervals that reach this far, a tag six points out of line is nearly always found."""

GAMES_A_TAG = 1500
"""About how many games of experiments that takes, where nothing has been measured."""


def points(estimate: Estimate) -> str:
    """Such as "8.1 points (likely 6.0 to 10.2)"."""
    mean, reach = 100 * estimate.mean, 100 * estimate.reach
    return f"{mean:.1f} points (likely {mean - reach:.1f} to {mean + reach:.1f})"


def findings_of(studies: Sequence[Effects]) -> list[Finding]:
    """One finding for each tag that any bot shows to be out of line, the strongest first."""
    found: dict[tuple[str, str], Finding] = {}
    for kind in FLAGGED:
        for study in studies:
            for effect in study.tags if kind == "overpowered" else reversed(study.tags):
                if effect.verdict == kind and (kind, effect.tag) not in found:
                    others = [other for other in studies if other is not study]
                    seconds = [_second_opinion(effect, other) for other in others]
                    message = " ".join([_sentence(effect, study), *filter(None, seconds)])
                    found[kind, effect.tag] = Finding(
                        kind=kind, severity="warning", subject=effect.tag, message=message
                    )
    return list(found.values())


def _sentence(effect: Effect, study: Effects) -> str:
    tag, setting = effect.tag, f"in {study.bot} play"
    for pair in study.pairs:
        if tag in pair.tags and effect.verdict == "overpowered":
            own = pair.tags.index(tag)
            other = pair.tags[1 - own]
            if pair.verdict == "combination":
                return (
                    f"{tag} is too strong together with {other}: {setting} the two are worth "
                    f"{points(pair.synergy)} more than apart, in {pair.synergy.games:,} games "
                    "that offered both."
                )
            if pair.verdict == "twins":
                return (
                    f"{tag} is too strong, and {other} hides that by standing in for it: {setting} "
                    f"it is worth {points(pair.alone[own])} to a side without {other}, in "
                    f"{pair.alone[own].games:,} games that offered it."
                )
    assert effect.usual is not None
    cost = f"{effect.cost:g}" if isinstance(effect.cost, float) else effect.cost
    peers = f"usual for {effect.cost_column} {cost}" if cost is not None else "usual in its group"
    return (
        f"{tag} is too {'strong' if effect.verdict == 'overpowered' else 'weak'}: {setting} it is "
        f"worth {points(effect.effect)} of score, in {effect.effect.games:,} games that offered "
        f"it, where {100 * effect.usual:.1f} is {peers}."
    )


def _second_opinion(effect: Effect, study: Effects) -> str | None:
    """What other bots make of a flagged tag."""
    for other in study.tags:
        if other.tag == effect.tag and other.effect.reach < 0.25:
            worth = f"it is worth {points(other.effect)}"
            gap = abs(other.effect.mean - effect.effect.mean)
            if other.verdict == effect.verdict:
                return f"That holds in {study.bot} play too, where {worth}."
            if other.verdict != "unsure":
                return f"In {study.bot} play it is {other.verdict} instead: {worth}."
            differs = gap > math.hypot(other.effect.reach, effect.effect.reach)
            return f"In {study.bot} play{', which differs,' * differs} {worth}."
    return None


def caveats(study: Effects) -> Iterator[str]:
    """Which tags have no verdict whatever the games, and what a finding may have overlooked."""
    for reason in dict.fromkeys(each.reason for each in study.tags if each.reason):
        tags = [each.tag for each in study.tags if each.reason == reason]
        more = f" and {len(tags) - 3} more" * (len(tags) > 3)
        advice = " --cost none compares it with all of its group." * (reason == NO_PEERS)
        yield f"No verdict on {', '.join(tags[:3])}{more}: {reason}.{advice}"
    if any(each.verdict in FLAGGED and not each.cost_column for each in study.tags):
        yield "No costs were found. If the tags have any, keep them in a table's `cost` column."


def shortfall(study: Effects) -> tuple[int, float]:
    """How many tags lack evidence, and how many times the games they would need."""
    tags = len(study.tags) + study.unmeasured
    unsure = [each for each in study.tags if each.verdict == "unsure" and not each.reason]
    reaches = [effect.excess.reach for effect in unsure if effect.excess]
    count = study.unmeasured + len(unsure)
    if 2 * len(reaches) < count or not reaches:
        return count, max(2.0, tags * GAMES_A_TAG / max(study.games, 1))
    return count, max(2.0, (statistics.median(reaches) / _ENOUGH) ** 2)
