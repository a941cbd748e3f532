"""Games for one player that can be won, though a careless search would find no win."""

from dataclasses import dataclass

import kibitz


class Solo(kibitz.Game):
    players = 1
    hidden = False

    def outcome(self, state):
        return [float(state == "won")] if isinstance(state, str) else None


class Fork(Solo):
    """Two ways lead to states that look alike, and only one can be won.

    Six more steps of ten ways each lie between, so random play does not find the win.
    """

    def __init__(self, ways=(), wins=bool):
        self.ways, self.wins = ways, wins

    def setup(self, rng):
        return 0, None

    def actions(self, state, player):
        return range(10 if state[0] else 2)

    def apply(self, state, player, action, rng):
        step, held = state
        if not step:
            return 1, self.copy(self.ways[action])
        if action != step:
            return "lost"
        return (step + 1, held) if step < 6 else "won" if self.wins(held) else "lost"


@dataclass(frozen=True)
class Guests(Solo):
    """Seat the guests in any order, which never matters. The door opens for `wanted` of them."""

    guests: int = 9
    wanted: int = 9

    def setup(self, rng):
        return {}

    def actions(self, state, player):
        return [guest for guest in range(self.guests) if guest not in state] + ["open"]

    def apply(self, state, player, action, rng):
        if action == "open":
            return "won" if {*state} == {*range(1, self.wanted + 1)} else "lost"
        return state | {action: "seated"}


class Corridor(Solo):
    """Take the lamp at the start, and walk to the end."""

    def setup(self, rng):
        return {"at": 0, "lamp": False}

    def actions(self, state, player):
        return ["lamp", "walk"] if not state["at"] else ["walk", "fall", "trip"]

    def apply(self, state, player, action, rng):
        if action == "lamp":
            return state | {"lamp": True}
        if action != "walk" or state["at"] == 12:
            return "won" if action == "walk" and self.has_lamp(state) else "lost"
        return state | {"at": state["at"] + 1}

    def has_lamp(self, state):
        return state["lamp"]


class ForgetfulKey(Corridor):
    def key(self, state):
        return state if isinstance(state, str) else state["at"]


class Hasty(Corridor):
    def solver_moves(self, state):
        return ["walk"]


class FuelInTheGame(Corridor):
    def setup(self, rng):
        self.fuel = 16
        return super().setup(rng)

    def apply(self, state, player, action, rng):
        self.fuel -= 1
        return super().apply(state, player, action, rng) if self.fuel > 0 else "lost"


class Item:
    pass


LAMP = Item()


class LampByIdentity(Corridor):
    def setup(self, rng):
        return {"at": 0, "lamp": False, "floor": [LAMP]}

    def actions(self, state, player):
        return ["lamp"] * (LAMP in state["floor"] and not state["at"]) + ["walk"]


class ShallowCopy(Corridor):
    def setup(self, rng):
        return super().setup(rng) | {"spent": []}

    def copy(self, state):
        return state if isinstance(state, str) else dict(state)

    def apply(self, state, player, action, rng):
        state["spent"].append(action)
        return super().apply(state, player, action, rng) if len(state["spent"]) < 16 else "lost"


class FuelInAClosure(Corridor):
    def setup(self, rng):
        tank = [*range(16)]
        self.burn = lambda: tank and tank.pop()
        return super().setup(rng)

    def apply(self, state, player, action, rng):
        return super().apply(state, player, action, rng) if self.burn() else "lost"


ALARM = {"rung": False}


class AlarmInAGlobal(Corridor):
    def apply(self, state, player, action, rng):
        ALARM["rung"] |= action == "trip"
        return super().apply(state, player, action, rng)

    def has_lamp(self, state):
        return state["lamp"] and not ALARM["rung"]


class LampInTheGame(Corridor):
    def setup(self, rng):
        self.lit = False
        return super().setup(rng)

    def apply(self, state, player, action, rng):
        self.lit |= action == "lamp"
        return state if action == "lamp" else super().apply(state, player, action, rng)

    def has_lamp(self, state):
        return self.lit


class Dark(Corridor):
    """It cannot be won, and what it keeps outside the state does not bear on play."""

    def __init__(self):
        self.calls, self.known = 0, {}

    def actions(self, state, player):
        self.calls += 1
        return self.known.setdefault(state["at"], super().actions(state, player))

    def has_lamp(self, state):
        return False


PURSE = {}


@dataclass(frozen=True)
class Coins(kibitz.LoopGame):
    """A loop that keeps its board in a global."""

    price: int = 9
    players = 1
    hidden = False

    def play(self, ask):
        PURSE["paid"] = 0
        for _ in range(4):
            PURSE["paid"] += int(ask(0, ["2", "4"]))
        return [float(PURSE["paid"] == self.price)]


@dataclass(frozen=True)
class Shares(Solo):
    """Each of `parts` steps adds an equal share of the score, but for what is `lacking`."""

    parts: int = 7
    lacking: float = 0.0

    def setup(self, rng):
        return 0, -self.lacking

    def actions(self, state, player):
        return ["step"]

    def apply(self, state, player, action, rng):
        return state[0] + 1, state[1] + 1 / self.parts

    def outcome(self, state):
        return [state[1]] if state[0] == self.parts else None
