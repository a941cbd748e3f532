"""Games and bots whose true ratings are known."""

from dataclasses import dataclass

import kibitz


@dataclass(frozen=True)
class Lots(kibitz.Game):
    """Each seat takes some tickets, and one ticket wins. Seat 0's count `edge` times."""

    players: int = 2
    edge: int = 1
    hidden = False

    def setup(self, rng):
        return []

    def actions(self, state, player):
        return [1, 2, 3, 4] if player == len(state) else []

    def apply(self, state, player, action, rng):
        state.append(action * (1 if player else self.edge))
        if len(state) == self.players:
            state += rng.choices(range(self.players), state)
        return state

    def outcome(self, state):
        over = len(state) > self.players
        return (
            [
                float(self.teams(state)[s] == self.teams(state)[state[-1]])
                for s in range(self.players)
            ]
            if over
            else None
        )


class TeamLots(Lots):
    def teams(self, state):
        return [0, 0, 1, 1]


@dataclass
class Takes(kibitz.Bot):
    tickets: int = 1

    def choose(self, game, state, player, actions, rng):
        return self.tickets


@dataclass
class Baskets:
    offer: list
    gold: list
    tin: list
    turn: int = 0


class Market(kibitz.Game):
    """Pick baskets of gold and tin in turn. Only gold counts."""

    hidden = False

    def setup(self, rng):
        return Baskets([(rng.randrange(9), rng.randrange(9)) for _ in range(8)], [0, 0], [0, 0])

    def actions(self, state, player):
        return range(len(state.offer)) if player == state.turn % 2 else []

    def apply(self, state, player, action, rng):
        gold, tin = state.offer.pop(action)
        state.gold[player] += gold
        state.tin[player] += tin
        state.turn += 1
        return state

    def outcome(self, state):
        lead = state.gold[0] - state.gold[1]
        return (
            None if state.turn < 6 else [(lead > 0) + (lead == 0) / 2, (lead < 0) + (lead == 0) / 2]
        )

    def copy(self, state):
        return Baskets(state.offer[:], state.gold[:], state.tin[:], state.turn)

    def features(self, state, player):
        return {"gold": state.gold[player], "tin": state.tin[player]}


class DealtMarket(Market):
    """It can start only from a deal."""

    setup = kibitz.Game.setup

    def start(self, deal, rng):
        return Baskets(deal, [0, 0], [0, 0])
