"""Games in which a few actions can be repeated."""

from dataclasses import dataclass, field

import kibitz


@dataclass
class Bench:
    mana: int
    life: list[int] = field(default_factory=lambda: [20, 20])
    gold: list[int] = field(default_factory=lambda: [0, 0])
    hand: list[str] = field(default_factory=lambda: ["Mint", "Rest"])
    log: list[str] = field(default_factory=list)
    turn: int = 0


@dataclass(frozen=True)
class Workshop(kibitz.Game):
    """Mint and Rewind each bring the other back to the hand."""

    gold: int = 2
    damage: int = 0
    price: int = 0
    mana: int = 5
    misfires: float = 0.0
    logs: bool = False
    hidden = False

    def setup(self, rng):
        return Bench(self.mana)

    def actions(self, state, player):
        cards = [card for card in state.hand if state.mana >= self.price]
        return [*cards, "end"] if player == state.turn % 2 else []

    def apply(self, state, player, action, rng):
        state.log += [action] * self.logs
        if action == "end" or (self.misfires and rng.random() < self.misfires):
            state.turn, state.mana, state.hand = state.turn + 1, self.mana, ["Mint", "Rest"]
            return state
        state.hand.remove(action)
        state.hand += {"Mint": ["Rewind"], "Rewind": ["Mint"], "Rest": []}[action]
        if action == "Mint":
            state.mana -= self.price
            state.gold[player] += self.gold
            state.life[1 - player] -= self.damage
        return state

    def outcome(self, state):
        if min(state.life) <= 0:
            return [float(life > 0) for life in state.life]
        return [0.5, 0.5] if state.turn == 4 else None

    def tags(self, state, player, action):
        return [f"card:{action}"] * (action != "end")


@dataclass(frozen=True)
class Farm(kibitz.Game):
    """A solo game in which every card is always on offer, and takes a day."""

    goal: int = 1000
    players, hidden = 1, False

    def setup(self, rng):
        return {"day": 0, "Wheat": 0, "Beans": 0}

    def actions(self, state, player):
        return ["Wheat", "Beans"]

    def apply(self, state, player, action, rng):
        return state | {"day": state["day"] + 1, action: state[action] + 1}

    def outcome(self, state):
        has_won = state["Wheat"] >= self.goal
        return [float(has_won)] if has_won or state["day"] == 40 else None

    def tags(self, state, player, action):
        return [f"crop:{action}"]
