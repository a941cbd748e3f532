"""Branching exploration of one root game.

Each branch has a weight: its chance of being played if every seat took one of its tester's picks
at random. The weights of a root's endings add up to 1, so the root counts as one sample, and the
figures for the `all` and `random` testers estimate those of random play without bias.
"""

import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from kibitz.game.contract import WAIT
from kibitz.game.errors import InputError
from kibitz.game.rng import Rng, fork
from kibitz.game.slots import Slots, require_state
from kibitz.search.ticks import RandomSeats, Tick
from kibitz.simulate import faults, loop
from kibitz.simulate.faults import FAILURES, Fault
from kibitz.simulate.observers import Watcher
from kibitz.simulate.scoresheet import Scoresheet
from kibitz.simulate.testers import READ_ONLY, Tester

_MOST_JOINT_CHOICES = 64
_MOST_FAULTS = 5
"""A root is abandoned after this many, since most of its branches tend to fail alike."""

Choice = tuple[list[tuple[int, Any]], float]
"""The (seat, action)s of one tick, and their chance."""


class TesterError(Exception):
    """A tester raised. The cause is what it raised."""


@dataclass(slots=True)
class _Branch:
    state: Any
    chance: Rng
    length: int
    weight: float
    history: Any
    """A linked list: None, or the parent's history and this tick's actions."""
    watcher: Watcher | None
    tick: Tick
    count: int = 0


