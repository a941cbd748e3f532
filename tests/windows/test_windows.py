"""The main jobs on Windows' Python, on two workers, with its default encodings."""

import json
import re
import shutil
import sys
import urllib.request
from pathlib import Path

import pytest

SOURCE = Path(__file__).resolve().parents[2] / "src"
QUICK = ["--bot", "random", "--no-balance"]
DUEL = ["playtest", "duel", "--games", 200, "--seed", 5]
NOT_FIGURES = re.compile(r"seconds|^(run|database|digest)$")

FRUIT = """
import kibitz

class Fruit(kibitz.Game):
    hidden = False

    def setup(self, rng):
        return ""

    def actions(self, state, player):
        return ["りんご", "Σύκο"] if player == 0 else []

    def apply(self, state, player, action, rng):
        return action

    def outcome(self, state):
        return {"りんご": [1, 0], "Σύκο": [0, 1]}.get(state)
"""

ENDS_ABRUPTLY = """
import os, kibitz

def end(doing, games, share):
    if games and share is not None:
        os._exit(9)

quick = {"bots": ["random"], "balance": False}
kibitz.playtest("pig", games=2000, seed=2, workers=2, on_progress=end, **quick)
"""


def figures(data):
    if isinstance(data, dict):
        return {key: figures(value) for key, value in data.items() if not NOT_FIGURES.search(key)}
    return [*map(figures, data)] if isinstance(data, list) else data


@pytest.fixture
def faulty(game):
    """tests/games/faulty.py, in a folder whose name is not in Windows' code page."""
    Path("мои игры").mkdir()
    shutil.copy(game("faulty:Race").removesuffix(":Race"), "мои игры")
    return r"мои игры\faulty.py"


@pytest.fixture(scope="module")
def duel(windows, tmp_path_factory):
    """A stored playtest, and its database."""
    db = tmp_path_factory.mktemp("duel") / "runs.db"
    return windows.json(*DUEL, "--db", db), db


def test_it_is_windows_and_this_working_tree(windows):
    code = "import sys, kibitz; print(sys.platform, sys.flags.utf8_mode, kibitz.__file__)"
    system, utf8, file = windows.python("-c", code).strip().split(maxsplit=2)
    assert (system, utf8) == ("win32", "0")
    assert file.replace("\\", "/").endswith((SOURCE / "kibitz/__init__.py").as_posix())


def test_a_crash_is_found_and_replayed(windows, faulty, line_of):
    report = windows.json("playtest", f"{faulty}:Crashes", "--games", 40, *QUICK, status=1)
    (crash,) = [each for each in report["findings"] if each["severity"] == "error"]
    assert crash["where"] == f"{faulty}:{line_of('crash').rsplit(':', 1)[1]}"
    shown = windows.kibitz("replay", crash["replay"], "--game", f"{faulty}:Crashes", status=1)
    assert "IndexError" in shown and crash["where"] in shown


def test_a_run_that_was_cut_off_is_resumed(windows, results):
    windows.python("-c", ENDS_ABRUPTLY, status=9)
    (stored,) = json.loads(windows.kibitz("runs", "list", "--json"))["runs"]
    assert 0 < stored["stored"] < 2000
    resumed = windows.json("playtest", "pig", "--resume")
    whole = windows.json("playtest", "pig", "--games", 2000, "--seed", 2, *QUICK)
    assert resumed["run"] == 1 and results(resumed) == results(whole)


def test_a_flat_game_is_compiled(windows):
    arguments = "playtest", "connect4", "--games", 300, *QUICK
    compiled, interpreted = windows.json(*arguments), windows.json(*arguments, "--interpreted")
    assert compiled["compiled"] and not interpreted["compiled"]
    assert compiled["seats"] == interpreted["seats"]


def test_numpy_can_multiply_matrices_of_the_size_that_weighing_many_tags_needs(windows):
    code = "import numpy; coins = numpy.ones((200, 28)); print((coins.T @ coins.copy()).sum())"
    assert float(windows.python("-c", code)) == 200 * 28 * 28


def test_a_pack_is_made_and_verified(windows, game):
    shutil.copy(game("solo:Jumps").removesuffix(":Jumps"), ".")
    windows.json("pack", "solo.py:Jumps", "--count", 3, "--out", "колода.jsonl")
    assert windows.json("verify", "колода.jsonl", "--game", "solo.py:Jumps")["verified"] == 3
    assert b"\r" not in Path("колода.jsonl").read_bytes()


def test_a_report_is_written(windows, duel):
    windows.kibitz("report", "last", "--db", duel[1], "--out", "duel.html")
    assert "Fireball" in Path("duel.html").read_text("utf-8")


def test_the_dashboard_starts(windows, duel):
    fetch = urllib.request.build_opener(urllib.request.ProxyHandler({})).open
    arguments = "dashboard", "--db", duel[1], "--port", 0, "--no-open"
    with windows.start("-m", "kibitz", *arguments) as server:
        try:
            home = re.search(r"http://127\.0\.0\.1:\d+", server.stdout.readline())[0]
            with fetch(f"{home}/runs/1", timeout=120) as page:
                assert "Fireball" in page.read().decode()
        finally:
            server.kill()


def test_names_in_any_script_reach_a_pipe(windows):
    Path("fruit.py").write_text(FRUIT, "utf-8")
    shown = windows.kibitz("think", "fruit.py", "--bot", "alphabeta")
    assert "Seat 0 plays: りんご" in shown and "Σύκο" in shown
    assert "梨.py" in windows.kibitz("check", "梨.py", status=2)


@pytest.mark.parametrize(("name", "words"), [("HoldsTheLock", "never"), ("Hoards", "of memory")])
def test_rules_that_cannot_be_interrupted_are_stopped_and_placed(windows, faulty, name, words):
    arguments = "check", f"{faulty}:{name}", "--hang-seconds", 5 if name == "Hoards" else 0.2
    report = json.loads(windows.kibitz(*arguments, "--json", status=1, KIBITZ_MEMORY="200"))
    (finding,) = report["findings"]
    assert words in finding["message"] and finding["where"].startswith(faulty)


@pytest.mark.skipif(sys.platform == "win32", reason="the comparison runs on Linux, with Wine")
def test_a_seed_gives_the_figures_that_it_gives_on_linux(duel, cli):
    on_linux = json.loads(cli(*DUEL, "--json").stdout)
    assert on_linux["effects"] and figures(duel[0]) == figures(on_linux)
