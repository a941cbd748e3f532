"""Shows on standard error how far long work has got."""

import contextlib
import functools
import inspect
import sys
import threading
import time
from collections.abc import Callable, Iterator
from datetime import timedelta
from typing import Any, ParamSpec, TypeVar

from kibitz.game.errors import STOPPED
from kibitz.simulate.options import FOUND, PROMISING, OnProgress

P = ParamSpec("P")
T = TypeVar("T")

LINE_SECONDS = 15.0
"""Where there is no terminal, the least time before a line of progress. Short work prints none."""


def with_progress(
    function: Callable[P, T], unit: str = "games", doing: str = "Loading"
) -> Callable[P, T]:
    """`function`, but showing its progress while it runs. `unit` is what it counts."""
    takes = inspect.signature(function).parameters

    @functools.wraps(function)
    def run(*arguments: Any, **keywords: Any) -> T:
        with (_bar if sys.stderr.isatty() else _lines)(unit) as update:
            update(doing, 0, None)
            if "on_progress" in takes:
                keywords["on_progress"] = _keeping_news(update)
            try:
                return function(*arguments, **keywords)
            except KeyboardInterrupt:
                if "resume" in takes:
                    print(STOPPED, file=sys.stderr)
                raise

    return run


def _keeping_news(update: OnProgress) -> OnProgress:
    """Print each piece of news once, and pass all other progress on."""
    from kibitz.cli import output

    told = set[str]()

    def on_progress(doing: str, count: int, done: float | None) -> None:
        if not doing.startswith((FOUND, PROMISING)):
            update(doing, count, done)
        elif doing not in told:
            told.add(doing)
            print(output.text(doing).plain, file=sys.stderr, flush=True)

    return on_progress


@contextlib.contextmanager
def _bar(unit: str) -> Iterator[OnProgress]:
    """A bar that vanishes at the end."""
    from rich import progress
    from rich.console import Console

    from kibitz.cli import output

    with progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TextColumn("{task.fields[counted]}"),
        progress.TimeElapsedColumn(),
        console=Console(stderr=True),
        transient=True,
        refresh_per_second=4,
        redirect_stdout=output.console.is_terminal,  # or piped results would go to the terminal
    ) as bar:
        task = bar.add_task("", total=1, counted="")

        def update(doing: str, count: int, done: float | None) -> None:
            counted = f"{count:,} {unit}" if count else ""
            bar.update(task, description=output.text(doing).plain, completed=done, counted=counted)

        yield update


@contextlib.contextmanager
def _lines(unit: str) -> Iterator[OnProgress]:
    """A line now and then, for a log. They grow rarer as the work goes on."""
    from kibitz.cli import output

    began, ended, latest = time.monotonic(), threading.Event(), ""

    def update(doing: str, count: int, done: float | None) -> None:
        nonlocal latest
        parts = [doing, count and f"{count:,} {unit}", done and f"{done:.0%} done"]
        latest = ", ".join(part for part in parts if part)

    def print_lines() -> None:
        while not ended.wait(max(LINE_SECONDS, (time.monotonic() - began) / 10)):
            elapsed = timedelta(seconds=round(time.monotonic() - began))
            print(f"[{elapsed}] {output.text(latest).plain}", file=sys.stderr, flush=True)

    printer = threading.Thread(target=print_lines, daemon=True)
    printer.start()
    try:
        yield update
    finally:
        ended.set()
        printer.join()
