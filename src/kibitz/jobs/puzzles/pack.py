"""`kibitz.pack`: a file of deals that are proved solvable."""

import contextlib
import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Unpack

from kibitz.backends.loading import GameSource, is_bundled
from kibitz.formats.packs import PackWriter, Proof, ProvedDeal, portable
from kibitz.game.data import replace
from kibitz.game.errors import InputError, require_positive
from kibitz.jobs.puzzles.bias import Shift
from kibitz.jobs.puzzles.difficulty import LEVELS, Level
from kibitz.jobs.puzzles.job import DealRows, Row
from kibitz.jobs.puzzles.running import SearchOptions, deal_rows, open_deals
from kibitz.jobs.puzzles.selection import PATIENCE, Selection
from kibitz.jobs.puzzles.sources import UNLIMITED, Deals, Seeds, Source
from kibitz.jobs.puzzles.variations import Values, every, parse_choices
from kibitz.simulate.options import with_options
from kibitz.simulate.run import Run, RunResult

COUNT = 100

NODES = 200_000
"""A limit on nodes, unlike one on seconds, gives the same pack on every machine."""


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


@with_options
def pack(
    game: GameSource,
    *,
    out: str | os.PathLike[str],
    count: int | None = None,
    for_all: Values | None = None,
    vary: Values | None = None,
    difficulty: str | None = None,
    even: Iterable[str] = (),
    deals: Deals | None = None,
    seeds: Seeds | None = None,
    shuffle: str | None = None,
    seed: int = 0,
    **shared: Unpack[SearchOptions],
) -> Pack:
    """Write `count` proved deals, by default 100 or all that are given. See `docs/deals.md`."""
    require_positive(count=count)
    source = Source.of(seed, deals, seeds, shuffle)
    varied, fixed = parse_choices(vary), parse_choices(for_all)
    for both in varied.keys() & fixed.keys():
        raise InputError(f"Give {both} to --vary or to --for-all, not to both.")
    if source.file and Path(source.file).resolve() == Path(out).resolve():
        raise InputError(f"The pack would replace its own deals, {out}. Name another --out.")
    count = count or (COUNT if source.size == UNLIMITED else None)
    shared["settings"] = {name: portable(v) for name, v in (shared.get("settings") or {}).items()}
    job = deal_rows("pack", game, source, shared, nodes=NODES)
    job = replace(job, vary=varied, for_all=every(fixed))

    def keep(row: Row, level: Level) -> None:
        writer.add(_entry(row, level, run, game))

    def take(row: Row) -> bool:
        selection.take(row)
        return not selection.is_full and (selection.drought < PATIENCE or source.size < UNLIMITED)

    def show() -> None:
        kept, tried = selection.fates["kept"], selection.fates.total()
        run.show("Proving", kept, max(kept / (count or UNLIMITED), tried / source.size))

    selection = Selection(count, difficulty, even, varied, keep)
    with (
        contextlib.closing(PackWriter(Path(out))) as writer,
        open_deals(job, shared, source.size) as run,
    ):
        with contextlib.suppress(KeyboardInterrupt):
            run.play_rows(0, job, source.size, take, show)
        selection.settle()
        status = _status(run, selection, source, count)
        file = _save(writer, os.fspath(out), status, run) if selection.fates["kept"] else None
        result = _report(run, selection, status, file, job)
        return run.finish(result)


def _entry(row: Row, level: Level, run: Run, game: GameSource) -> ProvedDeal:
    first, *also = (Proof(run.info.changed | p["settings"], p["moves"]) for p in row["proofs"])
    return ProvedDeal(
        id=row["id"],
        deal=row["deal"],
        difficulty=level,
        rating=row["rating"],
        bot_wins=row["bot_wins"],
        nodes=row["nodes"],
        settings=first.settings,
        moves=first.moves,
        also=also,
        game=str(game) if is_bundled(game) else run.info.name,
        bundled=is_bundled(game),
        digest=run.info.digest,
    )


def _status(run: Run, selection: Selection, source: Source, count: int | None) -> str:
    kept, ran_out = selection.fates["kept"], source.size < UNLIMITED
    if run.status != "done" or kept >= (count or 1):
        return run.status
    reason = "the deals ran out" if ran_out else f"{PATIENCE:,} deals in a row gave no more"
    run.notes.append(f"Only {kept:,} of {count or 1:,} were found: {reason}.")
    return "short"


def _save(writer: PackWriter, out: str, status: str, run: Run) -> str:
    """Write the deals, and return the file's name. Only a full pack replaces another."""
    if status == "done" or (status == "short" and not writer.would_replace()):
        writer.save(aside=False)
        return out
    if writer.would_replace():
        run.notes.append(f"{Path(out).name} is as it was, since this run did not fill a pack.")
    return os.fspath(writer.save(aside=True))


def _report(run: Run, selection: Selection, status: str, file: str | None, job: DealRows) -> Pack:
    fates = selection.fates
    if fates["unknown"] > fates.total() / 10:
        run.notes.append("Many deals were dropped as unknown. More --nodes keeps more hard ones.")
    if selection.bot_wins < fates["kept"] / 4:
        run.notes.append("The rating bot won few of these, so levels rest on the solver's effort.")
    return Pack(
        game=run.info.name,
        settings=run.info.changed,
        run=run.id,
        status=status,
        file=file,
        count=fates["kept"],
        tried=fates.total(),
        unsolvable=fates["unsolvable"],
        unknown=fates["unknown"],
        duplicates=fates["duplicate"],
        surplus=fates["surplus"],
        dropped=selection.dropped if job.source.size < UNLIMITED else {},
        for_all={
            name: [*dict.fromkeys(changes[name] for changes in job.for_all)]
            for name in job.for_all[0]
        },
        levels={level: selection.levels[level] for level in LEVELS},
        level_bounds=selection.bounds,
        bias=selection.bias.shifts(),
        notes=run.notes,
    )
