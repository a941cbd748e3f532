"""A game as its user wrote it for this release. Like all the files here, it is never edited."""

from dataclasses import dataclass

import kibitz


@dataclass(frozen=True)
class Cargo:
    name: str
    cost: int
    coins: int


@dataclass
class Quay:
    offer: list[str]
    coins: list[int]
    turn: int = 0


class Purses(kibitz.Observer):
    def on_end(self, game, state, outcome, log):
        log.emit("purses", most=max(state.coins), close=max(state.coins) - min(state.coins) < 3)


@dataclass(frozen=True)
class Harbour(kibitz.Game[Quay, str]):
    cargo: kibitz.Table[Cargo] = kibitz.read_table("cargo.csv", Cargo)  # noqa: RUF009
    turns: int = 6
    purse: int = 100
    hidden = False

    def setup(self, rng):
        return Quay(rng.sample(self.cargo.names, 2), [0, 0])

    def actions(self, state, player):
        return state.offer if player == state.turn % 2 else []

    def apply(self, state, player, action, rng):
        state.coins[player] += self.cargo[action].coins - self.cargo[action].cost
        return Quay(rng.sample(self.cargo.names, 2), state.coins, state.turn + 1)

    def outcome(self, state):
        first, second = state.coins
        if state.turn == self.turns:
            return [0.5, 0.5] if first == second else [float(first > second), float(second > first)]
        return None

    def check(self, state):
        assert max(state.coins) <= self.purse, "the purse has burst"

    def tags(self, state, player, action):
        return [f"cargo:{action}"]

    def features(self, state, player):
        return {"coins": state.coins[player]}

    def progress(self, state):
        return state.turn / self.turns

    def roles(self, state):
        return ["Trader", "Pirate"]

    def metrics(self, state):
        return {"coins": sum(state.coins), "ending": "rich" if sum(state.coins) > 20 else "poor"}
