"""Plain Python rules beside a bare loop and beside OpenSpiel's Python MCTS, on one core."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyspiel
from measuring import compare, one_core, rate, stored_playtest
from open_spiel.python.algorithms import mcts
from open_spiel.python.games import tic_tac_toe  # noqa: F401  (it registers the game)

import kibitz

BARE_DUEL = str(Path(__file__).with_name("bare_duel.py"))
GAMES = {"pig": 20_000, "tictactoe": 200_000, BARE_DUEL: 15_000, "duel": 8000}
SIMS, SEARCHES = 1000, 5


def bare_loop(name: str, count: int) -> None:
    """The least that plays these rules at random: it checks, counts and stores nothing."""
    game, rng = kibitz.load_game(name), kibitz.Rng(1)
    for _ in range(count):
        state = game.setup(rng)
        while game.outcome(state) is None:
            for seat in range(game.players):
                actions = list(game.actions(state, seat))
                if actions and (action := rng.choice(actions)) is not kibitz.WAIT:
                    mover, chosen = seat, action
            state = game.apply(state, mover, chosen, rng)


def our_search() -> float:
    game, rng = kibitz.load_game("tictactoe"), kibitz.Rng(1)
    search = partial(
        kibitz.load_bot(game, f"mcts:sims={SIMS}").choose,
        game,
        game.setup(rng),
        0,
        [*range(9)],
        rng,
    )
    return rate(SIMS * SEARCHES, lambda: [search() for _ in range(SEARCHES)])


def their_search() -> float:
    game: Any = pyspiel.load_game("python_tic_tac_toe")
    chance = np.random.RandomState(1)
    rollout = mcts.RandomRolloutEvaluator(1, chance)
    bot = mcts.MCTSBot(game, 1.4, SIMS, rollout, solve=False, random_state=chance)
    state = game.new_initial_state()
    return rate(SIMS * SEARCHES, lambda: [bot.step(state) for _ in range(SEARCHES)])


def main() -> None:
    with one_core():
        for name, count in GAMES.items():
            compare(
                f"A bare loop over {Path(name).stem}, against a whole stored playtest",
                "games",
                partial(rate, count, partial(bare_loop, name, count)),
                partial(rate, count, partial(stored_playtest, name, count, workers=1)),
            )
        title = "MCTS, tictactoe, against OpenSpiel's Python MCTSBot on its Python tic-tac-toe"
        compare(title, "simulations", our_search, their_search)


if __name__ == "__main__":
    main()
