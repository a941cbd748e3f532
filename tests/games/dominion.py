"""Glue for the `pyminion` package, which is a blocking loop on the global `random`."""

import logging
from dataclasses import dataclass

from pyminion.expansions import base, intrigue
from pyminion.game import Game
from pyminion.player import Player

import kibitz

logging.disable()


class Decider:
    def __init__(self, ask, seat):
        self.ask, self.seat = ask, seat

    def action_phase_decision(self, valid_actions, player, game):
        return self.ask(self.seat, [*valid_actions, None], "play")

    def treasure_phase_decision(self, valid_treasures, player, game):
        return valid_treasures

    def buy_phase_decision(self, valid_cards, player, game):
        return self.ask(self.seat, [*valid_cards, None], "buy", tag=True)

    def binary_decision(self, prompt, card, **_):
        return self.ask(self.seat, [True, False], card.name)

    def multiple_option_decision(self, card, options, player, game, num_choices=1, **_):
        chosen = self.ask.some(self.seat, options, least=num_choices, most=num_choices)
        return [options.index(each) for each in chosen]

    def deck_position_decision(self, num_deck_cards, **_):
        return self.ask(self.seat, range(num_deck_cards + 1), "position")

    def multi_play_decision(self, valid_cards, **_):
        return self.ask(self.seat, valid_cards, "repeat")

    def __getattr__(self, name):  # discard_decision, trash_decision, gain_decision and the like
        def decide(valid_cards, **given):
            limits = {key[:3]: n for key, n in given.items() if "_num_" in key and n >= 0}
            verb, least, most = name.split("_")[0], limits.get("min", 0), limits.get("max")
            return self.ask.some(self.seat, valid_cards, verb, least=least, most=most)

        return decide


@dataclass(frozen=True)
class Dominion(kibitz.LoopGame):
    players: int = 2

    def play(self, ask):
        seats = [Player(Decider(ask, seat), player_id=str(seat)) for seat in range(self.players)]
        cards = [base.base_set, intrigue.intrigue_set]
        game = ask.about(Game(seats, cards, random_order=False, log_stdout=False))
        winners = game.play().winners
        return [(seat in winners) / len(winners) for seat in seats]
