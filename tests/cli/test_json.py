"""Each command's --json, with the fields that scripts rely on."""

import json
import shutil
from pathlib import Path

import pytest

SAMPLES = Path(__file__).parents[1] / "release" / "samples" / "0.1"
PUZZLE = "patience.toml --interpreted --workers 1 --nodes 5000"
GAME = "harbour.py --workers 1"
FIELDS = {
    f"solve {PUZZLE} --count 2": "id verdict moves nodes seconds",
    f"winnability {PUZZLE} --count 2": "solvable unsolvable unknown low high",
    f"hint {PUZZLE} --deals pack.jsonl": "verdict move",
    f"tutorial {PUZZLE} --deals pack.jsonl": "version steps",
    f"shortcuts {PUZZLE} --count 2": "shortcuts",
    "verify pack.jsonl --game patience.toml --workers 1": "verified findings",
    f"match {GAME} greedy random --games 2": "bots",
    f"restrict {GAME} --never Gold --games 10": "loss",
    f"compare {GAME} --to turns=4 --games 10": "changes",
    f"balance {GAME} --vary turns=4,8 --goal length=7..9 --games 5 --trials 2": "met changes",
    f"calibrate {GAME} --bot skipper.toml --levels 2 --games 2 --out new.toml": "levels",
}


@pytest.mark.parametrize("command", FIELDS, ids=lambda command: command.split()[0])
def test_a_command_prints_json_or_words(cli, command):
    shutil.copytree(SAMPLES, ".", dirs_exist_ok=True)
    data, words = cli(*command.split(), "--json"), cli(*command.replace("new.", "next.").split())
    assert (data.returncode, words.returncode) == (0, 0), data.stderr + words.stderr
    assert data.stdout and words.stdout and not words.stdout.startswith("{")
    for line in data.stdout.splitlines():
        assert json.loads(line).keys() >= set(FIELDS[command].split())
