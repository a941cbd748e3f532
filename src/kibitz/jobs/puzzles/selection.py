"""Decides which proved deals go into a pack."""

import itertools
from collections import Counter
from collections.abc import Callable, Iterable
from typing import Any

from kibitz.game.errors import InputError, suggest
from kibitz.jobs.puzzles.bias import Bias
from kibitz.jobs.puzzles.difficulty import LEVELS, Level, level_bounds, level_of
from kibitz.jobs.puzzles.job import Row
from kibitz.jobs.puzzles.sources import UNLIMITED
from kibitz.jobs.puzzles.variations import Choices, every

DIFFICULTY = "difficulty"

PATIENCE = 2000
"""A game that deals without end is given up after this many deals in a row that were not kept."""

_CALIBRATION = 15, 150
"""The fewest and the most proved deals that set the bounds between the levels."""


class Selection:
    """Takes rows in order. The first wait until enough are rated to say what "easy" means."""

    def __init__(
        self,
        count: int | None,
        difficulty: str | None,
        even: Iterable[str],
        vary: Choices,
        keep: Callable[[Row, Level], None],
    ) -> None:
        self.fates: Counter[str] = Counter()
        self.levels: Counter[str] = Counter()
        self.dropped: dict[str, list[Any]] = {}
        self.bot_wins = 0
        """How many of the kept deals the bot won at least once."""
        self.bias = Bias()
        self.bounds: list[float] = []
        self.drought = 0
        self._count, self._difficulty, self._keep = count, difficulty, keep
        self._even = list(dict.fromkeys([even] if isinstance(even, str) else even))
        self._room = self._quotas(vary)
        self._calibration = min(max(3 * (count or UNLIMITED), _CALIBRATION[0]), _CALIBRATION[1])
        self._waiting: list[Row] = []
        self._ratings: list[float] = []
        self._seen: set[str] = set()

    @property
    def is_full(self) -> bool:
        """Whether the pack has all that were asked for."""
        return self.fates["kept"] == self._count

    def take(self, row: Row) -> None:
        """Consider the next deal."""
        row["repeated"], solvable = row["identity"] in self._seen, row["verdict"] == "solvable"
        self.drought += 1
        if solvable and not row["repeated"] and not self.bounds:
            self._ratings.append(row["rating"])
            self.drought = 0
        if solvable or not row["varied"]:  # or it may yet be won with other rule numbers
            self._seen.add(row["identity"])
        self._waiting.append(row)
        if self.bounds or len(self._ratings) >= self._calibration:
            self.settle()

    def settle(self) -> None:
        """Decide on the rows that wait."""
        self.bounds = self.bounds or level_bounds(self._ratings)
        for row in self._waiting:
            if not self.is_full:
                fate = self._fate(row)
                self.fates[fate] += 1
                if fate not in ("kept", "surplus"):
                    self.dropped.setdefault(fate, []).append(row["id"])
                if fate != "duplicate":
                    self.bias.add(row, fate == "kept")
        self._waiting = []

    def _fate(self, row: Row) -> str:
        if row["repeated"]:
            return "duplicate"
        if row["verdict"] != "solvable":
            return str(row["verdict"])
        level = level_of(row["rating"], self.bounds)
        group = tuple(level if name == DIFFICULTY else row["varied"][name] for name in self._even)
        if level != (self._difficulty or level) or not self._room[group]:
            return "surplus"
        self._room[group] -= 1
        self.levels[level] += 1
        self.bot_wins += row["bot_wins"] > 0
        self.drought = 0
        self._keep(row, level)
        return "kept"

    def _quotas(self, vary: Choices) -> dict[tuple[str, ...], int]:
        if self._difficulty not in (None, *LEVELS):
            hint = suggest(self._difficulty or "", LEVELS)
            raise InputError(f"There is no difficulty '{self._difficulty}'. {hint}")
        if self._even and not self._count:
            raise InputError("--even needs --count, to know how many of each to keep.")
        if self._difficulty and DIFFICULTY in self._even:
            raise InputError("Give --difficulty for one level, or --even difficulty for all three.")
        values: list[Iterable[str]] = []
        for name in self._even:
            if name != DIFFICULTY and name not in vary:
                raise InputError(
                    "--even takes 'difficulty' or a rule number that varies. "
                    f"Add --vary {name}=... with its values."
                )
            values.append([v[name] for v in every({name: vary[name]})] if name in vary else LEVELS)
        groups = list(itertools.product(*values))
        each, extra = divmod(self._count or UNLIMITED, len(groups))
        return {group: each + (index < extra) for index, group in enumerate(groups)}
