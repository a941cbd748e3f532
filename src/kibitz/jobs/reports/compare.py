"""`kibitz.compare`: what a change did, from two playtests."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Unpack, cast

from kibitz.backends.loading import GameSource
from kibitz.bots.bot import Bot
from kibitz.game.data import Result, from_data
from kibitz.game.errors import InputError, require_confidence, require_positive
from kibitz.game.findings import Edit, Finding
from kibitz.jobs.playtest.changed_cards import changed_numbers, changed_rows, weighed_as
from kibitz.jobs.playtest.handicap import HANDICAPPED_SCORE
from kibitz.jobs.playtest.playtest import run_playtest
from kibitz.jobs.playtest.readings import Reading, readings
from kibitz.jobs.playtest.report import Playtest
from kibitz.jobs.playtest.runner import listed
from kibitz.jobs.playtest.tags.effects import Effect
from kibitz.jobs.playtest.tags.measures import HANDICAPPED
from kibitz.jobs.reports.run_reader import read_run
from kibitz.runs.locations import Db
from kibitz.runs.workers import started
from kibitz.simulate.learning.cache import LEARNED
from kibitz.simulate.options import Options, PlayOptions, PoolOptions, with_options
from kibitz.simulate.spec import GameSpec, info_of
from kibitz.simulate.totals import Key, Totals
from kibitz.stats import Moments, mean_interval, z_score

GAMES = 10_000

_FEWEST_GAMES, _WIDEST_REACH = 30, 0.15
"""With less evidence than this, a run cannot show that a finding has gone."""

_LANES = 50
"""Runs on the same seeds sum each figure over this many sets of seeds, called lanes. The change in
one lane is one sample, which shows a small change in fewer games."""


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
    """By more than chance explains, allowing for the number of figures."""
    is_worth: bool
    """It is a tag's worth, which people read as points."""


@dataclass(frozen=True)
class CardChange:
    """A card whose numbers changed, as the strongest bot that both runs have weighed it."""

    tag: str
    bot: str
    before: Effect
    after: Effect


@dataclass(frozen=True)
class Comparison(Result):
    """The figures that two playtests share, and the findings of each."""

    before: Version
    after: Version
    same_rules: bool
    """They differ at most in their rule numbers."""
    edits: list[Edit]
    """The rule numbers that differ."""
    paired: bool
    changes: list[Change]
    cards: list[CardChange]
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
        old, new = (_stored_playtest(shared.get("db"), str(run)) for run in (before, after))
        return compare_playtests(old[0], new[0], (old[1], new[1]), confidence)
    if isinstance(before, int):
        raise InputError("Rule numbers to change need a game, as in: compare duel --to life=25")
    spec = GameSpec.of(before, shared)
    given: dict[str, Any] = {"games": games or GAMES, "bots": listed(bots), "seed": seed}
    changed = spec.with_settings(GameSpec.of(before, {"settings": after}).settings)
    with started(1) as (worker,):  # so that a slip in a name shows at once
        infos = [info_of(worker, version) for version in (changed, spec)]
    rows = changed_rows(*(info.numbers for info in infos))
    given["changed"] = cards = [row for row in rows if row and infos[0].has_tags]
    given["recheck"] = bool(cards) and not (games or given["bots"])
    reports, lanes, options = [], [], cast(Options, shared)
    for version in (spec, changed):
        report, evidence = run_playtest(version, given, options, confidence, _LANES)
        if report.status == "interrupted":
            raise KeyboardInterrupt
        reports.append(report)
        given |= weighed_as(report.effects)
        lanes.append(evidence.stages[0].totals)
    return compare_playtests(
        reports[0], reports[1], (infos[1].numbers, infos[0].numbers), confidence, lanes
    )


def _stored_playtest(db: Db, which: str) -> tuple[Playtest, dict[str, Any]]:
    """With its rule numbers. Its paths are whole, since only the user's terminal shows them."""
    with read_run(db, which) as run:
        run.require_playtest()
        return from_data(run.row.summary, Playtest), run.row.numbers


