"""Sums a batch's scoresheet into totals. All the rows of one root game make one sample."""

import itertools
from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np

from kibitz.backends.kernels import Kernels
from kibitz.game.contract import defines
from kibitz.simulate.game_rows import SAMPLED_GAMES, Readings, game_rows
from kibitz.simulate.observers import Emitted
from kibitz.simulate.scoresheet import Scoresheet
from kibitz.simulate.simulator import Simulator
from kibitz.simulate.totals import MOST_LABELS, Key, Totals
from kibitz.stats import SCALE, Moments

Array = np.ndarray[Any, Any]
_ALL = slice(None)


@dataclass
class _Rows:
    """Weighted rows, in the order of their root games."""

    totals: Totals
    roots: Array
    weights: Array

    def __post_init__(self) -> None:
        self._one_each = (np.diff(self.roots) > 0).all() and (self.weights == 1).all()

    def means(self, values: Array, rows: Any = _ALL) -> Array:
        """Each root's weighted mean of the values, which belong to these rows."""
        values = values.astype(float)
        if self._one_each and rows is _ALL:
            return values
        roots, weights = self.roots[rows] - self.roots[0], self.weights[rows]
        total = np.bincount(roots, weights)
        means: Array = np.bincount(roots, weights * values)[total > 0] / total[total > 0]
        return means

    def add(self, key: Key, values: Array, rows: Any = _ALL) -> None:
        """Make a figure."""
        if len(values) and len(means := self.means(values, rows)):
            self.totals.figures[key] = _moments(means)
            if self.totals.lanes:
                lanes = np.unique(self.roots[rows]) % self.totals.lanes
                for lane in np.unique(lanes).tolist():
                    self.totals.figures["lane", *key, lane] = _moments(means[lanes == lane])

    def add_with_range(self, key: Key, values: Array, rows: Any = _ALL) -> None:
        """Make a figure, and note its least and greatest value."""
        self.add(key, values, rows)
        if len(values):
            self.totals.extremes[key] = float(values.min()), float(values.max())


def _moments(values: Array) -> Moments:
    halves = values * 2
    if (halves == np.rint(halves)).all() and np.abs(halves).max() < 1 << 22:  # the usual case
        whole, unit = halves.astype(np.int64), SCALE // 2
        return Moments(len(values), int(whole.sum()) * unit, int(whole @ whole) * unit**2)
    distinct, counts = np.unique(np.rint(values * SCALE), return_counts=True)
    pairs = list(zip(map(int, distinct.tolist()), counts.tolist(), strict=True))
    return Moments(len(values), sum(v * n for v, n in pairs), sum(v * v * n for v, n in pairs))


def tally(
    totals: Totals, kernels: Kernels, scoresheet: Scoresheet, simulator: Simulator
) -> list[tuple[int, str, str]]:
    """Add a scoresheet's figures to the totals.

    Returns a result to store for each game that is among the stage's first.
    """
    players, lineup = simulator.game.players, simulator.lineup
    for name, measure in itertools.product(("offered", "used", "happened"), ("times", "games")):
        for tag, count in kernels.by_tag(getattr(scoresheet, name), measure).items():
            totals.counts["tag", tag, name, measure] += count
    readings, count = kernels.take_readings(), scoresheet.rows
    if not count:
        return []

    def column(cells: Any, width: int = 1) -> Array:
        return np.asarray(kernels.column(cells, count * width))

    rows = _Rows(totals, column(scoresheet.roots), column(scoresheet.weights))
    scores = column(scoresheet.scores, players).astype(float).reshape(count, players).T.copy()
    edges = scores - sum(scores[1:], scores[0]) / players
    _tally_seats(rows, scores, edges)
    if len(set(lineup.names)) > 1 and not lineup.branching:
        seated = lineup.seated(rows.roots, players, len(simulator.deals))
        _tally_bots(rows, scores, np.array(lineup.names)[np.array(seated)])
    lengths = column(scoresheet.lengths)
    _tally_lengths(rows, lengths)
    _tally_metrics(rows, readings)
    roles = (
        kernels.labels(scoresheet.roles, count * players)
        if defines(simulator.game, "roles")
        else []
    )
    holders = _tally_roles(rows, scores, edges, roles) if roles else {}
    if holders:
        _tally_pairs(rows, scores, holders, np.array(simulator.loaded.sides))
    for role, held in holders.items():
        for scope, among in (("played", held), ("won", held & (scores == 1))):
            _tally_games_of(rows, (scope, role), among.sum(axis=0) > 0, lengths, readings)
    first = slice(0 if lineup.branching else np.searchsorted(rows.roots, SAMPLED_GAMES))
    sample = rows.roots[first].tolist(), lengths[first].tolist(), scores.T[first].tolist()
    return game_rows(*sample, roles, readings)


