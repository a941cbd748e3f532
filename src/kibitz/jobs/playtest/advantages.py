"""Finds seats and roles that are favoured. `docs/verdicts.md` gives the reasoning."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from kibitz.game.findings import Finding
from kibitz.jobs.playtest.evidence import Evidence
from kibitz.simulate.learning.cache import LEARNED
from kibitz.simulate.run import Played
from kibitz.stats import Moments, bounded_interval

MATTERS = 0.02
"""An advantage counts from two points of score, and its interval must clear half of that."""

_FEWEST_GAMES, _LEANS = 30, 0.6
_MATTERS_IF_LEARNED = 0.05
"""A learned bot may play one seat or role a little better than another, though they are even."""


@dataclass(frozen=True)
class _Edge:
    """How far a seat or role is from a fair share, in one stage."""

    subject: int | str
    stage: Played
    score: Moments
    mean: float
    low: float
    high: float

    def clears(self, sign: int) -> bool:
        """Whether it holds even if each failed game would have gone the other way."""
        failed = self.stage.totals.failed_share
        nearest = (self.low if sign > 0 else -self.high) * (1 - failed) - failed / 2
        enough = self.score.count >= _FEWEST_GAMES
        if self.stage.lineup.who == LEARNED:
            return enough and nearest > _MATTERS_IF_LEARNED
        return enough and sign * self.mean >= MATTERS and nearest > MATTERS / 2

    def __str__(self) -> str:
        low, high = sorted((100 * abs(self.low), 100 * abs(self.high)))
        return (
            f"In {self.stage.lineup.title} it scores {self.score.mean:.1%} over "
            f"{self.score.count:,} games, which is {100 * abs(self.mean):.1f} points (likely "
            f"{low:.1f} to {high:.1f}) {'more' if self.mean > 0 else 'less'} than its fair share."
        )


def advantages(evidence: Evidence) -> Iterator[Finding]:
    """A finding for each seat and role that is clearly favoured, or else clearly behind."""
    judged, sides = evidence.judged, evidence.facts.sides
    groups = [len(stage.totals.family(name)) for stage in judged for name in ("score", "role")]
    tests = sum(size if size > 2 else size - 1 for size in groups if size)  # two mirror each other
    # The risk of a false alarm is shared by all tests. If tags were weighed, they have half of it.
    strict = 1 - (1 - evidence.confidence) / (2 if evidence.effects else 1) / max(tests, 1)
    by_side: dict[int, list[_Edge]] = {}
    for edges in _flagged(
        evidence, lambda stage, sure: _edges(stage, "edge", "score", sure), strict
    ):
        by_side.setdefault(sides[int(edges[0].subject)], edges)
    for side, edges in by_side.items():
        seats = [str(seat) for seat in range(len(sides)) if sides[seat] == side]
        name = f"{'The team of seats' if seats[1:] else 'Seat'} {' and '.join(seats)}"
        behind = "the other seats" if edges[0].mean > 0 else "it"
        fix = f"Give {behind} something to make up for that, such as a better start."
        yield _finding("seat-advantage", name, edges, fix)
    for edges in _flagged(evidence, _role_edges, strict):
        role = edges[0].subject
        fix = f"{'Weaken' if edges[0].mean > 0 else 'Strengthen'} it, and playtest again."
        seated = {seat for stage in judged for (seat,) in stage.totals.counted("role seat", role)}
        if len(seated) == 1 and not edges[0].stage.totals.scores_alike:
            fix = f"It always has seat {min(seated)}, so the seat may be the cause. {fix}"
        yield _finding("role-advantage", str(role), edges, fix)


def _edges(stage: Played, family: str, scores: str, confidence: float) -> Iterator[_Edge]:
    for (subject,), edge in stage.totals.family(family).items():
        most = 1 - 1 / len(stage.totals.family("score"))
        low, high = bounded_interval(edge, confidence, -most, most)
        yield _Edge(subject, stage, stage.totals.figures[scores, subject], edge.mean, low, high)


def _role_edges(stage: Played, confidence: float) -> Iterator[_Edge]:
    """With no rival at the table, a role is set against the mean of all the roles."""
    if not stage.totals.scores_alike:
        yield from _edges(stage, "role edge", "role", confidence)
        return
    scores = {role: samples for (role,), samples in stage.totals.family("role").items()}
    spans = {role: bounded_interval(samples, confidence) for role, samples in scores.items()}
    centres = {role: (low + high) / 2 for role, (low, high) in spans.items()}
    for role, samples in scores.items():
        shares = {other: (other == role) - 1 / len(scores) for other in scores}
        mean = sum(share * scores[other].mean for other, share in shares.items())
        centre = sum(share * centres[other] for other, share in shares.items())
        reach = math.hypot(*(share * (spans[o][1] - centres[o]) for o, share in shares.items()))
        yield _Edge(role, stage, samples, mean, centre - reach, centre + reach)


def _flagged(
    evidence: Evidence, edges_of: Callable[[Played, float], Iterator[_Edge]], strict: float
) -> list[list[_Edge]]:
    """Each subject's clear edges, the largest first. A lag is left out if a lead explains it.

    If any player is stronger than random play, its games must at least lean the same way.
    """
    player, clear = evidence.player, []
    for stage in evidence.judged:
        edges = [*edges_of(stage, strict)]
        clear += [e for e in edges if e.clears(1)] or [e for e in edges if e.clears(-1)]
    if player and player.name != "random":
        skilled = [stage for stage in evidence.judged if stage.phase == player.stage]
        edges = [edge for stage in skilled for edge in edges_of(stage, _LEANS)]
        leans = {edge.subject: edge.mean for edge in edges if edge.low * edge.high > 0}
        clear = [edge for edge in clear if leans.get(edge.subject, 0) * edge.mean > 0]
    by_subject: dict[int | str, list[_Edge]] = {}
    for edge in sorted(clear, key=lambda edge: -abs(edge.mean)):
        by_subject.setdefault(edge.subject, []).append(edge)
    return [*by_subject.values()]


def _finding(kind: str, name: str, edges: list[_Edge], fix: str) -> Finding:
    """`compare` knows a finding from run to run by its first sentence."""
    verdict = "has an advantage" if edges[0].mean > 0 else "is at a disadvantage"
    message = f"{name} {verdict}. {' '.join(map(str, edges))} That is unlikely to be luck. {fix}"
    return Finding(kind=kind, severity="warning", subject=edges[0].subject, message=message)
