"""Connect Four, as a flat game. Columns are described as 1 to 7.

Each player's discs are the bits of one integer, column by column from the bottom. Every column
has a spare bit on top, so that no line can run from one column into the next.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import kibitz

COLUMNS, ROWS = 7, 6
STRIDE = ROWS + 1
DIRECTIONS = (1, STRIDE, STRIDE - 1, STRIDE + 1)  # up, across, and the two diagonals
NOBODY = -1

BOTTOM_ROW = sum(1 << column * STRIDE for column in range(COLUMNS))
WHOLE_BOARD = BOTTOM_ROW * ((1 << ROWS) - 1)
ODD_ROWS = BOTTOM_ROW * 0b010101  # the first, third and fifth
CENTRE = ((1 << ROWS) - 1) << COLUMNS // 2 * STRIDE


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


def completions(discs: int) -> int:
    """The cells at which one more disc would make four."""
    cells = 0
    for step in DIRECTIONS:
        before, after = (discs << step) & (discs << 2 * step), (discs >> step) & (discs >> 2 * step)
        cells |= before & (discs << 3 * step | discs >> step)
        cells |= after & (discs >> 3 * step | discs << step)
    return cells & WHOLE_BOARD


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

    def features(self, state: Board, player: int) -> dict[str, float]:
        """When the board fills up, the first player gets the odd rows and the second the even."""
        own = state.discs[player]
        threats = completions(own) & ~(own | state.discs[1 - player])
        own_rows = ODD_ROWS << player
        return {
            "centre": (own & CENTRE).bit_count()
            + (own & (CENTRE << STRIDE | CENTRE >> STRIDE)).bit_count() / 2,
            "threats": threats.bit_count(),
            "lasting threats": (threats & own_rows & ~BOTTOM_ROW).bit_count(),
        }

    def progress(self, state: Board) -> float:
        return state.moves / (COLUMNS * ROWS)

    def key(self, state: Board) -> tuple[int, int]:
        return state.discs[0], state.discs[1]

    def personalities(self) -> dict[str, Path]:
        return {"cpu": Path(__file__).with_name("cpu.toml")}

    def show(self, state: Board, player: int) -> str:
        def mark(cell: int) -> str:
            return "X" if state.discs[0] & cell else "O" if state.discs[1] & cell else "."

        rows = [[mark(bit(column, row)) for column in range(COLUMNS)] for row in range(ROWS)]
        numbers = [str(column + 1) for column in range(COLUMNS)]
        return "\n".join(" ".join(row) for row in [*reversed(rows), numbers])

    def depict(self, state: Board, player: int | None) -> list[kibitz.Row]:
        def disc(column: int, row: int) -> kibitz.Card:
            red, yellow = (discs & bit(column, row) for discs in state.discs)
            return kibitz.Card(
                colour="red" if red else "yellow" if yellow else None, move=str(column + 1)
            )

        cells = [[disc(column, row) for column in range(COLUMNS)] for row in reversed(range(ROWS))]
        board = kibitz.Grid(cells, columns=range(1, COLUMNS + 1), round=True)
        return [kibitz.Row("Seat 0 is red, and seat 1 is yellow", [board])]

    def describe(self, state: Board, player: int, action: int) -> str:
        return str(action + 1)
