"""The decisions of practice games, and what followed each."""

import functools
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from kibitz.formats.bot_files import BotFile
from kibitz.game.contract import Game
from kibitz.game.data import Model
from kibitz.game.rng import Rng
from kibitz.learning.inputs import Vocabulary
from kibitz.learning.network import Workspace, grown, rows_of, table_of
from kibitz.learning.network_kernel import FIRST_INPUT, WIDTH, Array
from kibitz.learning.observation import Encoder

_FEWEST_INPUTS = 20


class Experience(Model, frozen=True):
    """Arrays for the kernel's `train`, as bytes. Its rows count the inputs named here."""

    inputs: list[str]
    rows: bytes
    amounts: bytes
    sizes: bytes
    """How many entries each group has."""
    choices: bytes
    """The kernel's columns, from ACTIONS on."""
    facts: bytes


class Step(NamedTuple):
    """One decision of a practice game."""

    seat: int
    actions: int
    chosen: int
    chance: float
    progress: float


class Recorder:
    """Chooses in practice games by a bot's own chances, and keeps the decisions."""

    def __init__(self, encoder: Encoder, bots: Sequence[BotFile], counts_progress: bool) -> None:
        """The first bot is the one that learns."""
        self._encoder, self._vocabulary, self._counts_progress = (
            encoder,
            encoder.vocabulary,
            counts_progress,
        )
        self.previews = encoder.previews
        self._known = max(len(bots[0].inputs), _FEWEST_INPUTS)
        """Without `progress`, a game has got as far as the share of these that it has met."""
        self._tables = [_table_for(bot, self._vocabulary) for bot in bots]
        self._work, self._kept_groups = _workspace(), 0
        self._choices: list[tuple[int, int, int]] = []
        self._facts: list[tuple[float, ...]] = []
        self._steps: list[Step] = []
        self._met: set[int] = set()

    def begin_game(self) -> None:
        """Forget any game that was not finished."""
        self._work.groups, self._steps, self._met = self._kept_groups, [], set()

    def choose(
        self, bot: int, game: Game[Any, Any], view: Any, seat: int, actions: Sequence[Any], rng: Rng
    ) -> tuple[int, float]:
        """The index of the action that one of the bots draws, and a number for the position."""
        work, count, inputs = self._work, len(actions), self._vocabulary.names
        # Trying actions must not draw what the choice will, or the two would go together.
        packed = self._encoder.encode(game, view, seat, actions, Rng(rng._next()), forgiving=True)
        draw, state = rng.random(), work.add(packed, count, len(inputs))
        table = self._tables[bot] = grown(self._tables[bot], FIRST_INPUT + 2 * len(inputs))
        work.rate(table, state, count)
        chances, chosen = work.chances[:count], 0
        while chosen < count - 1 and (draw := draw - chances.item(chosen)) >= 0:
            chosen += 1
        if bot == 0:
            progress = self._progress(game, view, state) if self._counts_progress else 0.0
            self._steps.append(Step(seat, count, chosen, chances.item(chosen), progress))
        else:
            work.groups = state
        return chosen, work.outputs.item(0)

    def end_game(
        self, game: Game[Any, Any], last: Any, scores: Sequence[float], sides: Sequence[int]
    ) -> float:
        """Note what followed each of the game's decisions. Returns the game's progress."""
        reached = 0.0
        if self._counts_progress:
            has_own = self._encoder.has_progress
            reached = max(game.progress(last), *scores) if has_own else len(self._met) / self._known
        finals = [_side_scores(seat, scores, sides) for seat in range(len(scores))]
        later: dict[int, tuple[int, float]] = {}  # each seat's next decision, and its progress
        choices, facts = [], []
        for index, step in reversed([*enumerate(self._steps)]):
            after, progress = later.get(step.seat, (index, reached))
            choices.append((step.actions, step.chosen, after - index))
            facts.append((step.chance + 1e-9, *finals[step.seat], progress - step.progress))
            later[step.seat] = index, step.progress
        self._choices += reversed(choices)
        self._facts += reversed(facts)
        self._kept_groups, self._steps = self._work.groups, []
        return reached

    def experience(self) -> Experience:
        """The decisions of all the games that were finished."""
        work, names = self._work, self._vocabulary.names
        ends = work.ends[: self._kept_groups + 1]
        rows = work.rows[: ends[-1]]
        used = np.flatnonzero(np.bincount((rows - FIRST_INPUT) // 2, minlength=1))
        new_rows = np.zeros(FIRST_INPUT + 2 * len(names), np.int32)
        new_rows[rows_of(used)] = np.arange(FIRST_INPUT + 2 * len(used))
        return Experience(
            [names[number] for number in used.tolist()],
            new_rows[rows].tobytes(),
            work.amounts[: ends[-1]].tobytes(),
            np.diff(ends).astype(np.int32).tobytes(),
            np.array(self._choices, np.int32).tobytes(),
            np.array(self._facts, np.float32).tobytes(),
        )

    def _progress(self, game: Game[Any, Any], view: Any, state: int) -> float:
        if self._encoder.has_progress:
            return float(game.progress(view))
        work = self._work
        self._met.update(work.rows[work.ends[state] : work.ends[state + 1]].tolist())
        return len(self._met) / self._known


@functools.cache
def _workspace() -> Workspace:
    """One for all rounds, since growing it takes time."""
    return Workspace()


def _side_scores(seat: int, scores: Sequence[float], sides: Sequence[int]) -> tuple[float, float]:
    """The mean score of the seat's side, and that of the other seats."""
    own = [score for score, side in zip(scores, sides, strict=True) if side == sides[seat]]
    return sum(own) / len(own), (sum(scores) - sum(own)) / max(len(scores) - len(own), 1)


def _table_for(bot: BotFile, vocabulary: Vocabulary) -> Array:
    """A bot's weights in the vocabulary's order. An input that it has not met weighs nothing."""
    rows = rows_of([*map(vocabulary.number, bot.inputs)])
    table = np.zeros((FIRST_INPUT + 2 * len(vocabulary.names), WIDTH), np.float32)
    table[rows] = table_of(bot.weights)
    return table
