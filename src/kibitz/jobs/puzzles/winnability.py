"""`kibitz.winnability`: the share of a game's deals that can be won."""

import contextlib
from collections import Counter
from dataclasses import dataclass
from typing import Unpack

from kibitz.backends.loading import GameSource
from kibitz.game.data import replace
from kibitz.game.errors import InputError, require_confidence, require_positive
from kibitz.jobs.puzzles.job import Row
from kibitz.jobs.puzzles.running import SearchOptions, deal_rows, open_deals
from kibitz.jobs.puzzles.sources import UNLIMITED, Deals, Seeds, Source
from kibitz.jobs.puzzles.variations import Values, parse_choices
from kibitz.simulate.options import with_options
from kibitz.simulate.run import RunResult
from kibitz.stats import share_bounds

COUNT, SECONDS = 1000, 2.0

_FEWEST = 30
"""A run does not stop for its width on fewer deals than this."""

_HOPELESS = 0.8
"""It gives a width up when unknown deals alone surely make up this much of it."""


@dataclass(frozen=True)
class Winnability(RunResult):
    """How many deals can be won by a player who knows every card."""

    status: str
    """It is "done", or "interrupted" after Ctrl-C."""
    count: int
    solvable: int
    unsolvable: int
    unknown: int
    low: float
    """The interval's lower end, which counts every unknown deal as lost."""
    high: float
    """Its upper end, which counts them all as won."""
    confidence: float
    notes: list[str]


@with_options
def winnability(
    game: GameSource,
    *,
    count: int | None = None,
    width: float | None = None,
    confidence: float = 0.95,
    vary: Values | None = None,
    deals: Deals | None = None,
    seeds: Seeds | None = None,
    shuffle: str | None = None,
    seed: int = 0,
    **shared: Unpack[SearchOptions],
) -> Winnability:
    """Solve `count` deals, or as many as bring the interval down to `width`. See `docs/deals.md`.

    With neither it tries 1,000 deals, or all that are given, for 2 seconds each.
    """
    require_positive(count=count)
    require_confidence(confidence)
    if width is not None and not 0 < width < 1:
        raise InputError(f"width must be between 0 and 1, such as 0.05 for 5 points, not {width}.")
    source = Source.of(seed, deals, seeds, shuffle)
    total = min(source.size, count or (UNLIMITED if width or source.size < UNLIMITED else COUNT))
    verdicts: Counter[str] = Counter()

    def take(row: Row) -> bool:
        verdicts[row["verdict"]] += 1
        if not width or verdicts.total() < _FEWEST:
            return True
        low, high = _interval(verdicts, confidence)
        # More deals cannot narrow the part of the interval that the unknown ones make up.
        floor, _ = share_bounds(verdicts["unknown"], 0, verdicts.total(), confidence)
        return high - low > width and floor < _HOPELESS * width

    def show() -> None:
        low, high = _interval(verdicts, confidence)
        by_width = min(1.0, (width or 0) / (high - low)) ** 2
        run.show("Solving", verdicts.total(), max(by_width, verdicts.total() / total))

    varied = parse_choices(vary)
    job = deal_rows("winnability", game, source, shared, seconds=SECONDS)
    job = replace(job, vary=varied)
    with open_deals(job, shared, total) as run:
        with contextlib.suppress(KeyboardInterrupt):
            run.play_rows(0, job, total, take, show)
        low, high = _interval(verdicts, confidence)
        if width and high - low > width and run.status == "done":
            more = "deals" if verdicts.total() == total else "--seconds, as too many stay unknown"
            run.notes.append(f"The interval is wider than {width:g}. It needs more {more}.")
        result = Winnability(
            *run.header,
            run.status,
            verdicts.total(),
            verdicts["solvable"],
            verdicts["unsolvable"],
            verdicts["unknown"],
            low,
            high,
            confidence,
            run.notes,
        )
        return run.finish(result)


def _interval(verdicts: Counter[str], confidence: float) -> tuple[float, float]:
    return share_bounds(verdicts["solvable"], verdicts["unknown"], verdicts.total(), confidence)
