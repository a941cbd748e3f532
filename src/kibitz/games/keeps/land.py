"""The map of Keeps. A set of cells is the bits of an integer, row by row.

Every row has a spare bit at its end, so that no step can lead from one row into the next.
"""

import kibitz

COLUMNS, ROWS, STRIDE = 7, 5, 8
ALL_CELLS = sum(((1 << COLUMNS) - 1) << row * STRIDE for row in range(ROWS))
KEEPS = (2 * STRIDE, 2 * STRIDE + COLUMNS - 1)
FAR = 20
"""The distance to a cell that cannot be reached."""


def lowest(cells: int) -> int:
    return (cells & -cells).bit_length() - 1


def name_of(cell: int) -> str:
    return f"{'abcdefg'[cell % STRIDE]}{cell // STRIDE + 1}"


def opposite(cell: int) -> int:
    """The same cell as the other side sees the map."""
    return (ROWS - 1) * STRIDE + COLUMNS - 1 - cell


def around(cells: int) -> int:
    """The cells and their neighbours."""
    return (cells | cells << 1 | cells >> 1 | cells << STRIDE | cells >> STRIDE) & ALL_CELLS


def distance(start: int, goal: int, passable: int) -> int:
    """The fewest steps from any of the start to the side of any of the goal."""
    steps = 0
    while not around(start) & goal:
        wider = around(start) & passable | start
        if wider == start:
            return FAR
        start, steps = wider, steps + 1
    return steps


def any_of(cells: int, rng: kibitz.Rng) -> int:
    """One of the cells, as a set."""
    for _ in range(rng.randrange(cells.bit_count())):
        cells &= cells - 1
    return cells & -cells


def scatter(count: int, cells: int, rng: kibitz.Rng) -> int:
    """So many of the cells."""
    chosen = 0
    for _ in range(count):
        chosen |= any_of(cells & ~chosen, rng)
    return chosen
