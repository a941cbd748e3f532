"""In a worker: a state as the data that `static/drawing.js` draws."""

import json
from collections.abc import Iterator
from itertools import islice
from typing import Any, get_args

from kibitz.arena.seats import view_of
from kibitz.bridge.loop_game import Moment
from kibitz.rules.drawing import Card, Colour, Counter, Grid, Pile, Row
from kibitz.rules.game import Game, defines
from kibitz.rules.rng import Rng
from kibitz.rules.snapshots import brief, differences, snapshot
from kibitz.rules.tracebacks import explain

MOST_FRAMES = 1000
"""Of a longer game, only the last so many states are drawn."""

_REDEALS, _MOST_CHANGES, _MOST_ROWS, _MOST_ITEMS, _SHORT = 8, 40, 40, 200, 24
_SECRET = Card(face_down=True)

Data = dict[str, Any]


def scene(game: Game[Any, Any], state: Any) -> Data:
    """The distinct `pictures` of a state, and in `seen` which is everyone's and each seat's."""
    every = [picture(game, state, player) for player in (None, *range(game.players))]
    distinct = [each for index, each in enumerate(every) if every.index(each) == index]
    seen = [distinct.index(each) for each in every]
    return {"pictures": distinct, "seen": seen, "state": _fields(state)}


def scene_text(game: Game[Any, Any], state: Any, steps_left: int) -> str:
    """A viewer for `follow`."""
    return json.dumps(scene(game, state)) if steps_left < MOST_FRAMES else ""


def note_changes(frames: list[Data]) -> list[Data]:
    """The frames, each with how its state differs from the last in place of the state itself."""
    noted, before = [], None
    for frame in map(dict, frames):
        after = frame.pop("state", before)
        found = differences(after if _is_simple(before) else before, after, "state")
        changes = [
            [path, brief(old), brief(new)] for path, old, new in islice(found, _MOST_CHANGES)
        ]
        noted.append(frame | {"changes": changes})
        before = after
    return noted


def picture(game: Game[Any, Any], state: Any, player: int | None) -> Data:
    """What a seat sees, or with None all that there is. A broken method gives a `problem`."""
    problem = {}
    if defines(game, "depict"):
        try:
            return {"rows": [*map(_row, game.depict(game.copy(state), player))]}
        except Exception as error:
            problem = {"problem": f"depict() failed, so this is the plain view. {explain(error)}"}
    try:
        return _plain_picture(game, state, player) | problem
    except Exception as error:
        return {"rows": [], "problem": f"This state cannot be shown. {explain(error)}"}


def _plain_picture(game: Game[Any, Any], state: Any, player: int | None) -> Data:
    is_loop = isinstance(state, Moment)
    secrets = defines(game, "redeal") or (is_loop and game.hidden is not False)
    if player is not None and (defines(game, "show") or (is_loop and secrets)):
        return {"rows": [], "text": str(game.show(state, player))}
    if player is not None and secrets:
        views = [view_of(game, state, player, Rng(seed)) for seed in range(_REDEALS)]
        data = _agreed([*map(snapshot, views)])
    else:
        data = _fields(state)
    if _is_simple(data) and not (player is not None and secrets):  # there is nothing to draw
        return {"rows": [], "text": _every_text(game, state)}
    rows = [*map(_row, islice(_rows_of("", _by_seat(data, game.players)), _MOST_ROWS))]
    told = (is_loop or defines(game, "show")) and not secrets
    return {"rows": rows} | ({"text": str(game.show(state, 0))} if told else {})


def _fields(state: Any) -> Any:
    """A state's snapshot. A loop's state is only its history, so it is that of its own objects."""
    if not isinstance(state, Moment):
        return snapshot(state)
    try:
        return snapshot(state.live)
    except Exception:  # they were never meant to be copied
        return None


def _every_text(game: Game[Any, Any], state: Any) -> str:
    texts = [str(game.show(state, seat)) for seat in range(game.players)]
    headed = (f"Seat {seat} sees:\n{text}" for seat, text in enumerate(texts))
    return "\n\n".join(headed) if len(set(texts)) > 1 else texts[0]


def _agreed(versions: list[Any]) -> Any:
    """What all these snapshots share. The rest was drawn afresh, so it is a secret."""
    first = versions[0]
    if all(each == first for each in versions):
        return first
    if all(isinstance(each, list) and len(each) == len(first) for each in versions):
        return [_agreed([*items]) for items in zip(*versions, strict=True)]
    if all(isinstance(each, dict) and each.keys() == first.keys() for each in versions):
        return {key: _agreed([each[key] for each in versions]) for key in first}
    return _SECRET


