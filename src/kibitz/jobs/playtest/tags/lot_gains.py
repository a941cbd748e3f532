"""What each card is worth, from games with lots. `docs/verdicts.md` gives the reasoning."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from kibitz.jobs.playtest.tags.measures import Gain
from kibitz.simulate.lots.drawing import FREE, NEVER, TAKE
from kibitz.simulate.lots.rows import Array, unpack
from kibitz.simulate.lots.ways import BUILT, PICKED, PLAYED, WAYS
from kibitz.simulate.totals import LotRows
from kibitz.stats import Estimate

_SURELY_MATTERS = 2.5
"""In standard errors. Only a lot that surely matters is taken out of the others' results."""
_FEWEST_IN_ARM, _EDGE, _SHOP_PASSES = 5, 0.01, 4
_LEAST_DOUBT, _DOUBT_A_SHIFT = 0.15, 0.3
"""A worth's relative error, and more for each unit of log-odds by which the lots move the score."""
_DOUBT_OF_A_BAN = 0.25
"""If a lot takes a shop's card and bans another, so much of that harm may be only the delay."""
_MISFIT = 0.5
"""The share of that error which is each card's own. No other card's experiment lessens it."""


class LotResults:
    """The rows of every lot, and the luck in each that nothing else explains."""

    def __init__(
        self, rounds: Sequence[Sequence[LotRows]], usual: Estimate | None, has_shop: bool = False
    ) -> None:
        """`usual` is the player's score with no lots, in a game of one side."""
        self.tags, every = unpack(rounds)
        finished = np.isfinite(every["score"])
        self._unfinished, self.rows = every[~finished], every[finished]
        rows, self._usual = self.rows, usual
        self.ways = np.zeros(len(self.tags), int)
        np.maximum.at(self.ways, rows["tag"], rows["way"])
        order = np.argsort(rows["tag"], kind="stable")
        order = order[rows["way"][order] == self.ways[rows["tag"][order]]]
        self.places = np.split(order, np.searchsorted(rows["tag"][order], range(1, len(self.tags))))
        """By tag: its rows. One that can be had in several ways has only those of the last."""
        self.has_it = rows["said"] == np.where(rows["way"] == PLAYED, FREE, TAKE)
        self.lacks_it = rows["said"] == NEVER
        self._chances = chance = np.where(
            rows["way"] == PLAYED, 1 - rows["never"], rows["take"]
        ).astype(float)
        other = np.where(self.has_it, rows["never"], chance)
        self.weights = other / (chance + rows["never"])
        """Within each of the two arms. They undo the lots' unequal chances."""
        self.surprise = raw = self._surprise()
        for _ in range(_SHOP_PASSES if has_shop else 1):  # each pass sharpens the next one's worths
            later, self._same_pick = self._due_to_other_lots(has_shop)
            self.surprise = raw - later - self._same_pick
        self._spread = float(self.surprise.var()) if len(rows) else 0.0
        self._scores = rows["score"][np.unique(rows["game"], return_index=True)[1]]

    def gains(self) -> dict[str, Gain]:
        """For each tag that both arms have had."""
        return {self.tags[tag]: gain for tag in range(len(self.tags)) for gain in self._gain(tag)}

    def lots_a_side(self, way: int) -> float:
        """In an average game. The picks of one decision count as one, since only one is taken."""
        rows = self.rows[self.rows["way"] == way]
        count = len(np.unique(rows[["game", "side", "at"]])) if way == PICKED else len(rows)
        return count / max(len(np.unique(self.rows[["game", "side"]])), 1)

    def scale(self, places: Array) -> float:
        """What a small gain in these rows' games comes to in games with no lots."""
        return _shifted(float(self.rows["score"][places].mean()), self._shift())[1]

    def _gain(self, tag: int) -> Iterator[Gain]:
        places, way = self.places[tag], self.ways[tag]
        if not (arms := self._arms(places)):
            return
        rows = self.rows[places]
        level = float(rows["score"].mean() - self.surprise[places].mean())
        means, errors = zip(*map(self._mean, arms), strict=True)
        shift = self._shift(self._overruled(arms, way) * (means[0] - means[1]))
        scores, slopes = zip(*(_shifted(level + mean, shift) for mean in means), strict=True)
        worth, error = scores[0] - scores[1], math.hypot(*np.multiply(errors, slopes))
        banned = self._same_pick[arms[0]].mean() - self._same_pick[arms[1]].mean()
        error = math.hypot(error, _DOUBT_OF_A_BAN * float(banned))
        lost = self._unfinished[self._unfinished["tag"] == tag]
        never = int((lost["said"] == NEVER).sum())
        slack = (never / (never + len(arms[1])) + len(lost) / (len(lost) + len(rows))) / 2
        free = rows[(self.has_it[places] | (way == PICKED)) & (rows["chances"] > 0)]
        uses, chances, lifted = 1.0, 1.0, 0.0
        if way == PLAYED:
            uses, chances = (float(self.rows[name][arms[0]].mean()) for name in ("uses", "chances"))
            lifted = float(self.rows["lifted"][arms[1]].mean())
        games = len(np.unique(rows["game"]))
        yield Gain(
            *(games, 2 * min(map(len, arms)), worth, error, slack * max(slopes), uses, chances),
            lifted=lifted,
            score=float(rows["score"].mean()),
            lateness=float((rows["at"] / (rows["length"] + 1)).mean()),
            way=WAYS[way],
            stakes=min(self.scale(places), 1.0),
            squeeze=self._squeeze(*scores),
            doubt=0.0 if way == BUILT else self._doubt_of_scale(scores, shift),
            taken=float((free["uses"] > 0).mean()) if len(free) else None,
        )

    def _arms(self, places: Array) -> list[Array]:
        """The rows with the card and those without it, or nothing if either are too few."""
        arms = [places[arm[places]] for arm in (self.has_it, self.lacks_it)]
        return arms if min(map(len, arms)) >= _FEWEST_IN_ARM else []

    def _mean(self, places: Array) -> tuple[float, float]:
        """An arm's mean surprise, and its standard error. Two usual rows steady the error."""
        weights, values = self.weights[places], self.surprise[places]
        mean = float(weights @ values / weights.sum())
        scatter = weights**2 @ (values - mean) ** 2 + 2 * self._spread * (weights**2).mean()
        return mean, math.sqrt(scatter) / float(weights.sum())

    def _overruled(self, arms: list[Array], way: int) -> int:
        """How many more sides had the card than would have with no lots."""
        if way != PICKED:
            return -len(arms[1]) * (way == PLAYED)
        given, withheld = (self.rows["uses"][arm] > 0 for arm in arms)
        return int((~given).sum() - withheld.sum())

    def _shift(self, own: float = 0.0) -> float:
        """The log-odds that the lots cost, but for one card's, which added `own` to the scores.

        Leaving those out never enlarges it, or that card would be stretched more than its peers.
        """
        if not (self._usual and len(self._scores)):
            return 0.0
        total, usual = float(self._scores.sum()), _log_odds(self._usual.mean)
        every, others = (usual - _log_odds(t / len(self._scores)) for t in (total, total - own))
        return sorted([0.0, others, every])[1]

    def _squeeze(self, high: float, low: float) -> float:
        """A worth in points, beside what the same odds would come to for a card of little worth."""
        if not (self._usual and (odds := _log_odds(high) - _log_odds(low))):
            return 1.0
        share = _inside(self._usual.mean)
        return min((high - low) / odds / (share * (1 - share)), 1.0)

    def _doubt_of_scale(self, scores: Sequence[float], shift: float) -> float:
        """A worth's relative error from the other lots, and from not knowing the usual score."""
        if not (usual := self._usual):
            return _LEAST_DOUBT
        share = _inside(usual.mean)
        of_usual = abs(1 - sum(scores)) / math.sqrt(usual.games * share * (1 - share))
        return math.hypot(_LEAST_DOUBT, _DOUBT_A_SHIFT * shift, of_usual)

    def _surprise(self) -> Array:
        """Each row's score, less what the player's forecast would lead one to expect."""
        rows, surprise = self.rows, self.rows["score"].astype(float)
        for way in (PLAYED, PICKED, BUILT):
            if (own := rows["way"] == way).any():
                known = np.column_stack([np.ones(own.sum()), rows["forecast"][own].astype(float)])
                surprise[own] -= known @ np.linalg.lstsq(known, surprise[own], rcond=1e-6)[0]
        return np.asarray(surprise)

    def _due_to_other_lots(self, has_shop: bool) -> tuple[Array, Array]:
        """For each row, what the game's later lots did to the side, and the bans of the same pick.

        Where offers lapse, only their luck is taken out. In a shop, one card brings others within
        reach, and so meets more bans. There all of their harm is, or it would be that card's.
        """
        rows, parts = self.rows, np.zeros(len(self.rows))
        self._spread = float(self.surprise.var()) if len(rows) else 0.0
        in_shop = (rows["way"] == PICKED) & has_shop
        for places in self.places:
            if arms := self._arms(places):
                (high, error), (low, its_error) = map(self._mean, arms)
                if abs(worth := high - low) > _SURELY_MATTERS * math.hypot(error, its_error):
                    luck = worth * (self.has_it[places] - self._chances[places])
                    harm = -abs(worth) * (self.lacks_it if worth > 0 else self.has_it)[places]
                    parts[places] = np.where(in_shop[places], harm, luck)
        # The lots of one pick go together: what it displaces is a part of each card's worth.
        # A ban that comes with it is not.
        rivals, is_pick = int(rows["side"].max(initial=0)), rows["way"] == PICKED
        sides, bans = rows["game"] * (rivals + 1) + rows["side"], parts * (in_shop & self.lacks_it)
        times = rows["at"], rows["at"] + is_pick
        own = _sums_from(sides, *times, parts)
        others = _sums_from(rows["game"], *times, parts) - own
        with_it = _sums_from(sides, rows["at"], rows["at"], bans) - _sums_from(sides, *times, bans)
        return own - parts * ~is_pick - others / max(rivals, 1), with_it - bans


