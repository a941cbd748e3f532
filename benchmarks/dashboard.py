"""How long the dashboard's pages take on a large database while a run writes to it.

    python benchmarks/dashboard.py [FOLDER]

The databases take some minutes to fill. With a FOLDER they are kept there, and used again.
"""

import contextlib
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import httpx
from measuring import KIBITZ, ROUNDS
from playwright.sync_api import Page, sync_playwright

import kibitz

GAMES, RESULTS = 10_000_000, 1_000_000
SMALL = 1000
"""The baseline has this many times fewer of each, and a tenth of the games that weigh cards."""

RESULTS_A_DUEL = 7
"""Somewhat fewer than there are."""

PAGES = {
    "list of runs": "",
    "run of many games": "runs/1",
    "run of many results": "runs/2",
    "run with experiments": "runs/3",
    "card": "runs/3/cards/0",
    "chart of a result": "runs/2/results?name=creature&field=turns&by=card",
    "chart of a metric": "runs/2/results?name=(games)&field=turns&by=won+by",
    "comparison": "compare?before=2&after=3",
    "trend": "trend?game=Duel",
    "deals": "runs/4",
    "solution": "runs/4/deals/0",
    "run under way": "runs/last",
    "play": "play/duel",
}

TIMES = """() => new Promise(function look(done) {
    const near = (chart) => chart.clientWidth && chart.getBoundingClientRect().top < innerHeight;
    const waiting = [...document.querySelectorAll(".chart:not(.drawn)")].some(near)
        || document.querySelector(".waiting[data-source], fieldset[disabled]");
    const [entry] = performance.getEntriesByType("navigation");
    if (waiting) setTimeout(look, 10, done);
    else done([entry.responseEnd, entry.domContentLoadedEventEnd, performance.now()]);
})"""


def fill(db: Path, scale: int) -> None:
    """Real runs: one of many games, one of many results, one to compare with, and some deals."""
    kibitz.playtest("connect4", games=GAMES // scale, balance=False, db=db)
    duels = kibitz.playtest("duel", games=RESULTS // RESULTS_A_DUEL // scale, balance=False, db=db)
    assert duels.stages[0].results["creature"].count >= RESULTS // scale
    kibitz.playtest("duel", games=2000 if scale == SMALL else 20_000, settings={"life": 25}, db=db)
    kibitz.pack("crates", count=3, out=db.with_suffix(".jsonl"), db=db)


@contextlib.contextmanager
def running(*arguments: object) -> Iterator[subprocess.Popen[str]]:
    """A command that is ended with the block."""
    command = [*KIBITZ, *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.terminate()


def measure(page: Page, db: Path) -> dict[str, list[list[float]]]:
    """Each visit's milliseconds until a page has come, can be read, and is wholly drawn."""
    with (
        running("playtest", "duel", "--no-balance", "--games", GAMES, "--workers", 1, "--db", db),
        running("dashboard", "--db", db, "--port", 0, "--no-open") as dashboard,
    ):
        assert dashboard.stdout
        address = dashboard.stdout.readline().split()[-1]

        def written() -> int:
            run = httpx.get(f"{address}api/v1/runs/last", trust_env=False).json()
            return run["status"] == "running" and run["progress"]["count"]

        while not (before := written()):
            time.sleep(0.2)
        times: dict[str, list[list[float]]] = {name: [] for name in PAGES}
        for _ in range(ROUNDS):
            for name, path in PAGES.items():
                assert (
                    reply := page.goto(address + path, wait_until="domcontentloaded")
                ) and reply.ok
                times[name].append(page.evaluate(TIMES))
                if page.locator("[data-partial]").count():
                    page.locator("[data-partial]").wait_for(state="detached", timeout=120_000)
                    times.setdefault(f"{name}, from every game", []).append(page.evaluate(TIMES))
        assert written() > before
    return times


def main(folder: str | None = None) -> None:
    """Print the slowest visit to each page, beside the same page on a small database."""
    if not (chromium := shutil.which("chromium")):
        print("The dashboard's benchmark needs chromium on PATH.")
        return
    with tempfile.TemporaryDirectory() as scratch:
        small, large = (Path(folder or scratch, f"{name}.db") for name in ("small", "large"))
        for db, scale in ((small, SMALL), (large, 1)):
            if not db.exists():
                fill(db, scale)
        with sync_playwright() as playwright:
            flags = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]
            page = playwright.chromium.launch(executable_path=chromium, args=flags).new_page()
            baseline, times = measure(page, small), measure(page, large)
    print("Milliseconds until a page has come, can be read, and is wholly drawn: median (slowest)")
    for name, visits in times.items():
        columns = [
            f"{statistics.median(c):5.0f} ({max(c):5.0f})" for c in zip(*visits, strict=True)
        ]
        readable = [
            statistics.median(v[1] for v in each.get(name, visits)) for each in (times, baseline)
        ]
        ratio = f"{readable[0] / readable[1]:.1f} times the small one's" * (name in baseline)
        print(f"{name:38}{'  '.join(columns)}  {ratio}")


if __name__ == "__main__":
    main(*sys.argv[1:])
