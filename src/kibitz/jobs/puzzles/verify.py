"""`kibitz.verify`: plays every proof of a pack again, with no search."""

import contextlib
import functools
import json
import os
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from kibitz.backends.loading import GameSource, named_game
from kibitz.formats.packs import PackLine, missing_from, read_pack
from kibitz.game.data import Model, Result
from kibitz.game.errors import InputError, require_positive
from kibitz.game.findings import Finding
from kibitz.jobs.puzzles.job import identity, variant
from kibitz.jobs.puzzles.proving import first_state, require_solo
from kibitz.jobs.puzzles.walks import Walk
from kibitz.runs.batches import Batch, Dispatcher
from kibitz.runs.pools import LocalPool
from kibitz.runs.workers import WorkerLostError, core_count, started
from kibitz.simulate.games import Rows
from kibitz.simulate.options import OnProgress
from kibitz.simulate.rule_errors import reporting_errors
from kibitz.simulate.spec import GameSpec, LoadedGame, info_of, load

_LINES_A_WORKER = 200


@dataclass(frozen=True)
class Verification(Result):
    """Whether a pack can be trusted."""

    count: int
    """How many deals it should hold."""
    verified: int
    settings: dict[str, list[Any]]
    """The values that the proofs give to each rule number that is not the game's own."""
    findings: list[Finding]
    """An error for each bad line and for missing ones, and a warning if the rules have changed."""


def verify(
    file: str | os.PathLike[str],
    *,
    game: GameSource | None = None,
    hang_seconds: float | None = None,
    workers: int | None = None,
    on_progress: OnProgress | None = None,
) -> Verification:
    """Check each line of a pack. Any game but a bundled one must be given."""
    require_positive(workers=workers)
    lines = read_pack(Path(file))
    made_for = Counter(_rules_of(line) for line in lines).most_common(1)[0][0]
    name, bundled, digest = made_for
    game = named_game(game, name, bundled, f"{file} is for")
    job = ProofChecks(GameSpec.of(game, {"hang_seconds": hang_seconds}), os.fspath(file))
    checked: dict[int, Checked] = {}

    def save(batches: list[Batch]) -> None:
        for batch in batches:
            checked.update(enumerate(job.rows_in(batch.data), batch.start))
        if on_progress:
            on_progress("Verifying", len(checked), len(checked) / len(lines))

    with started(min(workers or core_count(), len(lines) // _LINES_A_WORKER + 1)) as pool:
        changed = info_of(pool[0], job.spec).digest != digest
        Dispatcher(LocalPool(pool), job, [range(len(lines))]).run(save)
    findings, firsts = [], dict[str, PackLine]()
    for number, line in enumerate(lines):
        problem = checked[number].problem or _paper_problem(line, made_for)
        if not problem and (first := firsts.setdefault(checked[number].identity, line)) != line:
            problem = f"this is the same deal as {first.where.rpartition(', ')[2]}. Remove one."
        if problem:
            findings.append(_finding(line, problem[0].upper() + problem[1:]))
    verified, missing = len(lines) - len(findings), missing_from(lines)
    if missing:
        findings.insert(0, _incomplete(Path(file), missing))
    if changed:
        outcome = "" if findings else " Every proof still wins, but the ratings may be off."
        message = f"These rules are not the ones that the pack was made with.{outcome}"
        findings.append(Finding(kind="rules-changed", severity="warning", message=message))
    return Verification(len(lines) + missing, verified, _settings_in(lines), findings)


def _settings_in(lines: list[PackLine]) -> dict[str, list[Any]]:
    values: dict[str, dict[str, Any]] = {}
    for proof in (proof for line in lines for proof in line.proofs):
        for name, value in proof.settings.items():
            values.setdefault(name, {})[repr(value)] = value
    return {name: [*found.values()] for name, found in values.items()}


def _rules_of(line: PackLine) -> tuple[str, bool, str]:
    return line.game, line.bundled, line.digest


def _paper_problem(line: PackLine, made_for: tuple[str, bool, str]) -> str | None:
    if line.true_checksum() != line.checksum:
        return "this line was edited after it was proved. Restore it, or make the pack again."
    if _rules_of(line) != made_for:
        return "this line was made for other rules than the rest. Give it a pack of its own."
    return None


def _incomplete(file: Path, missing: int) -> Finding:
    message = (
        f"{missing:,} of the pack's deals {'is' if missing == 1 else 'are'} missing, as when a "
        "copy is cut short. Copy or make it again. If you removed them on purpose, make a whole "
        f"pack of the rest with `kibitz pack GAME --deals {file.name} --out NEW`."
    )
    return Finding(kind="missing-deals", severity="error", message=message, where=str(file))


def _finding(line: PackLine, message: str) -> Finding:
    return Finding(
        kind="bad-deal", severity="error", subject=str(line.id), message=message, where=line.where
    )


_pack_of = functools.cache(read_pack)


class Checked(Model, frozen=True):
    """What is wrong with a line's proofs, or else the identity of its deal."""

    problem: str | None = None
    identity: str = ""


class ProofChecks(Rows[Checked], frozen=True):
    """Plays the proofs on each line of a pack."""

    spec: GameSpec
    file: str

    def watching(self) -> contextlib.AbstractContextManager[None]:
        require_solo(load(self.spec).game)
        return load(self.spec).watching()

    def row(self, number: int) -> Checked:
        try:
            with reporting_errors(load(self.spec).game, ""):
                return _check(load(self.spec), _pack_of(Path(self.file))[number])
        except InputError as error:
            return Checked(str(error).removeprefix(": "))

    def on_death(self, number: int, loss: WorkerLostError) -> Any:
        raise InputError(f"{_pack_of(Path(self.file))[number].where}: {loss.explanation}")


def _check(loaded: LoadedGame, line: PackLine) -> Checked:
    identities = []
    for proof in line.proofs:
        game = variant(loaded, json.dumps(proof.settings))
        walk = Walk(game, first_state(game, line.deal))
        identities.append(identity(walk.state))
        if not walk.follow(proof.moves).is_won():
            raise InputError(f"its {len(walk.texts)} moves do not win. Make the pack again.")
    return Checked(None, identities[0])
