"""Games that are fair as they stand, and whose tables take a planted imbalance."""

from dataclasses import dataclass, field

import kibitz


def table(*rows):
    return kibitz.Table({row.name: row for row in rows})


@dataclass(frozen=True)
class Pick:
    name: str
    points: float = 3.0
    weight: float = 1.0  # how often it is on offer
    partner: str = ""  # a hand with both gets the bonus
    family: str = ""  # a hand with any of the family gets the bonus, once
    bonus: float = 0.0
    when: str = "always"  # or only to whoever is "ahead", or only "late"


@dataclass
class Market:
    turn: int
    hands: list[list[str]]
    dice: list[float]
    offer: list[str] = field(default_factory=list)
    picks: int = 0


@dataclass(frozen=True)
class Draft(kibitz.Game):
    """Take one of three cards and roll a die. The most points win."""

    cards: kibitz.Table[Pick] = table(*map(Pick, "ABCDEFGHIJKL"))  # noqa: RUF009
    rounds: int = 6
    head_start: float = 0.0  # for seat 0
    may_pass: bool = False
    players: int = 2
    hidden = False

    def setup(self, rng):
        dice = [self.head_start] + [0] * (self.players - 1)
        return self.stock(Market(rng.randrange(self.players), [[] for _ in dice], dice), rng)

    def stock(self, state, rng):
        ahead = state.dice[state.turn] > min(state.dice) + 2
        late = state.picks >= (self.rounds - 1) * self.players
        cards = [
            c for c in self.cards if c.when == "always" or (ahead if c.when == "ahead" else late)
        ]
        drawn = rng.choices(cards, [card.weight for card in cards], k=3)
        state.offer = sorted({card.name for card in drawn})
        return state

    def actions(self, state, player):
        return state.offer + ["pass"] * self.may_pass if player == state.turn else []

    def apply(self, state, player, action, rng):
        state.hands[player] += [action] * (action != "pass")
        state.dice[player] += rng.randint(1, 6)
        state.turn, state.picks = (player + 1) % self.players, state.picks + 1
        return self.stock(state, rng)

    def points(self, state, player):
        hand = [self.cards[name] for name in state.hands[player]]
        pairs = {card.name: card.bonus for card in hand if card.partner in state.hands[player]}
        families = {card.family: card.bonus for card in hand if card.family}
        bonuses = sum(pairs.values()) + sum(families.values())
        return state.dice[player] + sum(card.points for card in hand) + bonuses

    def outcome(self, state):
        if state.picks < self.rounds * self.players:
            return None
        points = [self.points(state, seat) for seat in range(self.players)]
        best = [own == max(points) for own in points]
        return [won / sum(best) for won in best]

    def copy(self, state):
        hands = [hand[:] for hand in state.hands]
        return Market(state.turn, hands, state.dice[:], state.offer, state.picks)

    def tags(self, state, player, action):
        return [f"card:{action}"] * (action != "pass")

    def features(self, state, player):
        return {"points": self.points(state, player) - 6.5 * len(state.hands[player])}

    def metrics(self, state):
        return {"turns": state.picks}


@dataclass(frozen=True)
class Gear:
    name: str
    cost: int
    attack: float
    weight: float = 1.0


_GEAR = [
    "Knife",
    "Sling",
    "Club",
    "Whip",
    "Spear",
    "Bow",
    "Axe",
    "Mace",
    "Sword",
    "Lance",
    "Cannon",
]
_COSTS = [1, 1, 2, 2, 3, 3, 3, 4, 4, 5, 8]


@dataclass
class Dungeon:
    deck: list[float]
    life: float
    floor: int = 0
    shop: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Crawl(kibitz.Game):
    """A solo deck-builder: buy a card with each floor's gold, then fight with three of the deck."""

    gear: kibitz.Table[Gear] = table(*map(Gear, _GEAR, _COSTS, map(float, _COSTS)))  # noqa: RUF009
    life: int = 24
    floors: int = 8
    players = 1
    hidden = False

    def setup(self, rng):
        return self.stock(Dungeon([1.0, 2.0, 3.0], self.life), rng)

    def stock(self, state, rng):
        gold = rng.randint(3, 10)
        affordable = [each for each in self.gear if each.cost <= gold]
        drawn = rng.choices(affordable, [each.weight for each in affordable], k=3)
        state.shop = sorted({each.name for each in drawn})
        return state

    def actions(self, state, player):
        return state.shop

    def apply(self, state, player, action, rng):
        state.deck.append(self.gear[action].attack)
        state.floor += 1
        enemy = 5 + state.floor / 2 + rng.randint(0, 6)
        state.life -= enemy - sum(rng.sample(state.deck, 3))
        return self.stock(state, rng)

    def outcome(self, state):
        return [float(state.life > 0)] if state.life <= 0 or state.floor == self.floors else None

    def tags(self, state, player, action):
        return [f"gear:{action}"]


