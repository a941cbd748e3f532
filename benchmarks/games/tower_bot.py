"""A scripted bot for Tower.

It drafts from a tier list, and spends energy where it saves most health.
"""

from __future__ import annotations

import kibitz

# Best first. It skips when none of these is on offer.
TIERS = [
    "Sunlance", "Counterweight", "Shoulder Charge", "Brace", "Duck and Roll", "Maul", "Hew",
    "Sidestep", "Lunge", "Twin Cut", "Flick", "Hamstring", "Barricade", "Leech Bite", "Deep Breath",
    "Rockfall", "Scale Coat", "Whetstone", "Find the Gap", "Hail of Nails", "Bog Flask",
    "Nettle Dart", "Poultice", "Pocket Sand", "Survey", "Rebound", "Windlass",
]  # fmt: skip
HEALTH = 1.3  # a point of health, in points of damage


class Climber(kibitz.Bot):
    def choose(self, game, state, player, actions, rng):
        if state.foe is None:
            return self.draft(actions)
        foe = state.foe
        cards = [game.cards[name] for name in state.hand if game.cards[name].cost <= state.energy]
        lethal = self.lethal(game, state, cards)
        best, best_rate = actions[-1], 0.0
        for card in cards:
            worth = (
                game.damage_of(state, foe, card) + 9 * card.heal
                if lethal
                else self.worth(game, state, card)
            )
            net = card.cost - card.energy
            rate = worth / net if net > 0 else 100 * worth
            if card.recall and worth > 0:
                rate = 0.1  # last, so that there is something good to take back
                if state.discard and not game.cards[state.discard[-1]].starter:
                    rate = 50
            if rate > best_rate:
                best, best_rate = ("play", card.name), rate
        return best

    def draft(self, actions):
        wanted = [action for action in actions if action[1] in TIERS]
        return min(wanted, key=lambda action: TIERS.index(action[1])) if wanted else actions[-1]

    def lethal(self, game, state, cards):
        foe, energy, total = state.foe, state.energy, 0
        for card in sorted(
            cards, key=lambda card: -game.damage_of(state, foe, card) / (card.cost + 0.01)
        ):
            if card.cost <= energy:
                energy -= card.cost
                total += game.damage_of(state, foe, card)
        return total > foe.block and total - foe.block + foe.poison >= foe.health

    def worth(self, game, state, card):
        foe = state.foe
        turns = min(5.0, foe.health / 14)
        unblocked = max(0, foe.threat() - state.block - state.plating)
        worth = game.damage_of(state, foe, card) + HEALTH * min(card.block, unblocked)
        worth += (
            card.poison * min(turns + 0.3, 2.2)
            + card.might * 2 * turns
            + card.plating * HEALTH * turns
        )
        worth += HEALTH * (
            min(card.heal * 1.5, game.health - state.health) + card.weak * (0.5 + unblocked / 4)
        )
        worth += card.expose * (1.5 if foe.exposed else 3.5)
        worth += card.draw * (2.5 if state.energy > card.cost - card.energy else 0)
        if card.recall and state.discard:
            back = game.cards[state.discard[-1]]
            worth += not back.recall and back.cost <= state.energy
        return worth
