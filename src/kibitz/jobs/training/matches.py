"""In a worker: blocks of games between bots.

A block is one seed, played by one group of bots in every rotation of the sides. Whatever luck the
seed gives a side, each bot has it in turn.
"""

import dataclasses
import functools
import hashlib
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from kibitz.bots.bot import Bot
from kibitz.bots.personality import Personality, PersonalityBot
from kibitz.bots.searcher import Thinker
from kibitz.bots.secrets import require_fair
from kibitz.formats.deals import DealLine, deals_digest
from kibitz.game.contract import Game
from kibitz.game.rng import Rng, words_of
from kibitz.game.slots import Slots
from kibitz.game.snapshots import as_text
from kibitz.runs.sources import unpack
from kibitz.search.thinking import sides_of
from kibitz.search.ticks import RandomSeats
from kibitz.simulate import loop
from kibitz.simulate.bot_loading import bot_maker, feature_names, lineup, personality_of
from kibitz.simulate.ledger import Ledger
from kibitz.simulate.rule_errors import reporting_errors
from kibitz.simulate.run import Row, rows_of
from kibitz.simulate.seats import BotSeats
from kibitz.simulate.spec import HANG_SECONDS, checked_deals, codes_of, host

MAX_ACTIONS, _SAMPLED_ACTIONS = 10_000, 200
_FAILED = "A game failed, which `kibitz playtest` can replay"


@dataclass(frozen=True)
class Brief:
    """What a worker needs, as JSON data."""

    ticket: dict[str, Any]
    bots: list[Any]
    """Each is a parcel, or what `entrant` gives."""
    groups: list[list[int]]
    """Block n is played by the bots of group n, round and round."""
    first_seed: int
    sharing: int
    """How many blocks in a row have one seed."""
    opening: int = 0
    deals: str | None = None
    hang_seconds: float = HANG_SECONDS
    max_actions: int = MAX_ACTIONS


def entrant(personality: Personality, skill: float | None = None) -> Row:
    """A personality as one of a brief's bots."""
    options = {} if skill is None else {"skill": skill}
    return {"personality": dataclasses.asdict(personality), "options": options}


def tables(sides: int, kinds: int) -> list[tuple[int, ...]]:
    """For each game of a block, which of its group's bots has each side."""
    turns = range(sides * kinds)
    return list(dict.fromkeys(tuple(lineup(turn, sides, kinds, 1)) for turn in turns))


class _Opening:
    """Plays at random at first, and then hands over to the bots."""

    def __init__(
        self, actions: int, trail: loop.Trail, random: RandomSeats, bots: BotSeats
    ) -> None:
        self._actions, self._trail, self._random, self._bots = actions, trail, random, bots

    def pick(self, state: Any, seat: int, options: Sequence[Any]) -> Any:
        chooser = self._random if len(self._trail) < self._actions else self._bots
        return chooser.pick(state, seat, options)


