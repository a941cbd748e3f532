"""Games that reward knowing a secret, and bots that try to."""

import copy
from dataclasses import dataclass

import kibitz


@dataclass
class Secret:
    cards: list[int]
    right: bool | None = None


class GuessTheCard(kibitz.Game):
    players = 1

    def setup(self, rng):
        return Secret(rng.sample(range(4), 4))

    def actions(self, state, player):
        return [0, 1, 2, 3]

    def apply(self, state, player, action, rng):
        state.right = action == state.cards[0]
        return state

    def outcome(self, state):
        return None if state.right is None else [float(state.right)]

    def redeal(self, state, player, rng):
        rng.shuffle(state.cards)
        return state


class GuessTheOpenCard(GuessTheCard):
    hidden = False
    redeal = kibitz.Game.redeal


class GuessTheDie(GuessTheOpenCard):
    def setup(self, rng):
        return Secret([0])

    def apply(self, state, player, action, rng):
        state.right = action == rng.randrange(4)
        return state


class Peeker(kibitz.Bot):
    def choose(self, game, state, player, actions, rng):
        return state.cards[0]


class Foreteller(kibitz.Bot):
    """Tries each action with a copy of its generator, hoping that the game rolls the same."""

    def choose(self, game, state, player, actions, rng):
        for action in actions:
            if game.apply(game.copy(state), player, action, copy.deepcopy(rng)).right:
                return action
        return actions[0]


class Vandal(kibitz.Bot):
    """Rigs the state that it is given."""

    def choose(self, game, state, player, actions, rng):
        state.cards[0] = 0
        return 0
