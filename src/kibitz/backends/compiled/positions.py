"""The operations of `game/positions.py`, for compiled play.

A key is kept as 128 bits, in an open-addressed table. Keys of one or two words are mixed one to
one, so they stay exact. Longer ones are hashed, and among a billion positions the chance that any
two collide is below one in 10**20.
"""

import weakref
from dataclasses import dataclass
from typing import Any

import numpy as np

from kibitz.backends.compiled import structs
from kibitz.backends.compiled.intrinsics import address_of, copy_bytes, prefetch
from kibitz.backends.compiled.slots import CompiledSlots

_FIRST_CAPACITY = 1 << 13
_KEY_WORDS, _WORD = 2, 8
_ODD, _OTHER_ODD = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xD6E8FEB86659FD93)
_HALF = np.uint64(32)


def _mix(word: Any) -> Any:
    word = (word ^ word >> _HALF) * _ODD
    word = (word ^ word >> _HALF) * _OTHER_ODD
    return word ^ word >> _HALF


@dataclass
class Cells:
    """The part that kernels see. A place holds a key's two words, and then the state."""

    places: list[int]
    stride: int
    table: list[int]
    width: int
    """The words of an entry in the table: a key, and perhaps its number."""
    capacity: int = 0
    key_room: int = 0
    key_count: int = 0

    def state(self, place: int) -> Any:
        return address_of(self.places) + (place * self.stride + _KEY_WORDS) * _WORD

    def copy(self, rules: CompiledSlots, state: int, place: int) -> Any:
        copy_bytes(self.state(place), state, rules.slot_size)
        return self.state(place)

    def keep(self, rules: CompiledSlots, state: int, place: int) -> None:
        words = rules.key(state)
        count = len(words)
        first = _mix(np.uint64(count) + _ODD)  # so that no word can make up for another length
        second = _mix(first)
        for index in range(0, count, 2):  # three Feistel rounds for each two words
            first ^= np.uint64(words[index])
            second ^= np.uint64(words[index + 1] if index + 1 < count else 0)
            second += _mix(first)
            first += _mix(second)
            second += _mix(first)
        self.places[place * self.stride] = np.int64(first)  # type: ignore[call-overload]
        self.places[place * self.stride + 1] = np.int64(second)  # type: ignore[call-overload]
        # The other children are made while this one's line of the table is on its way.
        prefetch(address_of(self.table) + self.home(np.int64(first)) * _WORD)

    def hold(self, state: int, place: int) -> None:
        pass

    def home(self, first: Any) -> Any:
        """Where in the table the search for a key begins."""
        return ((first >> 33 & 0x7FFFFFFF) * self.capacity >> 31) * self.width

    def find(self, first: int, second: int) -> Any:
        """Where the key is in the table, or else the empty entry where it belongs."""
        table, at = self.table, self.home(first)
        while (table[at] | table[at + 1]) and (table[at] != first or table[at + 1] != second):
            at += self.width
            if at == self.capacity * self.width:
                at = 0
        return at

    def add(self, place: int) -> bool:
        first, second = self.places[place * self.stride], self.places[place * self.stride + 1]
        at = self.find(first, second)
        if self.table[at] | self.table[at + 1]:
            return False
        self.table[at], self.table[at + 1] = first, second
        self.key_count += 1
        return True

    def entry(self, place: int) -> Any:
        first, second = self.places[place * self.stride], self.places[place * self.stride + 1]
        table, at = self.table, self.find(first, second)
        if not table[at] | table[at + 1]:
            if self.key_count >= self.key_room:
                return -1
            table[at], table[at + 1], table[at + 2] = first, second, self.key_count
            self.key_count += 1
        return table[at + 2]

    def shares(self, place: int, other: "Cells") -> Any:
        at = other.find(self.places[place * self.stride], self.places[place * self.stride + 1])
        return other.table[at] | other.table[at + 1] != 0


def move_keys(rules: CompiledSlots, cells: Cells, old: Cells) -> int:
    """Put the keys of an outgrown table into its successor."""
    for at in range(0, old.capacity * old.width, old.width):
        if old.table[at] | old.table[at + 1]:
            to = cells.find(old.table[at], old.table[at + 1])
            for word in range(old.width):
                cells.table[to + word] = old.table[at + word]
    return 0


class CompiledPositions:
    """The part that the caller of a kernel sees."""

    kind = Cells
    overlooked = False

    def __init__(self, slot_size: int, kernels: Any, numbered: bool) -> None:
        kernels.prepare(move_keys, Cells, Cells)
        self._kernels, self._stride = weakref.proxy(kernels), slot_size // _WORD + _KEY_WORDS
        self.cells = structs.build(Cells([], self._stride, [], _KEY_WORDS + numbered))
        self.clear()

    def clear(self, exact: bool = False) -> None:
        self._new_table(_FIRST_CAPACITY, _FIRST_CAPACITY // 2)
        self.cells.key_count = 0

    def bytes_a_place(self) -> int:
        return self._stride * _WORD

    def key_bytes(self) -> int:
        return int(self.cells.capacity * self.cells.width * _WORD)

    def add_places(self, count: int, new_count: int) -> None:
        structs.enlarge(self.cells, "places", count * self._stride, new_count * self._stride)

    def add_key_room(self, spare_bytes: int) -> bool:
        capacity = min(4 * self.cells.capacity, spare_bytes // (_KEY_WORDS * _WORD), 1 << 31)
        if capacity < 1.5 * self.cells.capacity:  # the last table may fill further
            room, self.cells.key_room = self.cells.key_room, int(0.85 * self.cells.capacity)
            return bool(self.cells.key_room > room)
        self._move_to(capacity, int(0.6 * capacity))
        return True

    def set_key_room(self, count: int) -> None:
        if 2 * count > self.cells.capacity:
            self._move_to(2 * count, count)
        self.cells.key_room = count

    def _move_to(self, capacity: int, room: int) -> None:
        old = structs.build(Cells([], 0, [], self.cells.width, self.cells.capacity))
        old.table = self._table
        self._new_table(capacity, room)
        self._kernels.run(move_keys, self.cells, old)

    def _new_table(self, capacity: int, room: int) -> None:
        self.cells.table = self._table = structs.zeros(capacity * self.cells.width)
        self.cells.capacity, self.cells.key_room = capacity, room
