"""More workers, more games, and the time to start."""

import statistics
import subprocess
import sys
from functools import partial

from measuring import KIBITZ, compare, peak_megabytes, rate, stored_playtest

GAMES = {"pig": 40_000, "connect4": 15_000_000}


def median_seconds(command: list[str]) -> float:
    run = partial(subprocess.run, command, check=True, stdout=subprocess.DEVNULL)
    return statistics.median(1 / rate(1, run) for _ in range(15))


def main() -> None:
    for game, count in GAMES.items():
        stored_playtest(game, 2, workers=2)  # compiles
        two, one = (partial(stored_playtest, game, count, workers=n) for n in (2, 1))
        title = f"Two workers against one, {game}, whole stored playtests"
        compare(title, "games", partial(rate, count, two), partial(rate, count, one))
    for game in ("tictactoe", "connect4"):
        few, many = (
            peak_megabytes(["playtest", game, "--games", games, "--workers", "2"], sum)
            for games in ("100000", "1000000")
        )
        print(f"Peak memory, {game}, 1,000,000 games against 100,000")
        print(f"    {many:.0f} against {few:.0f} MB: {many / few:.2f} times", flush=True)
    ours, empty = median_seconds([*KIBITZ, "--help"]), median_seconds([sys.executable, "-c", ""])
    print(f"kibitz --help, against an empty Python\n    {ours:.3f} against {empty:.3f} s")


if __name__ == "__main__":
    main()
