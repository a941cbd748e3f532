"""Finds which roles are offered each tag, since a tag competes only with those of its roles."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from kibitz.game.contract import WAIT, defines
from kibitz.game.slots import label
from kibitz.jobs.playtest.runner import Runner
from kibitz.jobs.playtest.tags.measures import Holders
from kibitz.simulate.games import Samples, SingleGames
from kibitz.simulate.lineup import RANDOM
from kibitz.simulate.run import Played
from kibitz.simulate.scoresheet import Scoresheet
from kibitz.simulate.totals import Totals

_PHASE, _MOST_GAMES = 29, 200
_SURELY_ABSENT = 6
"""A role lacks a tag if it never got it, in games that would give the others so many."""


class OfferGames(SingleGames, frozen=True):
    """Random games in which each role's offers are counted."""

    def play_one(self, number: int, totals: Totals, samples: Samples) -> None:
        for role, tags in self._offers(number).items():
            totals.counts.update([("role", role), *(("offer", tag, role) for tag in tags)])

    def _offers(self, number: int) -> dict[str, set[str]]:
        simulator, rules = self.simulator, self.simulator.bare_rules()
        by_seat = [set[str]() for _ in range(rules.players)]
        rules.has_roles, sheet = defines(simulator.game, "roles"), Scoresheet.of(1, rules.players)

        class Noting:
            def pick(self, state: Any, seat: int, options: Sequence[Any]) -> Any:
                for action in (each for each in options if each != WAIT):
                    by_seat[seat].update(map(label, rules.tags(state, seat, action)))
                return simulator.streams.pick(state, seat, options)

        by_role = defaultdict[str, set[str]](set)
        if not simulator.play(number, rules, sheet, False, lambda *_: Noting()).faults:
            for seat, tags in enumerate(by_seat):
                by_role[label(sheet.roles[seat] if rules.has_roles else seat)] |= tags
        return by_role


def find_holders(runner: Runner, baseline: Played, games: float, seconds: float | None) -> Holders:
    """For a study of about so many games, or seconds."""
    totals = baseline.totals
    if len(totals.family("role") or totals.family("score")) < 2:
        return {}
    if _PHASE not in runner.played:
        count = _MOST_GAMES if seconds else min(_MOST_GAMES, math.ceil(games / 5))
        job = OfferGames(*runner.job(_PHASE, RANDOM))
        runner.play(_PHASE, "watching games", job, count, seconds and seconds / 25)
    return _holders_of(runner.played[_PHASE].totals)


def _holders_of(totals: Totals) -> Holders:
    """A tag that is too rare to tell is taken to be open to every role."""
    games = {role: count for (role,), count in totals.counted("role").items()}
    found = {}
    for tag in dict.fromkeys(tag for tag, _ in totals.counted("offer")):
        offers = {role: totals.counts["offer", tag, role] for role in games}
        rate = sum(offers.values()) / max(sum(games[role] for role in games if offers[role]), 1)
        found[tag] = frozenset(r for r in games if offers[r] or rate * games[r] < _SURELY_ABSENT)
    return found
