"""`kibitz.ship`: write a bot as the file that the SDKs' opponents read."""

import os
from pathlib import Path

from kibitz.arena.casting import BotSource, personality_of
from kibitz.bots.personality_files import require_room_for, write_personality
from kibitz.loading.games import GameSource, load_game
from kibitz.rules.errors import InputError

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
    if not path.exists():
        require_room_for(path)
    elif not replace:
        raise InputError(f"{path} exists. Add --replace, or name another file with --out.")
    write_personality(personality, path, _EVERY_DIGIT)
    return path
