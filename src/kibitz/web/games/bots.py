"""In a worker: the bots that a request may choose, and their reasons for a move."""

import contextlib
import re
from collections.abc import Iterator
from typing import Any

from kibitz.bots.bot import Bot
from kibitz.bots.personality import PersonalityBot
from kibitz.bots.searcher import Thinker
from kibitz.bots.secrets import sign_of_secrets
from kibitz.formats.replays import Script
from kibitz.game.contract import Game, defines
from kibitz.game.errors import InputError
from kibitz.jobs.play.stepping import SteppedGame
from kibitz.jobs.play.think import explained
from kibitz.simulate.bot_loading import bot_maker, default_bot
from kibitz.simulate.rule_errors import reporting_errors
from kibitz.simulate.spec import GameSpec, LoadedGame, load
from kibitz.web.games.parts import Data

_OPTIONS_EXPLAINED = 5


def menu(spec: GameSpec, named_bots: list[str]) -> Data:
    """The number of seats, and the only bots that a request may choose, with their labels."""
    game, bots = load(spec).game, dict[str, str]()
    with guarded(load(spec), [], "Listing the bots"):
        secrets = sign_of_secrets(game)
        own = {name: _levels(name, game) for name in [*named_bots, *game.personalities()]}
    for name, levels in own.items():
        bots |= {f"{name}:level={n}": f"{name}, level {n} of {levels}" for n in range(1, levels)}
        bots[name] = f"{name}, level {levels} of {levels}" if levels else name
    bots["random"] = "Random moves"
    bots |= _searches(game)  # where they would peek, choosing one says so, and what to do
    chosen = next(iter(named_bots), "random" if secrets else default_bot(game))
    return {
        "title": load(spec).backend.title,
        "players": game.players,
        "bots": [*bots.items()],
        "default": chosen,
        "rules": re.sub(r"(?<!\n)\n(?!\n)", " ", load(spec).backend.introduction),
    }


def _searches(game: Game[Any, Any]) -> dict[str, str]:
    bots: dict[str, str] = {}
    if defines(game, "features"):
        bots |= {"greedy": "One move ahead (greedy)", "beam": "A few moves ahead (beam)"}
    bots |= {
        "mcts:sims=200": "Quick search (MCTS, 200)",
        "mcts:seconds=2": "Long search (MCTS, 2 s)",
    }
    if game.players == 2 and game.hidden is False:
        bots["alphabeta:seconds=1"] = "Deep search (alpha-beta, 1 s)"
    return bots


def _levels(name: str, game: Game[Any, Any]) -> int:
    try:
        bot = bot_maker(name, game)()
    except InputError:  # choosing it will say why
        return 0
    return len(bot.personality.levels) if isinstance(bot, PersonalityBot) and "=" not in name else 0


def listed(bot: str, spec: GameSpec, named_bots: list[str]) -> str:
    """The bot, if it is on the menu."""
    if bot not in dict(menu(spec, named_bots)["bots"]):
        raise InputError("That bot is not on the list. Name it at launch, with --bot.")
    return bot


@contextlib.contextmanager
def guarded(loaded: LoadedGame, bots: list[Bot], where: str) -> Iterator[None]:
    """Within the block, a crash or a hang in the user's code is an InputError."""
    with reporting_errors(loaded.game, where), loaded.watching(map(type, bots), hasty=False):
        yield


def decision(table: SteppedGame, bot: Bot, seat: int) -> tuple[Any, Data]:
    """A bot's action, and its reasons."""
    action, thought = explained(table, bot, seat, _OPTIONS_EXPLAINED)
    return action, {name: part for name, part in thought.to_json().items() if name != "shown"}


def opinion(spec: GameSpec, named_bots: list[str], bot: str, steps: Script, move: int) -> Data:
    """What a bot would have played in place of a script's move, counting from 1, and why."""
    loaded = load(spec)
    if not 0 < move <= len(steps.steps) or any(step.imagined for step in steps.steps[:move]):
        raise InputError("A bot can be asked only about a move of the real game.")
    player = bot_maker(listed(bot, spec, named_bots), loaded.game)()
    table = SteppedGame(loaded.game, 0)
    if isinstance(player, Thinker):
        player.prepare(loaded.game)
    made = steps.steps[:move]
    before = max(index for index, step in enumerate(made) if not step.joint or not index)
    with guarded(loaded, [player], "While the bot was looking ahead"):
        table.follow(steps, before)
        return decision(table, player, made[-1].seat)[1]
