"""Playtests, opponents and solvers for turn-based card, board and puzzle games."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from kibitz.arena.casting import load_bot
    from kibitz.arena.matches import Match, match
    from kibitz.arena.replaying import Replay, replay
    from kibitz.bots.bot import Bot
    from kibitz.bots.builtin import RandomBot
    from kibitz.bots.mcts_bot import MctsBot
    from kibitz.bridge.loop_game import LoopGame
    from kibitz.bridge.loop_runs import Ask
    from kibitz.checking.check import CheckReport, check
    from kibitz.deals.guidance import Hint, Tutorial, hint, tutorial
    from kibitz.deals.pack import Pack, pack
    from kibitz.deals.shortcuts import Shortcut, shortcuts
    from kibitz.deals.solve import Solution, solve
    from kibitz.deals.verify import Verification, verify
    from kibitz.deals.winnability import Winnability, winnability
    from kibitz.loading.games import load_game
    from kibitz.loading.scaffold import new
    from kibitz.opponents.background import Opponent, Thinking
    from kibitz.opponents.levels import next_level
    from kibitz.opponents.play import play
    from kibitz.opponents.serving import Server, serve
    from kibitz.opponents.shipping import ship
    from kibitz.opponents.think import Thought, think
    from kibitz.playtesting.observers import Log, Observer, Tracker
    from kibitz.playtesting.playtest import playtest
    from kibitz.playtesting.report import Playtest
    from kibitz.playtesting.restricting import Restricted, restrict
    from kibitz.playtesting.testers import BestTester, Tester
    from kibitz.reports.comparing import Comparison, compare
    from kibitz.reports.export import export
    from kibitz.rules.drawing import Card, Counter, Grid, Pile, Row
    from kibitz.rules.errors import InputError
    from kibitz.rules.findings import Finding
    from kibitz.rules.flat import FlatGame, array
    from kibitz.rules.game import WAIT, Game
    from kibitz.rules.piles import shuffle_together
    from kibitz.rules.rng import Rng
    from kibitz.rules.table_files import read_table
    from kibitz.rules.tables import Table
    from kibitz.runs.keeping import copy_run, delete_run, list_runs
    from kibitz.runs.store import RunInfo
    from kibitz.tuning.balancing import Balance, balance
    from kibitz.tuning.calibrate import Ladder, calibrate
    from kibitz.tuning.evolve import Evolution, evolve
    from kibitz.web.report import report
    from kibitz.web.server import dashboard

__all__ = [
    "WAIT",
    "Ask",
    "Balance",
    "BestTester",
    "Bot",
    "Card",
    "CheckReport",
    "Comparison",
    "Counter",
    "Evolution",
    "Finding",
    "FlatGame",
    "Game",
    "Grid",
    "Hint",
    "InputError",
    "Ladder",
    "Log",
    "LoopGame",
    "Match",
    "MctsBot",
    "Observer",
    "Opponent",
    "Pack",
    "Pile",
    "Playtest",
    "RandomBot",
    "Replay",
    "Restricted",
    "Rng",
    "Row",
    "RunInfo",
    "Server",
    "Shortcut",
    "Solution",
    "Table",
    "Tester",
    "Thinking",
    "Thought",
    "Tracker",
    "Tutorial",
    "Verification",
    "Winnability",
    "array",
    "balance",
    "calibrate",
    "check",
    "compare",
    "copy_run",
    "dashboard",
    "delete_run",
    "evolve",
    "export",
    "hint",
    "list_runs",
    "load_bot",
    "load_game",
    "match",
    "new",
    "next_level",
    "pack",
    "play",
    "playtest",
    "read_table",
    "replay",
    "report",
    "restrict",
    "serve",
    "ship",
    "shortcuts",
    "shuffle_together",
    "solve",
    "think",
    "tutorial",
    "verify",
    "winnability",
]

# Each name is imported on first use, so that a game file loads only what it needs.
_HOMES = {
    "arena.casting": ["load_bot"],
    "arena.matches": ["Match", "match"],
    "arena.replaying": ["Replay", "replay"],
    "bots.bot": ["Bot"],
    "bots.builtin": ["RandomBot"],
    "bots.mcts_bot": ["MctsBot"],
    "bridge.loop_game": ["LoopGame"],
    "bridge.loop_runs": ["Ask"],
    "checking.check": ["CheckReport", "check"],
    "deals.guidance": ["Hint", "Tutorial", "hint", "tutorial"],
    "deals.pack": ["Pack", "pack"],
    "deals.shortcuts": ["Shortcut", "shortcuts"],
    "deals.solve": ["Solution", "solve"],
    "deals.verify": ["Verification", "verify"],
    "deals.winnability": ["Winnability", "winnability"],
    "loading.games": ["load_game"],
    "loading.scaffold": ["new"],
    "opponents.background": ["Opponent", "Thinking"],
    "opponents.levels": ["next_level"],
    "opponents.play": ["play"],
    "opponents.serving": ["Server", "serve"],
    "opponents.shipping": ["ship"],
    "opponents.think": ["Thought", "think"],
    "playtesting.observers": ["Log", "Observer", "Tracker"],
    "playtesting.playtest": ["playtest"],
    "playtesting.report": ["Playtest"],
    "playtesting.restricting": ["Restricted", "restrict"],
    "playtesting.testers": ["BestTester", "Tester"],
    "reports.comparing": ["Comparison", "compare"],
    "reports.export": ["export"],
    "rules.drawing": ["Card", "Counter", "Grid", "Pile", "Row"],
    "rules.errors": ["InputError"],
    "rules.findings": ["Finding"],
    "rules.flat": ["FlatGame", "array"],
    "rules.game": ["WAIT", "Game"],
    "rules.piles": ["shuffle_together"],
    "rules.rng": ["Rng"],
    "rules.table_files": ["read_table"],
    "rules.tables": ["Table"],
    "runs.keeping": ["copy_run", "delete_run", "list_runs"],
    "runs.store": ["RunInfo"],
    "tuning.balancing": ["Balance", "balance"],
    "tuning.calibrate": ["Ladder", "calibrate"],
    "tuning.evolve": ["Evolution", "evolve"],
    "web.report": ["report"],
    "web.server": ["dashboard"],
}


def _load(name: str) -> Any:
    for home, names in _HOMES.items():
        if name in names:
            value = globals()[name] = getattr(importlib.import_module(f"kibitz.{home}"), name)
            return value
    raise AttributeError(f"module 'kibitz' has no attribute '{name}'")


if not TYPE_CHECKING:  # out of a type checker's sight, so that it still catches a misspelt name
    __getattr__ = _load


def __dir__() -> list[str]:
    return __all__