def _tally_seats(rows: _Rows, scores: Array, edges: Array) -> None:
    players = len(scores)
    for seat in range(players):
        rows.add(("score", seat), scores[seat])
        rows.add(("win", seat), scores[seat] == 1)
        rows.add(("edge", seat), edges[seat])
    rows.add(("draw",), (scores == scores[0]).all(axis=0) & (scores[0] < 1) & (players > 1))


def _tally_bots(rows: _Rows, scores: Array, seated: Array) -> None:
    for name in np.unique(seated).tolist():
        seats, games = np.nonzero(seated == name)
        rows.add(("bot", name), scores[seats, games], games)


def _tally_lengths(rows: _Rows, lengths: Array) -> None:
    rows.add_with_range(("length",), lengths)
    distinct, counts = np.unique(np.rint(rows.means(lengths)).astype(int), return_counts=True)
    for length, count in zip(distinct.tolist(), counts.tolist(), strict=True):
        rows.totals.counts["length", length] += count


def _tally_games_of(
    rows: _Rows, prefix: Key, among: Array, lengths: Array, readings: Readings
) -> None:
    """The length and the metrics of some of the games, under keys that start this way."""
    part = _Rows(Totals(), rows.roots, rows.weights)
    part.add_with_range(("length",), lengths[among], np.flatnonzero(among))
    kept = []
    for name, label, places, numbers in readings:
        if (wanted := among[at := np.asarray(places)]).any():
            kept.append((name, label, at[wanted], np.asarray(numbers)[wanted]))
    _tally_metrics(part, kept)
    rows.totals.figures |= {prefix + key: each for key, each in part.totals.figures.items()}
    rows.totals.extremes |= {prefix + key: each for key, each in part.totals.extremes.items()}


def _tally_metrics(rows: _Rows, readings: Readings) -> None:
    labelled: dict[str, dict[str, Array]] = defaultdict(dict)
    for name, label, at, numbers in readings:
        at, numbers = np.asarray(at), np.asarray(numbers)
        if label is None:
            finite = np.abs(numbers) < 1e100
            rows.add_with_range(("metric", name), numbers[finite], at[finite])
        else:
            labelled[name][label] = at
    for name, labels in labelled.items():
        every = np.sort(np.concatenate(list(labels.values())))
        rows.add(("labelled", name), np.ones(len(every)), every)
        for label in sorted(labels)[:MOST_LABELS]:
            rows.add(("label", name, label), np.isin(every, labels[label]), every)


def _tally_roles(rows: _Rows, scores: Array, edges: Array, labels: list[str]) -> dict[str, Array]:
    """Returns, for each role, whether each seat had it in each row."""
    numbers = {name: number for number, name in enumerate(Counter(labels))}
    roles = np.array([numbers[label] for label in labels]).reshape(-1, len(scores)).T
    mixed = (roles != roles[0]).any(axis=0)  # a mirror match says nothing of a role's strength
    seated = {name: roles == number for name, number in numbers.items()}
    for name, here in seated.items():
        for key, values, where in (("role", scores, here), ("role edge", edges, here & mixed)):
            seats, games = np.nonzero(where)
            rows.add((key, name), values[seats, games], games)
        for seat in np.flatnonzero(here.any(axis=1)).tolist():
            rows.totals.counts["role seat", name, seat] += len(np.unique(rows.roots[here[seat]]))
            games = np.flatnonzero(here[seat])
            rows.add(("role in seat", name, seat), scores[seat, games], games)
    return seated


def _tally_pairs(rows: _Rows, scores: Array, seated: dict[str, Array], sides: Array) -> None:
    """Each role's score with each other role on another side, and with it on its own."""
    allied = sides[:, None] == sides
    for key, seats_meet in (("matchup", ~allied), ("alliance", allied)):
        met = {name: seats_meet @ here for name, here in seated.items()}
        for name, other in itertools.permutations(seated, 2):
            seats, games = np.nonzero(seated[name] & met[other])
            rows.add((key, name, other), scores[seats, games], games)


def tally_results(totals: Totals, results: list[tuple[int, Emitted]]) -> None:
    """Add a figure for each numeric field of the observers' results, which come by game."""
    columns: dict[tuple[str, str], list[tuple[int, float, float]]] = defaultdict(list)
    for game, (name, _, fields, weight) in results:
        totals.counts["result", name] += 1
        for field, value in fields.items():
            if abs(value) < 1e100:
                columns[name, field].append((game, weight, value))
    for key, cells in columns.items():
        games, weights, values = zip(*cells, strict=True)
        rows = _Rows(totals, np.array(games), np.array(weights))
        rows.add_with_range(("result", *key), np.array(values, float))
