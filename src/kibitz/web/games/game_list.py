"""The only games that the dashboard will load: those named at launch, and the bundled ones."""

import functools
import re
from collections.abc import Iterable, Mapping
from typing import Any

from kibitz.backends.loading import GameSource, bundled_games, is_bundled
from kibitz.formats.replays import Recording
from kibitz.game.errors import suggest
from kibitz.jobs.reports.run_reader import NotFoundError
from kibitz.runs.workers import started
from kibitz.simulate.spec import GameInfo, GameSpec, info_of


class GameList:
    """A request or a stored run can only pick from it. `options` are for playing named games."""

    def __init__(self, games: Iterable[GameSource], options: Mapping[str, Any]) -> None:
        self.named: dict[str, tuple[GameSource, GameInfo]] = {}
        """By the key that stands for each in an address."""
        self.bundled, self._options = bundled_games(), options
        for source in games:
            info = _info(GameSpec.of(source, options))
            key = re.sub(r"\W+", "-", info.name.lower())
            while key in self.named or key in self.bundled:
                key = f"my-{key}"
            self.named[str(source) if is_bundled(source) else key] = source, info

    def spec(self, key: str) -> GameSpec:
        """The game to play at an address."""
        if key in self.named:
            return GameSpec.of(self.named[key][0], self._options)
        if key in self.bundled:
            return GameSpec(key)
        hint = suggest(key, [*self.named, *self.bundled])
        raise NotFoundError(f"The dashboard was not started with a game called '{key}'. {hint}")

    def game_of(self, recording: Recording) -> GameSource | None:
        """The game that was recorded. Of several with its title, one with the same rules."""
        title, digest = recording.game, recording.digest
        if recording.bundled:
            return title if title in self.bundled else None
        if named := [each for each in self.named.values() if each[1].name == title]:
            return min(named, key=lambda each: each[1].digest != digest)[0]
        # A solution does not say whether its game is bundled, and a user's may share the title.
        letters = re.sub(r"\W", "", title.lower())
        for name, home in self.bundled.items() if recording.kind == "solution" else ():
            if letters.startswith(home.rpartition(":")[2].lower()) and _digest(name) == digest:
                return name
        return None


def _info(spec: GameSpec) -> GameInfo:
    with started(1) as (worker,):  # a digest is right only for a process's first game
        return info_of(worker, spec)


@functools.cache
def _digest(bundled: str) -> str:
    return _info(GameSpec(bundled)).digest
