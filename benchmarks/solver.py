"""The solver beside Solvitaire and each game's specialist, on one core at 2 seconds a deal.

The deals are 200 fresh ones of each game. To use others, name a folder that holds
klondike3.jsonl, freecell2.jsonl and blackhole.jsonl. A `verdict` on a line there is checked too.
"""

import json
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

from measuring import KIBITZ, one_core
from solver_peers import PEERS

import kibitz

SECONDS, COUNT = 2, 200
GAMES = {
    "klondike3": ["klondike"],
    "freecell2": ["freecell", "--set", "cells=2"],
    "blackhole": ["blackhole"],
}


def ours(game: list[str], file: Path) -> tuple[list[str], float]:
    """The verdicts of one whole `kibitz solve`, and its CPU time with its worker's."""
    command = [*KIBITZ, "solve", *game, "--deals", str(file), "--seconds", str(SECONDS), "--json"]
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    with tempfile.TemporaryDirectory() as folder:
        output = subprocess.check_output([*command, "--workers", "1"], cwd=folder)
    spent = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
    return [json.loads(line)["verdict"] for line in output.splitlines()], spent


def decided(verdicts: list[str]) -> int:
    return len(verdicts) - verdicts.count("unknown")


def contradictions(first: list[str], second: list[str]) -> int:
    return sum({*pair} == {"solvable", "unsolvable"} for pair in zip(first, second, strict=True))


def race(name: str, file: Path) -> None:
    lines = [json.loads(line) for line in file.read_text().splitlines()]
    subprocess.run([*KIBITZ, "hint", *GAMES[name]], check=True, capture_output=True)  # compiles
    verdicts, spent = ours(GAMES[name], file)
    wrong = contradictions(verdicts, [line.get("verdict", "unknown") for line in lines])
    print(f"{name}, {len(lines)} deals")
    print(f"    Kibitz: {decided(verdicts)} decided in {spent:.1f} s, {wrong} against the file")
    for peer in PEERS[name]:
        if peer.path is None:
            print(f"    {peer.name}: not found. Put it on PATH, or its path in {peer.variable}.")
            continue
        results = [peer.solve(line["deal"], SECONDS) for line in lines]
        theirs, seconds = [verdict for verdict, _ in results], sum(cpu for _, cpu in results)
        print(
            f"    {peer.name}: {decided(theirs)} decided in {seconds:.1f} s, of which Kibitz takes "
            f"{spent / seconds:.2f}; {contradictions(verdicts, theirs)} contradictions",
            flush=True,
        )


def fresh_deals(name: str, folder: str) -> Path:
    game, file = kibitz.load_game(GAMES[name][0]), Path(folder, f"{name}.jsonl")
    lines = (json.dumps({"id": seed, "deal": game.deal(kibitz.Rng(seed))}) for seed in range(COUNT))
    file.write_text("\n".join(lines))
    return file


def main(given: str | None = None) -> None:
    with one_core(), tempfile.TemporaryDirectory() as folder:
        for name in GAMES:
            race(
                name, Path(given, f"{name}.jsonl").resolve() if given else fresh_deals(name, folder)
            )


if __name__ == "__main__":
    main(*sys.argv[1:])
