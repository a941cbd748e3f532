"""A smaller model of solitaires, such as FreeCell, in which single cards use piles and cells.

Parking a card in a cell can always be put off until a move needs what lies beneath it. So the
model has no such move: each of its moves first parks whatever is in its way. It follows that a
card loses nothing by leaving its cell for a pile, since the next move can park it again.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise

from kibitz.backends.reduced import Reduced
from kibitz.backends.solitaire.cards import highest, lowest
from kibitz.backends.solitaire.layout import Layout, action_of, parts_of
from kibitz.backends.solitaire.plan import CELL, FOUNDATION, Plan
from kibitz.backends.solitaire.play import Play
from kibitz.game.flat import FlatGame, array
from kibitz.game.rng import Rng

# Where a card lies, if not on another.
GROUND, PARKED, FOUNDED = -1, -2, -3
NOTHING = NO_MOVE = -1

# A move is packed as an action is, from a card, one of these kinds, and a target card.
# `IN_PLACE_OF` parks the whole pile whose bottom card is the target.
TO_FOUNDATION, TO_SPACE, ONTO, IN_PLACE_OF = range(4)


@dataclass
class CellsState:
    """Piles have no order. The lists are by card, and the numbers are sets of cards."""

    under: list[int] = array(56, fill=FOUNDED, bits=8)
    over: list[int] = array(56, fill=NOTHING, bits=8)
    tops: int = 0
    cells: int = 0
    founded: int = 0
    blockers: int = 0
    """The cards that lie above one that must be founded sooner."""
    breaks: int = 0
    """The cards that lie on one that they are not built on."""
    eager: bool = False
    """Each move is followed by all the sure ones, which leaves far fewer positions to search."""

    def above(self, card: int) -> int:
        """The cards that cover this one."""
        cards, other = 0, self.over[card] + 0
        while other != NOTHING:
            cards, other = cards | 1 << other, self.over[other] + 0
        return cards

    def lift(self, card: int) -> None:
        """Pick up a card that nothing covers."""
        others, below = ~(1 << card), self.under[card] + 0
        self.tops, self.cells = self.tops & others, self.cells & others
        self.blockers, self.breaks = self.blockers & others, self.breaks & others
        if below >= 0:
            self.over[below] = NOTHING
            self.tops |= 1 << below

    def park(self, card: int) -> None:
        """Move a card that nothing covers to a cell."""
        self.lift(card)
        self.under[card] = PARKED
        self.cells |= 1 << card

    def uncover(self, card: int) -> None:
        """Park all that cover a card."""
        top = card
        while self.over[top] != NOTHING:
            top = self.over[top] + 0
        while top != card:
            below = self.under[top] + 0
            self.park(top)
            top = below


@dataclass(frozen=True)
class CellsModel(FlatGame[CellsState]):
    """Any deal of one set of rules."""

    plan: Plan
    players = 1

    def actions(self, state: CellsState, player: int) -> Iterator[int]:
        yield from self.moves_unless(state, self.plan.safe(state.founded))

    def solver_quick_moves(self, state: CellsState) -> Iterator[int]:
        """Play every card to a foundation as soon as it can go."""
        yield from self.moves_unless(state, self.plan.deck)

    def moves_unless(self, state: CellsState, forced: int) -> Iterator[int]:
        """A move that plays one of the `forced` to a foundation, or else all moves."""
        plan = self.plan
        ready, founding = plan.ready(state.founded), self.founding(state, forced)
        if founding != NO_MOVE:
            yield founding
            return
        room = plan.cell_count - state.cells.bit_count()
        near, bottoms = self.within_reach(state, room)
        cards = near | state.cells
        while cards:
            card = lowest(cards)
            cards &= cards - 1
            if ready >> card & 1:
                yield action_of(card, TO_FOUNDATION, 0)
            if (plan.fillers & ~bottoms) >> card & 1 and self.spaces(state):
                yield action_of(card, TO_SPACE, 0)
            elif (plan.fillers & ~bottoms) >> card & 1 and room:
                yield from self.moves_to(state, card, IN_PLACE_OF, bottoms)
            yield from self.moves_to(state, card, ONTO, plan.hosts[card] & near)

    def founding(self, state: CellsState, cards: int) -> int:
        """A move that founds one of these cards and parks nothing, if there is one."""
        cards &= self.plan.ready(state.founded) & (state.tops | state.cells)
        return action_of(lowest(cards), TO_FOUNDATION, 0) if cards else NO_MOVE

    def sure_move(self, state: CellsState) -> int:
        """A move that cannot lose a win, if there is one: a safe card up, or any out of a cell."""
        founding, cards = self.founding(state, self.plan.safe(state.founded)), state.cells
        if founding != NO_MOVE:
            return founding
        while cards:
            card = lowest(cards)
            cards &= cards - 1
            if self.plan.hosts[card] & state.tops:
                return action_of(card, ONTO, lowest(self.plan.hosts[card] & state.tops))
        if state.cells & self.plan.fillers and self.spaces(state):
            return action_of(highest(state.cells & self.plan.fillers), TO_SPACE, 0)
        return NO_MOVE

    def moves_to(self, state: CellsState, card: int, kind: int, targets: int) -> Iterator[int]:
        """The card's moves to those of the targets for which there are enough cells."""
        while targets:
            target = lowest(targets)
            targets &= targets - 1
            parked = state.cells | state.above(card) | state.above(target)
            if kind == IN_PLACE_OF:
                parked |= 1 << target
            elif parked >> target & 1 or state.under[card] == target:
                continue
            if parked.bit_count() <= self.plan.cell_count:
                yield action_of(card, kind, target)

    def within_reach(self, state: CellsState, room: int) -> tuple[int, int]:
        """The cards that at most so many cover, and those of them that are on the ground."""
        near, bottoms, layer = 0, 0, state.tops
        for _ in range(room + 1):
            near, cards, layer = near | layer, layer, 0
            while cards:
                card = lowest(cards)
                cards &= cards - 1
                below = state.under[card] + 0
                layer |= (below >= 0) << max(below, 0)
                bottoms |= (below < 0) << card
        return near, bottoms

    def apply(self, state: CellsState, player: int, action: int, rng: Rng) -> CellsState:
        while action != NO_MOVE:
            self.make(state, action)
            action = self.sure_move(state) if state.eager else NO_MOVE
        return state

    def make(self, state: CellsState, move: int) -> None:
        """Play one move."""
        card, kind, target = parts_of(move)
        if kind >= ONTO:
            state.uncover(target)
        if kind == IN_PLACE_OF:
            state.park(target)
        state.uncover(card)
        state.lift(card)
        if kind == TO_FOUNDATION:
            state.under[card] = FOUNDED
            state.founded |= 1 << card
        else:
            self.lay(state, card, target if kind == ONTO else GROUND)

    def lay(self, state: CellsState, card: int, below: int) -> None:
        """Put a card on the top card of a pile, or on the `GROUND`."""
        state.under[card] = below
        state.tops |= 1 << card
        if below >= 0:
            state.over[below] = card
            state.tops ^= 1 << below
            state.breaks |= (~self.plan.hosts[card] >> below & 1) << card
        while below >= 0:
            state.blockers |= self.plan.later[below] & 1 << card
            below = state.under[below] + 0

    def spaces(self, state: CellsState) -> int:
        """How many piles are empty."""
        return self.plan.pile_count - state.tops.bit_count()

    def outcome(self, state: CellsState) -> tuple[float] | None:
        return (1.0,) if state.founded == self.plan.deck else None

    def key(self, state: CellsState) -> tuple[int, ...]:
        return tuple(state.under)

    def solver_distance(self, state: CellsState) -> int:
        weights = self.plan.weights
        return (
            weights.left * (self.plan.deck & ~state.founded).bit_count()
            + weights.blockers * state.blockers.bit_count()
            + weights.breaks * state.breaks.bit_count()
            + weights.held * state.cells.bit_count()
            + weights.piles_used * state.tops.bit_count()
        )


