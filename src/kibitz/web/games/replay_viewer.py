"""A recorded game as the frames that `static/viewer.js` steps through."""

import json
from dataclasses import dataclass
from typing import Any, Self

from kibitz.backends.loading import GameSource
from kibitz.formats.replays import Recording, Script
from kibitz.game.data import replace
from kibitz.game.errors import InputError
from kibitz.jobs.play.human_game import verdict
from kibitz.jobs.play.replay import Move, Replay, rerun
from kibitz.jobs.reports.library import Library, Run
from kibitz.simulate.playback import Playback, follow_here
from kibitz.simulate.spec import GameSpec
from kibitz.web.games import pictures
from kibitz.web.games.game_list import GameList
from kibitz.web.games.parts import Data
from kibitz.web.games.pictures import MOST_FRAMES
from kibitz.web.views import deals, playtests

_LONGEST_HANG = 30.0
"""A replay file says how long a rule may take, but it may not hold a worker for ever."""


@dataclass(frozen=True)
class Reel:
    """A finding's replay or a deal's solution."""

    title: str
    recording: Recording
    finding: Data | None

    @classmethod
    def of(cls, library: Library, run: Run, key: str) -> Self:
        """The one at `findings/N` or `deals/N`."""
        part, number = key.split("/")
        if part == "deals":
            return cls(*deals.solution(library, run, int(number)), None)
        recording = library.recording(run, int(number))
        (item,) = playtests.items_of([run.summary["findings"][int(number)]])
        return cls(item.heading, recording, item.finding)

    def game(self, game_list: GameList) -> GameSource | None:
        """Its game, if that is on the shelf."""
        recording = self.recording
        if recording.bundled:
            return recording.game if recording.game in game_list.bundled else None
        named = game_list.titled(recording.game, recording.digest)
        return named or (
            None if self.finding else game_list.bundled_as(recording.game, recording.digest)
        )

    def film(self, game_list: GameList, advice: str) -> Data:
        """The game as today's rules play it. Without the rules, only the moves, and `advice`."""
        recording, game = self.recording, self.game(game_list)
        if game is None:
            return _bare(
                recording, f"Only the moves are shown, as {recording.game} is not loaded. {advice}"
            )
        seconds = min(recording.hang_seconds, _LONGEST_HANG)
        try:
            played = rerun(replace(recording, hang_seconds=seconds), game, follow_drawing)
        except InputError as error:
            return _bare(recording, f"Only the moves are shown, as the rules did not load. {error}")
        changed = "The rules have changed since this was recorded. This is how they play it now."
        notes = [changed if played.rules_changed else None, played.refused, played.afterwards]
        film = _film(played.start, played.actions, [note for note in notes if note])
        return film | {"ending": _ending(played, bool(self.finding))}


def follow_drawing(spec: GameSpec, script: Script, lenient: bool, hasty: bool) -> Playback:
    """In a worker: follow a script, with a scene after each step."""
    return follow_here(
        spec,
        script,
        lenient,
        hasty,
        lambda game, state, _, left: pictures.scene_text(game, state, left),
    )


def _bare(recording: Recording, note: str) -> Data:
    steps = recording.script.steps
    moves = [Move(step.seat, step.text or step.action, None, step.imagined) for step in steps]
    return _film(None, moves, [note])


def _film(start: str | None, moves: list[Move], notes: list[str]) -> Data:
    every: list[tuple[Data, str | None]] = [({"number": 0, "text": "Start"}, start)]
    for number, move in enumerate(moves, start=1):
        step = {"number": number, "seat": move.seat, "text": move.text, "imagined": move.imagined}
        every.append((step, move.shown))
    if len(every) > MOST_FRAMES:
        notes = [*notes, f"Of its {len(moves):,} moves, only the last {MOST_FRAMES:,} are shown."]
    frames = [step | json.loads(shown or "{}") for step, shown in every[-MOST_FRAMES:]]
    return {"frames": pictures.note_changes(frames), "notes": notes}


def _ending(played: Replay, was_error: bool) -> dict[str, Any]:
    if played.error:
        return {"error": True, "text": played.error.message, "detail": played.error.traceback}
    ending = "The recording ends here." if played.outcome is None else verdict(played.outcome, None)
    mended = was_error and played.rules_changed and played.fits
    return {"text": ending + " With today's rules, the error does not happen." * mended}
