"""Finds out whether a script always gives the same game.

It is followed again and again in one process, once in a process whose sets have another order,
and, for a flat game, both compiled and interpreted.
"""

import contextlib
import dataclasses
import re
import time
from collections.abc import Iterable
from typing import Any

from kibitz.backends.kernels import kernels_for
from kibitz.formats.deals import DealLine
from kibitz.formats.replays import Script, Step
from kibitz.game.pauses import PAUSES
from kibitz.game.rng import Rng
from kibitz.game.snapshots import first_difference, snapshot
from kibitz.game.tracebacks import place_of
from kibitz.runs.workers import Worker, WorkerLostError, result_of, started
from kibitz.simulate import faults
from kibitz.simulate.faults import Fault
from kibitz.simulate.lockstep import Lockstep
from kibitz.simulate.playback import Follower, follow
from kibitz.simulate.spec import GameSpec, LoadedGame, host
from kibitz.simulate.stray_chance import find_stray_chance

COMPILED_DIFFERS = Fault(
    "nondeterministic",
    "compiled differs",
    "The compiled and the interpreted rules disagree. The usual causes are a float stored in an "
    "int field, a number past 63 bits, and an array taken for a list: compiled, a slice is a "
    "view, `+` adds cell by cell, and `if array:` fails.",
)

_DIFFERS = "The same seed and actions gave two different games."
_UUID = re.compile(r"[0-9a-f]{8}-?[0-9a-f]{4}-?4[0-9a-f]{3}-?[89ab][0-9a-f]{3}-?[0-9a-f]{12}")
_MOST_STATES = 5000
"""How many states the reruns of a suspect script may add up to."""

_SECONDS = 3.0
"""For all scripts together, unless the caller has less time. Only slow rules need so long."""
_PASSES = 5
"""A script is transcribed at least twice, and what that gives takes as long again to compare."""

Transcript = dict[str, Any]


def transcribe(loaded: LoadedGame, script: Script, seconds: float) -> Transcript:
    """Follow a script, with a snapshot of each state until `seconds` have gone, and of the last."""
    follower, game = Follower(loaded, script), loaded.game
    frames: list[dict[str, Any]] = []
    skipped: list[Any] = []
    deadline = time.process_time() + seconds

    def note(state: Any) -> None:
        if frames and time.process_time() > deadline:
            skipped[:] = [state]
            return
        frames.append({"played": follower.episode.length, "state": _without_uuids(snapshot(state))})
        if game.outcome(state) is None:
            frames[-1]["actions"] = [
                snapshot([*game.actions(state, s)]) for s in range(game.players)
            ]

    follower.on_state = note
    playback = follower.run()
    fault = playback.fault
    last: dict[str, Any] = {"played": follower.episode.length}
    last["the ending"] = fault.cause if fault else playback.outcome
    if not fault or fault.kind == "endless":
        last["state"] = _without_uuids(snapshot(skipped[0])) if skipped else frames[-1]["state"]
    steps = [vars(step) for step in playback.steps + faults.steps_of(follower.trail)]
    places = {name: place_of(getattr(game, name)) for name in ("setup", "actions", "apply")}
    hung = bool(fault and fault.kind == "hang")
    return {"frames": frames, "last": last, "steps": steps, "places": places, "hung": hung}


def _without_uuids(data: Any) -> Any:
    """A UUID is new in each game and only names things. One that bears on play shows elsewhere."""
    if isinstance(data, list):
        return [*map(_without_uuids, data)]
    if isinstance(data, dict) and data.get(".__class__") != "UUID":
        return {step: _without_uuids(part) for step, part in data.items()}
    is_uuid = isinstance(data, dict) or (isinstance(data, str) and _UUID.fullmatch(data))
    return "(a UUID)" if is_uuid else data


def _compare(script: Script, first: Transcript, second: Transcript, advice: str) -> Fault | None:
    if first["hung"] or second["hung"]:
        return None
    frames = zip(first["frames"], second["frames"], strict=False)
    for one, other in (*frames, (first["last"], second["last"])):
        for part in ("the ending", "state", "actions"):
            ways = ("in one run", "in another")
            if difference := first_difference(one.get(part), other.get(part), part, ways):
                played = min(one["played"], other["played"], len(first["steps"]))
                steps = [Step(**step) for step in first["steps"][:played]]
                message = f"{_DIFFERS} After {played} actions, {difference}. {advice}"
                method = "actions" if part == "actions" else "apply" if played else "setup"
                where = None if part == "the ending" else first["places"][method]
                fault = Fault("nondeterministic", "two runs differ", message, where)
                return fault.shown_by(_only(script, steps))
    return None


def _only(script: Script, steps: list[Step]) -> Script:
    return dataclasses.replace(script, steps=steps, play_on=None, repeat=0, chance=None)


