"""Looks for infinite combos: games in which the seats collect likely cards, and try every loop."""

import contextlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from kibitz.game.contract import WAIT
from kibitz.game.data import replace
from kibitz.game.rng import Rng
from kibitz.jobs.playtest.runner import Phase, Runner
from kibitz.simulate import faults, loop
from kibitz.simulate.combos import LEAST_ACTIONS, Loop, Turn, combo_in
from kibitz.simulate.games import Samples, SingleGames
from kibitz.simulate.lineup import Lineup
from kibitz.simulate.run import UNLIMITED, Played
from kibitz.simulate.scoresheet import Scoresheet
from kibitz.simulate.totals import Totals

SURVEY = Phase(46, "survey of combos", 0.02)
SEARCH = Phase(47, "combos", 0.04)
SKILLED_SEARCH = Phase(48, "skilled combos", 0.15)

_LOOKS = 4
"""In one game, a seat's loops are tried so many times for each choice of tags that it has."""
_MOST_SECONDS = 4.0


def search_for_combos(runner: Runner, baseline: Played, lineup: Lineup, phase: Phase) -> None:
    """Play a phase, whose examples hold what it finds. It goes by the earlier phases' games."""
    options, info = runner.options, runner.info
    if not (options.balance and options.seconds and info.has_tags and info.can_branch):
        return
    earlier = Totals()
    for each in (SURVEY, SEARCH):
        if each.number < phase.number and each.number in runner.played:
            earlier.merge(runner.played[each.number].totals)
    chains = runner.decide(f"chains of {phase.name}", lambda: _chains(earlier), dict[str, float])
    longest = baseline.totals.extremes.get(("length",), (0, 0))[1]
    most_actions = max(LEAST_ACTIONS, 3 * round(longest))
    games = ComboGames(*runner.job(phase.number, lineup), chains=chains, most_actions=most_actions)
    seconds = runner.seconds(phase) or 0.0
    seconds = seconds if options.minutes else min(seconds, _MOST_SECONDS)
    runner.play(phase.number, "looking for combos", games, UNLIMITED, seconds)


def _chains(totals: Totals) -> dict[str, float]:
    """By a card's name: from 0 to 1, how far it tends to cost nothing and to give a new action."""
    tried = totals.counted("tried")
    return {name: totals.counts["chained", name] / (times + 2) for (name,), times in tried.items()}


def _name(tag: str) -> str:
    """A card may be bought under one tag, and played under another."""
    return tag.partition(":")[2] or tag


class ComboGames(SingleGames, frozen=True, kw_only=True):
    """The lineup plays, but when a seat is offered cards for the first time, lots decide."""

    chains: dict[str, float]
    """A card is the likelier to be taken, the more often it keeps a turn going."""
    most_actions: int

    def play_one(self, number: int, totals: Totals, samples: Samples) -> None:
        _Collector(self, totals, number).play()


class _Collector:
    """Plays one game, and looks for loops at its decisions."""

    def __init__(self, games: ComboGames, totals: Totals, number: int) -> None:
        self._games, self._totals, self._number = games, totals, number
        self._simulator, self._rng = games.simulator, Rng(number)
        self._rules, players = self._simulator.bare_rules(), self._simulator.game.players
        self._met = defaultdict[int, set[str]](set)
        self._looks = Counter[tuple[int, frozenset[str]]]()
        self._episode, self._history = loop.Episode.of(players, games.most_actions), loop.History()

    def play(self) -> None:
        simulator, rules, episode = self._simulator, self._rules, self._episode
        episode.begin(simulator.first_seed + self._number, rules.players, simulator.streams)
        with contextlib.suppress(*faults.FAILURES):  # the stages report what fails in the rules
            state = simulator.first_state(self._number, rules, episode.chance)
            self._bots = simulator.bot_seats(self._number, rules)
            sheet = Scoresheet.of(1, rules.players)
            loop.play_game(rules, episode, sheet, self, state, self._history, None)

    def pick(self, state: Any, seat: int, options: Sequence[Any]) -> Any:
        turn, met = Turn(self._rules.game, state, seat, self._episode.chance), self._met
        tags = [[] if action == WAIT else turn.tags(action) for action in options]
        offered = frozenset(tag for own in tags for tag in own)
        if turn.options and offered and self._looks[seat, offered] < _LOOKS:
            self._looks[seat, offered] += 1
            self._note_chains(turn, met[seat])
            if any(self._is_combo(turn, each) for each in turn.loops(self._rng)):
                self._episode.max_actions = 0  # or a skilled bot might go round and round
        new = [index for index, own in enumerate(tags) if {*own} - met[seat]]
        met[seat] |= offered
        if not new:
            return self._bots.pick(state, seat, options)
        return options[max(new, key=lambda index: self._lot(tags[index]))]

    def _lot(self, tags: Iterable[str]) -> float:
        return self._rng.random() / 2 + max(self._games.chains.get(_name(t), 0.0) for t in tags)

    def _note_chains(self, turn: Turn, met: set[str]) -> None:
        """A card's first offer is left out, since that is often where it is gained."""
        action = self._rng.choice(turn.options)
        if len(turn.options) > 2 and (tags := met.intersection(turn.tags(action))):
            after = turn.after(action).options
            is_free = all(each in after for each in turn.options if each != action)
            is_replaced = len(after) >= len(turn.options)
            for name in map(_name, tags):
                self._totals.counts["tried", name] += 2
                self._totals.counts["chained", name] += is_free + (is_free and is_replaced)

    def _is_combo(self, turn: Turn, actions: Loop) -> bool:
        """If it is one, the totals get it with its script."""
        if fault := combo_in(turn, actions, self._games.most_actions):
            played = [*self._history, *((turn.seat, action, False) for action in actions)]
            script = self._simulator.script(self._number, faults.steps_of(played))
            limit = max(self._games.most_actions, len(played) + 1)
            example = fault.shown_by(replace(script, repeat=len(actions), max_actions=limit))
            self._totals.merge(Totals(examples={fault.cause: [(self._number, example)]}))
        return bool(fault)
