"""Games in Godot, .NET and Node over the bridge, beside each engine's own bare loop, on one core.

Name some of `js`, `godot` and `csharp` to run only those, and `speed` or `memory` for one part.
"""

import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import psutil
from measuring import compare, one_core, rate, stored_playtest

import kibitz
from kibitz.backends.engine.game import EngineGame

LOOPS = Path(__file__).with_name("bare_loops")
MEMORY_GAMES, MEMORY_PARTS = 100_000, 10


@dataclass(frozen=True)
class Runtime:
    rules: str
    loop: str
    bare_command: list[str]
    games: int


GODOT = ["godot", "--headless", "--no-header", "--script", "bare.gd", "--"]
RUNTIMES = {
    "js": Runtime("joust.mjs", "bare.mjs", ["node", "bare.mjs"], 3_000_000),
    "godot": Runtime("joust.gd", "bare.gd", GODOT, 80_000),
    "csharp": Runtime("Joust.cs", "Program.cs", ["dotnet", "bin/Rules.dll"], 2_500_000),
}


def project(folder: Path, name: str, four_methods: bool) -> Path:
    """What `kibitz new` writes, optimised and with a bare loop."""
    file, rules = kibitz.new(folder, engine=name), folder / RUNTIMES[name].rules
    shutil.copy(LOOPS / RUNTIMES[name].loop, folder)
    file.write_text(file.read_text().replace('"Debug"', '"Release"'))
    if four_methods:
        kept = re.split(r"(?://|#) Those four methods", rules.read_text())[0]
        rules.write_text(kept + ("" if name == "godot" else "}\n"))
    kibitz.load_game(file)  # builds it
    return file


def bare_rate(runtime: Runtime, folder: Path) -> float:
    """The loop times itself, so the engine's start is not counted against it."""
    command = [*runtime.bare_command, str(runtime.games)]
    return runtime.games / float(subprocess.check_output(command, cwd=folder))


def playtest_rate(file: Path, games: int) -> float:
    return rate(games, partial(stored_playtest, file, games, workers=1, bots=["random"]))


def speed(name: str, bare: Path, whole: Path) -> None:
    runtime = RUNTIMES[name]
    with one_core():
        compare(
            f"{name}: a whole stored playtest of Joust's four methods, against a bare loop",
            "games",
            partial(playtest_rate, bare, runtime.games),
            partial(bare_rate, runtime, bare.parent),
        )
        tagged = playtest_rate(whole, runtime.games)
        print(f"    {tagged:,.0f} in one round with its tags, which the loop skips", flush=True)


def memory(name: str, file: Path) -> None:
    """Games that are played whole inside the engine, and as many that each take a handle."""
    game, sizes, count = kibitz.load_game(file), [], MEMORY_GAMES // MEMORY_PARTS
    assert isinstance(game, EngineGame)
    engine = next(each for each in psutil.Process().children() if each.cwd() == str(file.parent))
    streams = [kibitz.Rng(seed) for seed in range(4)]
    for part in range(MEMORY_PARTS):
        game.call({"call": "play", "seed": str(part * count), "count": count, "max_actions": 100})
        for _ in range(count):
            assert game.roll_out(game.setup(streams[0]), streams, 100)
        sizes.append(f"{engine.memory_info().rss / 1e6:.0f}")
    print(
        f"{name}: the engine's MB after each {2 * count:,} games\n    {' '.join(sizes)}", flush=True
    )


def main(chosen: Sequence[str] = ()) -> None:
    for name in [name for name in RUNTIMES if name in chosen] or RUNTIMES:
        if not shutil.which(RUNTIMES[name].bare_command[0]):
            print(f"{name}: skipped, since {RUNTIMES[name].bare_command[0]} is not installed")
            continue
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            whole = project(Path(folder, "whole"), name, four_methods=False)
            if "memory" not in chosen:
                speed(name, project(Path(folder, "bare"), name, four_methods=True), whole)
            if "speed" not in chosen:
                memory(name, whole)


if __name__ == "__main__":
    main(sys.argv[1:])
