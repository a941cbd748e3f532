"""A fair race, and versions of it with one planted fault each."""

import ctypes
import itertools
import os
import random
import sys
import time
from dataclasses import dataclass, field

import kibitz


@dataclass
class Track:
    turn: int
    squares: list[int] = field(default_factory=lambda: [0, 0])
    past: list[str] = field(default_factory=list)
    luck: int = 0


@dataclass(frozen=True)
class Race(kibitz.Game):
    goal: int = 20
    hidden = False

    def setup(self, rng):
        return Track(rng.randrange(2))

    def actions(self, state, player):
        return ["walk", "run", "leap"] if player == state.turn else []

    def apply(self, state, player, action, rng):
        state.past.append(action)
        state.squares[player] += {"walk": 1, "run": 2, "leap": rng.randint(0, 3)}[action]
        state.turn = 1 - player
        if state.past[-3:] == ["leap", "walk", "leap"]:
            self.trap(state)
        return state

    def outcome(self, state):
        if max(state.squares) < self.goal:
            return None
        return [float(square >= self.goal) for square in state.squares]

    def trap(self, state):
        """Reached by leap, walk, leap: in about half of all random games."""


class Crashes(Race):
    def trap(self, state):
        state.squares[2] += 1  # crash


class CrashesTwoWays(Crashes):
    def outcome(self, state):
        if state.past[-3:] == ["run"] * 3:
            raise KeyError("tired")
        return super().outcome(state)


class CrashesRarely(Race):
    def setup(self, rng):
        return Track(rng.randrange(2), luck=rng.randrange(1000))

    def outcome(self, state):
        if state.luck == 777 and len(state.past) == 9:
            raise ValueError("one in a thousand")
        return super().outcome(state)


class Exits(Race):
    def trap(self, state):
        sys.exit("gave up")


class Recurses(Race):
    def trap(self, state):
        self.trap(state)


class Spins(Race):
    def trap(self, state):
        while True:  # spin
            self.outcome(state)


class Sleeps(Race):
    def trap(self, state):
        time.sleep(1000)  # sleep


class HoldsTheLock(Race):
    def trap(self, state):
        if os.name == "nt":  # a PyDLL's calls keep the interpreter's lock
            ctypes.PyDLL("kernel32").Sleep(900_000)
        else:
            ctypes.PyDLL(None).sleep(900)


class Hoards(Race):
    def trap(self, state):
        for _ in range(200):  # a loop without end would be a danger if the test failed
            state.past.append((b"?" * 3_000_000, time.sleep(0.005)))  # hoard


class Dies(Race):
    def trap(self, state):
        os._exit(3)


class Segfaults(Race):
    def trap(self, state):
        ctypes.memset(0, 0, 1)  # segfault


class Softlocks(Race):
    def trap(self, state):
        state.turn = 2


class StallsFairly(Softlocks):
    def stalled(self, state):
        return [0.5, 0.5]


class EverybodyWaits(Softlocks):
    def actions(self, state, player):
        return ["walk", kibitz.WAIT] if state.turn == 2 else super().actions(state, player)


class NeverEnds(Race):
    def trap(self, state):
        state.luck = 1

    def outcome(self, state):
        return None if state.luck else super().outcome(state)


class BreaksAnInvariant(Race):
    def trap(self, state):
        state.squares[0] = -5

    def check(self, state):
        assert min(state.squares) >= 0, "off the track"  # invariant


class UsesGlobalRandom(Race):
    def trap(self, state):
        state.squares[0] += random.randint(0, 3)  # global random


class RarelyUsesGlobalRandom(CrashesRarely):
    def outcome(self, state):
        return Race.outcome(self, state)

    def trap(self, state):
        if state.luck < 10:
            state.squares[0] += random.randint(0, 3)


SERIAL = itertools.count()


class RemembersOtherGames(Race):
    def trap(self, state):
        state.squares[0] += next(SERIAL) % 5


class DependsOnSetOrder(Race):
    def actions(self, state, player):
        return list({"walk", "run", "leap"} | set("abcd")) if player == state.turn else []

    def apply(self, state, player, action, rng):
        return super().apply(state, player, action if len(action) > 1 else "walk", rng)


class ForgetsTheState(Race):
    def apply(self, state, player, action, rng):  # no return
        super().apply(state, player, action, rng)


class ScoresPoints(Race):
    def outcome(self, state):  # points
        return super().outcome(state) and state.squares


class ListsNothing(Race):
    def actions(self, state, player):  # lists nothing
        if player == state.turn:
            return ["walk"]
        return None


class TagsWithAString(Race):
    def tags(self, state, player, action):  # one string
        return f"move:{action}"


class CrashesOnlyWhenImagined(Race):
    def redeal(self, state, player, rng):
        state.luck = rng.randrange(2)
        return state

    def trap(self, state):
        assert not state.luck  # imagined


class FavoursASeat(Race):
    def setup(self, rng):
        return Track(rng.randrange(2), [0, 2])


class FavoursARole(Race):
    def setup(self, rng):
        hare = rng.randrange(2)
        return Track(rng.randrange(2), [2 * (hare == 0), 2 * (hare == 1)], luck=hare)

    def roles(self, state):
        return ["hare" if seat == state.luck else "tortoise" for seat in range(2)]


class HasDeadContent(Race):
    def tags(self, state, player, action):
        return [f"move:{action}"]

    def events(self, before, player, action, after):
        if after.squares == before.squares:
            yield player, "event:stumble"

    def catalog(self):
        return ["move:walk", "move:run", "move:leap", "move:fly", "event:stumble"]


class MayBePeekedAt(Race):
    hidden = None


class SlowAndSpinning(Race):
    def trap(self, state):
        began = time.process_time()
        while time.process_time() < began + 0.08:
            pass
        while state.squares[0] % 3 == 0:
            pass


class SlowAndCrashing(Race):
    def trap(self, state):
        assert state.squares[0] % 3


class CrashesInTeams(Race):
    def teams(self, state):
        return [0, 1 // (max(state.squares) < self.goal)]
