"""Playtests, opponents and solvers for turn-based card, board and puzzle games."""

# ruff: noqa: I001
import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:  # for editors, type checkers and bundlers
    from kibitz.arena.casting import load_bot as load_bot
    from kibitz.arena.matches import Match as Match, match as match
    from kibitz.arena.replaying import Replay as Replay, replay as replay
    from kibitz.bots.bot import Bot as Bot
    from kibitz.bridge.loop_game import LoopGame as LoopGame
    from kibitz.bridge.loop_runs import Ask as Ask
    from kibitz.checking.check import CheckReport as CheckReport, check as check
    from kibitz.deals.guidance import (
        Hint as Hint,
        Tutorial as Tutorial,
        hint as hint,
        tutorial as tutorial,
    )
    from kibitz.deals.pack import Pack as Pack, pack as pack
    from kibitz.deals.shortcuts import Shortcut as Shortcut, shortcuts as shortcuts
    from kibitz.deals.solve import Solution as Solution, solve as solve
    from kibitz.deals.verify import Verification as Verification, verify as verify
    from kibitz.deals.winnability import Winnability as Winnability, winnability as winnability
    from kibitz.loading.games import load_game as load_game
    from kibitz.loading.scaffold import new as new
    from kibitz.opponents.background import Opponent as Opponent, Thinking as Thinking
    from kibitz.opponents.levels import next_level as next_level
    from kibitz.opponents.play import play as play
    from kibitz.opponents.serving import Server as Server, serve as serve
    from kibitz.opponents.shipping import ship as ship
    from kibitz.opponents.think import Thought as Thought, think as think
    from kibitz.playtesting.observers import Log as Log, Observer as Observer, Tracker as Tracker
    from kibitz.playtesting.playtest import playtest as playtest
    from kibitz.playtesting.report import Playtest as Playtest
    from kibitz.playtesting.restricting import Restricted as Restricted, restrict as restrict
    from kibitz.playtesting.testers import BestTester as BestTester, Tester as Tester
    from kibitz.reports.comparing import Comparison as Comparison, compare as compare
    from kibitz.reports.export import export as export
    from kibitz.rules.drawing import (
        Card as Card,
        Counter as Counter,
        Grid as Grid,
        Pile as Pile,
        Row as Row,
    )
    from kibitz.rules.errors import InputError as InputError
    from kibitz.rules.findings import Finding as Finding
    from kibitz.rules.flat import FlatGame as FlatGame, array as array
    from kibitz.rules.game import WAIT as WAIT, Game as Game
    from kibitz.rules.piles import shuffle_together as shuffle_together
    from kibitz.rules.rng import Rng as Rng
    from kibitz.rules.table_files import read_table as read_table
    from kibitz.rules.tables import Table as Table
    from kibitz.runs.keeping import (
        copy_run as copy_run,
        delete_run as delete_run,
        list_runs as list_runs,
    )
    from kibitz.runs.store import RunInfo as RunInfo
    from kibitz.tuning.balancing import Balance as Balance, balance as balance
    from kibitz.tuning.calibrate import Ladder as Ladder, calibrate as calibrate
    from kibitz.tuning.evolve import Evolution as Evolution, evolve as evolve
    from kibitz.web.report import report as report
    from kibitz.web.server import dashboard as dashboard

# Each name is imported on first use, so that a game file loads only what it needs.
_HOMES = {
    "arena.casting": ["load_bot"],
    "arena.matches": ["Match", "match"],
    "arena.replaying": ["Replay", "replay"],
    "bots.bot": ["Bot"],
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
__all__ = sorted(name for names in _HOMES.values() for name in names)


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
