"""Games that are written as blocking loops."""

import random
import time
from dataclasses import dataclass

import kibitz

banked = []


@dataclass(frozen=True)
class Pig(kibitz.LoopGame):
    """It prints, and keeps its scores in a global."""

    goal: int = 20
    hidden = False

    def play(self, ask):
        banked[:] = [0, 0]
        ask.about(banked)
        seat = 0
        while max(banked) < self.goal:
            pot = 0
            while ask(seat, ["roll", "hold"]) == "roll":
                die = self.roll()
                print("You rolled", die)
                pot = pot + die if die > 1 else 0
                if die == 1:
                    break
            banked[seat] += pot
            seat = 1 - seat
        return [points >= self.goal for points in banked]

    def roll(self):
        return random.randint(1, 6)


class Faulty(kibitz.LoopGame):
    def play(self, ask):
        for turn in range(6):
            match ask(turn % 2, range(8)), random.randrange(8):
                case 0, 0:
                    return [1 / (turn - turn), 0]  # loop crash
                case 1, 1:
                    ask(0, [])
                case 2, 2 if turn == 5:
                    while True:  # loop hang
                        pass
        return [0.5, 0.5]


class Slow(kibitz.LoopGame):
    def play(self, ask):
        for _ in range(20):
            time.sleep(0.03)
            ask(0, "ab")
        return [1, 0]


class OwnDice(Pig):
    def roll(self):
        return random.SystemRandom().randint(1, 6)


@dataclass
class Box:
    prize: int


class Boxes(kibitz.LoopGame):
    """Seat 0 wins by guessing where the prize is."""

    def play(self, ask):
        box = ask.about(Box(random.randrange(4)))
        won = ask(0, range(4), "open") == box.prize
        return [won, not won]


class ShuffledBoxes(Boxes):
    def redeal(self, state, player, rng):
        state.live.prize = rng.randrange(4)
        return state


class Shop(kibitz.LoopGame):
    """The sword is worth far more than the rest."""

    def play(self, ask):
        worth = {"sword": 9, "axe": 2, "bow": 2, "club": 2, "mace": 2, "pike": 2, "whip": 2}
        totals = [random.gauss(0, 3), random.gauss(0, 3)]
        for turn in range(6):
            totals[turn % 2] += worth[ask(turn % 2, random.sample([*worth], 3), "buy", tag=True)]
        return [totals[0] > totals[1], totals[0] < totals[1]]
