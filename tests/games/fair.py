"""Games that are symmetric by construction. Between them they use every kind of tick."""

from dataclasses import dataclass, field

import kibitz

HANDS = ["rock", "paper", "scissors"]


@dataclass
class Ring:
    wins: list[int]
    shown: dict[int, int] = field(default_factory=dict)
    rounds: int = 0


@dataclass(frozen=True)
class Roshambo(kibitz.Game):
    rounds: int = 3
    players: int = 2

    def setup(self, rng):
        return Ring([0] * self.players)

    def simultaneous(self, state):
        return True

    def actions(self, state, player):
        return HANDS

    def apply(self, state, player, action, rng):
        state.shown[player] = HANDS.index(action)
        if len(state.shown) == self.players:
            for seat, hand in state.shown.items():
                state.wins[seat] += sum((hand - other) % 3 == 1 for other in state.shown.values())
            state.shown, state.rounds = {}, state.rounds + 1
        return state

    def outcome(self, state):
        if state.rounds < self.rounds:
            return None
        best = [wins == max(state.wins) for wins in state.wins]
        return [won / sum(best) for won in best]


@dataclass
class Pot:
    turn: int
    clans: list[str]
    points: list[int]
    left: int = 8


@dataclass(frozen=True)
class Snatch(kibitz.Game):
    """One seat may take a point, but anyone can snatch it first, for a gamble."""

    players: int = 3
    hidden = False

    def setup(self, rng):
        clans = rng.sample(["ant", "bee", "cat", "dog", "eel"], self.players)
        return Pot(rng.randrange(self.players), clans, [0] * self.players)

    def actions(self, state, player):
        return ["take", "pass"] if player == state.turn else ["snatch", kibitz.WAIT]

    def apply(self, state, player, action, rng):
        state.points[player] += {"take": 1, "pass": 0, "snatch": rng.randint(-1, 2)}[action]
        state.turn, state.left = (state.turn + 1) % self.players, state.left - 1
        return state

    def outcome(self, state):
        if state.left:
            return None
        best = [points == max(state.points) for points in state.points]
        return [won / sum(best) for won in best]

    def roles(self, state):
        return state.clans

    def tags(self, state, player, action):
        return [f"move:{action}"]

    def catalog(self):
        return ["move:take", "move:pass", "move:snatch"]

    def metrics(self, state):
        return {"spread": (max(state.points) - min(state.points)) / 3, "first": state.clans[0]}


@dataclass(frozen=True)
class Partners(Snatch):
    players: int = 4
    handicap: int = 0

    def teams(self, state):
        return ["north", "east"] * 2

    def outcome(self, state):
        if state.left:
            return None
        lead = sum(state.points[::2]) - sum(state.points[1::2]) - self.handicap
        north = 0.5 if lead == 0 else float(lead > 0)
        return [north, 1 - north] * 2


@dataclass(frozen=True)
class Climb(kibitz.Game):
    """A solo game on levels, with a state that never changes in place."""

    giant_bonus: int = 0
    players = 1
    hidden = False

    def deal(self, rng):
        return {"height": rng.randint(8, 12), "hero": rng.choice(["elf", "giant", "troll"])}

    def start(self, deal, rng):
        return deal["height"] - self.giant_bonus * (deal["hero"] == "giant"), 4, deal["hero"]

    def actions(self, state, player):
        return [1, 2, 3, 4] if state[1] else []

    def apply(self, state, player, action, rng):
        return state[0] - action, state[1] - 1, state[2]

    def outcome(self, state):
        return [1.0] if state[0] <= 0 else None

    def stalled(self, state):
        return [0.0]

    def roles(self, state):
        return [state[2]]
