"""What each card is worth, from games with lots. `docs/verdicts.md` gives the reasoning."""

import math
from collections.abc import Iterator, Sequence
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
_FEWEST_IN_ARM, _EDGE = 5, 0.01


class LotResults:
    """The rows of every lot, and the luck in each that nothing else explains."""

    def __init__(self, rounds: Sequence[Sequence[LotRows]], usual: Estimate | None) -> None:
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
        chance = np.where(rows["way"] == PLAYED, 1 - rows["never"], rows["take"]).astype(float)
        other = np.where(self.has_it, rows["never"], chance)
        self.weights = other / (chance + rows["never"])
        """Within each of the two arms. They undo the lots' unequal chances."""
        self.surprise = self._surprise()
        self.surprise -= self._due_to_later_lots()
        self._spread = float(self.surprise.var()) if len(rows) else 0.0
        self._shift = 0.0
        if usual and len(rows):
            scores = rows["score"][np.unique(rows["game"], return_index=True)[1]]
            self._shift = _log_odds(usual.mean) - _log_odds(float(scores.mean()))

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
        return self._without_lots(float(self.rows["score"][places].mean()))[1]

    def _gain(self, tag: int) -> Iterator[Gain]:
        places, way = self.places[tag], self.ways[tag]
        arms = [places[arm[places]] for arm in (self.has_it, self.lacks_it)]
        if min(map(len, arms)) < _FEWEST_IN_ARM:
            return
        rows = self.rows[places]
        level = float(rows["score"].mean() - self.surprise[places].mean())
        means, errors = zip(*map(self._mean, arms), strict=True)
        scores, slopes = zip(*(self._without_lots(level + mean) for mean in means), strict=True)
        worth, error = scores[0] - scores[1], math.hypot(*np.multiply(errors, slopes))
        lost = self._unfinished[self._unfinished["tag"] == tag]
        never = int((lost["said"] == NEVER).sum())
        slack = (never / (never + len(arms[1])) + len(lost) / (len(lost) + len(rows))) / 2
        free = rows[(rows["said"] == (TAKE if way == BUILT else FREE)) & (rows["chances"] > 0)]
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
            doubt=self._doubt_of_scale(scores),
            taken=float((free["uses"] > 0).mean()) if len(free) else None,
        )

    def _mean(self, places: Array) -> tuple[float, float]:
        """An arm's mean surprise, and its standard error. Two usual rows steady the error."""
        weights, values = self.weights[places], self.surprise[places]
        mean = float(weights @ values / weights.sum())
        scatter = weights**2 @ (values - mean) ** 2 + 2 * self._spread * (weights**2).mean()
        return mean, math.sqrt(scatter) / float(weights.sum())

    def _without_lots(self, score: float) -> tuple[float, float]:
        """The score at the same odds against a game with no lots, and how fast that rises."""
        if not self._shift:
            return score, 1.0
        score = min(max(score, _EDGE), 1 - _EDGE)
        moved = 1 / (1 + math.exp(-_log_odds(score) - self._shift))
        return moved, moved * (1 - moved) / (score * (1 - score))

    def _squeeze(self, high: float, low: float) -> float:
        """A worth in points, beside what the same odds would come to for a card of little worth."""
        if not (self._usual and (odds := _log_odds(high) - _log_odds(low))):
            return 1.0
        share = min(max(self._usual.mean, _EDGE), 1 - _EDGE)
        return min((high - low) / odds / (share * (1 - share)), 1.0)

    def _doubt_of_scale(self, scores: Sequence[float]) -> float:
        """The relative error of a worth that comes from not knowing the usual score exactly."""
        if not (usual := self._usual):
            return 0.0
        share = min(max(usual.mean, _EDGE), 1 - _EDGE)
        return abs(1 - sum(scores)) / math.sqrt(usual.games * share * (1 - share))

    def _surprise(self) -> Array:
        """Each row's score, less what the player's forecast would lead one to expect."""
        rows, surprise = self.rows, self.rows["score"].astype(float)
        for way in (PLAYED, PICKED, BUILT):
            if (own := rows["way"] == way).any():
                known = np.column_stack([np.ones(own.sum()), rows["forecast"][own].astype(float)])
                surprise[own] -= known @ np.linalg.lstsq(known, surprise[own], rcond=1e-6)[0]
        return np.asarray(surprise)

    def _due_to_later_lots(self) -> Array:
        """For each row, what the game's other lots from then on did to the side. It averages 0."""
        rows, parts = self.rows, np.zeros(len(self.rows))
        self._spread = float(self.surprise.var()) if len(rows) else 0.0
        for tag, places in enumerate(self.places[: len(self.tags)]):
            said, plain = rows["said"][places], NEVER if self.ways[tag] == BUILT else FREE
            for arm, chance in ((TAKE, "take"), (NEVER, "never")):
                arms = [places[said == each] for each in (arm, plain)]
                if arm != plain and min(map(len, arms)) >= _FEWEST_IN_ARM:
                    gap = self.surprise[arms[0]].mean() - self.surprise[arms[1]].mean()
                    if gap**2 > _SURELY_MATTERS**2 * self._spread * sum(1 / len(a) for a in arms):
                        parts[places] += gap * ((said == arm) - rows[chance][places])
        rivals = int(rows["side"].max(initial=0))
        own = _sums_from_then(rows["game"] * (rivals + 1) + rows["side"], rows["at"], parts)
        others = _sums_from_then(rows["game"], rows["at"], parts) - own
        due: Array = own - parts - others / max(rivals, 1)
        return due


def _sums_from_then(groups: Array, times: Array, values: Array) -> Any:
    """For each row, the sum of the values of its group from its time on."""
    keys = (groups << 31) + times
    order = np.argsort(keys, kind="stable")
    sums, ranked = np.concatenate([[0], np.cumsum(values[order])]), keys[order]
    return sums[np.searchsorted(ranked, (groups + 1) << 31)] - sums[np.searchsorted(ranked, keys)]


def _log_odds(score: float) -> float:
    score = min(max(score, _EDGE), 1 - _EDGE)
    return math.log(score / (1 - score))
