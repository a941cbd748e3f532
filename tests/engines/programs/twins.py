"""The Python twins of the test games that each runtime has."""

from dataclasses import dataclass

import kibitz


@dataclass
class Stall:
    coins: list[int]
    trades: list[str]
    round: int = 0
    bidding: bool = True


@dataclass(frozen=True)
class Market(kibitz.Game):
    """It uses all that Joust does not: joint moves, WAIT, teams, roles, events and the rest."""

    rounds: int = 4
    players = 3
    hidden = False

    def setup(self, rng):
        return Stall([1, 1, 1], [rng.choice(["baker", "smith"]) for _ in range(3)])

    def actions(self, state, player):
        if state.round == 2 and state.coins[0] == 1:
            return []
        if state.bidding:
            return [("bid", 0), ("bid", 1), *([kibitz.WAIT] if player == 0 else [])]
        if player == 2 or (player == 1 and state.round % 2):
            return [("grab", 1), kibitz.WAIT]
        return [("take", 2), ("roll", 3)]

    def simultaneous(self, state):
        return state.bidding

    def apply(self, state, player, action, rng):
        kind, size = action
        state.coins[player] += rng.randint(0, size) if kind == "roll" else size
        state.round += not state.bidding
        state.bidding = not state.bidding or player < 2
        return state

    def outcome(self, state):
        if state.round < self.rounds:
            return None
        return [1, 0, 1] if state.coins[0] + state.coins[2] > 2 * state.coins[1] else [0, 1, 0]

    def stalled(self, state):
        return [0.25, 0.25, 0.25]

    def teams(self, state):
        return [0, 1, 0]

    def roles(self, state):
        return state.trades

    def tags(self, state, player, action):
        return [f"move:{action[0]}"]

    def events(self, before, player, action, after):
        return [(player, "event:nothing")] if before.coins[player] == after.coins[player] else []

    def metrics(self, state):
        return {"coins": state.coins[0], "trade": state.trades[0]}

    def describe(self, state, player, action):
        return f"{action[0]} {action[1]}"


@dataclass(frozen=True)
class Hops(kibitz.Game):
    """Hop either way by the number underfoot, and land on the last stone."""

    bonus: int = 0
    players = 1
    hidden = False

    def deal(self, rng):
        return [rng.randint(1, 4) for _ in range(9)]

    def start(self, deal, rng):
        return {"stones": deal, "at": 0}

    def actions(self, state, player):
        hop = state["stones"][state["at"]] + self.bonus
        return [to for to in (state["at"] - hop, state["at"] + hop) if 0 <= to <= 8]

    def apply(self, state, player, action, rng):
        return state | {"at": action}

    def outcome(self, state):
        return [1] if state["at"] == 8 else None

    def stalled(self, state):
        return [0]

    def solver_distance(self, state):
        return 8 - state["at"]
