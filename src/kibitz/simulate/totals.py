"""The sums of a set of root games. Merging them is exact, and takes no account of order."""

import json
from collections import Counter
from dataclasses import dataclass, field
from typing import Any, Self

from kibitz.formats.replays import Script
from kibitz.game.data import Model, from_data, to_data
from kibitz.simulate.faults import Fault
from kibitz.stats import Moments

MOST_EXAMPLES = 4
MOST_LABELS = 100
"""A metric keeps this many labels: the first in sorted order, which merging cannot change."""

Key = tuple[str | int, ...]


class Trace(Model, frozen=True):
    """A game's scores, and each seat's features at evenly spaced points of it."""

    scores: list[float]
    points: list[list[dict[str, float]]]
    game: int = 0


class LotRows(Model, frozen=True):
    """The lots of some games, as `simulate/lots/rows.py` packs them."""

    tags: list[str]
    packed: bytes


class _Stored(Model, frozen=True, omit_defaults=True):
    """A batch's data. Keys are JSON, and sums are text, as they outgrow a database's numbers."""

    counts: dict[str, int]
    figures: dict[str, str]
    extremes: dict[str, tuple[float, float]]
    examples: dict[str, list[tuple[int, Fault]]]
    suspects: list[tuple[int, Script]]
    traces: list[Trace] = []
    lots: list[LotRows] = []


@dataclass
class Totals:
    """What a batch stores."""

    counts: Counter[Key] = field(default_factory=Counter)
    figures: dict[Key, Moments] = field(default_factory=dict)
    """One sample for each root game that has the figure."""
    extremes: dict[Key, tuple[float, float]] = field(default_factory=dict)
    examples: dict[str, list[tuple[int, Fault]]] = field(default_factory=dict)
    """By cause, the first games that showed it, as (game, fault)."""
    suspects: list[tuple[int, Script]] = field(default_factory=list)
    """The first games that did not come out the same twice, as (game, script)."""
    traces: list[Trace] = field(default_factory=list)
    lots: list[LotRows] = field(default_factory=list)
    results: list[tuple[int, str, str]] = field(default_factory=list)
    """Rows of (game, name, JSON text). They are stored in a table of their own."""
    lanes: int = 0
    """While tallying: also keep each figure in this many lanes, game n's in lane n % lanes."""

    @property
    def failed_share(self) -> float:
        """The share of the games that ended in an error."""
        return self.counts["failed",] / max(self.counts["games",], 1)

    @property
    def scores_alike(self) -> bool:
        """Whether all seats had one score in every game, as in a solo or a co-operative game."""
        return not any(each.squares for each in self.family("edge").values())

    @property
    def lengths(self) -> dict[int, int]:
        """How many finished games had each number of actions."""
        return {length: games for (length,), games in self.counted("length").items()}

    def merge(self, other: Self) -> None:
        """Add another set of games to this one."""
        size = len(self.figures)
        self.counts.update(other.counts)
        for key, new in other.figures.items():
            self.figures[key] = self.figures.get(key, Moments()) + new
        for key, (least, most) in other.extremes.items():
            known = self.extremes.get(key, (least, most))
            self.extremes[key] = min(least, known[0]), max(most, known[1])
        for cause, examples in other.examples.items():
            self.examples[cause] = _first(self.examples.get(cause, []) + examples)
        self.suspects = _first(self.suspects + other.suspects)
        self.traces += other.traces
        self.lots += other.lots
        self.results += other.results
        if len(self.figures) > size:
            self._limit_labels()

    def _limit_labels(self) -> None:
        """A role's games have labels of their own, under a prefix of two names."""
        metrics = [key for key in self.figures if len(key) in (2, 4) and key[-2] == "labelled"]
        for *prefix, _, metric in metrics:
            for label in sorted(self.family(*prefix, "label", metric))[MOST_LABELS:]:
                del self.figures[*prefix, "label", metric, *label]

    def family(self, *prefix: str | int) -> dict[Any, Moments]:
        """The figures whose keys start this way, by the rest of the key, in order."""
        return _family(self.figures, prefix)

    def counted(self, *prefix: str | int) -> dict[Any, int]:
        """The counts whose keys start this way, by the rest of the key, in order."""
        return _family(self.counts, prefix)

    def stored(self) -> Any:
        """The totals as a batch's data."""
        sums = {key: f"{m.count} {m.total} {m.squares}" for key, m in self.figures.items()}
        parts: Any = self.counts, sums, self.extremes
        counts, figures, extremes = ({json.dumps(k): v for k, v in p.items()} for p in parts)
        lists = self.suspects, self.traces, self.lots
        return to_data(_Stored(counts, figures, extremes, self.examples, *lists))

    @classmethod
    def load(cls, data: Any) -> Self:
        """The totals that `stored` gave this for."""
        own = from_data(data, _Stored)
        parts: Any = own.counts, own.figures, own.extremes
        counts, sums, extremes = ({tuple(json.loads(k)): v for k, v in p.items()} for p in parts)
        figures = {key: Moments(*map(int, text.split())) for key, text in sums.items()}
        lists = own.suspects, own.traces, own.lots
        return cls(Counter(counts), figures, extremes, own.examples, *lists)


def _first(examples: list[tuple[int, Any]]) -> list[tuple[int, Any]]:
    return sorted(examples, key=lambda example: example[0])[:MOST_EXAMPLES]


def _family(by_key: dict[Key, Any], prefix: Key) -> dict[Any, Any]:
    size = len(prefix)
    return dict(
        sorted((key[size:], value) for key, value in by_key.items() if key[:size] == prefix)
    )
