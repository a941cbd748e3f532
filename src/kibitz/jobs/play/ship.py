"""`kibitz.ship`: write a bot as the file that the SDKs' opponents read."""

from pathlib import Path

from kibitz.backends.loading import GameSource, load_game
from kibitz.bots.personality_files import personality_text, read_personality, require_new_file
from kibitz.formats.bot_files import is_bot_file, read_bot
from kibitz.formats.output_files import OutputFile
from kibitz.formats.sharing import shareable
from kibitz.formats.text_files import read_text
from kibitz.game import data
from kibitz.game.errors import InputError
from kibitz.simulate.bot_loading import BotSource, personality_of
from kibitz.simulate.learning.cache import trained
from kibitz.simulate.options import File

_EVERY_DIGIT = 17


def ship(
    game: GameSource,
    bot: BotSource | None = None,
    *,
    out: File | None = None,
    replace: bool = False,
) -> Path:
    """Check a personality, a search or a learned bot against the game, and write it as JSON.

    Returns the file, which by default is named after the bot. See `docs/shipping.md`.
    """
    personality = personality_of(source := trained(bot, game, {}), load_game(game))
    if source is not bot:
        personality = data.replace(personality, name="learned")
    if personality.model and personality.search != "learned":
        raise InputError(
            "An engine plays a learned bot as it is. Leave out the search and options."
        )
    path = Path(out or f"{Path(personality.name).name}.json").expanduser()
    if path.suffix.lower() != ".json":
        raise InputError(f"An engine reads a bot as JSON, so {path} must end in .json.")
    output = OutputFile(path, "ship", _is_shipped)
    if not path.exists():
        require_new_file(path)
    elif not replace:
        raise InputError(f"{path} exists. Add --replace, or name another file with --out.")
    if personality.model:
        learned = read_bot(Path(personality.model))
        output.write([data.replace(learned, levels=personality.levels).encoded()])
        return path
    name, search = shareable([personality.name, personality.search])
    personality = data.replace(personality, name=name, search=search)
    output.write([personality_text(personality, True, _EVERY_DIGIT).encode()])
    return path


def _is_shipped(path: Path) -> bool:
    """No person lays out a file, with every default in it, exactly as `ship` does."""
    if is_bot_file(path):
        return True
    return read_text(path) == personality_text(read_personality(path, None), True, _EVERY_DIGIT)
