"""In a worker: runs the kernel of `ban_kernel.py`, and adds its rows to a batch's totals."""

import time
from collections.abc import Sequence
from typing import Any

import numpy as np

from kibitz.backends.kernels import Interpreter, Kernels, kernels_for
from kibitz.game.errors import InputError
from kibitz.game.slots import Slots
from kibitz.jobs.playtest.tags import ban_state
from kibitz.jobs.playtest.tags.ban_kernel import GAME_ROW, MEASURES, Players, play_games
from kibitz.jobs.playtest.tags.ban_state import BANNED, SCREEN_ODDS, UNSEEN, BanState
from kibitz.jobs.playtest.tags.measures import ALONE, EFFECT, SYNERGY, Sums
from kibitz.jobs.playtest.tags.rounds import Round
from kibitz.runs.batches import BATCH_SECONDS
from kibitz.runs.worker_status import WORKER_STATUS
from kibitz.search.ticks import Chooser, RandomSeats
from kibitz.simulate import faults, loop
from kibitz.simulate.root_games import runs_compiled
from kibitz.simulate.seats import LookAheadError
from kibitz.simulate.simulator import Simulator
from kibitz.simulate.totals import Totals

Array = np.ndarray[Any, Any]

_MOST_AT_ONCE = 500
_COLUMNS = "offers", "gain", "uses", "chances", "lost", "lifted", "score", "lateness"
"""The names under which the cells of a measure's row are stored."""


class BanDriver:
    """Plays one round's games: compiled where it can, and interpreted where they fail.

    `retagged` are rules whose tags stand in for the game's, and which tag WAIT too.
    """

    def __init__(self, simulator: Simulator, plan: Round, retagged: Interpreter | None) -> None:
        self._simulator, self._bots, self._compiled = simulator, _Bots(simulator), None
        self._plain = _Kernel(retagged or Interpreter(simulator.game), simulator, plan, self._bots)
        self._plain.bans.wait_has_tags = bool(retagged)
        if runs_compiled(simulator) and not retagged:
            kernels = kernels_for(simulator.game)
            kernels.prepare(play_games, loop.Episode, Players, BanState, int)
            random = Players(*(RandomSeats.of(simulator.game.players) for _ in range(2)))
            self._compiled = _Kernel(kernels, simulator, plan, random)

    def play(self, totals: Totals, numbers: range, careful: bool) -> int:
        """Add these games to the totals, as far as time allows. Returns the next number."""
        number, deadline = numbers.start, time.monotonic() + 3 * BATCH_SECONDS
        while number == numbers.start or (number < numbers.stop and time.monotonic() < deadline):
            stuck = True
            if self._compiled and not careful:
                stuck = self._compiled.try_to_play(range(number, numbers.stop)[:_MOST_AT_ONCE])
                number = self._compiled.bans.number
            if stuck:
                self._interpret(totals, number)
                number += 1
        for kernel in filter(None, (self._plain, self._compiled)):
            kernel.add_rows_to(totals.counts)
        totals.counts["roots",] = number - numbers.start
        return number

    def _interpret(self, totals: Totals, number: int) -> None:
        simulator, kernel, imagined = self._simulator, self._plain, []
        try:
            stuck = kernel.try_to_play(range(number, number + 1))
            while kernel.bans.number == number and not stuck:  # it stopped at a new tag
                stuck = kernel.try_to_play(range(number, number + 1))
            fault = faults.of_ending(loop.SOFTLOCK, kernel.episode) if stuck else None
        except LookAheadError as failure:
            fault, imagined = simulator.fault_of(failure.error), failure.steps
        except faults.FAILURES as error:
            fault = simulator.fault_of(error)
        if fault:
            totals.counts["failed",] += 1
            simulator.note_fault(totals, number, fault, self._bots.history, imagined)


class _Bots(Players):
    """The lineup's bots and the deals, with a history of the game in play."""

    def __init__(self, simulator: Simulator) -> None:
        super().__init__(*(RandomSeats.of(simulator.game.players) for _ in range(2)))
        self.history: loop.History = []
        self._simulator = simulator
        self._first: Chooser = self.seats
        self._second: Chooser = self.spare

    def begin(self, rules: Slots, episode: loop.Episode, number: int) -> Any:
        simulator, self.history = self._simulator, []
        state = simulator.first_state(number, rules, episode.chance)
        if not simulator.all_random:
            self._first = first = simulator.bot_seats(number, rules, rng=self.seats)
            self._second = first.with_streams(self.spare)
        return state

    def pick(self, state: Any, seat: int, options: Sequence[Any]) -> Any:
        return self._first.pick(state, seat, options)

    def pick_again(
        self, rules: Slots, bans: BanState, state: Any, seat: int, options: Sequence[Any], left: int
    ) -> Any:
        allowed = [each for each in options if not bans.forbids(rules, state, seat, each, False)]
        try:
            return self._second.pick(state, seat, allowed)
        except InputError:  # a user's bot may count on its action being there
            return self.spare.pick(state, seat, allowed)

    def note(self, seat: int, action: Any, joint: bool) -> None:
        self.history.append((seat, action, joint))