def compare_playtests(
    before: Playtest,
    after: Playtest,
    numbers: tuple[Mapping[str, Any], Mapping[str, Any]],
    confidence: float = 0.95,
    lanes: list[Totals] | None = None,
) -> Comparison:
    """Compare two reports with these rule numbers. With `lanes`, they had the same seeds."""
    cards = _card_changes(before, after, changed_rows(*numbers))
    old, new = ({(each.bot, each.key): each for each in readings(run)} for run in (before, after))
    both = [(old[key], new[key]) for key in old if key in new]
    changed = {("tag", card.tag) for card in cards}
    if before.player or after.player:  # each trained its own, which would pass for a change
        both = [pair for pair in both if pair[0].bot != LEARNED or pair[0].key in changed]
    if _one_was_handicapped(before, after):
        both = [pair for pair in both if pair[0].bot != LEARNED]
    both = [pair for pair in both if all(each.low is not None for each in pair)]
    corrected = 1 - (1 - confidence) / max(len(both), 1)
    changes = []
    for first, second in both:
        change = second.mean - first.mean
        error = math.hypot(_standard_error(first, before), _standard_error(second, after))
        margin, strict_margin = (
            (lanes and paired_margin(first, lanes, sure)) or z_score(sure) * error
            for sure in (confidence, corrected)
        )
        moved = abs(change) > (margin if first.key in changed else strict_margin)
        figures = first.mean, second.mean, change, change - margin, change + margin
        changes.append(Change(first.bot, first.name, first.share, *figures, moved, first.is_worth))
    were, are = _findings_by_identity(before), _findings_by_identity(after)
    lost = [finding for key, finding in were.items() if key not in are]
    gained = [finding for key, finding in are.items() if key not in were]
    went = [finding for finding in lost if _can_rule_out(finding, after)]
    open_questions = [
        f"Run {run.run} has too little evidence on the {_named(finding)} of run {other.run}. "
        "A longer playtest can tell."
        for run, other, findings in ((after, before, lost), (before, after, gained))
        for finding in findings
        if not _can_rule_out(finding, run)
    ]
    return Comparison(
        before=Version(before.run, before.game, before.settings, before.games),
        after=Version(after.run, after.game, after.settings, after.games),
        same_rules=before.digest == after.digest,
        edits=[*_edits(*numbers, before)],
        paired=bool(lanes),
        changes=changes,
        cards=cards,
        appeared=gained,
        went=went,
        stayed=[finding for key, finding in are.items() if key in were],
        notes=[*_caveats(before, after, went, changes), *open_questions],
    )


def _edits(old: Mapping[str, Any], new: Mapping[str, Any], before: Playtest) -> Iterator[Edit]:
    """A card's file is known if a finding has proposed a fix for it."""
    fixes = (fix for finding in before.findings for fix in finding.fixes)
    files = {key: fix.file for fix in fixes for key in (fix.name.rpartition(".")[0], fix.name)}
    for name in changed_numbers(old, new):
        file = files.get(name) or files.get(name.rpartition(".")[0])
        yield Edit(name, old.get(name), new.get(name), file)


def _card_changes(before: Playtest, after: Playtest, rows: list[str]) -> list[CardChange]:
    old, new = (
        {
            (tag.tag, study.bot): tag
            for study in run.effects
            for tag in study.tags
            if tag.row in rows
        }
        for run in (before, after)
    )
    found: dict[str, CardChange] = {}
    for key in (key for key in new if key in old and old[key].way == new[key].way):
        if key[1] != LEARNED or not _one_was_handicapped(before, after):
            found.setdefault(key[0], CardChange(*key, old[key], new[key]))
    return [*found.values()]


def _one_was_handicapped(before: Playtest, after: Playtest) -> bool:
    """Cards count for more with a bot that makes mistakes, which would pass for a change."""
    free = [run.player for run in (before, after) if HANDICAPPED not in run.notes]
    alone = free[0].learned_alone if len(free) == 1 and free[0] else None
    return bool(alone and alone.mean > HANDICAPPED_SCORE)


