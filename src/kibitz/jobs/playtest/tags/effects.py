"""Verdicts on tags, from games with bans or lots. `docs/verdicts.md` gives the reasoning."""

import math
import statistics
from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Literal

from kibitz.jobs.playtest.tags import measures
from kibitz.jobs.playtest.tags.costs import Cost, Row
from kibitz.jobs.playtest.tags.measures import (
    FEWEST_SAMPLES,
    FairWorth,
    Gain,
    Holders,
    Measure,
    Sums,
)
from kibitz.simulate.lots.ways import Way
from kibitz.stats import Estimate, z_score

if TYPE_CHECKING:
    from kibitz.jobs.playtest.tags.partners import Partners

MATTERS = 0.04
"""A tag is never out of line by less than this."""
_MATTERS_BY_LOT = 0.08
"""The same for lots, which skilled players play. They make more of every difference."""

_SPREADS, _FEWEST_FOR_A_SPREAD = 3.0, 8
"""Nor by less than so many times the spread of its peers, if there are so many."""
_WIDEST = 0.3
"""However much its peers differ, it is out of line from here."""
_IN_LINE = 0.1
"""It is called in line only if its whole interval is this close, or little past its limit."""
_FOREGONE = 0.03
"""With scores this near to 0 or 1 every tag seems to be worth nothing, so none is in line."""
_LOOKS = 2
"""A study by lots may leave out its last round when a card stands out."""
_PARTNERS_RISK, _MOST_PARTNERS, _MOST_PAIRS = 0.1, 3, 5

Verdict = Literal["overpowered", "underpowered", "in line", "unsure"]
FLAGGED = "overpowered", "underpowered"


@dataclass(frozen=True)
class Effect:
    """What one tag is worth."""

    tag: str
    group: str
    verdict: Verdict
    effect: Estimate
    """The score that a side has with the tag and not without it, in the games that offer it."""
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
    way: Way = "played"
    """How a side comes by it, which says what "with the tag" means."""
    limit: float = MATTERS
    """The `excess` from which it is out of line."""
    tier: str | None = None
    """From S to D. None while there is too little evidence."""
    taken: float | None = None
    """The share of the sides that were offered it, and free to choose, that used it."""
    partners: list[str] = field(default_factory=list)
    """The tags with which it is surely worth more, the best first."""
    remark: str | None = None
    """It is "needs skill" or "strong only against beginners" where random play disagrees."""


@dataclass(frozen=True)
class Pair:
    """What two or three tags are worth together."""

    tags: list[str]
    verdict: Literal["combination", "twins", "neither", "unsure"]
    synergy: Estimate
    """Their worth together less their worths apart, in the games that offer both."""
    alone: list[Estimate]
    """Each one's effect for a side that may not use the other. Only bans measure it."""

    @property
    def is_flagged(self) -> bool:
        """Whether the tags are too strong because of each other."""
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
    skill: float | None = None
    """If the bot weighed them while making mistakes, its skill from 0 to 1."""

    @property
    def limits(self) -> dict[str, float]:
        """By tag: the usual limit among its peers."""
        peers = defaultdict[tuple[str, str], list[float]](list)
        for each in self.tags:
            peers[each.group, each.way].append(each.limit)
        return {each.tag: statistics.median(peers[each.group, each.way]) for each in self.tags}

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
    measured, effects = _judge_singles(
        singles, rows, holders, unmeasured, confidence, strict, MATTERS
    )
    pairs = [
        measured.pair(two, gains, effects)
        for two in banned_pairs
        if all(t[0] in measured.fair and (measures.ALONE, *t) in gains for t in (two, two[::-1]))
    ]
    return Effects(bot, sums["played", "games"], _ranked(effects, pairs), pairs, len(unmeasured))


