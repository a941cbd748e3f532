"""Goals for a game's balance, such as "seats=48..52%", and whether a playtest meets them."""

import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from kibitz.game.errors import InputError, suggest
from kibitz.jobs.playtest import advantages
from kibitz.jobs.playtest.readings import Reading, main_stages, readings_of
from kibitz.jobs.playtest.tags import effects
from kibitz.stats import Estimate, Moments, share_estimate

if TYPE_CHECKING:
    from kibitz.jobs.playtest.report import Playtest

NO_IMBALANCE = "no-overpowered", "no-underpowered", "no-seat-advantage", "no-role-advantage"

_NUMBER = r"\s*(-?\d+(?:\.\d+)?)?\s*(%?)\s*"
_RANGE = re.compile(rf"(.+?)\s*={_NUMBER}\.\.{_NUMBER}")
_EXAMPLES = "Write it as in seats=48..52%, turns=8..12, draws=..5% or no-overpowered."


@dataclass(frozen=True)
class GoalResult:
    """Whether a playtest met one goal."""

    goal: str
    verdict: Literal["met", "missed", "unsure"]
    message: str

    def __str__(self) -> str:
        verdict = "cannot be decided yet" if self.verdict == "unsure" else f"is {self.verdict}"
        return f"{self.goal} {verdict}. {self.message}"


@dataclass(frozen=True)
class Target:
    """A figure, and the limits within which a goal wants it. With no `reach`, it is unknown."""

    name: str
    mean: float = 0.0
    reach: float = math.inf
    least: float = -math.inf
    most: float = math.inf
    share: bool = True
    tolerance: float = 0.0
    """How far past the limits its interval may reach, where a finding draws the real line."""
    tag: str | None = None
    """The tag whose worth beyond the usual this is."""
    is_settled: bool = False
    """It has a verdict of its own, which meets the goal."""

    @property
    def room(self) -> float:
        """How far within its limits it seems to be."""
        return min(self.mean - self.least, self.most - self.mean)

    @property
    def is_met(self) -> bool:
        """Whether it is surely where it should be."""
        is_within = self.reach < math.inf and self.room + self.tolerance >= self.reach
        return is_within or self.is_settled

    @property
    def doubt(self) -> float:
        """How many times the games it would take for its interval to be in or out of range."""
        return (self.reach / max(abs(self.room + self.tolerance), 1e-9)) ** 2

    def __str__(self) -> str:
        scale, form, unit = (100, ".1f", " points") if self.tag else (1, ".4g", "")
        low, high = self.mean - self.reach, self.mean + self.reach
        if self.share and not self.tag:
            form, low = ".1%", max(low, 0)
        likely = f" (likely {scale * low:{form}} to {scale * high:{form}})"
        return f"{self.name} is {scale * self.mean:{form}}{unit}{likely * (high < math.inf)}"


