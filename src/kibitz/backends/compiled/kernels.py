"""Runs kernels compiled, on a compiled game."""

import ctypes
import functools
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

import numba
import numpy as np

from kibitz.backends.compiled import structs
from kibitz.backends.compiled.cache import load_entries
from kibitz.backends.compiled.compiler import compile_game
from kibitz.backends.compiled.intrinsics import pointer_to
from kibitz.backends.compiled.layouts import NotFlatError, layout_of
from kibitz.backends.compiled.linker import OWN_CODE
from kibitz.backends.compiled.positions import NativePositions
from kibitz.backends.compiled.sinks import Buffer, Names, Scales, Texts
from kibitz.backends.compiled.slots import BLANK, CompiledRulesError, NativeSlots
from kibitz.game.contract import Game
from kibitz.game.flat import DoesNotFitError, FlatGame, state_class
from kibitz.game.slots import PLAY
from kibitz.game.values import field_types

T = TypeVar("T")

_CALLBACK = ctypes.CFUNCTYPE(*[ctypes.c_int64] * 6)

_KERNEL_SOURCE = """
@njit("i8({words})", cache=True, nogil=True, _nrt=False, no_cfunc_wrapper=True)
def entry({names}):
    return KERNEL({arguments})
"""


class CompiledKernels:
    """The compiled counterpart of `search.engine.Interpreter`, which documents its methods."""

    compiled = True
    failure: Any = (CompiledRulesError, DoesNotFitError, OverflowError, MemoryError)

    def __init__(self, game: FlatGame[Any], work: str = "playing") -> None:
        program = compile_game(game, work)
        self._layout, self._numbers_layout = program.state, program.numbers
        self._roll_out = program.roll_out
        self._numbers = program.numbers.array(game)
        self._memory = self._layout.exactly(state_class(type(game))()).repeat(BLANK + 1)
        self._grow = _CALLBACK(self._grow_buffer)
        buffer = functools.partial(Buffer, ctypes.cast(self._grow, ctypes.c_void_p).value or 0)
        texts = Texts(buffer(), buffer())
        slots = NativeSlots(
            players=game.players,
            numbers=self._numbers.ctypes.data,
            memory=self._memory.ctypes.data,
            slot_size=self._memory.itemsize,
            offers=[buffer() for _ in range(game.players)],
            scores=buffer(),
            names=Names(buffer(), texts),
            metrics=Names(buffer(), texts),
            moves=buffer(),
            steps=buffer(),
            keys=buffer(),
            scales=Scales([], []),
            **program.doors,
        )
        self.rules = structs.build(slots)
        self.rules.metrics[0].texts = self.rules.names[0].texts
        self._texts = self.rules.names[0].texts[0]
        self._grown: dict[int, Any] = {}
        self._known: list[str] = []

    def adopt(self, game: Game[Any, Any]) -> bool:
        layout, kinds = self._numbers_layout, field_types(type(game))
        try:
            fits = type(game) is layout.owner and all(
                layout_of(getattr(game, name), kinds.get(name)) == member
                for name, member in layout.members.items()
            )
            if fits:
                self._numbers[...] = layout.array(game)
        except (NotFlatError, DoesNotFitError):
            return False
        return fits

    def positions(self, numbered: bool = False) -> Any:
        return NativePositions(self.rules.slot_size, self, numbered)

    def set_weights(self, weights: Mapping[str, float], other: float) -> None:
        scales = self.rules.scales[0]
        if scales.size != len(weights):
            self._scales = structs.build(Scales([0.0] * len(weights), [0] * len(weights)))
            scales.weights, scales.lengths = self._scales.weights, self._scales.lengths
            scales.size = len(weights)
        for index, (name, weight) in enumerate(weights.items()):
            scales.weights[index], scales.lengths[index] = weight, len(name)

    def build(self, workspace: T) -> T:
        built: T = structs.build(workspace)
        return built

    def inside(self, field: Any) -> Any:
        return field.contents

    def enlarge(self, workspace: Any, name: str, size: int, new_size: int) -> None:
        structs.enlarge(workspace, name, size, new_size)

    def load(self, state: Any) -> int:
        try:
            self._memory[PLAY] = self._layout.exactly(state)
        except (TypeError, ValueError) as error:
            raise CompiledRulesError from error
        return int(self._memory.ctypes.data + PLAY * self._memory.itemsize)

    def prepare(self, kernel: Callable[..., int], *kinds: type) -> None:
        _entry(kernel, kinds)

    def prepare_roll_out(self) -> None:
        self.rules.rolls_out = self.rules.rolls_out or self._roll_out()

    def run(self, kernel: Callable[..., int], *arguments: Any) -> int:
        sources = tuple(getattr(argument, "source", int) for argument in arguments)
        words = [each if isinstance(each, int) else ctypes.addressof(each) for each in arguments]
        return call_kernel(_entry(kernel, sources), [ctypes.addressof(self.rules), *words])

    def column(self, cells: Any, count: int) -> Any:
        return structs.view(cells, count)

    def by_tag(self, workspace: Any, name: str) -> dict[str, int]:
        counts = getattr(getattr(workspace, "contents", workspace), name)
        return {
            text: counts[number] for number, text in enumerate(self._strings()) if counts[number]
        }

    def labels(self, cells: Any, count: int) -> list[str]:
        words, strings = cells[:count], self._strings()
        texts = {word: strings[word // 2] if word % 2 else str(word // 2) for word in set(words)}
        return [texts[word] for word in words]

    def take_readings(self) -> list[tuple[str, str | None, Any, Any]]:
        buffer, strings = self.rules.metrics[0].buffer[0], self._strings()
        words = structs.view(buffer.cells, buffer.count).reshape(-1, 4).copy()
        buffer.count = 0
        groups = words[:, 1] * (len(strings) + 1) + words[:, 2]
        readings = []
        for group in np.unique(groups):
            rows, names, labels, numbers = words[groups == group].T
            label = strings[labels[0]] if labels[0] >= 0 else None
            readings.append((strings[names[0]], label, rows, numbers.copy().view(np.float64)))
        return readings

    def snapshot(self, state: Any) -> Any:
        """An interpreted state, or with None the compiled one in play, in a form fit to compare."""
        return self._layout.named(self._memory[PLAY] if state is None else self._layout.pack(state))

    def _strings(self) -> list[str]:
        letters, ends = self._texts.letters[0], self._texts.ends[0]
        for number in range(len(self._known), ends.count):
            start = ends.cells[number - 1] if number else 0
            self._known.append("".join(map(chr, letters.cells[start : ends.cells[number]])))
        return self._known

    def _grow_buffer(self, address: int, *_: int) -> int:
        view = type(self.rules.scores[0]).from_address(address)
        structs.enlarge(view, "cells", view.count, 2 * view.capacity)
        view.capacity *= 2
        self._grown[address] = view  # the view owns the new cells
        return 0


def call_kernel(entry: Any, words: list[int]) -> int:
    """One slice of compiled work. It is a function of its own so that a watchdog can time it."""
    result: int = entry(*words)
    return result


@functools.cache
def _entry(kernel: Any, sources: tuple[type, ...]) -> Any:
    """The compiled kernel, taking each struct as an address."""
    names: dict[str, Any] = {"njit": numba.njit, "KERNEL": OWN_CODE.function(kernel)}
    words, arguments = [], []
    for index, source in enumerate((NativeSlots, *sources)):
        words.append(f"word{index}")
        arguments.append(words[-1] if source is int else f"{source.__name__}_at({words[-1]})")
        if source is not int:
            names[f"{source.__name__}_at"] = pointer_to(structs.numba_type(source))
    text = _KERNEL_SOURCE.format(
        words=", ".join(["i8"] * len(words)), names=", ".join(words), arguments=", ".join(arguments)
    )
    return load_entries(text, OWN_CODE.digest(kernel, NativeSlots, *sources), names).entry
