"""The warnings of a playtest. `docs/verdicts.md` gives the reasoning."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from kibitz.game.findings import Finding
from kibitz.jobs.playtest.evidence import Evidence
from kibitz.simulate.run import Played
from kibitz.stats import Moments, bounded_interval

MATTERS = 0.02
"""An advantage counts from two points of score, and its interval must clear half of that."""

_FEWEST_GAMES = 30
_SURE_OF_COVERAGE = 1000


@dataclass(frozen=True)
class _Edge:
    """How far a seat or role is from an even share, in one stage."""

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
        return enough and sign * self.mean >= MATTERS and nearest > MATTERS / 2


def advantages(evidence: Evidence, confidence: float) -> list[Finding]:
    """A finding for each seat and role that is clearly favoured, or else clearly behind."""
    judged, players, facts = evidence.judged, evidence.info.players, evidence.survey
    if any(study.effects(confidence).tags for study in evidence.studies):
        confidence = 1 - (1 - confidence) / 2  # the tags have the other half of the risk
    groups = [len(stage.totals.family(name)) for stage in judged for name in ("score", "role")]
    tests = sum(size if size > 2 else size - 1 for size in groups if size)  # two mirror each other
    corrected = 1 - (1 - confidence) / max(tests, 1)
    seats = [e for stage in judged for e in _edges(stage, "edge", "score", players, corrected)]
    if players == 1:
        roles = [edge for stage in judged for edge in _solo_role_edges(stage, corrected)]
    else:
        roles = [
            e for stage in judged for e in _edges(stage, "role edge", "role", players, corrected)
        ]
    findings, sides = [], set()
    for edges in _flagged(seats):
        seat = int(edges[0].subject)
        side = facts.teams[seat] if facts.teams else seat
        mates = [str(s) for s, team in enumerate(facts.teams or ()) if team == side]
        name = f"The team of seats {' and '.join(mates)}" if len(mates) > 1 else f"Seat {seat}"
        if side not in sides:
            sides.add(side)
            findings.append(_finding("seat-advantage", name, edges, ""))
    for edges in _flagged(roles):
        role = edges[0].subject
        seated = {seat for stage in judged for (seat,) in stage.totals.counted("role seat", role)}
        fixed = len(seated) == 1 and players > 1
        caveat = (
            f" It always has seat {min(seated)}, so the seat may be the cause." if fixed else ""
        )
        findings.append(_finding("role-advantage", str(role), edges, caveat))
    return findings


def _edges(
    stage: Played, family: str, scores: str, players: int, confidence: float
) -> Iterator[_Edge]:
    reach, totals = 1 - 1 / players, stage.totals
    for (subject,), edge in totals.family(family).items():
        low, high = bounded_interval(edge, confidence, -reach, reach)
        yield _Edge(subject, stage, totals.figures[scores, subject], edge.mean, low, high)


def _solo_role_edges(stage: Played, confidence: float) -> Iterator[_Edge]:
    """With no rival at the table, a role is set against the mean of all the roles."""
    scores = {role: samples for (role,), samples in stage.totals.family("role").items()}
    spans = {role: bounded_interval(samples, confidence) for role, samples in scores.items()}
    centres = {role: (low + high) / 2 for role, (low, high) in spans.items()}
    for role, samples in scores.items():
        shares = {other: (other == role) - 1 / len(scores) for other in scores}
        mean = sum(share * scores[other].mean for other, share in shares.items())
        centre = sum(share * centres[other] for other, share in shares.items())
        reach = math.hypot(*(share * (spans[o][1] - centres[o]) for o, share in shares.items()))
        yield _Edge(role, stage, samples, mean, centre - reach, centre + reach)


def _flagged(edges: list[_Edge]) -> list[list[_Edge]]:
    """For each subject to report, its clear edges. One side's lead is the other's lag."""
    by_subject: dict[int | str, list[_Edge]] = {}
    for sign in (1, -1):
        for edge in edges:
            explained = any(other.stage is edge.stage and other.clears(1) for other in edges)
            if edge.clears(sign) and (sign > 0 or not explained):
                by_subject.setdefault(edge.subject, []).append(edge)
    ranked = [sorted(own, key=lambda edge: -abs(edge.mean)) for own in by_subject.values()]
    return sorted(ranked, key=lambda own: -abs(own[0].mean))


def _finding(kind: str, name: str, edges: list[_Edge], caveat: str) -> Finding:
    evidence = []
    for edge in edges:
        low, high = sorted((abs(edge.low), abs(edge.high)))
        evidence.append(
            f"In {edge.stage.lineup.title} it scores {edge.score.mean:.1%} over "
            f"{edge.score.count:,} games, {100 * abs(edge.mean):.1f} points "
            f"{'above' if edge.mean > 0 else 'below'} an "
            f"even share (likely {100 * low:.1f} to {100 * high:.1f})."
        )
    verdict = "has an advantage" if edges[0].mean > 0 else "is at a disadvantage"
    message = f"{name} {verdict}. {' '.join(evidence)}{caveat}"
    return Finding(kind=kind, severity="warning", subject=edges[0].subject, message=message)


def unreachable(evidence: Evidence, confidence: float) -> Iterator[Finding]:
    """A finding for each tag of the catalog that never came up, if enough games finished."""
    unseen, games, enough = _coverage(evidence)
    for tag in unseen * enough:
        message = f"{tag} was never on offer and never happened in {games:,} games."
        yield Finding(kind="unreachable", severity="warning", subject=tag, message=message)


def not_seen_yet(evidence: Evidence) -> Iterator[str]:
    """A note on those tags, if too few games finished."""
    unseen, _, enough = _coverage(evidence)
    if unseen and not enough:
        listed = ", ".join(unseen[:5]) + (" and more" if len(unseen) > 5 else "")
        yield f"Not seen yet: {listed}. Too few games finished to call them unreachable."


def _coverage(evidence: Evidence) -> tuple[list[str], int, bool]:
    """The tags that never came up, the games that finished, and whether those are enough."""
    seen, catalog = Counter[str](), evidence.survey.catalog
    for stage in evidence.stages:
        for (tag, _, measure), games in stage.totals.counted("tag").items():
            seen[tag] = max(seen[tag], games if measure == "games" else 0)
    games = sum(stage.games - stage.totals.counts["failed",] for stage in evidence.stages)
    # Tags that only just turned up mean that more games would still find others.
    still_finding = any(0 < seen[tag] < 5 for tag in catalog)
    enough = games >= (_SURE_OF_COVERAGE if still_finding else _FEWEST_GAMES)
    return [tag for tag in catalog if tag not in seen], games, enough
