"""From a playtest's evidence to its report. A new kind of warning is a function in `FINDERS`."""

from collections.abc import Callable, Iterable
from typing import Any, cast

from kibitz.game.findings import Finding
from kibitz.jobs.playtest import notes, verdicts
from kibitz.jobs.playtest.character import character_of
from kibitz.jobs.playtest.errors import find_errors
from kibitz.jobs.playtest.evidence import Evidence
from kibitz.jobs.playtest.figures import figures_of
from kibitz.jobs.playtest.goals import GoalResult, parse_goals
from kibitz.jobs.playtest.report import Playtest, Status
from kibitz.jobs.playtest.runner import Runner
from kibitz.jobs.playtest.tags.wording import findings_of


def unbalanced_tags(evidence: Evidence, confidence: float) -> Iterable[Finding]:
    """`overpowered` and `underpowered`."""
    return findings_of([study.effects(confidence) for study in evidence.studies])


def hidden_information(evidence: Evidence, confidence: float) -> Iterable[Finding]:
    """A game that may have secrets, and does not say."""
    secrets = evidence.baseline.outlook.secrets
    return secrets.findings() if secrets else ()


FINDERS: list[Callable[[Evidence, float], Iterable[Finding]]] = [
    unbalanced_tags,
    verdicts.advantages,
    verdicts.unreachable,
    hidden_information,
]
"""Each takes the evidence and the confidence. Their findings follow the errors, in this order."""


def assess(runner: Runner, evidence: Evidence, confidence: float) -> Playtest:
    """The report on what has been played, without its errors and goals."""
    run, info, pace = runner.run, evidence.info, runner.options.seconds_an_action
    stages = [figures_of(stage, confidence) for stage in evidence.stages if stage.games]
    report = Playtest(
        game=info.name,
        settings=info.changed,
        run=run.id,
        database=run.store.location,
        digest=info.digest,
        seed=runner.options.seed,
        confidence=confidence,
        status=cast(Status, run.status),
        compiled=runner.compiled,
        seconds=runner.clock.passed,
        games=sum(stage.games for stage in stages),
        findings=[finding for find in FINDERS for finding in find(evidence, confidence)],
        stages=stages,
        effects=[each for study in evidence.studies if (each := study.effects(confidence)).tags],
        character=character_of(evidence, pace, confidence),
        goals=[],
        notes=[],
        _db=run.db,
    )
    report.notes.extend(notes.notes_on(runner, evidence, report))
    return report


def conclude(runner: Runner, evidence: Evidence, confidence: float) -> Playtest:
    """Follow up the errors, reach the verdicts, and store and return the report."""
    runner.run.show("Checking the findings", runner.games, None)
    errors = find_errors(runner, evidence.stages)
    report = assess(runner, evidence, confidence)
    report.findings[:0] = errors
    try:
        summary: Any = report.to_json()
        report.goals.extend(goal.result(summary) for goal in parse_goals(runner.options.goals))
        report.findings[len(errors) : len(errors)] = _unmet(report.goals)
    finally:  # a misspelt goal must not lose the run
        runner.run.finish(report)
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
