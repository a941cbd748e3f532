"""Flat games: one that uses every feature, and one for each way in which compiling goes wrong."""

import enum
import math
from dataclasses import dataclass, field

import kibitz


class Move(enum.IntEnum):
    PASS = 10
    BLOCK = 11


@dataclass(frozen=True)
class Card:
    name: str
    power: int
    odds: float


CARDS = kibitz.Table(
    {c.name: c for c in [Card("Axe", 3, 0.5), Card("Bow", 2, 0.9), Card("Cat", 1, 1)]}
)
CLANS = ["sun", "moon"]
BONUS = [[0, 1], [1, 0]]


@dataclass
class Purse:
    coins: float = 0.0

    def earn(self, amount):
        self.coins += amount


@dataclass
class Camp:
    deck: list[int] = kibitz.array(6)
    hands: list[list[int]] = kibitz.array(2, 3)
    points: list[int] = kibitz.array(2)
    moved: list[bool] = kibitz.array(2)
    purse: Purse = field(default_factory=Purse)
    clan: int = 0
    turns: int = 0
    blocked: bool = False

    @property
    def mover(self):
        return self.turns % 2


def distinct(cards):
    for card in range(3):
        if cards.count(card):
            yield card


@dataclass(frozen=True)
class Skirmish(kibitz.FlatGame[Camp]):
    cards: kibitz.Table = CARDS
    length: int = 12
    weights: tuple[float, ...] = (1, 2, 1)
    players = 2

    def reset(self, state, rng):
        state.deck = [index % 3 for index in range(6)]
        rng.shuffle(state.deck)
        for seat in range(2):
            for index, card in enumerate(rng.choices((0, 1, 2), self.weights, k=3)):
                state.hands[seat][index] = card
        state.clan = rng.sample((0, 1), 1)[0] ^ rng.randrange(1 << 40) % 2

    def simultaneous(self, state):
        return state.turns % 5 == 4

    def actions(self, state, player):
        if player == state.mover or self.simultaneous(state):
            yield from distinct(state.hands[player])
            yield Move.PASS
        elif not state.blocked:
            yield Move.BLOCK
            yield kibitz.WAIT

    def apply(self, state, player, action, rng):
        state.blocked = action == Move.BLOCK
        state.moved[player] = not state.moved[player]
        if action < Move.PASS:
            card = self.cards[action]
            state.points[player] += self.gain(card.power, rng.random() < card.odds)
            state.points[player] += BONUS[state.clan][player] * rng.randrange(0, 4, 2)
            state.hands[player][state.hands[player].index(action)] = rng.choice(state.deck)
            state.purse.earn(math.sqrt(card.power))
        card = 1
        state.turns += card + any(rng.randint(1, 6) > 4 + card for card in range(2))
        return state

    @staticmethod
    def gain(power, hit):
        return power if hit else 0

    def outcome(self, state):
        if state.turns < self.length:
            return None
        if all(points == state.points[0] for points in state.points):
            return [0.5, 0.5]
        return [float(points == max(state.points)) for points in state.points]

    def redeal(self, state, player, rng):
        kibitz.shuffle_together((state.deck, state.hands[1 - player]), rng, sizes=(5, 3))
        return state

    def check(self, state):
        assert sum(points for points in state.points) >= 0, f"bad points {state.points}"

    def teams(self, state):
        return 0, 1

    def roles(self, state):
        return [CLANS[(state.clan + seat) % 2] for seat in range(2)]

    def tags(self, state, player, action):
        return [f"card:{self.cards[action].name}"] if action < Move.PASS else []

    def events(self, before, player, action, after):
        if after.points[player] == before.points[player]:
            yield None, "event:miss"

    def metrics(self, state):
        return {"coins": state.purse.coins, "pace": "fast" if max(state.points) > 8 else "slow"}

    def observers(self):
        return [Endings()]


class Endings(kibitz.Observer):
    def on_end(self, game, state, outcome, log):
        log.emit("ending", points=state.points, lead=state.points[0] - state.points[1])


@dataclass
class Count:
    cells: list[int] = kibitz.array(4)
    total: int = 0
    turns: int = 0


@dataclass(frozen=True)
class Counting(kibitz.FlatGame[Count]):
    choices: int = 3
    fault: int = 0
    luck: int = 0
    hidden = False

    def actions(self, state, player):
        choices = self.choices + state.total % 2 * self.luck
        return list(range(choices)) if player == state.turns % 2 else []

    def apply(self, state, player, action, rng):
        state.turns += 1
        state.total += action
        if self.luck and action == 0:
            state.total += rng.randrange(2)
        if state.total == 7:
            self.trap(state)
        return state

    def outcome(self, state):
        return (state.total % 2, 1 - state.total % 2) if state.turns == 8 else None

    def trap(self, state):
        if self.fault == 1:
            state.cells[state.total] = 1  # out of bounds
        elif self.fault == 2:
            while state.total:  # compiled spin
                state.cells[0] = 1
        elif self.fault == 3:
            state.total = state.total / 2
        elif self.fault == 4:
            before = state.cells
            state.cells = [1, 0, 0, 0]
            state.total += before[0]
        elif self.fault == 5:
            state.total = state.total**30 % 1000
        elif self.fault == 6:
            state.total *= 1 << 33


class Subclassed(Counting):
    def outcome(self, state):
        return super().outcome(state)


class UsesADict(Counting):
    def trap(self, state):
        state.total += PRICES["apple"]  # a dict


PRICES = {"apple": 1}


class Appends(Counting):
    def trap(self, state):
        state.cells.append(1)  # append


class HasTextActions(Counting):
    def actions(self, state, player):
        yield "go"  # text action
