"""Goals for a game's balance, such as "seats=48..52%", and whether a playtest meets them."""

import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from kibitz.game.errors import InputError, suggest
from kibitz.jobs.playtest import verdicts
from kibitz.jobs.playtest.readings import Reading, readings
from kibitz.jobs.playtest.tags import effects
from kibitz.stats import Moments, share_estimate

KINDS = "overpowered", "underpowered", "seat-advantage", "role-advantage"
CLEAN = tuple(f"no-{kind}" for kind in KINDS)
EXCESS_OF = "the excess of "

_NUMBER = r"\s*(-?\d+(?:\.\d+)?)?\s*(%?)\s*"
_RANGE = re.compile(rf"(.+?)\s*={_NUMBER}\.\.{_NUMBER}")
_EXAMPLES = "Write it as in seats=48..52%, turns=8..12, draws=..5% or no-overpowered."


@dataclass(frozen=True)
class GoalResult:
    """Whether a playtest met one goal."""

    goal: str
    verdict: Literal["met", "missed", "unsure"]
    message: str


@dataclass(frozen=True)
class Gauge:
    """A figure, and where a goal wants it."""

    name: str
    mean: float
    reach: float
    games: int
    least: float
    most: float
    share: bool
    give: float = 0.0
    """How far past the limits its interval may reach, where a finding draws the real line."""
    lack: str | None = None
    """Why there is no figure."""

    @property
    def room(self) -> float:
        """How far within its limits it seems to be."""
        return min(self.mean - self.least, self.most - self.mean)

    @property
    def is_met(self) -> bool:
        """Whether it is surely where it should be."""
        return self.room + self.give >= self.reach

    @property
    def is_missed(self) -> bool:
        """Whether it is surely elsewhere."""
        return -self.room > self.reach

    def __str__(self) -> str:
        mean, low, high = (
            format(
                self.mean + side * self.reach if side else self.mean, ".1%" if self.share else ".4g"
            )
            for side in (0, -1, 1)
        )
        low = (
            "0%"
            if self.share and self.mean >= 0 > self.mean - self.reach and not self.give
            else low
        )
        return f"{self.name} is {mean}" + f" (likely {low} to {high})" * (self.reach < math.inf)


@dataclass(frozen=True)
class Goal:
    """Either that a figure lies in a range, or that there is no finding of one kind."""

    text: str
    name: str
    least: float = -math.inf
    most: float = math.inf

    @property
    def kind(self) -> str | None:
        """The kind of finding that it forbids."""
        return self.name.removeprefix("no-") if self.text in CLEAN else None

    @property
    def is_on_tags(self) -> bool:
        """Whether it takes experiments to tell."""
        return self.kind in KINDS[:2]

    def gauges(self, summary: Mapping[str, Any]) -> list[Gauge]:
        """The figures that it is about. Those of stages are the first stage's."""
        if self.is_on_tags:
            return _of_tags(summary, self.kind == "overpowered")
        every = readings(summary)
        first = [each for each in every if each.bot == every[0].bot and each.stage is not None]
        if self.kind:
            return _of_edges(first, "score" if self.kind == "seat-advantage" else "role")
        family = {"seats": "score", "roles": "role"}.get(self.name.lower())
        found = [each for each in first if each.name.lower() == self.name.lower()]
        found = found or [each for each in first if each.key[0] == family]
        found = found or self._unseen_label(summary)
        if first and not found:
            names = ["seats", *["roles"] * bool(summary["stages"][0]["roles"])]
            hint = suggest(self.name, [*names, *(each.name for each in first)])
            raise InputError(f"The goal {self.text} names no figure of this game. {hint}")
        ends = [end for end in (self.least, self.most) if math.isfinite(end)]
        if max(ends) > 1 and any(each.share for each in found):
            raise InputError(f"{self.name} is a share, so end the goal {self.text} with %.")
        return [_gauge(each, self.least, self.most) for each in found]

    def _unseen_label(self, summary: Mapping[str, Any]) -> list[Reading]:
        """A label that never came up has a share of 0, which is often the very goal."""
        found = []
        for metric, shares in (summary["stages"][0]["labels"] if summary["stages"] else {}).items():
            if self.name.lower().startswith(f"{metric.lower()}:"):
                games = next(iter(shares.values()))["games"]
                share = share_estimate(Moments.of_share(0, games), summary["confidence"])
                name = f"{self.name}, which never came up,"
                found.append(
                    Reading("", name, games, 0.0, share.low, share.high, True, 0, ("label",))
                )
        return found

    def result(self, summary: Mapping[str, Any]) -> GoalResult:
        """The verdict on a report's `to_json`."""
        gauges = self.gauges(summary)
        against = [each["message"] for each in summary["findings"] if each["kind"] == self.kind]
        against += [f"{_capital(each)}." for each in gauges if each.is_missed and not self.kind]
        if against:
            return GoalResult(self.text, "missed", " ".join(against[:3]))
        if doubts := [each for each in gauges if not each.is_met]:
            return GoalResult(self.text, "unsure", _doubt(doubts))
        if self.kind:
            if not summary["seats"]:
                return GoalResult(self.text, "unsure", "No game finished.")
            return GoalResult(
                self.text, "met", "There is none." if gauges else "There can be none."
            )
        if not gauges:
            return GoalResult(self.text, "unsure", "No game finished.")
        return GoalResult(self.text, "met", f"{_capital(', and '.join(map(str, gauges[:4])))}.")