class Explorer:
    """Explores one root game, and writes a row in the scoresheet for each ending."""

    def __init__(
        self,
        rules: Slots,
        episode: loop.Episode,
        scoresheet: Scoresheet,
        testers: Sequence[Tester],
        streams: RandomSeats,
        fault_of: Callable[[BaseException], Fault],
    ) -> None:
        self.faults: list[tuple[Fault, loop.History]] = []
        self._rules, self._episode, self._scoresheet = rules, episode, scoresheet
        self._testers, self._streams, self._fault_of = testers, streams.streams, fault_of
        self._rng = episode.tick.order
        self._frontier: list[_Branch] = []

    def explore(self, state: Any, watcher: Watcher | None, ticks: int, width: int) -> None:
        """Branch for `ticks` ticks, keeping at most `width` states, then finish each of those."""
        self._try(_Branch(state, self._episode.chance, 0, 1.0, None, watcher, self._new_tick()), [])
        for tick in itertools.count():
            if not self._frontier or len(self.faults) >= _MOST_FAULTS:
                return
            parent = self._take_any()
            try:
                choices = self._choices(parent)
            except FAILURES as error:
                self._fail(self._fault_of(error), parent.history)
                continue
            if tick >= ticks:
                (chosen,) = self._rng.choices(choices, [chance for _, chance in choices])
                choices = [(chosen[0], 1.0)]
            for index, (moves, chance) in enumerate(choices, start=1):
                self._extend(parent, moves, chance, in_place=index == len(choices))
                if len(self._frontier) > width:
                    self._merge_two()

    def _new_tick(self) -> Tick:
        players = self._rules.players
        return Tick(self._rng, [()] * players, [0] * players, [0] * players)

    def _take_any(self) -> _Branch:
        frontier, index = self._frontier, self._rng.randrange(len(self._frontier))
        frontier[index], frontier[-1] = frontier[-1], frontier[index]
        return frontier.pop()

    def _merge_two(self) -> None:
        """Keep one of two states, by weight, and give it both weights: that adds no bias."""
        first, second = self._take_any(), self._take_any()
        total = first.weight + second.weight
        kept = first if self._rng.random() * total < first.weight else second
        kept.weight = total
        self._frontier.append(kept)

    def _extend(self, parent: _Branch, moves: Any, chance: float, in_place: bool) -> None:
        weight, watcher, state = parent.weight * chance, parent.watcher, parent.state
        if not in_place:
            try:
                require_state(state := self._rules.game.copy(state), "copy")
            except FAILURES as error:
                return self._fail(self._fault_of(error), parent.history)
            watcher = watcher and watcher.branch(weight)
        rng, tick = fork(parent.chance), self._new_tick()
        return self._try(
            _Branch(state, rng, parent.length, weight, parent.history, watcher, tick), moves
        )

    def _try(self, branch: _Branch, moves: list[tuple[int, Any]]) -> None:
        """Play the moves on the branch, then score it or add it to the frontier."""
        rules, episode, scoresheet, watcher = (
            self._rules,
            self._episode,
            self._scoresheet,
            branch.watcher,
        )
        episode.tick, episode.chance, episode.length = branch.tick, branch.chance, branch.length
        for index, move in enumerate(moves):
            episode.tick.seats[index], episode.tick.picks[index] = move
        taken: loop.History = []
        branch.history = branch.history, taken
        if watcher:
            watcher.weigh(branch.weight)
        try:
            branch.state = loop.act(
                rules, episode, scoresheet, branch.state, len(moves), taken, watcher
            )
            branch.length = episode.length
            branch.count = loop.examine(rules, episode.tick, scoresheet, branch.state)
            if branch.count > 0 and episode.length < episode.max_actions:
                self._frontier.append(branch)
            else:
                self._finish(branch)
        except FAILURES as error:
            self._fail(self._fault_of(error), branch.history)

    def _finish(self, branch: _Branch) -> None:
        scoresheet, players = self._scoresheet, self._rules.players
        scoresheet.make_room(players)
        ending = loop.settle(
            self._rules, self._episode, scoresheet, branch.state, branch.count, branch.weight
        )
        if ending != loop.FINISHED:
            self._fail(faults.of_ending(ending, self._episode, self._rules.game), branch.history)
        elif branch.watcher:
            branch.watcher.saw_end(scoresheet.last_scores(players))

    def _fail(self, fault: Fault, history: Any) -> None:
        ticks = []
        while history:
            history, taken = history
            ticks.append(taken)
        self.faults.append((fault, [move for taken in reversed(ticks) for move in taken]))

    def _choices(self, branch: _Branch) -> list[Choice]:
        tick = branch.tick
        if branch.watcher:
            branch.watcher.weigh(branch.weight)
            branch.watcher.saw_tick(branch.state)
        asked = tick.seats[: branch.count]
        if branch.count > 1 and tick.together:
            return list(self._joint_choices(asked, [self._picks(branch, seat) for seat in asked]))
        choices: list[Choice] = []
        left = 1.0  # the chance that every seat so far has waited
        for seat in asked[:-1]:
            picks = self._picks(branch, seat)
            choices += [([(seat, action)], left / len(picks)) for action in picks if action != WAIT]
            left = left / len(picks) if WAIT in picks else 0.0
        bound = [seat for seat, offer in enumerate(tick.offers) if offer and WAIT not in offer]
        for seat in bound:
            picks = self._picks(branch, seat)
            choices += [([(seat, action)], left / len(bound) / len(picks)) for action in picks]
        return choices

    def _joint_choices(self, seats: list[int], picks: list[list[Any]]) -> Iterator[Choice]:
        if math.prod(map(len, picks)) <= _MOST_JOINT_CHOICES:
            joint = [list(actions) for actions in itertools.product(*picks)]
        else:
            joint = [[self._rng.choice(own) for own in picks] for _ in range(_MOST_JOINT_CHOICES)]
        for actions in joint:
            moves = [(seat, action) for seat, action in zip(seats, actions, strict=True)]
            yield [move for move in moves if move[1] != WAIT], 1 / len(joint)

    def _picks(self, branch: _Branch, seat: int) -> list[Any]:
        """A tester that picks nothing waits if it may, and else gets one action at random."""
        tester, rng, game = self._testers[seat], self._streams[seat], self._rules.game
        options = branch.tick.offers[seat]
        state = branch.state if type(tester) in READ_ONLY else game.copy(branch.state)
        try:
            picks = list(tester.pick(game, state, seat, list(options), rng))
        except Exception as error:
            raise TesterError from error
        for action in picks:
            if action not in options:
                name = type(tester).__name__
                raise InputError(f"The tester {name} picked {action!r}. Pick from `actions`.")
        return picks or [WAIT if WAIT in options else rng.choice(options)]
