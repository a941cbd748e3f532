"""The lots of one game. Each is drawn when a side is first offered a card, and is fair by then."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from kibitz.game.contract import Game
from kibitz.game.data import Model
from kibitz.game.rng import Rng
from kibitz.simulate.lots.deck_fields import Cards
from kibitz.simulate.lots.ways import BUILT, PICKED, PLAYED, Offer, Ways, offers_of

FREE, TAKE, NEVER = range(3)
"""What a lot says: the player may do as it likes, gets the card now, or may never have it."""

_Key = tuple[int, str, int]
"""A side, a tag and a way."""

_BAN_OF_A_PICK, _MOST_TAKEN = 0.4, 0.65
_ABSENT_A_CARD = 3
"""For each card of a deck, at most so many that it lacks are noted."""


class Odds(Model, frozen=True):
    """How often the lots overrule the player."""

    ways: Ways
    take: float
    """The chance that a pick among new cards is made by lot."""
    ban: float
    """The chance that a card that is dealt and played is banned."""
    focus: dict[str, float] = {}
    """A tag's chances are so many times as large. With 0 it is left alone."""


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
    lifted: int = 0
    """How often it was used in spite of its ban, for want of another action."""
    chances: float = 0.0
    """How often random choices would have used it."""


class Lots:
    """Stands between a game and its players."""

    def __init__(self, odds: Odds, sides: Sequence[int], dice: Rng) -> None:
        self.drawn: dict[_Key, Lot] = {}
        self._odds, self._sides, self._dice = odds, sides, dice
        self._lapsing, self._always = set[_Key](), set[_Key]()
        """A card that is taken by lot is taken whenever it is offered, unless a shop sells it."""
        self._built = {*odds.ways.built.values()}

    @property
    def has_picked(self) -> bool:
        """Whether any card was taken by lot, or could have been."""
        return any(lot.take for lot in self.drawn.values())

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

    def choose(
        self,
        game: Game[Any, Any],
        state: Any,
        seat: int,
        options: Sequence[Any],
        at: int,
        ask: Callable[[Sequence[Any]], tuple[Any, float]],
    ) -> Any:
        """The seat's action. `ask` gives its player's choice among some, and a forecast."""
        action, forecast = ask(options)
        keys, counts = self._offered(game, state, seat, options)
        due = {key for key in counts if key in self._always}
        taken = self._draw([key for key in counts if not due or key[2] != PICKED], at, forecast)
        due |= {taken} if taken else set()
        self._always |= due & self._lapsing
        bans = {key for own in keys for key in own if self._is_banned(key)}
        places = [place for place, own in enumerate(keys) if not own & bans] or range(len(keys))
        places = [place for place in places if keys[place] & due] or places
        if options.index(action) not in places:
            left = [options[place] for place in places]
            action = ask(left)[0] if left[1:] else left[0]
        used = keys[options.index(action)]
        for key in used & bans:
            self.drawn[key].lifted += 1
        for key, count in counts.items():
            if (lot := self.drawn.get(key)) and (key in due or not due):
                lot.chances += count / len(options)
                lot.uses += key in used
                lot.held_at = at if key in used and lot.held_at < 0 else lot.held_at
        return action

    def pick_by_lot(
        self, game: Game[Any, Any], state: Any, seat: int, options: Sequence[Any]
    ) -> int | None:
        """For practice, which has no bans: the place of the action that a lot takes, if any."""
        keys, counts = self._offered(game, state, seat, options)
        if taken := self._draw(counts, 0, 0.0):
            return self._dice.choice([place for place, own in enumerate(keys) if taken in own])
        return None

    def _offered(
        self, game: Game[Any, Any], state: Any, seat: int, options: Sequence[Any]
    ) -> tuple[list[set[_Key]], dict[_Key, int]]:
        """Each action's cards, and how many actions have each card that the seat could avoid."""
        side, offers = self._sides[seat], (offers_of(game, state, seat, each) for each in options)
        keys = [{self._key(side, offer) for offer in own} for own in offers]
        counts = Counter(key for own in keys for key in sorted(own))
        return keys, {key: count for key, count in counts.items() if count < len(options)}

    def _key(self, side: int, offer: Offer) -> _Key:
        tag, kind = offer
        is_pick = self._odds.ways.is_pick(kind)
        if kind in self._odds.ways.lapsing:
            self._lapsing.add((side, tag, PICKED))
        return side, tag, PICKED if is_pick else BUILT if tag in self._built else PLAYED

    def _is_banned(self, key: _Key) -> bool:
        lot = self.drawn.get(key)
        return lot is not None and lot.said == NEVER and lot.way != BUILT

    def _draw(self, offered: Iterable[_Key], at: int, forecast: float) -> _Key | None:
        """Draw the lots of the new cards. Returns the one that must be picked now, if any."""
        odds, dice, taken = self._odds, self._dice, None
        new = [key for key in offered if key not in self.drawn and key[2] != BUILT]
        weights = {key: odds.focus.get(key[1], 1.0) for key in new}
        picks = {key: weight for key, weight in weights.items() if key[2] == PICKED and weight}
        scale = odds.take / max(len(picks), 2)
        scale = min(scale, _MOST_TAKEN / max(sum(picks.values()), 1))
        none = 1 - scale * sum(picks.values())
        if picks and dice.random() >= none:
            taken = dice.choices([*picks], [*picks.values()])[0]
        for key, weight in weights.items():
            side, tag, way = key
            if way == PICKED:  # a ban is drawn only where the player then picks for itself
                ban = min(_BAN_OF_A_PICK * weight, 0.9) * bool(odds.ban)
                chances, ban = (scale * weight, none * ban), 0.0 if taken else ban
            else:  # a card that it chose to get is the player's own to use
                ban = min(odds.ban * weight, 0.5) * ((side, tag, PICKED) not in self.drawn)
                chances = 0.0, ban
            said = TAKE if key == taken else NEVER if dice.random() < ban else FREE
            held_at = at if way == PLAYED and said == FREE else -1
            self.drawn[key] = Lot(tag, side, way, said, *chances, at, forecast, held_at)
        return taken
