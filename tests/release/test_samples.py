"""What each release stored still opens, whole."""

import contextlib
import json
import platform
import shutil
import sqlite3
from pathlib import Path

import pytest

import kibitz

RELEASES = sorted(Path(__file__).with_name("samples").iterdir())

pytestmark = pytest.mark.usefixtures("release")


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def release(request):
    shutil.copytree(request.param, ".", dirs_exist_ok=True)
    return request.param


def holds(new, old):
    """A later release may add fields."""
    if isinstance(old, dict):
        return all(key in new and holds(new[key], value) for key, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return new == old


def test_a_database():
    with contextlib.closing(sqlite3.connect("old.db")) as database:
        database.executescript(Path("database.sql").read_text("utf-8"))
        summaries = dict(database.execute("SELECT id, summary FROM runs"))
    rows = {}
    for run in kibitz.list_runs(db="old.db"):
        for file in kibitz.export(run.id, out=str(run.id), format="jsonl", db="old.db"):
            rows[f"{run.id}/{file.stem}"] = len(file.read_text("utf-8").splitlines())
        assert run.game in kibitz.report(run.id, db="old.db").read_text("utf-8")
    assert holds(rows, json.loads(Path("rows.json").read_text("utf-8")))
    findings = map(json.loads, Path("1/findings.jsonl").read_text("utf-8").splitlines())
    assert holds([*findings], json.loads(summaries[1])["findings"])

    copy = kibitz.copy_run("night", db="old.db", to="new.db")
    assert copy.stored == next(r.stored for r in kibitz.list_runs(db="old.db") if r.name == "night")
    again = kibitz.playtest("harbour.py", games=50, workers=1, db="old.db")
    assert again.run == len(summaries) + 1
    assert kibitz.compare("night", again.run, db="old.db").changes


def test_a_replay():
    result = kibitz.replay("replay.json", game="harbour.py")
    assert result.error.kind == "invariant" and "purse has burst" in result.error.message
    assert result.fits
    if platform.python_version() == "3.11.7":  # a dataclass's digest covers a file of Python's own
        assert not result.rules_changed


def test_a_pack_and_its_rule_file():
    result = kibitz.verify("pack.jsonl", game="patience.toml", workers=1)
    assert (result.count, result.verified, result.findings) == (2, 2, [])


@pytest.mark.parametrize(
    "bot", ["skipper.toml", "levels.toml:level=2", "shipped.json:level=2", "champion.json"]
)
def test_a_personality(bot):
    game = kibitz.load_game("harbour.py")
    state = game.setup(kibitz.Rng())
    state.offer = ["Salt", "Gold"]
    thought = kibitz.think(game, bot, state=state)
    assert (thought.action, thought.strategy) == ("Gold", "hoard")


def test_an_engines_game_file(release):
    assert kibitz.think(release / "nim.toml", "alphabeta").action == "1"
