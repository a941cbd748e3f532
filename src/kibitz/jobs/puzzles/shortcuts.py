"""`kibitz.shortcuts`: how often each of a game's unsound shortcuts is wrong."""

import dataclasses
import os
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from kibitz.backends.loading import GameSource
from kibitz.game.errors import require_confidence, require_positive
from kibitz.jobs.puzzles.running import Request, limits_of
from kibitz.jobs.puzzles.sources import UNLIMITED, Deals, Source
from kibitz.runs.batches import OnProgress
from kibitz.simulate.run import Row, Venue
from kibitz.stats import share_bounds

COUNT, SECONDS = 200, 2.0


@dataclass(frozen=True)
class Shortcut:
    """One shortcut's record, over one position from each deal in which it applied."""

    name: str
    says: str
    """It calls positions "won" or "lost"."""
    right: int
    wrong: int
    unknown: int
    low: float
    """The interval for the share that is wrong, with unknowns counted against each end."""
    high: float

    def to_json(self) -> dict[str, Any]:
        """An entry of `kibitz shortcuts --json`."""
        return dataclasses.asdict(self)


def shortcuts(
    game: GameSource,
    *,
    count: int | None = None,
    confidence: float = 0.95,
    deals: Deals | None = None,
    seconds: float | None = None,
    nodes: int | None = None,
    memory: int | None = None,
    hang_seconds: float | None = None,
    seed: int = 0,
    settings: Mapping[str, Any] | None = None,
    workers: int | None = None,
    db: str | os.PathLike[str] | None = None,
    cluster: str | None = None,
    name: str | None = None,
    resume: bool = False,
    interpreted: bool = False,
    on_progress: OnProgress | None = None,
) -> list[Shortcut]:
    """Solve positions at which shortcuts apply, from 200 deals by default. See `docs/solver.md`."""
    require_positive(count=count)
    require_confidence(confidence)
    venue = Venue(workers, db, resume, on_progress, cluster, name)
    source = Source.of(seed, deals, None, None)
    total = min(source.size, count or (COUNT if source.size == UNLIMITED else UNLIMITED))
    verdicts: dict[tuple[str, bool], Counter[str]] = defaultdict(Counter)
    tried = 0

    def take(row: Row) -> bool:
        nonlocal tried
        tried += 1
        for name, won, verdict in row["calls"]:
            verdicts[name, won][verdict] += 1
        return True

    def show() -> None:
        venue.show("Testing shortcuts", tried, tried / total)

    limits = limits_of(seconds, nodes, memory, seconds=SECONDS)
    request = Request(
        "shortcuts", game, settings, interpreted, source, limits, total, hang_seconds=hang_seconds
    )
    with request.open(venue) as run:
        request.feed(run, take, show)
        records = [_record(*call, verdicts[call], confidence) for call in sorted(verdicts)]
        run.finish({"shortcuts": [record.to_json() for record in records]})
    return records


def _record(name: str, won: bool, verdicts: Counter[str], confidence: float) -> Shortcut:
    right, wrong = (verdicts[each] for each in ("solvable", "unsolvable")[:: 1 if won else -1])
    low, high = share_bounds(wrong, verdicts["unknown"], verdicts.total(), confidence)
    return Shortcut(name, "won" if won else "lost", right, wrong, verdicts["unknown"], low, high)
