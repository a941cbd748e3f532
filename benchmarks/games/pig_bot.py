"""Optimal play of Pig for two, by value iteration."""

import functools

import numpy as np

import kibitz

TOLERANCE = 1e-9


@functools.cache
def solve(goal: int) -> tuple[np.ndarray, np.ndarray]:
    """The chance to win from the start of a turn, and whether to roll.

    The first is indexed by the mover's bank and the rival's, and the second by those and the pot.
    """
    wins = np.full((goal, goal), 0.5)
    rolls = np.zeros((goal, goal, goal), bool)
    while True:
        after_turn = np.vstack([1 - wins.T, np.ones((goal, goal))])  # by the bank that it ends with
        with_pot = np.ones((goal + 6, goal, goal))
        for pot in reversed(range(goal)):
            short = goal - pot  # from a bank this large, holding wins
            hold = after_turn[pot:goal]
            roll = (after_turn[:short] + with_pot[pot + 2 : pot + 7, :short].sum(axis=0)) / 6
            with_pot[pot, :short] = np.maximum(hold, roll) if pot else roll
            rolls[:short, :, pot] = roll > hold if pot else True
        change, wins = np.abs(with_pot[0] - wins).max(), with_pot[0]
        if change < TOLERANCE:
            return wins, rolls


class Optimal(kibitz.Bot):
    def choose(self, game, state, player, actions, rng):
        _, rolls = solve(game.goal)
        own, rival = state.banked[player], state.banked[1 - player]
        return "roll" if own + state.pot < game.goal and rolls[own, rival, state.pot] else "hold"
