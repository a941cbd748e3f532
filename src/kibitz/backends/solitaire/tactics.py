"""What the solver is told about any solitaire that has no smaller model."""

from collections.abc import Iterator
from dataclasses import dataclass

from kibitz.backends.solitaire.cards import FACE, lowest
from kibitz.backends.solitaire.layout import DRAW, Layout, action_of
from kibitz.backends.solitaire.plan import CELL, FOUNDATION, RESERVE, STOCK, WASTE
from kibitz.backends.solitaire.play import Play

SPACES_WIN = "spaces_win"

_DRAWS = 24
"""A solver's move is an action, with the number of draws that come first in the bits from here."""


@dataclass(frozen=True)
class Tactics(Play):
    """Forced moves, the stock in one move, and a guess at the distance to a win."""

    def solver_moves(self, state: Layout) -> Iterator[int]:
        # A safe card stays safe only if no row can be dealt onto it or refused for lack of it.
        settled = self.plan.stock_goes != 0 or state.top[STOCK] < 0
        yield from self.moves_unless(state, self.plan.safe(state.founded[0]) if settled else 0)

    def solver_quick_moves(self, state: Layout) -> Iterator[int]:
        """Play every card to a foundation as soon as it can go."""
        yield from self.moves_unless(state, self.plan.deck)

    def moves_unless(self, state: Layout, forced: int) -> Iterator[int]:
        """The first move that plays one of these cards to a foundation, or else every move."""
        move = self.removal(state) or (self.founding(state, forced) if self.plan.single else 0)
        if move:
            yield move
            return
        yield from self.card_moves(state, RESERVE)
        if self.plan.stock_goes != WASTE:
            if self.can_draw(state):
                yield DRAW
        elif state.top[STOCK] >= 0 or state.top[WASTE] >= 0:
            yield from self.stock_moves(state)

    def founding(self, state: Layout, cards: int) -> int:
        """A move of one of these to a foundation, or 0. Not from the waste: draws would change."""
        cards &= self.plan.ready(state.founded[0])
        for index in range(self.plan.source_count if cards else 0):
            source = self.plan.sources[index]
            card = state.top[source]
            if card >= 0 and cards >> card & 1 and source != WASTE:
                return action_of(card, source, FOUNDATION + (card & 3))
        return 0

    def stock_moves(self, state: Layout) -> Iterator[int]:
        """Drawing changes nothing else, so it is put off until a card is to be played."""
        plan = self.plan
        _, spaces, cell = self.survey(state)
        for card, draws in self.reachable(state):
            face = card & FACE
            goals = cell | self.piles_for(state, face) | spaces * (plan.fillers >> face & 1)
            if self.clearable(state) >> face & 1:
                goals |= self.homes(state, card)
            while goals:
                yield draws << _DRAWS | action_of(card, WASTE, lowest(goals))
                goals &= goals - 1

    def reachable(self, state: Layout) -> Iterator[tuple[int, int]]:
        """Each card that can be brought to the top of the waste, and the draws that it takes."""
        cards = state.cards_of(WASTE)[::-1]
        turned, draws = len(cards), 0
        cards += state.cards_of(STOCK)
        met = [False] * len(cards)
        for _ in range(2 if state.passes else 1):
            while True:
                if turned and not met[turned - 1]:
                    met[turned - 1] = True
                    yield cards[turned - 1], draws
                draws += 1
                if turned == len(cards):
                    break
                turned = min(turned + self.plan.draw_size, len(cards))
            turned = 0

    def solver_steps(self, state: Layout, move: int) -> Iterator[int]:
        for _ in range(move >> _DRAWS):
            yield DRAW
        yield move & (1 << _DRAWS) - 1

    def solver_distance(self, state: Layout) -> int:
        plan, under, weights = self.plan, state.under, self.plan.weights
        blockers = breaks = joins = face_down = spaces = held = 0
        for pile in range(plan.pile_count):
            card, above, cover = state.top[pile], 0, state.cover[pile]
            spaces += card < 0
            while card >= 0:
                face, below = card & FACE, under[card]
                blockers += (above & plan.later[face]).bit_count()
                above = above & ~plan.later[face] | 1 << face
                if below >= 0:
                    breaks += ~plan.hosts[face] >> (below & FACE) & 1
                    joins += (card ^ below) & plan.suit_bits != 0
                    if below == cover:
                        face_down, cover = face_down + 1, under[cover]
                card = below
        for cell in range(CELL, CELL + plan.cell_count):
            held += state.top[cell] >= 0
        undealt = 0
        for place in (RESERVE, STOCK, WASTE):
            card = state.top[place]
            while card >= 0:
                undealt, card = undealt + 1, under[card]
        return (
            weights.left * state.left
            + weights.blockers * blockers
            + weights.breaks * breaks
            + weights.joins * joins
            + weights.held * held
            + weights.piles_used * (plan.pile_count - spaces)
            + weights.covered * face_down
            + weights.undealt * undealt
        )

    def solver_shortcuts(self, state: Layout) -> Iterator[tuple[str, bool]]:
        if 0 < self.plan.winning_spaces <= self.survey(state)[1].bit_count():
            yield SPACES_WIN, True
