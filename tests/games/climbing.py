"""Solo runs in which cards are picked between fights."""

from dataclasses import dataclass, field

import kibitz


@dataclass(frozen=True)
class Relic:
    name: str
    cost: int = 1
    power: int = 2
    curse: int = 0


RELICS = kibitz.Table({name: Relic(name) for name in "ABCDEFGHIJ"})
ENEMIES = [{"name": name, "power": power} for name, power in (("Rat", 0), ("Bat", 1), ("Ogre", 5))]


@dataclass
class Enemy:
    kind: int


@dataclass
class Run:
    floor: int = 0
    power: int = 0
    offer: list[str] = field(default_factory=list)
    owned: list[str] = field(default_factory=list)
    enemy: Enemy | None = None
    is_dead: bool = False


@dataclass(frozen=True)
class Spire(kibitz.Game):
    """Choose one of three relics, and then fight. The last enemy is the only dangerous one."""

    relics: kibitz.Table[Relic] = RELICS
    players, hidden = 1, False

    def setup(self, rng):
        return Run(offer=rng.sample(self.relics.names, 3))

    def actions(self, state, player):
        return ["fight"] if state.enemy else state.offer

    def apply(self, state, player, action, rng):
        if not state.enemy:
            state.power += self.relics[action].power - self.relics[action].curse
            state.owned.append(action)
            state.enemy = Enemy(state.floor)
            return state
        danger = ENEMIES[state.enemy.kind]["power"]
        state.is_dead = danger > 2 and state.power + rng.randint(-4, 11) < danger + 4
        if not state.is_dead:
            state.floor, state.enemy = state.floor + 1, None
            state.offer = rng.sample([n for n in self.relics.names if n not in state.owned], 3)
        return state

    def outcome(self, state):
        return [float(not state.is_dead)] if state.is_dead or state.floor == 3 else None

    def progress(self, state):
        return state.floor / 3

    def tags(self, state, player, action):
        return [f"relic:{action}"] * (not state.enemy)


class ToldSpire(Spire):
    """It names its encounters in events."""

    def events(self, before, player, action, after):
        return [(None, f"boss:number {after.floor}")] if action != "fight" else []

    def apply(self, state, player, action, rng):
        state = super().apply(state, player, action, rng)
        if state.enemy:
            state.enemy = Hidden(state.enemy.kind)
        return state


@dataclass(slots=True)
class Hidden:
    kind: int


class Wise(kibitz.Bot):
    def choose(self, game, state, player, actions, rng):
        if state.enemy:
            return actions[0]
        worths = {name: game.relics[name].power - game.relics[name].curse for name in actions}
        return rng.choice([name for name in actions if worths[name] == max(worths.values())])


class Shedding(kibitz.Game):
    """Take a relic, and then play out a hand. With a card banned, one can only pass for ever."""

    players, hidden = 1, False

    def setup(self, rng):
        return {"offer": ["A", "B", "C"], "hand": ["X", "Y", "Z"], "turn": 0, "won": rng.random()}

    def actions(self, state, player):
        plays = [*(f"play {card}" for card in state["hand"]), "pass"]
        return [f"take {relic}" for relic in state["offer"]] or plays

    def apply(self, state, player, action, rng):
        assert state["turn"] < 500, "this game should have been stopped"
        hand = [card for card in state["hand"] if action != f"play {card}"]
        return state | {"offer": [], "hand": hand, "turn": state["turn"] + 1}

    def outcome(self, state):
        return None if state["hand"] else [float(state["won"] < 0.5)]

    def stalled(self, state):
        return [0.0]

    def tags(self, state, player, action):
        group = {"take": "relic", "play": "card"}.get(action[:4])
        return [f"{group}:{action[-1]}"] if group else []


class Eager(kibitz.Bot):
    def choose(self, game, state, player, actions, rng):
        return actions[0]


class Shop(kibitz.Game):
    """A Mine brings the Palace within reach. Each side buys five times, and adds some luck."""

    prices = {"Palace": 3, "Mine": 1, "Hut": 1, "Rock": 1, "Mud": 1}
    hidden = False

    def setup(self, rng):
        return {"owned": [[], []], "gold": rng.randint(1, 3), "turn": 0, "luck": rng.random()}

    def actions(self, state, player):
        gold = state["gold"] + ("Mine" in state["owned"][player])
        offers = [f"buy {card}" for card, price in self.prices.items() if price <= gold]
        return offers if player == state["turn"] % 2 else []

    def apply(self, state, player, action, rng):
        state["owned"][player].append(action[4:])
        return state | {"gold": rng.choice([1, 2, 2, 2, 2, 2, 3]), "turn": state["turn"] + 1}

    def outcome(self, state):
        first, second = (10 * own.count("Palace") + own.count("Hut") for own in state["owned"])
        wins = state["luck"] < 0.5 + (first - second) / 100
        return [float(wins), float(not wins)] if state["turn"] == 10 else None

    def tags(self, state, player, action):
        return [f"card:{action[4:]}"]


class Shopper(kibitz.Bot):
    def choose(self, game, state, player, actions, rng):
        has_mine = "Mine" in state["owned"][player]
        return next((each for each in actions if each != "buy Mine" or not has_mine), actions[0])
