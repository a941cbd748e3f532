"""`kibitz.shortcuts`: how often each of a game's rules of thumb for the solver is wrong."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, Unpack

from kibitz.backends.loading import GameSource
from kibitz.game.contract import defines
from kibitz.game.data import Result, to_data
from kibitz.game.errors import require_confidence
from kibitz.game.slots import Slots, label
from kibitz.jobs.puzzles.job import DealJob, DealOptions, DealRow
from kibitz.jobs.puzzles.playthrough import NoChance
from kibitz.jobs.puzzles.proving import Puzzle, no_global_chance
from kibitz.search.solver import Limits, Solver, Verdict, with_solver
from kibitz.search.solver_kernel import EXHAUSTED, Strategy, play
from kibitz.simulate.options import with_options
from kibitz.stats import share_bounds

COUNT, LIMITS = 200, Limits(seconds=2.0)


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


class ShortcutRow(DealRow, frozen=True):
    """For each shortcut that came up in a deal: its name, whether it said "won", and the truth."""

    calls: list[tuple[str, bool, Verdict]]


class ShortcutJob(DealJob[ShortcutRow], frozen=True):
    """Solves the positions at which shortcuts apply."""

    def row(self, number: int) -> ShortcutRow:
        with self.deal(number) as (line, puzzle, _, varied), no_global_chance():
            calls = []
            if puzzle.game.outcome(puzzle.state) is None:
                judge = partial(_judge, puzzle)
                calls = with_solver(puzzle.reduced.game, puzzle.interpreted, judge)
        return ShortcutRow(line.id, varied, calls)


@with_options
def shortcuts(
    game: GameSource, *, confidence: float = 0.95, seed: int = 0, **options: Unpack[DealOptions]
) -> list[Shortcut]:
    """Solve positions at which shortcuts apply, from 200 deals by default. See `docs/solver.md`."""
    require_confidence(confidence)
    job = ShortcutJob.of(game, seed, options, LIMITS)
    count, rows = job.source.count(options.get("count"), default=COUNT), list[ShortcutRow]()
    with job.open("shortcuts", options, count) as run:
        job.each_row(run, count, "Testing shortcuts", rows.append)
        records = [*_records(rows, confidence)]
        run.store.finish_run(run.id, run.status, {"shortcuts": to_data(records)})
    return records


def _records(rows: list[ShortcutRow], confidence: float) -> Iterator[Shortcut]:
    verdicts: dict[tuple[str, bool], Counter[str]] = defaultdict(Counter)
    for name, won, verdict in (call for row in rows for call in row.calls):
        verdicts[name, won][verdict] += 1
    for (name, won), counts in sorted(verdicts.items()):
        wrong, unknown = counts["unsolvable" if won else "solvable"], counts["unknown"]
        right = counts.total() - wrong - unknown
        low, high = share_bounds(wrong, unknown, counts.total(), confidence)
        yield Shortcut(name, "won" if won else "lost", right, wrong, unknown, low, high)


def _judge(puzzle: Puzzle, solver: Solver) -> list[tuple[str, bool, Verdict]]:
    calls = []
    for name, won, line, position in _claims(puzzle, solver):
        answer = solver.decide(position, puzzle.limits)
        if answer.verdict == "solvable":
            puzzle.proof(line + answer.line, shorten=False)
        calls.append((name, won, answer.verdict))
    return calls


def _claims(puzzle: Puzzle, solver: Solver) -> Iterator[tuple[str, bool, list[Any], Any]]:
    """Each shortcut, whether it says "won", and the moves to the first position where it applies.

    Quick moves say "lost" of a deal when a search with only them runs out of positions.
    """
    game, root = solver.game, puzzle.reduced.root
    if defines(game, "solver_quick_moves"):
        status, _ = solver.search_once(root, Strategy(quick=True), puzzle.limits)
        if status == EXHAUSTED:
            yield "quick moves", False, [], root
    if defines(game, "solver_shortcuts"):
        _, search = solver.search_once(root, Strategy(watching=True), puzzle.limits)
        for name, line in search.first_seen().items():
            position, rules = game.copy(root), Slots(game)
            for move in line:
                position = play(rules, position, move, NoChance("apply"))
            said = {label(each): won for each, won in game.solver_shortcuts(position)}
            yield name, bool(said[name]), line, position