class Contest:
    """A brief, opened."""

    def __init__(self, brief: Brief) -> None:
        self.brief, self.host = brief, host(brief.ticket)
        game = self.game = self.host.game
        self.deals = checked_deals(self.host, brief.deals)
        self.rules = Slots(game)
        # Only scores are wanted, so the loop need not stop for these.
        self.rules.has_tags = self.rules.has_events = self.rules.has_check = False
        self.rules.has_metrics = self.rules.has_roles = False
        with reporting_errors(game, "Setting up"), self.host.watching(brief.hang_seconds):
            self.makers = [*map(self._maker, brief.bots)]
            self.sides = len(set(sides_of(game, self._first_state(Rng(), self.deals[0]))))
        self.bots = [make() for make in self.makers]
        for bot in self.bots:
            if isinstance(bot, Thinker):
                bot.prepare(game)

    def block(self, number: int) -> Row:
        """Each game's bots and scores by side, and a digest of what was played."""
        group = self.brief.groups[number % len(self.brief.groups)]
        turn = number // self.brief.sharing
        seed = self.brief.first_seed + turn
        if self.sides > 2:  # or a bot would always meet the same neighbours
            group = Rng(seed).sample(group, len(group))
        games, played, self._blind_moves = [], hashlib.sha256(), 0
        with reporting_errors(self.game, _FAILED):
            for table in tables(self.sides, len(group)):
                seated, trail = [group[kind] for kind in table], loop.Trail()
                scores = self._play(seated, seed, self.deals[turn % len(self.deals)], trail)
                games.append({"bots": seated, "scores": scores})
                played.update(repr((seated, scores, trail)).encode())
        return {"games": games, "digest": played.hexdigest()[:12], "blind": self._blind_moves}

    def _play(
        self, seated: list[int], seed: int, line: DealLine, trail: loop.Trail
    ) -> list[float] | None:
        players = self.game.players
        episode, ledger = loop.Episode.of(players, self.brief.max_actions), Ledger.of(1, players)
        streams = RandomSeats.of(players)
        episode.begin(seed, players, streams)
        state, loaded = self._first_state(episode.chance, line), self.host.variant(line.settings)
        sides = [side % self.sides for side in sides_of(loaded.game, state)]
        bots = BotSeats(loaded, loaded.game, [self.makers[seated[s]]() for s in sides], streams)
        chooser = _Opening(self.brief.opening, trail, streams, bots)
        ending = loop.play_game(self.rules, episode, ledger, chooser, state, trail, None)
        self._blind_moves += bots.blind_moves
        if ending != loop.FINISHED:
            return None
        by_side = [
            [ledger.scores[seat] for seat in range(players) if sides[seat] == side]
            for side in range(self.sides)
        ]
        return [sum(scores) / len(scores) for scores in by_side] if all(by_side) else None

    def _first_state(self, chance: Rng, line: DealLine) -> Any:
        loop.switch_game(self.rules, self.host.variant(line.settings).game)
        return loop.first_state(self.rules, chance, line.deal)

    def _maker(self, given: Any) -> Callable[[], Bot]:
        if isinstance(given, dict) and "personality" in given:
            require_fair(self.game)
            return functools.partial(
                PersonalityBot, Personality.from_json(given["personality"]), given["options"]
            )
        return bot_maker(unpack(given), self.game)


@functools.lru_cache(maxsize=2)
def _contest(brief_json: str) -> Contest:
    return Contest(Brief(**json.loads(brief_json)))


def prepare(brief: dict[str, Any]) -> Row:
    """Load and compile the bots. A resumed run must have the same ones, down to their files."""
    contest = _contest(json.dumps(brief))
    digest = contents_of(contest.bots, [deals_digest(contest.deals)])
    return {"sides": contest.sides, "options": {"contents of the bots and deals": digest}}


def contents_of(helpers: Sequence[Any], deals: Sequence[Any] = ()) -> str:
    """A digest of bots and the like, with their options and their code."""
    essence = [[as_text(helper), *_code_of(type(helper))] for helper in helpers]
    return hashlib.sha256(repr([essence, deals]).encode()).hexdigest()[:16]


def _code_of(kind: type) -> list[str]:
    files = sorted({code.co_filename for code in codes_of(kind)})
    return [Path(file).read_text("utf-8", "replace") for file in files if Path(file).is_file()]


def prepare_tuning(brief: dict[str, Any]) -> Row:
    """`prepare`, with the bot's personality, the game's features and its default opening."""
    loaded = host(brief["ticket"])
    with reporting_errors(loaded.game, "Setting up"), loaded.watching(brief["hang_seconds"]):
        personality = personality_of(unpack(brief["bots"][0]), loaded.game)
    brief = brief | {"bots": [entrant(personality)]}
    line = _contest(json.dumps(brief)).deals[0]
    game, deal = loaded.variant(line.settings).game, line.deal
    return prepare(brief) | {
        "opening": 0 if _draws_chance(game, deal) else game.players + 1,
        "personality": dataclasses.asdict(personality),
        "features": feature_names(game, deal),
    }


def _draws_chance(game: Game[Any, Any], deal: Any) -> bool:
    """Whether a random game does. If not, good bots would play the same game over and over."""
    episode, rules = loop.Episode.of(game.players, _SAMPLED_ACTIONS), Slots(game)
    streams = RandomSeats.of(game.players)
    episode.begin(0, game.players, streams)
    before = words_of(episode.chance)
    with reporting_errors(game, _FAILED):
        state = loop.first_state(rules, episode.chance, deal)
        loop.play_game(rules, episode, Ledger.of(1, game.players), streams, state, None, None)
    return words_of(episode.chance) != before


def work(start: int, stop: int, careful: bool, brief: dict[str, Any]) -> Row:
    """A `Job`'s function."""
    contest = _contest(json.dumps(brief))
    helpers = [code for bot in contest.bots for code in codes_of(type(bot))]
    with contest.host.watching(contest.brief.hang_seconds, helpers):
        return rows_of(start, stop, careful, contest.block)
