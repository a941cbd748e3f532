"""Holds the weights that are being learned, and changes them after each round of practice."""

import zlib
from collections import Counter
from collections.abc import Sequence

import numpy as np

from kibitz.formats.bot_files import BotFile
from kibitz.game.data import Model, replace
from kibitz.learning.experience import Experience
from kibitz.learning.network import STORED, Workspace, kernel, rows_of, table_of
from kibitz.learning.network_kernel import (
    ADVANTAGE,
    BIAS,
    FIRST_INPUT,
    FIRST_OUTPUTS,
    OUTPUTS,
    RIVALS_SCORE,
    SCORE,
    SECOND_WIDTH,
    WIDTH,
    Array,
)

MOST_INPUTS = 12_000
"""This bounds a bot's size. Once a quarter are taken, only common inputs get a place."""

_REVIEWS, _PASSES, _STEP, _CURIOSITY = 2, 2, 0.0008, 0.02
_SPREAD, _USUAL_MASS = 0.03, 120.0
_REACHES, _LONG_GAME = (2.5, 5.0), 22
"""About how many decisions back a surprise changes a choice, and a forecast. Where only the score
tells, it reaches further in a game in which a seat has more decisions than this."""
_FAIR_TRIAL, _MEMORY = 0.25, 5.0
"""A word is pulled up once it is taken less than this share as often as by lot, over about so many
of the times that the lot would have taken it."""
_PULL, _PULLING_ROUNDS = 3.0, 100
"""The pull fades out, since a bot that has some skill is right to shun what it does."""
_COMMON, _LARGEST = 20, 1000.0


class TrainerState(Model, frozen=True):
    """All that a trainer holds, to the last bit, so that a resumed run goes on the same."""

    inputs: list[str]
    table: bytes
    squares: bytes
    uses: bytes


def first_weights(seed: int, even_score: float) -> bytes:
    """The table of a network that has no inputs yet, and expects this score."""
    dice = np.random.default_rng(seed % (1 << 63))
    table = dice.normal(0, 0.02, (FIRST_INPUT, WIDTH))
    table[:SECOND_WIDTH] = dice.normal(0, (2 / WIDTH) ** 0.5, (SECOND_WIDTH, WIDTH))
    table[BIAS] = 0.1
    table[[FIRST_OUTPUTS + SCORE, FIRST_OUTPUTS + RIVALS_SCORE], 0] = even_score
    return table.astype(STORED).tobytes()


