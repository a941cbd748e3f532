"""Who is ahead during a game, judged from its features by how such games ended."""

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np

from kibitz.simulate.totals import Trace
from kibitz.stats import Moments

_FEWEST_GAMES = 30
_CLEAR_LEAD = 0.05
"""In expected score, over the next side."""

_TELLING = 0.3
"""Late in a game the features must name the winner this much of the way from chance to always."""


def follow_features(
    traces: Sequence[Trace], sides: Sequence[int]
) -> tuple[dict[str, dict[str, list[float]]], Moments | None, Moments | None]:
    """Each feature over time and, if they tell who is ahead, the lead changes and comebacks."""
    traces = sorted(traces, key=lambda trace: trace.game)
    names = [*dict.fromkeys(n for t in traces for at in t.points for own in at for n in own)]
    if not names:
        return {}, None, None
    values = np.array(  # by game, point, seat and feature
        [[[[own.get(n, 0.0) for n in names] for own in at] for at in t.points] for t in traces]
    )
    scores = np.array([trace.scores for trace in traces])
    by_seat = values.transpose(0, 2, 1, 3)
    curves: dict[str, Any] = {
        who: by_seat[seats].mean(axis=0).T.tolist() if seats.any() else [[] for _ in names]
        for who, seats in (("winners", scores == 1), ("others", scores < 1))
    }
    features = {name: {who: curves[who][at] for who in curves} for at, name in enumerate(names)}
    if max(sides) == 0 or len(traces) < _FEWEST_GAMES:
        return features, None, None
    shares = np.array([[side == each for side in sides] for each in range(max(sides) + 1)], float)
    shares /= shares.sum(axis=1, keepdims=True)
    return features, *_changes(np.einsum("gpsf,ts->gptf", values, shares), scores @ shares.T)


def _changes(values: Any, scores: Any) -> tuple[Moments | None, Moments | None]:
    """Each side's expected score is fitted by least squares, on its features less the table's."""
    values = values - values.mean(axis=2, keepdims=True)
    edges = np.broadcast_to(
        (scores - scores.mean(axis=1, keepdims=True))[:, None], values.shape[:3]
    )
    weights = np.linalg.lstsq(values.reshape(-1, values.shape[3]), edges.ravel(), rcond=1e-9)[0]
    prospects = values @ weights
    ranked = np.sort(prospects, axis=2)
    leaders = np.where(ranked[..., -1] - ranked[..., -2] > _CLEAR_LEAD, prospects.argmax(2), -1)
    decided = (scores == scores.max(axis=1, keepdims=True)).sum(axis=1) == 1
    winners, chance = scores.argmax(axis=1)[decided], 1 / scores.shape[1]
    if len(winners) < _FEWEST_GAMES:
        return None, None
    if (leaders[decided, -2] == winners).mean() < chance + _TELLING * (1 - chance):
        return None, None
    spells = [len([*itertools.groupby(own[own >= 0])]) for own in leaders]
    halfway = leaders[decided, leaders.shape[1] // 2]
    comebacks = ((halfway >= 0) & (halfway != winners)).tolist()
    return Moments.of(max(count - 1, 0) for count in spells), Moments.of(comebacks)