@dataclass(frozen=True)
class Goal:
    """Either that a figure lies in a range, or that there is no finding of one `kind`."""

    text: str
    kind: str | None = None
    figure: str = ""
    least: float = -math.inf
    most: float = math.inf

    def targets(self, report: "Playtest") -> list[Target]:
        """The figures that it is about. Those of stages are the first stage's."""
        if self.kind in effects.FLAGGED:
            return [*_tag_targets(report, self.kind == "overpowered")]
        every = [each for stage in main_stages(report)[:1] for each in readings_of(stage)]
        if self.kind:
            family = "score" if self.kind == "seat-advantage" else "role"
            own, margin = [each for each in every if each.key[0] == family], advantages.MATTERS
            even = sum(each.mean for each in own) / max(len(own), 1)
            limits = even - margin, even + margin
            return [Target(e.name, *_span(e), *limits, True, margin) for e in own if len(own) > 1]
        return self._in_range(report, every) if every else []

    def _in_range(self, report: "Playtest", every: list[Reading]) -> list[Target]:
        wanted, stage = self.figure.lower(), report.stages[0]
        family = {"seats": "score", "roles": "role"}.get(wanted)
        found = [each for each in every if each.name.lower() == wanted]
        found = found or [each for each in every if each.key[0] == family]
        figures = [(each.name, _span(each), each.share) for each in found]
        for metric, shares in () if found else stage.labels.items():
            if wanted.startswith(f"{metric.lower()}:"):  # a share of 0 is often the very goal
                never = Moments.of_share(0, next(iter(shares.values())).games)
                span = _span(share_estimate(never, report.confidence))
                figures.append((f"{self.figure}, which never came up,", span, True))
        if not figures:
            names = ["seats", *["roles"] * bool(stage.roles), *(each.name for each in every)]
            hint = suggest(self.figure, names)
            raise InputError(f"The goal {self.text} names no figure of this game. {hint}")
        least, most = self.least, self.most
        if any(share for _, _, share in figures):
            if (most if math.isfinite(most) else least) > 1:
                raise InputError(f"{self.figure} is a share, so end the goal {self.text} with %.")
            least, most = least if least > 0 else -math.inf, most if most < 1 else math.inf
        return [Target(name, *span, least, most, share) for name, span, share in figures]

    def result(self, report: "Playtest") -> GoalResult:
        """The verdict, with the figures behind it."""
        targets = self.targets(report)
        outside = [each for each in targets if -each.room > each.reach and not self.kind]
        against = [each.message for each in report.findings if each.kind == self.kind]
        if against := against + [_sentence(str(each)) for each in outside]:
            return GoalResult(self.text, "missed", " ".join(against[:3]))
        if unsure := [each for each in targets if not each.is_met]:
            return GoalResult(self.text, "unsure", _why_unsure(unsure))
        if not (report.seats if self.kind else targets):
            return GoalResult(self.text, "unsure", "No game finished.")
        if self.kind:
            return GoalResult(self.text, "met", f"There {'is' if targets else 'can be'} none.")
        return GoalResult(self.text, "met", _sentence(", and ".join(map(str, targets[:4]))))


def parse_goals(texts: Iterable[str] | str) -> list[Goal]:
    """The goals that these texts state."""
    return [_parse(text.strip()) for text in ([texts] if isinstance(texts, str) else texts)]


def _parse(text: str) -> Goal:
    if text in NO_IMBALANCE:
        return Goal(text, text.removeprefix("no-"))
    if text.startswith("no-") and "=" not in text:
        raise InputError(f"There is no goal '{text}'. {suggest(text, NO_IMBALANCE)}")
    found = _RANGE.fullmatch(text)
    if not found or not (found[2] or found[4]):
        raise InputError(f"Cannot read the goal '{text}'. {_EXAMPLES}")
    unit = 100 if found[3] or found[5] else 1
    least, most = float(found[2] or "-inf") / unit, float(found[4] or "inf") / unit
    if least >= most:
        raise InputError(f"The goal {text} needs a range, with the lower end first.")
    return Goal(text, None, found[1], least, most)


def _sentence(text: str) -> str:
    """Only Kibitz's own names get a capital. A metric keeps its spelling."""
    return re.sub("^(seat|role|score|draws|length)", lambda word: word[0].title(), text) + "."


def _span(figure: Estimate) -> tuple[float, float]:
    """The mean, and the distance to the further end of its interval."""
    if figure.low is None or figure.high is None:
        return figure.mean, math.inf
    return figure.mean, max(figure.high - figure.mean, figure.mean - figure.low)


def _tag_targets(report: "Playtest", too_strong: bool) -> Iterator[Target]:
    if not report.effects:
        if any(tag.offered for stage in report.stages for tag in stage.tags.values()):
            yield Target("the tags, which were not weighed")
        return
    if report.effects[0].unmeasured:
        yield Target("some tags, which need more games")
    for each in report.effects[0].tags:
        if excess := each.excess:
            name = f"the worth of {each.tag} beyond the usual"
            limits = (-math.inf, each.limit) if too_strong else (-each.limit, math.inf)
            figure, settled = (excess.mean, excess.reach), each.verdict == "in line"
            yield Target(name, *figure, *limits, True, each.limit, each.tag, settled)
        else:
            yield Target(f"{each.tag}, since {each.reason or 'it needs more games'}", tag=each.tag)


def _why_unsure(targets: list[Target]) -> str:
    if unknown := [each.name for each in targets if each.reach == math.inf]:
        return f"There is not enough evidence on {unknown[0]}."
    worst = max(targets, key=lambda each: each.doubt)
    times = 2 * worst.doubt  # with no more than just enough, it would be an even bet
    more = f"play about {max(2, math.ceil(times))} times as many games, with --games or --minutes"
    advice = more if times < 100 else "move that figure or the goal, since it lies on the limit"
    return f"It is too close to call: {worst}. To settle it, {advice}."
