"""What a bot takes and passes over, and how its winning games differ, in the game's own words."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from kibitz.game.contract import WAIT, defines
from kibitz.game.slots import label
from kibitz.search.ticks import Chooser
from kibitz.simulate.games import Samples, SingleGames
from kibitz.simulate.scoresheet import Scoresheet
from kibitz.simulate.simulator import Record, Simulator
from kibitz.simulate.solo_runs import RunWatcher
from kibitz.simulate.totals import Totals
from kibitz.stats import Moments, z_score

_MOST_LISTED, _FEWEST_OFFERS, _FEWEST_GAMES, _MOST_ACTIONS = 5, 20, 15, 200
_PLACE = re.compile(r" ?#\d+")  # as in "Wolf #2", which is the same move as "Wolf #3"


@dataclass(frozen=True)
class Choice:
    """How often an action was taken when it was on offer."""

    action: str
    offered: int
    taken: float
    """A share. `by_chance` is the share that random play would give."""
    by_chance: float


@dataclass(frozen=True)
class Difference:
    """A metric, or the times that a seat takes an action, in won games and in the others."""

    name: str
    is_action: bool
    won: float
    lost: float


@dataclass(frozen=True)
class Habits:
    """What a bot does when it plays every seat."""

    takes_most: list[Choice]
    takes_least: list[Choice]
    in_wins: list[Difference]
    """Only differences that luck does not explain, the clearest first."""


class WatchedGames(SingleGames, frozen=True):
    """Games in which every choice is counted."""

    def play_one(self, number: int, totals: Totals, samples: Samples) -> None:
        _WatchedGame(self.simulator, number, totals, samples)


class _WatchedGame:
    """Plays one game, and adds it to the totals and samples."""

    def __init__(self, simulator: Simulator, number: int, totals: Totals, samples: Samples) -> None:
        rules, self._counts = simulator.bare_rules(), totals.counts
        self._game = game = simulator.loaded_for(number).game
        self._watcher = RunWatcher(game)
        self._taken = [Counter[str]() for _ in range(game.players)]

        def chooser_of(state: Any, record: Record) -> Chooser:
            self._bots = simulator.bot_seats(number, rules)
            return self

        sheet = Scoresheet.of(1, game.players)
        totals.counts["games",] += 1
        if simulator.play(number, rules, sheet, False, chooser_of).faults:
            totals.counts["failed",] += 1
            return
        totals.counts["length", simulator.episode.length] += 1
        self._watcher.saw_end(simulator.episode.last_state, sheet.scores[0], {}, totals)
        is_solo = game.players == 1 and defines(game, "metrics")
        metrics = game.metrics(simulator.episode.last_state) if is_solo else {}
        for seat, score in enumerate(sheet.scores):
            result = "won" if score > min(sheet.scores) or score > 0.5 else "lost"
            samples["score", seat].append(score)
            totals.counts["seats", result] += 1
            for text, times in self._taken[seat].items():
                samples[result, "action", text].append(times)
            for name, value in metrics.items():
                if isinstance(value, int | float) and math.isfinite(value):
                    samples[result, "metric", label(name)].append(value)

    def pick(self, state: Any, seat: int, options: Sequence[Any]) -> Any:
        action = self._bots.pick(state, seat, options)
        if 1 < len(options) <= _MOST_ACTIONS:
            describe = self._game.describe
            texts = [
                "wait" if a == WAIT else _PLACE.sub("", str(describe(state, seat, a)))
                for a in options
            ]
            for text, alike in Counter(texts).items():
                self._counts["offered", text] += 1
                self._counts["by chance", text] += 1000 * alike // len(options)
            self._counts["taken", text := texts[options.index(action)]] += 1
            self._taken[seat][text] += 1
        self._watcher.saw_choice(state, action)
        return action


def habits_of(totals: Totals) -> Habits:
    """The habits that `WatchedGames` showed."""
    choices = []
    for (text,), offers in totals.counted("offered").items():
        taken, by_chance = totals.counts["taken", text], totals.counts["by chance", text] / 1000
        if offers >= _FEWEST_OFFERS:
            choices.append(Choice(text, offers, taken / offers, by_chance / offers))
    # Among many actions some stand out by luck, so each is ranked by what it surely does.
    most = sorted(choices, key=lambda each: each.by_chance - each.taken + _doubt(each))
    least = sorted(choices, key=lambda each: (each.taken + _doubt(each)) / (each.by_chance + 1e-9))
    return Habits(
        [each for each in most if each.taken - _doubt(each) > each.by_chance][:_MOST_LISTED],
        [each for each in least if each.taken + _doubt(each) < each.by_chance][:_MOST_LISTED],
        _differences(totals),
    )


def _doubt(choice: Choice) -> float:
    share = (choice.taken * choice.offered + 1) / (choice.offered + 2)
    return 2 * math.sqrt(share * (1 - share) / choice.offered)


def _differences(totals: Totals) -> list[Difference]:
    counts = [totals.counts["seats", result] for result in ("won", "lost")]
    keys, found = {*totals.family("won"), *totals.family("lost")}, []
    for kind, name in sorted(keys) if min(counts) >= _FEWEST_GAMES else ():
        seen = [totals.figures.get((result, kind, name), Moments()) for result in ("won", "lost")]
        # A seat that never took the action has no sample, and counts as 0.
        won, lost = (
            Moments(n, each.total, each.squares) for n, each in zip(counts, seen, strict=True)
        )
        spread = (won.scatter + lost.scatter) / sum(counts) * (1 / counts[0] + 1 / counts[1])
        clarity = abs(won.mean - lost.mean) / math.sqrt(spread + 1e-12)
        if clarity > z_score(1 - 0.05 / len(keys)):
            found.append((clarity, Difference(name, kind == "action", won.mean, lost.mean)))
    return [each for _, each in sorted(found, key=lambda pair: -pair[0])[:_MOST_LISTED]]
