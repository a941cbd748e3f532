"""Small games for one player, each with one property that the solver must respect."""

import random
from dataclasses import dataclass, field
from pathlib import Path

import kibitz


@dataclass
class Count:
    value: int = 0
    spent: int = 0


@dataclass(frozen=True)
class Jumps(kibitz.Game):
    """Reach the goal exactly. Every jump is even, so an odd goal cannot be reached."""

    goal: int = 40
    players = 1
    hidden = False

    def deal(self, rng):
        return {"from": rng.randrange(10)}

    def start(self, deal, rng):
        return Count(deal["from"])

    def actions(self, state, player):
        return [jump for jump in (2, -2, 6) if 0 <= state.value + jump <= self.goal + 5]

    def apply(self, state, player, action, rng):
        state.value += action
        return state

    def outcome(self, state):
        return [1.0] if state.value == self.goal else None


@dataclass(frozen=True)
class FromFile(Jumps):
    level: str = ""

    def start(self, deal, rng):
        return Count(deal["from"] + int(Path(self.level).read_text()))


class Dice(Jumps):
    def apply(self, state, player, action, rng):  # dice
        state.value += rng.choice([action, 0])
        return state


class GlobalDice(Jumps):
    def apply(self, state, player, action, rng):
        state.value += random.choice([action, 0])
        return state


class Crashes(Jumps):
    def apply(self, state, player, action, rng):
        state.value += action + 0 // (20 - state.value // 2 * 2)  # solo-crash
        return state


class Hangs(Jumps):
    def apply(self, state, player, action, rng):
        while True:  # solo-hang
            pass


class Glutton(Jumps):
    def apply(self, state, player, action, rng):
        hoard = [b"." * 10_000_000 + bytes([step]) for step in range(40)]
        while hoard:
            pass


class Cheats(Jumps):
    def solver_moves(self, state):  # cheats
        return [self.goal - state.value]


class Misled(Jumps):
    """Its shortcuts and quick moves are as wrong as they can be."""

    def solver_quick_moves(self, state):
        return []

    def solver_shortcuts(self, state):
        if state.value > 20:
            yield ("odd is good", True) if state.value % 2 else ("even is bad", False)


class Endless(Jumps):
    def actions(self, state, player):
        return [2, 4, 6]

    def apply(self, state, player, action, rng):
        return Count(state.value + action, state.spent * 3 % 1_000_003 + action)

    def outcome(self, state):
        return None


@dataclass
class Wide:
    value: int = 0
    ballast: list = field(default_factory=lambda: list(range(1000, 1200)))


class Heavy(Endless):
    def start(self, deal, rng):
        return Wide()

    def apply(self, state, player, action, rng):
        state.value = state.value * 7 % (1 << 50) + action
        return state


class Survives(Jumps):
    """It is won by getting stuck."""

    def actions(self, state, player):
        return [1] if state.value < 12 else []

    def outcome(self, state):
        return None

    def stalled(self, state):
        return [1.0]


class OnlySetup(kibitz.Game):
    players = 1

    def setup(self, rng):
        return rng.sample(range(4), 4)

    def actions(self, state, player):
        return [0, 1, 2]

    def apply(self, state, player, action, rng):
        state[action], state[action + 1] = state[action + 1], state[action]
        return state

    def outcome(self, state):
        return [1.0] if state == sorted(state) else None


@dataclass
class Tiles:
    cells: list[int] = kibitz.array(6, bits=8)
    gap: int = 5


@dataclass(frozen=True)
class Slide(kibitz.FlatGame[Tiles]):
    """Five tiles in two rows. Half of all orders can be sorted, and each half has 360."""

    players = 1
    hidden = False

    def deal(self, rng):
        return rng.sample(range(5), 5)

    def start(self, deal, rng):
        return Tiles([*deal, 5])

    def actions(self, state, player):
        for cell in range(6):
            if abs(cell // 3 - state.gap // 3) + abs(cell % 3 - state.gap % 3) == 1:
                yield cell

    def apply(self, state, player, action, rng):
        state.cells[state.gap], state.cells[action] = state.cells[action], 5
        state.gap = action
        return state

    def outcome(self, state):
        return (1.0,) if all(state.cells[cell] == cell for cell in range(6)) else None


class KeyedSlide(Slide):
    def key(self, state):
        return tuple(state.cells[:5]), tuple(int(cell) for cell in state.cells if cell > 9)


class FlatDice(Slide):
    def apply(self, state, player, action, rng):
        state.gap = rng.randrange(6)
        return state


class FlatCrash(Slide):
    def apply(self, state, player, action, rng):
        state.cells[action + 4] = 0  # flat-solo-crash
        return state


@dataclass
class Doors:
    prize: int = 0
    opened: int = -1


@dataclass(frozen=True)
class BlindPick(kibitz.Game):
    """One door in four wins, and its distance gives the door away to anyone who peeks."""

    players = 1

    def deal(self, rng):
        return [rng.randrange(4), rng.randrange(1 << 30)]

    def start(self, deal, rng):
        return Doors(deal[0], -1 - deal[1])

    def actions(self, state, player):
        return range(4)

    def apply(self, state, player, action, rng):
        return Doors(state.prize, action)

    def outcome(self, state):
        return None if state.opened < 0 else [float(state.opened == state.prize)]

    def redeal(self, state, player, rng):
        return Doors(rng.randrange(4), state.opened)


class SameWords(Jumps):
    def describe(self, state, player, action):  # same-words
        return "jump"


class ListKey(Jumps):
    def key(self, state):  # list-key
        return [state.value]


class Growing(Heavy):
    def apply(self, state, player, action, rng):
        state.ballast += [state.value] * 20
        return super().apply(state, player, action, rng)

    def key(self, state):
        return state.value


class Swaps(OnlySetup):
    def setup(self, rng):
        return rng.sample(range(7), 7)

    def actions(self, state, player):
        return [(first, second) for first in range(7) for second in range(first)]

    def apply(self, state, player, action, rng):
        state[action[0]], state[action[1]] = state[action[1]], state[action[0]]
        return state


class KeepsAView(Slide):
    """Compiled, `before` is the same cells as the field, so it never differs from it."""

    def apply(self, state, player, action, rng):
        before = state.cells
        state.cells = list(before)
        state.cells[state.gap], state.cells[action] = state.cells[action], 5
        if before[action] != 5:
            state.gap = action
        return state
