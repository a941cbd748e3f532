"""A seed decides a run's results, whatever becomes of its processes."""

import contextlib
import json
import os
import signal
import sqlite3
import subprocess
import sys
import time
from pathlib import Path

import pytest

import kibitz
from kibitz.runs import workers
from kibitz.simulate.spec import GameSpec, info_of


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("fair:Snatch", {"games": 600}),
        ("fair:Snatch", {"games": 30, "testers": ["least-tried", "all"], "ticks": 30}),
        ("fair:Partners", {"games": 40, "bots": ["mcts:sims=10", "random"]}),
        ("faulty:CrashesTwoWays", {"games": 1000}),
    ],
)
def test_one_and_two_workers_agree(game, results, name, options):
    one, two, other = (
        results(kibitz.playtest(game(name), workers=workers, seed=seed, **options))
        for workers, seed in [(1, 7), (2, 7), (1, 8)]
    )
    assert one == two != other


def stored_games():
    with contextlib.suppress(sqlite3.Error), contextlib.closing(sqlite3.connect("runs.db")) as db:
        return db.execute("select total(stop - start) from batches where stage = 0").fetchone()[0]
    return 0


@contextlib.contextmanager
def under_way(*arguments):
    """A playtest in another process, once it has stored some of its games."""
    command = [sys.executable, "-m", "kibitz", "playtest", *arguments, "--db", "runs.db", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            while process.poll() is None and not (Path("runs.db").exists() and stored_games() > 50):
                time.sleep(0.02)
            yield process
        finally:
            process.kill()


def test_a_killed_run_resumes_to_the_same_results(results):
    with under_way("duel", "--games", "600", "--seed", "3", "--set", "life=15"):
        pass
    assert 0 < stored_games() < 600
    resumed = kibitz.playtest("duel", db="runs.db", resume=True)
    whole = kibitz.playtest("duel", games=600, seed=3, settings={"life": 15})
    assert resumed.run == 1 and stored_games() == 600
    assert results(resumed) == results(whole)
    assert list(resumed.results()) == list(whole.results())


@pytest.mark.skipif(os.name == "nt", reason="a test cannot send Ctrl-C to one Windows process")
def test_ctrl_c_keeps_and_summarises_what_is_done():
    with under_way("pig", "--games", "10000000") as process:
        process.send_signal(signal.SIGINT)
        report = json.loads(process.communicate(timeout=60)[0])
    assert (process.returncode, report["status"]) == (130, "interrupted")
    assert report["games"] == report["seats"][0]["games"] == stored_games() > 0


KILLED_ONCE = """
import os, pathlib
from kibitz.games import pig

class Pig(pig.Pig):
    def setup(self, rng):
        marker = pathlib.Path("kill me")
        if rng.random() < 0.01 and marker.exists():
            marker.unlink()
            os._exit(9)
        return super().setup(rng)
"""


def test_a_worker_that_dies_once_costs_no_game_and_blames_nobody(results):
    Path("killed.py").write_text(KILLED_ONCE)
    calm = kibitz.playtest("killed.py", games=500, workers=1)
    Path("kill me").touch()
    troubled = kibitz.playtest("killed.py", games=500, workers=1)
    assert results(troubled) == results(calm) and "second try" in troubled.notes[0]


def test_rules_may_print_what_the_console_cannot(as_users_run_it, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    Path("loud.py").write_text(
        "from kibitz.games.pig import Pig\n\nprint('♥')\n\nclass Loud(Pig): ...", encoding="utf-8"
    )
    with workers.started(1) as (worker,):
        assert info_of(worker, GameSpec.of("loud.py:Loud", {})).name == "Loud"


def interrupted(spec, **options):
    def press_ctrl_c(doing, games, share):
        if games and share is not None:
            raise KeyboardInterrupt

    return kibitz.playtest(spec, games=3000, on_progress=press_ctrl_c, **options)


def test_resuming_refuses_other_rules_options_or_versions(monkeypatch):
    Path("killed.py").write_text(KILLED_ONCE)
    assert interrupted("killed.py").status == "interrupted"
    with pytest.raises(kibitz.InputError, match="started with seed = 0, not 5"):
        kibitz.playtest("killed.py", seed=5, resume=True)
    Path("killed.py").write_text(KILLED_ONCE.replace("0.01", "0.02"))
    with pytest.raises(kibitz.InputError, match="rules have changed since run 1"):
        kibitz.playtest("killed.py", resume=True)
    monkeypatch.setattr("kibitz.runs.resuming.version", lambda: "99.0")
    with pytest.raises(kibitz.InputError, match=r"started by Kibitz .*, not 99\.0"):
        kibitz.playtest("killed.py", resume=True)


def test_a_database_never_chooses_code_to_run(game):
    interrupted(game("guessing:GuessTheCard"), bots=[game("guessing:Peeker")])
    with pytest.raises(kibitz.InputError, match="Name it again: --bot"):
        kibitz.playtest(game("guessing:GuessTheCard"), resume=True)


def test_a_run_is_stored_with_its_rules():
    report = kibitz.playtest("pig", games=3, settings={"goal": "20"})
    with contextlib.closing(sqlite3.connect(".kibitz/kibitz.db")) as db:
        digest, numbers = db.execute("select digest, numbers from runs").fetchone()
    assert (digest, json.loads(numbers)) == (report.digest, {"goal": 20, "players": 2})
