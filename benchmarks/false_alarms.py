"""How often playtests of fair games warn, and how often their 95% intervals hold the truth."""

import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

from balance import FAIR, PLANTED

import kibitz

SEEDS = range(200)
LONG_RUN = 100_000

# Each title's game, its options, and the tag whose intervals are checked.
CASES: dict[str, tuple[str, dict[str, Any], str]] = {
    "Draft with decoys": (
        "Draft",
        {"games": 1000, "settings": FAIR["Draft with a pass"]},
        "card:A",
    ),
    "Draft, branching": (
        "Draft",
        {"games": 150, "testers": ["all"], "ticks": 8, "frontier": 4},
        "card:A",
    ),
    "Crawl, with costs": ("Crawl", {"games": 1500}, "gear:Lance"),
}


def run(game: str, options: dict[str, Any], seed: int) -> kibitz.Playtest:
    with tempfile.TemporaryDirectory() as folder:
        source, db = f"{PLANTED}:{game}", Path(folder, "runs.db")
        return kibitz.playtest(source, **({"workers": 1} | options), seed=seed, db=db)


def figures(report: kibitz.Playtest, tag: str) -> dict[str, Any]:
    seat, effects = report.seats[0], {each.tag: each for each in report.effects[0].tags}
    found = {"seat 0": (seat.score, seat.low, seat.high)}
    for name in ("effect", "excess"):
        if estimate := getattr(effects.get(tag), name, None):
            found[name] = estimate.mean, estimate.low, estimate.high
    return found


def truth(game: str, options: dict[str, Any], tag: str) -> dict[str, float]:
    """A draft's are known by symmetry. The others come from one long run on another seed."""
    if game == "Draft" and "settings" not in options:
        return {"seat 0": 0.5, "effect": 0.0, "excess": 0.0}
    long = run(game, options | {"games": LONG_RUN, "workers": None}, -1)
    return {name: mean for name, (mean, _, _) in figures(long, tag).items()}


def main(*wanted: str) -> None:
    for title, (game, options, tag) in CASES.items():
        if wanted and not any(each in title for each in wanted):
            continue
        true, alarms, held, shown = truth(game, options, tag), 0, Counter(), Counter()
        with ThreadPoolExecutor(2) as threads:
            for report in threads.map(partial(run, game, options), SEEDS):
                alarms += bool(report.findings)
                for name, (_, low, high) in figures(report, tag).items():
                    held[name] += low <= true[name] <= high
                    shown[name] += 1
        covered = ", ".join(f"{name} {held[name]} of {shown[name]}" for name in shown)
        print(
            f"{title}\n    {alarms} of {len(SEEDS)} runs warned. Intervals held: {covered}",
            flush=True,
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
