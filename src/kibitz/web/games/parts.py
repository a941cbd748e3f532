"""A drawing's parts as the data that `static/drawing.js` draws."""

from numbers import Real
from typing import Any, get_args

from kibitz.game.drawing import Card, Colour, Counter, Grid, Pile, Row, Spread

Data = dict[str, Any]


def row_data(row: Row) -> Data:
    """A mistake in it raises, with words for the game's author."""
    if not isinstance(row, Row):
        raise TypeError(f"it must give a list of kibitz.Row, not {type(row).__name__}")
    return {"title": str(row.title), "parts": [*map(_part, row.parts)]}


def _part(part: object) -> Data:
    match part:
        case Counter():
            data = {"kind": "counter", "label": str(part.label), "value": str(part.value)}
            if not (part.most and isinstance(part.value, Real)):
                return data
            share = min(1, max(0, float(part.value) / float(part.most)))
            return data | {"most": f"{part.most:g}", "share": share}
        case Pile():
            _require_among("spread", part.spread, Spread)
            cards = [*map(_card, part.cards)]
            named = {"label": str(part.label), "spread": part.spread, "move": str(part.move)}
            return {"kind": "pile", "cards": cards} | named
        case Grid():
            return {
                "kind": "grid",
                "cells": [[None if c is None else _card(c) for c in row] for row in part.cells],
                "columns": [*map(str, part.columns)],
                "rows": [*map(str, part.rows)],
                "round": bool(part.round),
            }
        case Card():
            return _part(Pile("", [part]))
    raise TypeError(f"a Row holds Card, Pile, Grid and Counter, not {type(part).__name__}")


def _card(card: object) -> Data:
    if not isinstance(card, Card):
        return {"text": str(card)}
    if card.face_down:
        return {"down": True}
    if card.colour is not None:
        _require_among("colour", card.colour, Colour)
    fields = {"text": card.text, "note": card.note, "colour": card.colour or "", "move": card.move}
    return {name: str(value) for name, value in fields.items() if str(value)}


def _require_among(name: str, value: object, choices: Any) -> None:
    if value not in get_args(choices):
        raise ValueError(f"{name} is one of {', '.join(get_args(choices))}, not {value!r}")