def _standard_error(reading: Reading, run: Playtest) -> float:
    return ((reading.high or 0) - (reading.low or 0)) / 2 / z_score(run.confidence)


def paired_margin(reading: Reading, lanes: list[Totals], confidence: float) -> float | None:
    """Half the width of the interval around a figure's change, if both runs have every lane."""
    first, second = (_lane_means(totals, reading.key) for totals in lanes)
    if reading.stage is None or len(first) < _LANES or len(second) < _LANES:
        return None
    span = mean_interval(Moments.of(second[at] - first[at] for at in first), confidence)
    assert span
    unseen = z_score(confidence) ** 2 / reading.games if reading.share else 0
    return math.hypot((span[1] - span[0]) / 2, unseen, 1e-8)


def _lane_means(totals: Totals, key: Key) -> dict[Key, float]:
    """A batch has no sums for a label that it never saw, so those games are counted in here."""
    own = totals.family("lane", *key)
    every = totals.family("lane", "labelled", key[1]) if key[0] == "label" else own
    return {
        lane: Moments(v.count, own.get(lane, Moments()).total).mean for lane, v in every.items()
    }


def _findings_by_identity(run: Playtest) -> dict[object, Finding]:
    """By what makes two the same. An edit moves a crash's line, so its file and message count."""
    findings: dict[object, Finding] = {}
    for each in run.findings:
        gist = each.message.partition(":")[0] if each.kind in ("crash", "invariant") else ""
        gist = each.message.partition(". In ")[0] if each.kind.endswith("advantage") else gist
        findings[each.kind, each.subject, (each.where or "").rpartition(":")[0], gist] = each
    return findings


def _can_rule_out(finding: Finding, run: Playtest) -> bool:
    """Whether a run could have made this finding. If not, its absence says nothing."""
    if finding.kind == "goal":
        return any(goal.goal == finding.subject and goal.verdict == "met" for goal in run.goals)
    if not finding.kind.endswith(("powered", "advantage")):
        return run.games > 0
    if sum(stage.games - stage.failed for stage in run.stages) < _FEWEST_GAMES:
        return False
    tags = [tag for study in run.effects for tag in study.tags if tag.tag == finding.subject]
    is_in_play = any(finding.subject in stage.tags for stage in run.stages)
    return finding.kind.endswith("advantage") or not is_in_play or any(map(_seems_settled, tags))


def _seems_settled(tag: Effect) -> bool:
    excess = tag.excess
    is_near = excess and abs(excess.mean) < tag.limit and excess.reach < _WIDEST_REACH
    return tag.verdict != "unsure" or bool(is_near)


def _named(finding: Finding) -> str:
    return f"{finding.kind} finding" + ("" if finding.subject is None else f" on {finding.subject}")


def _caveats(
    before: Playtest, after: Playtest, went: list[Finding], changes: list[Change]
) -> Iterator[str]:
    if before.game != after.game:
        yield f"These are runs of two games, {before.game} and {after.game}."
    bots = [{each.bot for each in readings(run)} for run in (before, after)]
    if lone := sorted(bots[0] ^ bots[1]):
        yield f"Not compared, since only one run has it: play by {', and by '.join(lone)}."
    if _one_was_handicapped(before, after):
        yield "Not compared: worths in learned play, since only one run's bot had to make mistakes."
    moved = {change.figure for change in changes if change.moved}
    # A verdict of "in line" rests on evidence of its own.
    moved |= {e.tag for study in after.effects[:1] for e in study.tags if e.verdict == "in line"}
    for finding in went:
        names = {finding.subject, f"seat {finding.subject}", f"role {finding.subject}"}
        expected = (finding.count or 0) * after.games / max(before.games, 1)
        from_figures = finding.kind.endswith(("powered", "advantage"))
        if (from_figures and not names & moved) or (finding.count and expected < 3):
            yield f"The {_named(finding)} is gone, but that may be chance. More games can tell."
