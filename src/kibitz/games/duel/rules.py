"""Duel: two factions spend mana on creatures and spells, to bring the other's life to zero.

A turn gives a card and more mana than the last. At its end each of the player's creatures hits
the creature across from it, which hits back, or else the other player. Mana that is left over can
pay for a Counterspell during the other player's turn. One card is too strong, on purpose.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import kibitz
from kibitz.games.duel.observers import Summonings
from kibitz.games.duel.pieces import Arena, Card, Creature, Move, Side

CARDS = kibitz.read_table("cards.csv", Card)
FACTIONS = ("Ember", "Tide")
END, RESOLVE = Move("end"), Move("resolve")


@dataclass(frozen=True)
class Duel(kibitz.Game[Arena, Move]):
    cards: kibitz.Table[Card] = CARDS
    life: int = 20
    copies: int = 2  # of each card in a deck
    hand: int = 3
    second_seat_cards: int = 2  # extra, to make up for going second
    most_mana: int = 6
    most_creatures: int = 4
    fatigue: int = 3  # life lost for each draw from an empty deck

    players = 2

    def setup(self, rng: kibitz.Rng) -> Arena:
        sides = []
        for seat, faction in enumerate(rng.sample(FACTIONS, 2)):
            deck = [card.name for card in self.cards if card.faction in (faction, "any")]
            side = Side(faction, self.life, deck * self.copies)
            rng.shuffle(side.deck)
            self.draw(side, self.hand + seat * self.second_seat_cards)
            sides.append(side)
        state = Arena(sides)
        self.begin_turn(state)
        return state

    def actions(self, state: Arena, player: int) -> Iterator[Move]:
        if state.spell is None:
            if player == state.active:
                yield from self.plays(state, player)
                yield END
        elif player == state.active:
            yield RESOLVE
        else:
            counters = [card for card in self.affordable(state, player) if card.kind == "counter"]
            yield from (Move("play", card.name) for card in counters)
            yield kibitz.WAIT

    def apply(self, state: Arena, player: int, action: Move, rng: kibitz.Rng) -> Arena:
        if action == END:
            self.attack(state)
            state.turns += 1
            self.begin_turn(state)
        elif action == RESOLVE:
            self.resolve(state)
        else:
            self.play(state, player, action)
        return state

    def outcome(self, state: Arena) -> list[float] | None:
        first, second = state.sides
        if first.life > 0 and second.life > 0:
            return None
        if first.life <= 0 and second.life <= 0:
            return [0.5, 0.5]
        return [float(first.life > 0), float(second.life > 0)]

    # The steps of a turn

    def affordable(self, state: Arena, player: int) -> list[Card]:
        side = state.sides[player]
        cards = [self.cards[name] for name in sorted(set(side.hand))]
        return [card for card in cards if card.cost <= side.mana]

    def plays(self, state: Arena, player: int) -> Iterator[Move]:
        has_room = len(state.sides[player].creatures) < self.most_creatures
        for card in self.affordable(state, player):
            if card.kind == "strike":
                for creature in state.sides[1 - player].creatures:
                    yield Move("play", card.name, creature.id)
            elif card.kind in ("blast", "boon") or (card.kind == "creature" and has_room):
                yield Move("play", card.name)

    def play(self, state: Arena, player: int, move: Move) -> None:
        side, card = state.sides[player], self.cards[move.card]
        side.hand.remove(card.name)
        side.mana -= card.cost
        if card.kind == "creature":
            state.summoned += 1
            side.creatures.append(Creature(state.summoned, card.name, card.health))
        else:
            state.spell = None if card.kind == "counter" else move

    def resolve(self, state: Arena) -> None:
        assert state.spell
        card, target = self.cards[state.spell.card], state.spell.target
        own, other = state.sides[state.active], state.sides[1 - state.active]
        state.spell = None
        if card.kind == "blast":
            other.life -= card.damage
        for creature in other.creatures:
            if creature.id == target:
                creature.health -= card.damage
        own.life += card.health
        self.draw(own, card.draw)
        self.bury(state)

    def attack(self, state: Arena) -> None:
        own, other = state.sides[state.active], state.sides[1 - state.active]
        for lane, attacker in enumerate(own.creatures):
            damage = self.cards[attacker.card].damage
            if lane < len(other.creatures):
                blocker = other.creatures[lane]
                blocker.health -= damage
                attacker.health -= self.cards[blocker.card].damage
            else:
                other.life -= damage
        self.bury(state)

    def bury(self, state: Arena) -> None:
        for side in state.sides:
            side.creatures = [creature for creature in side.creatures if creature.health > 0]

    def begin_turn(self, state: Arena) -> None:
        side = state.sides[state.active]
        side.mana = min(state.turns // 2 + 1, self.most_mana)
        self.draw(side, 1)

    def draw(self, side: Side, count: int) -> None:
        for _ in range(count):
            if side.deck:
                side.hand.append(side.deck.pop())
            else:
                side.life -= self.fatigue

    # What Kibitz can make use of

    def copy(self, state: Arena) -> Arena:
        sides = [side.copy() for side in state.sides]
        return Arena(sides, state.turns, state.summoned, state.spell)

    def redeal(self, state: Arena, player: int, rng: kibitz.Rng) -> Arena:
        own, other = state.sides[player], state.sides[1 - player]
        rng.shuffle(own.deck)
        kibitz.shuffle_together([other.hand, other.deck], rng)
        return state

    def roles(self, state: Arena) -> list[str]:
        return [side.faction for side in state.sides]

    def check(self, state: Arena) -> None:
        for side in state.sides:
            assert side.mana >= 0, "mana was overspent"
            assert len(side.creatures) <= self.most_creatures, "too many creatures"

    def features(self, state: Arena, player: int) -> dict[str, float]:
        side, casting = state.sides[player], state.spell if player == state.active else None
        spell = self.cards[casting.card] if casting else None
        return {
            "life": side.life,
            "attack": sum(self.cards[creature.card].damage for creature in side.creatures),
            "health": sum(creature.health for creature in side.creatures),
            "cards": len(side.hand),
            "spell": spell.damage + spell.health + spell.draw if spell else 0,
        }

    def progress(self, state: Arena) -> float:
        return 1 - min(*(side.life for side in state.sides), self.life) / self.life

    def personalities(self) -> dict[str, Path]:
        return {"cpu": Path(__file__).with_name("cpu.toml")}

    def tags(self, state: Arena, player: int, action: Move) -> list[str]:
        return [f"card:{action.card}"] if action.card else []

    def catalog(self) -> list[str]:
        return [f"card:{card.name}" for card in self.cards]

    def metrics(self, state: Arena) -> dict[str, float | str]:
        attacked = state.sides[state.active].life <= 0  # an attack ends the turn; a spell does not
        return {"turns": state.turns, "won by": "creatures" if attacked else "a spell"}

    def observers(self) -> list[kibitz.Observer]:
        return [Summonings()]

    def show(self, state: Arena, player: int) -> str:
        lines = []
        for seat, side in enumerate(state.sides):
            hand = ", ".join(side.hand) if seat == player else f"{len(side.hand)} cards"
            creatures = ", ".join(f"{each.card} ({each.health})" for each in side.creatures)
            lines.append(
                f"seat {seat}, {side.faction}: life {side.life}, mana {side.mana}; "
                f"hand: {hand or 'empty'}; in play: {creatures or 'nothing'}"
            )
        if state.spell:
            lines.append(f"being cast: {self.describe(state, state.active, state.spell)}")
        return "\n".join(lines)

    def depict(self, state: Arena, player: int | None) -> Iterator[kibitz.Row]:
        for seat in (0, 1) if player == 1 else (1, 0):  # the viewer's own side is at the bottom
            side, secret = state.sides[seat], player not in (seat, None)
            hand = [self.cards[name].in_hand(face_down=secret) for name in side.hand]
            creatures = [self.cards[each.card].in_play(each) for each in side.creatures]
            parts: list[kibitz.Counter | kibitz.Pile] = [
                kibitz.Counter("Life", side.life, most=self.life),
                kibitz.Counter("Mana", side.mana, most=self.most_mana),
                kibitz.Counter("Deck", len(side.deck)),
                kibitz.Pile("In play", creatures),
            ]
            if state.spell and seat == state.active:
                parts.append(kibitz.Pile("Casting", [state.spell.card]))
            yield kibitz.Row(f"Seat {seat}, {side.faction}", parts)
            yield kibitz.Row("", [kibitz.Pile(f"Seat {seat}'s hand", hand)])

    def describe(self, state: Arena, player: int, action: Move) -> str:
        if action.target is None:
            return f"{action.verb} {action.card}".strip()
        (target,) = (c for c in state.sides[1 - player].creatures if c.id == action.target)
        return f"play {action.card} on {target.card} #{target.id}"

    def announce(self, state: Arena, player: int, action: Move, onlooker: int) -> str:
        return self.describe(state, player, action)  # every card is played face up
