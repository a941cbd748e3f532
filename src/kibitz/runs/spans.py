"""Sets of item numbers."""

import bisect
from collections.abc import Iterable, Iterator
from typing import Self


class Spans:
    """A set of whole numbers, kept as the edges of its ranges."""

    def __init__(self, ranges: Iterable[range] = ()) -> None:
        self._edges: list[int] = []
        for items in ranges:
            self.add(items)

    def __iter__(self) -> Iterator[range]:
        return map(range, self._edges[::2], self._edges[1::2])

    def __bool__(self) -> bool:
        return bool(self._edges)

    def __sub__(self, other: Iterable[range]) -> Self:
        rest = type(self)(self)
        for items in other:
            rest.remove(items)
        return rest

    def add(self, items: range) -> None:
        """Put these in."""
        self._set(items, inside=True)

    def remove(self, items: range) -> None:
        """Take these out."""
        self._set(items, inside=False)

    def overlaps(self, items: range) -> bool:
        """Whether any of these is in the set."""
        place = bisect.bisect_right(self._edges, items.start)
        return place % 2 == 1 or place != bisect.bisect_left(self._edges, items.stop)

    def lowest(self, count: int) -> list[range]:
        """The first so many."""
        found = []
        for items in self:
            if count > 0:
                found.append(items[:count])
            count -= len(items)
        return found

    def _set(self, items: range, inside: bool) -> None:
        if items:
            low = bisect.bisect_left(self._edges, items.start)
            high = bisect.bisect_right(self._edges, items.stop)
            ends = (low, items.start), (high, items.stop)
            self._edges[low:high] = [edge for place, edge in ends if place % 2 != inside]
