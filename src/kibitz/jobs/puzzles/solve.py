"""`kibitz.solve`: a verdict for each deal."""

import dataclasses
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Unpack

from kibitz.backends.loading import GameSource
from kibitz.game.errors import require_positive
from kibitz.jobs.puzzles.job import Row
from kibitz.jobs.puzzles.running import SearchOptions, deal_rows, open_deals
from kibitz.jobs.puzzles.sources import UNLIMITED, Deals, Seeds, Source
from kibitz.search.solver import Verdict
from kibitz.simulate.options import with_options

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


@with_options
def solve(
    game: GameSource,
    *,
    deals: Deals | None = None,
    seeds: Seeds | None = None,
    shuffle: str | None = None,
    count: int | None = None,
    seed: int = 0,
    on_result: Callable[[Solution], None] | None = None,
    **shared: Unpack[SearchOptions],
) -> list[Solution]:
    """Decide each deal, by default within 10 seconds. See `docs/deals.md`.

    With neither `deals` nor `seeds`, the game deals `count` of its own, by default one.
    `on_result` gets each solution, in order, as soon as it is known.
    """
    require_positive(count=count)
    source = Source.of(seed, deals, seeds, shuffle)
    total = min(source.size, count or (1 if source.size == UNLIMITED else UNLIMITED))
    solutions: list[Solution] = []

    def take(row: Row) -> bool:
        row = row | {"deal": None if source.is_given else row["start"]}
        solutions.append(Solution(**{f.name: row[f.name] for f in dataclasses.fields(Solution)}))
        if on_result:
            on_result(solutions[-1])
        return True

    def show() -> None:
        run.show("Solving", len(solutions), len(solutions) / total)

    job = deal_rows("solve", game, source, shared, seconds=SECONDS)
    with open_deals(job, shared, total) as run:
        run.play_rows(0, job, total, take, show)
        run.store.finish_run(
            run.id, run.status, Counter(solution.verdict for solution in solutions)
        )
    return solutions
