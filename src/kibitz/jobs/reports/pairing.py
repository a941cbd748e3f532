"""Two versions of a game on the same seeds, which shows a small change in fewer games."""

import math
from typing import Any

from kibitz.jobs.playtest.playtest import run_playtest
from kibitz.jobs.playtest.readings import Reading
from kibitz.jobs.playtest.runner import listed
from kibitz.runs.workers import started
from kibitz.simulate.options import Options
from kibitz.simulate.spec import GameSpec, info_of
from kibitz.simulate.totals import Key, Totals
from kibitz.stats import Moments, mean_interval, z_score

_LANES = 50
"""Paired runs sum each figure over this many sets of seeds. Each set's difference is one sample."""


def play_paired(
    specs: list[GameSpec], given: dict[str, Any], shared: Options, confidence: float
) -> tuple[list[dict[str, Any]], list[Totals]]:
    """Each version's summary, and the totals of its first stage."""
    summaries, lanes, given = [], [], given | {"bots": listed(given["bots"])}
    with started(1) as (worker,):  # so that a slip in a name shows at once
        info_of(worker, specs[-1])
    for spec in specs:
        report, evidence = run_playtest(spec, given, shared, confidence, _LANES)
        if report.status == "interrupted":
            raise KeyboardInterrupt
        summaries.append(report.to_json())
        lanes.append(evidence.stages[0].totals)
    return summaries, lanes


def paired_reach(reading: Reading, lanes: list[Totals], confidence: float) -> float | None:
    """Half the width of the interval around a figure's change, if both runs have every lane."""
    first, second = (_lane_means(totals, reading.key) for totals in lanes)
    if reading.stage is None or len(first) < _LANES or len(second) < _LANES:
        return None
    span = mean_interval(Moments.of(second[at] - first[at] for at in first), confidence)
    assert span
    unseen = z_score(confidence) ** 2 / reading.games if reading.share else 0
    return math.hypot((span[1] - span[0]) / 2, unseen, 1e-8)


def _lane_means(totals: Totals, key: Key) -> dict[Key, float]:
    """A batch has no sums for a label that it never saw, so those games are counted in here."""
    own = totals.family("lane", *key)
    every = totals.family("lane", "labelled", key[1]) if key[0] == "label" else own
    return {
        lane: Moments(games.count, own.get(lane, Moments()).total).mean
        for lane, games in every.items()
    }
