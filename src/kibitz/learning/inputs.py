"""Turns a state into inputs: named numbers, such as `sides[me].hand[]=Fireball` with weight 1.

The network takes inputs as packed (number, weight) pairs. A `Place` remembers the packed inputs of
each value that it has held, so walking a state is mostly looking things up.
"""

import math
import re
import struct
from collections.abc import Iterable, Iterator
from typing import Any

from kibitz.formats.bot_files import Layout
from kibitz.learning.parts import (
    ARRAY,
    DEEPEST,
    LIST,
    MAPPING,
    OBJECT,
    PLAIN,
    RECORD,
    SET,
    fields_of,
    form_of,
    has_name,
    in_order,
    is_number,
    joined,
    name_of,
)

Inputs = Iterable[tuple[str, float]]

PAIR = struct.Struct("=if")
USUAL_SCALE = 10.0
LONG_LIST = 8
"""A list of more cells than this is a board."""

_MOST_ITEMS, _LONGEST_TEXT, _MOST_REMEMBERED = 500, 80, 100_000
_EXACT, _EXACT_IN_LISTS, _LARGEST = 12, 255, 3.0
_POOLED_WEIGHT = 0.3
_SECRET_WEIGHT = 0.25
"""What `redeal` has drawn is a fair guess, which keeps all that is known, but a noisy one."""
_QUICK = frozenset({int, str, bool, float, type(None)})


class Vocabulary:
    """Numbers the names of inputs. Unless it `grows`, a name that it lacks is left out."""

    def __init__(self, names: Iterable[str], grows: bool) -> None:
        self.names, self.grows = [*names], grows
        self.numbers = {name: number for number, name in enumerate(self.names)}
        self._packed = 0

    @property
    def is_crowded(self) -> bool:
        """Whether so many values are remembered that it is time to start afresh."""
        return self._packed > _MOST_REMEMBERED

    def number(self, name: str) -> int:
        """An input's number, which is a new one if need be."""
        if name not in self.numbers:
            self.numbers[name] = len(self.names)
            self.names.append(name)
        return self.numbers[name]

    def pack(self, inputs: Inputs) -> bytes:
        """The inputs as the network takes them."""
        self._packed += 1
        kept = [each for each in inputs if each[1] and (self.grows or each[0] in self.numbers)]
        return b"".join(PAIR.pack(self.number(name), weight) for name, weight in kept)


def path_of(name: str) -> str:
    """The part of the state that an input is about."""
    return re.split("[=~&]", name, maxsplit=1)[0]


def number_inputs(path: str, number: float, scale: float) -> Iterator[tuple[str, float]]:
    """Its size, and the two nearest marks on a ruler on which 3 is far from 4, but 90 near 100."""
    if not abs(number) < 1e300:
        return
    yield path, max(-_LARGEST, min(number / scale, _LARGEST))
    if number == int(number) and abs(number) <= _EXACT:
        yield f"{path}={int(number)}", 1.0
    spot = math.copysign(2 * math.log2(1 + abs(number)), number)
    mark = math.floor(spot)
    yield f"{path}~{mark}", mark + 1 - spot
    yield f"{path}~{mark + 1}", spot - mark


