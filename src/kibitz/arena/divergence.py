"""Finds out whether a script always gives the same game.

It is followed again and again in one process, once in a process whose sets have another order,
and, for a flat game, both compiled and interpreted.
"""

import contextlib
import dataclasses
import math
import time
from collections.abc import Iterable
from typing import Any

from kibitz.arena import faults
from kibitz.arena.faults import Fault
from kibitz.arena.following import Follower, follow
from kibitz.arena.hosting import Host, Ticket, host
from kibitz.arena.lockstep import Lockstep
from kibitz.arena.stray_chance import find_stray_chance
from kibitz.rules.pauses import PAUSES
from kibitz.rules.replays import Script, Step
from kibitz.rules.rng import Rng
from kibitz.rules.snapshots import first_difference, snapshot
from kibitz.rules.tracebacks import place_of
from kibitz.runs.pool import Worker, WorkerLostError, result_of, started
from kibitz.search.engine import engine_for

COMPILED_DIFFERS = Fault(
    "nondeterministic",
    "compiled differs",
    "The compiled and the interpreted rules disagree. The usual causes are a float stored in an "
    "int field, a number past 63 bits, and an array taken for a list: compiled, a slice is a "
    "view, `+` adds cell by cell, and `if array:` fails.",
)

_DIFFERS = "The same seed and actions gave two different games."
_MOST_STATES = 5000
"""How many states the reruns of a suspect script may add up to."""

_SAMPLE_SECONDS = 3.0
"""After the first, scripts that are under no suspicion get this long. Only slow rules need more."""

Transcript = dict[str, Any]


def transcribe(loaded: Host, script: Script) -> Transcript:
    """Follow a script, with a snapshot of every state and what it offered."""
    follower, game = Follower(loaded, script), loaded.game
    frames: list[dict[str, Any]] = []

    def note(state: Any) -> None:
        frames.append({"played": follower.bout.length, "state": snapshot(state)})
        if game.outcome(state) is None:
            frames[-1]["actions"] = [
                snapshot([*game.actions(state, s)]) for s in range(game.players)
            ]

    follower.on_state = note
    playback = follower.run()
    fault = playback.fault
    end = fault.cause if fault else playback.outcome
    frames.append({"played": follower.bout.length + 1, "the ending": end})
    steps = [vars(step) for step in playback.steps + faults.steps_of(follower.trail)]
    places = {name: place_of(getattr(game, name)) for name in ("setup", "actions", "apply")}
    hung = bool(fault and fault.kind == "hang")
    return {"frames": frames, "steps": steps, "places": places, "hung": hung}


def _compare(script: Script, first: Transcript, second: Transcript, advice: str) -> Fault | None:
    if first["hung"] or second["hung"]:
        return None
    for one, other in zip(first["frames"], second["frames"], strict=False):
        for part in ("state", "actions", "the ending"):
            ways = ("in one run", "in another")
            if difference := first_difference(one.get(part), other.get(part), part, ways):
                played = min(one["played"], other["played"], len(first["steps"]))
                steps = [Step(**step) for step in first["steps"][:played]]
                message = f"{_DIFFERS} After {played} actions, {difference}. {advice}"
                method = "actions" if part == "actions" else "apply" if played else "setup"
                where = None if part == "the ending" else first["places"][method]
                fault = Fault("nondeterministic", "two runs differ", message, where)
                return fault.shown_by(Script(script.seed, script.max_actions, steps, script.deal))
    return None


def _reruns(loaded: Host, script: Script, first: Transcript, suspect: bool) -> Fault | None:
    for _ in range(max(2, _MOST_STATES // len(first["frames"])) if suspect else 1):
        advice = "Take all chance from `rng`, and keep all that changes in the state."
        if PAUSES.count:  # a game written as a loop has no `rng`
            advice = "Take all chance from the global `random`, and start each game afresh."
        if fault := _compare(script, first, transcribe(loaded, script), advice):
            if where := find_stray_chance(Follower(loaded, script).run):
                message = fault.message.replace(advice, "Use `rng` here, not the global `random`.")
                return dataclasses.replace(fault, message=message, where=where)
            return fault
    return None


def _both_ways(loaded: Host, script: Script) -> Fault | None:
    engine = engine_for(loaded.game)
    if not engine.compiled:
        return None
    lockstep, follower = Lockstep(loaded.game, engine), Follower(loaded, script)
    found = [(0, difference)] if (difference := lockstep.at_start(Rng(script.seed))) else []

    def compare(state: Any) -> None:
        if not found and (difference := lockstep.at(state, follower.bout.chance)):
            found.append((follower.bout.length, difference))

    follower.on_state = compare
    steps = follower.run().steps + faults.steps_of(follower.trail)
    for played, (method, text) in found:
        return dataclasses.replace(
            COMPILED_DIFFERS,
            message=COMPILED_DIFFERS.message.replace(". ", f". {text} ", 1),
            where=place_of(getattr(loaded.game, method)),
            script=Script(script.seed, script.max_actions, steps[:played], script.deal),
        )
    return None


def audit_here(
    ticket: dict[str, Any], script: dict[str, Any], seconds: float, suspect: bool | None
) -> dict[str, Any]:
    """In a worker: a script's transcript and, unless `suspect` is None, any fault found here."""
    loaded, followed = host(ticket), Script.from_json(script)
    if suspect is not None:
        engine_for(loaded.game)  # compiling is not to be timed
    with loaded.watching(seconds):
        transcript, fault = transcribe(loaded, followed), None
        if suspect is not None and not transcript["hung"]:
            fault = _reruns(loaded, followed, transcript, suspect) or _both_ways(loaded, followed)
    return {"transcript": transcript, "fault": fault and fault.to_json()}


def find_divergence(
    worker: Worker, ticket: Ticket, scripts: Iterable[tuple[Script, bool]], hang_seconds: float
) -> Fault | None:
    """The first way in which a script fails to repeat. One marked as a suspect is tried harder."""
    advice = (
        "A set's order differs between processes: sort it, or use a list or a dict. "
        "Otherwise, look for something that one game leaves changed for the next."
    )
    with started(1, hash_seed=1) as (stranger,), contextlib.suppress(WorkerLostError):
        deadline = math.inf
        for script, suspect in scripts:
            if not suspect and time.monotonic() > deadline:
                break
            job = {"ticket": vars(ticket), "script": script.to_json(), "seconds": hang_seconds}
            elsewhere = stranger.submit(f"{__name__}:audit_here", **job, suspect=None)
            here = worker.call(f"{__name__}:audit_here", **job, suspect=suspect)
            deadline = min(deadline, time.monotonic() + _SAMPLE_SECONDS)
            if here["transcript"]["hung"]:
                return None
            fault = here["fault"] and Fault.from_json(here["fault"])
            transcripts = here["transcript"], result_of(elsewhere)["transcript"]
            if fault := fault or _compare(script, *transcripts, advice):
                return _with_texts(worker, ticket, fault, hang_seconds)
    return None


def _with_texts(worker: Worker, ticket: Ticket, fault: Fault, hang_seconds: float) -> Fault:
    assert fault.script
    steps = follow(worker, ticket, fault.script, hang_seconds).steps
    whole = steps + fault.script.steps[len(steps) :]
    return fault.shown_by(dataclasses.replace(fault.script, steps=whole))


def sample_scripts(seeds: range, max_actions: int, deals: list[Any]) -> list[tuple[Script, bool]]:
    """Random games to audit when nothing is under suspicion."""
    return [
        (Script(seed, max_actions, deal=deals[seed % len(deals)], play_on=seed), False)
        for seed in seeds
    ]
