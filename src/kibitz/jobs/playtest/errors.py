"""Turns a run's faults into findings, each with a short replay that was seen to show it."""

import time
from collections.abc import Iterator

from kibitz.backends.loading import is_bundled
from kibitz.formats.replays import Recording
from kibitz.game.data import replace
from kibitz.game.findings import Finding
from kibitz.jobs.playtest.runner import Runner
from kibitz.simulate.determinism import find_divergence, sample_scripts
from kibitz.simulate.faults import COMBO, COMPILED_DIFFERS, UNENDED, Fault
from kibitz.simulate.run import Played
from kibitz.simulate.shrinking import Shrinker
from kibitz.simulate.totals import Totals

_LEAST_SECONDS, _MOST_SECONDS = 1.5, 30.0
_AUDITED_GAMES, _AUDITED_ACTIONS = 4, 150
_MOST_COMBOS = 5
_AUDIT_SHARE, _MOST_AUDIT_SECONDS = 0.25, 3.0
"""The part of the time that shortening replays must leave for the test of determinism."""
_IMAGINED = " A bot met this while looking ahead, so the replay ends with the moves it imagined."
_UNREPEATABLE = " Playing the same actions again did not bring it back."


def find_errors(runner: Runner, stages: list[Played]) -> list[Finding]:
    """One finding for each cause, the commonest first, and any sign that games do not repeat."""
    totals, combos = Totals(), list[Fault]()
    for stage in stages:
        totals.merge(stage.totals)
    # A simple strategy may repeat its favourite action for ever, which is no fault of the game.
    for other in runner.played.values():
        for cause, examples in other.totals.examples.items():
            if examples[0][1].kind == COMBO:
                combos += [fault for _, fault in examples]
            elif cause not in UNENDED:
                totals.examples.setdefault(cause, examples)
    try:
        faults = [*_follow_up(runner, totals)]
    except KeyboardInterrupt:
        runner.run.notes.append("The replays were not shortened, and determinism was not checked.")
        faults = [(examples[0], count) for examples, count in _causes(totals)]
    faults += [(combo, None) for combo in _smallest(combos)]
    findings = [_save_replay(runner, number, *each) for number, each in enumerate(faults, 1)]
    return sorted(findings, key=lambda finding: finding.severity)


def _smallest(combos: list[Fault]) -> Iterator[Fault]:
    """The shortest example of each combo that does not hold a smaller one."""
    told: list[set[str]] = []
    for combo in sorted(combos, key=lambda each: (str(each.subject).count(" + "), _length(each))):
        tags = {*str(combo.subject).split(" + ")}
        if len(told) < _MOST_COMBOS and not any(each <= tags for each in told):
            told.append(tags)
            yield combo


def _length(fault: Fault) -> int:
    return len(fault.script.steps) if fault.script else 0


def _causes(totals: Totals) -> Iterator[tuple[list[Fault], int]]:
    """Each cause's examples, the shortest first, and how many of the stages' games showed it."""
    for cause in sorted(totals.examples, key=lambda cause: (-totals.counts["fault", cause], cause)):
        examples = [fault for _, fault in totals.examples[cause]]
        if examples[0].kind in UNENDED:  # they are long, so a batch keeps only its first
            del examples[1:]
        examples.sort(key=_length)
        yield examples, totals.counts["fault", cause]


def _follow_up(runner: Runner, totals: Totals) -> Iterator[tuple[Fault, int | None]]:
    """Shorten replays while there is time, and then test whether games repeat."""
    worker, spec = runner.run.worker, runner.spec
    seconds = min(max(runner.clock.left, _LEAST_SECONDS), _MOST_SECONDS)
    kept = min(_AUDIT_SHARE * seconds, _MOST_AUDIT_SECONDS)
    deadline, shrinker = time.monotonic() + seconds - kept, Shrinker(worker, spec)
    suspects, lethal, mismatch = [script for _, script in totals.suspects], False, None
    for examples, count in _causes(totals):
        first, scripts = examples[0], [example.script for example in examples if example.script]
        lethal |= first.fatal or first.kind == "hang"
        if first.cause == COMPILED_DIFFERS.cause:
            mismatch, suspects = first, scripts + suspects
        elif time.monotonic() > deadline:
            yield first, count
        elif shrunk := next(filter(None, (shrinker.shrink(e, deadline) for e in examples)), None):
            yield shrunk, count
        else:
            suspects += [] if first.fatal else scripts
            yield replace(first, message=first.message + _UNREPEATABLE), count
    audited = [(script, True) for script in suspects[:_AUDITED_GAMES]]
    if not lethal:  # random games would only run into the same hang or death
        audited += sample_scripts(spec, range(_AUDITED_GAMES), _AUDITED_ACTIONS)
    left = min(kept + max(deadline - time.monotonic(), 0), _MOST_AUDIT_SECONDS)
    if fault := find_divergence(worker, spec, audited, left) or mismatch:
        yield fault, None


def _save_replay(runner: Runner, number: int, fault: Fault, count: int | None) -> Finding:
    """Write the fault's replay file, and return the finding that names it."""
    spec, info, run, script = runner.spec, runner.info, runner.run, fault.script
    assert script
    if any(step.imagined for step in script.steps):
        fault = replace(fault, message=fault.message + _IMAGINED)
    packed = {name: v for name, v in (script.settings or {}).items() if name not in spec.settings}
    recording = Recording(
        game=str(spec.game) if is_bundled(spec.game) else info.name,
        bundled=is_bundled(spec.game),
        digest=info.digest,
        settings=info.changed | packed,
        kind=fault.kind,
        hang_seconds=spec.hang_seconds,
        script=replace(script, settings=None),
    )
    path = run.store.replay_file(run.id, f"{fault.kind}-{number}")
    recording.save(path)
    return fault.finding(count, str(path))
