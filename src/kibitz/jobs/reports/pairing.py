"""Two versions of a game on the same seeds, which shows a small change in fewer games."""

import dataclasses
import math
import os
from collections.abc import Iterable
from typing import Any

from kibitz.bots.bot import Bot
from kibitz.jobs.playtest.playtest import conduct
from kibitz.jobs.playtest.readings import Reading
from kibitz.jobs.playtest.request import Request
from kibitz.runs.workers import started
from kibitz.simulate.run import Venue
from kibitz.simulate.spec import GameSpec, info_of
from kibitz.simulate.totals import Totals
from kibitz.stats import Moments, mean_interval, z_score

_LANES = 50
"""Paired runs sum each figure over this many sets of seeds. Each set's difference is one sample."""


def play_paired(
    tickets: list[GameSpec],
    limits: dict[str, Any],
    bots: Iterable[str | Bot | type[Bot]],
    seed: int | None,
    deals: str | os.PathLike[str] | None,
    venue: Venue,
    confidence: float,
) -> tuple[list[dict[str, Any]], list[Totals]]:
    """Each version's summary, and the totals of its first stage."""
    summaries, lanes = [], []
    code = {"bots": bots if isinstance(bots, str) or not isinstance(bots, Iterable) else [*bots]}
    with started(1) as (worker,):  # so that a slip in a name shows at once
        info_of(worker, tickets[-1])
    for ticket in tickets:
        request = Request.of(ticket, limits, seed, code, deals)
        report, runner = conduct(dataclasses.replace(request, lanes=_LANES), venue, confidence)
        if report.status == "interrupted":
            raise KeyboardInterrupt
        summaries.append(report.to_json())
        lanes.append(runner.stages[0][1])
    return summaries, lanes


def paired_reach(reading: Reading, lanes: list[Totals], confidence: float) -> float | None:
    """Half the width of the interval around a figure's change, if both runs have every lane."""
    first, second = (totals.family("lane", *reading.key) for totals in lanes)
    if reading.stage is None or len(first) < _LANES or len(second) < _LANES:
        return None
    span = mean_interval(Moments.of(second[at].mean - first[at].mean for at in first), confidence)
    assert span
    unseen = z_score(confidence) ** 2 / reading.games if reading.share else 0
    return math.hypot((span[1] - span[0]) / 2, unseen, 1e-8)
