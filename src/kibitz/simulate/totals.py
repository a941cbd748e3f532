"""The sums of a set of root games. Merging them is exact, and takes no account of order."""

import json
from collections import Counter
from dataclasses import dataclass, field
from typing import Any, Self

from kibitz.stats import Moments

MOST_EXAMPLES = 4
MOST_LABELS = 100
"""A metric keeps this many labels: the first in sorted order, which merging cannot change."""

Key = tuple[str | int, ...]


@dataclass
class Totals:
    """What a batch stores."""

    counts: Counter[Key] = field(default_factory=Counter)
    figures: dict[Key, Moments] = field(default_factory=dict)
    """One sample for each root game that has the figure."""
    extremes: dict[Key, tuple[float, float]] = field(default_factory=dict)
    examples: dict[str, list[tuple[int, dict[str, Any]]]] = field(default_factory=dict)
    """By cause, the first games that showed it, as (game, fault)."""
    suspects: list[tuple[int, dict[str, Any]]] = field(default_factory=list)
    """The first games that did not come out the same twice, as (game, script)."""
    lanes: int = 0
    """While tallying: also keep each figure in this many lanes, game n's in lane n % lanes."""

    @property
    def failed_share(self) -> float:
        """The share of the games that ended in an error."""
        return self.counts["failed",] / max(self.counts["games",], 1)

    def merge(self, other: Self) -> None:
        """Add another set of games to this one."""
        size = len(self.figures)
        self.counts.update(other.counts)
        for key, new in other.figures.items():
            old = self.figures.get(key, Moments())
            sums = old.count + new.count, old.total + new.total, old.squares + new.squares
            self.figures[key] = Moments(*sums)
        for key, (least, most) in other.extremes.items():
            known = self.extremes.get(key, (least, most))
            self.extremes[key] = min(least, known[0]), max(most, known[1])
        for cause, examples in other.examples.items():
            self.examples[cause] = _first(self.examples.get(cause, []) + examples)
        self.suspects = _first(self.suspects + other.suspects)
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

    def to_json(self) -> dict[str, Any]:
        """The totals as data. Sums are text, because they outgrow the numbers of databases."""
        return {
            "counts": {json.dumps(key): count for key, count in self.counts.items()},
            "figures": {
                json.dumps(key): f"{each.count} {each.total} {each.squares}"
                for key, each in self.figures.items()
            },
            "extremes": {json.dumps(key): pair for key, pair in self.extremes.items()},
            "examples": self.examples,
            "suspects": self.suspects,
        }

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        """The totals that `to_json` wrote."""

        def keyed(part: str) -> dict[Key, Any]:
            return {tuple(json.loads(key)): value for key, value in data[part].items()}

        figures = {key: Moments(*map(int, sums.split())) for key, sums in keyed("figures").items()}
        counts = Counter(keyed("counts"))
        return cls(counts, figures, keyed("extremes"), data["examples"], data["suspects"])


def _first(examples: list[tuple[int, Any]]) -> list[tuple[int, Any]]:
    return sorted(examples, key=lambda example: example[0])[:MOST_EXAMPLES]


def _family(by_key: dict[Key, Any], prefix: Key) -> dict[Any, Any]:
    size = len(prefix)
    return dict(
        sorted((key[size:], value) for key, value in by_key.items() if key[:size] == prefix)
    )


def merged(parts: list[dict[str, Any]]) -> dict[str, Any]:
    """One batch's data from those of several in a row."""
    totals = Totals()
    for part in parts:
        totals.merge(Totals.from_json(part))
    traces = [trace for part in parts for trace in part.get("traces", ())]
    return totals.to_json() | ({"traces": traces} if traces else {})
