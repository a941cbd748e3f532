"""Stores a file of each format as this version writes it, for later versions to open.

For a release that changes a format, copy the last folder of samples under the new version's number,
and run this. Never run it over the samples of a version that is out.
"""

import contextlib
import json
import shutil
import sqlite3
import tempfile
from importlib.metadata import version
from pathlib import Path

import kibitz

SAMPLES = Path(__file__).resolve().with_name("samples") / version("kibitz").rpartition(".")[0]
GAME, PUZZLE = "harbour.py", "patience.toml"


def play_every_kind_of_run():
    small = {"workers": 1, "interpreted": True}
    observers = [f"{GAME}:Purses"]
    failed = kibitz.playtest(GAME, games=12, settings={"purse": 10}, observers=observers, **small)
    shutil.copy(failed.findings[0].replay, "replay.json")
    kibitz.playtest(GAME, games=160, name="night", goals=["length=5..7"], **small)
    kibitz.restrict(GAME, never=["Gold"], games=20, **small)
    kibitz.balance(GAME, {"turns": "4,8"}, goals=["length=7..9"], games=5, trials=3, **small)
    kibitz.match(GAME, ["skipper.toml", "random"], games=4, **small)
    kibitz.calibrate(GAME, "skipper.toml", out="levels.toml", levels=2, games=2, **small)
    few = {"generations": 1, "population": 4, "games": 2, "final_games": 2}
    kibitz.evolve(GAME, "skipper.toml", out="champion.json", **few, **small)
    kibitz.solve(PUZZLE, count=2, nodes=5000, **small)
    kibitz.winnability(PUZZLE, count=3, nodes=5000, **small)
    kibitz.pack(PUZZLE, count=2, for_all={"draw": "1,3"}, out="pack.jsonl", **small)
    kibitz.ship(GAME, "levels.toml", out="shipped.json")


def tables_as_exported():
    return {
        f"{run.id}/{file.stem}": [*map(json.loads, file.read_text("utf-8").splitlines())]
        for run in kibitz.list_runs()
        for file in kibitz.export(run.id, out=f"tables/{run.id}", format="jsonl")
    }


def main():
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        for name in (GAME, PUZZLE, "cargo.csv", "skipper.toml"):
            shutil.copy(SAMPLES / name, name)
        play_every_kind_of_run()
        counts = {name: len(rows) for name, rows in tables_as_exported().items()}
        Path("rows.json").write_text(json.dumps(counts, indent=0) + "\n", "utf-8")
        with contextlib.closing(sqlite3.connect(".kibitz/kibitz.db")) as database:
            Path("database.sql").write_text("\n".join(database.iterdump()) + "\n", "utf-8")
        written = "replay.json levels.toml champion.json pack.jsonl shipped.json rows.json"
        for name in [*written.split(), "database.sql"]:
            text = Path(name).read_text("utf-8").replace(f"{Path.cwd()}/", "")
            (SAMPLES / name).write_text(text, "utf-8")


if __name__ == "__main__":
    main()