def judge_lots(
    bot: str,
    games: int,
    gains: dict[str, Gain],
    partners: "list[Partners]",
    rows: Mapping[str, Row],
    holders: Holders,
    unpractised: Collection[str],
    confidence: float,
    earlier_limits: Mapping[str, float] | None = None,
) -> Effects:
    """The verdicts on the tags of `rows`, and on the sets of them that are worth more together.

    A short look cannot tell how much the tags differ, so it keeps a longer one's limits.
    """
    # Seats and roles have half of the risk. Of the rest, pairs and triples have an eighth each.
    risk, unmeasured = (1 - confidence) / 2, [tag for tag in rows if tag not in gains]
    strict = 1 - 0.75 * risk / _LOOKS / max(len(rows), 1)
    facts = rows, holders, unmeasured, confidence, strict, _MATTERS_BY_LOT
    _, effects = _judge_singles(gains, *facts, unpractised, earlier_limits)
    pairs = []
    for each in partners:
        own = [effects[tag] for tag in each.tags]
        # A harmful card seems to help a strong one, only because it leaves more to be gained.
        if any(e.verdict == "underpowered" or e.reason == measures.UNPRACTISED for e in own):
            continue
        gain = Gain(each.games, each.games, each.gain, each.error, 0.0)
        least = max(max(e.limit, e.effect.mean) for e in own)
        is_sure = _sure_sign(gain.estimate(1 - risk / 8 / each.rivals), least) > 0
        is_likely = each.gain > z_score(1 - 2 * _PARTNERS_RISK / each.rivals) * each.error
        if is_sure or (is_likely and not own[2:]):
            verdict: Literal["combination", "unsure"] = "combination" if is_sure else "unsure"
            pairs.append(Pair([*each.tags], verdict, gain.estimate(confidence), []))
    for tag, effect in effects.items():
        others = (other for pair in pairs if tag in pair.tags for other in pair.tags)
        effect.partners[:] = [*dict.fromkeys(o for o in others if o != tag)][:_MOST_PARTNERS]
    pairs = sorted(pairs, key=lambda pair: not pair.is_flagged)[:_MOST_PAIRS]
    return Effects(bot, games, _ranked(effects, pairs), pairs, len(unmeasured))


def _judge_singles(
    gains: dict[str, Gain],
    rows: Mapping[str, Row],
    holders: Holders,
    unmeasured: list[str],
    confidence: float,
    strict: float,
    least: float,
    unpractised: Collection[str] = (),
    earlier_limits: Mapping[str, float] | None = None,
) -> tuple["_Measured", dict[str, Effect]]:
    """A tag's peers are those of its group that a side comes by in the same way."""
    fair, reasons = dict[str, FairWorth](), dict.fromkeys(unpractised, measures.UNPRACTISED)
    limits: dict[str, float] = {}
    for way in dict.fromkeys(gain.way for gain in gains.values()):
        alike = {tag: gain for tag, gain in gains.items() if gain.way == way and tag not in reasons}
        found, why_not = _fair_worths(alike, rows, {} if way == "built" else holders, unmeasured)
        fair, reasons = fair | found, reasons | why_not
        for tags in measures.by_group(found).values():
            limits |= dict.fromkeys(tags, _limit([(gains[tag], found[tag]) for tag in tags], least))
    limits |= {tag: limit for tag, limit in (earlier_limits or {}).items() if tag in limits}
    if gains and not _FOREGONE < statistics.median(g.score for g in gains.values()) < 1 - _FOREGONE:
        reasons = dict.fromkeys(gains, measures.FOREGONE) | reasons
    measured = _Measured(fair, limits, confidence, strict)
    effects = {t: measured.effect(t, gain, rows[t], reasons.get(t)) for t, gain in gains.items()}
    return measured, effects


def _limit(peers: list[tuple[Gain, FairWorth]], least: float) -> float:
    """From the spread of the peers' true worths: what is left of their misses beside luck."""
    misses = [(gain.mean - fair.nearest(gain.mean), gain.error) for gain, fair in peers]
    limit = least * statistics.median(gain.stakes for gain, _ in peers)
    typical = statistics.NormalDist().inv_cdf(0.75)

    def is_wider(spread: float) -> bool:
        return statistics.median(abs(m) / math.hypot(spread, e) for m, e in misses) > typical

    while len(peers) >= _FEWEST_FOR_A_SPREAD and limit < _WIDEST and is_wider(limit / _SPREADS):
        limit *= 1.05
    return limit


