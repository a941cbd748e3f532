"""Tower: a deck-building climb for one player.

Win eight fights in a row. Each turn you have 3 energy and five cards, and you see what the enemy
intends. Block lasts until your next turn. After each fight you rest a little, and may add one of
three cards that you do not own yet to your deck.

Poison hurts the enemy before it acts, and then falls by 1. A weak enemy deals a quarter less, and
an exposed one takes half as much again, for that many turns.
"""

from __future__ import annotations

from dataclasses import dataclass, field, replace

import kibitz


@dataclass(frozen=True)
class Card:
    name: str
    cost: int
    damage: int = 0
    hits: int = 1
    block: int = 0
    draw: int = 0
    energy: int = 0
    poison: int = 0
    weak: int = 0
    expose: int = 0
    might: int = 0  # added to each hit for the rest of the fight
    plating: int = 0  # block at the end of each turn for the rest of the fight
    heal: int = 0
    toll: int = 0  # health lost whenever the card is drawn
    recall: int = 0  # takes the top card of the discard pile into the hand
    once: int = 0  # leaves the fight when played
    starter: int = 0  # copies in the first deck


@dataclass(frozen=True)
class Intent:
    attack: int = 0
    block: int = 0
    rage: int = 0  # added to all its later attacks


@dataclass(frozen=True)
class Enemy:
    name: str
    floor: int
    health: int
    intents: tuple[Intent, ...]


ENEMIES = (
    Enemy("Cellar Rat", 0, 24, (Intent(6), Intent(8), Intent(4, rage=1))),
    Enemy("Candle Imp", 0, 20, (Intent(9), Intent(5, rage=2))),
    Enemy("Doorman", 1, 32, (Intent(10), Intent(5, block=5), Intent(7, rage=2))),
    Enemy("Moth Swarm", 1, 30, (Intent(7, rage=1), Intent(8))),
    Enemy("Stair Hound", 2, 38, (Intent(12), Intent(7), Intent(rage=3))),
    Enemy("Rust Monk", 2, 40, (Intent(6, block=6), Intent(11, rage=1))),
    Enemy("Bell Ringer", 3, 54, (Intent(rage=2), Intent(9), Intent(15))),
    Enemy("Glass Knight", 3, 46, (Intent(13), Intent(8, block=6, rage=2))),
    Enemy("Archivist", 4, 52, (Intent(8, rage=2), Intent(12), Intent(block=9))),
    Enemy("Gutter Drake", 4, 48, (Intent(14), Intent(6, rage=2), Intent(10))),
    Enemy("Clock Golem", 5, 64, (Intent(block=8, rage=3), Intent(17), Intent(9))),
    Enemy("Twin Shades", 5, 56, (Intent(11, rage=1), Intent(12))),
    Enemy("Roof Stalker", 6, 62, (Intent(16), Intent(8, block=6), Intent(9, rage=2))),
    Enemy("Storm Crow", 6, 66, (Intent(10, rage=2), Intent(13), Intent(5))),
    Enemy("Lamplighter", 7, 105, (Intent(11), Intent(block=10, rage=3), Intent(19), Intent(9))),
)

Action = tuple[str, str]  # ("play", card), ("end", ""), ("take", card) or ("skip", "")
END, SKIP = ("end", ""), ("skip", "")


@dataclass
class Foe:
    kind: int
    health: int
    step: int
    block: int = 0
    rage: int = 0
    poison: int = 0
    weak: int = 0
    exposed: int = 0

    def intent(self) -> Intent:
        intents = ENEMIES[self.kind].intents
        return intents[self.step % len(intents)]

    def threat(self) -> int:
        attack = self.intent().attack
        attack += self.rage if attack else 0
        return attack * 3 // 4 if self.weak else attack


@dataclass
class Run:
    health: int
    deck: list[str]
    cleared: int = 0
    foe: Foe | None = None
    offer: list[str] = field(default_factory=list)
    pile: list[str] = field(default_factory=list)
    hand: list[str] = field(default_factory=list)
    discard: list[str] = field(default_factory=list)
    energy: int = 0
    block: int = 0
    might: int = 0
    plating: int = 0


