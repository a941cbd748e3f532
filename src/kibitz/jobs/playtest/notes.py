"""What a playtest could not tell, why, and how many more games it would need."""

import math
import statistics
from collections.abc import Iterator

from kibitz.formats.deals import read_deals
from kibitz.game.findings import Finding
from kibitz.jobs.playtest.advantages import unconfirmed_advantages
from kibitz.jobs.playtest.evidence import Evidence
from kibitz.jobs.playtest.findings import unseen_tags
from kibitz.jobs.playtest.runner import BAN_GAMES_A_GAME, SKILLED_SECONDS, Runner
from kibitz.jobs.playtest.tags.effects import FLAGGED, MATTERS, Effects
from kibitz.jobs.playtest.tags.measures import FEWEST_IN_GROUP, NO_PEERS, NO_PRICES, UNCONFIRMED
from kibitz.simulate.root_games import FLAT_OBSERVED
from kibitz.simulate.seats import note_on_blind_moves

NOT_ENOUGH = "There is not enough evidence"
_STATUS_NOTES = {
    "interrupted": "The run was interrupted. --resume finishes it.",
    "gave up": "The run stopped early, because games kept hanging or dying. Fix that first.",
}
_STUDY_SHARE = 0.4
"""Of a longer run's time, weighing the tags gets at least this much."""
_SEAT_REACH, _TAG_REACH = 0.03, MATTERS / 2
"""Intervals this narrow nearly always show a seat five points ahead, or a tag six out of line."""
_MOST_TIMES = 20
_GAMES_A_TAG = 1500
"""About how many games with bans that takes, where nothing has been measured."""


def notes_on(runner: Runner, evidence: Evidence, findings: list[Finding]) -> Iterator[str]:
    """All of a report's notes."""
    info, status = runner.info, runner.run.status
    unseen, _, enough = unseen_tags(evidence)
    if unseen and not enough:
        yield f"Not seen yet: {_some(unseen, 5)}. Play more games to tell whether they can occur."
    yield from (*info.notes, *runner.run.notes)
    if evidence.feasible.no_search and status == "done":
        yield f"Searching bots did not play, since {evidence.feasible.no_search}"
    yield from note_on_blind_moves(sum(each.totals.counts["blind",] for each in evidence.stages))
    lines = read_deals(runner.spec.deals)
    if packed := {name for line in lines for name in line.settings} - {*info.changed}:
        yield f"Each deal was played with its own {' and '.join(sorted(packed))}."
    may_compile = info.compiles and not (runner.spec.interpreted or runner.lineup.branching)
    if may_compile and not runner.compiled:
        yield "The rules ran interpreted: compiling needs Numba, and rules kept in a file."
    if info.compiles and any(stage.results for stage in evidence.figures):
        yield (
            f"To keep a flat game fast, observers see only its first {FLAT_OBSERVED[0]} whole "
            f"games, one in {FLAT_OBSERVED[1]:,} after that, and all that fail."
        )
    if status in _STATUS_NOTES:
        yield _STATUS_NOTES[status]
        return
    for stage in (stage for stage in evidence.stages if not stage.games):
        yield f"No game of {stage.lineup.title} ended in time. Give the run more with --minutes."
    yield from unconfirmed_advantages(evidence)
    if runner.options.balance and info.has_tags and evidence.stages[0].games:
        yield from _on_tags(runner, evidence)
    if (
        evidence.figures
        and not evidence.player
        and not any(each.kind.endswith("-advantage") for each in findings)
    ):
        first = evidence.figures[0]
        reaches = [(seat.high - seat.low) / 2 for seat in first.seats if len(first.seats) > 1]
        reaches += [role.reach for role in first.roles.values() if len(first.roles) > 1]
        if (times := max(reaches, default=0) / _SEAT_REACH) > 1.5:
            subject = "whether a seat or role" if first.roles else "whether a seat"
            yield _not_enough(runner, evidence, f"{subject} has an advantage", times**2)