def calibrated(gains: dict[str, Gain], direct: dict[str, Gain]) -> dict[str, Gain]:
    """Lots for many cards change what each is worth. `direct` had lots for one card alone.

    A card that `direct` has gets a scale of its own. The other picks share one. Bans help some
    played cards and hurt others, so those get none.
    """
    found, pairs = dict(gains), {tag: (gains[tag], direct[tag]) for tag in direct if tag in gains}
    shared = 1.0
    if picks := [pair for pair in pairs.values() if pair[0].way == "picked"]:
        shared, doubt = _scale(picks)
        for tag, gain in ((tag, gain) for tag, gain in gains.items() if gain.way == "picked"):
            parts: Any = {
                n: shared * getattr(gain, n) for n in ("mean", "error", "slack", "stakes")
            }
            its_doubt = math.hypot(doubt, _MISFIT * gain.doubt, (1 - 1 / shared) / 4)
            found[tag] = replace(gain, doubt=its_doubt, **parts)
    for tag, pair in pairs.items():
        scale, doubt = _scale([pair])
        scale /= shared if pair[0].way == "picked" else 1
        found[tag] = replace(found[tag], own_scale=scale, doubt=doubt)
    return found


def pooled(gain: Gain, direct: Gain) -> Gain:
    """A card's worth from both kinds of game, if its direct experiment was planned all along."""
    variances = gain.error**2 + (gain.doubt * gain.mean) ** 2, direct.error**2
    share = variances[0] / (sum(variances) or 1)
    parts: Any = {
        name: (1 - share) * getattr(gain, name) + share * getattr(direct, name)
        for name in ("mean", "slack")
    }
    parts |= {name: getattr(gain, name) + getattr(direct, name) for name in ("samples", "offers")}
    return replace(gain, error=math.sqrt(share) * direct.error, doubt=0.0, **parts)