@dataclass(frozen=True)
class Unit:
    name: str
    strength: int = 10
    weight: int = 20


_UNITS = ["Pike", "Archer", "Scout", "Knight", "Monk", "Ram", "Guard", "Raider", "Sapper", "Herald"]


@dataclass
class Field:
    strength: list[int] = kibitz.array(4)
    offer: list[int] = kibitz.array(2)
    turn: int = 0
    recruits: int = 0


@dataclass(frozen=True)
class Skirmish(kibitz.FlatGame[Field]):
    """Two teams of two each recruit one of two units a turn. It compiles."""

    units: kibitz.Table[Unit] = table(*map(Unit, _UNITS))  # noqa: RUF009
    rounds: int = 4
    players = 4
    hidden = False

    def reset(self, state, rng):
        state.turn = rng.randrange(4)
        self.muster(state, rng)

    def muster(self, state, rng):
        total = 0
        for unit in range(len(self.units)):
            total += self.units[unit].weight
        for place in range(2):
            unit, left = 0, rng.randrange(total)
            while left >= self.units[unit].weight:
                unit, left = unit + 1, left - self.units[unit].weight
            state.offer[place] = unit

    def actions(self, state, player):
        if player == state.turn:
            yield state.offer[0]
            if state.offer[1] != state.offer[0]:
                yield state.offer[1]

    def apply(self, state, player, action, rng):
        state.strength[player] += self.units[action].strength + rng.randint(0, 20)
        state.turn, state.recruits = (player + 1) % 4, state.recruits + 1
        self.muster(state, rng)
        return state

    def outcome(self, state):
        if state.recruits < 4 * self.rounds:
            return None
        lead = state.strength[0] + state.strength[1] - state.strength[2] - state.strength[3]
        score = 0.5 if lead == 0 else 1.0 if lead > 0 else 0.0
        return score, score, 1 - score, 1 - score

    def teams(self, state):
        return 0, 0, 1, 1

    def tags(self, state, player, action):
        yield f"unit:{self.units[action].name}"


@dataclass
class Piles:
    hands: list[list[str]]
    points: list[float]
    turn: int = 0


@dataclass(frozen=True)
class Stack(kibitz.Game):
    """Each side plays all of a deck that it has built, and rolls a die for each card."""

    cards: kibitz.Table[Pick] = table(*map(Pick, "ABCDEFGHIJKL"))  # noqa: RUF009
    red_deck: str = "A+B+C+D"
    blue_deck: str = "A+B+C+D"
    hidden = False

    def setup(self, rng):
        hands = [deck.split("+") for deck in (self.red_deck, self.blue_deck)]
        if any(len(hand) != 4 or {"K", "L"} <= {*hand} for hand in hands):
            raise ValueError("a deck has four cards, and not both K and L")
        cards = [[self.cards[name] for name in hand] for hand in hands]
        partners = [
            [c.bonus for c in own if c.partner and {*c.partner} <= {*hand}]
            for own, hand in zip(cards, hands, strict=True)
        ]
        return Piles(hands, [*map(sum, partners)])

    def actions(self, state, player):
        return sorted(state.hands[player]) if player == state.turn % 2 else []

    def apply(self, state, player, action, rng):
        state.hands[player].remove(action)
        state.points[player] += self.cards[action].points + rng.randint(1, 6)
        state.turn += 1
        return state

    def outcome(self, state):
        lead = state.points[0] - state.points[1]
        first = 0.5 + (lead > 0) / 2 - (lead < 0) / 2
        return None if any(state.hands) else [first, 1 - first]

    def tags(self, state, player, action):
        return [f"card:{action}"]


class Grabber(kibitz.Bot):
    """A quick player of `Draft` and `Stack`, which takes the most points that it sees."""

    def choose(self, game, state, player, actions, rng):
        points = {each: game.cards[each].points for each in actions if each in game.cards.names}
        best = [each for each in points if points[each] == max(points.values())]
        return rng.choice(best or actions)
