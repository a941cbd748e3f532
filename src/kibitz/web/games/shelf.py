"""The only games that the dashboard will load: those named at launch, and the bundled ones."""

import functools
import re
from collections.abc import Iterable
from dataclasses import dataclass

from kibitz.arena.hosting import Profile, Ticket, profile_of
from kibitz.loading.games import GameSource, bundled_games, is_bundled
from kibitz.loading.parcels import pack
from kibitz.runs.pool import started


@dataclass(frozen=True)
class Entry:
    """A game that was named at launch."""

    source: GameSource
    title: str
    digest: str


class Shelf:
    """A request or a stored run can only pick from it, by a key or by a title."""

    def __init__(self, games: Iterable[GameSource]) -> None:
        self.named: dict[str, Entry] = {}
        self.bundled = bundled_games()
        for source in games:
            profile = _profile(source)
            key = re.sub(r"\W+", "-", profile.name.lower())
            while key in self.named or key in self.bundled:
                key = f"my-{key}"
            self.named[str(source) if is_bundled(source) else key] = Entry(
                source, profile.name, profile.digest
            )

    def by_key(self, key: str) -> GameSource | None:
        """The game at an address."""
        if key in self.named:
            return self.named[key].source
        return key if key in self.bundled else None

    def bundled_as(self, title: str, digest: str) -> str | None:
        """The bundled game with this title and these very rules, as a user's may share a title."""
        letters = re.sub(r"\W", "", title.lower())
        for name, home in self.bundled.items():
            if (
                letters.startswith(home.rpartition(":")[2].lower())
                and _bundled(name).digest == digest
            ):
                return name
        return None

    def titled(self, title: str, digest: str) -> GameSource | None:
        """The named game with this title: of several, one that has these rules."""
        titled = [entry for entry in self.named.values() if entry.title == title]
        return min(titled, key=lambda entry: entry.digest != digest).source if titled else None


def _profile(game: GameSource) -> Profile:
    with started(1) as (worker,):  # a digest is right only for a process's first game
        return profile_of(worker, Ticket(pack(game)))


_bundled = functools.cache(_profile)
