"""A position as a drawing."""

from collections.abc import Iterator
from typing import Literal

from kibitz.backends.solitaire import wording
from kibitz.backends.solitaire.layout import Layout
from kibitz.backends.solitaire.plan import CELL, FOUNDATION, HOLE, RESERVE, STOCK, WASTE, Plan
from kibitz.game.drawing import Card, Counter, Pile, Row

_SUITS = {"C": "♣", "D": "♦", "H": "♥", "S": "♠"}


def depict(plan: Plan, state: Layout, x_ray: bool) -> list[Row]:
    """With `x_ray`, the cards that lie face down can be read, and are grey."""

    def card(number: int, hidden: bool = False) -> Card:
        name = wording.card_name(plan, state, number)
        text = name[0].replace("T", "10") + _SUITS[name[1]]
        if hidden:
            return Card(text, colour="grey", face_down=not x_ray)
        return Card(text, colour="red" if name[1] in "DH" else "black", move=name)

    def pile(label: str, place: int, hidden: int, spread: Literal["down", "stack"]) -> Pile:
        cards = [card(each, at < hidden) for at, each in enumerate(state.cards_of(place)[::-1])]
        turning = "draw" if cards else "redeal"
        move = turning if place == STOCK else f"to {wording.place_name(plan, place)}"
        return Pile(label, cards, spread=spread, move=move)

    def upper_parts() -> Iterator[Pile | Counter]:
        if state.top[STOCK] >= 0 or state.top[WASTE] >= 0:
            yield pile("Stock", STOCK, len(state.cards_of(STOCK)), "stack")
            if plan.stock_goes == WASTE:
                yield pile("Waste", WASTE, 0, "stack")
        if reserve := state.cards_of(RESERVE):
            yield pile("Reserve", RESERVE, len(reserve) - 1, "stack")
        for cell in range(plan.cell_count):
            yield pile(f"Cell {cell + 1}", CELL + cell, 0, "stack")
        if plan.has_hole:
            yield pile("Hole", HOLE, 0, "stack")
        elif plan.whole_suits:
            yield Counter("Suits", wording.cleared_suits(plan, state), most=4 * plan.deck_count)
        else:
            for home in range(4 * plan.deck_count):
                ends = wording.foundation_ends(plan, state, home)
                move = f"to {wording.place_name(plan, FOUNDATION + home)}"
                yield Pile(f"Home {home + 1}", [card(c) for c in ends if c is not None], move=move)
        if plan.last:
            yield Pile("Targets", [*map(card, wording.targets(plan))])

    piles = [
        pile(f"Pile {place + 1}", place, wording.face_down(state, place), "down")
        for place in range(plan.pile_count)
    ]
    return [Row("", [*upper_parts()]), Row("", piles)]
