"""A report's `character`: skill, simple strategies, openings, choices, comebacks and play time."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from kibitz.jobs.playtest.contests import CLEAR_LEAD, Contest, contest_of, remarks_on_skill
from kibitz.jobs.playtest.evidence import Evidence
from kibitz.simulate.totals import Totals
from kibitz.stats import Estimate, Moments, mean_interval, share_estimate

_SAME_OPENING = 0.95
"""Openings are compared only if this share of games begin with the same choice of actions."""


@dataclass(frozen=True)
class Character:
    """What kind of game it is. No finding rests on this."""

    bot: str
    """Who played the games behind `openings` and the figures after it."""
    ladder: list[Contest]
    habits: list[Contest]
    """Those of the simple strategies."""
    openings: dict[str, Estimate]
    """The opener's score by first choice, if that is always among the same actions."""
    forced: Estimate | None
    """The share of decisions with one action. In `idle` ones, all give the same position."""
    idle: Estimate | None
    lead_changes: Estimate | None
    comebacks: Estimate | None
    """The share of games whose winner was behind at half time."""
    features: dict[str, dict[str, list[float]]]
    """Each one's mean at evenly spaced points of a game, for "winners" and for "others"."""
    traced: int
    minutes: float | None
    remarks: list[str]


def character_of(evidence: Evidence, seconds_an_action: float) -> Character | None:
    """The figures and remarks, if anything was observed."""
    from kibitz.jobs.playtest.lead_changes import follow_features  # NumPy is slow to import

    def share(samples: Moments | None) -> Estimate | None:
        return share_estimate(samples, confidence) if samples else None

    confidence, traced, player = evidence.confidence, evidence.traced, evidence.player
    ladder, strategies = (
        [contest for each in played if (contest := contest_of(each, confidence))]
        for played in (evidence.ladder, evidence.strategies)
    )
    seen, bot = (traced.totals, traced.lineup.who) if traced else (Totals(), "")
    forced, openings = share(seen.figures.get(("forced",))), seen.family("opening")
    finished = [each for each in evidence.judged if ("length",) in each.totals.figures]
    if not (finished and (forced or ladder)):
        return None
    if forced and sum(each.count for each in openings.values()) < _SAME_OPENING * forced.games:
        openings = {}
    features, changes, comebacks = follow_features(seen.traces, evidence.facts.sides)
    span = changes and mean_interval(changes, confidence)
    minutes = finished[-1].totals.figures["length",].mean * seconds_an_action / 60
    character = Character(
        bot=bot,
        ladder=ladder,
        habits=strategies,
        openings={text: share_estimate(each, confidence) for (text,), each in openings.items()},
        forced=forced,
        idle=share(seen.figures.get(("idle",))),
        lead_changes=Estimate(changes.count, changes.mean, *span) if changes and span else None,
        comebacks=share(comebacks),
        features=features,
        traced=len(seen.traces),
        minutes=minutes,
        remarks=[],
    )
    random = share(evidence.judged[0].totals.figures.get(("score", 0)))
    duration = f"{60 * minutes:.0f} seconds" if minutes < 1.5 else f"{minutes:,.0f} minutes"
    character.remarks[:] = [
        *remarks_on_skill(ladder, strategies, random, bool(player and player.beats_random)),
        *_remarks_on_play(character, openings, confidence),
        f"People would take about {duration} for a game, at {seconds_an_action:g} seconds an "
        f"action and with as many actions as in {finished[-1].lineup.title}.",
    ]
    return character


def _remarks_on_play(
    character: Character, openings: dict[tuple[str], Moments], confidence: float
) -> Iterator[str]:
    if len(openings) > 1:
        (text,), next_best = sorted(openings, key=lambda key: -openings[key].mean)[:2]
        strict = 1 - (1 - confidence) / len(openings)
        best, second = (share_estimate(openings[key], strict) for key in ((text,), next_best))
        if best.mean - second.mean >= max(CLEAR_LEAD, math.hypot(best.reach, second.reach)):
            yield (
                f"One opening stands out, by more than luck explains: in {character.bot} play, "
                f"{text} scores {best.mean:.0%} and the next best {second.mean:.0%}."
            )
    if forced := character.forced:
        idle = character.idle.mean if character.idle else 0
        alike = f", and in {idle:.0%} all actions have the same result" if idle >= 0.005 else ""
        yield f"In {character.bot} play, {forced.mean:.0%} of moves are forced{alike}."
    if character.lead_changes and character.comebacks:
        yield (
            f"The lead changes {character.lead_changes.mean:.1f} times a game, and "
            f"{character.comebacks.mean:.0%} of winners were behind at half time."
        )
