"""Positions and actions as people read them."""

from collections.abc import Iterable
from itertools import zip_longest
from typing import Any

from kibitz.backends.solitaire.cards import FACE, RANKS, SLOTS, in_words
from kibitz.backends.solitaire.layout import DRAW, Layout, parts_of
from kibitz.backends.solitaire.plan import CELL, FOUNDATION, HOLE, RESERVE, STOCK, WASTE, Plan

_SUITS = {3: SLOTS[4], 2: SLOTS[2], 0: SLOTS[1]}
_PLACES = {RESERVE: "reserve", STOCK: "stock", WASTE: "waste", HOLE: "hole"}


def card_name(plan: Plan, state: Layout, card: int) -> str:
    """Such as "TH"."""
    rank = (((card & FACE) >> 2) + state.base) % plan.rank_count
    return RANKS[rank] + _SUITS[plan.suit_bits][card & 3]


def place_name(plan: Plan, place: int) -> str:
    """Foundations have numbers only where the choice between them matters."""
    if place < FOUNDATION:
        return f"pile {place + 1}" if place < CELL else "cell"
    if place < RESERVE and plan.falling and not plan.single:
        return f"foundation {place - FOUNDATION + 1}"
    return _PLACES.get(place, "foundation")


def describe(plan: Plan, state: Layout, action: int) -> str:
    """Such as "7H from pile 3 to pile 5"."""
    if action == DRAW:
        return "draw" if state.top[STOCK] >= 0 else "redeal"
    card, source, goal = parts_of(action)
    name = card_name(plan, state, card)
    return f"{name} from {place_name(plan, source)} to {place_name(plan, goal)}"


def explain(plan: Plan, state: Layout, action: int) -> tuple[str, dict[str, Any]]:
    """An action as a sentence for a tutorial, and as data."""

    def names(cards: list[int]) -> list[str]:
        return [card_name(plan, state, card) for card in cards]

    if action == DRAW and state.top[STOCK] < 0:
        data = {"cards": names(state.cards_of(WASTE)), "from": "waste", "to": "stock"}
        return "Turn the waste over to make a new stock.", data
    if action == DRAW:
        count = plan.draw_size if plan.stock_goes else plan.pile_count
        drawn = names(state.cards_of(STOCK)[:count])
        data = {"cards": drawn, "from": "stock", "to": _PLACES.get(plan.stock_goes, "piles")}
        shown = f"Draw from the stock, which shows {in_words(drawn[-1])}."
        return shown if plan.stock_goes else "Deal a row from the stock.", data
    card, source, goal = parts_of(action)
    held = state.cards_of(source)
    moved = names(held[: held.index(card) + 1][::-1])
    data = {"cards": moved, "from": place_name(plan, source), "to": place_name(plan, goal)}
    what = in_words(moved[0]) + (", with the cards on it," if len(moved) > 1 else "")
    start = data["from"] if source < CELL else f"the {data['from']}"
    end = "to a free cell" if CELL <= goal < FOUNDATION else f"to the {data['to']}"
    if goal < CELL:
        host = state.top[goal]
        end = f"onto {in_words(*names([host]))} on" if host >= 0 else "into the empty"
        end += f" {data['to']}"
    turned = source < CELL and state.under[card] == state.cover[source] >= 0
    tail = f" That turns up {in_words(*names([state.under[card]]))}." if turned else ""
    if plan.fills and source < CELL and state.under[card] < 0 <= state.top[RESERVE]:
        tail = f" The reserve fills the space with {in_words(*names([state.top[RESERVE]]))}."
    return f"Move {what} from {start} {end}.{tail}", data


def show(plan: Plan, state: Layout) -> str:
    """What the player sees, with the piles as columns."""

    def top(place: int) -> str:
        return card_name(plan, state, state.top[place]) if state.top[place] >= 0 else "--"

    parts = [f"hole: {top(HOLE)}" if plan.has_hole else f"foundations: {_founded(plan, state)}"]
    if plan.cell_count:
        parts.append("cells: " + " ".join(map(top, range(CELL, CELL + plan.cell_count))))
    if reserve := state.cards_of(RESERVE):
        parts.append(f"reserve: {top(RESERVE)} of {len(reserve)}")
    if state.top[STOCK] >= 0 or state.top[WASTE] >= 0:
        parts.append(f"stock: {len(state.cards_of(STOCK))}")
        parts += [f"waste: {top(WASTE)}"] if plan.stock_goes == WASTE else []
    columns = []
    for pile in range(plan.pile_count):
        cards, hidden = state.cards_of(pile)[::-1], face_down(state, pile)
        seen = [card_name(plan, state, card) for card in cards[hidden:]]
        columns.append([f"{pile + 1:>2}", *["##"] * hidden, *seen])
    rows = ["  ".join(row).rstrip() for row in zip_longest(*columns, fillvalue="  ")]
    return "\n".join(["   ".join(parts), *rows])


def face_down(state: Layout, pile: int) -> int:
    """How many of a pile's cards are hidden."""
    return state.cards_of(pile)[::-1].index(state.cover[pile]) + 1 if state.cover[pile] >= 0 else 0


def cleared_suits(plan: Plan, state: Layout) -> int:
    """In a game that clears whole suits, how many have gone."""
    return 4 * plan.deck_count - state.left // plan.rank_count


def foundation_ends(plan: Plan, state: Layout, home: int) -> list[int | None]:
    """A foundation's top card, or both its inner ends."""
    suit = range(home & 3, 4 * plan.rank_count, 4)
    gaps = [card for card in suit if not state.founded[home >> 2] >> card & 1]
    ends = [gaps[0] - 4, gaps[-1] + 4] if gaps else [state.top[FOUNDATION + home] & FACE]
    return [
        card if 0 <= card < 4 * plan.rank_count else None for card in ends[: 1 + bool(plan.falling)]
    ]


def targets(plan: Plan) -> list[int]:
    """The cards on which foundations that grow from both ends must meet."""
    return [card for card in range(52) if plan.last >> card & 1]


def _founded(plan: Plan, state: Layout) -> str:
    def names(cards: Iterable[int | None]) -> list[str]:
        return ["--" if card is None else card_name(plan, state, card) for card in cards]

    if plan.whole_suits:
        return f"{cleared_suits(plan, state)} suits"
    homes = range(4 * plan.deck_count)
    text = " ".join("/".join(names(foundation_ends(plan, state, home))) for home in homes)
    return text + (f"   targets: {' '.join(names(targets(plan)))}" if plan.last else "")
