"""From a run's stored batches to its report."""

import dataclasses
import itertools
from collections import Counter

from kibitz.backends.loading import is_bundled
from kibitz.formats.replays import Recording
from kibitz.game.findings import Finding
from kibitz.jobs.playtest import verdicts
from kibitz.jobs.playtest.character import character_of
from kibitz.jobs.playtest.errors import Investigator
from kibitz.jobs.playtest.figures import figures_of
from kibitz.jobs.playtest.goals import GoalResult, parse_goals
from kibitz.jobs.playtest.phases import Programme
from kibitz.jobs.playtest.plan import FLAT_OBSERVED
from kibitz.jobs.playtest.report import Playtest, Status
from kibitz.jobs.playtest.runner import Runner
from kibitz.jobs.playtest.tags.wording import findings_of
from kibitz.simulate.endings import UNENDED
from kibitz.simulate.faults import Fault
from kibitz.simulate.seats import note_on_blind_moves
from kibitz.simulate.spec import GameInfo, GameSpec
from kibitz.simulate.totals import Key, Totals

_STATUS_NOTES = {
    "interrupted": "The run was interrupted. --resume finishes it.",
    "gave up": "The run stopped early, because hangs or dying workers took most of its time.",
}


def assess(programme: Programme, status: Status, confidence: float, compiled: bool) -> Playtest:
    """The report on what has been played, without its errors and goals."""
    runner, profile, facts = programme.runner, programme.profile, programme.facts
    stages = [(stage, totals) for stage, totals in runner.stages if totals.counts["games",]]
    effects = [study.effects(confidence) for study in programme.studies]
    effects = [each for each in effects if each.tags]
    shared = 1 - (1 - confidence) / 2 if effects else confidence  # the tags have half of the risk
    advantages = verdicts.advantages(stages, profile.players, facts, shared)
    unreachable, notes = verdicts.unreachable(stages, facts)
    figures = [figures_of(stage, totals, confidence) for stage, totals in stages]
    notes += profile.notes + runner.run.notes + programme.notes
    notes += note_on_blind_moves(sum(totals.counts["blind",] for _, totals in stages))
    packed = {name for line in runner.deals for name in line.settings} - {*profile.changed}
    if packed:
        notes.append(f"Each deal was played with its own {' and '.join(sorted(packed))}.")
    notes += [_STATUS_NOTES[status]] if status in _STATUS_NOTES else []
    if status == "done":
        notes += [
            f"No game of {stage.title} ended in time. Give the run more with --minutes."
            for stage, totals in runner.stages
            if not totals.counts["games",]
        ]
    if status == "done" and figures and figures[0].seats:
        notes += notes.on_tags(programme, effects)
        notes += [] if advantages else notes.on_seats(programme, figures)
    judged = [(stage, totals) for stage, totals in stages if stage.judged]
    pace = programme.options["seconds_an_action"]
    given, database = str(runner.run.venue.db), runner.run.store.location
    return Playtest(
        run=runner.run.id,
        database=database,
        game=profile.name,
        digest=profile.digest,
        settings=profile.changed,
        seed=programme.options["seed"],
        confidence=confidence,
        status=status,
        compiled=compiled,
        seconds=runner.clock.passed,
        games=sum(stage.games for stage in figures),
        findings=[
            *findings_of(effects),
            *advantages,
            *unreachable,
            *(programme.secrets.findings() if programme.secrets else ()),
        ],
        stages=figures,
        effects=effects,
        character=character_of(programme.seen, programme.sides, judged, pace, confidence),
        goals=[],
        notes=notes,
        _db=given if "://" in given else database,
    )


def conclude(
    programme: Programme,
    status: Status,
    ticket: GameSpec,
    confidence: float,
    compiled: bool,
) -> Playtest:
    """Reach the verdicts, write the replays, and store and return the report."""
    runner, profile = programme.runner, programme.profile
    runner.run.venue.show("Checking the findings", runner.games, None)
    everything = _all_games(runner)
    errors = _errors(runner, everything, ticket, profile)
    report = assess(programme, status, confidence, compiled)
    if profile.flat and not compiled and not ticket.interpreted and not programme.first.explores:
        report.notes.append(
            "The rules ran interpreted: compiling needs Numba, and rules kept in a file."
        )
    if profile.flat and everything.counted("result"):
        first, every = FLAT_OBSERVED
        report.notes.append(
            f"Of a flat game's whole games, observers see the first {first}, one in {every:,} "
            "after that, and all that fail."
        )
    report.findings[:0] = sorted(errors, key=lambda finding: finding.severity)
    runner.run.status = status
    try:
        summary = report.to_json()
        report.goals.extend(
            goal.result(summary) for goal in parse_goals(programme.options["goals"])
        )
        report.findings[len(errors) : len(errors)] = _unmet(report.goals)
    finally:  # a misspelt goal must not lose the run
        runner.run.finish(report.to_json())
    return report


def _unmet(goals: list[GoalResult]) -> list[Finding]:
    unmet = [goal for verdict in ("missed", "unsure") for goal in goals if goal.verdict == verdict]
    return [
        Finding(
            kind="goal",
            severity="error" if goal.verdict == "missed" else "warning",
            subject=goal.goal,
            message=f"{goal.goal} is {goal.verdict}. {goal.message}",
        )
        for goal in unmet
    ]


def _all_games(runner: Runner) -> Totals:
    """The reported stages, with any error that only the other games met."""
    everything = Totals()
    for _, totals in runner.stages:
        everything.merge(totals)
    known = set(everything.examples)
    for totals in runner.asides:
        # A habit may well repeat its favourite action for ever, and that is no fault of the game.
        for cause in totals.examples.keys() - known - {*UNENDED}:
            count = Counter[Key]({("fault", cause): 0})  # of root games
            everything.merge(Totals(count, examples={cause: totals.examples[cause]}))
    return everything


def _errors(runner: Runner, totals: Totals, ticket: GameSpec, profile: GameInfo) -> list[Finding]:
    options, numbers = runner.run.options, itertools.count(1)
    bundled = is_bundled(ticket.game)

    def save(fault: Fault) -> str:
        assert fault.script
        path = runner.run.store.replay_file(runner.run.id, f"{fault.kind}-{next(numbers)}")
        packed = fault.script.settings or {}
        packed = {name: v for name, v in packed.items() if name not in ticket.settings}
        Recording(
            game=str(ticket.game) if bundled else profile.name,
            bundled=bundled,
            digest=profile.digest,
            settings=profile.changed | packed,
            kind=fault.kind,
            hang_seconds=options["hang_seconds"],
            script=dataclasses.replace(fault.script, settings=None),
        ).save(path)
        return str(path)

    investigator = Investigator(runner.run.worker, ticket, options["hang_seconds"], save)
    try:
        return investigator.findings(
            totals, options["max_actions"], runner.deals, runner.clock.for_closing
        )
    except KeyboardInterrupt:
        runner.run.notes.append("The replays were not shortened, and determinism was not checked.")
        return investigator.hasty_findings(totals)
