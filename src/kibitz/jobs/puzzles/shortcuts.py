"""`kibitz.shortcuts`: how often each of a game's unsound shortcuts is wrong."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import Unpack

from kibitz.backends.loading import GameSource
from kibitz.game.data import Result
from kibitz.game.errors import require_confidence, require_positive
from kibitz.jobs.puzzles.job import Row
from kibitz.jobs.puzzles.running import SearchOptions, deal_rows, open_deals
from kibitz.jobs.puzzles.sources import UNLIMITED, Deals, Source
from kibitz.simulate.options import with_options
from kibitz.stats import share_bounds

COUNT, SECONDS = 200, 2.0


@dataclass(frozen=True)
class Shortcut(Result):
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


@with_options
def shortcuts(
    game: GameSource,
    *,
    count: int | None = None,
    confidence: float = 0.95,
    deals: Deals | None = None,
    seed: int = 0,
    **shared: Unpack[SearchOptions],
) -> list[Shortcut]:
    """Solve positions at which shortcuts apply, from 200 deals by default. See `docs/solver.md`."""
    require_positive(count=count)
    require_confidence(confidence)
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
        run.show("Testing shortcuts", tried, tried / total)

    job = deal_rows("shortcuts", game, source, shared, seconds=SECONDS)
    with open_deals(job, shared, total) as run:
        run.play_rows(0, job, total, take, show)
        records = [_record(*call, verdicts[call], confidence) for call in sorted(verdicts)]
        run.store.finish_run(
            run.id, run.status, {"shortcuts": [record.to_json() for record in records]}
        )
    return records


def _record(name: str, won: bool, verdicts: Counter[str], confidence: float) -> Shortcut:
    right, wrong = (verdicts[each] for each in ("solvable", "unsolvable")[:: 1 if won else -1])
    low, high = share_bounds(wrong, verdicts["unknown"], verdicts.total(), confidence)
    return Shortcut(name, "won" if won else "lost", right, wrong, verdicts["unknown"], low, high)