@dataclass(frozen=True)
class Tower(kibitz.Game[Run, Action]):
    health: int = 53
    rest: int = 4
    energy: int = 3
    hand_size: int = 5
    floors: int = 8
    cards: kibitz.Table[Card] = kibitz.read_table("tower_cards.csv", Card)  # noqa: RUF009
    players = 1

    def setup(self, rng: kibitz.Rng) -> Run:
        run = Run(self.health, [card.name for card in self.cards for _ in range(card.starter)])
        self._begin_fight(run, rng)
        return run

    def actions(self, state: Run, player: int) -> list[Action]:
        if state.foe is None:
            return [("take", name) for name in state.offer] + [SKIP]
        names = sorted(set(state.hand))
        return [("play", name) for name in names if self.cards[name].cost <= state.energy] + [END]

    def apply(self, state: Run, player: int, action: Action, rng: kibitz.Rng) -> Run:
        verb, name = action
        if state.foe is None:
            if verb == "take":
                state.deck.append(name)
            self._begin_fight(state, rng)
            return state
        if verb == "play":
            self._play(state, state.foe, self.cards[name], rng)
        else:
            self._end_turn(state, state.foe, rng)
        if state.foe.health <= 0 and state.health > 0:
            self._win_fight(state, rng)
        return state

    def outcome(self, state: Run) -> list[float] | None:
        if state.health <= 0:
            return [0.0]
        return [1.0] if state.cleared >= self.floors else None

    def _begin_fight(self, run: Run, rng: kibitz.Rng) -> None:
        kind = rng.choice(
            [i for i, enemy in enumerate(ENEMIES) if enemy.floor == min(run.cleared, 7)]
        )
        run.foe = Foe(kind, ENEMIES[kind].health, rng.randrange(len(ENEMIES[kind].intents)))
        run.offer, run.discard = [], list(run.deck)
        self._begin_turn(run, rng)

    def _begin_turn(self, run: Run, rng: kibitz.Rng) -> None:
        run.energy, run.block = self.energy, 0
        self._draw(run, self.hand_size, rng)

    def _draw(self, run: Run, count: int, rng: kibitz.Rng) -> None:
        for _ in range(count):
            if not run.pile:
                run.pile, run.discard = run.discard, []
                rng.shuffle(run.pile)
            if run.pile:
                run.hand.append(run.pile.pop())
                run.health -= self.cards[run.hand[-1]].toll

    def _play(self, run: Run, foe: Foe, card: Card, rng: kibitz.Rng) -> None:
        run.hand.remove(card.name)
        run.energy += card.energy - card.cost
        damage = self.damage_of(run, foe, card)
        foe.health -= max(0, damage - foe.block)
        foe.block = max(0, foe.block - damage)
        foe.poison += card.poison
        foe.weak += card.weak
        foe.exposed += card.expose
        run.block += card.block
        run.might += card.might
        run.plating += card.plating
        run.health = min(self.health, run.health + card.heal)
        if card.recall and run.discard:
            run.hand.append(run.discard.pop())
        self._draw(run, card.draw, rng)
        if not card.once:
            run.discard.append(card.name)

    def damage_of(self, run: Run, foe: Foe, card: Card) -> int:
        hit = card.damage + run.might if card.damage else 0
        return (hit * 3 // 2 if foe.exposed else hit) * card.hits

    def _end_turn(self, run: Run, foe: Foe, rng: kibitz.Rng) -> None:
        run.discard += run.hand
        run.hand = []
        foe.health -= foe.poison
        if foe.health <= 0:
            return
        run.health -= max(0, foe.threat() - run.block - run.plating)
        intent = foe.intent()
        foe.block, foe.rage, foe.step = intent.block, foe.rage + intent.rage, foe.step + 1
        foe.poison, foe.weak = max(0, foe.poison - 1), max(0, foe.weak - 1)
        foe.exposed = max(0, foe.exposed - 1)
        self._begin_turn(run, rng)

    def _win_fight(self, run: Run, rng: kibitz.Rng) -> None:
        run.cleared += 1
        run.health = min(self.health, run.health + self.rest)
        run.foe, run.pile, run.hand, run.discard = None, [], [], []
        run.energy = run.block = run.might = run.plating = 0
        run.offer = rng.sample([name for name in self.cards.names if name not in run.deck], 3)

    def redeal(self, state: Run, player: int, rng: kibitz.Rng) -> Run:
        rng.shuffle(state.pile)
        return state

    def copy(self, state: Run) -> Run:
        s = state
        return Run(
            s.health, s.deck[:], s.cleared, s.foe and replace(s.foe), s.offer[:], s.pile[:],
            s.hand[:], s.discard[:], s.energy, s.block, s.might, s.plating,
        )  # fmt: skip

    def progress(self, state: Run) -> float:
        return state.cleared / self.floors

    def describe(self, state: Run, player: int, action: Action) -> str:
        return "end turn" if action == END else " ".join(action).strip()

    def tags(self, state: Run, player: int, action: Action) -> list[str]:
        name = action[1]
        return [f"card:{name}"] if name and not self.cards[name].starter else []

    def catalog(self) -> list[str]:
        return [f"card:{card.name}" for card in self.cards if not card.starter]

    def metrics(self, state: Run) -> dict[str, float]:
        return {"floors cleared": state.cleared, "deck size": len(state.deck)}