def parse_goals(texts: Iterable[str] | str) -> list[Goal]:
    """The goals that these texts state."""
    return [_parse(text.strip()) for text in ([texts] if isinstance(texts, str) else texts)]


def _parse(text: str) -> Goal:
    if text in CLEAN:
        return Goal(text, text)
    if text.startswith("no-") and "=" not in text:
        raise InputError(f"There is no goal '{text}'. {suggest(text, CLEAN)}")
    found = _RANGE.fullmatch(text)
    if not found or not (found[2] or found[4]):
        raise InputError(f"Cannot read the goal '{text}'. {_EXAMPLES}")
    unit = 100 if found[3] or found[5] else 1
    least, most = float(found[2] or "-inf") / unit, float(found[4] or "inf") / unit
    if least >= most:
        raise InputError(f"The goal {text} needs a range, with the lower end first.")
    return Goal(text, found[1], least, most)


def _capital(words: object) -> str:
    text = str(words)
    return text[0].upper() + text[1:] if re.match("seat|role|score|draws|length", text) else text


def _gauge(reading: Reading, least: float, most: float, give: float = 0.0) -> Gauge:
    mean, reach = reading.mean, math.inf
    if reading.low is not None and reading.high is not None:
        reach = max(reading.high - reading.mean, reading.mean - reading.low)
    least = -math.inf if reading.share and least <= 0 and not give else least
    most = math.inf if reading.share and most >= 1 and not give else most
    return Gauge(reading.name, mean, reach, reading.games, least, most, reading.share, give)


def _of_edges(first: list[Reading], family: str) -> list[Gauge]:
    own = [each for each in first if each.key[0] == family]
    even = sum(each.mean for each in own) / max(len(own), 1)
    margin = verdicts.MATTERS
    return [_gauge(each, even - margin, even + margin, margin) for each in own if own[1:]]


def _of_tags(summary: Mapping[str, Any], over: bool) -> list[Gauge]:
    margin = effects.MATTERS
    least, most = (-math.inf, margin) if over else (-margin, math.inf)

    def unknown(name: str, why: str) -> Gauge:
        return Gauge(name, 0.0, math.inf, 0, least, most, True, lack=why)

    if not summary["effects"]:
        tagged = any(t["offered"] for stage in summary["stages"] for t in stage["tags"].values())
        return [unknown("the tags", "no experiment weighed the tags")] * tagged
    study = summary["effects"][0]
    gauges = [unknown("the tags", "more games are needed to weigh every tag")] * bool(
        study["unmeasured"]
    )
    for tag in study["tags"]:
        name, figure = EXCESS_OF + tag["tag"], tag["excess"]
        if figure:
            mean, reach = figure["mean"], (figure["high"] - figure["low"]) / 2
            gauges.append(Gauge(name, mean, reach, figure["games"], least, most, True, margin))
        else:
            gauges.append(
                unknown(name, f"for {tag['tag']}, {tag['reason'] or 'more games are needed'}")
            )
    return gauges


def _doubt(gauges: list[Gauge]) -> str:
    def need(gauge: Gauge) -> float:
        return (gauge.reach / max(abs(gauge.room + gauge.give), 1e-9)) ** 2

    worst = max(gauges, key=need)
    if worst.lack:
        return f"There is not enough evidence: {worst.lack}."
    times = 2 * need(worst)  # with no more than just enough, it would be an even bet
    more = "That may be too close to call."
    if times < 100:
        more = f"About {max(2, math.ceil(times))} times the games are needed."
    return f"There is not enough evidence: {worst}. {more}"
