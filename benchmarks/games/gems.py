"""Gems: a match-3 with a move limit.

Swap two neighbours so that three or more of a colour line up. They vanish, the rest fall, and
random gems drop in. A line of five takes its whole colour with it, and a line of four its whole row
or column. A level asks for so many gems of some colours, and for all its frost, which thaws where a
gem vanishes. A board with no swap is dealt again.

Levels are in gems_levels.jsonl: kibitz playtest gems.py --deals gems_levels.jsonl
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import kibitz

COLOURS = ("ruby", "jade", "topaz", "opal", "amber", "onyx")
SIZE = 7
CELLS = range(SIZE * SIZE)
ROWS = [CELLS[row * SIZE : (row + 1) * SIZE] for row in range(SIZE)]
COLUMNS = [CELLS[column::SIZE] for column in range(SIZE)]
TRIPLES = [tuple(line[at : at + 3]) for line in ROWS + COLUMNS for at in range(SIZE - 2)]


def partners(cell: int, source: int) -> list[tuple[int, ...]]:
    """The pairs that would line up with a gem that moves to `cell` from `source`."""
    return [
        tuple(c for c in three if c != cell)
        for three in TRIPLES
        if cell in three and source not in three
    ]


NEIGHBOURS = [(line[at], line[at + 1]) for line in ROWS + COLUMNS for at in range(SIZE - 1)]
CHECKS = [
    (
        pair,
        [(source, x, y) for cell, source in (pair, pair[::-1]) for x, y in partners(cell, source)],
    )
    for pair in NEIGHBOURS
]

Swap = tuple[int, int]
Level = dict[str, Any]


@dataclass
class Board:
    level: int
    colours: int
    gems: list[int]
    frost: set[int]
    wanted: list[int]  # by colour
    moves: int
    total: int  # gems and frost asked for at the start

    def left(self) -> int:
        return sum(self.wanted) + len(self.frost)


def swaps(gems: list[int]) -> list[Swap]:
    found = []
    for pair, checks in CHECKS:
        for source, x, y in checks:
            if gems[source] == gems[x] == gems[y]:
                found.append(pair)
                break
    return found


def matched(gems: list[int]) -> set[int]:
    """The cells that vanish now."""
    cells: set[int] = set()
    for line in ROWS + COLUMNS:
        start = 0
        for end in range(1, SIZE + 1):
            if end < SIZE and gems[line[end]] == gems[line[start]]:
                continue
            if end - start >= 5:
                cells.update(cell for cell in CELLS if gems[cell] == gems[line[start]])
            elif end - start >= 3:
                cells.update(line if end - start == 4 else line[start:end])
            start = end
    return cells


def fresh(colours: int, rng: kibitz.Rng) -> list[int]:
    """A board with no line on it and at least one swap."""
    while True:
        gems: list[int] = []
        for cell in CELLS:
            barred = set()
            if cell % SIZE >= 2 and gems[cell - 1] == gems[cell - 2]:
                barred.add(gems[cell - 1])
            if cell >= 2 * SIZE and gems[cell - SIZE] == gems[cell - 2 * SIZE]:
                barred.add(gems[cell - SIZE])
            gems.append(rng.choice([colour for colour in range(colours) if colour not in barred]))
        if swaps(gems):
            return gems


@dataclass(frozen=True)
class Gems(kibitz.Game[Board, Swap]):
    extra_moves: int = 0  # added to every level's limit
    players = 1
    hidden = False

    def deal(self, rng: kibitz.Rng) -> Level:
        """A practice level."""
        return {
            "level": 0,
            "colours": 5,
            "moves": 12,
            "collect": {rng.choice(COLOURS[:5]): 25},
            "frost": [],
        }

    def start(self, deal: Level, rng: kibitz.Rng) -> Board:
        wanted = [deal["collect"].get(colour, 0) for colour in COLOURS]
        frost = {row * SIZE + column for row, column in deal["frost"]}
        gems, moves = fresh(deal["colours"], rng), deal["moves"] + self.extra_moves
        return Board(
            deal["level"], deal["colours"], gems, frost, wanted, moves, sum(wanted) + len(frost)
        )

    def actions(self, state: Board, player: int) -> list[Swap]:
        return swaps(state.gems)

    def apply(self, state: Board, player: int, action: Swap, rng: kibitz.Rng) -> Board:
        gems, (a, b) = state.gems, action
        gems[a], gems[b] = gems[b], gems[a]
        state.moves -= 1
        while cells := matched(gems):
            state.frost -= cells
            for cell in cells:
                state.wanted[gems[cell]] = max(0, state.wanted[gems[cell]] - 1)
            for column in COLUMNS:
                kept = [gems[cell] for cell in column if cell not in cells]
                dropped = [rng.randrange(state.colours) for _ in range(SIZE - len(kept))]
                gems[column.start :: SIZE] = dropped + kept
        if not swaps(gems):
            state.gems = fresh(state.colours, rng)
        return state

    def outcome(self, state: Board) -> list[float] | None:
        if not state.left():
            return [1.0]
        return [0.0] if state.moves <= 0 else None

    def copy(self, state: Board) -> Board:
        s = state
        return Board(s.level, s.colours, s.gems[:], set(s.frost), s.wanted[:], s.moves, s.total)

    def progress(self, state: Board) -> float:
        return 1 - state.left() / state.total

    def describe(self, state: Board, player: int, action: Swap) -> str:
        return "swap " + " ".join(f"{'abcdefg'[cell % SIZE]}{cell // SIZE + 1}" for cell in action)

    def show(self, state: Board, player: int) -> str:
        letters = [
            "RJTOAX"[gem].lower() if cell in state.frost else "RJTOAX"[gem]
            for cell, gem in enumerate(state.gems)
        ]
        wanted = [
            f"{count} {colour}"
            for colour, count in zip(COLOURS, state.wanted, strict=False)
            if count
        ]
        lines = [" ".join(letters[cell] for cell in row) for row in ROWS]
        return "\n".join(
            [*lines, ", ".join([f"{state.moves} moves", f"{len(state.frost)} frost", *wanted])]
        )

    def metrics(self, state: Board) -> dict[str, float]:
        return {"moves left": state.moves, "still wanted": state.left()}
