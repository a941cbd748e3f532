"""A learned bot's network, loaded from its file and ready to rate actions."""

import functools
import threading
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from kibitz.backends import backend_of
from kibitz.formats.bot_files import BotFile, damaged, read_bot
from kibitz.game.contract import Game
from kibitz.game.errors import InputError
from kibitz.game.parts import ATOMS
from kibitz.game.rng import Rng
from kibitz.learning.inputs import PAIR, Vocabulary, path_of
from kibitz.learning.network import STORED, Workspace, table_of
from kibitz.learning.network_kernel import ACTION, FIRST_INPUT, LIKING, WIDTH, Array
from kibitz.learning.observation import Encoder


class LearnedModel:
    """All the bots of one file share it, and it never changes."""

    def __init__(self, file: BotFile) -> None:
        self.file, self._table = file, table_of(file.weights)
        self._own, self._is_compiled = threading.local(), False

    def __repr__(self) -> str:
        return f"LearnedModel({self.file.checksum})"

    def __deepcopy__(self, memo: Any) -> "LearnedModel":
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return LearnedModel, (self.file,)

    def require_for(self, game: Game[Any, Any]) -> None:
        """Refuse a game other than the one that it learned. Its rule numbers may differ."""
        if getattr(self._own, "game", None) is game or type(game) is not game.__class__:
            return  # it has passed already, or is a tracer around one that has
        if (title := backend_of(game).title) != self.file.game:
            raise InputError(
                f"This bot learned {self.file.game}, not {title}. Train one with `kibitz learn`."
            )

    def prepare(self) -> None:
        """Compile the kernel."""
        if not self._is_compiled:
            work, self._is_compiled = Workspace(), True
            work.rate(self._table, work.add(PAIR.pack(ACTION, 0), 1, 0), 1)

    def rate(
        self,
        game: Game[Any, Any],
        state: Any,
        seat: int,
        actions: Sequence[Any],
        rng: Rng,
        samples: int = 1,
    ) -> Array:
        """Each action's outputs. Where trying one draws chance, they are the mean of `samples`."""
        encoder, work = self._tools(game)
        total, count = np.zeros(1), 0
        while count == 0 or (count < samples and encoder.drew_chance):
            packed = encoder.encode(game, state, seat, actions, Rng(rng.randrange(1 << 30)))
            work.groups = 0
            work.rate(
                self._table, work.add(packed, len(actions), len(self.file.inputs)), len(actions)
            )
            total, count = total + work.outputs[: len(actions)].astype(np.float64), count + 1
        return total / count

    @property
    def sure_win(self) -> int | None:
        """The index of an action of the last decision that wins at once, whatever happens."""
        encoder: Encoder = self._own.encoder
        return encoder.sure_win

    def reasons(self, actions: int) -> list[dict[str, float]]:
        """For each action of the last decision, what its liking rests on, largest first.

        Each part of the state, or change in one, is left out in turn. Its weight is how far the
        action's liking then falls behind that of the other actions.
        """
        work: Workspace = self._own.work
        amounts, parts = work.amounts.copy(), defaultdict[str, list[int]](list)
        for entry, row in enumerate(work.rows[: work.ends[work.groups]].tolist()):
            path = path_of(self.file.inputs[(row - FIRST_INPUT) // 2])
            parts[_in_words(path, entry >= work.ends[1])].append(entry)

        def leads() -> Array:
            work.rate(self._table, 0, actions)
            return work.outputs[:actions, LIKING] - work.outputs[:actions, LIKING].mean()

        whole, weights = leads(), {}
        for part, entries in parts.items():
            work.amounts[entries] = 0
            weights[part] = (whole - leads()).round(2).tolist()
            work.amounts[entries] = amounts[entries]
        ranked = [sorted(weights, key=lambda p: -abs(weights[p][n])) for n in range(actions)]
        return [
            {part: weights[part][n] for part in order if weights[part][n]}
            for n, order in enumerate(ranked)
        ]

    def _tools(self, game: Game[Any, Any]) -> tuple[Encoder, Workspace]:
        """Each thread has its own, since a server plays a game on each."""
        own = self._own
        encoder, own.game = getattr(own, "encoder", None), game
        if not (encoder and encoder.suits(game)) or encoder.vocabulary.is_crowded:
            vocabulary = Vocabulary(self.file.inputs, grows=False)
            own.encoder, own.work = Encoder(game, self.file.layout, vocabulary), Workspace()
        return own.encoder, own.work


ATOMS.add(LearnedModel)


def _in_words(path: str, is_actions: bool) -> str:
    """What a person would call a part, such as "change in foe.health"."""
    kind, _, rest = path.partition(".")
    fixed = {"action": "the move itself", "tag": "the move itself", "ending": "ending the game"}
    if kind in fixed or kind.startswith("row"):
        return fixed.get(kind, "its numbers in the table")
    name = rest if kind.startswith(("state", "shown")) and rest else path
    name = name.removesuffix("[last]").removesuffix("[]").removesuffix("#")
    return f"change in {name}" if is_actions and path != "chance" else name


def load_model(path: Path) -> LearnedModel:
    """The model in a file. It is read again only if the file has changed."""
    stamp = path.stat() if path.is_file() else None
    return _load(path, path.absolute(), stamp and (stamp.st_mtime_ns, stamp.st_size))


@functools.lru_cache(maxsize=8)
def _load(path: Path, *_: object) -> LearnedModel:
    file = read_bot(path)
    size = (FIRST_INPUT + 2 * len(file.inputs)) * WIDTH * STORED.itemsize
    if len(file.weights) != size or not np.isfinite(table_of(file.weights)).all():
        raise damaged(path)
    return LearnedModel(file)
