"""One field of the stored results, grouped by another.

As everywhere, the results of one root game are averaged first and make one sample.
"""

import bisect
import contextlib
import functools
import itertools
import json
import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Literal

from kibitz.game.data import Model
from kibitz.game.errors import suggest
from kibitz.jobs.reports.library import Data, Library, NotFoundError
from kibitz.stats import SCALE, Moments, bounded_interval, mean_interval

SAMPLE = 20_000
"""So many results are read while a page waits. Games are alike, so the first are a fair sample."""

OTHERS, MISSING, EVERY = "(others)", "(none)", "all"

_SURVEYED, _MOST_FIGURES, _MOST_VALUES, _MOST_EXACT, _BINS = 2000, 1000, 12, 24, 12


@dataclass(frozen=True)
class Field:
    """A field, as the first results show it."""

    path: tuple[str, ...]
    kind: Literal["number", "flag", "label"]
    values: list[Any]
    """Its distinct values: numbers in order, or labels with the commonest first."""

    def of(self, fields: Any) -> Any:
        """Its value in a result, or None."""
        for key in self.path:
            fields = fields.get(key) if isinstance(fields, dict) else None
        return fields


@dataclass(frozen=True)
class Group:
    """A field's mean within a group or, for a label, the share that has `value`."""

    group: str
    value: str | None
    results: int
    games: int
    mean: float
    low: float | None
    high: float | None


@dataclass(frozen=True)
class Grouping:
    """The groups, in the order of their numbers if they have any."""

    field: str
    by: str | None
    share: bool
    ordered: bool
    results: int
    complete: bool
    """False if only the first of the results were read."""
    groups: list[Group]


class Question(Model, frozen=True):
    """Which field of which results to group, and by what."""

    run: int
    stage: int
    name: str
    field: str
    by: str | None
    confidence: float


def flattened(data: Data, path: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], Any]]:
    """Each value that is no dict, with the keys that lead to it."""
    for key, value in data.items():
        yield from (
            flattened(value, (*path, key)) if isinstance(value, dict) else [((*path, key), value)]
        )


def even_edges(least: float, most: float, bins: int, whole: bool) -> list[float]:
    """Round numbers that cut a range into at most about so many equal parts."""
    rough = (most - least) / bins or 1
    power = 10.0 ** math.floor(math.log10(rough))
    step = max(next(power * n for n in (1, 2, 5, 10) if power * n >= rough), whole)
    return [n * step for n in range(math.floor(least / step), math.floor(most / step) + 2)]


def _label(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:.10g}"
    return MISSING if value is None else value if isinstance(value, str) else json.dumps(value)


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float) and abs(value) < 1e100


class Results:
    """The results of one name in one stage. It holds the first of them."""

    def __init__(self, library: Library, run: int, stage: int, name: str) -> None:
        self._stored = functools.partial(library.results, run, name, stage)
        rows = [*itertools.islice(self._every(), SAMPLE + 1)]
        if not rows:
            raise NotFoundError(f"Stage {stage} of run {run} has no results called '{name}'.")
        self._complete = len(rows) <= SAMPLE
        whole_games = rows if self._complete else [row for row in rows if row[0] != rows[-1][0]]
        self._rows = whole_games or rows
        self.fields = _fields_of(fields for _, fields in rows[:: math.ceil(len(rows) / _SURVEYED)])

    def _every(self) -> Iterator[tuple[int, Data]]:
        return ((row["game"], row["fields"]) for row in self._stored())

    def grouped(self, field: str, by: str | None, confidence: float, whole: bool) -> Grouping:
        """From the first results or, if `whole`, from all."""
        for name in filter(None, (field, by)):
            if name not in self.fields:
                raise NotFoundError(f"There is no field '{name}'. {suggest(name, self.fields)}")
        measured, grouper = self.fields[field], self.fields[by] if by else None
        rows = self._every() if whole and not self._complete else self._rows
        sums = _Sums(measured, _namer(grouper))
        for _, game in itertools.groupby(rows, key=lambda row: row[0]):
            sums.add_game(fields for _, fields in game)
        return Grouping(
            field,
            by,
            share=measured.kind != "number",
            ordered=bool(grouper and grouper.kind == "number"),
            results=sums.results.total(),
            complete=whole or self._complete,
            groups=[*sums.groups(confidence)],
        )


