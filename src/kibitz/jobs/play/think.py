"""`kibitz.think`: one decision, explained. It runs in the caller's process."""

import copy
import dataclasses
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
from kibitz.jobs.play.stepping import SteppedGame, new_bot
from kibitz.search.question import Evaluation, sides_of
from kibitz.simulate.bot_loading import BotSource
from kibitz.simulate.learning.cache import trained
from kibitz.simulate.options import File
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
    """How much each weighted feature changes at once with this action. For a learned bot, how
    much each part of the state speaks for the action."""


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
    replay: File | None = None,
    at: int | None = None,
    moves: Iterable[str] = (),
    seat: int | None = None,
    top: int = 5,
    seed: int = 0,
    settings: Mapping[str, Any] | None = None,
    deals: File | None = None,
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
    position = SteppedGame(loaded, seed)
    with reporting_errors(loaded, str(replay or "The position")):
        if recording:
            position.follow(recording.script, at)
        elif state is None:
            position.deal(line.deal)
        else:
            position.state = loaded.copy(state)
        position.play_texts([moves] if isinstance(moves, str) else moves)
        if not (asked := position.asked()):
            raise InputError("the game is over, so there is nothing to decide.")
        if seat is None:
            seat = next(each for each in asked if WAIT not in position.options(each))
        elif not (0 <= seat < loaded.players and position.options(seat)):
            raise InputError(f"seat {seat} has no actions now. Seat {asked[-1]} has.")
    bot = trained(bot, game, {"settings": settings, "deals": deals})
    player = bot if isinstance(bot, Bot) else new_bot(bot, loaded)
    with reporting_errors(loaded, "While the bot was thinking"):
        action, thought = explained(position, player, seat, top)
        position.play(seat, action)
    return dataclasses.replace(thought, after=position.state)


def explained(position: SteppedGame, bot: Bot, seat: int, top: int = 5) -> tuple[Any, Thought]:
    """The bot's action, which is not yet played, and its reasons with the `top` actions."""
    game, actions, rng = position.game, position.options(seat), position.bot_rngs[seat]
    if isinstance(bot, Thinker):
        bot.prepare(game)
    view, began = view_of(game, position.state, seat, rng), time.perf_counter()
    if isinstance(bot, Thinker):
        decision = bot.decide(game, view, seat, actions, rng, True)
    else:
        decision = Decision(bot.choose(game, view, seat, actions, rng))
    seconds, answer = time.perf_counter() - began, decision.answer
    require_offered(bot, decision.action, actions)
    chosen = next((each for each in answer.candidates if each.action == decision.action), None)
    options = []
    for rank, each in enumerate(answer.candidates):
        if (rank < top or each is chosen) and each.action in actions:
            text = position.text(seat, each.action)
            traits = each.reasons or _traits(game, view, seat, each.action, decision.evaluation)
            options.append(Option(text, each.value, each.at_most, each.visits, traits))
    planner = bot if isinstance(bot, PersonalityBot) and bot.strategy is not None else None
    return decision.action, Thought(
        seat=seat,
        action=position.text(seat, decision.action),
        value=chosen.value if chosen else None,
        exact=answer.exact,
        nodes=answer.nodes,
        depth=answer.depth,
        seconds=seconds,
        sure_gain=answer.sure_gain,
        blind=answer.blind,
        options=options,
        strategy=planner.strategy if planner else None,
        reason=planner.reason if planner else None,
        prospects=planner.prospects if planner else {},
        shown=game.show(position.state, seat),
        before=game.copy(position.state),
        after=None,
        bot=bot,
    )


def _traits(
    game: Game[Any, Any], view: Any, seat: int, action: Any, rating: Evaluation | None
) -> dict[str, float]:
    """What the action adds to the bot's lead through each feature, largest first."""
    if not (rating and defines(game, "features")) or action == WAIT or game.simultaneous(view):
        return {}
    sides, shares = sides_of(game, view), defaultdict[str, float](float)
    own = sides.count(sides[seat])
    afters = [game.apply(game.copy(view), seat, action, Rng(n)) for n in range(_TRAIT_SAMPLES)]
    for other, side in enumerate(sides):
        sway = 1 / own if side == sides[seat] else -rating.rivalry / (len(sides) - own)
        for state, part in [(view, -1.0), *((after, 1 / len(afters)) for after in afters)]:
            for name, value in features_of(game, state, other).items():
                shares[name] += sway * part * rating.weight(name) * value
    traits = [(name, round(share, 3)) for name, share in shares.items() if round(share, 3)]
    return dict(sorted(traits, key=lambda trait: -abs(trait[1])))