# Any state, as parts


def _members(title: str, data: Any) -> dict[str, Any]:
    if isinstance(data, list):
        return {f"{title} {index}".strip(): item for index, item in enumerate(data[:_MOST_ITEMS])}
    named = islice(((key, item) for key, item in data.items() if key != ".__class__"), _MOST_ITEMS)
    return {key[1:] if key[0] == "." else key[1:-1].strip('"'): item for key, item in named}


def _by_seat(data: Any, players: int) -> Any:
    """The state, with each field that holds a number a seat split into one field a seat."""
    if not isinstance(data, dict) or players == 1:
        return data
    fields: Data = {}
    for name, item in _members("", data).items():
        numbers = isinstance(item, list) and all(
            n is _SECRET or type(n) in (int, float) for n in item
        )
        if numbers and len(item) == players:
            fields |= {f".{name}[{seat}]": number for seat, number in enumerate(item)}
        else:
            fields[f".{name}"] = item
    return fields


def _is_simple(data: Any) -> bool:
    return not isinstance(data, list | dict)


def _is_small(data: Any) -> bool:
    """Whether it fits on a card."""
    if _is_simple(data):
        return True
    items = _members("", data).values()
    return isinstance(data, dict) and len(items) <= 8 and all(map(_is_simple, items))


def _as_card(data: Any) -> Card:
    if isinstance(data, dict):
        members = _members("", data)
        if _SECRET in members.values():
            return _SECRET
        name = next((key for key, item in members.items() if isinstance(item, str)), None)
        lines = [f"{key} {item}" for key, item in members.items() if key != name]
        return Card(members[name] if name else data.get(".__class__", ""), note="\n".join(lines))
    return data if isinstance(data, Card) else Card("" if data is None else data)


def _is_board(data: list[Any]) -> bool:
    if len(data) < 3 or not all(isinstance(row, list) and len(row) == len(data[0]) for row in data):
        return False
    cells = [cell for row in data for cell in row]
    return len(data[0]) > 2 and all(c is None or (_is_simple(c) and len(str(c)) < 4) for c in cells)


def _rows_of(title: str, data: Any) -> Iterator[Row]:
    """A row of a value's simple members, and then the rows of its others."""
    parts: list[Card | Pile | Grid | Counter] = []
    inner: list[Row] = []
    for name, item in (
        {"state": data} if not isinstance(data, dict) else _members("", data)
    ).items():
        path = f"{title} {name}".strip()
        if _is_simple(item):
            parts.append(
                Counter(name, "?" if item is _SECRET else "none" if item is None else item)
            )
        elif isinstance(item, list) and _is_board(item):
            inner.append(Row(path, [Grid([[*map(_as_card, row)] for row in item])]))
        elif isinstance(item, list) and all(map(_is_small, item)):
            spread: Any = "stack" if len(item) > _SHORT and _SECRET in item else "right"
            parts.append(Pile(name, [*map(_as_card, item[:_MOST_ITEMS])], spread=spread))
        elif isinstance(item, list):
            inner += _rows_of(title, {f".{key}": v for key, v in _members(name, item).items()})
        else:
            inner += _rows_of(path, item)
    yield from [Row(title, parts)] if parts else []
    yield from inner


# Parts, as data


def _row(row: Row) -> Data:
    if not isinstance(row, Row):
        raise TypeError(f"it must give a list of kibitz.Row, not {type(row).__name__}")
    return {"title": str(row.title), "parts": [*map(_part, row.parts)]}


def _part(part: object) -> Data:
    match part:
        case Counter():
            data = {"kind": "counter", "label": str(part.label), "value": str(part.value)}
            if part.most and isinstance(part.value, int | float):
                return data | {
                    "most": f"{part.most:g}",
                    "share": min(1, max(0, part.value / part.most)),
                }
            return data
        case Pile():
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
    if card.colour not in (None, *get_args(Colour)):
        raise ValueError(f"the colours are {', '.join(get_args(Colour))}, not {card.colour!r}")
    fields = {"text": card.text, "note": card.note, "colour": card.colour or "", "move": card.move}
    return {name: str(value) for name, value in fields.items() if str(value)}
