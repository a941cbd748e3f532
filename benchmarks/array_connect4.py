"""Connect Four on a plain array, as a first-time user might write it: no bit tricks."""

from collections.abc import Iterator
from dataclasses import dataclass

import kibitz


@dataclass
class Grid:
    cells: list[list[int]] = kibitz.array(7, 6, fill=-1)
    heights: list[int] = kibitz.array(7)
    moves: int = 0
    winner: int = -1


def run_length(grid: Grid, column: int, row: int, across: int, up: int) -> int:
    owner, length = grid.cells[column][row], 0
    for step in range(1, 4):
        x, y = column + step * across, row + step * up
        if not (0 <= x < 7 and 0 <= y < 6) or grid.cells[x][y] != owner:
            break
        length += 1
    return length


@dataclass(frozen=True)
class ArrayConnectFour(kibitz.FlatGame[Grid]):
    def actions(self, state: Grid, player: int) -> Iterator[int]:
        if player == state.moves % 2:
            for column in range(7):
                if state.heights[column] < 6:
                    yield column

    def apply(self, state: Grid, player: int, action: int, rng: kibitz.Rng) -> Grid:
        row = state.heights[action]
        state.cells[action][row] = player
        state.heights[action] += 1
        state.moves += 1
        for across, up in ((1, 0), (0, 1), (1, 1), (1, -1)):
            ahead = run_length(state, action, row, across, up)
            if ahead + run_length(state, action, row, -across, -up) >= 3:
                state.winner = player
        return state

    def outcome(self, state: Grid) -> tuple[float, float] | None:
        if state.winner >= 0:
            return float(state.winner == 0), float(state.winner == 1)
        return (0.5, 0.5) if state.moves == 42 else None
