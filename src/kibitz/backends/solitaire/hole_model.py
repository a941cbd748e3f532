"""A smaller model of solitaires, such as Black Hole and Golf, whose cards go only to a hole."""

from collections.abc import Iterator
from dataclasses import dataclass

from kibitz.backends.reduced import Reduced
from kibitz.backends.solitaire.cards import ACES, chain, count_ranks, lowest, set_of
from kibitz.backends.solitaire.layout import DRAW, Layout
from kibitz.backends.solitaire.plan import HOLE, STOCK, Plan
from kibitz.game.flat import FlatGame
from kibitz.game.rng import Rng

_EVERY_OTHER = 0x5555


@dataclass
class HoleState:
    """Sets of cards."""

    left: int = 0
    """In the piles."""
    showing: int = 0
    stock: int = 0
    """Its top card."""
    rank: int = 0
    """Of the hole's top card."""


@dataclass(frozen=True)
class HoleModel(FlatGame[HoleState]):
    """One deal. A move is the card that goes to the hole."""

    plan: Plan
    uncovers: list[int]
    """For each card, the one under it, as a set."""
    after: list[int]
    """For each card of the stock, the set that is drawn after it."""
    stock_size: int
    bottoms: int
    high: int
    """The cards that were dealt on two or more."""
    ring: bool
    """The ranks form a ring of odd length."""
    players = 1

    def actions(self, state: HoleState, player: int) -> Iterator[int]:
        if not (self.can_walk(state) if self.ring and not state.stock else self.can_pair(state)):
            return
        playable, worthwhile = state.showing & self.plan.beside[state.rank], 0
        while playable:
            # A pile's last card uncovers nothing, so any other of its rank is at least as good.
            alike = playable & ACES << (lowest(playable) & ~3)
            worthwhile |= alike & ~self.bottoms or alike & -alike
            playable ^= alike
        for cards in (worthwhile & self.high, worthwhile & ~self.high, state.stock):
            rest = cards
            while rest:
                yield lowest(rest)
                rest &= rest - 1

    def can_pair(self, state: HoleState) -> bool:
        """Whether each card in the piles can have a card of its own to follow into the hole."""
        if self.plan.beside[0] >> 4 * (self.plan.rank_count - 1) & 1:
            return True  # the count below is only for ranks that form a line
        wanted = count_ranks(state.left)
        offered = wanted + count_ranks(self.whole_stock(state))
        offered += 1 << 4 * state.rank
        lower, level = 0, offered & 15
        for _ in range(self.plan.rank_count):
            offered >>= 4
            higher = (offered & 15) - max(0, (wanted & 15) - lower)
            if higher < 0:
                return False
            lower, level, wanted = level, higher, wanted >> 4
        return True

    def can_walk(self, state: HoleState) -> bool:
        """Whether the ranks that are left could be played if no card covered another.

        A win is a walk round the ring that enters each rank once for each of its cards. Given the
        rank at which it ends, an odd ring fixes how often it crosses between each two ranks. None
        of those numbers may be below 0, and the crossings must all hang together.
        """
        size, counts = self.plan.rank_count, count_ranks(state.left)
        ring = (1 << size) - 1
        # Twice the crossings between a rank and the one below, but for 1 more or less by the end.
        twice = 1 - 2 * (state.rank & 1)
        for rank in range(size):
            twice += (2 - 4 * (rank & 1)) * (counts >> 4 * rank & 15)
        short = bare = 0
        for rank in range(size):
            if twice < -1:
                return False
            short, bare = short | (twice == -1) << rank, bare | (twice == 1) << rank
            twice = 4 * (counts >> 4 * rank & 15) + 2 * (rank == state.rank) - twice
        for end in range(size):
            # The crossings that this end makes fewer. It makes the others more.
            fewer = (_EVERY_OTHER & ring) << end + 1
            fewer = (fewer | fewer >> size) & ring
            if counts >> 4 * end & 15 and not short & fewer:
                crossed = ring & ~short & ~(bare & fewer)
                if (crossed & ~(crossed << 1 | crossed >> size - 1)).bit_count() <= 1:
                    return True
        return False

    def apply(self, state: HoleState, player: int, action: int, rng: Rng) -> HoleState:
        if state.stock == 1 << action:
            state.stock = self.uncovers[action]
        else:
            state.left ^= 1 << action
            state.showing ^= 1 << action | self.uncovers[action]
        state.rank = action >> 2
        return state

    def outcome(self, state: HoleState) -> tuple[float] | None:
        return None if state.left else (1.0,)

    def solver_distance(self, state: HoleState) -> int:
        """Tall piles are the hard ones, and each card of the stock is worth a few of theirs."""
        tall = 2 * (state.left & ~self.bottoms).bit_count() + (state.left & self.high).bit_count()
        drawn = self.stock_size - self.whole_stock(state).bit_count()
        return state.left.bit_count() + tall + 7 * drawn

    def whole_stock(self, state: HoleState) -> int:
        """The set of cards still to be drawn."""
        return state.stock | self.after[lowest(state.stock)] if state.stock else 0

    def key(self, state: HoleState) -> tuple[int, int]:
        """Piles that are down to their last cards differ only in those cards' ranks."""
        last_cards = count_ranks(state.left & self.bottoms)
        return state.left & ~self.bottoms | state.stock, last_cards | state.rank << 52


def hole_model(plan: Plan, state: Layout, wrap: bool) -> Reduced:
    """The model of a position."""
    piles, stock = [state.cards_of(pile) for pile in range(plan.pile_count)], state.cards_of(STOCK)
    uncovers, after = [0] * 52, [0] * 52
    for index, card in enumerate(stock):
        after[card] = set_of(stock[index + 1 :])
    left, showing = sum(map(set_of, piles)), sum(chain(cards, uncovers) for cards in piles)
    root = HoleState(left, showing, chain(stock, uncovers), rank=state.top[HOLE] >> 2)
    bottoms = sum(set_of(cards[-1:]) for cards in piles)
    high = sum(set_of(cards[:-2]) for cards in piles)
    ring = wrap and plan.rank_count % 2 == 1
    return Reduced(HoleModel(plan, uncovers, after, len(stock), bottoms, high, ring), root, _steps)


def _steps(state: Layout, card: int) -> list[int]:
    return [DRAW if card == state.top[STOCK] else state.move(card, HOLE)]
