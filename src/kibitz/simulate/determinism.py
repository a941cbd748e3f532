"""Finds out whether a script always gives the same game.

It is followed again and again in one process, once in a process whose sets have another order,
and, for a flat game, both compiled and interpreted.
"""

import contextlib
import re
import time
from collections.abc import Iterable
from typing import Any

from kibitz.backends.kernels import kernels_for
from kibitz.formats.deals import read_deals
from kibitz.formats.replays import Script, Step
from kibitz.game.data import Model, replace
from kibitz.game.rng import Rng
from kibitz.game.snapshots import first_difference, snapshot
from kibitz.game.tracebacks import place_of
from kibitz.runs.calls import call_of
from kibitz.runs.workers import Worker, WorkerLostError, result_of, started
from kibitz.simulate import faults
from kibitz.simulate.faults import COMPILED_DIFFERS, Fault
from kibitz.simulate.lockstep import Lockstep
from kibitz.simulate.playback import Follower, follow
from kibitz.simulate.simulator import script_of
from kibitz.simulate.spec import GameSpec, LoadedGame, load
from kibitz.simulate.stray_chance import find_stray_chance

_DIFFERS = "The same seed and actions gave two different games."
_UUID = re.compile(r"[0-9a-f]{8}-?[0-9a-f]{4}-?4[0-9a-f]{3}-?[89ab][0-9a-f]{3}-?[0-9a-f]{12}")
_MOST_STATES = 5000
"""How many states the reruns of a suspect script may add up to."""

_SECONDS = 3.0
"""For all scripts together, unless the caller has less time. Only slow rules need so long."""
_PASSES = 5
"""A script is transcribed at least twice, and what that gives takes as long again to compare."""


class Frame(Model, frozen=True):
    """A moment of a game, after so many actions."""

    played: int
    parts: dict[str, Any]
    """Snapshots of the state, the actions on offer and the ending, as far as there are any."""


class Transcript(Model, frozen=True):
    """A script, as one process played it."""

    frames: list[Frame]
    last: Frame
    steps: list[Step]
    places: dict[str, str | None]
    """Where the rules' methods are."""
    hung: bool


def transcribe(loaded: LoadedGame, script: Script, seconds: float) -> Transcript:
    """Follow a script, with a snapshot of each state until `seconds` have gone, and of the last."""
    follower, game = Follower(loaded, script), loaded.game
    frames, skipped, deadline = list[Frame](), list[Any](), time.process_time() + seconds

    def note(state: Any) -> None:
        if frames and time.process_time() > deadline:
            skipped[:] = [state]
            return
        parts = {"state": _without_uuids(snapshot(state))}
        frames.append(Frame(follower.episode.length, parts))
        if game.outcome(state) is None:
            parts["actions"] = [snapshot([*game.actions(state, s)]) for s in range(game.players)]

    follower.on_state = note
    playback = follower.run()
    fault, steps = playback.fault, playback.steps + faults.steps_of(follower.trail)
    last = Frame(
        follower.episode.length, {"the ending": fault.cause if fault else playback.outcome}
    )
    if skipped and (not fault or fault.kind == "endless"):
        last.parts["state"] = _without_uuids(snapshot(skipped[0]))
    elif not fault or fault.kind == "endless":
        last.parts["state"] = frames[-1].parts["state"]
    places = {name: place_of(getattr(game, name)) for name in ("setup", "actions", "apply")}
    return Transcript(frames, last, steps, places, bool(fault and fault.kind == "hang"))


def _without_uuids(data: Any) -> Any:
    """A UUID is new in each game and only names things. One that bears on play shows elsewhere."""
    if isinstance(data, list):
        return [*map(_without_uuids, data)]
    if isinstance(data, dict) and data.get(".__class__") != "UUID":
        return {step: _without_uuids(part) for step, part in data.items()}
    is_uuid = isinstance(data, dict) or (isinstance(data, str) and _UUID.fullmatch(data))
    return "(a UUID)" if is_uuid else data


def _compare(script: Script, first: Transcript, second: Transcript, advice: str) -> Fault | None:
    if first.hung or second.hung:
        return None
    frames = zip(first.frames, second.frames, strict=False)
    for one, other in (*frames, (first.last, second.last)):
        for part in ("the ending", "state", "actions"):
            ways = ("in one run", "in another")
            if difference := first_difference(
                one.parts.get(part), other.parts.get(part), part, ways
            ):
                played = min(one.played, other.played, len(first.steps))
                message = f"{_DIFFERS} After {played} actions, {difference}. {advice}"
                method = "actions" if part == "actions" else "apply" if played else "setup"
                where = None if part == "the ending" else first.places[method]
                fault = Fault("nondeterministic", "two runs differ", message, where)
                return fault.shown_by(_only(script, first.steps[:played]))
    return None


def _only(script: Script, steps: list[Step]) -> Script:
    return replace(script, steps=steps, play_on=None, repeat=0, chance=None)


def _reruns(
    loaded: LoadedGame, script: Script, first: Transcript, suspect: bool, seconds: float
) -> Fault | None:
    deadline = time.process_time() + _PASSES * seconds
    for _ in range(max(2, _MOST_STATES // (len(first.frames) + 1)) if suspect else 1):
        advice = loaded.backend.chance_advice
        if fault := _compare(script, first, transcribe(loaded, script, seconds), advice):
            if where := find_stray_chance(lambda: Follower(loaded, script).run()):
                message = fault.message.replace(advice, "Use `rng` here, not the global `random`.")
                return replace(fault, message=message, where=where)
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
        return replace(
            COMPILED_DIFFERS,
            message=COMPILED_DIFFERS.message.replace(". ", f". {text} ", 1),
            where=place_of(getattr(loaded.game, method)),
            script=_only(script, steps[:played]),
        )
    return None


def transcribe_here(spec: GameSpec, script: Script, seconds: float) -> Transcript:
    """In a worker: `transcribe`."""
    with (loaded := load(spec).variant(script.settings)).watching():
        return transcribe(loaded, script, seconds)


def audit_here(
    spec: GameSpec, script: Script, seconds: float, suspect: bool
) -> tuple[Transcript, Fault | None]:
    """In a worker: a script's transcript, and any fault that this process alone can find."""
    loaded = load(spec).variant(script.settings)
    kernels_for(loaded.game)  # compiling is not to be timed
    if (transcript := transcribe_here(spec, script, seconds)).hung:
        return transcript, None
    with loaded.watching():
        fault = _reruns(loaded, script, transcript, suspect, seconds)
        return transcript, fault or _both_ways(loaded, script)


def find_divergence(
    worker: Worker,
    spec: GameSpec,
    scripts: Iterable[tuple[Script, bool]],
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
            elsewhere = stranger.send(
                call := call_of(transcribe_here, spec, script, seconds / _PASSES)
            )
            here, fault = worker.call(audit_here, spec, script, seconds / _PASSES, suspect)
            if here.hung:
                return None
            if fault := fault or _compare(script, here, call.result(result_of(elsewhere)), advice):
                assert fault.script
                steps = follow(worker, spec, fault.script).steps  # these have their texts
                whole = steps + fault.script.steps[len(steps) :]
                return fault.shown_by(replace(fault.script, steps=whole))
    return None


def sample_scripts(spec: GameSpec, seeds: range, most_actions: int) -> list[tuple[Script, bool]]:
    """Random games to audit when nothing is under suspicion."""
    spec, deals = (
        replace(spec, max_actions=min(spec.max_actions, most_actions)),
        read_deals(spec.deals),
    )
    return [(replace(script_of(spec, deals, 0, seed, []), play_on=seed), False) for seed in seeds]
