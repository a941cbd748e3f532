"""The bots that Kibitz has trained unasked, and the BOT name `learned` that stands for them."""

import contextlib
import hashlib
import re
import sys
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from kibitz.backends.loading import GameSource, is_bundled
from kibitz.formats.bot_files import SUFFIX, VERSION, BotFile, read_bot
from kibitz.formats.output_files import cache_folder, write_whole
from kibitz.game.errors import InputError
from kibitz.simulate.run import Run, open_run
from kibitz.simulate.spec import GameSpec

LEARNED = "learned"
FIRST_SECONDS = 120.0
"""The most that `learned` takes on first use. After a change to the rules it takes a tenth."""

_MOST_KEPT = 200
_SEARCH = re.compile(rf"mcts:(.*?)\bmodel\s*=\s*{LEARNED}\s*(?:,(.*))?")


def file_of(bot: BotFile) -> str:
    """A file that holds the bot, by which workers can load it."""
    data = bot.encoded()
    return str(_write(_digest(data), data))


def remember(run: Run, spec: GameSpec, bot: BotFile) -> None:
    """Keep a bot as `learned` for these rules, and as the start for their next version."""
    for name in (_these_rules(run, spec), _this_game(run, spec)):
        with contextlib.suppress(OSError):  # another run has it open, and the bot is only an aid
            _write(name, bot.encoded())


def last_bot(run: Run, spec: GameSpec) -> BotFile | None:
    """The bot for these rules, or else for the latest version of them."""
    return _read(_these_rules(run, spec)) or _read(_this_game(run, spec))


def is_cached(path: Path) -> bool:
    """Whether a file is one of these."""
    return path.parent == cache_folder(LEARNED)


def with_learned(run: Run, spec: GameSpec, bots: Iterable[Any]) -> list[Any]:
    """The BOT arguments with a file in the place of `learned`, which is trained if need be."""
    bots = [*bots]
    if LEARNED in run.info.personalities or not any(_options_of(bot) is not None for bot in bots):
        return bots
    if not (bot := _read(_these_rules(run, spec))):
        from kibitz.simulate.learning.learner import Budget, Learner  # NumPy is slow to import

        learner = Learner(run, spec, 0, last_bot(run, spec))
        budget = Budget(None, FIRST_SECONDS / (10 if learner.is_warm else 1), until_flat=True)
        remember(run, spec, bot := learner.learn(budget, run.show).bot)
    file, options = file_of(bot), map(_options_of, bots)
    return [
        each if listed is None else f"{file}:{listed}" if listed else file
        for each, listed in zip(bots, options, strict=True)
    ]


def trained(bot: Any, game: GameSource, options: Mapping[str, Any]) -> Any:
    """`with_learned`, for a command that has no run. `options` has any settings and deals."""
    if _options_of(bot) is None:
        return bot
    spec, told = GameSpec.of(game, options), list[None]()

    def on_progress(doing: str, count: int, share: float | None) -> None:
        if count and not told:
            told.append(print("Kibitz is learning this game, once.", file=sys.stderr))

    with (
        tempfile.TemporaryDirectory(prefix="kibitz-", ignore_cleanup_errors=True) as folder,
        open_run("learn", spec, {"db": Path(folder, "runs.db"), "on_progress": on_progress}) as run,
    ):
        return with_learned(run, spec, [bot])[0]


def _options_of(bot: Any) -> str | None:
    """The options that follow the file's name, or None if this is not the bot `learned`."""
    name, _, listed = bot.partition(":") if isinstance(bot, str) else ("", "", "")
    if name == LEARNED or not (search := name and _SEARCH.fullmatch(bot)):
        return listed if name == LEARNED else None
    listed = f"{search[1]},{search[2] or ''}"
    return listed if re.search(r"\b(sims|nodes|seconds)\s*=", listed) else f"sims=100,{listed}"


def _these_rules(run: Run, spec: GameSpec) -> str:
    deals = spec.digest_of_deals()
    return _digest(VERSION, run.info.name, run.info.digest, sorted(run.info.numbers.items()), deals)


def _this_game(run: Run, spec: GameSpec) -> str:
    is_file = isinstance(spec.game, str) and not is_bundled(spec.game)
    return _digest(VERSION, run.info.name, is_file and Path(str(spec.game)).absolute())


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:24]


def _read(name: str) -> BotFile | None:
    with contextlib.suppress(InputError):
        return read_bot(cache_folder(LEARNED) / f"{name}{SUFFIX}")
    return None


def _write(name: str, data: bytes) -> Path:
    """Write a file, and clear away the oldest if there are many."""
    path = cache_folder(LEARNED) / f"{name}{SUFFIX}"
    if not path.is_file() or path.read_bytes() != data:
        write_whole(path, [data])
    path.touch()
    with contextlib.suppress(OSError):  # another run may be clearing them too
        files = sorted(path.parent.glob(f"*{SUFFIX}"), key=lambda file: file.stat().st_mtime)
        for file in files[:-_MOST_KEPT]:
            file.unlink()
    return path
