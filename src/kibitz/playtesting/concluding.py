"""From a run's stored batches to its report."""

import itertools

from kibitz.arena.faults import Fault
from kibitz.arena.hosting import Profile, Ticket
from kibitz.loading.games import is_bundled
from kibitz.playtesting import verdicts
from kibitz.playtesting.evidence import Investigator
from kibitz.playtesting.figures import figures_of
from kibitz.playtesting.plan import FLAT_OBSERVED
from kibitz.playtesting.report import Playtest, Status
from kibitz.playtesting.running import Runner
from kibitz.playtesting.survey import Survey
from kibitz.playtesting.totals import Totals
from kibitz.rules.findings import Finding
from kibitz.rules.replays import Recording

_STATUS_NOTES = {
    "interrupted": "The run was interrupted. --resume finishes it.",
    "gave up": "The run stopped early, because hangs or dying workers took most of its time.",
}


def conclude(
    runner: Runner,
    status: Status,
    ticket: Ticket,
    profile: Profile,
    facts: Survey,
    confidence: float,
    compiled: bool,
) -> Playtest:
    """Reach the verdicts, write the replays, and store and return the report."""
    measured = [(stage, *runner.totals(stage)) for stage in runner.stages]
    stages = [(stage, totals) for stage, totals, _ in measured if totals.counts["games",]]
    everything = Totals()
    for _, totals in stages:
        everything.merge(totals)
    games = everything.counts["games",]
    runner.run.venue.show("Checking the findings", games, None)
    unreachable, notes = verdicts.unreachable(stages, facts)
    findings = [
        *_errors(runner, everything, ticket, profile),
        *verdicts.advantages(stages, profile.players, facts, confidence),
        *unreachable,
        *verdicts.hidden_information(facts),
    ]
    notes += runner.run.notes + ([_STATUS_NOTES[status]] if status in _STATUS_NOTES else [])
    notes += [
        f"No game of {stage.title} ended in time. Give the run more with --minutes."
        for stage, totals, _ in measured
        if status == "done" and not totals.counts["games",]
    ]
    if profile.flat and not compiled and not ticket.interpreted and not runner.stages[0].explores:
        notes.append("The rules ran interpreted: compiling needs Numba, and rules kept in a file.")
    if profile.flat and everything.counted("result"):
        first, every = FLAT_OBSERVED
        notes.append(
            f"Of a flat game's whole games, observers see the first {first}, one in {every:,} "
            "after that, and all that fail."
        )
    report = Playtest(
        run=runner.run.id,
        database=runner.run.store.location,
        game=profile.name,
        digest=profile.digest,
        settings=profile.changed,
        seed=runner.run.options["seed"],
        confidence=confidence,
        status=status,
        compiled=compiled,
        seconds=sum(seconds for _, _, seconds in measured),
        games=games,
        findings=findings,
        stages=[figures_of(stage, totals, confidence) for stage, totals in stages],
        notes=notes,
    )
    runner.run.status = status
    runner.run.finish(report.to_json())
    return report


def _errors(runner: Runner, totals: Totals, ticket: Ticket, profile: Profile) -> list[Finding]:
    options, numbers = runner.run.options, itertools.count(1)
    bundled = is_bundled(ticket.game)

    def save(fault: Fault) -> str:
        assert fault.script
        path = runner.run.store.replay_file(runner.run.id, f"{fault.kind}-{next(numbers)}")
        Recording(
            game=str(ticket.game) if bundled else profile.name,
            bundled=bundled,
            digest=profile.digest,
            settings=profile.changed,
            kind=fault.kind,
            hang_seconds=options["hang_seconds"],
            script=fault.script,
        ).save(path)
        return str(path)

    investigator = Investigator(runner.run.worker, ticket, options["hang_seconds"], save)
    try:
        return investigator.findings(totals, options["max_actions"], runner.deals)
    except KeyboardInterrupt:
        runner.run.notes.append("The replays were not shortened, and determinism was not checked.")
        return investigator.hasty_findings(totals)
