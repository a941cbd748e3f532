"""Levels, par, packs to order, blind play and the large solitaires, on two cores.

Name some of the functions in `PARTS` to run only those. All of them take about 25 minutes.
"""

import contextlib
import importlib
import json
import statistics
import sys
import tempfile
import time
from collections import Counter
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from measuring import compare, one_core

import kibitz
from kibitz.search.solver import Limits, solver_for
from kibitz.search.solver_kernel import Strategy

GAMES = Path(__file__).with_name("games")
GEMS, FLASKS, COLLECTOR = GAMES / "gems.py", GAMES / "flasks.py", f"{GAMES}/gems_bot.py:Collector"
GEMS_LEVELS, FLASKS_LEVELS = GAMES / "gems_levels.jsonl", GAMES / "flasks_levels.jsonl"
NODES, LARGE_DEALS = 30_000, 40

sys.path.append(str(GAMES))
flasks: Any = importlib.import_module("flasks")


def ranks(values: list[float]) -> list[float]:
    return [sum(other < own for other in values) + values.count(own) / 2 for own in values]


def gems(bot: str | None = None) -> None:
    truth = json.loads((GAMES / "gems.truth.json").read_text())["levels"]
    began, result = time.perf_counter(), kibitz.levels(GEMS, deals=GEMS_LEVELS, bot=bot)
    rates = [truth[str(level.id)]["bot"] for level in result.levels]
    order = statistics.correlation(ranks(rates), ranks([each.pass_rate for each in result.levels]))
    inside = sum(e.low <= rate <= e.high for e, rate in zip(result.levels, rates, strict=True))
    print(
        f"gems in {result.bot} play: {result.games:,} tries in {time.perf_counter() - began:.0f} s"
        f"\n    rank correlation with the scripted bot {order:.2f}, {inside} of its 20 rates inside"
    )
    print(*(f"    {finding.message}" for finding in result.findings), sep="\n", flush=True)


def scripted() -> None:
    gems(COLLECTOR)


def par() -> None:
    pars = [json.loads(line)["par"] for line in FLASKS_LEVELS.read_text().splitlines()]
    found = kibitz.solve(FLASKS, deals=FLASKS_LEVELS, shortest=True)
    fates = Counter((len(s.moves) == n, s.shortest) for s, n in zip(found, pars, strict=True))
    print(
        f"flasks: of {len(pars)} pars, {fates[True, True]} are proved, {fates[True, False]} only "
        f"matched and {fates[False, True]} wrong. Slowest: {max(s.seconds for s in found)} s"
    )
    first, best = (kibitz.solve("klondike", count=10, shortest=each) for each in (False, True))
    lengths = [statistics.fmean(len(s.moves) for s in own if s.moves) for own in (first, best)]
    print("klondike: a solution has {:.0f} moves, and {:.0f} with --shortest".format(*lengths))


def order() -> None:
    began = time.perf_counter()
    made = kibitz.pack(FLASKS, out="pack.jsonl", count=50, par="8..25", vary={"colours": "3..9"})
    seconds, checked = time.perf_counter() - began, kibitz.verify("pack.jsonl", game=FLASKS)
    print(
        f"flasks with par from 8 to 25: {made.count} levels of {made.tried} tried, in "
        f"{seconds:.0f} s. {checked.verified} verify"
    )


def blind() -> None:
    result = kibitz.winnability("klondike", blind=True)
    print(f"Blind Klondike: {result.solvable} of 1,000, {result.low:.1%} to {result.high:.1%}")


def large() -> None:
    for game, settings in (("spider", {"suits": 2}), ("spider", {}), ("fortythieves", {})):
        got = kibitz.winnability(game, settings=settings, count=LARGE_DEALS, seconds=10)
        print(
            f"{game} {settings or ''}: of {got.count}, {got.solvable} won, {got.unsolvable} lost",
            flush=True,
        )


@dataclass(frozen=True)
class Endless(flasks.Flasks):  # type: ignore[misc]
    """No position wins, so every search is as long as it is allowed."""

    colours: int = 10
    spare: int = 3

    def outcome(self, state: Any) -> None:
        super().outcome(state)


@dataclass(frozen=True)
class Unaided(Endless):
    """With the default `copy` and `key`."""

    copy = kibitz.Game.copy
    key = kibitz.Game.key


def by_hand(game: Any, root: Any, key: Any) -> float:
    began, seen, waiting = time.perf_counter(), {key(root.flasks)}, [(root, None)]
    while len(seen) < NODES:
        state, line = waiting.pop()
        for action in game.actions(state, 0):
            after = game.apply(flasks.Shelf(state.flasks[:]), 0, action, None)
            if (position := key(after.flasks)) not in seen:
                seen.add(position)
                if game.outcome(after) is None:
                    waiting.append((after, (action, line)))
    return len(seen) / (time.perf_counter() - began)


def by_solver(game: Any, root: Any) -> float:
    began = time.perf_counter()
    _, search = solver_for(game, False).search_once(root, Strategy(), Limits(nodes=NODES))
    return search.nodes / (time.perf_counter() - began)


def plain() -> None:
    keys = {Endless: lambda own: tuple(sorted(own)), Unaided: tuple}
    for kind, key in keys.items():
        root = (game := kind()).start(game.deal(kibitz.Rng(1)), kibitz.Rng())
        with one_core():
            compare(
                f"The solver on flasks ({kind.__name__}), against a search written by hand",
                "positions",
                partial(by_solver, game, root),
                partial(by_hand, game, root, key),
            )


PARTS = {each.__name__: each for each in (gems, scripted, par, order, blind, large, plain)}


def main(*names: str) -> None:
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        for name in names or PARTS:
            PARTS[name]()


if __name__ == "__main__":
    main(*sys.argv[1:])
