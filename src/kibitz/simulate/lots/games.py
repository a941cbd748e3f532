"""In a worker: games in which the lineup plays, and lots decide which cards each side gets."""

import math
from collections.abc import Sequence
from typing import Any

from kibitz.game.data import replace
from kibitz.game.errors import InputError
from kibitz.game.rng import Rng, seed_for
from kibitz.search.question import sides_of
from kibitz.simulate.faults import UNENDED
from kibitz.simulate.games import Samples, SingleGames
from kibitz.simulate.lots.drawing import Lot, Lots, Odds
from kibitz.simulate.lots.random_decks import is_legal
from kibitz.simulate.lots.ways import PICKED
from kibitz.simulate.scoresheet import Scoresheet
from kibitz.simulate.simulator import Simulator
from kibitz.simulate.solo_runs import RunWatcher
from kibitz.simulate.totals import Totals

_finished: list[tuple[int, list[float], int, list[Lot]]] = []


class LotGames(SingleGames, frozen=True, kw_only=True):
    """Their totals hold a row for each lot."""

    odds: Odds

    def play(self, totals: Totals, numbers: range, careful: bool) -> int:
        from kibitz.simulate.lots.rows import pack  # NumPy is slow to import

        _finished.clear()
        reached = SingleGames.play(self, totals, numbers, careful)
        totals.lots += [pack(_finished)] if _finished else []
        return reached

    def play_one(self, number: int, totals: Totals, samples: Samples) -> None:
        simulator, decks = self.simulator, self.odds.ways.decks
        dice = Rng(seed_for(self.first_seed + number, "lots"))
        dealt, line = decks.draw(dice) if decks else [], simulator.line_for(number)
        if decks:
            line = replace(line, variant=decks.settings(dealt))
            if not is_legal(simulator.loaded, line.settings):
                return
        game = _Game(simulator.starting_from(line), number, self.odds, dice, dealt)
        totals.counts["games",] += 1
        scores = game.play(totals)
        if lots := [lot for lot in game.lots.drawn.values() if lot.never]:
            _finished.append((number, scores, simulator.episode.length, lots))


class _Game:
    def __init__(
        self, simulator: Simulator, number: int, odds: Odds, dice: Rng, decks: list[Any]
    ) -> None:
        self._simulator, self._number, self._rules = simulator, number, simulator.bare_rules()
        self._odds, self._dice, self._decks = odds, dice, decks
        self._sides, self.lots = [0], Lots(odds, [], dice)
        self._watcher = RunWatcher(simulator.loaded_for(number).game)

    def play(self, totals: Totals) -> list[float]:
        """Each side's score."""
        simulator, sheet = self._simulator, Scoresheet.of(1, self._rules.players)
        record = simulator.play(self._number, self._rules, sheet, False, self._begin)
        for fault, history, imagined in record.faults:
            totals.counts["failed",] += 1
            if fault.kind not in UNENDED:  # a ban can keep a game from ending
                simulator.note_fault(totals, self._number, fault, history, imagined)
        if record.faults:
            return [math.nan] * (max(self._sides) + 1)
        picks = {lot.tag: lot.held_at >= 0 for lot in self.lots.drawn.values() if lot.way == PICKED}
        if not self._odds.only:
            self._watcher.saw_end(simulator.episode.last_state, sheet.scores[0], picks, totals)
        seats = [*zip(self._sides, map(float, sheet.scores), strict=True)]
        by_side = [[s for own, s in seats if own == side] for side in range(max(self._sides) + 1)]
        return [sum(scores) / len(scores) for scores in by_side]

    def pick(self, state: Any, seat: int, options: Sequence[Any]) -> Any:
        def ask(among: Sequence[Any]) -> tuple[Any, float]:
            try:
                return self._bots.pick(state, seat, among), self._bots.forecast(seat)
            except InputError:  # a user's bot may count on its action being there
                if among is options:
                    raise
                return self._dice.choice(among), 0.0

        at = self._simulator.episode.length
        action = self.lots.choose(self._rules.game, state, seat, options, at, ask)
        self._watcher.saw_choice(state, action)
        return action

    def _begin(self, state: Any, record: object) -> "_Game":
        decks = self._odds.ways.decks
        self._sides = decks.fields.sides if decks else sides_of(self._rules.game, state)
        self._bots = self._simulator.bot_seats(self._number, self._rules)
        self._bots.hasty = True
        self.lots = Lots(self._odds, self._sides, self._dice)
        self.lots.deal_decks([] if self._odds.only else self._decks)
        return self
