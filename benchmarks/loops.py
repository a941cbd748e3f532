"""A blocking loop under Kibitz, beside the same loop alone: the `pyminion` package."""

import contextlib
import random
import sys
import threading
from pathlib import Path
from typing import Any

import psutil
from measuring import compare, one_core, rate

import kibitz

GLUE = Path(__file__).parent.parent / "tests" / "games" / "dominion.py"
GAMES, SOAKED_GAMES = 100, 2000


class RandomAsk(kibitz.Ask):
    """Answers at once, so that the loop never pauses."""

    def __call__(self, seat: int, options: Any, verb: str = "", *, tag: bool = False) -> Any:
        return random.choice(list(dict.fromkeys(options)))


def play(game: Any, seeds: range, most_actions: int = sys.maxsize) -> None:
    for seed in seeds:
        rng, choosing = kibitz.Rng(seed), random.Random(seed)
        state = game.setup(rng)
        with contextlib.suppress(AssertionError):  # pyminion fails in a rare game
            for _ in range(most_actions):
                if game.outcome(state):
                    break
                seat = next(seat for seat in range(game.players) if game.actions(state, seat))
                state = game.apply(state, seat, choosing.choice(game.actions(state, seat)), rng)


def play_bare(game: Any, seeds: range) -> None:
    for seed in seeds:
        random.seed(seed)
        with contextlib.suppress(AssertionError):
            game.play(RandomAsk(game.players))


def main() -> None:
    game: Any = kibitz.load_game(GLUE)
    with one_core():
        compare(
            "pyminion as a LoopGame, against its bare loop",
            "games",
            lambda: rate(GAMES, lambda: play(game, range(GAMES))),
            lambda: rate(GAMES, lambda: play_bare(game, range(GAMES))),
        )
    before = psutil.Process().memory_info().rss
    play(game, range(SOAKED_GAMES), most_actions=20)
    grown = (psutil.Process().memory_info().rss - before) / 1e6
    print(
        f"    after {SOAKED_GAMES:,} more, each abandoned in play: {grown:+.1f} MB, "
        f"{threading.active_count()} thread"
    )


if __name__ == "__main__":
    main()
