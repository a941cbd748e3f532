"""One game between a person and bots, a choice at a time."""

from typing import Any

from kibitz.bots.searcher import Thinker
from kibitz.game.contract import WAIT, Game
from kibitz.game.errors import InputError, require_offered
from kibitz.game.scores import settled
from kibitz.jobs.play.stepping import SteppedGame
from kibitz.simulate.bot_loading import BotSource, bot_maker, default_bot
from kibitz.simulate.rule_errors import reporting_errors
from kibitz.simulate.seats import ask


class HumanGame:
    """`bot` has every seat but the person's. With no person, it has them all."""

    def __init__(
        self, game: Game[Any, Any], bot: BotSource | None, person: int | None, seed: int
    ) -> None:
        if person is not None and not 0 <= person < game.players:
            raise InputError(f"seat must be from 0 to {game.players - 1}, not {person}.")
        seats = [seat for seat in range(game.players) if seat != person]
        make = bot_maker(bot or (default_bot(game) if seats else "random"), game)
        self.game, self.person, self.table = game, person, SteppedGame(game, seed)
        self.bots = {seat: make() for seat in seats}
        self.where = f"The game with seed {seed}"
        self._waiting: list[int] = []
        self._picks: list[tuple[int, Any]] = []
        with reporting_errors(game, self.where):
            for each in self.bots.values():
                if isinstance(each, Thinker):
                    each.prepare(game)

    def chooser(self) -> int | None:
        """The seat whose choice is due, or None when play has stopped."""
        self._waiting = self._waiting or self.table.asked()
        return self._waiting[0] if self._waiting else None

    def bots_choice(self, seat: int) -> Any:
        """What the bot in a seat would do."""
        table, bot, options = self.table, self.bots[seat], self.table.options(seat)
        action = ask(bot, self.game, table.state, seat, options, table.streams.streams[seat])
        require_offered(bot, action, options)
        return action

    def choose(self, action: Any) -> list[tuple[int, str, str]]:
        """Take the chooser's action. Choices that are made together wait until all are in.

        Returns the actions that were applied, as (seat, its text, what the person learns of it).
        """
        seat = self._waiting.pop(0)
        if action != WAIT:
            self._picks.append((seat, action))
            if not self.table.episode.tick.together:
                self._waiting = []
        if self._waiting:
            return []
        picks, self._picks = self._picks, []
        played = [(mover, self.table.text(mover, a), self._heard(mover, a)) for mover, a in picks]
        self.table.apply(picks)
        return played

    def scores(self) -> list[float]:
        """The outcome, once play has stopped."""
        outcome = self.game.outcome(self.table.state) or self.game.stalled(self.table.state)
        if outcome is None:
            raise InputError("it is stuck: no seat must act. `kibitz playtest` finds such states.")
        return [float(score) for score in settled(outcome)]

    def _heard(self, seat: int, action: Any) -> str:
        if self.person is None or seat == self.person:
            return self.table.text(seat, action)
        return str(self.game.announce(self.table.state, seat, action, self.person))


def verdict(scores: list[float], person: int | None) -> str:
    """How a game ended, as the person or an onlooker would say it."""
    if len(scores) > 1 and len(set(scores)) == 1 and 0 < scores[0] < 1:
        return "It is a draw."
    if person is not None:
        words = {0.0: "You lose.", 1.0: "You win."}
        return words.get(scores[person], f"You score {scores[person]:g}.")
    if set(scores) - {0.0, 1.0}:
        return f"The scores are {', '.join(f'{score:g}' for score in scores)}."
    if len(scores) == 1:
        return "The game is won." if scores[0] else "The game is lost."
    winners = [str(seat) for seat, score in enumerate(scores) if score]
    if len(winners) > 1:
        return f"Seats {' and '.join(winners)} win."
    return f"Seat {winners[0]} wins." if winners else "Everyone loses."
