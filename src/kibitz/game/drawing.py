"""The parts from which a game's `depict` draws a state."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Literal, TypeAlias

Colour: TypeAlias = Literal["red", "orange", "yellow", "green", "blue", "purple", "grey", "black"]
Spread: TypeAlias = Literal["right", "down", "stack"]


@dataclass(frozen=True)
class Card:
    """A card in a pile, or a piece on a grid."""

    text: object = ""
    _: KW_ONLY
    note: object = ""
    """Smaller text, such as its cost."""
    colour: Colour | None = None
    face_down: bool = False
    """Nothing else of it is then sent to the browser."""
    move: str = ""
    """Words that `describe` uses. A click on it chooses among the actions that have them."""


@dataclass(frozen=True)
class Pile:
    """Cards, bottom first. A text or a number stands for a plain card."""

    label: str
    cards: Sequence[object]
    _: KW_ONLY
    spread: Spread = "right"
    """A stack shows only its top card and its size."""
    move: str = ""


@dataclass(frozen=True)
class Grid:
    """Rows of cells, from the top. A cell is a `Card`, a text, a number, or None for a hole."""

    cells: Sequence[Sequence[object]]
    _: KW_ONLY
    columns: Sequence[object] = ()
    rows: Sequence[object] = ()
    """`columns` and `rows` are the labels along the edges."""
    round: bool = False


@dataclass(frozen=True)
class Counter:
    """A named number or word. With `most`, it has a bar."""

    label: str
    value: object
    _: KW_ONLY
    most: float | None = None


@dataclass(frozen=True)
class Row:
    """Parts that lie side by side, under a title that may be empty."""

    title: str
    parts: Sequence[Card | Pile | Grid | Counter]
