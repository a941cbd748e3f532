"""Decides which proved deals go into a pack."""

import itertools
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from kibitz.game.errors import InputError, suggest
from kibitz.jobs.puzzles.bias import Bias
from kibitz.jobs.puzzles.difficulty import LEVELS, level_bounds, level_of
from kibitz.jobs.puzzles.pack_job import PackRow
from kibitz.jobs.puzzles.variations import Choices, every
from kibitz.simulate.run import UNLIMITED

_FEWEST_RATED, _MOST_RATED = 15, 150
"""How many proved deals set the bounds between the levels."""


class Selection:
    """Takes rows in order. The first wait until enough are rated to say what "easy" means."""

    def __init__(
        self, count: int | None, difficulty: str | None, even: Iterable[str], vary: Choices
    ) -> None:
        self.count, self._difficulty = count, difficulty
        self.fates, self.levels = Counter[str](), Counter[str]()
        self.dropped: dict[str, list[Any]] = {}
        self.bias, self.bounds = Bias(), list[float]()
        self.won_by_bot = self.since_last_kept = 0
        self._even = list(dict.fromkeys([even] if isinstance(even, str) else even))
        self._room = self._quotas(vary)
        self._to_rate = min(max(3 * (count or UNLIMITED), _FEWEST_RATED), _MOST_RATED)
        self._waiting: list[tuple[PackRow, bool]] = []
        self._ratings, self._seen = list[float](), set[str]()

    @property
    def is_full(self) -> bool:
        """Whether the pack has all that were asked for."""
        return self.fates["kept"] == self.count

    def take(self, row: PackRow) -> Iterator[tuple[PackRow, str]]:
        """Consider the next deal. Gives each that is kept because of it, with its level."""
        repeated = row.identity in self._seen
        self.since_last_kept += 1
        if row.rating is not None and not repeated and not self.bounds:
            self._ratings.append(row.rating)
            self.since_last_kept = 0
        if row.proofs or not row.varied:  # or it may yet be won with other rule numbers
            self._seen.add(row.identity)
        self._waiting.append((row, repeated))
        if self.bounds or len(self._ratings) >= self._to_rate:
            yield from self.settle()

    def settle(self) -> Iterator[tuple[PackRow, str]]:
        """Decide on the rows that wait."""
        self.bounds = self.bounds or level_bounds(self._ratings)
        waiting, self._waiting = self._waiting, []
        for row, repeated in itertools.takewhile(lambda _: not self.is_full, waiting):
            fate = "duplicate" if repeated else str(row.verdict)
            if fate == "solvable":
                level = level_of(row.rating or 0, self.bounds)
                fate = "kept" if self._admit(row, level) else "surplus"
            else:
                self.dropped.setdefault(fate, []).append(row.id)
            if fate == "kept":
                yield row, level
            self.fates[fate] += 1
            if not repeated:
                self.bias.add(row, fate == "kept")

    def _admit(self, row: PackRow, level: str) -> bool:
        group = tuple(level if name == "difficulty" else row.varied[name] for name in self._even)
        if level != (self._difficulty or level) or not self._room[group]:
            return False
        self._room[group] -= 1
        self.levels[level] += 1
        self.won_by_bot += bool(row.bot_wins)
        self.since_last_kept = 0
        return True

    def _quotas(self, vary: Choices) -> dict[tuple[str, ...], int]:
        """How many deals to keep for each combination of the values that must be even."""
        if self._difficulty not in (None, *LEVELS):
            hint = suggest(self._difficulty or "", LEVELS)
            raise InputError(f"There is no difficulty '{self._difficulty}'. {hint}")
        if self._even and not self.count:
            raise InputError("--even needs --count, to know how many of each to keep.")
        if self._difficulty and "difficulty" in self._even:
            raise InputError("Give --difficulty for one level, or --even difficulty for all three.")
        choices: dict[str, Any] = {"difficulty": [[*LEVELS]], **vary}
        for name in set(self._even) - choices.keys():
            raise InputError(
                "--even takes 'difficulty' or a rule number that varies. "
                f"Add --vary {name}=... with its values."
            )
        values = [[each[name] for each in every({name: choices[name]})] for name in self._even]
        groups = list(itertools.product(*values))
        each, extra = divmod(self.count or UNLIMITED, len(groups))
        return {group: each + (index < extra) for index, group in enumerate(groups)}
