"""How often playtests of fair games warn, and how often their 95% intervals hold the truth.

Arguments, if any, pick the cases whose titles contain them.
"""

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
LONG_RUN = 30
"""The truth is taken from a run with this many times the games, on another seed."""

# Were the units all the same, every ban would cost exactly nothing and no interval could miss.
NEARLY_ALIKE = {
    f"units.{unit}.strength": strength
    for unit, strength in {"Pike": 11, "Archer": 9, "Scout": 11, "Guard": 9}.items()
}
BRANCHING = {"testers": ["all"], "ticks": 8, "frontier": 4, "balance": False}
SKILLED = {"bots": [f"{PLANTED}:Grabber"]}
CASES: dict[str, tuple[str, dict[str, Any]]] = {
    "Draft with decoys": ("Draft", {"games": 3000, "settings": FAIR["Draft with a pass"]}),
    "Skirmish, compiled, in teams": ("Skirmish", {"games": 30_000, "settings": NEARLY_ALIKE}),
    "Crawl, solo, with costs": ("Crawl", {"games": 3000}),
    "Draft, picks by lot": ("Draft", {"games": 400, "settings": FAIR["Draft"]} | SKILLED),
    "Stack, decks by lot": ("Stack", {"games": 200} | SKILLED),
    "Draft, branching": ("Draft", {"games": 150} | BRANCHING),
}

Figures = dict[str, dict[str, tuple[float, float, float]]]
"""A mean and its interval, by the kind of figure and its seat or tag."""


def run(game: str, options: dict[str, Any], seed: int) -> kibitz.Playtest:
    with tempfile.TemporaryDirectory() as folder:
        source, db = f"{PLANTED}:{game}", Path(folder, "runs.db")
        return kibitz.playtest(source, **({"workers": 1} | options), seed=seed, db=db)


def figures(report: kibitz.Playtest) -> Figures:
    seat, tags = report.seats[0], report.effects[0].tags if report.effects else []
    found = {"seat": {"0": (seat.score, seat.low, seat.high)}}
    for kind in ("effect", "excess"):
        estimates = {each.tag: getattr(each, kind) for each in tags}
        found[kind] = {tag: (e.mean, e.low, e.high) for tag, e in estimates.items() if e}
    return found


def truth(game: str, options: dict[str, Any]) -> dict[tuple[str, str], float]:
    long = run(game, options | {"games": LONG_RUN * options["games"], "workers": None}, -1)
    true = {(kind, name): f[0] for kind, own in figures(long).items() for name, f in own.items()}
    return true | {("seat", "0"): 0.5} if len(long.seats) > 1 else true  # by symmetry


def main(*wanted: str) -> None:
    for title, (game, options) in CASES.items():
        if wanted and not any(each in title for each in wanted):
            continue
        true, alarms, held, shown = truth(game, options), 0, Counter(), Counter()
        with ThreadPoolExecutor(2) as threads:
            for report in threads.map(partial(run, game, options), SEEDS):
                alarms += bool(report.findings)
                for kind, own in figures(report).items():
                    if own:  # one of each kind a run, so that the samples are independent
                        name = sorted(own)[report.seed % len(own)]
                        _, low, high = own[name]
                        held[kind] += low <= true[kind, name] <= high
                        shown[kind] += 1
        covered = ", ".join(f"{kind} {held[kind]} of {shown[kind]}" for kind in shown)
        print(title)
        print(f"    {alarms} of {len(SEEDS)} runs warned. Intervals held: {covered}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
