"""Runs a task over a source's deals."""

import contextlib
import functools
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from kibitz.backends.loading import GameSource
from kibitz.game.errors import InputError, require_positive
from kibitz.jobs.puzzles.sources import Source
from kibitz.jobs.puzzles.variations import Choices
from kibitz.runs.sources import pack
from kibitz.search.solver import MEMORY, Limits
from kibitz.simulate.run import Row, Run, Venue, opened
from kibitz.simulate.spec import HANG_SECONDS, GameSpec

_JOB = "kibitz.jobs.puzzles.job"


def limits_of(
    seconds: float | None, nodes: int | None, memory: int | None, /, **default: Any
) -> Limits:
    """The limits for these arguments. With neither of the first two, the default holds."""
    require_positive(seconds=seconds, nodes=nodes, memory=memory)
    chosen = {"seconds": seconds, "nodes": nodes} if seconds or nodes else default
    return Limits(**chosen, memory=memory or MEMORY)


@dataclass(frozen=True)
class Request:
    """A task, and all that bears on its rows."""

    task: str
    game: GameSource
    settings: Mapping[str, Any] | None
    interpreted: bool
    source: Source
    limits: Limits
    count: int
    """The most deals to try."""
    vary: Choices = field(default_factory=dict)
    for_all: list[dict[str, str]] = field(default_factory=list)
    hang_seconds: float | None = None

    @contextlib.contextmanager
    def open(self, venue: Venue) -> Iterator[Run]:
        """The run for it."""
        require_positive(hang_seconds=self.hang_seconds)
        several = {*self.vary, *(name for changes in self.for_all for name in changes)}
        for name in several & {*(self.settings or ())}:
            raise InputError(f"{name} is given one value with --set, and several too. Drop one.")
        options: Row = {"seed": self.source.seed, "deals": self.source.digest, **vars(self.limits)}
        options |= {"vary": self.vary, "for_all": self.for_all}
        with opened(self.task, GameSpec(**self._brief["ticket"]), venue, self.count) as run:
            run.prepare(f"{_JOB}:prepare", brief=self._brief)
            run.begin(options)
            yield run

    def feed(self, run: Run, take: Callable[[Row], bool], show: Callable[[], None]) -> None:
        """Give `take` each deal's row, in order, until it returns False or the deals run out."""
        run.feed(f"{_JOB}:work", self._brief, self.count, take, show)

    @functools.cached_property
    def _brief(self) -> Row:
        ticket = GameSpec.of(pack(self.game), self.settings, self.interpreted)
        brief: Row = {"task": self.task, "ticket": vars(ticket), "source": vars(self.source)}
        brief["hang_seconds"] = self.hang_seconds or HANG_SECONDS
        return brief | {"limits": vars(self.limits), "vary": self.vary, "for_all": self.for_all}
