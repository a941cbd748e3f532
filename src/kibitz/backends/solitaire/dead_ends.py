"""Tells when the dealt piles of a game like Klondike can never be cleared.

It plays an easier game, in which every card that has left its dealt spot, and the whole stock, may
be rearranged at will before each move. All that matters then is how far each pile has been dug
out, which leaves few enough positions to remember them all. Each real move is a move of the easier
game too, so where that is lost, the real one is.
"""

import math
from dataclasses import dataclass

from kibitz.backends.solitaire.cards import ACES, lowest, set_of
from kibitz.game.flat import array

_MOST_POSITIONS, _MOST_PILES = 31 * 1400, 10
_UNKNOWN, _HOPEFUL, _LOST = range(3)


@dataclass
class DeadEnds:
    """For one deal with alternating builds, only kings in spaces, and no cell or reserve."""

    beneath: list[int]
    whole_deck: int
    used: int = 0
    """How many piles there are, or 0 where the easier game does not apply."""
    pile_cards: list[int] = array(_MOST_PILES)
    strides: list[int] = array(_MOST_PILES)
    """A position's number is the sum of each pile's stride times its cards."""
    tableau: int = 0
    """The cards that were in the piles at the start."""
    verdicts: list[int] = array(_MOST_POSITIONS // 31)
    """Two bits for each position."""
    trail: list[int] = array(106)

    def watch(self, piles: list[list[list[int]]]) -> None:
        """Apply the easier game to these piles of runs, unless it has too many positions."""
        sizes = [len(runs) + 1 for runs in piles]
        if len(piles) <= _MOST_PILES and math.prod(sizes) <= _MOST_POSITIONS:
            self.used = len(piles)
            for pile, runs in enumerate(piles):
                self.pile_cards[pile] = set_of(run[-1] for run in runs)
                self.strides[pile] = math.prod(sizes[:pile])
                self.tableau |= sum(map(set_of, runs))

    def allows(self, waiting: int, heads: int) -> bool:
        """Whether the easier game can be won with these cards unmoved, of which `heads` show."""
        if not self.used:
            return True
        if self.verdict(waiting) == _UNKNOWN:
            self.decide(waiting, heads & waiting)
        return self.verdict(waiting) == _HOPEFUL

    def number(self, waiting: int) -> int:
        """A position's place among the verdicts."""
        total = 0
        for pile in range(self.used):
            total += self.strides[pile] * (waiting & self.pile_cards[pile]).bit_count()
        return total

    def verdict(self, waiting: int) -> int:
        """What is known of a position."""
        number = self.number(waiting)
        return self.verdicts[number // 31] >> 2 * (number % 31) & 3

    def decide(self, waiting: int, showing: int) -> None:
        """Search the easier game depth first."""
        depth = 0
        while depth >= 0:
            verdict, rest = _LOST if waiting else _HOPEFUL, showing
            while rest and verdict == _LOST:
                card = lowest(rest)
                rest &= rest - 1
                after = self.verdict(waiting ^ 1 << card)
                if after != _LOST and self.can_move(card, waiting, showing):
                    verdict = after
            if verdict == _UNKNOWN:
                self.trail[depth], self.trail[depth + 1] = waiting, showing
                waiting, showing = waiting ^ 1 << card, showing ^ 1 << card | self.beneath[card]
                depth += 2
            else:
                number = self.number(waiting)
                self.verdicts[number // 31] |= verdict << 2 * (number % 31)
                depth -= 2
                waiting, showing = self.trail[depth], self.trail[depth + 1]

    def can_move(self, card: int, waiting: int, showing: int) -> bool:
        """Whether there is room for all that have moved and this one, before it uncovers any."""
        spaces = self.used - showing.bit_count() + (self.beneath[card] == 0)
        fixed, movable = showing ^ 1 << card, self.whole_deck & ~waiting | 1 << card
        founded, more = 0, ACES & movable
        while more:
            founded |= more
            more = more << 4 & movable
        homeless = movable & self.tableau & ~founded
        for colour in (0, 2):  # each chain of ranks in alternating colours, from its ace up
            hosts_wanted = 0
            for first in range(0, self.whole_deck.bit_length(), 4):
                twins = 3 << first + (colour ^ first >> 1 & 2)
                hosts_wanted -= (fixed & twins).bit_count()
                if hosts_wanted > (movable & twins).bit_count():
                    return False
                hosts_wanted = max(hosts_wanted, (homeless & twins).bit_count())
            spaces -= hosts_wanted
        return spaces >= 0
