"""What the next step of a study should play, given what the earlier ones showed."""

import hashlib
import math
import statistics
from collections.abc import Sequence

from kibitz.game.data import Model
from kibitz.jobs.playtest.tags.effects import MATTERS, Effect, Effects
from kibitz.jobs.playtest.tags.restrictions import Restriction
from kibitz.jobs.playtest.tags.screen import STANDS_OUT, Screen
from kibitz.jobs.playtest.tags.sums import group_of
from kibitz.jobs.playtest.tags.workspace import EVERY_ROOT

Arm = tuple[Sequence[str], int]
"""The one or two tags to ban, and on how many roots out of `EVERY_ROOT`."""

_MOST_PAIRED, _MOST_SUSPECTS, _MOST_PAIRS = 32, 5, 3
_FEWEST_PEERS, _GAMES_A_PEER = 8, 80
_TWINS_A_ROOT = 1.0, 8.0
"""A root's free game is needed once for all its twins, but a rare tag needs many roots."""


class Step(Model, frozen=True):
    """One phase of experiments. With no arms it is a screen."""

    max_actions: int
    arms: list[Arm] = []
    screened: list[str] = []
    paired: list[str] = []
    """The tags whose interplay a screen records."""
    games_a_root: float = 1.0
    restriction: Restriction | None = None
    """If there is one, it stands in for the game's tags."""


def screening(tags: list[str], screen: Screen, max_actions: int) -> Step:
    """A screen of all these tags, which come commonest first."""
    oddness = screen.oddness(tags)
    paired = sorted(tags, key=lambda tag: -abs(oddness.get(tag, 0)))[:_MOST_PAIRED]
    return Step(max_actions, screened=tags, paired=sorted(paired))


def weights_of(
    tags: list[str], leads: Sequence[Sequence[str]], screen: Screen, so_far: Effects, games: float
) -> dict[tuple[str, ...], float]:
    """Each arm's part of the next step's twins. `games` is about how many the study has in all.

    Most go to the suspects: the `leads`, and those of the screen until bans have said more.
    """
    oddness, measured = screen.oddness(tags), {effect.tag: effect for effect in so_far.tags}
    doubts = {
        tag: max(
            _doubt(measured[tag], so_far) if tag in measured else 0,
            _suspicion(oddness.get(tag, 0)) * _may_be(measured.get(tag), oddness.get(tag, 0)),
        )
        for tag in tags
    }
    suspects = sorted(filter(doubts.get, tags), key=lambda tag: -doubts[tag])[:_MOST_SUSPECTS]
    special: dict[tuple[str, ...], float] = {(tag,): doubts[tag] for tag in suspects}
    verdicts = {tuple(pair.tags): pair for pair in so_far.pairs}
    for pair in screen.interplay(oddness)[:_MOST_PAIRS]:
        if pair not in verdicts:
            special[pair] = 0.6
    for pair, found in verdicts.items():
        stands_out = abs(found.synergy.mean) > max(MATTERS, 0.75 * found.synergy.reach)
        if found.verdict != "neither" and stands_out:
            special[pair] = 1.0 if found.verdict == "unsure" else 0.2
    for lead in leads:
        if set(lead) <= set(tags):
            special[tuple(lead)] = max(special.get(tuple(lead), 0), 0.7)
    for tag in [tag for pair in special for tag in pair]:
        special.setdefault((tag,), 0.1)
    peers = tags if not oddness and are_few(tags, games) else _peers(tags, games)
    # What is usual must be known about as well as a suspect's own effect.
    theirs = max(1.3, 0.7 * sum(special.values()))
    weights: dict[tuple[str, ...], float] = {(tag,): theirs / len(peers) for tag in peers}
    return weights | {arm: weight + weights.get(arm, 0) for arm, weight in special.items()}


def banning(weights: dict[tuple[str, ...], float], rates: dict[str, float], limit: int) -> Step:
    """A step that shares its twins so. `rates` is how many twins a root gives for each tag."""
    costs = {
        arm: max(sum(rates.get(tag, 0) for tag in arm) * (1 + (len(arm) > 1) / 2), 1e-3)
        for arm in weights
    }
    wanted = {arm: weights[arm] * len(arm) / sum(weights.values()) for arm in weights}
    keenest = [arm for arm in weights if weights[arm] >= max(weights.values()) / 2]
    fewest, most = _TWINS_A_ROOT
    twins = min(most, max(fewest, min(costs[arm] / wanted[arm] for arm in keenest)))
    shares = {arm: min(1.0, max(twins * wanted[arm] / costs[arm], 2 / EVERY_ROOT)) for arm in costs}
    arms: list[Arm] = [([*arm], round(EVERY_ROOT * shares[arm])) for arm in sorted(shares)]
    return Step(limit, arms, games_a_root=1 + sum(shares[arm] * costs[arm] for arm in shares))


def are_few(tags: list[str], games: float) -> bool:
    """Whether each can be banned in turn, with no screen to say where to look."""
    return len(tags) <= min(_MOST_PAIRED, games / _GAMES_A_PEER * 2)


def _suspicion(oddness: float) -> float:
    return min(1.0, abs(oddness) / 5) if abs(oddness) > STANDS_OUT else 0.0


def _may_be(effect: Effect | None, sign: float) -> bool:
    """Whether the bans so far leave it open that the tag is out of line in this direction."""
    if effect is None or effect.excess is None:
        return not (effect and effect.reason)
    furthest = math.copysign(1, sign) * effect.excess.mean + effect.excess.reach
    return furthest > 1.25 * MATTERS and not (effect.reason or effect.verdict.endswith("powered"))


def _doubt(effect: Effect, so_far: Effects) -> float:
    """From 0 to 1: how much more games are likely to change the verdict."""
    if effect.reason:
        return 0.0
    if not effect.excess:  # as yet too few games for a verdict
        peers = [each.effect.mean for each in so_far.tags if each.group == effect.group]
        return _suspicion(2 * (effect.effect.mean - statistics.median(peers)) / effect.effect.reach)
    if effect.verdict != "unsure":
        return 0.0 if effect.verdict == "in line" else 0.15
    spread = effect.excess.reach / 2
    beyond = statistics.NormalDist(abs(effect.excess.mean), spread)
    shrunk = 1 / (1 + (spread / MATTERS) ** 2)  # a wild estimate is mostly noise
    return (1 - beyond.cdf(MATTERS)) ** 2 * shrunk * 1.5


def _peers(tags: list[str], games: float) -> list[str]:
    """All of each group's tags or, if that would leave each too few games, a fixed sample."""
    groups: dict[str, list[str]] = {}
    for tag in sorted(tags, key=lambda tag: hashlib.sha256(tag.encode()).digest()):
        groups.setdefault(group_of(tag), []).append(tag)
    each = max(_FEWEST_PEERS, math.floor(games / 3 / _GAMES_A_PEER / len(groups)))
    return [tag for group in groups.values() for tag in group[:each]]
