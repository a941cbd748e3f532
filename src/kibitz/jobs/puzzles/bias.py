"""How the deals that a pack kept differ from all that were dealt."""

import math
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from kibitz.stats import z_score

_CONFIDENCE = 0.95


@dataclass(frozen=True)
class Shift:
    """The mean of a feature, or the share of a rule number's value, before and after the filter."""

    name: str
    is_share: bool
    dealt: float
    kept: float
    clear: bool
    """The shift is more than chance would give, allowing for how many were looked at."""


@dataclass
class _Sums:
    total: float = 0.0
    squares: float = 0.0
    kept: float = 0.0


class Bias:
    """Sums over the deals tried."""

    def __init__(self) -> None:
        self._sums: dict[tuple[str, bool], _Sums] = defaultdict(_Sums)
        self._dealt = self._kept = 0

    def add(self, row: dict[str, Any], kept: bool) -> None:
        """Count one deal. Each part of a value such as 2/7/Q/5 has its share of it."""
        values = {(name, False): value for name, value in row["features"].items()}
        for name, text in row["varied"].items():
            parts = text.split("/")
            values |= {(f"{name}={part}", True): parts.count(part) / len(parts) for part in parts}
        for name, value in values.items():
            sums = self._sums[name]
            sums.total, sums.squares = sums.total + value, sums.squares + value * value
            sums.kept += value * kept
        self._dealt, self._kept = self._dealt + 1, self._kept + kept

    def shifts(self) -> list[Shift]:
        """One for each feature and value."""
        dealt, kept, shifts = self._dealt, self._kept, []
        for (name, is_share), sums in sorted(self._sums.items(), key=_natural) if kept else ():
            before, after = sums.total / dealt, sums.kept / kept
            spread = max(0.0, sums.squares / dealt - before**2)
            # How far the mean would stray if the same number were kept at random.
            error = math.sqrt(spread / kept * (dealt - kept) / max(dealt - 1, 1))
            reach = z_score(1 - (1 - _CONFIDENCE) / len(self._sums)) * error
            shifts.append(Shift(name, is_share, before, after, abs(after - before) > reach + 1e-9))
        return shifts


def _natural(item: tuple[tuple[str, bool], _Sums]) -> tuple[Any, ...]:
    """Values come after features, and 10 after 9."""
    (name, is_share), _ = item
    stem, _, value = name.partition("=")
    return is_share, stem, not value.isdigit(), len(value), value
