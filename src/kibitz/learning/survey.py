"""Looks at the states of a few random games, to find out what each part of a state is."""

import re
from collections import defaultdict, deque
from collections.abc import Iterator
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
_SEAT_WORDS = re.compile(r"(?i)turn|player|seat|owner|side|active|current|mover|dealer|leader")


@dataclass
class _Part:
    """What has been seen at one path."""

    lengths: set[int] = field(default_factory=set)
    numbers: set[float] = field(default_factory=set)
    texts: set[str] = field(default_factory=set)
    keys: set[frozenset[str]] = field(default_factory=set)
    is_home: bool = False
    """It has held a value that no much shorter path leads to, unlike a link back to the game."""
    objects: int = 0
    shared: int = 0
    """How many of those objects an earlier game held too."""


class Survey:
    """Takes states, and then says what their parts are."""

    def __init__(self, players: int) -> None:
        self._players, self._parts = players, defaultdict[str, _Part](_Part)
        self._games: dict[int, tuple[int, Any]] = {}  # holding an object keeps its id in use

    def add(self, seen: Any, game: int) -> None:
        """Look at what a seat sees in the game of this number, nearest parts first."""
        waiting, met = deque([("", seen, 0)]), dict[int, tuple[Any, int]]()
        while waiting:
            shape, value, depth = waiting.popleft()
            if form_of(type(value)) == ARRAY:
                value = value.tolist()
            part, form = self._parts[shape], form_of(type(value))
            if form in (OBJECT, RECORD) and game:
                part.objects += 1
                part.shared += self._games.get(id(value), (game,))[0] != game
            if form in (OBJECT, RECORD):
                self._games.setdefault(id(value), (game, value))
            is_first = id(value) not in met or isinstance(value, tuple)
            part.is_home |= is_first or form == PLAIN or met[id(value)][1] >= depth - 1
            if form == PLAIN:
                if is_number(value):
                    part.numbers.add(value)
                elif value is not None:
                    part.texts.add(name_of(value))
            elif form != NOTHING and depth < DEEPEST and (is_first or part.is_home):
                met.setdefault(id(value), (value, depth))
                waiting += [(*each, depth + 1) for each in self._below(shape, value, form)]

    def kinds(self) -> dict[str, Kind]:
        """The parts that are more than a number, a text, a pile or an object."""
        kinds = {shape: self._kind(shape, part) for shape, part in sorted(self._parts.items())}
        return {shape: kind for shape, kind in kinds.items() if kind}

    def scales(self) -> dict[str, float]:
        """How large each number gets."""
        sizes = {
            shape: max((abs(n) for n in part.numbers if abs(n) < 1e300), default=0)
            for shape, part in sorted(self._parts.items())
        }
        return {shape: round(float(size), 3) for shape, size in sizes.items() if size >= 0.01}

    def _below(self, shape: str, value: Any, form: int) -> Iterator[tuple[str, Any]]:
        part = self._parts[shape]
        if form in (LIST, SET):
            part.lengths.add(len(value) if form == LIST else -1)
            self._parts[f"{shape}#"].numbers.add(len(value))
            self._parts[f"{shape}#"].is_home = True
            yield from (
                (f"{shape}[]", item)
                for item in (in_order(value) if form == SET else [*value])[:_MOST_ITEMS]
            )
            return
        fields = value if form == MAPPING else fields_of(value)
        part.keys.add(frozenset(map(str, fields)))
        by_seat = part.keys == {self._seats()}
        for name, item in fields.items():
            yield f"{shape}[]" if by_seat else joined(shape, name), item

    def _seats(self) -> frozenset[str]:
        return frozenset(map(str, range(self._players)))

    def _kind(self, shape: str, part: _Part) -> Kind | None:
        seats, numbers = {*range(self._players)}, part.numbers
        if part.objects and 2 * part.shared > part.objects:  # such as the definition of a card
            return "name"
        if not part.is_home or len(part.texts) > _MOST_TEXTS:
            return "ignored"
        if part.keys == {self._seats()} or part.lengths == {self._players}:
            return "by seat"
        if len(part.lengths) == 1 and min(part.lengths) > 0:
            return "cells"
        if any(isinstance(each, int) and each >= _BITS for each in numbers):
            return "bits"
        names_seat = _SEAT_WORDS.search(shape.rpartition(".")[2]) and not shape.endswith("#")
        return "seat" if names_seat and seats <= numbers <= seats | {-1} else None