def _scale(pairs: list[tuple[Gain, Gain]]) -> tuple[float, float]:
    """The factor that best turns each first gain into the second, and its relative error."""
    prior, scale = max(gain.doubt for gain, _ in pairs) ** -2, 1.0
    for _ in range(3):  # the first gains' errors count by the scale that is being found
        product = precision = prior
        for gain, own in pairs:
            weight = gain.mean / (own.error**2 + (scale * gain.error) ** 2)
            product, precision = product + weight * own.mean, precision + weight * gain.mean
        scale = max(product / precision, _LEAST_DOUBT)
    return scale, precision**-0.5 / scale


def _sums_from(groups: Array, times: Array, starts: Array, values: Array) -> Any:
    """For each row, the sum of the values of its group whose times are from its start on."""
    order = np.argsort(keys := (groups << 31) + times, kind="stable")
    sums = np.concatenate([[0], np.cumsum(values[order])])
    first, stop = np.searchsorted(keys[order], [(groups << 31) + starts, (groups + 1) << 31])
    return sums[stop] - sums[first]


def _shifted(score: float, shift: float) -> tuple[float, float]:
    """The score at so many more log-odds, and how fast that rises with the score."""
    if not shift:
        return score, 1.0
    score = _inside(score)
    moved = 1 / (1 + math.exp(-_log_odds(score) - shift))
    return moved, moved * (1 - moved) / (score * (1 - score))


def _inside(score: float) -> float:
    """A score of 0 or 1 has no odds."""
    return min(max(score, _EDGE), 1 - _EDGE)


def _log_odds(score: float) -> float:
    score = _inside(score)
    return math.log(score / (1 - score))
