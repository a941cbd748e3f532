"""In a worker: the bots that a request may choose, and their reasons for a move."""

import contextlib
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from kibitz.bots.bot import Bot
from kibitz.bots.personality import PersonalityBot
from kibitz.bots.secrets import sign_of_secrets
from kibitz.formats.replays import Script
from kibitz.game.contract import Game, defines
from kibitz.game.errors import InputError
from kibitz.jobs.play.stepping import SteppedGame, new_bot
from kibitz.jobs.play.think import Thought, explained
from kibitz.simulate.bot_loading import bot_maker, default_bot
from kibitz.simulate.learning.cache import LEARNED, is_cached
from kibitz.simulate.rule_errors import reporting_errors
from kibitz.simulate.spec import GameSpec, LoadedGame, load
from kibitz.web.games.pictures import Data


def menu(spec: GameSpec, named_bots: list[str]) -> Data:
    """The number of seats, and the only bots that a request may choose, with their labels."""
    loaded, bots = load(spec), dict[str, str]()
    game = loaded.game
    with catching_errors(loaded, [], "Listing the bots"):
        secrets = sign_of_secrets(game)
        own = {name: _levels(name, game) for name in [*named_bots, *game.personalities()]}
    for name, levels in own.items():
        title = LEARNED if is_cached(Path(name)) else name
        bots |= {f"{name}:level={n}": f"{title}, level {n} of {levels}" for n in range(1, levels)}
        bots[name] = f"{title}, level {levels} of {levels}" if levels else title
    bots["random"] = "Random moves"
    # A search that would see secrets is listed too: choosing it says so, and what to do.
    if defines(game, "features"):
        bots |= {"greedy": "One move ahead (greedy)", "beam": "A few moves ahead (beam)"}
    bots["mcts:sims=200"] = "Quick search (MCTS, 200)"
    bots["mcts:seconds=2"] = "Long search (MCTS, 2 s)"
    if game.players == 2 and game.hidden is False:
        bots["alphabeta:seconds=1"] = "Deep search (alpha-beta, 1 s)"
    return {
        "title": loaded.backend.title,
        "players": game.players,
        "bots": [*bots.items()],
        "default": next(iter(named_bots), "random" if secrets else default_bot(game)),
        "rules": re.sub(r"(?<!\n)\n(?!\n)", " ", loaded.backend.introduction),
    }


def _levels(name: str, game: Game[Any, Any]) -> int:
    try:
        bot = bot_maker(name, game)()
    except InputError:  # choosing it will say why
        return 0
    return len(bot.personality.levels) if isinstance(bot, PersonalityBot) and "=" not in name else 0


def require_listed(bot: str, spec: GameSpec, named_bots: list[str]) -> None:
    """Refuse a bot that is not on the menu, so that a request can name no code."""
    if bot not in dict(menu(spec, named_bots)["bots"]):
        raise InputError("That bot is not on the list. Name it at launch, with --bot.")


@contextlib.contextmanager
def catching_errors(loaded: LoadedGame, bots: Iterable[Bot], where: str) -> Iterator[None]:
    """Within the block, a crash or a hang in the user's code is an InputError."""
    with reporting_errors(loaded.game, where), loaded.watching(map(type, bots), hasty=False):
        yield


def reasons_of(thought: Thought) -> Data:
    """A bot's reasons, without the position as it saw it, which may hold its secrets."""
    return {name: part for name, part in thought.to_json().items() if name != "shown"}


def opinion(spec: GameSpec, named_bots: list[str], bot: str, script: Script, move: int) -> Data:
    """What a bot would have played in place of a script's move, counting from 1, and why."""
    loaded, made = load(spec), script.steps[:move]
    if not 0 < move <= len(script.steps) or any(step.imagined for step in made):
        raise InputError("A bot can be asked only about a move of the real game.")
    require_listed(bot, spec, named_bots)
    player, stepped = new_bot(bot, loaded.game), SteppedGame(loaded.game, 0)
    before = max(index for index, step in enumerate(made) if not step.joint or not index)
    with catching_errors(loaded, [player], "While the bot was looking ahead"):
        stepped.follow(script, before)
        return reasons_of(explained(stepped, player, made[-1].seat)[1])