class _Kernel:
    """The kernel's arguments, compiled or interpreted, and the rows that it has written."""

    def __init__(self, kernels: Kernels, games: Simulator, plan: Round, players: Players) -> None:
        seats, frequencies = games.game.players, [frequency for _, frequency in plan.bans]
        max_actions = min(plan.max_actions, games.spec.max_actions)
        self.episode = kernels.build(loop.Episode.of(seats, max_actions))
        self.bans = kernels.build(BanState.of(seats, games.first_seed, frequencies))
        self._kernels, self._plan, self._players = kernels, plan, kernels.build(players)
        self._rows: list[Array] = []
        self._read_ids()

    def try_to_play(self, numbers: range) -> bool:
        """Play the first of these games. True if game `bans.number` got stuck or failed."""
        bans, kernels = self.bans, self._kernels
        WORKER_STATUS.working_on(numbers.start, len(numbers))
        bans.number = numbers.start
        try:
            ending = kernels.run(play_games, self.episode, self._players, bans, numbers.stop)
            return ending != loop.FINISHED
        except kernels.failure:  # interpreted rules raise their own errors instead
            return True
        finally:
            self._rows.append(np.array(kernels.column(bans.rows, bans.kept), np.int64))
            if bans.tag_count != len(self._ids):
                self._read_ids()

    def add_rows_to(self, sums: Sums) -> None:
        """Sum the rows that were written since the last call."""
        if self._rows:
            rows, self._rows = np.concatenate(self._rows).reshape(-1, ban_state.ROW), []
            plays, sides, scores = rows[rows[:, 0] == GAME_ROW, 1:4].T
            _add(sums, ["played"], games=plays, sides=sides, scores=scores, squares=scores**2)
            (self._add_bans if self._plan.bans else self._add_screen)(sums, rows[rows[:, 0] >= 0])

    def _read_ids(self) -> None:
        """Tell the kernel which of the tags that it has seen are to be banned."""
        self._ids = self._kernels.by_tag(self.bans, "ids")
        for tag in self._ids.keys() & self._plan.screened:
            self.bans.screened[self._ids[tag]] = 1
        for ban, (tags, _) in enumerate(self._plan.bans):
            for index, tag in enumerate(tags):
                self.bans.ban_ids[2 * ban + index] = self._ids.get(tag, UNSEEN)

    def _add_bans(self, sums: Sums, rows: Array) -> None:
        rows = rows[rows[:, [ban_state.OFFERS, ban_state.GAIN, ban_state.LOST]].any(axis=1)]
        for number in np.unique(rows[:, 0]).tolist():
            tags = self._plan.bans[number // MEASURES][0]
            of_pair = (SYNERGY, *tags), (ALONE, *tags), (ALONE, *reversed(tags))
            key = ["ban", *(of_pair[number % MEASURES] if tags[1:] else (EFFECT, *tags, ""))]
            columns = dict(zip(_COLUMNS, rows[rows[:, 0] == number, 1:].T, strict=True))
            offers, gain = columns["offers"], columns["gain"]
            _add(sums, key, roots=offers > 0, **columns)
            _add(sums, key, offers2=offers**2, product=offers * gain, gain2=gain**2)

    def _add_screen(self, sums: Sums, rows: Array) -> None:
        sides, ids, status, scores = rows[:, :4].T
        cells = 2 * ids + (status == BANNED)
        counts, totals = np.bincount(cells), np.bincount(cells, scores)
        names = {tag_id: tag for tag, tag_id in self._ids.items()}
        for cell in np.flatnonzero(counts).tolist():
            key = ["screen", names.get(cell // 2, ""), cell % 2]
            _add(sums, key, count=counts[cell], total=totals[cell])
        _, first, sides = np.unique(sides, return_index=True, return_inverse=True)
        scores, tags = scores[first], [tag for tag in self._plan.paired if tag in self._ids]
        _add(sums, ["screened"], count=len(scores), total=scores, squares=scores**2)
        signs = np.zeros((len(scores), len(tags)))  # each averages 0, so products show interplay
        for column, tag in enumerate(tags):
            here = ids == self._ids[tag]
            signs[sides[here], column] = 1 - SCREEN_ODDS * (status[here] == BANNED)
        weights, totals = signs.T @ signs, (signs.T * scores) @ signs
        squares = (signs**2).T @ signs**2
        for pair in zip(*np.nonzero(np.triu(squares, 1)), strict=True):
            key = ["interplay", *(tags[index] for index in pair)]
            _add(sums, key, weight=weights[pair], squares=squares[pair], total=totals[pair])


def _add(sums: Sums, key: list[Any], **columns: Any) -> None:
    for name, column in columns.items():
        sums[*key, name] += int(np.sum(column))