def _ranked(effects: dict[str, Effect], pairs: list[Pair]) -> list[Effect]:
    """From the most surely strong. The tags of a flagged pair are all too strong."""
    strengths = {tag: _sureness(effect.excess) for tag, effect in effects.items()}
    for pair in (pair for pair in pairs if pair.is_flagged):
        for place, tag in enumerate(pair.tags):
            effects[tag] = replace(effects[tag], verdict="overpowered", tier="S")
            shown = pair.alone[place] if pair.verdict == "twins" else pair.synergy
            strengths[tag] = max(strengths[tag], _sureness(shown))
    rank = {"overpowered": 1, "underpowered": -1}
    order = {tag: (rank.get(effect.verdict, 0), strengths[tag]) for tag, effect in effects.items()}
    return sorted(effects.values(), key=lambda effect: order[effect.tag], reverse=True)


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
        # A ban that is often lifted understates a worth. So it can still show one to be too high.
        own, best = measures.by_group(forced).get(group, []), max(gains[t].mean for t in tags)
        for tag in (tag for tag in own if len(own) < len(tags) and gains[tag].mean > best):
            found = fair_worths({each: gains[each] for each in [*tags, tag]}, rows, holders)
            if tag in found and gains[tag].mean > found[tag].most:
                fair[tag] = found[tag]
        if group not in waiting:  # or else more games may yet find the peers
            why = measures.NO_PEERS if len(tags) >= measures.FEWEST_IN_GROUP else measures.FEW_ALIKE
            reasons |= {tag: why for tag in tags if tag not in fair}
    return fair, reasons


def _sureness(excess: Estimate | None) -> tuple[float, float]:
    """The end of the interval that is nearer to zero, or zero, and then the mean."""
    if excess is None:
        return 0.0, 0.0
    return min(0.0, excess.mean + excess.reach) + max(0.0, excess.mean - excess.reach), excess.mean


def _sure_sign(excess: Estimate, limit: float = MATTERS) -> int:
    """1 or -1 if it seems beyond the limit and is surely well on the way there, else 0."""
    size, surely = abs(excess.mean), max(limit / 3, min(limit, MATTERS) / 2)
    if excess.games >= FEWEST_SAMPLES and size >= limit and size - excess.reach > surely:
        return 1 if excess.mean > 0 else -1
    return 0


def _is_in_line(excess: Estimate, limit: float) -> bool:
    is_narrow = abs(excess.mean) + excess.reach < max(_IN_LINE, 1.25 * limit)
    return is_narrow and abs(excess.mean) - excess.reach / 2 < limit and excess.reach < _IN_LINE


def _times(estimate: Estimate, scale: float) -> Estimate:
    ends = (scale * (end or 0) for end in (estimate.low, estimate.high))
    return Estimate(estimate.games, scale * estimate.mean, *ends)


def _possible(worth: Estimate) -> Estimate:
    """No tag changes a score by more than a whole win."""
    figures = (min(max(each or 0, -1.0), 1.0) for each in (worth.mean, worth.low, worth.high))
    return Estimate(worth.games, *figures)


def _tier(verdict: Verdict, excess: Estimate | None, limit: float) -> str | None:
    if verdict in FLAGGED:
        return "S" if verdict == "overpowered" else "D"
    if excess and abs(excess.mean) > max(excess.reach, limit / 4):
        return "A" if excess.mean > 0 else "C"
    return "B" if verdict == "in line" else None


@dataclass(frozen=True)
class _Measured:
    """Intervals are given at `confidence`, but a verdict must hold at the `strict` one."""

    fair: dict[str, FairWorth]
    limits: dict[str, float]
    confidence: float
    strict: float

    def effect(self, tag: str, gain: Gain, row: Row, reason: str | None) -> Effect:
        usual, excess, limit = None, None, max(self.limits.get(tag, 0) * gain.squeeze, MATTERS)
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
            if sign := _sure_sign(gain.estimate(self.strict, usual, fair.error), limit):
                verdict = "overpowered" if sign > 0 else "underpowered"
                reason = None if reason == measures.PLAYED_ANYWAY else reason
            elif _is_in_line(excess, limit) and not reason:
                verdict = "in line"
        worth = gain.estimate(self.confidence, its_error=gain.doubt * gain.mean)
        tier, scale = _tier(verdict, excess, limit), gain.own_scale
        usual, excess = usual and usual * scale, _times(excess, scale) if excess else None
        figures = verdict, _possible(_times(worth, scale)), usual, excess, *row, reason
        more = gain.way, limit * scale, tier, gain.taken
        return Effect(tag, measures.group_of(tag), *figures, *more)

    def pair(
        self, tags: tuple[str, str], gains: dict[Measure, Gain], effects: dict[str, Effect]
    ) -> Pair:
        together = gains[measures.SYNERGY, *tags]
        apart = [gains[measures.ALONE, *each] for each in (tags, tags[::-1])]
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
        is_small = abs(synergy.mean) < min(MATTERS, 1.5 * MATTERS - synergy.reach)
        settled = is_small or synergy.reach < MATTERS / 2
        return Pair([*tags], "neither" if settled else "unsure", synergy, alone)
