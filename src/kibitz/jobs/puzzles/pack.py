"""`kibitz.pack`: a file of deals that are proved solvable."""

import contextlib
import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Unpack

from kibitz.backends.loading import GameSource, is_bundled
from kibitz.formats.packs import PackWriter, ProvedDeal, portable
from kibitz.game.data import replace
from kibitz.game.errors import InputError
from kibitz.jobs.puzzles.bias import Shift
from kibitz.jobs.puzzles.difficulty import LEVELS
from kibitz.jobs.puzzles.job import SeedOptions
from kibitz.jobs.puzzles.pack_job import PackJob, PackRow
from kibitz.jobs.puzzles.selection import Selection
from kibitz.jobs.puzzles.variations import Values, every, parse_choices
from kibitz.search.solver import Limits
from kibitz.simulate.options import File, with_options
from kibitz.simulate.run import UNLIMITED, Run, RunResult
from kibitz.simulate.spec import GameInfo

COUNT, LIMITS = 100, Limits(nodes=200_000)
"""A limit on nodes, unlike one on seconds, gives the same pack on every machine."""
_PATIENCE = 2000
"""A game that deals without end is given up after this many deals in a row that were not kept."""


@dataclass(frozen=True)
class Pack(RunResult):
    """What went into a pack, and what did not."""

    status: str
    """It is "done", "short" if too few deals were found, or "interrupted" after Ctrl-C."""
    file: str | None
    """Where the deals are. None if there are none."""
    count: int
    tried: int
    unsolvable: int
    unknown: int
    """Dropped at a limit. Those of them that can be won are among the hardest."""
    duplicates: int
    surplus: int
    """Proved, but of a level or value that was not wanted or had its quota."""
    dropped: dict[str, list[Any]]
    """If deals or seeds were given, the ids that were unsolvable, unknown or duplicate."""
    for_all: dict[str, list[str]]
    levels: dict[str, int]
    level_bounds: list[float]
    """The highest easy rating, and the highest medium one."""
    bias: list[Shift]
    notes: list[str]


def headline(result: Pack) -> str:
    """The result in one sentence."""
    return f"Kept {result.count:,} of the {result.tried:,} deals tried, each proved solvable."


@with_options
def pack(
    game: GameSource,
    *,
    out: File,
    for_all: Values | None = None,
    vary: Values | None = None,
    difficulty: str | None = None,
    even: Iterable[str] = (),
    seed: int = 0,
    **options: Unpack[SeedOptions],
) -> Pack:
    """Write `count` proved deals, by default 100 or all that are given. See `docs/deals.md`."""
    varied, fixed = parse_choices(vary), parse_choices(for_all)
    for both in varied.keys() & fixed.keys():
        raise InputError(f"Give {both} to --vary or to --for-all, not to both.")
    options["settings"] = {name: portable(v) for name, v in (options.get("settings") or {}).items()}
    job = PackJob.of(game, seed, options, LIMITS, vary=varied, for_all=every(fixed))
    if job.source.file and Path(job.source.file).resolve() == Path(out).resolve():
        raise InputError(f"The pack would replace its own deals, {out}. Name another --out.")
    count = options.get("count") or (COUNT if job.source.size == UNLIMITED else None)
    selection = Selection(count, difficulty, even, varied)
    with (
        contextlib.closing(PackWriter(Path(out))) as writer,
        job.open("pack", options, job.source.size) as run,
    ):
        status = _fill(run, job, selection, writer, game)
        file = _save(run, writer, os.fspath(out), status) if selection.fates["kept"] else None
        return run.finish(_report(run, job, selection, status, file))


def _fill(run: Run, job: PackJob, selection: Selection, writer: PackWriter, game: Any) -> str:
    """Prove deals until the pack is full, and return its status."""
    size, fates = job.source.size, selection.fates

    def write(kept: Iterable[tuple[PackRow, str]]) -> None:
        for row, level in kept:
            writer.add(_proved_deal(row, level, run.info, game))

    def take(row: PackRow) -> bool:
        write(selection.take(row))
        return not selection.is_full and (selection.since_last_kept < _PATIENCE or size < UNLIMITED)

    def show() -> None:
        share = max(fates["kept"] / (selection.count or UNLIMITED), fates.total() / size)
        run.show("Proving", fates["kept"], share)

    with contextlib.suppress(KeyboardInterrupt):
        run.play_rows(0, job, size, take, show)
    write(selection.settle())
    if run.status != "done" or fates["kept"] >= (wanted := selection.count or 1):
        return run.status
    reason = "the deals ran out" if size < UNLIMITED else f"{_PATIENCE:,} in a row gave no more"
    run.notes.append(f"Only {fates['kept']:,} of {wanted:,} deals were found: {reason}.")
    return "short"


def _proved_deal(row: PackRow, level: str, info: GameInfo, game: GameSource) -> ProvedDeal:
    first, *also = (replace(each, settings=info.changed | each.settings) for each in row.proofs)
    return ProvedDeal(
        id=row.id,
        deal=row.deal,
        difficulty=level,
        rating=row.rating or 0.0,
        bot_wins=row.bot_wins,
        nodes=row.nodes,
        settings=first.settings,
        moves=first.moves,
        also=also,
        game=str(game) if is_bundled(game) else info.name,
        bundled=is_bundled(game),
        digest=info.digest,
    )


def _save(run: Run, writer: PackWriter, out: str, status: str) -> str:
    """Write the deals, and return the file's name. Only a full pack replaces another."""
    if status == "done" or (status == "short" and not writer.would_replace()):
        writer.save(aside=False)
        return out
    if writer.would_replace():
        run.notes.append(f"{Path(out).name} is as it was, since this run did not fill a pack.")
    return os.fspath(writer.save(aside=True))


def _report(run: Run, job: PackJob, selection: Selection, status: str, file: str | None) -> Pack:
    fates, for_all = selection.fates, job.for_all
    if fates["unknown"] > fates.total() / 10:
        run.notes.append("Many deals were too hard to decide. More --nodes keeps more hard ones.")
    if selection.won_by_bot < fates["kept"] / 4:
        run.notes.append("The rating bot won few deals, so the levels rest on the solver's effort.")
    return Pack(
        *run.header,
        status=status,
        file=file,
        count=fates["kept"],
        tried=fates.total(),
        unsolvable=fates["unsolvable"],
        unknown=fates["unknown"],
        duplicates=fates["duplicate"],
        surplus=fates["surplus"],
        dropped=selection.dropped if job.source.size < UNLIMITED else {},
        for_all={name: [*dict.fromkeys(each[name] for each in for_all)] for name in for_all[0]},
        levels={level: selection.levels[level] for level in LEVELS},
        level_bounds=selection.bounds,
        bias=selection.bias.shifts(),
        notes=run.notes,
    )
