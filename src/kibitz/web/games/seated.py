"""In a worker: the game that one browser tab is playing, and bots' opinions of replays."""

import contextlib
import inspect
import re
import secrets
from collections.abc import Iterator
from typing import Any

from kibitz.arena.blaming import blaming
from kibitz.arena.casting import bot_maker, default_bot
from kibitz.arena.hosting import HANG_SECONDS, Host, codes_of, host
from kibitz.bots.bot import Bot
from kibitz.bots.personality import PersonalityBot
from kibitz.bots.searcher import Thinker
from kibitz.loading.identity import title_of
from kibitz.opponents.sitting import Sitting, verdict
from kibitz.opponents.table import Table
from kibitz.opponents.think import explained
from kibitz.rules.errors import InputError
from kibitz.rules.game import WAIT, Game, defines
from kibitz.rules.replays import Script
from kibitz.web.games import pictures
from kibitz.web.games.pictures import Data

_OPTIONS_EXPLAINED = 5
_ENGINES = ("kibitz.solitaire.", "kibitz.bridge.")


def menu(ticket: Data, named_bots: list[str]) -> Data:
    """The number of seats, and the only bots that a request may choose, with their labels."""
    game, bots = host(ticket).game, dict[str, str]()
    with _guarded(host(ticket), [], "Listing the bots"):
        own = {name: _levels(name, game) for name in [*named_bots, *game.personalities()]}
    for name, levels in own.items():
        bots |= {f"{name}:level={n}": f"{name}, level {n} of {levels}" for n in range(1, levels)}
        bots[name] = f"{name}, level {levels} of {levels}" if levels else name
    bots["random"] = "Random moves"
    if defines(game, "features"):
        bots |= {"greedy": "One move ahead (greedy)", "beam": "A few moves ahead (beam)"}
    bots |= {
        "mcts:sims=200": "Quick search (MCTS, 200)",
        "mcts:seconds=2": "Long search (MCTS, 2 s)",
    }
    if game.players == 2 and game.hidden is False:
        bots["alphabeta:seconds=1"] = "Deep search (alpha-beta, 1 s)"
    chosen = next(iter(named_bots), default_bot(game))
    return {
        "title": title_of(game),
        "players": game.players,
        "bots": [*bots.items()],
        "default": chosen,
        "rules": _about(game),
    }


def _about(game: Game[Any, Any]) -> str:
    """The docstring of the game's module, which is where the bundled games give their rules."""
    module = inspect.getmodule(game.actions)
    if module is None or module.__name__.startswith(_ENGINES):
        return ""
    return re.sub(r"(?<!\n)\n(?!\n)", " ", inspect.getdoc(module) or "")


def _levels(name: str, game: Game[Any, Any]) -> int:
    try:
        bot = bot_maker(name, game)()
    except InputError:  # choosing it will say why
        return 0
    return len(bot.personality.levels) if isinstance(bot, PersonalityBot) and "=" not in name else 0


def _listed(bot: str, ticket: Data, named_bots: list[str]) -> str:
    if bot not in dict(menu(ticket, named_bots)["bots"]):
        raise InputError("That bot is not on the list. Name it at launch, with --bot.")
    return bot


@contextlib.contextmanager
def _guarded(loaded: Host, bots: list[Bot], where: str) -> Iterator[None]:
    codes = [code for bot in bots for code in codes_of(type(bot))]
    with blaming(loaded.game, where), loaded.watching(HANG_SECONDS, codes, hasty=False):
        yield


def _reasons(table: Table, bot: Bot, seat: int) -> tuple[Any, Data]:
    action, thought = explained(table, bot, seat, _OPTIONS_EXPLAINED)
    return action, {name: part for name, part in thought.to_json().items() if name != "shown"}


def opinion(ticket: Data, named_bots: list[str], bot: str, script: Data, move: int) -> Data:
    """What a bot would have played in place of a script's move, counting from 1, and why."""
    loaded, steps = host(ticket), Script.from_json(script)
    if not 0 < move <= len(steps.steps) or any(step.imagined for step in steps.steps[:move]):
        raise InputError("A bot can be asked only about a move of the real game.")
    player, table = (
        bot_maker(_listed(bot, ticket, named_bots), loaded.game)(),
        Table(loaded.game, 0),
    )
    if isinstance(player, Thinker):
        player.prepare(loaded.game)
    made = steps.steps[:move]
    before = max(index for index, step in enumerate(made) if not step.joint or not index)
    with _guarded(loaded, [player], "While the bot was looking ahead"):
        table.follow(steps, before)
        return _reasons(table, player, made[-1].seat)[1]


