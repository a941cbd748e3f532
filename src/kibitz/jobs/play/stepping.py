"""One game, stepped along from outside: by typed moves, by a replay, by a person or by a bot."""

import itertools
import re
from collections.abc import Iterable, Sequence
from typing import Any

from kibitz.bots.bot import Bot
from kibitz.bots.searcher import Thinker
from kibitz.formats.replays import Script
from kibitz.game.contract import WAIT, Game
from kibitz.game.data import replace
from kibitz.game.errors import InputError, require_offered, suggest
from kibitz.game.rng import Rng
from kibitz.game.slots import Slots, require_state
from kibitz.search.ticks import RandomSeats, open_tick
from kibitz.simulate import loop
from kibitz.simulate.bot_loading import BotSource, bot_maker, default_bot
from kibitz.simulate.playback import Follower
from kibitz.simulate.rule_errors import reporting_errors
from kibitz.simulate.seats import ask
from kibitz.simulate.spec import GameSpec, LoadedGame, require_start


def new_bot(source: BotSource | None, game: Game[Any, Any]) -> Bot:
    """A bot for one seat, by default the game's own, with all that it needs compiled."""
    bot = bot_maker(source or default_bot(game), game)()
    if isinstance(bot, Thinker):
        with reporting_errors(game, "Setting up the bot"):
            bot.prepare(game)
    return bot


def choice_of(
    bot: Bot, game: Game[Any, Any], state: Any, seat: int, options: list[Any], rng: Rng
) -> int:
    """The index of the option that a bot chooses, from its own view of the state."""
    require_offered(bot, action := ask(bot, game, state, seat, options, rng), options)
    return options.index(action)


class SteppedGame:
    """A game's state, and the random streams of its seed. Begin it with `deal` or `follow`."""

    def __init__(self, game: Game[Any, Any], seed: int) -> None:
        self.game, self._rules = game, Slots(game)
        self._episode, seats = loop.Episode.of(game.players, 0), RandomSeats.of(game.players)
        self._episode.begin(seed, game.players, seats)
        self.bot_rngs = seats.streams
        self.state: Any = None
        self._chosen: dict[int, Any] = {}
        """Each seat's action in this tick, until all who choose together have chosen."""

    def deal(self, deal: Any) -> None:
        """Begin from a deal, or from the game's setup if that is None."""
        require_start(self.game, deal is not None)
        self.state = loop.first_state(self._rules, self._episode.chance, deal)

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
        self._episode.chance = follower.episode.chance

    def asked(self) -> list[int]:
        """The seats that are still to choose in this tick, in order."""
        count = max(open_tick(self._rules, self._episode.tick, self.state), 0)
        self._episode.tick.together &= count > 1
        return [seat for seat in self._episode.tick.seats[:count] if seat not in self._chosen]

    def options(self, seat: int) -> list[Any]:
        """A seat's actions."""
        return list(self.game.actions(self.state, seat))

    def text(self, seat: int, action: Any) -> str:
        """What an action is called."""
        return "wait" if action == WAIT else str(self.game.describe(self.state, seat, action))

    def play(self, seat: int, action: Any) -> None:
        """Apply an action, or hold it until all who must choose with it have chosen."""
        self._chosen[seat] = action
        rest = self.asked()
        if not self._episode.tick.together or all(WAIT in self.options(each) for each in rest):
            self._end_tick()

    def play_texts(self, moves: Iterable[str]) -> None:
        """Play moves written as TEXT or SEAT:TEXT. A seat that must act is tried first."""
        for number, move in enumerate(map(str, moves), start=1):
            seats = range(self.game.players if self.asked() else 0)
            offers = [(seat, self.options(seat)) for seat in seats if seat not in self._chosen]
            offers.sort(key=lambda offer: WAIT in offer[1])
            named = [(self.text(seat, a), seat, a) for seat, actions in offers for a in actions]
            if not (found := _find_move(move, named)):
                hint = suggest(move, [each[0] for each in named]) if named else "The game is over."
                raise InputError(f"move {number}, '{move}', is not allowed. {hint}")
            self.play(*found)

    def _end_tick(self) -> None:
        chosen, self._chosen = self._chosen, {}
        for seat in sorted(chosen):
            if chosen[seat] != WAIT:
                self.state = self.game.apply(self.state, seat, chosen[seat], self._episode.chance)
                require_state(self.state, "apply")


def _find_move(move: str, named: Sequence[tuple[str, int, Any]]) -> tuple[int, Any] | None:
    """The seat and action that a typed move means. An exact match goes before one in any case."""
    readings: list[tuple[int | None, str]] = [(None, move)]
    if prefixed := re.fullmatch(r"(\d{1,3}):(.*)", move, re.DOTALL):
        readings.append((int(prefixed[1]), prefixed[2]))
    for same in (str.__eq__, lambda one, other: one.casefold() == other.strip().casefold()):
        for (wanted, words), (text, seat, action) in itertools.product(readings, named):
            if same(text, words) and wanted in (None, seat):
                return seat, action
    return None
