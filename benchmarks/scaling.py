"""More workers, more games, and the time to start."""

import contextlib
import statistics
import subprocess
import sys
import tempfile
import time
from functools import partial

import psutil
from measuring import compare, rate, stored_playtest

GAMES = {"pig": 40_000, "connect4": 15_000_000}
KIBITZ = [sys.executable, "-m", "kibitz"]


def peak_megabytes(game: str, games: int) -> float:
    """The most memory that the command and its workers hold together."""
    peak = 0
    with tempfile.TemporaryDirectory() as folder:
        command = [*KIBITZ, "playtest", game, "--games", str(games), "--workers", "2"]
        process = psutil.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
        while process.poll() is None:
            with contextlib.suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(each.memory_info().rss for each in family))
            time.sleep(0.02)
    return peak / 1e6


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
        few, many = (peak_megabytes(game, games) for games in (100_000, 1_000_000))
        print(f"Peak memory, {game}, 1,000,000 games against 100,000")
        print(f"    {many:.0f} against {few:.0f} MB: {many / few:.2f} times", flush=True)
    ours, empty = median_seconds([*KIBITZ, "--help"]), median_seconds([sys.executable, "-c", ""])
    print(f"kibitz --help, against an empty Python\n    {ours:.3f} against {empty:.3f} s")


if __name__ == "__main__":
    main()
