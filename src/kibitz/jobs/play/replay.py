"""`kibitz.replay`: run a recorded game again."""

from dataclasses import dataclass
from pathlib import Path

from kibitz.backends.loading import GameSource, named_game
from kibitz.formats.replays import Recording
from kibitz.game.data import Result, replace
from kibitz.game.errors import require_positive
from kibitz.game.findings import Finding
from kibitz.runs.workers import started
from kibitz.simulate import combos
from kibitz.simulate.determinism import find_divergence
from kibitz.simulate.faults import COMBO, UNENDED
from kibitz.simulate.options import File
from kibitz.simulate.playback import Following, Playback, follow, follow_showing
from kibitz.simulate.spec import GameSpec, info_of

NO_TEST = (
    "So this replay cannot show whether the error is fixed. Run a playtest: if that finds the "
    "error, keep its new replay, and if not, delete this one."
)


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
class Replay(Result):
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
    """Why today's rules cannot play the game as it was recorded, if they cannot."""
    fits: bool
    """False if it is `refused`, so that it cannot show whether its error is fixed."""

    def assert_fixed(self) -> None:
        """Fail a test if the error is still there, or the replay no longer reaches its place."""
        __tracebackhide__ = True  # pytest then shows the user's line
        if self.error:
            moves = "".join(f"  seat {move.seat}: {move.text}\n" for move in self.actions[-20:])
            detail = self.error.traceback or self.error.message
            raise AssertionError(f"{self.error.kind} after these actions:\n{moves}{detail}")
        if not self.fits:
            raise AssertionError(f"{self.refused} {NO_TEST}")


def replay(
    file: File,
    *,
    game: GameSource | None = None,
    max_actions: int | None = None,
    hang_seconds: float | None = None,
) -> Replay:
    """Run a replay file again, in a worker process. Any game but a bundled one must be given."""
    require_positive(max_actions=max_actions, hang_seconds=hang_seconds)
    recording = Recording.load(Path(file))
    script = replace(recording.script, max_actions=max_actions or recording.script.max_actions)
    seconds = hang_seconds or recording.hang_seconds
    recording = replace(recording, script=script, hang_seconds=seconds)
    return rerun(recording, named_game(game, recording.game, recording.bundled, f"{file} records"))


def rerun(recording: Recording, game: GameSource, how: Following = follow_showing) -> Replay:
    """Play a recording in a worker. `how` says what is noted of each state."""
    script = recording.script
    options = {"settings": recording.settings, "hang_seconds": recording.hang_seconds}
    spec = GameSpec.of(game, options)
    with started(1) as (worker,):
        changed, diverged = info_of(worker, spec).digest != recording.digest, None
        if recording.kind == "nondeterministic":  # first, since a process's first game may differ
            diverged = find_divergence(worker, spec, [(script, True)])
        is_combo = recording.kind == COMBO
        playback = follow(worker, spec, replace(script, repeat=0) if is_combo else script, how)
        if is_combo and script.repeat and not playback.fault:
            playback.fault = worker.call(combos.retest, spec, script)
    fault = diverged or playback.fault
    if fault and fault.kind == "slow" and recording.kind != "slow":  # a long game is no error
        fault = None
    refused = None if fault else _refusal(recording, playback)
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
        refused=refused,
        fits=not refused,
    )


def _moves(playback: Playback) -> list[Move]:
    moves, imagined = [], False
    for played, step in enumerate(playback.steps, start=1):
        imagined |= step.imagined
        text = "(redeals what it cannot see)" if step.redeal else step.text
        moves.append(Move(step.seat, text, playback.views.get(played), imagined))
    return moves


def _refusal(recording: Recording, playback: Playback) -> str | None:
    """Why a playback without an error never came to the place of the recorded one."""
    script, played = recording.script, len(playback.steps)
    if recording.kind in UNENDED and playback.outcome is not None:
        return None
    if played < len(script.steps):
        step = script.steps[played]
        name = step.text or step.action
        return f"Action {played + 1}, '{name}' by seat {step.seat}, is not allowed now."
    if script.chance not in (None, playback.chance):
        return "The rules now draw their chance in another way, which gives a different game."
    return None
