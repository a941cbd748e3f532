"""In a worker: drives the kernel of `bans.py`, and sums its rows as whole numbers."""

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np

from kibitz.backends.kernels import Kernels
from kibitz.jobs.playtest.tags.bans import Players, play_roots
from kibitz.jobs.playtest.tags.steps import Step
from kibitz.jobs.playtest.tags.sums import BAN_FIELDS, Sums, measures_of
from kibitz.jobs.playtest.tags.workspace import MEASURES, ROW, SCREEN_ODDS, UNMET, Bans
from kibitz.simulate.loop import FINISHED, Episode

Array = np.ndarray[Any, Any]


class Bench:
    """One step's workspaces on one engine."""

    def __init__(self, kernels: Kernels, step: Step, seats: int, players: Players) -> None:
        self.episode = kernels.build(Episode.of(seats, step.max_actions))
        self._kernels, self._step, self._players = kernels, step, kernels.build(players)
        self._bans = kernels.build(Bans.of(seats, [share for _, share in step.arms]))
        self._bans.tags_waits = bool(step.restriction)
        self._places: dict[str, int] = {}
        self._rows: list[Array] = []
        self._introduce()

    def play(self, first_seed: int, start: int, stop: int) -> tuple[int, bool]:
        """Play a slice of these roots. Returns the next root, and whether that one got stuck.

        If the rules raise, `root` is the one at fault, and nothing of it is kept.
        """
        bans, kernels = self._bans, self._kernels
        bans.root = start
        try:
            ending = kernels.run(play_roots, self.episode, self._players, bans, first_seed, stop)
        finally:
            cells = np.array(kernels.column(bans.rows, bans.kept), np.int64)
            self._rows.append(cells.reshape(-1, ROW))
            if bans.known != len(self._places):
                self._introduce()
        return bans.root, ending != FINISHED

    @property
    def root(self) -> int:
        """The root in hand."""
        return self._bans.root

    def take_sums(self) -> Sums:
        """The sums of all that was played since the last call."""
        sums, rows, self._rows = Sums(), self._rows, []
        for name in ("games", "sides", "scores", "squares"):
            sums["played", name] = getattr(self._bans, f"kept_{name}")
            setattr(self._bans, f"kept_{name}", 0)
        if len(table := np.concatenate(rows) if rows else ()):
            (self._sum_bans if self._step.arms else self._sum_screen)(sums, np.asarray(table))
        return sums

    def _introduce(self) -> None:
        bans, self._places = self._bans, self._kernels.by_tag(self._bans, "places")
        for tag in self._step.screened:
            if tag in self._places:
                bans.screened[self._places[tag]] = 1
        for arm, (tags, _) in enumerate(self._step.arms):
            for index, tag in enumerate(tags):
                bans.banned[2 * arm + index] = self._places.get(tag, UNMET)

    def _sum_bans(self, sums: Sums, table: Array) -> None:
        for number in np.unique(table[:, 0]).tolist():
            measures = measures_of(self._step.arms[number // MEASURES][0])
            if number % MEASURES < len(measures):
                _, offers, gains, *others = table[table[:, 0] == number].T
                squares = offers * offers, offers * gains, gains * gains
                columns = offers > 0, offers, gains, *squares, *others
                for name, column in zip(BAN_FIELDS, columns, strict=True):
                    sums["ban", *measures[number % MEASURES], name] += int(column.sum())

    def _sum_screen(self, sums: Sums, table: Array) -> None:
        games, places, banned, scores = table[:, :4].T
        cells, size = 2 * places + banned, 2 * self._bans.known + 2
        counts, totals = np.bincount(cells, None, size), np.bincount(cells, scores, size)
        for (tag, place), ban in itertools.product(self._places.items(), (0, 1)):
            if counts[2 * place + ban]:
                sums["screen", tag, ban, "count"] += int(counts[2 * place + ban])
                sums["screen", tag, ban, "total"] += int(totals[2 * place + ban])
        _, first, sides = np.unique(games, return_index=True, return_inverse=True)
        own = scores[first]
        for name, value in (("count", len(own)), ("total", own.sum()), ("squares", own @ own)):
            sums["screened", name] += int(value)
        paired = [tag for tag in self._step.paired if tag in self._places]
        coins = np.zeros((len(own), len(paired)))  # each averages 0, so products show interplay
        for column, tag in enumerate(paired):
            here = places == self._places[tag]
            coins[sides[here], column] = 1 - SCREEN_ODDS * banned[here]
        _sum_pairs(sums, paired, coins, own)


def _sum_pairs(sums: Sums, tags: Sequence[str], coins: Array, scores: Array) -> None:
    squares = coins * coins
    products = {
        "weight": coins.T @ coins,
        "squares": squares.T @ squares,
        "total": (coins.T * scores) @ coins,
    }
    for first, second in zip(*np.nonzero(np.triu(products["squares"], 1)), strict=True):
        for name, matrix in products.items():
            sums["interplay", tags[first], tags[second], name] += int(matrix[first, second])
