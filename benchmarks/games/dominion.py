"""Dominion's first-game kingdom, on the `pyminion` package."""

import logging
from dataclasses import dataclass

from pyminion.bots.examples import BigMoneyUltimate
from pyminion.expansions import base
from pyminion.game import Game
from pyminion.player import Player

import kibitz

logging.disable()

KINGDOM = [
    base.cellar, base.market, base.merchant, base.militia, base.mine,
    base.moat, base.remodel, base.smithy, base.village, base.workshop,
]  # fmt: skip


class Decider:
    """Passes pyminion's questions on to one seat. It always plays all of its treasures."""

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

    def discard_decision(self, card, valid_cards, min_num_discard=0, max_num_discard=-1, **_):
        return self._some(f"{card} discard", valid_cards, min_num_discard, max_num_discard)

    def trash_decision(self, card, valid_cards, min_num_trash=0, max_num_trash=-1, **_):
        return self._some(f"{card} trash", valid_cards, min_num_trash, max_num_trash)

    def gain_decision(self, card, valid_cards, min_num_gain=0, max_num_gain=-1, **_):
        return self._some(f"{card} gain", valid_cards, min_num_gain, max_num_gain)

    def topdeck_decision(self, card, valid_cards, min_num_topdeck=0, max_num_topdeck=-1, **_):
        return self._some(f"{card} put back", valid_cards, min_num_topdeck, max_num_topdeck)

    def multi_play_decision(self, card, valid_cards, **_):
        return self.ask(self.seat, valid_cards, f"{card} repeat")

    def _some(self, verb, cards, least, most):
        return self.ask.some(self.seat, cards, verb, least=least, most=None if most < 0 else most)


@dataclass(frozen=True)
class Dominion(kibitz.LoopGame):
    rival_seat: int = -1
    """pyminion's BigMoneyUltimate takes this seat, which is then never asked anything."""
    any_kingdom: bool = False
    """Each game has ten random cards of the base set."""

    def play(self, ask):
        seats = [
            BigMoneyUltimate() if seat == self.rival_seat else Player(Decider(ask, seat))
            for seat in range(self.players)
        ]
        kingdom = None if self.any_kingdom else KINGDOM
        game = Game(seats, [base.base_set], kingdom, random_order=False, log_stdout=False)
        winners = ask.about(game).play().winners
        return [(seat in winners) / len(winners) for seat in seats]

    def redeal(self, state, player, rng):
        own, rival = state.live.players[player], state.live.players[1 - player]
        rng.shuffle(own.deck.cards)
        kibitz.shuffle_together([rival.hand.cards, rival.deck.cards], rng)
        return state