def _reruns(
    loaded: LoadedGame, script: Script, first: Transcript, suspect: bool, seconds: float
) -> Fault | None:
    deadline = time.process_time() + _PASSES * seconds
    for _ in range(max(2, _MOST_STATES // (len(first["frames"]) + 1)) if suspect else 1):
        advice = "Take all chance from `rng`, and keep all that changes in the state."
        if PAUSES.count:  # a game written as a loop has no `rng`
            advice = "Take all chance from the global `random`, and start each game afresh."
        if fault := _compare(script, first, transcribe(loaded, script, seconds), advice):
            if where := find_stray_chance(lambda: Follower(loaded, script).run()):
                message = fault.message.replace(advice, "Use `rng` here, not the global `random`.")
                return dataclasses.replace(fault, message=message, where=where)
            return fault
        if time.process_time() > deadline:
            break
    return None


def _both_ways(loaded: LoadedGame, script: Script) -> Fault | None:
    engine = kernels_for(loaded.game)
    if not engine.compiled:
        return None
    lockstep, follower = Lockstep(loaded.game, engine), Follower(loaded, script)
    found = [(0, difference)] if (difference := lockstep.at_start(Rng(script.seed))) else []

    def compare(state: Any) -> None:
        if not found and (difference := lockstep.at(state, follower.episode.chance)):
            found.append((follower.episode.length, difference))

    follower.on_state = compare
    steps = follower.run().steps + faults.steps_of(follower.trail)
    for played, (method, text) in found:
        return dataclasses.replace(
            COMPILED_DIFFERS,
            message=COMPILED_DIFFERS.message.replace(". ", f". {text} ", 1),
            where=place_of(getattr(loaded.game, method)),
            script=_only(script, steps[:played]),
        )
    return None


def audit_here(
    ticket: dict[str, Any],
    script: dict[str, Any],
    hang_seconds: float,
    seconds: float,
    suspect: bool | None,
) -> dict[str, Any]:
    """In a worker: a script's transcript and, unless `suspect` is None, any fault found here."""
    followed = Script.from_json(script)
    loaded = host(ticket).variant(followed.settings)
    if suspect is not None:
        kernels_for(loaded.game)  # compiling is not to be timed
    with loaded.watching(hang_seconds):
        transcript, fault = transcribe(loaded, followed, seconds), None
        if suspect is not None and not transcript["hung"]:
            fault = _reruns(loaded, followed, transcript, suspect, seconds)
            fault = fault or _both_ways(loaded, followed)
    return {"transcript": transcript, "fault": fault and fault.to_json()}


def find_divergence(
    worker: Worker,
    ticket: GameSpec,
    scripts: Iterable[tuple[Script, bool]],
    hang_seconds: float,
    seconds: float = _SECONDS,
) -> Fault | None:
    """The first way in which a script fails to repeat. One marked as a suspect is tried harder."""
    advice = (
        "A set's order differs between processes: sort it, or use a list or a dict. "
        "Otherwise, look for something that one game leaves changed for the next."
    )
    with started(1, hash_seed=1) as (stranger,), contextlib.suppress(WorkerLostError):
        deadline = time.monotonic() + seconds
        for number, (script, suspect) in enumerate(scripts):
            if number and time.monotonic() > deadline + seconds * suspect:
                break
            job: dict[str, Any] = {"ticket": vars(ticket), "script": script.to_json()}
            job |= {"hang_seconds": hang_seconds, "seconds": seconds / _PASSES}
            elsewhere = stranger.submit(f"{__name__}:audit_here", **job, suspect=None)
            here = worker.call(f"{__name__}:audit_here", **job, suspect=suspect)
            if here["transcript"]["hung"]:
                return None
            fault = here["fault"] and Fault.from_json(here["fault"])
            transcripts = here["transcript"], result_of(elsewhere)["transcript"]
            if fault := fault or _compare(script, *transcripts, advice):
                return _with_texts(worker, ticket, fault, hang_seconds)
    return None


def _with_texts(worker: Worker, ticket: GameSpec, fault: Fault, hang_seconds: float) -> Fault:
    assert fault.script
    steps = follow(worker, ticket, fault.script, hang_seconds).steps
    whole = steps + fault.script.steps[len(steps) :]
    return fault.shown_by(dataclasses.replace(fault.script, steps=whole))


def sample_scripts(
    seeds: range, max_actions: int, deals: list[DealLine]
) -> list[tuple[Script, bool]]:
    """Random games to audit when nothing is under suspicion."""
    lines = [deals[seed % len(deals)] for seed in seeds]
    return [
        (Script(seed, max_actions, [], line.deal, seed, settings=line.settings or None), False)
        for seed, line in zip(seeds, lines, strict=True)
    ]
