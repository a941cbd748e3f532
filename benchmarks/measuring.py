"""What the benchmarks share."""

import contextlib
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import psutil

import kibitz

ROUNDS = 3
KIBITZ = [sys.executable, "-m", "kibitz"]


@contextlib.contextmanager
def one_core() -> Iterator[None]:
    """Keep this process, and the workers that it starts, on one core where the system allows."""
    process = psutil.Process()
    cores = process.cpu_affinity() if hasattr(process, "cpu_affinity") else None
    if cores:
        process.cpu_affinity(cores[:1])
    try:
        yield
    finally:
        if cores:
            process.cpu_affinity(cores)


def rate(count: int, work: Callable[[], object]) -> float:
    """Items a second, by the wall clock."""
    began = time.perf_counter()
    work()
    return count / (time.perf_counter() - began)


def peak_megabytes(arguments: list[str], combine: Callable[[Iterable[int]], int]) -> float:
    """The most memory that a command and its workers hold: the `sum` of theirs, or the `max`."""
    peak = 0
    with tempfile.TemporaryDirectory() as folder:
        process = psutil.Popen([*KIBITZ, *arguments], cwd=folder, stdout=subprocess.DEVNULL)
        while process.poll() is None:
            with contextlib.suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, combine(each.memory_info().rss for each in family))
            time.sleep(0.02)
    assert process.returncode == 0
    return peak / 1e6


def stored_playtest(game: Any, games: int, **options: Any) -> kibitz.Playtest:
    """A whole playtest into a fresh database: starting, playing, storing, auditing, reporting.

    The experiments on balance are left out, since they play games of their own.
    """
    with tempfile.TemporaryDirectory() as folder:
        report = kibitz.playtest(
            game, games=games, balance=False, db=Path(folder, "runs.db"), **options
        )
    assert report.games == games and not any(f.severity == "error" for f in report.findings)
    return report


def compare(title: str, unit: str, ours: Callable[[], float], theirs: Callable[[], float]) -> None:
    """Measure two rates in turn, and print their medians and the ratios of the rounds."""
    pairs = [(ours(), theirs()) for _ in range(ROUNDS)]
    ratios = sorted(first / second for first, second in pairs)
    first, second = (statistics.median(column) for column in zip(*pairs, strict=True))
    print(
        f"{title}\n    {first:,.0f} against {second:,.0f} {unit} a second: "
        f"{statistics.median(ratios):.2f} times ({ratios[0]:.2f} to {ratios[-1]:.2f})",
        flush=True,
    )
