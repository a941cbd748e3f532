"""The grid of Gridiron. A set of cells is the bits of an integer, column by column from the bottom.

Every column has spare bits on top, so that no line can run from one column into the next.
"""

import kibitz

SIZE, STRIDE = 6, 8
UP, RIGHT = 1, STRIDE
ALL_CELLS = sum(((1 << SIZE) - 1) << column * STRIDE for column in range(SIZE))


def lowest(cells: int) -> int:
    return (cells & -cells).bit_length() - 1


def name_of(cell: int) -> str:
    return f"{'abcdef'[cell // STRIDE]}{cell % STRIDE + 1}"


def in_lines(cells: int) -> int:
    """Those of the cells that lie in a line of three or more."""
    upward = cells & cells >> UP & cells >> 2 * UP
    across = cells & cells >> RIGHT & cells >> 2 * RIGHT
    return upward | upward << UP | upward << 2 * UP | across | across << RIGHT | across << 2 * RIGHT


def exchanged(cells: int, pair: int) -> int:
    """The set after the two cells of a pair have changed places."""
    return cells ^ pair if (cells & pair).bit_count() == 1 else cells


def around(cells: int) -> int:
    """The cells and their neighbours."""
    return (cells | cells << UP | cells >> UP | cells << RIGHT | cells >> RIGHT) & ALL_CELLS


def reach(start: int, floor: int) -> int:
    """All of the floor that can be walked to from the start."""
    while around(start) & floor != start:
        start = around(start) & floor
    return start


def next_step(cell: int, goal: int, floor: int) -> int:
    """A neighbour that is one step nearer to the goal, round the gaps. So no walk can cycle."""
    nearer = 1 << goal
    while not around(1 << cell) & nearer:
        nearer = around(nearer) & floor
    return lowest(around(1 << cell) & nearer)


def walk(cell: int, goal: int, floor: int) -> int:
    """The cells of a shortest walk, with both its ends."""
    cells = 1 << cell
    while cell != goal:
        cell = next_step(cell, goal, floor)
        cells |= 1 << cell
    return cells


def floor_with_gaps(gaps: int, rng: kibitz.Rng) -> int:
    """The cells that are left by so many random gaps, none of which cuts a cell off."""
    floor = ALL_CELLS
    while (ALL_CELLS ^ floor).bit_count() < gaps:
        fewer = floor & ~(1 << rng.randrange(SIZE) * STRIDE + rng.randrange(SIZE))
        if reach(fewer & -fewer, fewer) == fewer:
            floor = fewer
    return floor
