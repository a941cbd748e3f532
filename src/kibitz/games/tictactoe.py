"""Tic-tac-toe. Squares are described as 1 to 9, row by row from the top left."""

from dataclasses import dataclass

import kibitz

EMPTY = "."
MARKS = "XO"
LINES = [(0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6)]
LINES_THROUGH = [[line for line in LINES if square in line] for square in range(9)]


@dataclass
class Board:
    squares: list[str]
    turn: int = 0
    winner: int | None = None


@dataclass(frozen=True)
class TicTacToe(kibitz.Game[Board, int]):
    players = 2
    hidden = False

    def setup(self, rng: kibitz.Rng) -> Board:
        return Board([EMPTY] * 9)

    def actions(self, state: Board, player: int) -> list[int]:
        if player != state.turn:
            return []
        return [square for square, mark in enumerate(state.squares) if mark == EMPTY]

    def apply(self, state: Board, player: int, action: int, rng: kibitz.Rng) -> Board:
        squares = state.squares
        squares[action] = MARKS[player]
        for first, second, third in LINES_THROUGH[action]:
            if squares[first] == squares[second] == squares[third]:
                state.winner = player
        state.turn = 1 - player
        return state

    def outcome(self, state: Board) -> list[float] | None:
        if state.winner is not None:
            return [float(state.winner == 0), float(state.winner == 1)]
        return None if EMPTY in state.squares else [0.5, 0.5]

    def show(self, state: Board, player: int) -> str:
        return "\n".join(" ".join(state.squares[start : start + 3]) for start in (0, 3, 6))

    def depict(self, state: Board, player: int | None) -> list[kibitz.Row]:
        def cell(square: int) -> kibitz.Card:
            mark = state.squares[square]
            if mark == EMPTY:
                return kibitz.Card(note=square + 1, move=str(square + 1))
            return kibitz.Card(mark, colour="blue" if mark == "X" else "orange")

        cells = [[cell(start + step) for step in range(3)] for start in (0, 3, 6)]
        return [kibitz.Row("", [kibitz.Grid(cells)])]

    def describe(self, state: Board, player: int, action: int) -> str:
        return str(action + 1)
