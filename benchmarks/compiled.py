"""Compiled Connect Four beside OpenSpiel's C++, on one core."""

from functools import partial
from pathlib import Path

import pyspiel
from measuring import compare, one_core, rate, stored_playtest

import kibitz

BOARDS = {"connect4": "connect4", "array board": str(Path(__file__).with_name("array_connect4.py"))}
SEARCH_SIZES, SIMS_A_ROUND = (10_000, 100_000), 500_000
MATCH_GAMES, MATCH_SIMS = 200, 1000
OUR_GAMES, THEIR_GAMES = 4_000_000, 200_000


def our_search(spec: str, sims: int) -> float:
    game, rng = kibitz.load_game(spec), kibitz.Rng(1)
    state, columns = game.setup(rng), list(range(7))
    kibitz.load_bot(game, "mcts:sims=1").choose(game, state, 0, columns, rng)  # compiles
    search = partial(
        kibitz.load_bot(game, f"mcts:sims={sims}").choose, game, state, 0, columns, rng
    )
    return rate(SIMS_A_ROUND, lambda: [search() for _ in range(SIMS_A_ROUND // sims)])


def their_search(sims: int) -> float:
    game = pyspiel.load_game("connect_four")
    rollout = pyspiel.RandomRolloutEvaluator(1, 1)
    bot = pyspiel.MCTSBot(game, rollout, 1.4, sims, 1000, False, 1, False)
    state = game.new_initial_state()
    return rate(SIMS_A_ROUND, lambda: [bot.step(state) for _ in range(SIMS_A_ROUND // sims)])


def our_games(spec: str) -> float:
    stored_playtest(spec, 1, workers=1)  # compiles
    return rate(OUR_GAMES, partial(stored_playtest, spec, OUR_GAMES, workers=1))


def their_games() -> float:
    """A search of one simulation with this many rollouts: its fastest way, all inside C++."""
    game = pyspiel.load_game("connect_four")
    rollouts = pyspiel.RandomRolloutEvaluator(THEIR_GAMES, 1)
    bot = pyspiel.MCTSBot(game, rollouts, 1.4, 1, 1000, False, 1, False)
    return rate(THEIR_GAMES, partial(bot.mcts_search, game.new_initial_state()))


def match_at_equal_simulations() -> None:
    """A faster search is worth nothing if each of its simulations is worth less."""
    game, rng = kibitz.load_game("connect4"), kibitz.Rng(1)
    peer_game, score = pyspiel.load_game("connect_four"), 0.0
    for number in range(MATCH_GAMES):
        rollout = pyspiel.RandomRolloutEvaluator(1, number)
        peer = pyspiel.MCTSBot(peer_game, rollout, 1.4, MATCH_SIMS, 1000, False, number, False)
        state, peer_state, our_seat = game.setup(rng), peer_game.new_initial_state(), number % 2
        while (outcome := game.outcome(state)) is None:
            seat, columns = peer_state.current_player(), peer_state.legal_actions()
            if seat == our_seat:
                column = kibitz.load_bot(game, f"mcts:sims={MATCH_SIMS}").choose(
                    game, state, seat, columns, rng
                )
            else:
                column = peer.step(peer_state)
            state = game.apply(state, seat, column, rng)
            peer_state.apply_action(column)
        score += outcome[our_seat]
    print(f"MCTS against OpenSpiel's C++ MCTSBot, both at {MATCH_SIMS:,} simulations a move")
    print(f"    scores {score / MATCH_GAMES:.1%} over {MATCH_GAMES} games", flush=True)


def main() -> None:
    match_at_equal_simulations()
    with one_core():
        for name, spec in BOARDS.items():
            for sims in SEARCH_SIZES:
                title = f"MCTS of {sims:,} simulations, {name}, against OpenSpiel's C++ MCTSBot"
                ours, theirs = partial(our_search, spec, sims), partial(their_search, sims)
                compare(title, "simulations", ours, theirs)
            title = f"A whole stored playtest, {name}, against OpenSpiel's C++ random games"
            compare(title, "games", partial(our_games, spec), their_games)


if __name__ == "__main__":
    main()
