"""In a worker: the game that one browser tab is playing."""

import contextlib
import secrets
from typing import Any

from kibitz.formats.deals import read_deals
from kibitz.game.contract import WAIT, defines
from kibitz.game.errors import InputError
from kibitz.jobs.play.human_game import HumanGame, verdict
from kibitz.simulate.spec import GameSpec, LoadedGame, load
from kibitz.web.games import pictures
from kibitz.web.games.bots import guarded, listed
from kibitz.web.games.parts import Data


class _Play:
    """Until the game is over, the person is sent only what their seat may know."""

    def __init__(self, loaded: LoadedGame, play: HumanGame, seed: int) -> None:
        self._loaded, self._play, self._seed = loaded, play, seed
        self._game, self._table, self._person = loaded.game, play, play.person
        self._frames: list[Data] = []
        self._choices = 0

    def begin(self, deal: Any) -> Data:
        with self._guard():
            self._table.deal(deal)
            return self._report([self._record({"text": "Start"}, "Start")])

    def step(self, turn: int, move: int | None) -> Data:
        """Take the person's move, or have a bot make one."""
        with self._guard():
            seat = self._play.chooser()
            options = [] if seat is None else self._table.options(seat)
            fits = move in range(len(options)) if self._is_persons(seat) else move is None
            if seat is None or turn != self._choices or not fits:
                raise InputError("that move is not allowed now. Start a new game.")
            self._choices += 1
            frames = []
            for played in self._play.step(move, explain=True):
                reasons = played.thought.to_json() if played.thought else {}
                reasons.pop("shown", None)
                step = {"seat": played.seat, "text": played.text, "reasons": reasons or None}
                frames.append(self._record(step, played.heard))
            return self._report(frames)

    def _is_persons(self, seat: int | None) -> bool:
        """A person who can only wait is not asked."""
        return seat is not None and seat == self._person and self._table.options(seat) != [WAIT]

    def _guard(self) -> contextlib.AbstractContextManager[None]:
        return guarded(self._loaded, [*self._play.bots.values()], self._play.where)

    def _record(self, step: Data, heard: str) -> Data:
        """Keep a whole frame, and return the part of it that may be sent now."""
        frame: Data = (
            step | {"number": len(self._frames)} | pictures.scene(self._game, self._table.state)
        )
        self._frames.append(frame)
        if self._person is None:
            return pictures.note_changes(self._frames[-2:])[-1]
        own = frame["pictures"][frame["seen"][self._person + 1]]
        reasons = None if defines(self._game, "redeal") else step.get("reasons")
        return step | {
            "number": frame["number"],
            "text": heard,
            "reasons": reasons,
            "pictures": [own],
        }

    def _report(self, frames: list[Data]) -> Data:
        seat = self._play.chooser()
        report = {"frames": frames, "turn": self._choices, "seat": seat, "seed": self._seed}
        if seat is None:
            ending = {"text": verdict(self._play.scores(), self._person)}
            return report | {"ending": ending, "frames": pictures.note_changes(self._frames)}
        if self._is_persons(seat):
            return report | {
                "moves": [self._table.text(seat, a) for a in self._table.options(seat)]
            }
        return report


_current: list[_Play] = []


def begin(
    spec: GameSpec,
    named_bots: list[str],
    bot: str,
    seat: int | None,
    seed: int | None,
) -> Data:
    """Start a game. With no seat, the person only watches."""
    _current.clear()
    lines, seed = read_deals(spec.deals), secrets.randbelow(1_000_000) if seed is None else seed
    line = lines[seed % len(lines)]
    loaded = load(spec).variant(line.settings)
    play = HumanGame(loaded.game, listed(bot, spec, named_bots), seat, seed)
    _current.append(_Play(loaded, play, seed))
    return _current[0].begin(line.deal)


def step(turn: int, move: int | None) -> Data:
    """Go on with the game."""
    if not _current:
        raise InputError("This game has ended. Start a new one.")
    return _current[0].step(turn, move)
