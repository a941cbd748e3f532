"""`kibitz.check`: test a game's rules for the usual mistakes."""

import time
from dataclasses import dataclass
from functools import partial
from typing import Unpack

from kibitz.backends.loading import GameSource
from kibitz.backends.loop.greenlets import seed_dice
from kibitz.formats.replays import Script
from kibitz.game.data import Result, replace
from kibitz.game.findings import Finding
from kibitz.jobs.check import basics, keys, secrets
from kibitz.jobs.check.samples import Samples
from kibitz.runs.workers import WorkerLostError, started
from kibitz.simulate import faults
from kibitz.simulate.determinism import find_divergence, sample_scripts
from kibitz.simulate.options import PlayOptions, with_options
from kibitz.simulate.playback import Follower
from kibitz.simulate.secrets import find_secrets
from kibitz.simulate.simulator import script_of
from kibitz.simulate.spec import GameSpec, LoadedGame, info_of, load
from kibitz.simulate.stray_chance import chance_changes, find_stray_chance, global_chance

_GAMES, _MOST_STATES, _SECONDS = 300, 20_000, 3.0
_TRACED_GAMES = 5
_AUDITED_STATES, _AUDITED_ACTIONS = 1500, 500

_CHECKS = (
    basics.readers_only_read,
    basics.actions_are_values,
    basics.actions_are_stable,
    basics.texts_are_unique,
    basics.copies_are_separate,
    basics.state_holds_no_rng,
    keys.key_is_exact,
    secrets.redeal_keeps_the_view,
    secrets.redeal_draws_afresh,
    secrets.redeal_hides_the_rest,
    secrets.redeal_hides_what_play_adds,
)


@dataclass(frozen=True)
class CheckReport(Result):
    """What `check` found, and how much it looked at."""

    game: str
    games: int
    states: int
    findings: list[Finding]


@with_options
def check(
    game: GameSource,
    *,
    seed: int = 0,
    **shared: Unpack[PlayOptions],
) -> CheckReport:
    """Play random games and test the rules against the contract. See `docs/check.md`."""
    spec = GameSpec.of(game, shared)
    with started(1) as (worker,):
        name = info_of(worker, spec).name
        try:
            report = worker.call(check_here, spec, seed)
        except WorkerLostError as loss:
            return CheckReport(name, 0, 0, [faults.of_death(loss).finding()])
        findings, kinds = report.findings, {finding.kind for finding in report.findings}
        if not {"hang", "global-random", "action-order"} & kinds:
            count = min(max(4, _AUDITED_STATES * report.games // max(report.states, 1)), 100)
            scripts = sample_scripts(spec, range(seed, seed + count), _AUDITED_ACTIONS)
            if fault := find_divergence(worker, spec, scripts):
                findings.append(fault.finding())
        if "hang" not in kinds and (unfair := find_secrets(worker, spec)):
            findings += unfair.findings()
    findings.sort(key=lambda finding: finding.severity)
    return report


def check_here(spec: GameSpec, seed: int) -> CheckReport:
    """In a worker: gather states and run every check on them."""
    load(spec).check_deals()
    load(spec).catalog()
    # The checks mix the states of several games, so those must have the same rule numbers.
    deals = [line for line in load(spec).deals if line.settings == load(spec).deals[0].settings]
    loaded, seeds = load(spec).variant(deals[0].settings), range(seed, seed + _GAMES)
    samples, findings = Samples(loaded.game), list[Finding]()
    scripts = [replace(script_of(spec, deals, 0, each, []), play_on=each) for each in seeds]
    deadline, games, drawing = time.monotonic() + _SECONDS, 0, list[Script]()
    with loaded.watching():
        for script in scripts:
            seed_dice(games)
            chance_before = global_chance()
            samples.play(loaded, script)
            games += 1
            drawing += [script] * (global_chance() != chance_before)
            if time.monotonic() > deadline or sum(map(len, samples.games)) > _MOST_STATES:
                break
        findings += _global_random(loaded, drawing[:_TRACED_GAMES])
        unsteady = basics.engine_actions_are_values(samples)
        unsteady = unsteady or basics.engine_repeats_itself(samples)
        findings += filter(None, [unsteady])
        # The checks play a move twice, so they would blame a copy for what chance did.
        for test in () if findings else _CHECKS:
            try:
                findings += filter(None, [test(samples)])
            except faults.FAILURES as error:
                # After a mistake, an error may only be its echo.
                if not any(finding.severity == "error" for finding in findings):
                    fault = faults.of_error(error, loaded)
                    samples.faults.setdefault(fault.cause, fault)
    findings += [fault.finding() for fault in samples.faults.values()]
    states = sum(map(len, samples.games))
    return CheckReport(loaded.backend.title, games, states, findings)


def _global_random(loaded: LoadedGame, scripts: list[Script]) -> list[Finding]:
    """`scripts` are games that changed a global generator, which is fine if they seed it first."""

    def finding(where: str, problem: str) -> list[Finding]:
        message = f"{problem} Use the `rng` that Kibitz passes in: it has the same methods."
        return [Finding(kind="global-random", severity="error", message=message, where=where)]

    def play(script: Script) -> None:
        Follower(loaded, script).run()

    for script in scripts:
        if where := find_stray_chance(partial(play, script)):
            return finding(
                where,
                "This line draws from a global random generator, so a game cannot be played again.",
            )
    firsts = [chance_changes(partial(play, script), 1)[:1] for script in scripts]
    if len(firsts) == _TRACED_GAMES and firsts[0] and firsts.count(firsts[0]) == len(firsts):
        return finding(firsts[0][0][0], "This line gives every game the same random numbers.")
    return []
