"""The lots of one game. Each is drawn when a side is first offered a card, and is fair by then."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from kibitz.game.contract import Game
from kibitz.game.data import Model, to_data
from kibitz.game.rng import Rng, words_of
from kibitz.simulate.lots.deck_fields import Cards
from kibitz.simulate.lots.ways import BUILT, PICKED, PICKING, PLAYED, Offer, Ways, offers_of

FREE, TAKE, NEVER = range(3)
"""What a lot says: the player may do as it likes, gets the card now, or goes without it."""

_Key = tuple[int, str, int]
"""A side, a tag and a way."""

_EVEN, _MOST_BY_LOT = 0.5, 0.65
_ABSENT_A_CARD = 3
"""For each card of a deck, at most so many that it lacks are noted."""


class Odds(Model, frozen=True):
    """How often the lots overrule the player."""

    ways: Ways
    take: float
    """The chance that a pick among new cards is not the player's own."""
    ban: float
    """The chance that a card that is dealt and played is banned."""
    focus: dict[str, float] = {}
    """A tag's chances are so many times as large. With 0 it is left alone."""
    only: list[str] = []
    """If there are any, each game has an even lot for one of these tags, and no other lots."""


@dataclass(slots=True)
class Lot:
    """One side's lot for one card, and what the side then did with the card."""

    tag: str
    side: int
    way: int
    said: int
    take: float
    """The chance that it would say so, as `never` is."""
    never: float
    at: int
    """How many actions came before it."""
    forecast: float = 0.0
    """The score that the player expected just before it, if the player can tell."""
    held_at: int = -1
    """How many actions came before the side had the card."""
    uses: int = 0
    """For a pick, how often the player would have taken it if it were free."""
    lifted: int = 0
    """How often it was used in spite of its ban, for want of another action."""
    chances: float = 0.0
    """How often random choices would have used it."""


Ask = Callable[[Sequence[Any]], tuple[Any, float]]
"""Gives the player's choice among some actions, and the score that it expects."""


class _Decision(NamedTuple):
    options: Sequence[Any]
    keys: list[frozenset[_Key]]
    """Each action's cards."""
    ask: Ask
    at: int
    forecast: float

    def best(self, places: Sequence[int]) -> int:
        """Which of these actions the player would take."""
        left = [self.options[place] for place in places]
        return places[left.index(self.ask(left)[0])] if places[1:] else places[0]

    def alternatives(
        self, picks: list[_Key], places: list[int], own: int
    ) -> tuple[dict[_Key, int], dict[int, list[int]]]:
        """For each card, the action that tries it the other way than `own` does.

        Asking may take a whole search, so the player is asked now only where two cards could get
        the same action. Any other card's first action stands for all of its actions, which the
        second result lists.
        """
        keys, taken = self.keys, self.keys[own]
        among = {
            key: [at for at in places if (key in keys[at]) != (key in taken)] or [own]
            for key in picks
        }
        among |= {key: [self.best(among[key])] for key in picks if key in taken}
        claims = Counter(at for actions in among.values() for at in actions)
        for key, actions in among.items():
            among[key] = [self.best(actions)] if any(claims[at] > 1 for at in actions) else actions
        return {key: each[0] for key, each in among.items()}, {e[0]: e for e in among.values()}


