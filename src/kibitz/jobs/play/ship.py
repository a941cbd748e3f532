"""`kibitz.ship`: write a bot as the file that the SDKs' opponents read."""

import dataclasses
import os
from pathlib import Path

from kibitz.backends.loading import GameSource, load_game
from kibitz.bots.personality import Personality
from kibitz.bots.personality_files import personality_text, read_personality, require_room_for
from kibitz.formats.output_files import OutputFile
from kibitz.formats.sharing import shareable
from kibitz.formats.text_files import read_text
from kibitz.game.errors import InputError
from kibitz.simulate.bot_loading import BotSource, personality_of

_EVERY_DIGIT = 17


def ship(
    game: GameSource,
    bot: BotSource | None = None,
    *,
    out: str | os.PathLike[str] | None = None,
    replace: bool = False,
) -> Path:
    """Check a personality or a search against the game, and write it as JSON.

    Returns the file, which by default is named after the bot. See `docs/shipping.md`.
    """
    personality = personality_of(bot, load_game(game))
    path = Path(out or f"{Path(personality.name).name}.json").expanduser()
    if path.suffix.lower() != ".json":
        raise InputError(f"An engine reads a personality as JSON, so {path} must end in .json.")
    output = OutputFile(path, "ship", _is_shipped)
    if not path.exists():
        require_room_for(path)
    elif not replace:
        raise InputError(f"{path} exists. Add --replace, or name another file with --out.")
    name, search = shareable([personality.name, personality.search])
    output.write([_text(dataclasses.replace(personality, name=name, search=search)).encode()])
    return path


def _text(personality: Personality) -> str:
    return personality_text(personality, is_json=True, digits=_EVERY_DIGIT)


def _is_shipped(path: Path) -> bool:
    """No person lays out a file, with every default in it, exactly as `ship` does."""
    return read_text(path) == _text(read_personality(path, features=None))
