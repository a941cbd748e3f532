"""Every command on each kind of bundled game: it works, or it does not apply and says so."""

import dataclasses
import io
import json
import shlex
import socket
import sys
from pathlib import Path

import pytest
from typer.main import get_command

import kibitz
from kibitz.backends.loading import bundled_games
from kibitz.bots.builtin import BOTS
from kibitz.cli.main import app, main
from kibitz.formats.replays import Recording, Script
from kibitz.game.contract import defines
from kibitz.jobs.play.serve import Server

SMALL = {
    "duel": "life=3",
    "gridiron": "series=2 downs=1 gaps=12",
    "keeps": "turns=2",
    "pig": "goal=4",
    "converge": "target=2 piles=12",
    "golf": "stock=4",
    "klondike": "stock=1 piles=11 redeals=0 returns=false spaces=none",
    "pyramid": "rows=2",
    "spider": "decks=1 stock=0 stock_to=waste piles=12 spaces=none build=suit",
}
"""Rule numbers that make a game short. Every solitaire also gets a deck of three ranks."""
KINDS = [
    name
    for name, own in sorted(bundled_games().items())
    if name in SMALL or "solitaires" not in own
]
"""The other solitaires differ from these only in their rules, which their own tests cover."""

RUN = "{game} --interpreted --workers 1"
SOLVE = "{game} --interpreted --nodes 20000"
GREEDY = "--bot greedy:samples=1,redeals=1"
COMMANDS = [
    "check {game} --interpreted --max-actions 1 --fail-on never",
    f"playtest {RUN} --games 2 --bot random --max-actions 200 --fail-on never",
    "report 1 --out report.html",
    "export 1 --out export.csv",
    "runs list",
    "compare 1 1",
    "replay replay.json --fail-on never",
    f"restrict {RUN} --games 2 --bot random --never *",
    f"balance {RUN} --vary {{vary}} --goal length=..9999 --bot random --games 2 --trials 2",
    f"match {RUN} --games 2 random mcts:sims=1,depth=1",
    f"calibrate {RUN} {GREEDY} --games 2 --levels 2 --out levels.toml",
    f"evolve {RUN} {GREEDY} --generations 1 --population 4 --games 2 --final-games 2 --out e.toml",
    f"learn {RUN} --games 2 --max-actions 4 --out x.bot",
    "ship {name} --out shipped.json",
    "play {name} --bot random --seed 1",
    "serve {name} --bot random --port 0",
    "think {name} --interpreted --bot mcts:sims=1,depth=1",
    f"solve {SOLVE} --workers 1 --count 1",
    f"winnability {SOLVE} --workers 1 --count 1",
    f"shortcuts {SOLVE} --workers 1 --count 1",
    f"hint {SOLVE}",
    f"pack {SOLVE} --workers 1 --count 1 --out pack.jsonl",
    f"tutorial {SOLVE} {{packed}}",
    "verify pack.jsonl --workers 1",
]
FOR_ONE_PLAYER = {"solve", "winnability", "shortcuts", "hint", "pack", "tutorial"}

PROGRAM = get_command(app)
"""Building this takes longer than most of the commands, so it is built once."""


def test_the_list_has_every_command_that_concerns_a_game():
    """No bundled game takes a deck as a rule number, or comes with a file of levels."""
    others = {"new", "decks", "levels", "dashboard", "scheduler", "worker"}
    assert {line.split()[0] for line in COMMANDS} == PROGRAM.commands.keys() - others


@pytest.fixture
def run(monkeypatch, capsys):
    """Runs a command in this process. Returns its status, and all that it printed."""

    def ask_once(server):
        with socket.create_connection((server.host, server.port)) as line:
            line.sendall(b'{"choose": 0, "moves": []}\n')
            assert "action" in json.loads(line.makefile(encoding="utf-8").readline())

    def run(command):
        monkeypatch.setattr(sys, "argv", ["kibitz", *shlex.split(command)])
        monkeypatch.setattr(sys, "stdin", io.StringIO("1\nquit\n"))
        with pytest.raises(SystemExit) as stopped:
            main()
        return stopped.value.code, "".join(capsys.readouterr())

    monkeypatch.setattr("typer.main.get_command", lambda app: PROGRAM)
    monkeypatch.setattr("kibitz.cli.memory_guard.start", lambda: None)  # it would outlive the test
    monkeypatch.setattr(Server, "wait", ask_once)
    monkeypatch.setattr("kibitz.jobs.play.serve._POLL_SECONDS", 0.01)
    monkeypatch.setattr("kibitz.jobs.check.check._AUDITED_STATES", 0)
    monkeypatch.setattr("kibitz.jobs.check.check._AUDITED_ACTIONS", 2)
    return run


def refusals(game):
    """The commands that do not apply to a game, with what each must say."""
    found = dict.fromkeys(FOR_ONE_PLAYER if game.players > 1 else (), "for one player")
    if game.players > 1:
        found["verify"] = "no file pack.jsonl"
    if not defines(game, "features"):
        found["evolve"] = "Add features"
    if not (dataclasses.is_dataclass(game) and dataclasses.fields(game)):
        found["balance"] = "no rule number"
    return found


@pytest.mark.parametrize("name", KINDS)
def test_every_command(name, run):
    solitaire = "solitaires" in bundled_games()[name]
    numbers = ["ranks=3"] * solitaire + SMALL.get(name, "").split()
    options = [f"--set {each}" for each in numbers]
    if name == "crates":
        Path("level.jsonl").write_text(
            json.dumps({"id": 1, "deal": ["######", "# @$.#", "######"]})
        )
        options = ["--deals level.jsonl"]
    Recording(name, True, "", {}, "crash", 10, Script(1, 3, [], play_on=1)).save(
        Path("replay.json")
    )
    game = kibitz.load_game(name)
    first = (numbers or ["size"])[0].split("=")[0]
    words = {
        "name": name,
        "game": " ".join([name, *options]),
        "vary": {"pyramid": "redeals=1,2"}.get(name, "cells=4,5") if solitaire else f"{first}=4,6",
        "packed": "--deals pack.jsonl" * (game.players == 1 and name != "crates"),
    }
    # `check` is slow, and test_bundled_games.py gives it every game.
    for line in COMMANDS if name == "tictactoe" else COMMANDS[1:]:
        status, printed = run(command := line.format(**words))
        refusal = refusals(game).get(line.split()[0], "")
        assert status == (2 if refusal else 0) and refusal in printed, f"{command}\n{printed}"


@pytest.mark.parametrize("name", sorted(bundled_games()))
def test_every_bot_can_think(name, run):
    for bot in [*BOTS, *kibitz.load_game(name).personalities()]:
        budget = {"random": "", "mcts": ":sims=2,depth=3"}.get(bot, ":nodes=2")
        status, printed = run(f"think {name} --interpreted --top 1 --bot {bot}{budget}")
        assert status == 0 and "plays: " in printed, f"{bot}\n{printed}"


@pytest.mark.parametrize("name", ["freecell", "golf"])
def test_the_default_bot_thinks_about_a_compiled_solitaire(name, run):
    """All solitaires share their compiled rules, so one with a stock and one without will do."""
    status, printed = run(f"think {name}")
    assert status == 0 and "nearness to a win +" in printed, printed
