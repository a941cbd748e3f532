"""Playtests that a page starts, to try other rule numbers. They change no file of the user's."""

import math
import threading
from collections.abc import Container, Mapping
from typing import Any

from kibitz.backends.python.helpers import is_built_in
from kibitz.bots.builtin import BOTS
from kibitz.game.errors import InputError, suggest
from kibitz.jobs.playtest.changed_cards import changed_numbers, changed_rows, recheck_of
from kibitz.jobs.playtest.playtest import run_playtest
from kibitz.jobs.reports.run_reader import NotFoundError, RunReader
from kibitz.runs.workers import started
from kibitz.simulate.learning.cache import LEARNED
from kibitz.simulate.options import Options
from kibitz.simulate.spec import GameSpec, info_of
from kibitz.simulate.stopping import Stopper
from kibitz.web.games.game_list import GameList

_KEPT_OPTIONS = "games", "minutes", "seed", "goals", "balance", "cost", "seconds_an_action"
_CLOSING_SECONDS, _LONGER = 20.0, 3


def can_be_tried(value: Any) -> bool:
    """Only numbers and switches can, since a text could name a file or code."""
    return isinstance(value, int | float)


class TriedChange:
    """One playtest, on a thread of its own."""

    def __init__(self, before: RunReader, changes: Mapping[str, Any]) -> None:
        self.before, self.changes = before, changes
        self.progress: dict[str, Any] = {"doing": "Starting", "count": 0, "share": None}
        self.after: int | None = None
        """The new run, once it is done."""
        self.problem = ""
        """Why it ended without one."""
        self.stop = threading.Event()

    @property
    def status(self) -> str:
        """As a run's."""
        return "done" if self.after else "stopped" if self.problem else "running"

    def play(self, spec: GameSpec, given: dict[str, Any], db: str | None) -> None:
        """Run the playtest."""
        options: Options = {
            "db": db,
            "max_actions": spec.max_actions,
            "hang_seconds": spec.hang_seconds,
        }
        options["on_progress"] = Stopper(self.stop.is_set, self._show)
        problem = "The playtest failed. The dashboard's terminal says why."
        try:
            report = run_playtest(spec, given, options, self.before.summary["confidence"])[0]
            self.after, problem = None if report.status == "interrupted" else report.run, "Stopped."
        except KeyboardInterrupt:
            problem = "Stopped."
        except InputError as error:
            problem = str(error)
        finally:
            self.problem = "" if self.after else problem

    def _show(self, doing: str, count: int, share: float | None) -> None:
        self.progress = {"doing": doing, "count": count, "share": share}


class TriedChanges:
    """Those of one dashboard. Only one plays at a time, since each takes every core."""

    def __init__(self, games: GameList, named_bots: Container[str], db: str | None) -> None:
        self._games, self._named_bots, self._db = games, named_bots, db
        self._all: list[tuple[TriedChange, threading.Thread]] = []
        self._starting = threading.Lock()

    def start(
        self, before: RunReader, typed: Mapping[str, str], too_short: RunReader | None = None
    ) -> int:
        """Playtest as `before` did, but with these rule numbers. Returns the change's number.

        `too_short` is an earlier try of them, which this one outlasts.
        """
        with self._starting:
            if self.running:
                raise InputError(
                    "Another change is being tried. Wait for it, or stop it under Runs."
                )
            spec, changes, rows = self._changed(before, typed)
            tried, given = TriedChange(before, changes), self._options(before, rows)
            given |= _longer_than(too_short) if too_short else {}
            thread = threading.Thread(target=tried.play, args=(spec, given, self._db), daemon=True)
            self._all.append((tried, thread))
            thread.start()
            return len(self._all)

    def find(self, number: int) -> TriedChange:
        """The change with this number."""
        if not 0 < number <= len(self._all):
            raise NotFoundError("This dashboard has tried no such change. Look for its run.")
        return self._all[number - 1][0]

    @property
    def running(self) -> int | None:
        """The number of the one that is playing."""
        return len(self._all) if self._all and self._all[-1][0].status == "running" else None

    def close(self) -> None:
        """Stop the one that is playing."""
        for tried, thread in self._all[-1:]:
            tried.stop.set()
            thread.join(_CLOSING_SECONDS)

    def _changed(
        self, before: RunReader, typed: Mapping[str, str]
    ) -> tuple[GameSpec, dict[str, Any], list[str]]:
        """The game to play, the numbers that the user changed, and the rows that differ."""
        before.require_playtest()
        old = before.row.numbers
        allowed = [name for name, value in old.items() if can_be_tried(value)]
        for name in typed.keys() - allowed:
            raise InputError(f"There is no number '{name}' to try. {suggest(name, allowed)}")
        spec = self._games.spec_of(before, "try a change").with_settings(typed)
        with started(1) as (worker,):
            new = info_of(worker, spec).numbers
        if not all(can_be_tried(new.get(name)) for name in typed):
            raise InputError("Only a number, or true or false, can be tried here.")
        if not (
            changes := {name: new[name] for name in changed_numbers(old, new) if name in typed}
        ):
            raise InputError("Those are the numbers that this run had. Change one.")
        return spec, changes, changed_rows(old, new)

    def _options(self, before: RunReader, rows: list[str]) -> dict[str, Any]:
        """Those of the earlier run. If only its cards have changed, a short look is enough."""
        options, report = before.row.plan["options"], before.require_playtest()
        for bot in options["bots"]:
            if not (bot in self._named_bots or is_built_in(bot, {*BOTS, LEARNED})):
                raise InputError(
                    f"Run {before.id} used {bot}. Start the dashboard with that --bot."
                )
        given = {name: options.get(name) for name in _KEPT_OPTIONS} | {"bots": options["bots"]}
        weighed = {each.row for study in report.effects[:1] for each in study.tags}
        given["changed"] = cards = [row for row in rows if row in weighed]
        if cards and report.player and not given["goals"]:
            given |= recheck_of(before.summary, options) | {"minutes": None}
        return given


def _longer_than(run: RunReader) -> dict[str, Any]:
    if games := run.options.get("games"):
        return {"games": _LONGER * games}
    minutes = math.ceil(_LONGER * run.require_playtest().seconds / 60)
    return {"minutes": minutes, "recheck": False}
