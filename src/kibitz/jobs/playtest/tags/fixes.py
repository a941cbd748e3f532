"""A first guess at the number to change in a card that is out of line."""

import math
import statistics
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from kibitz.game.findings import Edit
from kibitz.jobs.playtest.tags.costs import Tables
from kibitz.jobs.playtest.tags.effects import Effect, Effects

_FEWEST_PEERS, _STANDS_OUT = 3, 1.2

Cells = Mapping[str, float | str]


class _Change(NamedTuple):
    column: str
    before: float
    after: float
    why: str = ""

    def __str__(self) -> str:
        why = self.why and f" ({self.why})"
        return f"{self.column} {self.after:g} in place of {self.before:g}{why}"

    def edit(self, row: str, files: Mapping[str, str]) -> Edit:
        name = f"{row}.{self.column}"
        before, after = (int(v) if v == int(v) else v for v in (self.before, self.after))
        return Edit(name, before, after, files.get(name))


def advice_on(
    effect: Effect, study: Effects, tables: Tables, files: Mapping[str, str]
) -> tuple[str, tuple[Edit, ...]]:
    """What to do next, such as "Try cost 4 in place of 3. Then playtest again.", and the edits."""
    sign, changes = 1 if effect.verdict == "overpowered" else -1, list[_Change]()
    if own := _cells(effect, tables):
        others = (each for each in study.tags if each.group == effect.group and each != effect)
        peers = [cells for each in others if (cells := _cells(each, tables))]
        odd = sorted(_odd_numbers(own, peers, effect.cost_column, sign))
        changes += [change for _, change in odd[-1:]]
    if isinstance(cost := effect.cost, float) and cost + sign >= 0:
        step = sign * max(1, round(cost / 5))
        changes.append(_Change(str(effect.cost_column), cost, cost + step))
    if not changes:
        return f"{'Weaken' if sign > 0 else 'Strengthen'} it, and playtest again.", ()
    edits = tuple(change.edit(str(effect.row), files) for change in changes)
    places = [*dict.fromkeys(edit.file for edit in edits if edit.file)]
    where = f", in {' and '.join(places)}" * bool(places)
    return f"Try {', or '.join(map(str, changes))}{where}. Then playtest again.", edits


def _cells(effect: Effect, tables: Tables) -> Cells:
    path = effect.row or ""
    rows = (
        own.get(path[len(name) + 1 :])
        for name, own in tables.items()
        if path.startswith(f"{name}.")
    )
    return next(filter(None, rows), {})


def _odd_numbers(
    own: Cells, peers: list[Cells], cost: str | None, sign: int
) -> Iterator[tuple[float, _Change]]:
    """Numbers that could explain it: how far each stands out, and a change to it.

    More is taken as better.
    """
    price = own.get(cost or "")

    def distance(peer: Cells) -> float:
        other = peer.get(cost or "")
        is_known = isinstance(price, float) and isinstance(other, float)
        return abs(float(price or 0) - float(other or 0)) if is_known else other != price

    for column, value in own.items():
        if column == cost or not isinstance(value, float) or value <= 0:
            continue
        alike = sorted((each for each in peers if each.get(column)), key=distance)
        if not alike and value > 1 and len(peers) >= _FEWEST_PEERS:
            half = value // 2 if value.is_integer() else value / 2
            yield _STANDS_OUT, _Change(column, value, half, "no other has any")
        elif len(alike) >= _FEWEST_PEERS:
            near = [each for each in alike if distance(each) <= distance(alike[_FEWEST_PEERS - 1])]
            numbers = [each[column] for each in near]
            usual = statistics.median_low([n for n in numbers if isinstance(n, float)] or [0.0])
            if usual > 0 and (ratio := (value / usual) ** sign) >= _STANDS_OUT:
                between = round(math.sqrt(value * usual), 0 if value.is_integer() else 2)
                new = usual if between == value else between
                yield ratio, _Change(column, value, new, f"others like it have {usual:g}")
