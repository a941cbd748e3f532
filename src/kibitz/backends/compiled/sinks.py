"""Sinks take the values that compiled rules yield or return. They exist only as structs."""

from dataclasses import dataclass, field
from typing import Any

from kibitz.backends.compiled.intrinsics import address_of, as_floats, call_back
from kibitz.backends.compiled.overloads import put_key_part, text_and_number
from kibitz.backends.compiled.spans import span
from kibitz.backends.compiled.structs import MOST_TEXTS
from kibitz.game.contract import WAIT

FIRST_CAPACITY = 64


@dataclass
class Buffer:
    """A list of words. When it is full, it calls back into Python for more room."""

    grow: int
    cells: list[int] = field(default_factory=lambda: [0] * FIRST_CAPACITY)
    capacity: int = FIRST_CAPACITY
    count: int = 0
    held_wait: bool = False
    """Whether any action that it has held was WAIT."""

    def put(self, word: int) -> None:
        """Append an integer."""
        count = self.count
        if count == self.capacity:
            call_back(self.grow, address_of(self))
            if count == self.capacity:
                raise MemoryError
        self.cells[count] = word
        self.count = count + 1

    def put_float(self, number: float) -> None:
        """Append a float."""
        self.put(0)
        as_floats(self.cells)[self.count - 1] = number

    def put_action(self, action: int) -> None:
        """Append an action. The shift refuses, at compile time, anything but an integer."""
        self.put(action >> 0)
        if action == WAIT:
            self.held_wait = True

    def put_key(self, part: Any) -> None:
        """Append a part of a key."""
        put_key_part(self, part)

    def words(self) -> Any:
        """The integers, in place."""
        return span(self.cells, self.count)


@dataclass
class Texts:
    """Gives each different string a number, so that kernels handle only integers."""

    letters: Buffer
    ends: Buffer
    """Where each string ends in `letters`."""
    buckets: list[int] = field(default_factory=lambda: [0] * (2 * MOST_TEXTS))
    """A hash table of numbers plus one."""

    def number(self, text: str) -> int:
        """The string's number."""
        bucket = 0
        for index in range(len(text)):
            bucket = (bucket * 31 + ord(text[index])) % (2 * MOST_TEXTS)
        while self.buckets[bucket]:
            if self.spells(self.buckets[bucket] - 1, text):
                return self.buckets[bucket] - 1
            bucket = (bucket + 1) % (2 * MOST_TEXTS)
        if self.ends.count == MOST_TEXTS:
            raise MemoryError
        for index in range(len(text)):
            self.letters.put(ord(text[index]))
        self.ends.put(self.letters.count)
        self.buckets[bucket] = self.ends.count
        return self.ends.count - 1

    def spells(self, number: int, text: str) -> bool:
        """Whether the numbered string is this one."""
        start = self.ends.cells[number - 1] if number else 0
        if self.ends.cells[number] - start != len(text):
            return False
        for index in range(len(text)):
            if self.letters.cells[start + index] != ord(text[index]):
                return False
        return True


@dataclass
class Names:
    """A list of tags, roles or metrics, with each string replaced by its number."""

    buffer: Buffer
    texts: Texts
    row: int = 0

    def put_tag(self, tag: str) -> None:
        """Append a tag."""
        self.buffer.put(self.texts.number(str(tag)))

    def put_event(self, event: tuple[int | None, str]) -> None:
        """Append an event's tag."""
        self.put_tag(event[1])

    def put_shortcut(self, shortcut: tuple[str, bool]) -> None:
        """Append twice the name's number, plus 1 if the shortcut calls the position won."""
        self.buffer.put(2 * self.texts.number(str(shortcut[0])) + (1 if shortcut[1] else 0))

    def put_label(self, label: int | str) -> None:
        """Append a role or team: a string as an odd word, an integer as an even one."""
        is_text, text, number = text_and_number(label)
        self.buffer.put(2 * self.texts.number(text) + 1 if is_text else 2 * number)

    def put_metric(self, metric: tuple[str, float | str]) -> None:
        """Append four words: the row, the name, the label or -1, and the number."""
        self.buffer.put(self.row)
        self.put_tag(metric[0])
        is_text, text, number = text_and_number(metric[1])
        self.buffer.put(self.texts.number(text) if is_text else -1)
        self.buffer.put_float(number)


@dataclass
class FeatureSum:
    """Weighs features by their order, since reading their names would take far longer."""

    weights: list[float]
    lengths: list[int]
    """The length of each feature's name, as a check that they come in the usual order."""
    size: int = 0
    count: int = 0
    total: float = 0.0

    def put_feature(self, feature: tuple[str, float]) -> None:
        """Add one feature to the total."""
        count = self.count
        if count >= self.size or self.lengths[count] != len(feature[0]):
            raise ValueError
        self.total += self.weights[count] * text_and_number(feature[1])[2]
        self.count = count + 1
