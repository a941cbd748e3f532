"""`kibitz.replay`: run a recorded game again."""

import dataclasses
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from kibitz.arena.divergence import find_divergence
from kibitz.arena.following import Playback, follow
from kibitz.arena.hosting import Ticket, profile_of
from kibitz.loading.games import GameSource, named_game
from kibitz.loading.parcels import pack
from kibitz.rules.findings import Finding
from kibitz.rules.replays import Recording
from kibitz.runs.pool import started


@dataclass(frozen=True)
class Move:
    """One step of a replay."""

    seat: int
    text: str
    shown: str | None
    """What `show` gave for that seat afterwards."""
    imagined: bool
    """It comes from a bot's look-ahead, with secrets and chance of the bot's own drawing."""


@dataclass(frozen=True)
class Replay:
    """A recorded game, as today's rules play it."""

    start: str | None
    """What `show` gave for seat 0 at the start."""
    actions: list[Move]
    afterwards: str | None
    """How play went on after the recorded actions, if it did."""
    outcome: list[float] | None
    error: Finding | None
    rules_changed: bool
    refused: str | None
    """Which recorded action the rules no longer allow, if any."""
    fits: bool
    """False if the rules turned away from the recording before its last action."""

    def assert_fixed(self) -> None:
        """Fail a test if the error is still there, or the replay no longer reaches its place."""
        __tracebackhide__ = True  # pytest then shows the user's line
        if self.error:
            moves = "".join(f"  seat {move.seat}: {move.text}\n" for move in self.actions[-20:])
            detail = self.error.traceback or self.error.message
            raise AssertionError(f"{self.error.kind} after these actions:\n{moves}{detail}")
        if not self.fits:
            raise AssertionError(f"{self.refused} The replay no longer tests anything.")

    def to_json(self) -> dict[str, Any]:
        """What `kibitz replay --json` prints."""
        return dataclasses.asdict(self)


def replay(file: str | os.PathLike[str], *, game: GameSource | None = None) -> Replay:
    """Run a replay file again, in a worker process. Any game but a bundled one must be given."""
    recording = Recording.load(Path(file))
    return rerun(recording, named_game(game, recording.game, recording.bundled, f"{file} records"))


def rerun(recording: Recording, game: GameSource, viewer: str | None = None) -> Replay:
    """`viewer` names a function that takes the place of `show`, as `follow` describes."""
    ticket = Ticket(pack(game), recording.settings)
    script, seconds = recording.script, recording.hang_seconds
    with started(1) as (worker,):
        changed = profile_of(worker, ticket).digest != recording.digest
        diverged = None
        if recording.kind == "nondeterministic":  # first, since a process's first game may differ
            diverged = find_divergence(worker, ticket, [(script, True)], seconds)
        playback = follow(worker, ticket, script, seconds, views=True, viewer=viewer)
    fault, played = diverged or playback.fault, len(playback.steps)
    cut_off = not fault and played < len(script.steps)
    afterwards = None
    if script.repeat:
        afterwards = f"The last {script.repeat} of these actions are then played again and again."
    elif script.play_on is not None:
        afterwards = "The seats then play on at random."
    return Replay(
        start=playback.views.get(0),
        actions=_moves(playback),
        afterwards=afterwards,
        outcome=playback.outcome,
        error=fault.finding() if fault else None,
        rules_changed=changed,
        refused=_refusal(recording, played) if cut_off else None,
        fits=not cut_off or played == len(script.steps) - 1 or recording.kind == "endless",
    )


def _moves(playback: Playback) -> list[Move]:
    moves, imagined = [], False
    for played, step in enumerate(playback.steps, start=1):
        imagined |= step.imagined
        text = "(redeals what it cannot see)" if step.redeal else step.text
        moves.append(Move(step.seat, text, playback.views.get(played), imagined))
    return moves


def _refusal(recording: Recording, index: int) -> str:
    step = recording.script.steps[index]
    name = step.text or step.action
    return f"Action {index + 1}, '{name}' by seat {step.seat}, is not allowed now."