class _Play:
    """Until the game is over, the person is sent only what their seat may know."""

    def __init__(self, loaded: Host, sitting: Sitting, seed: int) -> None:
        self._host, self._sitting, self._seed = loaded, sitting, seed
        self._game, self._table, self._person = loaded.game, sitting.table, sitting.person
        self._frames: list[Data] = []
        self._reasons: dict[int, Data] = {}
        self._choices = 0

    def begin(self, deals: str | None) -> Data:
        with self._guard():
            self._table.deal(deals, self._seed)
            return self._report([self._record({"text": "Start"}, "Start")])

    def step(self, turn: int, move: int | None) -> Data:
        """Take the person's move, or have a bot make one."""
        with self._guard():
            seat = self._sitting.chooser()
            options = [] if seat is None else self._table.options(seat)
            fits = move in range(len(options)) if self._is_persons(seat) else move is None
            if seat is None or turn != self._choices or not fits:
                raise InputError("that move is not allowed now. Start a new game.")
            if move is not None:
                action = options[move]
            elif options == [WAIT]:
                action = WAIT
            elif len(options) == 1:
                action = self._sitting.bots_choice(seat)
            else:
                action, self._reasons[seat] = _reasons(self._table, self._sitting.bots[seat], seat)
            self._choices += 1
            frames = [
                self._record(
                    {"seat": mover, "text": text, "reasons": self._reasons.get(mover)}, heard
                )
                for mover, text, heard in self._sitting.choose(action)
            ]
            if frames:
                self._reasons = {}
            return self._report(frames)

    def _is_persons(self, seat: int | None) -> bool:
        """A person who can only wait is not asked."""
        return seat is not None and seat == self._person and self._table.options(seat) != [WAIT]

    def _guard(self) -> contextlib.AbstractContextManager[None]:
        return _guarded(self._host, [*self._sitting.bots.values()], self._sitting.where)

    def _record(self, step: Data, heard: str) -> Data:
        """Keep a whole frame, and return the part of it that may be sent now."""
        frame: Data = (
            step | {"number": len(self._frames)} | pictures.scene(self._game, self._table.state)
        )
        self._frames.append(frame)
        if self._person is None:
            return pictures.note_changes(self._frames[-2:])[-1]
        own = frame["pictures"][frame["seen"][self._person + 1]]
        reasons = None if defines(self._game, "redeal") else step.get("reasons")
        return step | {
            "number": frame["number"],
            "text": heard,
            "reasons": reasons,
            "pictures": [own],
        }

    def _report(self, frames: list[Data]) -> Data:
        seat = self._sitting.chooser()
        report = {"frames": frames, "turn": self._choices, "seat": seat, "seed": self._seed}
        if seat is None:
            ending = {"text": verdict(self._sitting.scores(), self._person)}
            return report | {"ending": ending, "frames": pictures.note_changes(self._frames)}
        if self._is_persons(seat):
            return report | {
                "moves": [self._table.text(seat, a) for a in self._table.options(seat)]
            }
        return report


_current: list[_Play] = []


def begin(
    ticket: Data,
    named_bots: list[str],
    deals: str | None,
    bot: str,
    seat: int | None,
    seed: int | None,
) -> Data:
    """Start a game. With no seat, the person only watches."""
    _current.clear()
    loaded, seed = host(ticket), secrets.randbelow(1_000_000) if seed is None else seed
    sitting = Sitting(loaded.game, _listed(bot, ticket, named_bots), seat, seed)
    _current.append(_Play(loaded, sitting, seed))
    return _current[0].begin(deals)


def step(turn: int, move: int | None) -> Data:
    """Go on with the game."""
    if not _current:
        raise InputError("This game has ended. Start a new one.")
    return _current[0].step(turn, move)
