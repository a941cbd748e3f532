"""Connect Four, as a flat game. Columns are described as 1 to 7.

Each player's discs are the bits of one integer, column by column from the bottom. Every column
has a spare bit on top, so that no line can run from one column into the next.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import kibitz

COLUMNS, ROWS = 7, 6
STRIDE = ROWS + 1
DIRECTIONS = (1, STRIDE, STRIDE - 1, STRIDE + 1)  # up, across, and the two diagonals
NOBODY = -1


@dataclass
class Board:
    discs: list[int] = kibitz.array(2)
    heights: list[int] = kibitz.array(COLUMNS)
    moves: int = 0
    winner: int = NOBODY


def bit(column: int, row: int) -> int:
    return 1 << (column * STRIDE + row)


def has_four(discs: int) -> bool:
    for step in DIRECTIONS:
        pairs = discs & (discs >> step)
        if pairs & (pairs >> 2 * step):
            return True
    return False


@dataclass(frozen=True)
class ConnectFour(kibitz.FlatGame[Board]):
    players = 2
    hidden = False

    def actions(self, state: Board, player: int) -> Iterator[int]:
        if player == state.moves % 2:
            for column in range(COLUMNS):
                if state.heights[column] < ROWS:
                    yield column

    def apply(self, state: Board, player: int, action: int, rng: kibitz.Rng) -> Board:
        state.discs[player] |= bit(action, state.heights[action])
        state.heights[action] += 1
        state.moves += 1
        if has_four(state.discs[player]):
            state.winner = player
        return state

    def outcome(self, state: Board) -> tuple[float, float] | None:
        if state.winner != NOBODY:
            return float(state.winner == 0), float(state.winner == 1)
        return (0.5, 0.5) if state.moves == COLUMNS * ROWS else None

    def show(self, state: Board, player: int) -> str:
        def mark(cell: int) -> str:
            return "X" if state.discs[0] & cell else "O" if state.discs[1] & cell else "."

        rows = [[mark(bit(column, row)) for column in range(COLUMNS)] for row in range(ROWS)]
        numbers = [str(column + 1) for column in range(COLUMNS)]
        return "\n".join(" ".join(row) for row in [*reversed(rows), numbers])

    def describe(self, state: Board, player: int, action: int) -> str:
        return str(action + 1)
