"""Pig: roll to add to the pot, hold to bank it. A one loses the pot."""

from dataclasses import dataclass

import kibitz


@dataclass
class Table:
    banked: list[int]
    pot: int = 0
    turn: int = 0


@dataclass(frozen=True)
class Pig(kibitz.Game[Table, str]):
    goal: int = 100
    players: int = 2

    def setup(self, rng: kibitz.Rng) -> Table:
        return Table([0] * self.players)

    def actions(self, state: Table, player: int) -> list[str]:
        return ["roll", "hold"] if player == state.turn else []

    def apply(self, state: Table, player: int, action: str, rng: kibitz.Rng) -> Table:
        die = rng.randint(1, 6) if action == "roll" else 0
        if die > 1:
            state.pot += die
            return state
        if action == "hold":
            state.banked[player] += state.pot
        state.pot, state.turn = 0, (player + 1) % self.players
        return state

    def outcome(self, state: Table) -> list[float] | None:
        if max(state.banked) < self.goal:
            return None
        return [float(points >= self.goal) for points in state.banked]

    def depict(self, state: Table, player: int | None) -> list[kibitz.Row]:
        banks = [
            kibitz.Counter(f"Seat {seat}", points, most=self.goal)
            for seat, points in enumerate(state.banked)
        ]
        return [
            kibitz.Row("Banked", banks),
            kibitz.Row(f"Seat {state.turn}'s turn", [kibitz.Counter("Pot", state.pot)]),
        ]
