"""`kibitz.think`: one decision, explained. It runs in the caller's process."""

import copy
import dataclasses
import os
import time
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from kibitz.backends.kernels import interpret
from kibitz.backends.loading import GameSource, load_game
from kibitz.bots.bot import Bot
from kibitz.bots.personality import PersonalityBot
from kibitz.bots.searcher import Decision, Thinker
from kibitz.formats.deals import read_deals
from kibitz.formats.replays import Recording
from kibitz.game.contract import WAIT, Game, defines
from kibitz.game.errors import InputError, require_offered
from kibitz.game.rng import Rng
from kibitz.game.slots import features_of
from kibitz.jobs.play.stepping import SteppedGame
from kibitz.search.thinking import Result, Taste, sides_of
from kibitz.simulate.bot_loading import BotSource, bot_maker, default_bot
from kibitz.simulate.rule_errors import reporting_errors
from kibitz.simulate.seats import view_of

_TRAIT_SAMPLES = 12


@dataclass(frozen=True)
class Option:
    """One of the actions that the bot weighed."""

    action: str
    value: float
    at_most: bool
    """The value is only an upper bound."""
    visits: int
    traits: dict[str, float]
    """How much each weighted feature changes at once with this action."""


@dataclass(frozen=True)
class Thought:
    """A bot's decision. Its last three fields are for tests, and are not in its JSON."""

    seat: int
    action: str
    value: float | None
    """The mover's expected score, if the bot has one."""
    exact: bool
    nodes: int
    depth: int
    seconds: float
    sure_gain: bool
    """It took a gain that was good enough, and looked no further."""
    blind: bool
    """Its search could not tell the actions apart, so it chose at random."""
    options: list[Option]
    """Best first."""
    strategy: str | None
    reason: str | None
    prospects: dict[str, float]
    shown: str
    before: Any = field(repr=False)
    after: Any = field(repr=False)
    """The state after the action."""
    bot: Any = field(repr=False)
    """Pass it to the next call, and it remembers its strategy."""

    def to_json(self) -> dict[str, Any]:
        """What `kibitz think --json` prints."""
        data = dataclasses.asdict(dataclasses.replace(self, before=None, after=None, bot=None))
        return {name: data[name] for name in list(data)[:-3]}


def think(
    game: GameSource,
    bot: BotSource | None = None,
    *,
    state: Any = None,
    replay: str | os.PathLike[str] | None = None,
    at: int | None = None,
    moves: Iterable[str] = (),
    seat: int | None = None,
    top: int = 5,
    seed: int = 0,
    settings: Mapping[str, Any] | None = None,
    deals: str | os.PathLike[str] | None = None,
    interpreted: bool = False,
) -> Thought:
    """Ask a bot for one action. See `docs/opponents.md`.

    The position is `state`, or a `replay` after `at` actions, or a new game, and then `moves`.
    """
    if (at is not None and (not replay or at < 0)) or top < 0:
        raise InputError("--at counts a --replay's actions, and it and --top are 0 or more.")
    recording = Recording.load(Path(replay)) if replay else None
    line = read_deals(deals)[0]
    loaded = load_game(game, {**(recording or line).settings, **(settings or {})})
    if interpreted:
        interpret(loaded := copy.copy(loaded))
    table = SteppedGame(loaded, seed)
    with reporting_errors(loaded, os.fspath(replay) if replay else "The position"):
        if recording:
            table.follow(recording.script, at)
        elif state is None:
            table.deal(line.deal)
        else:
            table.state = loaded.copy(state)
        table.play_texts([moves] if isinstance(moves, str) else moves)
        seat = _mover(table, seat)
    player = bot if isinstance(bot, Bot) else bot_maker(bot or default_bot(loaded), loaded)()
    with reporting_errors(loaded, "While the bot was thinking"):
        action, thought = explained(table, player, seat, top)
        table.play(seat, action)
    return dataclasses.replace(thought, after=table.state)


def _mover(table: SteppedGame, seat: int | None) -> int:
    asked = table.asked()
    if not asked:
        raise InputError("the game is over, so there is nothing to decide.")
    if seat is None:
        return next(each for each in asked if WAIT not in table.options(each))
    if not (0 <= seat < table.game.players and table.options(seat)):
        raise InputError(f"seat {seat} has no actions now. Seat {asked[-1]} has.")
    return seat


def explained(table: SteppedGame, bot: Bot, seat: int, top: int) -> tuple[Any, Thought]:
    """The bot's action, which is not yet played, and its reasons."""
    game, actions, rng = table.game, table.options(seat), table.streams.streams[seat]
    view, before = view_of(game, table.state, seat, rng), game.copy(table.state)
    if isinstance(bot, Thinker):
        decision = bot.decide(game, view, seat, actions, rng, True)
    else:
        began = time.perf_counter()
        action = bot.choose(game, view, seat, actions, rng)
        decision = Decision(action, Result([], 0), time.perf_counter() - began, None)
    require_offered(bot, decision.action, actions)
    result, minded = decision.result, isinstance(bot, PersonalityBot) and bot
    chosen = next((each for each in result.candidates if each.action == decision.action), None)
    listed = [each for rank, each in enumerate(result.candidates) if rank < top or each is chosen]
    options = [
        Option(
            table.text(seat, each.action),
            each.value,
            each.at_most,
            each.visits,
            _traits(game, view, seat, each.action, decision.taste),
        )
        for each in listed
        if each.action in actions
    ]
    return decision.action, Thought(
        seat=seat,
        action=table.text(seat, decision.action),
        value=chosen.value if chosen else None,
        exact=result.exact,
        nodes=result.nodes,
        depth=result.depth,
        seconds=decision.seconds,
        sure_gain=result.sure_gain,
        blind=result.blind,
        options=options,
        strategy=minded.strategy if minded else None,
        reason=minded.reason or None if minded else None,
        prospects=minded.prospects if minded else {},
        shown=game.show(table.state, seat),
        before=before,
        after=None,
        bot=bot,
    )


def _traits(
    game: Game[Any, Any], view: Any, seat: int, action: Any, taste: Taste | None
) -> dict[str, float]:
    """Each feature's share in what the action does to the bot's lead, over some draws."""
    if not (taste and defines(game, "features")) or action == WAIT or game.simultaneous(view):
        return {}
    sides, shares = sides_of(game, view), defaultdict[str, float](float)
    own = sides.count(sides[seat])
    afters = [game.apply(game.copy(view), seat, action, Rng(n)) for n in range(_TRAIT_SAMPLES)]
    for other, side in enumerate(sides):
        sway = 1 / own if side == sides[seat] else -taste.rivalry / (len(sides) - own)
        for state, part in [(view, -1.0), *((after, 1 / len(afters)) for after in afters)]:
            for name, value in features_of(game, state, other).items():
                shares[name] += sway * part * taste.weight(name) * value
    rounded = {name: round(share, 3) for name, share in shares.items()}
    return {
        name: rounded[name]
        for name in sorted(rounded, key=lambda n: -abs(rounded[n]))
        if rounded[name]
    }
