"""One game, stepped along from outside: by typed moves, by a replay or by a person."""

import itertools
import re
from collections.abc import Iterable, Sequence
from typing import Any

from kibitz.formats.replays import Script
from kibitz.game.contract import WAIT, Game
from kibitz.game.data import replace
from kibitz.game.errors import InputError, suggest
from kibitz.game.slots import Slots, require_state
from kibitz.search.ticks import RandomSeats, open_tick
from kibitz.simulate import loop
from kibitz.simulate.playback import Follower
from kibitz.simulate.spec import GameSpec, LoadedGame, require_start


class SteppedGame:
    """A state, with the streams of its seed."""

    def __init__(self, game: Game[Any, Any], seed: int) -> None:
        self.game, self.rules = game, Slots(game)
        self.episode = loop.Episode.of(game.players, 1 << 30)
        self.streams = RandomSeats.of(game.players)
        self.episode.begin(seed, game.players, self.streams)
        self.state: Any = None
        self._pending: dict[int, Any] = {}

    def deal(self, deal: Any) -> None:
        """Begin from a deal, or from the game's setup if that is None."""
        require_start(self.game, deal is not None)
        self.state = loop.first_state(self.rules, self.episode.chance, deal)

    def follow(self, script: Script, at: int | None) -> None:
        """Begin from where a script's real steps lead, or the first so many of them."""
        real = itertools.takewhile(lambda step: not step.imagined, script.steps[:at])
        script = replace(script, steps=[*real], play_on=None, repeat=0)
        follower = Follower(LoadedGame(self.game, GameSpec("")), script)
        playback = follower.run(lambda state: setattr(self, "state", self.game.copy(state)))
        if playback.refused or len(playback.steps) < len(script.steps) or playback.fault:
            problem = playback.fault.message if playback.fault else "The rules do not allow it."
            raise InputError(
                f"it stops at action {len(playback.steps)}. {problem} Ask about an earlier one."
            )
        self.episode.chance = follower.episode.chance

    def asked(self) -> list[int]:
        """The seats that are still to be asked in this tick, in order."""
        count = max(open_tick(self.rules, self.episode.tick, self.state), 0)
        self.episode.tick.together &= count > 1
        return [seat for seat in self.episode.tick.seats[:count] if seat not in self._pending]

    def options(self, seat: int) -> list[Any]:
        """A seat's actions."""
        return list(self.game.actions(self.state, seat))

    def text(self, seat: int, action: Any) -> str:
        """What an action is called."""
        return "wait" if action == WAIT else str(self.game.describe(self.state, seat, action))

    def play(self, seat: int, action: Any) -> None:
        """Apply an action, or hold it until all who choose with it have chosen."""
        rest = [other for other in self.asked() if other != seat]
        self._pending[seat] = action
        if self.episode.tick.together and any(WAIT not in self.options(other) for other in rest):
            return
        picks, self._pending = [*self._pending.items()], {}
        self.apply(picks)

    def apply(self, picks: list[tuple[int, Any]]) -> None:
        """Apply one tick's choices, in the order of the seats."""
        for mover, pick in sorted(picks, key=lambda pick: pick[0]):
            if pick != WAIT:
                self.state = self.game.apply(self.state, mover, pick, self.episode.chance)
                require_state(self.state, "apply")

    def play_texts(self, moves: Iterable[str]) -> None:
        """Play moves written as TEXT or SEAT:TEXT. A seat that must act is tried first."""
        for number, move in enumerate(moves, start=1):
            seats = range(self.game.players if self.asked() else 0)
            offers = [(seat, self.options(seat)) for seat in seats if seat not in self._pending]
            offers.sort(key=lambda offer: WAIT in offer[1])
            named = [(self.text(seat, a), seat, a) for seat, actions in offers for a in actions]
            found = _named(str(move), named)
            if not found:
                texts = [text for text, _, _ in named]
                hint = suggest(str(move), texts) if texts else "The game is over."
                raise InputError(f"move {number}, '{move}', is not allowed. {hint}")
            self.play(*found)


def _named(move: str, named: Sequence[tuple[str, int, Any]]) -> tuple[int, Any] | None:
    readings: list[tuple[int | None, str]] = [(None, move)]
    if prefixed := re.fullmatch(r"(\d{1,3}):(.*)", move, re.DOTALL):
        readings.append((int(prefixed[1]), prefixed[2]))
    for same in (str.__eq__, lambda one, other: one.casefold() == other.strip().casefold()):
        for wanted, words in readings:
            for text, seat, action in named:
                if same(text, words) and wanted in (None, seat):
                    return seat, action
    return None