def why_not_weighed(evidence: Evidence) -> str | None:
    """Why the baseline's bots cannot weigh the game's tags, however many games they play."""
    played, feasible = evidence.stages[0], evidence.feasible
    if not feasible.games_finish:
        return "Tags were not weighed, since games fail or hang. Fix that first."
    if not feasible.tags and any(key[1] == "offered" for key in played.totals.counted("tag")):
        needs = f'{FEWEST_IN_GROUP} or more with the same word before a colon, as in "card:Jab"'
        return f"Tags were not weighed. To be compared with each other, there must be {needs}."
    if feasible.tags and feasible.same_result and not evidence.effects:
        problem = "nearly all games end alike, so it cannot show what a tag is worth"
        advice = "" if evidence.player else " Name a stronger bot, as with --bot learned."
        return f"In {played.lineup.title} {problem}.{advice}"
    return None


def _on_tags(runner: Runner, evidence: Evidence) -> Iterator[str]:
    """Why some tags have no verdict."""
    played, tags, budget = evidence.stages[0], evidence.feasible.tags, _quick_seconds(runner)
    if reason := why_not_weighed(evidence):
        yield reason
    elif tags and not evidence.effects:
        had = played.speed * budget * _STUDY_SHARE if budget else BAN_GAMES_A_GAME * played.games
        times = len(tags) * _GAMES_A_TAG / had
        yield _not_enough(runner, evidence, f"the {len(tags)} tags", times)
    doubted = [e.tag for each in evidence.effects[1:] for e in each.tags if e.reason == UNCONFIRMED]
    if doubted:
        yield f"No warning on {_some(doubted, 3)}: {UNCONFIRMED}."
    if runner.options.recheck and not runner.options.games:
        names = _some([row.partition(".")[2] or row for row in runner.options.changed], 3)
        yield (
            f"Only the numbers of {names} differ from the last playtest's, so this one looked "
            "mostly at that. Run it again to look as closely at all the rest."
        )
        return
    for study in evidence.effects[:1]:
        for reason in dict.fromkeys(each.reason for each in study.tags if each.reason):
            names = _some([each.tag for each in study.tags if each.reason == reason], 3)
            advice = " --cost none compares it with all of its group." * (
                reason in (NO_PEERS, NO_PRICES)
            )
            yield f"No verdict on {names}: {reason}.{advice}"
        priced = {each.group for each in study.tags if each.cost_column}
        if any(each.verdict in FLAGGED and each.group not in priced for each in study.tags):
            yield "No costs were found. If the tags have any, keep them in a table's `cost` column."
        if study.undecided:
            which = f"{study.undecided} of the {len(study.tags) + study.unmeasured} tags"
            subject, times = f"{which} in {study.bot} play", _shortfall(study)
            if evidence.player and runner.options.seconds:
                minutes = (runner.options.minutes or 3) * min(max(times, 2), _MOST_TIMES)
                yield _try_more(subject, "--minutes", minutes)
            else:
                yield _not_enough(runner, evidence, subject, times)


def _shortfall(study: Effects) -> float:
    """How many times the games it would take to judge the tags that are undecided."""
    unsure = [each for each in study.tags if each.verdict == "unsure" and not each.reason]
    reaches = [effect.excess.reach for effect in unsure if effect.excess]
    if 2 * len(reaches) < study.undecided:
        return (len(study.tags) + study.unmeasured) * _GAMES_A_TAG / max(study.games, 1)
    return (statistics.median(reaches) / _TAG_REACH) ** 2


def _not_enough(runner: Runner, evidence: Evidence, subject: str, times: float) -> str:
    """A note that asks for a run this many times as large, and at least twice."""
    budget, games = _quick_seconds(runner), evidence.stages[0].games
    flag, amount = ("--minutes", budget / 60) if budget else ("--games", games)
    amount *= max(times, 2)
    if runner.options.is_default_mix and runner.options.balance and amount >= 1:
        amount += max(SKILLED_SECONDS / 60, amount)  # for learning
    return _try_more(subject, flag, amount)


def _try_more(subject: str, flag: str, amount: float) -> str:
    unit = 10 ** max(math.floor(math.log10(max(amount, 1))) - 1, 0)  # rounds up to two digits
    enough = math.ceil(amount / unit) * unit
    return f"{NOT_ENOUGH} on {subject}. To find out, try {flag} {enough}."


def _quick_seconds(runner: Runner) -> float | None:
    """The time that the run had, apart from that for learning and skilled play."""
    options = runner.options
    return options.seconds and options.seconds - options.skilled_seconds * bool(options.minutes)


def _some(names: list[str], most: int) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if names[most:] else "")
