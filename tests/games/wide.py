"""A flat game for one player whose last step needs a number that compiled code cannot hold."""

import math
from dataclasses import dataclass

import kibitz

TOP = 1 << 62
WORD = (1 << 64) - 1


@dataclass
class Vault:
    small: list[int] = kibitz.array(2, bits=8)
    middle: list[int] = kibitz.array(2, bits=32)
    rows: list[list[int]] = kibitz.array(2, 2)
    big: int = 0
    steps: int = 0
    open: bool = False


def shifted(board, step=1):
    return board << step if step > 0 else board >> -step


def doubled(number):
    return number * 2


@dataclass(frozen=True)
class Hoard(kibitz.FlatGame[Vault]):
    """Each `way` opens the vault in Python, and would leave it shut if a number wrapped."""

    way: int = 0
    length: int = 3
    players = 1
    hidden = False

    def actions(self, state, player):
        yield 0
        yield 1

    def apply(self, state, player, action, rng):
        state.steps += 1
        state.big = TOP + action
        if state.steps == self.length:
            state.open = self.opens(state, state.big)
        return state

    def outcome(self, state):
        return (float(state.open),) if state.steps == self.length else None

    def opens(self, state, big):
        way = self.way
        if way == 0:
            state.small[0] += 200
            return state.small[0] > 0
        if way == 1:
            state.middle = [1, big >> 31]
            return state.middle[1] > 0
        if way == 2:
            state.big += big
            return state.big > 0
        if way == 3:
            return big * 4 // 8 > 4
        if way == 4:
            return doubled(big) > 0
        if way == 5:
            return sum([big, big]) > 0
        if way == 6:
            return (big >> 40) ** 3 > 0
        if way == 7:
            return int(big * 4.0) > TOP and math.floor(big * 4.0) > TOP
        if way == 8:
            return big >> state.steps + 61 == 0
        if way == 9:
            return (big << 1 & WORD) > 0
        if way == 10:
            state.small[0] = -128
            return abs(state.small[0]) > 0
        if way == 11:
            state.big = state.steps / 2
            return state.big > 1
        if way == 12:
            copied = list(state.small)
            copied[0] += 200
            return copied[0] > 0
        if way == 13:
            return (big << 2 & -8) > 0
        if way == 14:
            return big << 3 >> 61 & 31 == 16
        if way == 101:
            before = state.middle[:]
            state.middle[0] = 7
            state.rows[0][0] = 1
            state.rows[0], state.rows[1] = state.rows[1], state.rows[0]
            return before[0] == 0 and state.rows[0][0] == 0 and state.rows[1][0] == 1
        mixed = 0
        for shift in range(8):
            mixed ^= shifted(big * 0x5851F42D4C957F2D + 1, shift)
        return (mixed & 0xFF) + -mixed % 256 == 256 and (big | 5) << 8 >> 8 & 7 > 4
