"""Ten times the games, cards, actions a state and deals; more workers; and the time to start.

Name parts to run only those. Only `workers` and `start` need a quiet machine. Not for Windows.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from measuring import KIBITZ, compare, rate, stored_playtest

import kibitz

MARKET = Path(__file__).resolve().with_name("market.py")
GAMES = {"pig": 20_000, "connect4": 8_000_000}

# Each has the usual size, and commands in which {size} varies. deals.jsonl holds that many.
GROWTH = {
    "games": (2000, "playtest duel --games {size}"),
    "compiled-games": (600_000, "playtest connect4 --games {size}"),
    "cards": (100, "playtest {market} --games 3000 --set cards={size}"),
    "actions": (
        50,
        "playtest {market} --games 20 --bot greedy --bot mcts:sims=50 --set on_offer={size}",
    ),
    "deals-played": (1000, "playtest golf --deals deals.jsonl --games {size} --no-balance"),
    "deals-solved": (200, "solve golf --deals deals.jsonl --nodes 5000"),
    "deals-packed": (
        50,
        "pack golf --count {size} --nodes 5000 --out pack.jsonl",
        "verify pack.jsonl",
    ),
}
MOST_TIMES = 13
"""Ten, and room for noise."""


def usage_of(arguments, folder):
    """A command's processor time, with its worker's, and the peak megabytes of the larger."""
    with subprocess.Popen([*KIBITZ, *arguments], cwd=folder, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    unit = 1 if sys.platform == "darwin" else 1024
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * unit / 1e6


def cost(commands, size):
    """The time and memory of whole commands on one worker, in a new folder."""
    with tempfile.TemporaryDirectory() as folder:
        if "deals.jsonl" in commands[0]:
            golf = kibitz.load_game("golf")
            lines = (json.dumps({"deal": golf.deal(kibitz.Rng(n))}) for n in range(size))
            Path(folder, "deals.jsonl").write_text("\n".join(lines), encoding="utf-8")
        names = {"size": size, "market": MARKET}
        lines = ([word.format(**names) for word in command.split()] for command in commands)
        seconds, megabytes = zip(
            *(usage_of([*words, "--workers", "1"], folder) for words in lines), strict=True
        )
    return sum(seconds), max(megabytes)


def growth(name):
    """Starting would hide a time that grows too fast, so a tiny size's time is taken off both."""
    usual, *commands = GROWTH[name]
    cost(commands, 2)  # compiles
    (start, _), (few, less), (many, more) = (cost(commands, n) for n in (2, usual, 10 * usual))
    times = (many - start) / (few - start)
    print(
        f"{name}, {10 * usual:,} against {usual:,}\n"
        f"    {many:.1f} against {few:.1f} s, of which {start:.1f} at any size: {times:.1f} times\n"
        f"    {more:.0f} against {less:.0f} MB: {more / less:.2f} times",
        flush=True,
    )
    if max(times, more / less) > MOST_TIMES:
        print("    OUT OF PROPORTION", flush=True)


def workers():
    for game, count in GAMES.items():
        stored_playtest(game, 2, workers=2)  # compiles
        two, one = (partial(stored_playtest, game, count, workers=n) for n in (2, 1))
        title = f"Two workers against one, {game}, whole stored playtests"
        compare(title, "games", partial(rate, count, two), partial(rate, count, one))


def median_seconds(command):
    run = partial(subprocess.run, command, check=True, stdout=subprocess.DEVNULL)
    return statistics.median(1 / rate(1, run) for _ in range(15))


def start():
    ours, empty = median_seconds([*KIBITZ, "--help"]), median_seconds([sys.executable, "-c", ""])
    print(f"kibitz --help, against an empty Python\n    {ours:.3f} against {empty:.3f} s")


PARTS = {name: partial(growth, name) for name in GROWTH} | {"workers": workers, "start": start}


def main(*parts):
    for part in parts or PARTS:
        PARTS[part]()


if __name__ == "__main__":
    main(*sys.argv[1:])
