"""Lots as runs store them: one row each, with the score that followed."""

import zlib
from collections.abc import Sequence
from typing import Any

import numpy as np

from kibitz.simulate.lots.drawing import Lot
from kibitz.simulate.totals import LotRows

Array = np.ndarray[Any, Any]

_OWN = [("side", "u1"), ("way", "u1"), ("said", "u1"), ("take", "<f4"), ("never", "<f4")]
_OWN += [("at", "<i4"), ("forecast", "<f2"), ("held_at", "<i4"), ("uses", "<u4")]
_OWN += [("lifted", "<u4"), ("chances", "<f4")]
ROW = np.dtype([("game", "<i8"), ("score", "<f4"), ("length", "<i4"), ("tag", "<u4"), *_OWN])
"""A game that did not finish has a score of NaN."""


def pack(games: Sequence[tuple[int, Sequence[float], int, Sequence[Lot]]]) -> LotRows:
    """Each game is its number, each side's score, its length and its lots."""
    tags: dict[str, int] = {}
    rows = [
        (number, scores[lot.side], length, tags.setdefault(lot.tag, len(tags)), *_cells(lot))
        for number, scores, length, lots in games
        for lot in lots
    ]
    table = np.array(rows, ROW)
    return LotRows([*tags], zlib.compress(b"".join(table[n].tobytes() for n in ROW.names or ())))


def unpack(rounds: Sequence[Sequence[LotRows]]) -> tuple[list[str], Array]:
    """The tags, and all the rounds' rows in order. Games are numbered afresh, and so are tags."""
    tags = sorted({tag for parts in rounds for part in parts for tag in part.tags})
    tables = [np.zeros(0, ROW)]
    for number, parts in enumerate(rounds):
        for part in parts:
            data, start = zlib.decompress(part.packed), 0
            table = np.zeros(len(data) // ROW.itemsize, ROW)
            for name in ROW.names or ():
                table[name] = np.frombuffer(data, ROW[name], len(table), start)
                start += table[name].nbytes
            table["tag"] = np.searchsorted(tags, part.tags)[table["tag"]]
            table["game"] += number << 48
            tables.append(table)
    rows = np.concatenate(tables)
    rows["game"] = np.unique(rows["game"], return_inverse=True)[1]
    return tags, rows[np.lexsort((rows["at"], rows["game"]))]


def _cells(lot: Lot) -> list[Any]:
    return [getattr(lot, name) for name, _ in _OWN]
