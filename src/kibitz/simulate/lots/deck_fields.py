"""The rule numbers that hold each seat's deck, and the cards that may go into one."""

import contextlib
from collections.abc import Mapping, Sequence
from typing import Any

from kibitz.game.data import Model
from kibitz.game.errors import InputError, suggest
from kibitz.game.settings import rule_numbers
from kibitz.game.slots import label
from kibitz.game.tables import Table
from kibitz.game.wording import counted
from kibitz.simulate.spec import GameSpec, load

Cards = tuple[str, ...]
"""A deck, in the table's order."""


class DeckFields(Model, frozen=True):
    """How a deck is given to the game."""

    fields: list[str]
    """One for each seat."""
    are_text: list[bool]
    sides: list[int]
    cards: list[str]

    @property
    def side_count(self) -> int:
        """1 for a solo or a co-operative game."""
        return max(self.sides) + 1

    def settings(self, side: int, deck: Cards | None, rival: Cards | None) -> dict[str, Any]:
        """The rule numbers that give one side a deck and all others the rival.

        A seat whose deck is None keeps the game's own.
        """
        return {
            field: "+".join(cards) if is_text else [*cards]
            for field, is_text, own in zip(self.fields, self.are_text, self.sides, strict=True)
            if (cards := deck if own == side else rival)
        }


def read_fields(spec: GameSpec, fields: list[str], table: str) -> DeckFields:
    """In a worker. It refuses names that the game lacks."""
    loaded = load(spec)
    game, numbers = loaded.game, rule_numbers(loaded.game)
    holders = [name for name, value in numbers.items() if isinstance(value, str | list)]
    for field in (each for each in fields if each not in holders):
        hint = suggest(field, holders) if holders else "Add one to the game's dataclass."
        raise InputError(
            f"--deck needs a rule number that is text or a list, not '{field}'. {hint}"
        )
    if len({*fields}) != len(fields) or len(fields) != game.players:
        seats = counted(game.players, "seat")
        raise InputError(f"The game has {seats}. Give --deck once for each, with its own field.")
    tables = card_tables(game)
    if not tables.get(table):
        known = [name for name, cards in tables.items() if cards and name not in fields]
        hint = suggest(table, known) if known else "Keep the cards in a field of the game."
        raise InputError(f"The game has no table '{table}' for --from. {hint}")
    loaded.check_deals()
    with loaded.watching():
        return DeckFields(
            fields, [isinstance(numbers[f], str) for f in fields], loaded.sides, tables[table]
        )


def card_tables(game: object) -> dict[str, list[str]]:
    """The names in each of a game's attributes that could be a table of cards."""
    tables = {}
    for name in (each for each in dir(game) if not each.startswith("_")):
        with contextlib.suppress(Exception):  # a property may fail
            tables[name] = _names_in(getattr(game, name))
    return tables


def _names_in(table: Any) -> list[str]:
    if isinstance(table, str) or not isinstance(table, Table | Mapping | Sequence):
        return []
    rows = table.names if isinstance(table, Table) else table
    names = (row["name"] if isinstance(row, Mapping) else getattr(row, "name", row) for row in rows)
    return [*dict.fromkeys(map(label, names))]
