"""A scripted bot for Arena.

It spends its mana well, trades up, holds its flood, and sees lethal attacks.
"""

from __future__ import annotations

import kibitz

HERO = -1


def body(creature) -> float:
    return 1 + creature.attack + 0.8 * creature.health


def harm(creature, damage: int) -> float:
    return body(creature) if damage >= creature.health else 0.5 * damage


class Duelist(kibitz.Bot):
    def choose(self, game, state, player, actions, rng):
        me, foe = state.sides[player], state.sides[1 - player]
        at_hero = [move for move in actions if move.target == HERO and move.verb != "end"]
        burn = [
            move
            for move in at_hero
            if move.verb == "play" and game.cards[move.card].effect == "bolt"
        ]
        burn.sort(key=lambda move: -game.cards[move.card].amount)
        swings = [move for move in at_hero if move.verb == "attack"]
        reach = sum(me.board[move.source].attack for move in swings)
        if reach + (game.cards[burn[0].card].amount if burn else 0) >= foe.life:
            return (swings + burn)[0]

        theirs, mine = sum(c.attack for c in foe.board), sum(c.attack for c in me.board)
        pressed = theirs + 3 >= me.life or theirs * foe.life > 1.5 * mine * me.life
        face = (
            0.25 if pressed else 1.0 if foe.life <= 12 else 0.6
        )  # the worth of a point of hero damage

        plays = {}  # each card's best use
        for move in actions:
            if move.verb == "play":
                worth = self.worth(game, me, foe, move, face)
                if worth > plays.get(move.card, (0,))[0]:
                    plays[move.card] = (worth, move)
        plan = self.plan(
            [(game.cards[name].cost, *plays[name]) for name in me.hand if name in plays], me.mana
        )
        attacks = [move for move in actions if move.verb == "attack"]
        if plan:
            order = {"flood": 0, "draw": 1, "rally": 3}
            move = min(plan, key=lambda move: order.get(game.cards[move.card].effect, 2))
            if not (game.cards[move.card].effect == "flood" and swings):
                return move
            return swings[0]

        best, best_gain = actions[-1], 0.0
        for move in attacks:
            attacker = me.board[move.source]
            if move.target == HERO:
                gain = face * attacker.attack
            else:
                other = foe.board[move.target]
                gain = harm(other, attacker.attack) * (1.3 if pressed else 1) - harm(
                    attacker, other.attack
                )
                if (
                    other.keyword == "guard"
                    and sum(c.attack for c in me.board if c.ready) >= other.health
                ):
                    gain += 3
            if gain > best_gain:
                best, best_gain = move, gain
        return best

    def plan(self, options, mana):
        """The plays worth most together, within the mana."""
        best = {0: (0.0, ())}
        for cost, worth, move in options:
            for spent, (total, moves) in list(best.items()):
                if spent + cost <= mana and total + worth > best.get(spent + cost, (0,))[0]:
                    best[spent + cost] = (total + worth, (*moves, move))
        return max(best.values(), key=lambda entry: entry[0])[1]

    def worth(self, game, me, foe, move, face):
        card = game.cards[move.card]
        worth = body(card) + bool(card.keyword) if card.health else 0
        if card.effect == "bolt" and move.target == HERO:
            worth += 0.3 * card.amount if foe.life <= 8 else 0
        elif card.effect == "bolt":
            other = foe.board[move.target]
            worth += (
                body(other) + 1 if card.amount >= other.health and body(other) > card.amount else 0
            )
        elif card.effect == "destroy":
            worth += body(foe.board[move.target]) + 1 if body(foe.board[move.target]) >= 7 else 0
        elif card.effect == "draw":
            worth += card.amount * (2.5 if len(me.hand) <= 3 else 1) if len(me.deck) > 3 else -2
        elif card.effect == "rally":
            worth += 2 * card.amount * len(me.board) if card.health or len(me.board) >= 2 else 0
        elif card.effect == "flood":
            worth += self.flood(me, foe, card.amount)
        elif card.effect in ("hit", "heal"):
            worth += 0.3 * card.amount
        return worth

    def flood(self, me, foe, amount):
        swing = sum(harm(c, amount) for c in foe.board) - sum(harm(c, amount) for c in me.board)
        return swing if swing >= (4 if me.life <= 10 else 9) else 0
