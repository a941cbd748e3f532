"""The network's table of weights, and the arrays that its kernel works in."""

import functools
import importlib.util
from collections.abc import Sequence
from typing import Any

import numpy as np

from kibitz.learning import network_kernel
from kibitz.learning.network_kernel import FIRST_ACTION, FIRST_INPUT, OUTPUTS, WIDTH, Array

STORED = np.dtype("<f2")


@functools.cache
def kernel() -> Any:
    """The functions of `network_kernel`, compiled if Numba is there."""
    if importlib.util.find_spec("numba") is None:
        return network_kernel
    from kibitz.backends.compiled.arrays import compiled

    return compiled(network_kernel)


def table_of(weights: bytes) -> Array:
    """The table that a bot's file holds."""
    return np.frombuffer(weights, STORED).astype(np.float32).reshape(-1, WIDTH)


def rows_of(inputs: Sequence[int] | Array) -> Array:
    """The numbers of the table's first rows, and then of the two rows of each of these inputs."""
    pairs = FIRST_INPUT + 2 * np.asarray(inputs, np.int64)[:, None] + np.arange(2)
    return np.concatenate([np.arange(FIRST_INPUT), pairs.ravel()])


def grown(array: Array, size: int) -> Array:
    """The array if it has this many rows, or else a longer copy."""
    if len(array) >= size:
        return array
    longer = np.zeros((2 * size, *array.shape[1:]), array.dtype)
    longer[: len(array)] = array
    return longer


class Workspace:
    """Decisions as the kernel takes them, and the outputs for the last one that was rated."""

    def __init__(self) -> None:
        self.rows, self.amounts = np.zeros(1, np.int32), np.zeros(1, np.float32)
        self.ends, self.groups = np.zeros(1, np.int64), 0
        self.layers = np.zeros((FIRST_ACTION, WIDTH), np.float32)
        self.outputs, self.chances = np.zeros((0, OUTPUTS), np.float32), np.zeros(0)
        self._sums, self._kernel = np.zeros((3, 1)), kernel()

    def add(self, packed: bytes, actions: int, inputs: int) -> int:
        """Take a decision whose inputs have numbers below `inputs`. Returns its first group."""
        state = self.groups
        most = self.ends.item(state) + len(packed) // 4 + 2 * inputs * min(actions, 64)
        if most > len(self.rows):
            self.rows, self.amounts = grown(self.rows, most), grown(self.amounts, most)
        if state + actions + 2 > len(self.ends):
            self.ends = grown(self.ends, state + actions + 2)
        if inputs > self._sums.shape[1]:
            self._sums = np.zeros((3, 2 * inputs))
        if actions > len(self.chances):
            self.make_room(actions)
        pairs = np.frombuffer(packed, np.int32), np.frombuffer(packed, np.float32)
        self.groups = self._kernel.unpack(
            *pairs, self._sums, self.rows, self.amounts, self.ends, state
        )
        return state

    def make_room(self, actions: int) -> None:
        """See that a decision with this many actions can be rated."""
        self.chances, self.outputs = grown(self.chances, actions), grown(self.outputs, actions)
        self.layers = grown(self.layers, FIRST_ACTION + 2 * len(self.chances))

    def rate(self, table: Array, state: int, actions: int) -> None:
        """Fill `outputs` and `chances` for the decision whose first group is `state`."""
        groups = self.rows, self.amounts, self.ends, state, actions
        self._kernel.rate(table, *groups, self.layers, self.outputs, self.chances)
