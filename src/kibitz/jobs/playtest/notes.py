"""What a playtest could not tell, why, and how many more games it would need."""

import math
from collections.abc import Iterator

from kibitz.formats.deals import read_deals
from kibitz.jobs.playtest import verdicts
from kibitz.jobs.playtest.evidence import Evidence
from kibitz.jobs.playtest.report import Playtest
from kibitz.jobs.playtest.runner import EXPERIMENTS_A_GAME, Runner
from kibitz.jobs.playtest.tags.study import FEWEST_IN_GROUP
from kibitz.jobs.playtest.tags.wording import GAMES_A_TAG, caveats, shortfall
from kibitz.simulate.root_games import FLAT_OBSERVED
from kibitz.simulate.seats import note_on_blind_moves

_STATUS_NOTES = {
    "interrupted": "The run was interrupted. --resume finishes it.",
    "gave up": "The run stopped early, because hangs or dying workers took most of its time.",
}
_STUDY_SHARE = 0.4
"""Of a longer run's time, experiments get at least this much."""
_SEAT_REACH = 0.03
"""With intervals this narrow, a seat that is five points ahead is nearly always found."""


def notes_on(runner: Runner, evidence: Evidence, report: Playtest) -> Iterator[str]:
    """All of a report's notes."""
    outlook, info = evidence.baseline.outlook, evidence.info
    yield from (*verdicts.not_seen_yet(evidence), *info.notes, *runner.run.notes)
    if outlook.no_search and report.status == "done":
        yield f"Searching bots did not play, since {outlook.no_search}"
    yield from note_on_blind_moves(sum(each.totals.counts["blind",] for each in evidence.stages))
    lines = read_deals(runner.spec.deals)
    if packed := {name for line in lines for name in line.settings} - {*info.changed}:
        yield f"Each deal was played with its own {' and '.join(sorted(packed))}."
    if info.compiles and not (
        runner.compiled or runner.spec.interpreted or runner.lineup.branching
    ):
        yield "The rules ran interpreted: compiling needs Numba, and rules kept in a file."
    if info.compiles and any(stage.results for stage in report.stages):
        yield (
            f"Of a flat game's whole games, observers see the first {FLAT_OBSERVED[0]}, one in "
            f"{FLAT_OBSERVED[1]:,} after that, and all that fail."
        )
    if report.status in _STATUS_NOTES:
        yield _STATUS_NOTES[report.status]
        return
    for stage in (stage for stage in evidence.stages if not stage.games):
        yield f"No game of {stage.lineup.title} ended in time. Give the run more with --minutes."
    yield from _on_tags(runner, evidence, report)
    if report.seats and not any(each.kind.endswith("-advantage") for each in report.findings):
        yield from _on_seats(runner, report)


def why_not_weighed(evidence: Evidence) -> str | None:
    """Why the baseline's bots cannot weigh the game's tags, however many games they play."""
    played, outlook = evidence.stages[0], evidence.baseline.outlook
    if not outlook.sound:
        return "Tags were not weighed, since games fail or hang. Fix that first."
    if not outlook.tags and any(key[1] == "offered" for key in played.totals.counted("tag")):
        needs = f'{FEWEST_IN_GROUP} or more in one group, such as "card:Jab"'
        return f"Tags were not weighed. That takes {needs}."
    if outlook.tags and outlook.lopsided:
        advice = "" if evidence.studies else " Name a stronger bot with --bot."
        return (
            f"In {played.lineup.title} nearly all games end alike, so it cannot weigh tags.{advice}"
        )
    return None


def _on_tags(runner: Runner, evidence: Evidence, report: Playtest) -> Iterator[str]:
    """Why some tags have no verdict."""
    played, outlook, effects = evidence.stages[0], evidence.baseline.outlook, report.effects
    if not (runner.options.balance and evidence.info.has_tags and played.games):
        return
    if reason := why_not_weighed(evidence):
        yield reason
    elif outlook.tags and not effects:
        needed, budget = len(outlook.tags) * GAMES_A_TAG, runner.options.seconds
        had = played.speed * budget * _STUDY_SHARE if budget else EXPERIMENTS_A_GAME * played.games
        more = _more(runner, report, max(needed / had, 2))
        yield f"There is not enough evidence on the {len(outlook.tags)} tags. {more}"
    for study in effects[:1]:
        yield from caveats(study)
        count, times = shortfall(study)
        which = f"{count} of the {len(study.tags) + study.unmeasured} tags in {study.bot} play"
        yield from [f"There is not enough evidence on {which}. {_more(runner, report, times)}"][
            :count
        ]


def _on_seats(runner: Runner, report: Playtest) -> Iterator[str]:
    """For a run with no finding on seats or roles: whether that means anything."""
    first = report.stages[0]
    reaches = [(seat.high - seat.low) / 2 for seat in first.seats if len(first.seats) > 1]
    reaches += [role.reach for role in first.roles.values() if len(first.roles) > 1]
    if reaches and max(reaches) > 1.5 * _SEAT_REACH:
        more = _more(runner, report, (max(reaches) / _SEAT_REACH) ** 2)
        subject = "seats and roles" if first.roles else "the seats"
        yield f"There is not enough evidence on {subject}. {more}"


def _more(runner: Runner, report: Playtest, times: float) -> str:
    """How to ask for a run that is this many times as large."""
    if budget := runner.options.seconds:
        more, option = runner.games * (times - 1), f"--minutes {_rounded(budget * times / 60)}"
    else:
        wanted = _rounded(report.stages[0].games * times)
        more, option = wanted - report.stages[0].games, f"--games {wanted}"
    return f"About {_rounded(more):,} more games are needed: {option}."


def _rounded(amount: float) -> int:
    """Up, to two digits."""
    unit = 10 ** max(math.floor(math.log10(max(amount, 1))) - 1, 0)
    return int(math.ceil(amount / unit) * unit)
