"""A game with every kind of tick, to compare the SDKs' opponents on. Each SDK has its twin."""

from dataclasses import dataclass
from typing import ClassVar

import kibitz

STEP, ROLL, HIT, SHOW, BANK = range(5)
CAP = 7


@dataclass
class Field:
    points: list[int]
    hands: list[int]
    turn: int = 0
    clock: int = 0
    banked: bool = False


@dataclass(frozen=True)
class Bare(kibitz.Game):
    players: int = 2
    sides: int = 2
    die: int = 0
    brawl: bool = False
    """Seats also interrupt, race to act, and choose together."""
    goal: int = 12
    length: int = 20
    stake: int = 0
    """If above 0, a seat may end the game, and each seat scores its points out of so many."""
    hidden = False
    applied: ClassVar[int] = 0
    """Equal counts show that two searches took the same steps, even where no move differs."""

    def setup(self, rng):
        return Field([0] * self.players, [rng.randrange(4) for _ in range(self.players)])

    def simultaneous(self, state):
        return self.brawl and state.clock % 7 == 5

    def actions(self, state, player):
        if state.clock >= self.length:
            return []
        if player == state.turn:
            moves = [(STEP, 1), (STEP, 2), (HIT, 1), (SHOW, 0)]
            if self.die:
                moves.append((ROLL, self.die))
            if self.stake:
                moves.append((BANK, 0))
            return moves[:1] if state.clock % 9 == 8 else moves + moves[: state.points[player] % 2]
        if not self.brawl:
            return []
        if state.points[player] % 3 == 1:
            return [(HIT, 2), kibitz.WAIT]
        return [(STEP, 1), (HIT, 1)] if state.clock % 7 in (3, 5) else []

    def apply(self, state, player, action, rng):
        (kind, size), points, after = action, state.points, (player + 1) % self.players
        if kind == HIT:
            points[after] = max(0, points[after] - size - state.hands[player] % 2)
        elif kind == SHOW:
            points[player] += state.hands[player]
            state.hands[player] = (state.hands[player] + state.hands[after] + 1) % 4
        else:
            points[player] += rng.randrange(size) if kind == ROLL else size
        state.banked |= kind == BANK
        if self.stake:
            points[player] = min(points[player], CAP)
        if player == state.turn and action != (STEP, 1):
            state.turn = after
        state.clock += 1
        type(self).applied += 1
        return state

    def outcome(self, state):
        if state.banked:
            return [points / self.stake for points in state.points]
        if max(state.points) < self.goal:
            return None
        return [float(points >= self.goal) for points in state.points]

    def stalled(self, state):
        if state.clock < self.length or self.length % 2:
            return None
        return [points / self.goal for points in state.points]

    def teams(self, state):
        return [seat % self.sides for seat in range(self.players)]

    def copy(self, state):
        return Field(state.points[:], state.hands[:], state.turn, state.clock, state.banked)


@dataclass(frozen=True)
class Open(Bare):
    def features(self, state, player):
        points = state.points[player]
        return {"points": points, "hand": state.hands[player] / 3, "odd one": points % 2}

    def progress(self, state):
        return state.clock / (self.length - 3)


@dataclass(frozen=True)
class Secret(Open):
    hidden = True

    def redeal(self, state, player, rng):
        for seat in range(self.players):
            if seat != player:
                state.hands[seat] = rng.randrange(4)
        return state

    def describe(self, state, player, action):
        return f"{action[0]} by {action[1]}"
