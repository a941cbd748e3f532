"""Finds seats and roles that are favoured. `docs/verdicts.md` gives the reasoning."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from kibitz.game.findings import Finding
from kibitz.game.wording import counted
from kibitz.jobs.playtest.evidence import Evidence
from kibitz.simulate.learning.cache import LEARNED
from kibitz.simulate.run import Played
from kibitz.stats import Moments, bounded_interval

MATTERS = 0.02
"""An advantage counts from two points of score, and its interval must clear half of that."""

_FEWEST_GAMES, _MOST_NAMED = 30, 8
_CONFIRMS = 0.9
"""Skilled play that is even passes for confirming a weaker player's edge one time in twenty."""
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


@dataclass(frozen=True)
class _Advantage:
    """One seat or role that is clearly ahead or behind in some stages."""

    edges: list[_Edge]
    """The largest comes first."""
    must_confirm: bool
    """A player that is stronger than random play has to show it too."""
    skilled: _Edge | None

    @property
    def holds(self) -> bool:
        own, sign = self.skilled, self.edges[0].mean
        return not self.must_confirm or bool(own and own.low * sign > 0 and own.high * sign > 0)

    @property
    def verdict(self) -> str:
        return "has an advantage" if self.edges[0].mean > 0 else "is at a disadvantage"

    @property
    def in_skilled_play(self) -> str:
        if not (own := self.skilled):
            return "it has no games"
        return f"it scores {own.score.mean:.1%} over {counted(own.score.count, 'game')}"


def advantages(evidence: Evidence) -> Iterator[Finding]:
    """A finding for each seat and role that is clearly favoured, or else clearly behind."""
    for kind, name, found, fix in _candidates(evidence):
        if not found.holds:
            continue
        # `compare` knows a finding from run to run by its first sentence.
        words = [f"{name} {found.verdict}.", *map(str, found.edges), "That is unlikely to be luck."]
        if (own := found.skilled) and all(edge.stage is not own.stage for edge in found.edges):
            words += [f"It holds in {own.stage.lineup.title} too, where {found.in_skilled_play}."]
        subject, message = found.edges[0].subject, " ".join([*words, fix])
        yield Finding(kind=kind, severity="warning", subject=subject, message=message)


def unconfirmed_advantages(evidence: Evidence) -> Iterator[str]:
    """A note for each that only weaker play shows."""
    for _, name, found, _ in _candidates(evidence):
        if found.holds or not evidence.player:
            continue
        weak, own = found.edges[0], found.skilled
        is_ruled_out = own and not own.low <= weak.mean <= own.high
        ending = "So it may matter only to beginners."
        ending = ending if is_ruled_out else "That is too few to tell. Give the run more --minutes."
        yield (
            f"{name} {found.verdict} in {weak.stage.lineup.title}, but gets no warning. In "
            f"{evidence.player.name} play {found.in_skilled_play}. {ending}"
        )


def _candidates(evidence: Evidence) -> Iterator[tuple[str, str, _Advantage, str]]:
    """Each with its kind of finding, its name and its fix."""
    judged, sides = evidence.judged, evidence.facts.sides
    groups = [len(stage.totals.family(name)) for stage in judged for name in ("score", "role")]
    tests = sum(size if size > 2 else size - 1 for size in groups if size)  # two mirror each other
    # The risk of a false alarm is shared by all tests. If tags were weighed, they have half of it.
    strict = 1 - (1 - evidence.confidence) / (2 if evidence.effects else 1) / max(tests, 1)
    by_side: dict[int, _Advantage] = {}
    for found in _flagged(
        evidence, lambda stage, sure: _edges(stage, "edge", "score", sure), strict
    ):
        by_side.setdefault(sides[int(found.edges[0].subject)], found)
    for side, found in by_side.items():
        seats = [str(seat) for seat in range(len(sides)) if sides[seat] == side]
        name = f"{'The team of seats' if seats[1:] else 'Seat'} {' and '.join(seats)}"
        behind = "the other seats" if found.edges[0].mean > 0 else "it"
        fix = f"Give {behind} something to make up for that, such as a better start."
        yield "seat-advantage", name, found, f"{fix} {_how_much(evidence.facts.numbers)}"
    for found in _flagged(evidence, _role_edges, strict):
        edge = found.edges[0]
        role, fix = edge.subject, "Weaken" if edge.mean > 0 else "Strengthen"
        fix = f"{fix} it, and playtest again."
        seated = {seat for stage in judged for (seat,) in stage.totals.counted("role seat", role)}
        if len(seated) == 1 and not edge.stage.totals.scores_alike:
            fix = f"It always has seat {min(seated)}, so the seat may be the cause. {fix}"
        yield "role-advantage", str(role), found, fix


def _how_much(numbers: list[str]) -> str:
    """How to find the right size for a seat's compensation."""
    names = ", ".join(numbers[:_MOST_NAMED]) + " or one that you add"
    search = "`kibitz balance GAME --vary NAME --goal no-seat-advantage` finds how much."
    return f"If a rule number sets that, {search}" + f" NAME can be {names}." * bool(numbers)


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
) -> list[_Advantage]:
    """The largest comes first. A lag is left out if a lead explains it."""
    player, clear = evidence.player, []
    for stage in evidence.judged:
        edges = [*edges_of(stage, strict)]
        clear += [e for e in edges if e.clears(1)] or [e for e in edges if e.clears(-1)]
    must_confirm = bool(player and player.name != "random")
    stages = [each for each in evidence.judged if player and each.phase == player.stage]
    skilled = {e.subject: e for stage in stages if must_confirm for e in edges_of(stage, _CONFIRMS)}
    grouped: dict[tuple[int | str, bool], list[_Edge]] = {}
    for edge in sorted(clear, key=lambda edge: -abs(edge.mean)):
        grouped.setdefault((edge.subject, edge.mean > 0), []).append(edge)
    found = [_Advantage(own, must_confirm, skilled.get(key[0])) for key, own in grouped.items()]
    by_subject: dict[int | str, _Advantage] = {}
    for each in sorted(found, key=lambda each: not each.holds):
        by_subject.setdefault(each.edges[0].subject, each)
    return [*by_subject.values()]