class Lots:
    """Stands between a game and its players."""

    def __init__(self, odds: Odds, sides: Sequence[int], dice: Rng) -> None:
        self.drawn: dict[_Key, Lot] = {}
        self._odds, self._sides, self._dice = odds, sides, dice
        self._banned, self._lapsing, self._always = set[_Key](), set[_Key](), set[_Key]()
        """A card that a lot takes is taken whenever it is offered, unless a shop sells it."""
        self._only = dice.choice(odds.only) if odds.only else None
        self._built = {*odds.ways.built.values()}
        self._keys: dict[tuple[int, tuple[Offer, ...]], frozenset[_Key]] = {}

    def deal_decks(self, decks: list[Cards]) -> None:
        """Note each side's random deck."""
        for side, deck in enumerate(decks):
            tags = self._odds.ways.built
            absent = [card for card in tags if card not in deck]
            absent = self._dice.sample(absent, min(len(absent), _ABSENT_A_CARD * len(deck)))
            chances = len(deck) / len(tags), len(absent) / len(tags)
            for said, cards, held_at in ((TAKE, deck, 0), (NEVER, absent, -1)):
                for tag in map(tags.__getitem__, cards):
                    lot = Lot(tag, side, BUILT, said, *chances, 0, held_at=held_at)
                    self.drawn[side, tag, BUILT] = lot

    def plan(self) -> dict[str, Any]:
        """What an engine needs to draw the rest of the lots, as the protocol has it."""
        odds, ways = self._odds, self._odds.ways
        plan = {"take": odds.take, "ban": odds.ban, "focus": odds.focus, "only": self._only}
        words = {"picks": ways.picks, "lapsing": ways.lapsing, "picking": sorted(PICKING)}
        so_far = {"dice": words_of(self._dice), "drawn": [*map(to_data, self.drawn.values())]}
        return plan | words | so_far | {"built": sorted(self._built), "sides": self._sides}

    def choose(
        self, game: Game[Any, Any], state: Any, seat: int, options: Sequence[Any], at: int, ask: Ask
    ) -> Any:
        """The seat's action, after so many others in the game."""
        action, forecast = ask(options)
        keys, counts = self._offered(game, state, seat, options)
        if not any(keys):
            return action
        decision, wanted = _Decision(options, keys, ask, at, forecast), options.index(action)
        new = [key for key in counts if key not in self.drawn and key[2] != BUILT]
        for key in (key for key in new if key[2] == PLAYED):
            self._draw_ban(key, decision)
        places = [at for at, own in enumerate(keys) if not own & self._banned] or [
            *range(len(keys))
        ]
        due = [place for place in places if keys[place] & self._always]
        chosen = wanted if wanted in (due or places) else decision.best(due or places)
        picks = [key for key in new if key[2] == PICKED and self._weight(key)]
        if picks := [key for key in picks if not due and any(key in keys[at] for at in places)]:
            chosen = self._draw_pick(picks, decision, places, chosen)
        for key in keys[chosen] & self._banned:
            self.drawn[key].lifted += 1
        for key, count in counts.items():
            if lot := self.drawn.get(key):
                lot.chances += count / len(options)
                lot.uses += key in keys[wanted if lot.way == PICKED else chosen]
                lot.held_at = at if key in keys[chosen] and lot.held_at < 0 else lot.held_at
        return options[chosen]

    def pick_by_lot(
        self, game: Game[Any, Any], state: Any, seat: int, options: Sequence[Any]
    ) -> int | None:
        """For practice, which has no bans: the place of the action that a lot takes, if any."""
        keys, counts = self._offered(game, state, seat, options)
        picks = [key for key in counts if key not in self.drawn and key[2] == PICKED]
        self.drawn |= {key: Lot(key[1], key[0], PICKED, FREE, 0.0, 0.0, 0) for key in picks}
        if not picks or self._dice.random() >= self._odds.take:
            return None
        taken = self._dice.choice(picks)
        return self._dice.choice([place for place, own in enumerate(keys) if taken in own])

    def _offered(
        self, game: Game[Any, Any], state: Any, seat: int, options: Sequence[Any]
    ) -> tuple[list[frozenset[_Key]], dict[_Key, int]]:
        """Each action's cards, and how many actions have each card that the seat could avoid."""
        side, counts = self._sides[seat], dict[_Key, int]()
        keys = [self._keys_of(side, offers_of(game, state, seat, each)) for each in options]
        for key in (key for own in keys for key in sorted(own)):
            counts[key] = counts.get(key, 0) + 1
        return keys, {key: count for key, count in counts.items() if count < len(options)}

    def _keys_of(self, side: int, offers: tuple[Offer, ...]) -> frozenset[_Key]:
        if (side, offers) not in self._keys:
            ways = self._odds.ways
            self._lapsing |= {(side, tag, PICKED) for tag, kind in offers if kind in ways.lapsing}
            self._keys[side, offers] = frozenset(
                (
                    side,
                    tag,
                    PICKED if ways.is_pick(kind) else BUILT if tag in self._built else PLAYED,
                )
                for tag, kind in offers
            )
        return self._keys[side, offers]

    def _weight(self, key: _Key) -> float:
        return float(key[1] == self._only) if self._only else self._odds.focus.get(key[1], 1.0)

    def _draw_ban(self, key: _Key, decision: _Decision) -> None:
        """A card that the side could pick is its own to use."""
        side, tag, _ = key
        never = min((_EVEN if self._only else self._odds.ban) * self._weight(key), _EVEN)
        never *= (side, tag, PICKED) not in self.drawn
        said = NEVER if self._dice.random() < never else FREE
        self._banned |= {key} if said == NEVER else set()
        when = decision.at, decision.forecast, decision.at if said == FREE else -1
        self.drawn[key] = Lot(tag, side, PLAYED, said, 0.0, never, *when)

    def _draw_pick(
        self, picks: list[_Key], decision: _Decision, places: list[int], own: int
    ) -> int:
        """Choose between the player's `own` action, and those that try each card the other way.

        So the player's own choice stands for "never" for all the cards that it passes over.
        """
        keys, dice = decision.keys, self._dice
        others, unasked = decision.alternatives(picks, places, own)
        weights = dict.fromkeys(others.values(), 0.0)
        for key, place in others.items():
            weights[place] += self._weight(key)
        total = sum(weights.values())
        share = (
            _EVEN if self._only else min(self._odds.take * total / max(len(picks), 2), _MOST_BY_LOT)
        )
        chances = {place: share * weight / total for place, weight in weights.items()}
        chances[own] = chances.get(own, 0.0) + 1 - share
        chosen = dice.choices([*chances], [*chances.values()])[0]
        # A shop offers its cards again, so there "never" takes a ban. One at a time gets it.
        unsold = [key for key in picks if key not in keys[own] and key not in self._lapsing]
        banned = dice.choice(unsold) if unsold else None
        for key, other in others.items():
            take, never = (own, other) if key in keys[own] else (other, own)
            is_spared = key in unsold and key != banned
            said = TAKE if chosen == take else NEVER if chosen == never and not is_spared else FREE
            odds = (
                chances[take],
                chances[never] / (len(unsold) if key in unsold else 1) * (take != never),
            )
            self.drawn[key] = Lot(
                key[1], key[0], PICKED, said, *odds, decision.at, decision.forecast
            )
            if said == TAKE and key in self._lapsing:
                self._always.add(key)
            elif said == NEVER and (self._only or key in keys[own] or key == banned):
                self._banned.add(key)
        return decision.best(unasked.get(chosen, [chosen]))
