"""A sound card game, and versions of it with one of the usual mistakes each."""

import copy
import random
from dataclasses import dataclass

import kibitz


@dataclass
class Pile:
    points: int = 0


@dataclass
class Table:
    deck: list[int]
    hands: list[list[int]]
    piles: list[Pile]
    turn: int = 0
    boost: int = 1


@dataclass(frozen=True)
class Sound(kibitz.Game):
    def setup(self, rng):
        deck = list(range(12))
        rng.shuffle(deck)
        return Table(deck[6:], [deck[:3], deck[3:6]], [Pile(), Pile()])

    def actions(self, state, player):
        if player != state.turn:
            return []
        return [*sorted(state.hands[player]), *["boost"] * (state.boost == 1)]

    def apply(self, state, player, action, rng):
        if action == "boost":
            state.boost = 2
            return state
        state.hands[player].remove(action)
        state.piles[player].points += action * state.boost
        state.turn, state.boost = 1 - player, 1
        return state

    def outcome(self, state):
        if any(state.hands):
            return None
        first, second = (pile.points for pile in state.piles)
        return [0.5, 0.5] if first == second else [float(first > second), float(second > first)]

    def redeal(self, state, player, rng):
        kibitz.shuffle_together([state.deck, state.hands[1 - player]], rng)
        return state


class SoundWithShortcuts(Sound):
    """Its copy shares a list that no action changes, and its key ignores the order of hands."""

    def copy(self, state):
        piles = [Pile(pile.points) for pile in state.piles]
        return Table(state.deck, [hand[:] for hand in state.hands], piles, state.turn, state.boost)

    def redeal(self, state, player, rng):
        state.deck = state.deck[:]
        return super().redeal(state, player, rng)

    def key(self, state):
        lead = state.piles[0].points - state.piles[1].points
        return tuple(map(frozenset, state.hands)), lead, state.turn, state.boost


class SoundWithPublicChance(Sound):
    def setup(self, rng):
        state = super().setup(rng)
        state.dealer, state.discards = rng.randrange(2), [state.deck.pop()]
        state.heroes = rng.sample(["elf", "orc", "imp"], 2)
        return state

    def show(self, state, player):
        return str(state.hands[player])


class NoReturn(Sound):
    def apply(self, state, player, action, rng):  # NoReturn
        if action != "boost":
            return super().apply(state, player, action, rng)
        state.boost = 2
        return None


class HoldsReferences(Sound):
    def actions(self, state, player):  # HoldsReferences
        return [(action, state.piles[player]) for action in super().actions(state, player)]

    def apply(self, state, player, action, rng):
        return super().apply(state, player, action[0], rng)


class SharesAList(Sound):
    def copy(self, state):  # SharesAList
        twin = copy.deepcopy(state)
        twin.hands = list(state.hands)
        return twin


class DropsAField(Sound):
    def copy(self, state):  # DropsAField
        return Table(*copy.deepcopy([state.deck, state.hands, state.piles]), state.turn)


class GlobalRandom(Sound):
    def setup(self, rng):
        state = super().setup(rng)
        random.shuffle(state.deck)  # GlobalRandom
        return state


class ShufflesActions(Sound):
    def actions(self, state, player):  # ShufflesActions
        return sorted(super().actions(state, player), key=lambda _: random.SystemRandom().random())


class ReturnsASet(Sound):
    def actions(self, state, player):  # ReturnsASet
        return set(super().actions(state, player))


class ListsASet(Sound):
    def actions(self, state, player):  # ListsASet
        return list({str(action) for action in super().actions(state, player)})

    def apply(self, state, player, action, rng):
        return super().apply(state, player, action if action == "boost" else int(action), rng)


class KeyIgnoresAField(Sound):
    def key(self, state):  # KeyIgnoresAField
        return repr((state.deck, state.hands, state.piles, state.turn))


class RedealsNothing(Sound):
    def redeal(self, state, player, rng):  # RedealsNothing
        return state


class ForgetsTheOtherHand(Sound):
    def redeal(self, state, player, rng):  # ForgetsTheOtherHand
        rng.shuffle(state.deck)
        return state

    def show(self, state, player):
        return str(state.hands[player])


class ShufflesEachPileAlone(Sound):
    def redeal(self, state, player, rng):  # ShufflesEachPileAlone
        rng.shuffle(state.deck)
        rng.shuffle(state.hands[1 - player])
        return state


class RedealsItsOwnHand(Sound):
    def redeal(self, state, player, rng):  # RedealsItsOwnHand
        kibitz.shuffle_together([state.deck, *state.hands], rng)
        return state


class SortsWhileListing(Sound):
    def actions(self, state, player):  # SortsWhileListing
        state.hands[player].sort()
        return super().actions(state, player)


class KeepsTheRng(Sound):
    def setup(self, rng):  # KeepsTheRng
        state = super().setup(rng)
        state.rng = rng
        return state
