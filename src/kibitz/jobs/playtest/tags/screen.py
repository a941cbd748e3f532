"""Reads the screening games. They only say where to look, and no verdict rests on them."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence

from kibitz.jobs.playtest.tags.costs import Entry
from kibitz.jobs.playtest.tags.sums import Sums, group_of

STANDS_OUT, _INTERPLAY = 2.0, 2.8
"""In standard errors of the screen."""


class Screen:
    """The sums of a study's screens so far."""

    def __init__(self, sums: Sums, entries: Mapping[str, Entry]) -> None:
        self._sums, self._entries = sums, entries
        count, total, squares = (sums["screened", name] for name in ("count", "total", "squares"))
        self._mean = total / max(count, 1)
        self._spread = math.sqrt(max(squares / max(count, 1) - self._mean**2, 1))

    def oddness(self, tags: Sequence[str]) -> dict[str, float]:
        """How many standard errors each tag's ban is from what is usual in its group."""
        from kibitz.jobs.playtest.tags.usual import usual_worths  # NumPy is slow to import

        groups: dict[str, dict[str, tuple[float, float]]] = defaultdict(dict)
        for tag in tags:
            (allowed, with_it), (banned, without) = (
                (self._sums["screen", tag, ban, "count"], self._sums["screen", tag, ban, "total"])
                for ban in (0, 1)
            )
            if allowed and banned:
                error = self._spread * math.sqrt(1 / allowed + 1 / banned)
                groups[group_of(tag)][tag] = with_it / allowed - without / banned, error
        found = {}
        for members in groups.values():
            gains, errors = zip(*members.values(), strict=True)
            usuals = usual_worths(
                gains, errors, [self._entries.get(t, Entry()).cost for t in members]
            )
            for (tag, (gain, error)), usual in zip(members.items(), usuals, strict=True):
                found[tag] = (
                    (gain - min(max(gain, usual.least), usual.most)) / error if usual else 0
                )
        return found

    def interplay(self, oddness: dict[str, float]) -> list[tuple[str, ...]]:
        """The pairs whose bans do not add up, likeliest first. Strong tags are the likelier."""
        signs: dict[tuple[str, ...], float] = {}
        for key, squares in self._sums.items():
            if key[0] == "interplay" and key[3] == "squares":
                total, weight = (self._sums[*key[:3], name] for name in ("total", "weight"))
                errors = abs(total - self._mean * weight) / self._spread / math.sqrt(squares)
                strength = min(oddness.get(tag, 0) for tag in key[1:3])
                signs[key[1:3]] = errors + min(max(strength, -0.5), 2.0) - 0.5
        likely = [pair for pair, sign in signs.items() if sign > _INTERPLAY]
        likely.sort(key=lambda pair: (-signs[pair], pair))
        strongest = sorted(oddness, key=lambda tag: -oddness[tag])[:2]
        if len(strongest) == 2 and oddness[strongest[1]] > STANDS_OUT:
            likely.insert(0, tuple(sorted(strongest)))
        return [*dict.fromkeys(likely)]
