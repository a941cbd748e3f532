"""How the deals that a pack kept differ from all that were dealt."""

import math
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from kibitz.jobs.puzzles.pack_job import PackRow
from kibitz.stats import z_score

_FALSE_ALARMS = 0.05


@dataclass(frozen=True)
class Shift:
    """The mean of a feature, or the share of a rule number's value, before and after the filter."""

    name: str
    is_share: bool
    dealt: float
    kept: float
    clear: bool
    """The shift is more than chance would give, allowing for how many were looked at."""


class Bias:
    """Sums over the deals tried, by name and by whether that is a value's share."""

    def __init__(self) -> None:
        self._sums: dict[tuple[str, bool], tuple[float, ...]] = defaultdict(lambda: (0, 0, 0))
        self._dealt = self._kept = 0

    def add(self, row: PackRow, kept: bool) -> None:
        """Count one deal. Each part of a value such as 2/7/Q/5 has its share of it."""
        values = {(name, False): value for name, value in row.features.items()}
        for name, text in row.varied.items():
            parts = text.split("/")
            values |= {(f"{name}={part}", True): parts.count(part) / len(parts) for part in parts}
        for key, value in values.items():
            total, squares, of_kept = self._sums[key]
            self._sums[key] = total + value, squares + value * value, of_kept + value * kept
        self._dealt, self._kept = self._dealt + 1, self._kept + kept

    def shifts(self) -> list[Shift]:
        """One for each feature and value."""
        dealt, kept, shifts = self._dealt, self._kept, []
        for key in sorted(self._sums, key=_natural_order) if kept else ():
            total, squares, of_kept = self._sums[key]
            before, after = total / dealt, of_kept / kept
            spread = max(0.0, squares / dealt - before**2)
            # How far the mean would stray if the same number were kept at random.
            error = math.sqrt(spread / kept * (dealt - kept) / max(dealt - 1, 1))
            reach = z_score(1 - _FALSE_ALARMS / len(self._sums)) * error
            shifts.append(Shift(*key, before, after, abs(after - before) > reach + 1e-9))
        return shifts


def _natural_order(key: tuple[str, bool]) -> tuple[Any, ...]:
    """Values come after features, and 10 after 9."""
    stem, _, value = key[0].partition("=")
    return key[1], stem, not value.isdigit(), len(value), value
