import json
import shlex
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.usefixtures("as_users_run_it")
@pytest.mark.parametrize("flags", [[], ["--flat"]])
def test_a_new_game_checks_and_playtests_cleanly(cli, flags):
    file = "my gäme/first try.py"
    assert cli("new", file, *flags).returncode == 0
    assert json.loads(cli("check", file, "--json").stdout)["findings"] == []
    played = cli("playtest", file, "--games", 200)
    assert played.returncode == 0 and "Seat 0 scores" in played.stdout
    again = cli("new", file)
    assert again.returncode == 2 and "already exists" in again.stderr


def test_json_has_the_promised_fields_and_nothing_else_is_printed(cli):
    Path("noisy.py").write_text(
        "from kibitz.games import pig\nprint('hello')\n"
        "class Noisy(pig.Pig):\n"
        "    def check(self, state):\n"
        "        print(state)\n"
        "        assert state.pot < 25\n"
    )
    done = cli("playtest", "noisy.py", "--games", 100, "--json")
    report = json.loads(done.stdout)
    assert done.returncode == 1 and report["games"] == 100
    assert report["seats"][0].keys() >= {"win_rate", "draw_rate", "score", "low", "high"}
    assert report["findings"][0].keys() >= {"kind", "subject", "severity", "replay"}
    again = cli("replay", report["findings"][0]["replay"], "--game", "noisy.py", "--json")
    replayed = json.loads(again.stdout)
    assert again.returncode == 1 and replayed["error"]["kind"] == "invariant"
    assert replayed["outcome"] is None and replayed["actions"][-1]["text"] == "roll"
    thought = cli("think", "noisy.py", "--bot", "random", "--json")  # runs the rules in-process
    assert json.loads(thought.stdout)["action"] in ("roll", "hold") and "hello" in thought.stderr


def test_a_finding_leads_to_its_replay_and_on_to_a_regression_test(cli, game):
    summary = cli("playtest", game("faulty:Crashes"), "--games", 20).stdout
    (command,) = [line for line in summary.splitlines() if "kibitz replay" in line]
    shown = cli(*shlex.split(command, posix=sys.platform != "win32")[1:]).stdout
    assert "3. seat" in shown and "state.squares[2] += 1" in shown
    assert "kibitz" not in shown[shown.index("Traceback") : shown.rindex("IndexError")].replace(
        str(Path(__file__).parents[2]), ""
    )
    Path("test_it.py").write_text("import kibitz\n" + shown.splitlines()[-1].strip())
    tested = subprocess.run([sys.executable, "-m", "pytest"], capture_output=True, text=True)
    assert "1 failed" in tested.stdout and "IndexError" in tested.stdout


@pytest.mark.parametrize(
    ("name", "level", "status"),
    [("FavoursASeat", "error", 0), ("FavoursASeat", "warning", 1), ("Crashes", "never", 0)],
)
def test_fail_on_moves_the_line(cli, game, name, level, status):
    done = cli("playtest", game(f"faulty:{name}"), "--games", 1000, "--fail-on", level)
    assert done.returncode == status


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("playtest broken.py", "broken.py:2: syntax error"),
        ("playtest brokn.py", "There is no file brokn.py. Did you mean 'broken.py'?"),
        ("playtest raises.py", "raises.py:1: ModuleNotFoundError"),
        ("playtest partial.py", "Add apply(self, state, player, action, rng)"),
        ("playtest arity.py", "arity.py:3: Kibitz calls 'setup' as setup(self, rng)"),
        ("playtest empty.py", "defines no subclass of kibitz.Game"),
        ("playtest empty", "Did you mean 'empty.py'?"),
        ("playtest eager.py", "eager.py:2: this starts Kibitz while"),
        ("playtest pgi", "Did you mean 'pig'?"),
        ("playtest pig --set gaol=50", "no rule number 'gaol'. Did you mean 'goal'?"),
        ("playtest pig --set goal", "NAME=VALUE"),
        ("playtest pig --set players=0", "players must be a number from 1"),
        ("playtest pig --bot mtcs", "Did you mean 'mcts'?"),
        ("playtest pig --bot mcts:sim=5", "Did you mean 'sims'?"),
        ("playtest pig --bot mcts:sims=0", "sims must be above 0"),
        ("playtest pig --games 0", "games must be above 0"),
        ("playtest pig --deals empty.py", "is empty"),
        ("check pig --set goal=many", "'many' is not a whole number"),
        ("replay nothing.json", "There is no file nothing.json"),
    ],
)
def test_bad_input_gets_a_short_message_and_status_2(cli, arguments, message):
    Path("broken.py").write_text("import kibitz\nclass Game(:\n")
    Path("raises.py").write_text("import no_such_module\n")
    Path("eager.py").write_text("import kibitz\nkibitz.playtest('eager.py')\n")
    Path("empty.py").write_text("")
    Path("partial.py").write_text(
        "import kibitz\nclass G(kibitz.Game):\n actions = outcome = print"
    )
    Path("arity.py").write_text(
        "from kibitz.games import pig\nclass G(pig.Pig):\n def setup(self): pass"
    )
    done = cli(*arguments.split())
    assert done.returncode == 2 and message in done.stderr
    assert len(done.stderr.splitlines()) <= 2 and done.stdout == ""


def test_names_in_a_game_stay_text(cli):
    Path("odd.py").write_text(
        "from kibitz.games import pig\nclass Odd(pig.Pig):\n"
        "    def tags(self, state, player, action): return ['[/bold]:smile:\\x1b[2J']\n"
    )
    assert "[/bold]:smile:\\x1b[2J" in cli("playtest", "odd.py", "--games", 3).stdout


def test_help_loads_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "kibitz", "--help"]
    done = subprocess.run(command, capture_output=True, text=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "playtest" in done.stdout and "typer" in imported
    assert not imported & {"numpy", "numba", "sqlalchemy", "rich.console"}
