"""How a player comes by each card: it is picked, built into a deck, or dealt and played."""

import contextlib
import functools
import re
import time
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any, Literal

from kibitz.game.contract import WAIT, Game
from kibitz.game.data import Model, replace
from kibitz.game.rng import Rng
from kibitz.game.slots import label
from kibitz.simulate.faults import FAILURES
from kibitz.simulate.lineup import RANDOM
from kibitz.simulate.lots.random_decks import RandomDecks, is_legal, likely_decks
from kibitz.simulate.scoresheet import Scoresheet
from kibitz.simulate.simulator import Simulator
from kibitz.simulate.spec import GameSpec, load

Way = Literal["played", "picked", "built"]
WAYS: tuple[Way, ...] = "played", "picked", "built"
PLAYED, PICKED, BUILT = range(3)

Offer = tuple[str, str]
"""A tag, and the kind of action that has it."""

PICKING = frozenset(
    {"take", "pick", "buy", "purchase", "draft", "gain", "acquire", "recruit", "hire"}
)
_BUYING = frozenset({"buy", "purchase"})
_PLAYING = frozenset({"play", "cast", "use"})
_GAMES, _DECK_GAMES, _MOST_SECONDS, _MOST_ACTIONS = 60, 8, 3.0, 2000
_LAPSES, _ONCE = 0.4, 0.3
"""A kind of offer lapses if under this share of those declined are back at the next such choice.
It is taken once if under that share of the seats that take one take it again."""
_IN_DECK = 0.8


class Ways(Model, frozen=True):
    """What a few random games showed."""

    picks: list[str] = []
    """The kinds of action that bring a card to a player."""
    lapsing: list[str] = []
    """Those of them that are gone once they are declined, unlike what a shop sells."""
    decks: RandomDecks | None = None
    built: dict[str, str] = {}
    """The tag of each card that decks may hold."""

    @property
    def has_shop(self) -> bool:
        """Whether some cards stay on offer when they are declined."""
        return bool({*self.picks} - {*self.lapsing})

    def is_bought(self, group: str) -> bool:
        """Whether the group's cards have prices, as the words of their actions tell."""
        return any(k.split()[0] == group.lower() and _says(k, _BUYING) for k in self.picks)

    def is_pick(self, kind: str) -> bool:
        """A kind that random games never reached is known by its words."""
        return kind in self.picks or _says(kind, PICKING)


def offers_of(game: Game[Any, Any], state: Any, seat: int, action: Any) -> tuple[Offer, ...]:
    """An action's tags that belong to a group."""
    tags = () if action == WAIT else tuple(map(label, game.tags(state, seat, action)))
    return _offers(tags, str(game.describe(state, seat, action))) if tags else ()


@functools.lru_cache(1 << 14)
def _offers(tags: tuple[str, ...], text: str) -> tuple[Offer, ...]:
    return tuple((tag, _kind(tag, text)) for tag in tags if tag.find(":") > 0)


def _kind(tag: str, text: str) -> str:
    """The tag's group, and the words before the card's name, as in "card take"."""
    group, _, name = tag.lower().partition(":")
    before, _, after = text.lower().partition(name or ":")
    words = re.findall(r"[^\W\d_]+", before)[:4] or re.findall(r"[^\W\d_]+", after)[:1]
    return " ".join([group, *words])


@functools.lru_cache(1 << 10)
def _says(kind: str, words: frozenset[str]) -> bool:
    return not words.isdisjoint(kind.split())


def find_ways(spec: GameSpec) -> Ways:
    """In a worker."""
    seats = _offers_in_games(spec, _GAMES)
    ways, loaded = _picks(seats), load(spec)
    tags = {*loaded.catalog(), *(tag for own in seats for each, _ in own for tag, _ in each)}
    with loaded.watching():
        candidates = [*likely_decks(loaded)]
    for decks in candidates:
        if built := _built_tags(spec, ways, decks, tags):
            return replace(ways, decks=decks, built=built)
    return ways


