"""What a rule file can say, and which combinations make no game. See `docs/solitaires.md`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from kibitz.backends.solitaire.cards import RANKS, SLOTS, card_named, rank_named
from kibitz.game.errors import InputError

MOST_PILES, MOST_CELLS = 24, 12

_RANGES = {"decks": (1, 2), "ranks": (3, 13), "cells": (0, MOST_CELLS), "draw": (1, 24)}
_RANGES |= {"filled_cells": (0, MOST_CELLS), "reserve": (0, 104), "stock": (0, 104)}
_RANGES |= {"spaces_win": (0, MOST_PILES)}

Problem = tuple[str, str]
"""The keys at fault, with spaces between them, and what is wrong."""


class RuleError(InputError):
    """Some of the rules contradict each other, or are out of range."""

    def __init__(self, keys: list[str], message: str) -> None:
        super().__init__(message)
        self.keys = keys


@dataclass(frozen=True, kw_only=True)
class Rules:
    """The keys of a rule file. Each is also a rule number."""

    name: str = "Solitaire"
    decks: int = 1
    suits: int = 4
    ranks: int = 13

    piles: int | tuple[int, ...] = 8
    face_down: bool | tuple[int, ...] = False
    build: Literal["alternate", "suit", "any", "none"] = "alternate"
    groups: Literal["none", "built", "suit", "whole"] = "none"
    spaces: Literal["any", "kings", "none"] = "any"
    cells: int = 0
    filled_cells: int = 0
    reserve: int = 0
    reserve_fills_spaces: bool = False

    stock: int = 0
    stock_to: Literal["waste", "piles", "hole"] = "waste"
    draw: int = 1
    redeals: int | Literal["unlimited"] = 0
    deal_onto_spaces: bool = False

    goal: Literal["foundations", "both-ends", "suits", "hole"] = "foundations"
    founded: Literal["none", "aces", "one"] = "none"
    returns: bool = False
    target: str = "none"
    hole_card: str = "any"
    wrap: bool = False

    spaces_win: int = 0

    deck_order: Literal["by-rank", "by-suit"] = "by-rank"
    suit_order: str = "CDHS"
    deal_from: Literal["end", "start"] = "end"
    deal_by: Literal["rows", "piles"] = "rows"

    def validate(self) -> None:
        """Raise the first problem."""
        for problems in (self._out_of_range(), self._contradictions(), self._miscounts()):
            for keys, message in problems:
                raise RuleError(keys.split(), message)

    def card_count(self) -> int:
        """How many cards there are."""
        return 4 * self.ranks * self.decks

    def set_aside(self) -> dict[str, int]:
        """How many cards are dealt to each place but the piles, in the order of dealing."""
        founded = {"none": 0, "one": 1, "aces": 4 * self.decks}[self.founded]
        counts = {"cells": self.filled_cells, "reserve": self.reserve, "foundations": founded}
        return counts | {"hole": int(self.goal == "hole"), "stock": self.stock}

    def pile_sizes(self) -> list[int]:
        """How many cards are dealt to each pile."""
        if not isinstance(self.piles, int):
            return list(self.piles)
        each, extra = divmod(self.card_count() - sum(self.set_aside().values()), self.piles)
        return [each + (pile < extra) for pile in range(self.piles)]

    def face_down_sizes(self) -> list[int]:
        """How many of each pile's cards are dealt face down."""
        if not isinstance(self.face_down, bool):
            return list(self.face_down)
        return [max(0, size - 1) * self.face_down for size in self.pile_sizes()]

    def target_ranks(self) -> list[int | None] | None:
        """The target ranks of clubs, diamonds, hearts and spades. A misspelt one is None."""
        names = re.findall(r"\w+", str(self.target))
        if [*map(str.lower, names)] == ["none"]:
            return None
        return [*map(rank_named, names * 4 if len(names) == 1 else names)]

    def _out_of_range(self) -> Iterator[Problem]:
        for key, (least, most) in _RANGES.items():
            if not least <= getattr(self, key) <= most:
                yield key, f"{key} must be from {least} to {most}, not {getattr(self, key)}."
        if self.suits not in SLOTS:
            yield "suits", f"suits must be 1, 2 or 4, not {self.suits}."
        if not 1 <= (self.piles if isinstance(self.piles, int) else len(self.piles)) <= MOST_PILES:
            yield "piles", f"piles must be a number from 1 to {MOST_PILES}, or that many sizes."
        if self.redeals != "unlimited" and not 0 <= self.redeals <= 100:
            yield "redeals", 'redeals must be from 0 to 100, or "unlimited".'
        targets = self.target_ranks()
        if targets is not None and (
            len(targets) != 4 or not all(t is not None and 0 < t < self.ranks - 1 for t in targets)
        ):
            rest = 'or four of them for clubs, diamonds, hearts and spades, as in "2/7/Q/5"'
            last = RANKS[self.ranks - 2]
            yield "target", f"target must be a rank from 2 to {last}, {rest}, not {self.target}."
        card = card_named(self.hole_card) or "??"
        if self.hole_card != "any" and not (
            card[0] in RANKS[: self.ranks] and card[1] in SLOTS[self.suits]
        ):
            yield "hole_card", 'hole_card must be a card of the deck, such as "AS", or "any".'
        if sorted(self.suit_order.upper()) != sorted("CDHS"):
            yield "suit_order", 'suit_order must hold C, D, H and S once each, as in "CDHS".'

    def _contradictions(self) -> Iterator[Problem]:
        has_waste, has_hole = self.stock and self.stock_to == "waste", self.goal == "hole"
        waste, hole = 'a stock with stock_to = "waste"', 'goal = "hole"'
        # Each key, whether it is in use, the key that it rests on, and whether that allows it.
        needs = [
            ("filled_cells", self.filled_cells, "cells", self.filled_cells <= self.cells,
             f"cells = {self.filled_cells} or more"),
            ("groups", self.groups != "none", "build", self.build != "none", "a way to build"),
            ("build", self.build == "alternate", "suits", self.suits > 1, "suits = 2 or 4"),
            ("reserve_fills_spaces", self.reserve_fills_spaces, "reserve", self.reserve,
             "a reserve"),
            ("stock_to", self.stock_to != "waste", "stock", self.stock, "a stock"),
            ("stock_to", self.stock_to == "hole", "goal", has_hole, hole),
            ("draw", self.draw != 1, "stock_to", has_waste, waste),
            ("redeals", self.redeals, "stock_to", has_waste, waste),
            ("deal_onto_spaces", self.deal_onto_spaces, "stock_to", self.stock_to == "piles",
             'stock_to = "piles"'),
            ("founded", self.founded == "aces", "goal", self.goal in ("foundations", "both-ends"),
             'goal = "foundations" or "both-ends"'),
            ("founded", self.founded == "one", "goal", self.goal == "foundations",
             'goal = "foundations"'),
            ("returns", self.returns, "goal", self.goal == "foundations", 'goal = "foundations"'),
            ("target", self.target_ranks(), "goal", self.goal == "both-ends", 'goal = "both-ends"'),
            ("hole_card", self.hole_card != "any", "goal", has_hole, hole),
            ("wrap", self.wrap, "goal", has_hole, hole),
            ("goal", self.goal == "suits", "build", self.build in ("suit", "any"),
             'build = "suit" or "any"'),
        ]  # fmt: skip
        for key, used, other, allowed, wanted in needs:
            if used and not allowed:
                value = getattr(self, key)
                shown = f'"{value}"' if isinstance(value, str) else str(value).lower()
                yield f"{key} {other}", f"{key} = {shown} needs {wanted}. Change one of the two."

    def _miscounts(self) -> Iterator[Problem]:
        sizes, aside, total = self.pile_sizes(), self.set_aside(), self.card_count()
        keys = "piles stock reserve filled_cells decks ranks"
        if sum(aside.values()) >= total or min(sizes) < 0:
            yield keys, f"The {total} cards leave none for the piles, or a size is below 0."
        if sum(sizes) + sum(aside.values()) != total:
            parts = "".join(f" + {count} in the {name}" for name, count in aside.items() if count)
            yield keys, (
                f"The deal takes {sum(sizes)} cards in the piles{parts}, but there are {total}. "
                "Change piles, stock, reserve or decks so that they agree."
            )  # fmt: skip
        down = self.face_down_sizes()
        if len(down) != len(sizes) or not all(
            0 <= hidden < max(size, 1) for hidden, size in zip(down, sizes, strict=True)
        ):
            yield "face_down piles", (
                "face_down must be true, false, or a number for each pile that leaves its top "
                "card face up."
            )  # fmt: skip
