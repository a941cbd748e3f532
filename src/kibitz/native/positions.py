"""The operations of `rules/positions.py`, for compiled play.

A key is kept as 128 bits, in an open-addressed table. A key of one or two words is mixed one to
one, so it stays exact. A longer one is hashed, and among a billion positions the chance that any
two collide is below one in 10**20.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from kibitz.native import structs
from kibitz.native.intrinsics import address_of, copy_bytes, prefetch
from kibitz.native.slots import NativeSlots

_FIRST_CAPACITY = 1 << 13
_KEY_WORDS, _WORD = 2, 8
_ODD, _OTHER_ODD = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xD6E8FEB86659FD93)
_HALF = np.uint64(32)


def _stir(word: Any) -> Any:
    word = (word ^ word >> _HALF) * _ODD
    word = (word ^ word >> _HALF) * _OTHER_ODD
    return word ^ word >> _HALF


@dataclass
class Cells:
    """The part that kernels see. A place holds a key's two words, and then the state."""

    places: list[int]
    stride: int
    table: list[int]
    capacity: int = 0
    key_room: int = 0
    key_count: int = 0

    def state(self, place: int) -> Any:
        return address_of(self.places) + (place * self.stride + _KEY_WORDS) * _WORD

    def copy(self, rules: NativeSlots, state: int, place: int) -> Any:
        copy_bytes(self.state(place), state, rules.slot_size)
        return self.state(place)

    def keep(self, rules: NativeSlots, state: int, place: int) -> None:
        words = rules.key(state)
        count = len(words)
        first, second = np.uint64(count) + _ODD, _OTHER_ODD
        for index in range(0, count, 2):  # three Feistel rounds for each two words
            first ^= np.uint64(words[index])
            second ^= np.uint64(words[index + 1] if index + 1 < count else 0)
            second += _stir(first)
            first += _stir(second)
            second += _stir(first)
        self.places[place * self.stride] = np.int64(first)  # type: ignore[call-overload]
        self.places[place * self.stride + 1] = np.int64(second)  # type: ignore[call-overload]
        # The other children are made while this one's line of the table is on its way.
        prefetch(address_of(self.table) + self.home(np.int64(first)) * _WORD)

    def home(self, first: Any) -> Any:
        """Where in the table the search for a key begins."""
        return ((first >> 33 & 0x7FFFFFFF) * self.capacity >> 31) * _KEY_WORDS

    def find(self, first: int, second: int) -> Any:
        """Where the key is in the table, or else the empty entry where it belongs."""
        table, at = self.table, self.home(first)
        while (table[at] | table[at + 1]) and (table[at] != first or table[at + 1] != second):
            at += _KEY_WORDS
            if at == self.capacity * _KEY_WORDS:
                at = 0
        return at

    def insert(self, first: int, second: int) -> bool:
        at = self.find(first, second)
        if self.table[at] | self.table[at + 1]:
            return False
        self.table[at], self.table[at + 1] = first, second
        self.key_count += 1
        return True

    def add(self, place: int) -> bool:
        return self.insert(self.places[place * self.stride], self.places[place * self.stride + 1])

    def shares(self, place: int, other: "Cells") -> Any:
        at = other.find(self.places[place * self.stride], self.places[place * self.stride + 1])
        return other.table[at] | other.table[at + 1] != 0


def move_keys(rules: NativeSlots, cells: Cells, old: Cells) -> int:
    """Put the keys of an outgrown table into its successor."""
    for at in range(0, old.capacity * _KEY_WORDS, _KEY_WORDS):
        if old.table[at] | old.table[at + 1]:
            cells.insert(old.table[at], old.table[at + 1])
    return 0


class NativePositions:
    """The part that the caller of a kernel sees."""

    kind = Cells

    def __init__(self, slot_size: int, engine: Any) -> None:
        engine.prepare(move_keys, Cells, Cells)
        self._run, self._stride = engine.run, slot_size // _WORD + _KEY_WORDS
        self.cells = structs.build(Cells([], self._stride, []))
        self.clear()

    def clear(self) -> None:
        self._new_table(_FIRST_CAPACITY, 0.5)

    def bytes_a_place(self) -> int:
        return self._stride * _WORD

    def key_bytes(self) -> int:
        return int(self.cells.capacity * _KEY_WORDS * _WORD)

    def add_places(self, count: int, new_count: int) -> None:
        structs.enlarge(self.cells, "places", count * self._stride, new_count * self._stride)

    def add_key_room(self, spare_bytes: int) -> bool:
        capacity = min(4 * self.cells.capacity, spare_bytes // (_KEY_WORDS * _WORD), 1 << 31)
        if capacity < 1.5 * self.cells.capacity:  # the last table may fill further
            room, self.cells.key_room = self.cells.key_room, int(0.85 * self.cells.capacity)
            return bool(self.cells.key_room > room)
        old = structs.build(Cells([], 0, [], self.cells.capacity))
        old.table = self._table
        self._new_table(capacity, 0.6)
        self._run(move_keys, self.cells, old)
        return True

    def _new_table(self, capacity: int, load: float) -> None:
        self.cells.table = self._table = structs.zeros(capacity * _KEY_WORDS)
        self.cells.capacity, self.cells.key_room = capacity, int(load * capacity)
        self.cells.key_count = 0
