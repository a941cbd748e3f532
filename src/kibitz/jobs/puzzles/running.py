"""Runs a task over a source's deals."""

import contextlib
from collections.abc import Iterator
from typing import Any

from kibitz.backends.loading import GameSource
from kibitz.game.errors import InputError, require_positive
from kibitz.jobs.puzzles.job import DealRows
from kibitz.jobs.puzzles.sources import Source
from kibitz.search.solver import MEMORY, Limits
from kibitz.simulate.options import RuleOptions, RunOptions
from kibitz.simulate.run import Run, open_run
from kibitz.simulate.spec import GameSpec


class SearchOptions(RuleOptions, RunOptions, total=False):
    """What the functions that solve many deals share."""

    seconds: float | None
    nodes: int | None
    memory: int | None
    hang_seconds: float | None


def limits_of(
    seconds: float | None, nodes: int | None, memory: int | None, /, **default: Any
) -> Limits:
    """The limits for these arguments. With neither of the first two, the default holds."""
    require_positive(seconds=seconds, nodes=nodes, memory=memory)
    chosen = {"seconds": seconds, "nodes": nodes} if seconds or nodes else default
    return Limits(**chosen, memory=memory or MEMORY)


def deal_rows(
    task: str, game: GameSource, source: Source, shared: SearchOptions, **default: Any
) -> DealRows:
    """The job for a task. `default` is its limit on a search if the user gives none."""
    limits = limits_of(shared.get("seconds"), shared.get("nodes"), shared.get("memory"), **default)
    return DealRows(task, GameSpec.of(game, shared), source, limits)


@contextlib.contextmanager
def open_deals(job: DealRows, shared: SearchOptions, count: int) -> Iterator[Run]:
    """The run for a job that tries up to `count` deals."""
    for name in {*job.vary, *(name for each in job.for_all for name in each)} & {
        *job.spec.settings
    }:
        raise InputError(f"{name} is given one value with --set, and several too. Drop one.")
    options = {"seed": job.source.seed, "deals": job.source.digest, **vars(job.limits)}
    with open_run(job.task, job.spec, shared, count) as run:
        run.prepare(job.prepare)
        run.begin(options | {"vary": job.vary, "for_all": job.for_all})
        yield run
