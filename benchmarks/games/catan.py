"""Catan for two, on the `catanatron` package, and a bot that comes with it."""

import random
from dataclasses import dataclass

from catanatron.game import TURNS_LIMIT, Game
from catanatron.models.actions import generate_playable_actions
from catanatron.models.enums import DEVELOPMENT_CARDS, ActionType
from catanatron.models.player import Color, Player
from catanatron.players.search import VictoryPointPlayer

import kibitz

COLORS = (Color.RED, Color.BLUE)
BY_CHANCE = {ActionType.ROLL, ActionType.MOVE_ROBBER, ActionType.DISCARD}


@dataclass(frozen=True)
class Catan(kibitz.Game):
    def setup(self, rng):
        while True:  # catanatron shuffles the seats, and here red is always seat 0
            game = Game([Player(color) for color in COLORS], seed=rng.randint(1, 1 << 30))
            if game.state.colors == COLORS:
                game.seed = game.id = None  # the seed gives away the order of the deck
                return game

    def actions(self, state, player):
        return state.state.playable_actions if player == state.state.current_player_index else []

    def apply(self, state, player, action, rng):
        if action.action_type in BY_CHANCE:
            random.seed(rng.random())
        state.execute(action, validate_action=False)
        state.state.actions.clear()  # the log names each development card that was bought
        return state

    def outcome(self, state):
        if winner := state.winning_color():
            return [float(color == winner) for color in COLORS]
        return [0.5, 0.5] if state.state.num_turns >= TURNS_LIMIT else None

    def copy(self, state):
        return state.copy()

    def describe(self, state, player, action):
        verb = action.action_type.value
        return verb if action.value is None else f"{verb} {action.value}"

    def redeal(self, state, player, rng):
        """Only development cards are secret: the rival has the resources that no one else has."""
        counts, rival = state.state.player_state, f"P{1 - player}"
        hand = [
            card for card in DEVELOPMENT_CARDS for _ in range(counts[f"{rival}_{card}_IN_HAND"])
        ]
        shown_points, winner = counts[f"{rival}_VICTORY_POINTS"], state.winning_color()
        while True:  # a hand that would have won already is not one that the rival can hold
            kibitz.shuffle_together([hand, state.state.development_listdeck], rng)
            counts |= {f"{rival}_{card}_IN_HAND": hand.count(card) for card in DEVELOPMENT_CARDS}
            counts[f"{rival}_ACTUAL_VICTORY_POINTS"] = shown_points + hand.count("VICTORY_POINT")
            if state.winning_color() == winner:
                break
        if player != state.state.current_player_index:
            state.state.playable_actions = generate_playable_actions(state.state)
        return state


class VictoryPoints(kibitz.Bot):
    """The package's only bot that looks ahead. Its WeightedRandomPlayer is about as strong."""

    def choose(self, game, state, player, actions, rng):
        random.seed(rng.random())
        return VictoryPointPlayer(COLORS[player]).decide(state, actions)
