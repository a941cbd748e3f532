"""`kibitz.check`: test a game's rules for the usual mistakes."""

import dataclasses
import os
import time
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from kibitz.backends.loading import GameSource
from kibitz.backends.loop.greenlets import seed_dice
from kibitz.formats.deals import read_deals
from kibitz.formats.replays import Script
from kibitz.game.errors import require_positive
from kibitz.game.findings import Finding
from kibitz.jobs.check import basics, keys, secrets
from kibitz.jobs.check.samples import Samples
from kibitz.jobs.playtest.plan import DEFAULTS
from kibitz.jobs.playtest.survey import find_secrets, survey
from kibitz.runs.sources import pack
from kibitz.runs.workers import WorkerLostError, started
from kibitz.simulate import faults
from kibitz.simulate.determinism import find_divergence, sample_scripts
from kibitz.simulate.playback import Follower
from kibitz.simulate.spec import (
    HANG_SECONDS,
    GameSpec,
    LoadedGame,
    checked_deals,
    host,
    info_of,
)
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
class CheckReport:
    """What `check` found, and how much it looked at."""

    game: str
    games: int
    states: int
    findings: list[Finding]

    def to_json(self) -> dict[str, Any]:
        """What `kibitz check --json` prints."""
        return dataclasses.asdict(self)


def check(
    game: GameSource,
    *,
    seed: int = 0,
    settings: Mapping[str, Any] | None = None,
    deals: str | os.PathLike[str] | None = None,
    max_actions: int | None = None,
    hang_seconds: float | None = None,
    interpreted: bool = False,
) -> CheckReport:
    """Play random games and test the rules against the contract. See `docs/check.md`."""
    require_positive(max_actions=max_actions, hang_seconds=hang_seconds)
    seconds, deal_list = hang_seconds or HANG_SECONDS, read_deals(deals)
    ticket = GameSpec.of(pack(game), settings, interpreted)
    with started(1) as (worker,):
        name = info_of(worker, ticket).name
        job = {"ticket": vars(ticket), "seed": seed, "seconds": seconds}
        job["max_actions"] = max_actions or DEFAULTS["max_actions"]
        job["file"] = os.fspath(deals) if deals else None
        try:
            result = worker.call(f"{__name__}:check_here", **job)
        except WorkerLostError as loss:
            return CheckReport(name, 0, 0, [faults.of_death(loss).finding()])
        findings = [Finding(**finding) for finding in result["findings"]]
        games, states = result["games"], result["states"]
        kinds = {finding.kind for finding in findings}
        if not {"hang", "global-random", "action-order"} & kinds:
            count = min(max(4, _AUDITED_STATES * games // max(states, 1)), 100)
            scripts = sample_scripts(range(seed, seed + count), _AUDITED_ACTIONS, deal_list)
            if fault := find_divergence(worker, ticket, scripts, seconds):
                findings.append(fault.finding())
        survey(worker, ticket, seconds)  # refuses a broken catalog()
        if "hang" not in kinds and (unfair := find_secrets(worker, ticket, seconds)):
            findings += unfair.findings()
    return CheckReport(name, games, states, sorted(findings, key=lambda f: f.severity))


def check_here(
    ticket: dict[str, Any], seed: int, file: str | None, seconds: float, max_actions: int
) -> dict[str, Any]:
    """In a worker: gather states and run every check on them."""
    deals = checked_deals(host(ticket), file)
    # The checks mix the states of several games, so those must have the same rule numbers.
    deals = [line for line in deals if line.settings == deals[0].settings]
    loaded = host(ticket).variant(deals[0].settings)
    samples, findings = Samples(loaded.game), list[Finding]()
    scripts = sample_scripts(range(seed, seed + _GAMES), max_actions, deals)
    deadline, games, drawing = time.monotonic() + _SECONDS, 0, list[Script]()
    with loaded.watching(seconds):
        for script, _ in scripts:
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
        for test in () if unsteady else _CHECKS:
            try:
                findings += filter(None, [test(samples)])
            except faults.FAILURES as error:
                # After a mistake, an error may only be its echo.
                if not any(finding.severity == "error" for finding in findings):
                    fault = faults.of_error(error, loaded)
                    samples.faults.setdefault(fault.cause, fault)
    findings += [fault.finding() for fault in samples.faults.values()]
    states = sum(map(len, samples.games))
    return {"findings": [vars(finding) for finding in findings], "games": games, "states": states}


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
