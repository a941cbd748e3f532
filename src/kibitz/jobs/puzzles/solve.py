"""`kibitz.solve`: a verdict for each deal."""

import dataclasses
import os
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from kibitz.backends.loading import GameSource
from kibitz.game.errors import require_positive
from kibitz.jobs.puzzles.running import Request, limits_of
from kibitz.jobs.puzzles.sources import UNLIMITED, Deals, Seeds, Source
from kibitz.runs.batches import OnProgress
from kibitz.search.solver import Verdict
from kibitz.simulate.run import Row, Venue

SECONDS = 10.0


@dataclass(frozen=True)
class Solution:
    """What the solver found for one deal."""

    id: Any
    verdict: Verdict
    moves: list[str]
    """If it is solvable, the texts of actions that were seen to win."""
    nodes: int
    seconds: float
    limit: str | None
    """If it is unknown, the limit that was reached: "seconds", "nodes" or "memory"."""
    deal: Any
    """The deal, if Kibitz dealt it."""

    def to_json(self) -> dict[str, Any]:
        """A line of `kibitz solve --json`."""
        return {name: value for name, value in vars(self).items() if value is not None}


def solve(
    game: GameSource,
    *,
    deals: Deals | None = None,
    seeds: Seeds | None = None,
    shuffle: str | None = None,
    count: int | None = None,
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
    on_result: Callable[[Solution], None] | None = None,
) -> list[Solution]:
    """Decide each deal, by default within 10 seconds. See `docs/deals.md`.

    With neither `deals` nor `seeds`, the game deals `count` of its own, by default one.
    `on_result` gets each solution, in order, as soon as it is known.
    """
    require_positive(count=count)
    venue = Venue(workers, db, resume, on_progress, cluster, name)
    source = Source.of(seed, deals, seeds, shuffle)
    total = min(source.size, count or (1 if source.size == UNLIMITED else UNLIMITED))
    limits = limits_of(seconds, nodes, memory, seconds=SECONDS)
    solutions: list[Solution] = []

    def take(row: Row) -> bool:
        row = row | {"deal": None if source.is_given else row["start"]}
        solutions.append(Solution(**{f.name: row[f.name] for f in dataclasses.fields(Solution)}))
        if on_result:
            on_result(solutions[-1])
        return True

    def show() -> None:
        venue.show("Solving", len(solutions), len(solutions) / total)

    request = Request(
        "solve", game, settings, interpreted, source, limits, total, hang_seconds=hang_seconds
    )
    with request.open(venue) as run:
        request.feed(run, take, show)
        run.finish(Counter(solution.verdict for solution in solutions))
    return solutions
