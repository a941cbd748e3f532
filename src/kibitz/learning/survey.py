"""Looks at the states of a few random games, to find out what each part of a state is."""

import re
from collections import defaultdict, deque
from collections.abc import Iterator, Sized
from dataclasses import dataclass, field
from typing import Any

from kibitz.formats.bot_files import Kind
from kibitz.learning.parts import (
    ARRAY,
    DEEPEST,
    LIST,
    MAPPING,
    NOTHING,
    OBJECT,
    PLAIN,
    RECORD,
    SET,
    fields_of,
    form_of,
    in_order,
    is_number,
    joined,
    name_of,
)

_BITS = 1 << 24
"""A whole number as large as this is taken for a bitboard."""
_MOST_TEXTS, _MOST_ITEMS = 400, 100
_LARGE_PART, _LARGE_STATES = 30, (100, 600)
"""In values. While the state is larger than the first, a large part that never changes is left out.
While it is larger than the second, so is one that changes only between games, such as a map."""
_SEAT_WORDS = re.compile(r"(?i)turn|player|seat|owner|side|active|current|mover|dealer|leader")


@dataclass
class _Part:
    """What has been seen at one path."""

    above: "_Part | None" = None
    lengths: set[int] = field(default_factory=set)
    numbers: set[float] = field(default_factory=set)
    texts: set[str] = field(default_factory=set)
    keys: set[frozenset[str]] = field(default_factory=set)
    classes: set[type] = field(default_factory=set)
    is_home: bool = False
    """It has held a value that no much shorter path leads to, unlike a link back to the game."""
    objects: int = 0
    shared: int = 0
    """How many of those objects an earlier game held too."""
    is_mutable: bool = False
    """One of them has been seen to change."""
    values: int = 0
    last: int | None = None
    """A hash of its values in the last state."""
    changes: int = 0
    """0 if it never does, 1 if only between games, and 2 if during one. Its parts count too."""

    def lineage(self) -> Iterator["_Part"]:
        yield self
        yield from self.above.lineage() if self.above else ()


