"""Crates: push every crate onto a bay. The porter cannot pull, or push two at once.

The first four methods are the whole game. The rest show what a game can tell the solver.
"""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import kibitz

Spot = tuple[int, int]
Push = tuple[Spot, str]

FLOOR = " -_@+$*."
STEPS = {"up": (-1, 0), "down": (1, 0), "left": (0, -1), "right": (0, 1)}
BACK = {"up": "down", "down": "up", "left": "right", "right": "left"}


def read_levels(path: Path) -> list[list[str]]:
    lines = [line for line in path.read_text("utf-8").splitlines() if not line.startswith(";")]
    blocks = "\n".join(lines).split("\n\n")
    return [block.strip("\n").split("\n") for block in blocks if block.strip()]


LEVELS = read_levels(Path(__file__).with_name("levels.txt"))


@dataclass(frozen=True)
class Yard:
    floor: frozenset[Spot]
    bays: frozenset[Spot]
    crates: frozenset[Spot]
    porter: Spot


def beside(spot: Spot, direction: str) -> Spot:
    down, across = STEPS[direction]
    return spot[0] + down, spot[1] + across


def walks(yard: Yard) -> dict[Spot, list[str]]:
    """The shortest walk to each spot that the porter can reach without pushing."""
    found: dict[Spot, list[str]] = {yard.porter: []}
    waiting = deque(found)
    while waiting:
        spot = waiting.popleft()
        for direction in STEPS:
            ahead = beside(spot, direction)
            if ahead in yard.floor and ahead not in yard.crates and ahead not in found:
                found[ahead] = [*found[spot], direction]
                waiting.append(ahead)
    return found


def every_spot(yard: Yard) -> list[list[Spot]]:
    """The floor and the walls around it, row by row."""
    rows, columns = (range(max(spot[axis] for spot in yard.floor) + 2) for axis in (0, 1))
    return [[(row, column) for column in columns] for row in rows]


def is_corner(yard: Yard, spot: Spot) -> bool:
    walled = {direction for direction in STEPS if beside(spot, direction) not in yard.floor}
    return bool(walled & {"up", "down"}) and bool(walled & {"left", "right"})


@dataclass(frozen=True)
class Crates(kibitz.Game[Yard, str]):
    players = 1
    hidden = False

    def start(self, deal: Any, rng: kibitz.Rng) -> Yard:
        rows = deal if isinstance(deal, list) else [None]
        if not all(isinstance(row, str) and set(row) <= set("#" + FLOOR) for row in rows):
            raise kibitz.InputError(f"A level is a list of rows, made of the marks '#{FLOOR}'.")

        def spots(marks: str) -> frozenset[Spot]:
            cells = ((r, c, mark) for r, row in enumerate(deal) for c, mark in enumerate(row))
            return frozenset((r, c) for r, c, mark in cells if mark in marks)

        porters, crates, bays = spots("@+"), spots("$*"), spots(".+*")
        if len(porters) != 1 or len(crates) != len(bays):
            raise kibitz.InputError("A level needs one porter, and as many crates as bays.")
        return Yard(spots(FLOOR), bays, crates, min(porters))

    def actions(self, state: Yard, player: int) -> Iterator[str]:
        for direction in STEPS:
            ahead = beside(state.porter, direction)
            filled = beside(ahead, direction) if ahead in state.crates else ahead
            if filled in state.floor and filled not in state.crates:
                yield direction

    def apply(self, state: Yard, player: int, action: str, rng: kibitz.Rng) -> Yard:
        ahead = beside(state.porter, action)
        pushed = {ahead, beside(ahead, action)} if ahead in state.crates else set()
        return replace(state, porter=ahead, crates=state.crates ^ pushed)

    def outcome(self, state: Yard) -> list[float] | None:
        if state.crates == state.bays:
            return [1.0]
        return [0.0] if any(is_corner(state, spot) for spot in state.crates - state.bays) else None

    def deal(self, rng: kibitz.Rng) -> list[str]:
        return rng.choice(LEVELS)

    def stalled(self, state: Yard) -> list[float]:
        return [0.0]

    def copy(self, state: Yard) -> Yard:
        return state  # it never changes

    def key(self, state: Yard) -> Yard:
        return state

    def solver_moves(self, state: Yard) -> Iterator[Push]:
        """Walking changes nothing that lasts, so a walk and the push at its end are one move."""
        reach = walks(state)
        for crate in sorted(state.crates):
            for direction in STEPS:
                ahead = beside(crate, direction)
                behind = beside(crate, BACK[direction])
                if behind in reach and ahead in state.floor and ahead not in state.crates:
                    yield behind, direction

    def solver_steps(self, state: Yard, move: Push) -> list[str]:
        behind, direction = move
        return [*walks(state)[behind], direction]

    def solver_distance(self, state: Yard) -> int:
        return sum(
            min(abs(row - bay[0]) + abs(column - bay[1]) for bay in state.bays) + 2
            for row, column in state.crates - state.bays
        )

    def solver_shortcuts(self, state: Yard) -> Iterator[tuple[str, bool]]:
        if len(state.crates) > 1 and len(state.crates - state.bays) == 1:
            yield "one crate to go", True

    def show(self, state: Yard, player: int) -> str:
        def mark(spot: Spot) -> str:
            marks = "@+" if spot == state.porter else "$*" if spot in state.crates else " ."
            return marks[spot in state.bays] if spot in state.floor else "#"

        return "\n".join("".join(map(mark, row)) for row in every_spot(state))

    def depict(self, state: Yard, player: int | None) -> list[kibitz.Row]:
        moves = {beside(state.porter, direction): direction for direction in STEPS}

        def cell(spot: Spot) -> kibitz.Card:
            on_bay, move = spot in state.bays, moves.get(spot, "")
            if spot not in state.floor:
                return kibitz.Card(colour="black")
            if spot == state.porter:
                return kibitz.Card("☺", colour="blue", note="bay" if on_bay else "")
            if spot in state.crates:
                return kibitz.Card("▣", colour="green" if on_bay else "orange", move=move)
            return kibitz.Card("◎" if on_bay else "", move=move)

        yard = kibitz.Grid([[*map(cell, row)] for row in every_spot(state)])
        done = kibitz.Counter(
            "Crates on bays", len(state.crates & state.bays), most=len(state.bays)
        )
        return [kibitz.Row("", [yard, done])]