Decisions = list[tuple[set[Offer], tuple[Offer, ...]]]
"""For each choice of a seat in a game: what it was offered, and what it took."""


def _offers_in_games(spec: GameSpec, games: int) -> list[Decisions]:
    """For each game in turn, each seat's."""
    limited = replace(spec, max_actions=min(spec.max_actions, _MOST_ACTIONS))
    simulator, seats = Simulator(limited, RANDOM, 0, None), list[Decisions]()
    rules, deadline = simulator.bare_rules(), time.monotonic() + _MOST_SECONDS

    class Noting:
        def pick(self, state: Any, seat: int, options: Sequence[Any]) -> Any:
            action = simulator.streams.pick(state, seat, options)
            offers = [offers_of(rules.game, state, seat, each) for each in options]
            offered = {offer for each in offers for offer in each}
            seats[seat - rules.players].append((offered, offers[options.index(action)]))
            return action

    for number in range(games):
        seats += [[] for _ in range(rules.players)]
        with contextlib.suppress(*FAILURES), simulator.watching():
            sheet = Scoresheet.of(1, rules.players)
            simulator.play(number, rules, sheet, False, lambda *_: Noting())
        if time.monotonic() > deadline:
            break
    return seats


def _picks(seats: list[Decisions]) -> Ways:
    """An offer that lapses, and is taken once a game, needs no timing. So it is a pick too."""
    counts = defaultdict[str, Counter[str]](Counter)
    for own in seats:
        declined: dict[str, set[Offer]] = {}
        for offered, taken in own:
            for kind in {kind for _, kind in offered}:
                before = declined.get(kind, set())
                counts[kind].update(declined=len(before), back=len(before & offered))
                declined[kind] = {each for each in offered.difference(taken) if each[1] == kind}
        for kind, before in declined.items():  # a choice that is made once, such as of a hero
            counts[kind].update(declined=len(before) * (not counts[kind]["declined"]))
        for (_, kind), times in Counter(offer for _, taken in own for offer in taken).items():
            counts[kind].update(taken=1, again=times > 1)
    lapsing = {kind for kind, own in counts.items() if own["back"] < _LAPSES * own["declined"]}
    once = {kind for kind in lapsing if counts[kind]["again"] < _ONCE * counts[kind]["taken"]}
    picks = {k for k in counts if _says(k, PICKING) or (k in once and not _says(k, _PLAYING))}
    return Ways(sorted(picks), sorted(picks & lapsing))


def _built_tags(spec: GameSpec, ways: Ways, decks: RandomDecks, known: set[str]) -> dict[str, str]:
    """The tags of the table's cards, if games show that each seat really plays its deck."""
    loaded, dice, cards = load(spec), Rng(), {card.lower(): card for card in decks.fields.cards}
    with loaded.watching():
        drawn = [decks.draw(dice) for _ in range(_DECK_GAMES)]
        drawn = [each for each in drawn if is_legal(loaded, decks.settings(each))]
    seats = _offers_in_games(replace(spec, variants=[*map(decks.settings, drawn)]), len(drawn))
    held = [each[side] for each in drawn for side in decks.fields.sides]
    groups = defaultdict[str, list[bool]](list)
    for own, deck in zip(seats, held, strict=False):
        for tag in {tag for each, _ in own for tag, kind in each if not ways.is_pick(kind)}:
            group, _, name = tag.partition(":")
            if card := cards.get(name.lower()):
                groups[group].append(card in deck)
                known = known | {tag}
    best = [group for group, hits in groups.items() if sum(hits) >= _IN_DECK * len(hits)]
    if not best:
        return {}
    group = max(sorted(best), key=lambda group: len(groups[group]))
    spelt = {tag.lower(): tag for tag in known}
    return {
        card: spelt.get(f"{group}:{card}".lower(), f"{group}:{card}") for card in cards.values()
    }
