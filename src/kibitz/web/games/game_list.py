"""The only games that the dashboard will load: those named at launch, and the bundled ones."""

import functools
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from kibitz.backends.loading import GameSource, bundled_games, is_bundled
from kibitz.game.errors import suggest
from kibitz.jobs.reports.library import NotFoundError
from kibitz.runs.workers import started
from kibitz.simulate.spec import GameInfo, GameSpec, info_of


@dataclass(frozen=True)
class Entry:
    """A game that was named at launch."""

    source: GameSource
    spec: GameSpec
    """For play, with the rule numbers that were given at launch."""
    title: str
    digest: str


class GameList:
    """A request or a stored run can only pick from it, by a key or by a title."""

    def __init__(
        self, games: Iterable[GameSource], settings: Mapping[str, Any] | None = None
    ) -> None:
        self.named: dict[str, Entry] = {}
        self.bundled = bundled_games()
        for source in games:
            spec = GameSpec.of(source, {"settings": settings})
            info = _info(spec)
            key = re.sub(r"\W+", "-", info.name.lower())
            while key in self.named or key in self.bundled:
                key = f"my-{key}"
            entry = Entry(source, spec, info.name, info.digest)
            self.named[str(source) if is_bundled(source) else key] = entry

    def spec(self, key: str) -> GameSpec:
        """The game to play at an address."""
        if key not in self.named and key not in self.bundled:
            hint = suggest(key, [*self.named, *self.bundled])
            raise NotFoundError(f"The dashboard was not started with a game called '{key}'. {hint}")
        return self.named[key].spec if key in self.named else GameSpec(key)

    def bundled_as(self, title: str, digest: str) -> str | None:
        """The bundled game with this title and these very rules, as a user's may share a title."""
        letters = re.sub(r"\W", "", title.lower())
        for name, home in self.bundled.items():
            if letters.startswith(home.rpartition(":")[2].lower()) and _digest(name) == digest:
                return name
        return None

    def titled(self, title: str, digest: str) -> GameSource | None:
        """The named game with this title: of several, one that has these rules."""
        titled = [entry for entry in self.named.values() if entry.title == title]
        return min(titled, key=lambda entry: entry.digest != digest).source if titled else None


def _info(spec: GameSpec) -> GameInfo:
    with started(1) as (worker,):  # a digest is right only for a process's first game
        return info_of(worker, spec)


@functools.cache
def _digest(bundled: str) -> str:
    return _info(GameSpec(bundled)).digest
