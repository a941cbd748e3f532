"""Each option that a message advises exists on the command that printed it."""

import os
import re
import shlex
from pathlib import Path

import pytest
import typer

from kibitz.cli.main import app

COMMANDS = typer.main.get_command(app).commands


@pytest.mark.parametrize(
    "command",
    [
        ["check"],
        ["playtest", "--games", "1"],
        ["match", "--games", "2", "random", "random"],
        ["restrict", "--games", "2", "--never", "walk"],
        ["balance", "--games", "2", "--vary", "goal=5..9"],
        ["compare", "--games", "2", "--to", "goal=19"],
        ["calibrate", "--games", "2", "--bot", "mcts:sims=2", "--levels", "2"],
    ],
    ids=lambda words: words[0],
)
def test_advice_on_long_games_can_be_followed(cli, game, command):
    name, *rest = command
    done = cli(
        name, game("faulty:Race"), *rest, "--max-actions", 4, "--hang-seconds", 9, "--workers", 1
    )
    assert done.stdout or "No game" in done.stderr
    flags = {flag for option in COMMANDS[name].params for flag in option.opts}
    assert set(re.findall(r"--[a-z-]+", done.stdout + done.stderr)) - {"--game", "--bot"} <= flags


def test_the_steps_after_a_finding_confirm_its_fix(cli):
    rules = f"{Path(__file__).parent.parent / 'web' / 'spells.py'}:Spells"
    playtest = ["playtest", rules, "--games", 2000, "--workers", 1, "--db", "own.db"]
    steps = re.findall(r"^  (--set .*|kibitz compare .*)$", cli(*playtest).stdout, re.MULTILINE)
    change, (_, *compare) = (shlex.split(step, posix=os.name != "nt") for step in steps)
    cli(*playtest, *(word.strip('"') for word in change))
    assert "Really moved" in cli(*(word.strip('"') for word in compare)).stdout
