"""Turns a run's faults into findings, each with a short replay that was seen to show it."""

import dataclasses
import time
from collections.abc import Callable
from dataclasses import dataclass

from kibitz.formats.deals import DealLine
from kibitz.formats.replays import Script
from kibitz.game.findings import Finding
from kibitz.runs.workers import Worker
from kibitz.simulate.determinism import COMPILED_DIFFERS, find_divergence, sample_scripts
from kibitz.simulate.endings import UNENDED
from kibitz.simulate.faults import Fault
from kibitz.simulate.shrinking import Shrinker
from kibitz.simulate.spec import GameSpec
from kibitz.simulate.totals import Totals

_AUDITED_GAMES, _AUDITED_ACTIONS = 4, 150
_AUDIT_SHARE, _MOST_AUDIT_SECONDS = 0.25, 3.0
"""The part of the time that shortening replays must leave for the test of determinism."""
_IMAGINED = " A bot met this while looking ahead, so the replay ends with the moves it imagined."
_UNREPEATABLE = " Playing the same actions again did not bring it back."


@dataclass(frozen=True)
class Investigator:
    """Follows up faults in a worker."""

    worker: Worker
    ticket: GameSpec
    hang_seconds: float
    save: Callable[[Fault], str]
    """Writes a fault's replay file, and returns its path."""

    def findings(
        self, totals: Totals, max_actions: int, deals: list[DealLine], seconds: float
    ) -> list[Finding]:
        """One finding for each cause, the commonest first, and any sign of nondeterminism.

        Causes for which `seconds` leave no time keep their replays as they were played.
        """
        suspects = [Script.from_json(script) for _, script in totals.suspects]
        kept = min(_AUDIT_SHARE * seconds, _MOST_AUDIT_SECONDS)
        deadline = time.monotonic() + seconds - kept
        findings, lethal, mismatch = [], False, None
        for (cause,), count in _commonest_first(totals):
            examples = _examples(totals, cause)
            lethal |= examples[0].fatal or examples[0].kind == "hang"
            scripts = [example.script for example in examples if example.script]
            if cause == COMPILED_DIFFERS.cause:
                mismatch, suspects = examples[0], scripts + suspects
            elif time.monotonic() > deadline:
                findings.append(self._finding(examples[0], count))
            elif shrunk := self._shrink(examples, deadline):
                findings.append(self._finding(shrunk, count))
            else:
                suspects += [] if examples[0].fatal else scripts
                message = examples[0].message + _UNREPEATABLE
                findings.append(
                    self._finding(dataclasses.replace(examples[0], message=message), count)
                )
        scripts_to_audit = [(script, True) for script in suspects[:_AUDITED_GAMES]]
        if not lethal:  # random games would only run into the same hang or death
            scripts_to_audit += sample_scripts(
                range(_AUDITED_GAMES), min(max_actions, _AUDITED_ACTIONS), deals
            )
        left = min(kept + max(deadline - time.monotonic(), 0), _MOST_AUDIT_SECONDS)
        fault = find_divergence(self.worker, self.ticket, scripts_to_audit, self.hang_seconds, left)
        if fault := fault or mismatch:
            findings.append(self._finding(fault, None))
        return findings

    def hasty_findings(self, totals: Totals) -> list[Finding]:
        """The same findings with their replays as they were played, for a user who cannot wait."""
        return [
            self._finding(_examples(totals, cause)[0], count)
            for (cause,), count in _commonest_first(totals)
        ]

    def _shrink(self, examples: list[Fault], deadline: float) -> Fault | None:
        shrinker = Shrinker(self.worker, self.ticket, self.hang_seconds)
        return next(filter(None, (shrinker.shrink(each, deadline) for each in examples)), None)

    def _finding(self, fault: Fault, count: int | None) -> Finding:
        if fault.script and any(step.imagined for step in fault.script.steps):
            fault = dataclasses.replace(fault, message=fault.message + _IMAGINED)
        return fault.finding(count, self.save(fault))


def _commonest_first(totals: Totals) -> list[tuple[tuple[str], int]]:
    return sorted(totals.counted("fault").items(), key=lambda entry: -entry[1])


def _examples(totals: Totals, cause: str) -> list[Fault]:
    """A cause's examples, the shortest first."""
    examples = [Fault.from_json(fault) for _, fault in totals.examples[cause]]
    if examples[0].kind in UNENDED:  # they are long, so a batch keeps only its first
        return examples[:1]
    return sorted(examples, key=lambda fault: len(fault.script.steps) if fault.script else 0)
