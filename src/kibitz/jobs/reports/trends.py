"""A game's figures across the versions of its rules."""

import json
from dataclasses import dataclass

from kibitz.game.data import from_data
from kibitz.jobs.playtest.readings import Reading, readings
from kibitz.jobs.playtest.report import Playtest
from kibitz.jobs.reports.library import Library, Run

_MOST_RUNS = 60


@dataclass(frozen=True)
class Version:
    """The playtests that had the same code, data and rule numbers."""

    runs: list[Run]
    changes: list[str]
    """How it differs from the version before."""
    readings: dict[tuple[str, str], tuple[Run, Reading]]
    """Each figure by its name and bot, from the run that has the most games for it."""


def versions_of(library: Library, game: str) -> list[Version]:
    """The versions in a game's latest playtests, oldest first."""
    alike: dict[str, list[Run]] = {}
    for run in reversed(library.runs(_MOST_RUNS, kind="playtest", subject=game)):
        if run.summary:
            alike.setdefault(json.dumps([run.digest, run.numbers], sort_keys=True), []).append(run)
    versions: list[Version] = []
    for runs in alike.values():
        best: dict[tuple[str, str], tuple[Run, Reading]] = {}
        for run in runs:
            for reading in readings(from_data({**run.summary, "database": ""}, Playtest)):
                key = reading.name, reading.bot
                if key not in best or reading.games >= best[key][1].games:
                    best[key] = run, reading
        changes = rule_changes(versions[-1].runs[0], runs[0]) if versions else []
        versions.append(Version(runs, changes, best))
    return versions


def rule_changes(before: Run, after: Run) -> list[str]:
    """What differs between two runs' rules, in words."""
    changes = [
        f"{name}: {before.numbers.get(name, 'none')} → {after.numbers.get(name, 'none')}"
        for name in before.numbers | after.numbers
        if before.numbers.get(name) != after.numbers.get(name)
    ]
    return changes + ["the game's files were edited"] * (before.digest != after.digest)