class Place(dict[Any, bytes]):
    """One path into the state as one seat sees it, and the packed inputs of its plain values."""

    def __init__(self, reader: "Reader", path: str, shape: str, above: "Place | None") -> None:
        self.reader, self.path, self.shape = reader, path, shape
        self.kind = reader.layout.kinds.get(shape)
        self.depth: int = above.depth + 1 if above else 0
        self.weight: float = above.weight if above else 1.0
        self.is_item = False
        """It is in a pile or on a board, where a number is as likely a name as an amount."""
        self.below: dict[Any, Place] = {}
        self.cells: list[Place] = []
        self.pile: list[Place] = []
        """The places of a pile's size, of any of its items, and of its last."""
        self.cells_around: float = 1
        """How many cells the board has on which it lies."""
        self.pool: Place | None = above.pool if above else None
        """Where all the piles of the seat that owns it are counted together."""
        self.last_pile: Any = []
        self.last_packed = b""
        if path in reader.secrets:
            self.weight = _SECRET_WEIGHT
            if not reader.layout.previews:  # it practises on true states, so it must not look
                self.weight = 0.0
        if self.kind == "ignored" or self.depth > DEEPEST:
            self.weight = 0.0

    def __missing__(self, value: Any) -> bytes:
        # Each cell of a board counts for less, or the board would drown all else.
        own = self.weight * math.sqrt(min(1, LONG_LIST / self.cells_around))
        inputs = [(name, weight * own) for name, weight in self._inputs(value)]
        packed = self[value] = self.reader.vocabulary.pack(inputs)
        return packed

    def walk(self, value: Any, out: list[bytes]) -> None:
        """Add the inputs of all that a value holds."""
        if not self.weight:
            return
        form = form_of(type(value))
        if form == OBJECT and self.kind != "name":
            self.walk_fields(value.__dict__, out)
        elif form == RECORD and self.kind != "name":
            self.walk_fields(fields_of(value), out)
        elif form == LIST:
            self._walk_list(value, out)
        elif form == PLAIN:
            out.append(self[value])
        elif form in (OBJECT, RECORD):
            out.append(self[name_of(value)])
        elif form == MAPPING and self.kind == "by seat":
            self._walk_list(
                [value[key] for key in sorted(value, key=lambda k: (len(str(k)), str(k)))], out
            )
        elif form == MAPPING:
            self.walk_fields(value, out)
        elif form == SET:
            self._walk_pile(in_order(value), out, False)
        elif form == ARRAY:
            self.walk(value.tolist(), out)

    def field(self, name: Any) -> "Place":
        """The place of one of its fields."""
        if name not in self.below:
            paths = joined(self.path, name), joined(self.shape, name)
            self.below[name] = Place(self.reader, *paths, self)
        return self.below[name]

    def walk_fields(self, fields: Any, out: list[bytes]) -> None:
        """Add the inputs of each of a dict's values."""
        below = self.below
        for name, value in fields.items():
            try:
                place = below[name]
            except KeyError:
                place = self.field(name)
            if type(value) in _QUICK:
                out.append(place[value])
            elif type(value) is not list or not place.weight:
                place.walk(value, out)
            elif place.last_pile and value == place.last_pile:  # most piles stay as they were
                out.append(place.last_packed)
            else:
                place._walk_list(value, out)

    def _walk_list(self, items: Any, out: list[bytes]) -> None:
        if self.kind not in ("by seat", "cells"):
            return self._walk_pile(items, out, True)
        while len(self.cells) < min(len(items), _MOST_ITEMS):
            self.cells.append(self._cell(len(self.cells)))
        for place, item in zip(self.cells, items, strict=False):
            if type(item) in _QUICK:
                out.append(place[item])
            else:
                place.walk(item, out)
        return None

    def _cell(self, index: int) -> "Place":
        reader = self.reader
        step = reader.seat_name(index) if self.kind == "by seat" else str(index)
        place = Place(reader, f"{self.path}[{step}]", f"{self.shape}[]", self)
        place.cells_around = self.cells_around * reader.layout.scales.get(f"{self.shape}#", 1)
        if self.kind == "cells" and place.cells_around > LONG_LIST:
            place.is_item = True
        if self.kind == "by seat" and reader.layout.pools:
            place.pool = pool = Place(reader, f"{place.path}.all piles[]", "", place)
            pool.is_item, pool.weight = True, pool.weight * _POOLED_WEIGHT
        return place

    def _walk_pile(self, items: Any, out: list[bytes], has_top: bool) -> None:
        """How many it holds, each wherever it lies, and which is the last."""
        if not items:
            return
        if not self.pile:
            for step, shape in (("#", "#"), ("[]", "[]"), ("[last]", "[]")):
                self.pile.append(Place(self.reader, self.path + step, self.shape + shape, self))
                self.pile[-1].is_item = step != "#"
        size, place, last = self.pile
        count = size[len(items)]
        if len(items) > _MOST_ITEMS:
            items = [*items][-_MOST_ITEMS:]
        is_plain = _QUICK.issuperset(map(type, items))
        if is_plain or (place.kind == "name" and _QUICK.isdisjoint(map(type, items))):
            values = items if is_plain else [*map(name_of, items)]
            top = last[values[-1]] if has_top else b""
            pooled = map(self.pool.__getitem__, values) if self.pool is not None else ()
            out.append(b"".join([count, *map(place.__getitem__, values), top, *pooled]))
            if has_top and len(items) < _MOST_ITEMS:
                self.last_pile, self.last_packed = [*items], out[-1]
            return
        out.append(count)
        for item in items if place.weight else ():
            if place.kind != "name" and has_name(type(item)):
                out.append(place[name_of(item)])
            place.walk(item, out)

    def _inputs(self, value: Any) -> Iterator[tuple[str, float]]:
        path, reader = self.path, self.reader
        if not is_number(value):
            if value is not None and (name := name_of(value)):
                # Who owns a mark on a board is not known, so each seat learns it apart.
                yield f"{path}={name[:_LONGEST_TEXT]}{self._for_seat()}", 1.0
        elif self.kind == "seat" and value in range(reader.players):
            yield f"{path}={reader.seat_name(int(value))}", 1.0
        elif self.kind == "bits" and value % 1 == 0:
            bits = [bit for bit in range(128) if int(value) >> bit & 1]
            yield from ((f"{path}&{bit}", 0.5) for bit in bits)
        elif self.is_item and abs(value) <= _EXACT_IN_LISTS and value == int(value):
            yield f"{path}={int(value)}{self._for_seat()}", 1.0
        elif value:
            yield from number_inputs(path, value, reader.layout.scales.get(self.shape, USUAL_SCALE))

    def _for_seat(self) -> str:
        on_board = self.cells_around > LONG_LIST and self.reader.players > 1
        return f" for {self.reader.seat}" if on_board else ""


class Reader:
    """Reads states as one seat sees them. In its inputs that seat is `me`, and the next `me+1`."""

    def __init__(self, layout: Layout, vocabulary: Vocabulary, seat: int, players: int) -> None:
        self.layout, self.vocabulary, self.seat, self.players = layout, vocabulary, seat, players
        self.secrets = frozenset(layout.secrets)
        self.top = Place(self, "", "", None)
        if layout.apart:
            self.top.below["state"] = Place(self, f"state of {seat}", "state", self.top)

    def seat_name(self, seat: int) -> str:
        """A seat, counted from the one that reads."""
        after = (seat - self.seat) % self.players
        return f"me+{after}" if after else "me"