class Trainer:
    """Its results do not depend on how a round's games were shared among workers."""

    def __init__(self, bot: BotFile, seed: int, state: TrainerState | None = None) -> None:
        self._bot, self._seed = bot, seed % (1 << 63)
        self._numbers = {name: n for n, name in enumerate((state or bot).inputs)}
        self._table = table_of(bot.weights)
        self._squares = np.zeros(len(self._table), np.float32)
        self._uses = np.ones(len(self._table))
        """For the row of an action's word: how often it was lately taken, beside by lot."""
        if state:
            self._uses = np.frombuffer(state.uses).copy()
            self._table = np.frombuffer(state.table, np.float32).reshape(-1, WIDTH).copy()
            self._squares = np.frombuffer(state.squares, np.float32).copy()

    def bot(self, games: int) -> BotFile:
        """The bot as it now is, after this many games."""
        weights = self._table.clip(-_LARGEST, _LARGEST).astype(STORED).tobytes()
        return replace(self._bot, games=games, inputs=[*self._numbers], weights=weights)

    def state(self) -> TrainerState:
        """What to store."""
        arrays = self._table, self._squares, self._uses
        return TrainerState([*self._numbers], *(each.tobytes() for each in arrays))

    def train(
        self, parts: Sequence[Experience], number: int, left: float, progress_weight: float
    ) -> None:
        """Learn from round `number`. Its steps shrink with the share of the practice `left`.

        `progress_weight` is how much getting further counts, beside the score.
        """
        sizes = _joined([part.sizes for part in parts], np.int32)
        counts = _joined([part.choices for part in parts], np.int32).reshape(-1, 3)
        facts = _joined([part.facts for part in parts], np.float32).reshape(-1, OUTPUTS)
        states = np.cumsum(counts[:, 0] + 1) - counts[:, 0] - 1
        gain = _gain(_joined([part.amounts for part in parts], np.float32), sizes, states)
        self._admit(parts, gain)
        groups = *self._entries(parts), np.concatenate([[0], np.cumsum(sizes)]).astype(np.int64)
        lessons, returns = (np.zeros((len(facts), OUTPUTS + 1), np.float32) for _ in range(2))
        decisions = *groups, np.column_stack([states, counts]).astype(np.int64), facts, lessons
        dice, work, table = np.random.default_rng([self._seed, number]), Workspace(), self._table
        work.make_room(counts[:, 0].max(initial=1))
        sums, pushes = (work.layers, work.outputs, work.chances), np.zeros(OUTPUTS, np.float32)
        descent = np.zeros_like(table), self._squares, np.zeros(len(table), bool)
        length = len(counts) / max((counts[:, -1] == 0).sum(), 1)  # a seat's decisions in a game
        stretch = 1.0 if progress_weight else max(1.0, float(length) / _LONG_GAME)
        traces = [1 - 1 / (reach * stretch) for reach in _REACHES]
        pace = _STEP * (left + 0.05) * gain**1.5, _CURIOSITY * (left + 0.2) * stretch**0.5
        chances, neglect = np.zeros((2, len(sizes)))
        for _ in range(_REVIEWS):
            judging = returns, float(progress_weight), *traces
            kernel().review(table, *decisions, *sums, chances, *judging)
            if (pull := _PULL * (1 - number / _PULLING_ROUNDS)) > 0:
                neglect = pull * self._neglect(groups[0], sizes, counts[:, 0], chances)
            if len(advantages := lessons[:, ADVANTAGE]):
                advantages[:] = (advantages - advantages.mean()) / (advantages.std() + 1e-3)
            order = np.concatenate([dice.permutation(len(lessons)) for _ in range(_PASSES)])
            kernel().train(table, *descent, *decisions, *sums, pushes, neglect, order, *pace)

    def _admit(self, parts: Sequence[Experience], gain: float) -> None:
        """Give rows to the inputs that are new. Their first weights follow from their names."""
        uses = Counter[str]()
        for part in parts:
            if new := [n for n, name in enumerate(part.inputs) if name not in self._numbers]:
                counts = np.bincount((np.frombuffer(part.rows, np.int32) - FIRST_INPUT) // 2)
                uses.update({part.inputs[number]: int(counts[number]) for number in new})
        tables = [self._table]
        for name in sorted(uses, key=lambda name: (-uses[name], name)):
            if len(self._numbers) < (MOST_INPUTS if uses[name] >= _COMMON else MOST_INPUTS // 4):
                self._numbers[name] = len(self._numbers)
                dice = np.random.default_rng([self._seed, zlib.crc32(name.encode())])
                tables.append(dice.normal(0, _SPREAD * gain, (2, WIDTH)).astype(np.float32))
        if added := 2 * (len(tables) - 1):
            self._table = np.concatenate(tables)
            self._squares = np.concatenate([self._squares, np.zeros(added, np.float32)])
            self._uses = np.concatenate([self._uses, np.ones(added)])

    def _entries(self, parts: Sequence[Experience]) -> tuple[Array, Array]:
        """The parts' rows as rows of the table. An input that has none counts for nothing."""
        every = [np.zeros(0, np.int32)]
        for part in parts:
            own = rows_of([self._numbers.get(name, -FIRST_INPUT) for name in part.inputs])
            every.append(
                np.where(own < 0, BIAS, own).astype(np.int32)[np.frombuffer(part.rows, np.int32)]
            )
        rows, amounts = np.concatenate(every), _joined([p.amounts for p in parts], np.float32)
        amounts[rows == BIAS] = 0
        return rows, amounts

    def _neglect(self, rows: Array, sizes: Array, actions: Array, chances: Array) -> Array:
        """For each group, the pull towards an action with a word that the bot always shuns.

        Without it the bot drops a card before it has learned to use it, and never finds out.
        """
        is_word = np.zeros(len(self._table), bool)
        is_word[FIRST_INPUT::2] = [name.startswith("action=") for name in self._numbers]
        entries = np.flatnonzero(is_word[rows])
        words, groups = rows[entries], np.searchsorted(np.cumsum(sizes), entries, "right")
        by_lot, neglect = np.repeat(1 / actions, actions + 1), np.zeros(len(sizes))
        taken, due = (np.bincount(words, each[groups], len(is_word)) for each in (chances, by_lot))
        self._uses += (taken - self._uses * due) / (due + _MEMORY)
        np.maximum.at(neglect, groups, 1 - self._uses[words] / _FAIR_TRIAL)
        return neglect * by_lot


def _gain(amounts: Array, sizes: Array, states: Array) -> float:
    """Where decisions have few inputs, their weights must start larger and move faster."""
    if not len(states):
        return 1.0
    masses = np.bincount(np.repeat(np.arange(len(sizes)), sizes), amounts * amounts, len(sizes))
    mass = masses[states].mean() + np.delete(masses, states).mean()
    return float(np.clip(np.sqrt(_USUAL_MASS / (mass + 1e-6)), 0.5, 3.5))


def _joined(parts: list[bytes], kind: type) -> Array:
    return np.frombuffer(bytearray().join(parts), kind)