def cells_model(game: Play, state: Layout) -> Reduced:
    """The model of a position. It is searched eagerly, and a win is shortened move by move."""
    model, root = CellsModel(game.plan), CellsState(founded=state.founded[0])
    for pile in range(game.plan.pile_count):
        for below, card in pairwise([GROUND, *state.cards_of(pile)[::-1]]):
            model.lay(root, card, below)
    for card in state.top[CELL:FOUNDATION]:
        if card >= 0:
            root.park(card)
    patient = Reduced(model, root, partial(_steps, game))

    def unbundle(line: Sequence[int]) -> tuple[Reduced, list[int]]:
        position, moves = model.copy(root), []
        for move in line:
            while move != NO_MOVE:
                moves.append(move)
                model.make(position, move)
                move = model.sure_move(position)
        return patient, moves

    return replace(patient, root=replace(model.copy(root), eager=True), unbundle=unbundle)


def _steps(game: Play, state: Layout, move: int) -> list[int]:
    """The real actions for a move: first the parking that it takes for granted."""
    card, kind, target = parts_of(move)
    state, steps = game.copy(state), list[int]()

    def park(pile: int) -> None:
        cell = lowest(game.survey(state)[2])
        steps.append(action_of(state.top[pile], pile, cell))
        state.put(state.take(pile), cell)

    def uncover(card: int) -> int:
        while state.top[place := state.place_of(card)] != card:
            park(place)
        return place

    if kind == TO_FOUNDATION:
        goal = FOUNDATION + (card & 3)
    else:
        goal = lowest(game.survey(state)[1]) if kind == TO_SPACE else uncover(target)
    if kind == IN_PLACE_OF:
        park(goal)
    source = uncover(card)
    return [*steps, action_of(card, source, goal)]
