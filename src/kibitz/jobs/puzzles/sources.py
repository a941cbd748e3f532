"""Where a run's deals come from: a file, a list, other programs' seeds, or the game's dealing."""

import functools
import hashlib
import json
import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Self, TypeAlias

from kibitz.formats.deals import DealLine, read_deal_lines
from kibitz.formats.seed_files import listed_seeds, read_seeds
from kibitz.game.contract import Game, defines
from kibitz.game.data import Model
from kibitz.game.errors import InputError, suggest
from kibitz.game.rng import Rng, seed_for
from kibitz.jobs.puzzles.playthrough import first_state
from kibitz.jobs.puzzles.shuffles import SHUFFLES
from kibitz.simulate.run import UNLIMITED

Deals: TypeAlias = str | os.PathLike[str] | Iterable[Any]
Seeds: TypeAlias = str | os.PathLike[str] | Iterable[int]

_SPAN = re.compile(r"(-?\d{1,20})(?:(?:\.\.|-)(-?\d{1,20}))?")
_lines_of = functools.cache(read_deal_lines)  # in a worker, which lives for one run


class DealSource(Model, frozen=True):
    """A numbered sequence of deals."""

    seed: int = 0
    size: int = UNLIMITED
    file: str | None = None
    listed: list[Any] = []
    shuffle: str | None = None
    spans: list[list[int]] = []
    """The first and last of each run of seeds."""
    digest: str | None = None
    """Of the deals or seeds that were given."""

    @classmethod
    def of(cls, seed: int, options: Mapping[str, Any]) -> Self:
        """The source for a function's `deals`, `seeds` and `shuffle`."""
        deals, seeds, shuffle = map(options.get, ("deals", "seeds", "shuffle"))
        if deals is not None and (seeds is not None or shuffle):
            raise InputError("Give either --deals, or --seeds with --shuffle.")
        if (seeds is None) != (shuffle is None):
            raise InputError(
                "--seeds and --shuffle go together, as in --seeds 1..100 --shuffle microsoft. "
                "Kibitz's own deals take --seed and --count."
            )
        if seeds is not None and shuffle is not None:
            spans = _spans(seeds, shuffle)
            size = sum(last - first + 1 for first, last in spans)
            return cls(seed, size, shuffle=shuffle, spans=spans, digest=_digest([shuffle, spans]))
        if isinstance(deals, str | os.PathLike):
            lines = read_deal_lines(Path(deals))
            digest = _digest([[line.id, line.deal, line.settings] for line in lines])
            return cls(seed, len(lines), file=os.fspath(deals), digest=digest)
        if deals is None:
            return cls(seed)
        if isinstance(deals, dict) or not (listed := list(deals)):
            raise InputError("deals must be a file's path, or a list of one or more deals.")
        return cls(seed, len(listed), listed=listed, digest=_digest(listed))

    @property
    def is_given(self) -> bool:
        """Whether the user wrote the deals, which may then be faulty."""
        return bool(self.file or self.listed)

    def count(self, wanted: int | None, default: int) -> int:
        """How many deals to take: those wanted, or else all that are given, or else the default."""
        return min(self.size, wanted or (default if self.size == UNLIMITED else self.size))

    def line(self, game: Game[Any, Any], number: int) -> DealLine:
        """One of the deals. Its `deal` is None if the game has only `setup`."""
        if self.file:
            return _lines_of(Path(self.file))[number]
        if self.listed:
            return DealLine(number + 1, self.listed[number], f"deal {number + 1}")
        if not self.shuffle:
            deal = game.deal(self.rng(number)) if defines(game, "deal") else None
            return DealLine(number + 1, _as_stored(deal), f"deal {number + 1}")
        for first, last in self.spans:
            if number <= last - first:
                break
            number -= last - first + 1
        deal = game.deal(SHUFFLES[self.shuffle](first + number))
        return DealLine(first + number, _as_stored(deal), f"seed {first + number}")

    def first_state(self, game: Game[Any, Any], line: DealLine, number: int) -> Any:
        """The first position of one of the deals."""
        return game.setup(self.rng(number)) if line.deal is None else first_state(game, line.deal)

    def rng(self, number: int, purpose: str = "deal") -> Rng:
        """A generator that depends only on the seed, the deal's number and the purpose."""
        return Rng(seed_for(self.seed, purpose) + number)


def _as_stored(deal: Any) -> Any:
    """The deal as it comes back from a file, which is the form that must be proved."""
    try:
        return json.loads(json.dumps(deal, allow_nan=False))
    except (TypeError, ValueError) as error:
        raise InputError(
            f"A deal must be JSON data, made of lists, dicts, strings and numbers: {error}."
        ) from None


def _digest(data: Any) -> str:
    return hashlib.sha256(json.dumps(_as_stored(data)).encode()).hexdigest()[:16]


def _spans(seeds: Seeds, shuffle: str) -> list[list[int]]:
    if shuffle not in SHUFFLES:
        raise InputError(f"There is no shuffle called '{shuffle}'. {suggest(shuffle, SHUFFLES)}")
    spans: list[list[int]] = []
    allowed = SHUFFLES[shuffle].seeds
    if not isinstance(seeds, str | os.PathLike):
        words = [("seeds", str(seed)) for seed in seeds]
    elif isinstance(seeds, str) and re.fullmatch(r"[-\d.,;\s]*", seeds):
        words = listed_seeds(seeds, "--seeds")
    else:
        words = read_seeds(Path(seeds))
    for where, word in words:
        if not (found := _SPAN.fullmatch(word)):
            raise InputError(f"{where}: '{word}' is no seed. Write 7, or a range such as 1..1000.")
        first, last = int(found[1]), int(found[2] or found[1])
        if first > last or first not in allowed or last not in allowed:
            bounds = f"{allowed.start} to {allowed.stop - 1}"
            raise InputError(f"{where}: {shuffle} takes seeds from {bounds}, rising, not {word}.")
        if spans and spans[-1][1] == first - 1:
            spans[-1][1] = last
        else:
            spans.append([first, last])
    if not spans:
        raise InputError("There are no seeds. Give some, as in --seeds 1..1000.")
    return spans