def group_all(db: str | None, question: Question) -> Grouping:
    """The grouping of all of the results. It can take seconds, so a worker calls it."""
    with contextlib.closing(Library(db)) as library:
        results = Results(library, question.run, question.stage, question.name)
        return results.grouped(question.field, question.by, question.confidence, whole=True)


def _fields_of(rows: Iterable[Data]) -> dict[str, Field]:
    seen: dict[tuple[str, ...], list[Any]] = defaultdict(list)
    for path, value in itertools.chain.from_iterable(map(flattened, rows)):
        if value is not None:
            seen[path].append(value)
    fields = {}
    for path, values in seen.items():
        if all(isinstance(value, bool) for value in values):
            found = Field(path, "flag", [False, True])
        elif all(map(_is_number, values)):
            found = Field(path, "number", sorted(set(values)))
        else:
            found = Field(path, "label", [v for v, _ in Counter(map(_label, values)).most_common()])
        fields[".".join(path)] = found
    return fields


_Key = tuple[float, str]
"""A group's place in the order, and its name."""


def _namer(field: Field | None) -> Callable[[Data], _Key]:
    """A function that gives a result's group. A number with many values is cut into ranges."""
    if field is None:
        return lambda _: (0, EVERY)
    values, edges = field.values, list[float]()
    whole = field.kind == "number" and all(value == int(value) for value in values)
    if field.kind == "number" and len(values) > _MOST_EXACT:
        edges = even_edges(values[0], values[-1], _BINS, whole)
    spans = [f"{low:.10g} to {high - whole:.10g}" for low, high in itertools.pairwise(edges)]
    names = [f"under {edges[0]:.10g}", *spans, f"{edges[-1]:.10g} or more"] if edges else []

    def name_of(fields: Data) -> _Key:
        value = field.of(fields)
        if field.kind != "number" or not _is_number(value):
            return math.inf, _label(value)
        return (
            (place := bisect.bisect(edges, value), names[place])
            if edges
            else (value, _label(value))
        )

    return name_of


class _Sums:
    """For each group, and each value of a label, the sums of the games' means."""

    def __init__(self, field: Field, namer: Callable[[Data], _Key]) -> None:
        self._field, self._namer = field, namer
        self._common = set(field.values[:_MOST_VALUES])
        self._most_groups = _MOST_FIGURES // (len(self._common) if field.kind == "label" else 1)
        self.results: Counter[_Key] = Counter()
        self._games: Counter[_Key] = Counter()
        self._sums: dict[tuple[_Key, str | None], list[int]] = defaultdict(lambda: [0, 0])

    def add_game(self, rows: Iterable[Data]) -> None:
        labels, found = self._field.kind == "label", defaultdict(list)
        for fields in rows:
            value = self._field.of(fields)
            if value is not None if labels else _is_number(value):
                key = self._namer(fields)
                crowded = len(self._games) >= self._most_groups and key not in self._games
                found[(math.inf, OTHERS) if crowded else key].append(value)
        for key, values in found.items():
            self.results[key] += len(values)
            self._games[key] += 1
            if labels:
                named = (each if each in self._common else OTHERS for each in map(_label, values))
                for label, count in Counter(named).items():
                    self._add(key, label, count / len(values))
            else:
                self._add(key, None, sum(values) / len(values))

    def groups(self, confidence: float) -> Iterator[Group]:
        values = sorted({value for _, value in self._sums}, key=str)
        for key, value in itertools.product(sorted(self._games), values):
            samples = Moments(self._games[key], *self._sums[key, value])
            interval = mean_interval if self._field.kind == "number" else bounded_interval
            low, high = interval(samples, confidence) or (None, None)
            yield Group(key[1], value, self.results[key], samples.count, samples.mean, low, high)

    def _add(self, key: _Key, value: str | None, mean: float) -> None:
        sums, scaled = self._sums[key, value], round(mean * SCALE)
        sums[0] += scaled
        sums[1] += scaled * scaled
