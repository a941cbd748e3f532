"""A position in any solitaire, and the form of an action."""

from dataclasses import dataclass

from kibitz.backends.solitaire.cards import CARD_NUMBERS
from kibitz.backends.solitaire.plan import CELL, FOUNDATION, PLACES, RESERVE, STOCK
from kibitz.backends.solitaire.rules import MOST_PILES
from kibitz.game.flat import array

NO_CARD = -1

DRAW = STOCK << 8
"""The action that turns the stock, or redeals it if it is empty."""


def action_of(card: int, source: int, goal: int) -> int:
    """The action that moves a card, with all that lie on it, from one place to another."""
    return card << 16 | source << 8 | goal


def parts_of(action: int) -> tuple[int, int, int]:
    """An action's card, source and goal."""
    return action >> 16 & 0xFF, action >> 8 & 0xFF, action & 0xFF


def floor_of(place: int) -> int:
    """What the bottom card of a place lies on. It is below 0, and the same for all piles, for all
    cells and for all foundations, so that their order never shows in `under`."""
    if place < CELL:
        return NO_CARD
    if place < RESERVE:
        return -CELL if place < FOUNDATION else -FOUNDATION
    return -place


@dataclass
class Layout:
    """Each place is a chain of cards from its top down."""

    under: list[int] = array(CARD_NUMBERS, bits=8)
    """For each card, the card or floor that it lies on."""
    top: list[int] = array(PLACES, bits=8)
    """For each place, its top card, or its floor if it is empty."""
    cover: list[int] = array(MOST_PILES, fill=NO_CARD, bits=8)
    """For each pile, its highest face-down card."""
    founded: list[int] = array(2)
    """For each four foundations, the set of faces on them."""
    left: int = 0
    """How many cards have still to be cleared."""
    passes: int = 0
    """How many redeals are left."""
    base: int = 0
    """The rank with which the foundations begin."""

    def put(self, card: int, place: int) -> None:
        """Lay a card on a place."""
        self.under[card], self.top[place] = self.top[place], card

    def take(self, place: int) -> int:
        """Lift the top card of a place."""
        card = self.top[place]
        self.top[place] = self.under[card]
        return card

    def cards_of(self, place: int) -> list[int]:
        """A place's cards, top first."""
        cards, card = [], self.top[place]
        while card >= 0:
            cards.append(card + 0)  # a whole word, whatever the array's width
            card = self.under[card]
        return cards

    def count_hidden(self, pile: int) -> int:
        """How many of a pile's cards are face down."""
        return self.cards_of(pile)[::-1].index(self.cover[pile]) + 1 if self.cover[pile] >= 0 else 0

    def place_of(self, card: int) -> int:
        """Where a card is."""
        if card in self.top:
            return self.top.index(card)
        return next(place for place in range(PLACES) if card in self.cards_of(place))

    def move(self, card: int, goal: int) -> int:
        """The action that moves a card from where it is."""
        return action_of(card, self.place_of(card), goal)
