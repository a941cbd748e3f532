"""`kibitz.compare`: what a change did, from two playtests."""

import contextlib
import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Unpack, cast

from kibitz.backends.loading import GameSource
from kibitz.bots.bot import Bot
from kibitz.game.data import Result, from_data
from kibitz.game.errors import InputError, require_confidence, require_positive
from kibitz.game.findings import Finding
from kibitz.jobs.playtest.readings import Reading, readings
from kibitz.jobs.playtest.report import Playtest
from kibitz.jobs.reports.library import Library
from kibitz.jobs.reports.pairing import paired_reach, play_paired
from kibitz.simulate.options import Options, PlayOptions, PoolOptions, with_options
from kibitz.simulate.spec import GameSpec
from kibitz.simulate.totals import Totals
from kibitz.stats import z_score

GAMES = 10_000

Summary = Mapping[str, Any]


@dataclass(frozen=True)
class Version:
    """One of the two runs."""

    run: int
    game: str
    settings: dict[str, Any]
    games: int


@dataclass(frozen=True)
class Change:
    """One figure in both runs. `low` and `high` are around `change`."""

    bot: str
    figure: str
    share: bool
    before: float
    after: float
    change: float
    low: float
    high: float
    moved: bool
    """By more than noise, allowing for the number of figures."""


@dataclass(frozen=True)
class Comparison(Result):
    """The figures that two playtests share, and the findings of each."""

    before: Version
    after: Version
    same_rules: bool
    """They differ at most in their rule numbers."""
    paired: bool
    changes: list[Change]
    appeared: list[Finding]
    went: list[Finding]
    stayed: list[Finding]
    notes: list[str]


class CompareOptions(PlayOptions, PoolOptions):
    """The runs that it makes have no names."""


@with_options
def compare(
    before: int | GameSource,
    after: int | str | Mapping[str, Any],
    *,
    games: int | None = None,
    bots: Iterable[str | Bot | type[Bot]] = (),
    seed: int | None = None,
    confidence: float = 0.95,
    **shared: Unpack[CompareOptions],
) -> Comparison:
    """Compare two stored runs, by number or name. See `docs/balance.md`.

    Or give a game and the rule numbers to change, and it plays both versions on the same seeds.
    """
    require_positive(games=games)
    require_confidence(confidence)
    if not isinstance(after, Mapping):
        if games or bots or shared.get("settings") or shared.get("deals") or seed is not None:
            raise InputError("Stored runs are compared as they are. To play, give GAME and --to.")
        with contextlib.closing(Library(shared.get("db"), local=True)) as library:
            old, new = (library.run(str(run)).playtest_summary() for run in (before, after))
        return compare_summaries(old, new, confidence)
    if isinstance(before, int):
        raise InputError("Rule numbers to change need a game, as in: compare duel --to life=25")
    spec, given = GameSpec.of(before, shared), {"games": games or GAMES, "bots": bots, "seed": seed}
    specs = [spec, spec.with_settings(GameSpec.of(before, {"settings": after}).settings)]
    summaries, lanes = play_paired(specs, given, cast(Options, shared), confidence)
    return compare_summaries(summaries[0], summaries[1], confidence, lanes)


def compare_summaries(
    before: Summary, after: Summary, confidence: float = 0.95, lanes: list[Totals] | None = None
) -> Comparison:
    """Compare two reports' `to_json`. With `lanes`, their first stages were on the same seeds."""
    old, new = (
        {
            (each.bot, each.key): each
            for each in readings(from_data({**run, "database": ""}, Playtest))
        }
        for run in (before, after)
    )
    both = [(old[key], new[key]) for key in old if key in new]
    both = [pair for pair in both if all(each.low is not None for each in pair)]
    corrected = 1 - (1 - confidence) / max(len(both), 1)
    changes = []
    for first, second in both:
        change = second.mean - first.mean
        error = math.hypot(_error(first, before), _error(second, after))
        reaches = [
            (lanes and paired_reach(first, lanes, sure)) or z_score(sure) * error
            for sure in (confidence, corrected)
        ]
        figures = first.mean, second.mean, change, change - reaches[0], change + reaches[0]
        changes.append(
            Change(first.bot, first.name, first.share, *figures, abs(change) > reaches[1])
        )
    were, are = _findings(before), _findings(after)
    lost = [finding for key, finding in were.items() if key not in are]
    gained = [finding for key, finding in are.items() if key not in were]
    went = [finding for finding in lost if _was_sought(finding, after)]
    unsought = [
        f"Run {run['run']} did not look for the {_named(finding)} of run {other['run']}."
        for run, other, findings in ((after, before, lost), (before, after, gained))
        for finding in findings
        if not _was_sought(finding, run)
    ]
    return Comparison(
        before=_version(before),
        after=_version(after),
        same_rules=before["digest"] == after["digest"],
        paired=bool(lanes),
        changes=changes,
        appeared=gained,
        went=went,
        stayed=[finding for key, finding in are.items() if key in were],
        notes=[*_caveats(before, after, went, changes), *unsought],
    )


def _version(run: Summary) -> Version:
    return Version(run["run"], run["game"], run["settings"], run["games"])


def _error(reading: Reading, run: Summary) -> float:
    return ((reading.high or 0) - (reading.low or 0)) / 2 / z_score(run["confidence"])


def _findings(run: Summary) -> dict[Any, Finding]:
    """By what makes two the same. An edit moves a crash's line, so its file and message count."""
    findings = [Finding(**each) for each in run["findings"]]
    return {
        (each.kind, each.subject, (each.where or "").rpartition(":")[0], _gist(each)): each
        for each in findings
    }


def _was_sought(finding: Finding, run: Summary) -> bool:
    """Whether a run could have made this finding. If not, its absence says nothing."""
    if finding.kind == "goal":
        return any(goal["goal"] == finding.subject for goal in run["goals"])
    if not finding.kind.endswith("powered"):
        return True
    measured = any(tag["tag"] == finding.subject for each in run["effects"] for tag in each["tags"])
    return measured or not any(finding.subject in stage["tags"] for stage in run["stages"])


def _named(finding: Finding) -> str:
    return f"{finding.kind} finding" + ("" if finding.subject is None else f" on {finding.subject}")


def _gist(finding: Finding) -> str:
    if finding.kind.endswith("advantage"):
        return finding.message.partition(". In ")[0]
    return finding.message.partition(":")[0] if finding.kind in ("crash", "invariant") else ""


def _caveats(
    before: Summary, after: Summary, went: list[Finding], changes: list[Change]
) -> Iterator[str]:
    if before["game"] != after["game"]:
        yield f"These are runs of two games, {before['game']} and {after['game']}."
    bots = [
        {each.bot for each in readings(from_data({**run, "database": ""}, Playtest))}
        for run in (before, after)
    ]
    if lone := sorted(bots[0] ^ bots[1]):
        yield f"Not compared, since only one run has it: play by {', and by '.join(lone)}."
    moved = {change.figure for change in changes if change.moved}
    for finding in went:
        names = {finding.subject, f"seat {finding.subject}", f"role {finding.subject}"}
        expected = (finding.count or 0) * after["games"] / max(before["games"], 1)
        weighed = finding.kind.endswith(("powered", "advantage"))
        if (weighed and not names & moved) or (finding.count and expected < 3):
            yield f"The {_named(finding)} went, but that may be chance."
