"""A game in several files, some of which it first opens during play."""

import os
import time
from dataclasses import dataclass
from pathlib import Path

import ports

import kibitz

HERE = Path(__file__).parent
STARTED_BY = os.getppid()  # once it has gone, this process has another parent, which must live


@dataclass(frozen=True)
class Voyage(kibitz.Game):
    """A race to the last port. With `pause`, it takes a while without using the processor."""

    goal: int = ports.LAST
    pause: float = 0.0
    reef: float = 0.0
    players, hidden = 2, False

    def setup(self, rng):
        time.sleep(self.pause)
        if rng.random() < self.reef:
            raise ValueError("ran aground")
        return [0, 0, 0]

    def actions(self, state, player):
        return ["sail", "row"] if player == state[2] else []

    def apply(self, state, player, action, rng):
        import winds

        gusts = (HERE / "charts" / "gusts.txt").read_text().split()
        state[player] += winds.blow(gusts, rng) if action == "sail" else 2
        state[2] = 1 - player
        return state

    def outcome(self, state):
        arrived = [float(miles >= self.goal) for miles in state[:2]]
        return arrived if any(arrived) else None

    def features(self, state, player):
        return {"lead": state[player] - state[1 - player], "miles": state[player]}


class Mutiny(Voyage):
    """One of its games ends the Dask worker, which started the process that plays it."""

    def setup(self, rng):
        if rng.randrange(4) == 0 and "ON_THE_CLUSTER" in os.environ:
            os.kill(STARTED_BY, 9)
            time.sleep(5)
        return super().setup(rng)
