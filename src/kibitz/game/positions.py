"""What a search remembers of positions, for interpreted play.

`backends/compiled/positions.py` has the same operations for compiled play.
"""

import sys
from collections.abc import Hashable
from typing import Any

from kibitz.game.errors import ContractError
from kibitz.game.keys import DeepKey
from kibitz.game.parts import ATOMS, all_parts, is_atom
from kibitz.game.slots import Slots, require_state

_ENTRY_BYTES = 140
"""The most that a dict spends on one entry, which is while it grows."""

_FIRST_KEYS = 1000


class Positions:
    """Numbered places for states, and the keys of all that have been seen.

    Unless it is `exact`, `add` and `shares` go by the content of a default key, and not by its
    details. Those seldom matter, and can multiply the positions: ten names have millions of orders.
    """

    def __init__(self, exact: bool = False) -> None:
        self.exact = exact
        self.overlooked = False
        """Whether `add` has taken a position for another whose details differ."""
        self.kind, self.cells = Positions, self
        """The two arguments that are passed to a kernel, as for compiled positions."""
        self.key_room = _FIRST_KEYS
        self.key_count = 0
        self._states: dict[int, Any] = {}
        self._noted: dict[int, Hashable] = {}
        self._seen: dict[Hashable, Any] = {}
        self._state_bytes = self._key_bytes = self._latest = 0

    # For the caller of a kernel

    def clear(self, exact: bool = False) -> None:
        """Forget everything."""
        self.__init__(exact)  # type: ignore[misc]

    def bytes_a_place(self) -> int:
        """The memory that one kept state takes."""
        self._measure()
        return self._state_bytes

    def key_bytes(self) -> int:
        """The memory that the keys may take before they need more room."""
        self._measure()
        return self.key_room * self._key_bytes

    def add_places(self, count: int, new_count: int) -> None:
        """Grow from `count` places to `new_count`. A dict grows by itself."""

    def add_key_room(self, spare_bytes: int) -> bool:
        """Allow more keys, unless that would take more memory than this."""
        self._measure()
        more = min(self.key_room // 2, spare_bytes // self._key_bytes)
        self.key_room += max(more, 0)
        return more > self.key_room // 20

    def set_key_room(self, count: int) -> None:
        """Allow exactly this many keys, which is more than now."""
        self.key_room = count

    def _measure(self) -> None:
        """States and keys may grow as a game goes on, so the largest so far stands for all."""
        state, key = self._states.get(self._latest), self._noted.get(self._latest)
        self._state_bytes = max(self._state_bytes, _ENTRY_BYTES + _size(state))
        self._key_bytes = max(self._key_bytes, _ENTRY_BYTES + _size(key))

    # For kernels

    def copy(self, rules: Slots, state: Any, place: int) -> Any:
        """A copy of the state, made at a place. After changing it, `keep` it."""
        return rules.game.copy(state)

    def keep(self, rules: Slots, state: Any, place: int) -> None:
        """Keep the copy made at this place, and note its key."""
        require_state(state, "apply")
        self._states[place], self._noted[place] = state, rules.game.key(state)
        self._latest = place

    def hold(self, state: Any, place: int) -> None:
        """Keep the copy made at this place, without its key."""
        self._states[place] = state

    def state(self, place: int) -> Any:
        """The state kept at a place."""
        return self._states[place]

    def add(self, place: int) -> bool:
        """Add the position at this place to those seen. Returns whether it is new."""
        key, details = self._parts(place)
        try:
            if self._seen.setdefault(key, details) != details:
                self.overlooked = True
        except TypeError as error:
            raise ContractError("key", f"must be hashable ({error}). Use tuples.") from None
        new, self.key_count = len(self._seen) > self.key_count, len(self._seen)
        return new

    def entry(self, place: int) -> int:
        """The position's number, which is new if it is. -1 if there is no room for it."""
        if self.key_count >= self.key_room:
            return int(self._seen.get(self._noted[place], -1))
        number: int = self._seen.setdefault(self._noted[place], self.key_count)
        self.key_count = len(self._seen)
        return number

    def shares(self, place: int, other: "Positions") -> bool:
        """Whether the position at this place has been added to the other store."""
        return self._parts(place)[0] in other._seen

    def _parts(self, place: int) -> tuple[Hashable, Hashable]:
        key = self._noted[place]
        return key if type(key) is DeepKey and not self.exact else (key, None)


def _size(value: Any) -> int:
    """The bytes of a value and all that it holds, but for what every copy shares."""
    return sum(sys.getsizeof(part) for part in all_parts(value) if not _is_shared(part))


def _is_shared(part: Any) -> bool:
    small = part is None or (type(part) in (int, bool) and -6 < part < 257)
    return small or (type(part) not in ATOMS and is_atom(type(part)))