class Survey:
    """Takes states, and then says what their parts are."""

    def __init__(self, players: int) -> None:
        self.work = 0
        """How many values it has looked at."""
        self._seats, self._parts = frozenset(map(str, range(players))), {"": _Part()}
        self._met: dict[
            int, tuple[int, list[Any], Any]
        ] = {}  # holding an object keeps its id in use
        self._states, self._last_game = 0, -1

    def add(self, seen: Any, game: int) -> None:
        """Look at what a seat sees in the game of this number, nearest parts first."""
        waiting, met = deque([("", seen, 0)]), dict[int, tuple[Any, int]]()
        held = defaultdict[str, list[Any]](list)
        while waiting:
            shape, value, depth = waiting.popleft()
            value = value.tolist() if form_of(type(value)) == ARRAY else value
            part, form = self._parts[shape], form_of(type(value))
            held[shape].append(self._note(part, value, form, game))
            is_near = isinstance(value, tuple) or met.get(id(value), (0, depth))[1] >= depth - 1
            part.is_home |= is_near
            if form not in (PLAIN, NOTHING) and depth < DEEPEST and is_near:
                met.setdefault(id(value), (value, depth))
                for below, item in self._below(shape, value, form):
                    self._parts.setdefault(below, _Part(part))
                    waiting.append((below, item, depth + 1))
        self._note_changes(held, game)

    def kinds(self) -> dict[str, Kind]:
        """The parts that are more than a number, a text, a pile or an object."""
        kinds = {shape: self._kind(shape, part) for shape, part in self._parts.items()}
        kinds |= dict.fromkeys(self._not_worth_reading(kinds), "ignored")
        unread = {id(self._parts[s]) for s, kind in kinds.items() if kind in ("name", "ignored")}
        return {
            shape: kind
            for shape, kind in sorted(kinds.items())
            if kind and unread.isdisjoint(map(id, [*self._parts[shape].lineage()][1:]))
        }

    def can_face_a_seat(self) -> bool:
        """Whether the seats' own parts of the state are in lists by seat, which can be turned."""
        lists = [shape for shape, kind in self.kinds().items() if kind == "by seat"]
        return any(s.startswith("state") and self._parts[s].changes > 1 for s in lists)

    def scales(self) -> dict[str, float]:
        """How large each number gets, and each list."""
        sizes: dict[str, float] = {}
        for shape, part in sorted(self._parts.items()):
            sizes[shape] = max((abs(n) for n in part.numbers if abs(n) < 1e300), default=0)
            sizes[f"{shape}#"] = max(map(abs, part.lengths), default=0)
        return {shape: round(float(size), 3) for shape, size in sizes.items() if size >= 0.01}

    def _note(self, part: _Part, value: Any, form: int, game: int) -> Any:
        """Returns what tells this value from another, apart from its own parts."""
        part.classes.add(type(value))
        part.values, self.work = part.values + 1, self.work + 1
        if form in (OBJECT, RECORD) and not isinstance(value, tuple):
            part.objects += game > 0
            fields = fields_of(value).values()
            looks = [
                len(f) if isinstance(f, Sized) else f if is_number(f) else id(f)
                for f in fields
                if form_of(type(f)) != ARRAY
            ]
            first_game, first_looks, _ = self._met.setdefault(id(value), (game, looks, value))
            part.shared += first_game != game
            part.is_mutable |= looks != first_looks
        elif form in (LIST, SET):
            part.lengths.add(len(value) if form == LIST else -len(value))
            return len(value)
        elif is_number(value):
            part.numbers.add(value)
            return value
        elif form == PLAIN and value is not None:
            part.texts.add(text := name_of(value))
            return text
        return type(value).__name__

    def _note_changes(self, held: dict[str, list[Any]], game: int) -> None:
        for shape, part in self._parts.items():
            last, part.last = part.last, hash(repr(held.get(shape)))
            if self._states and last != part.last:
                for each in part.lineage():
                    each.changes = max(each.changes, 1 + (game == self._last_game))
        self._states, self._last_game = self._states + 1, game

    def _below(self, shape: str, value: Any, form: int) -> Iterator[tuple[str, Any]]:
        if form in (LIST, SET):
            items = in_order(value) if form == SET else [*value]
            yield from ((f"{shape}[]", item) for item in items[:_MOST_ITEMS])
            return
        fields, keys = value if form == MAPPING else fields_of(value), self._parts[shape].keys
        if len(keys) < 2:
            keys.add(frozenset(map(str, fields)))
        for name, item in fields.items():
            yield f"{shape}[]" if keys == {self._seats} else joined(shape, name), item

    def _kind(self, shape: str, part: _Part) -> Kind | None:
        seats, numbers = {*range(len(self._seats))}, part.numbers
        if 2 * part.shared > part.objects and not part.is_mutable:
            return "name"  # such as the definition of a card
        if not part.is_home or len(part.texts) > _MOST_TEXTS:
            return "ignored"
        # Deep in a state, a list as long as the table is more likely a pair of something else.
        is_near = "[]" not in shape and shape.count(".") <= (1 if tuple in part.classes else 2)
        if part.keys == {self._seats} or (part.lengths == {len(seats)} and is_near):
            return "by seat"
        if len(part.lengths) == 1 and min(part.lengths) > 0:
            return "cells"
        if any(isinstance(each, int) and each >= _BITS for each in numbers):
            return "bits"
        names_seat = _SEAT_WORDS.search(shape.rpartition(".")[2]) and bool not in part.classes
        return "seat" if names_seat and seats <= numbers <= seats | {-1} else None

    def _not_worth_reading(self, kinds: dict[str, Kind | None]) -> Iterator[str]:
        sizes, counting = defaultdict[int, float](float), set[int]()
        unread = {id(self._parts[s]) for s, kind in kinds.items() if kind in ("name", "ignored")}
        for part in self._parts.values():
            if unread.isdisjoint(map(id, [*part.lineage()][1:])):
                for each in part.lineage():
                    sizes[id(each)] += part.values / max(self._states, 1)
                    if part.numbers:  # a number may well change late in a game
                        counting.add(id(each))
        left = sizes[id(self._parts[""])]
        for shape, part in sorted(self._parts.items(), key=lambda each: -sizes[id(each[1])]):
            is_top = part.above and part.above.above and part.above.changes > part.changes
            least = _LARGE_PART if id(part) in counting else _LARGE_PART / 4
            is_large = sizes[id(part)] > least and unread.isdisjoint(map(id, part.lineage()))
            if is_top and is_large and part.changes < sum(left > size for size in _LARGE_STATES):
                left -= sizes[id(part)]
                unread.add(id(part))
                yield shape
