"""A playtest's figures as one flat list, for goals, summaries, comparisons and trends."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from kibitz.jobs.playtest.figures import StageFigures
from kibitz.simulate.totals import Key
from kibitz.stats import Estimate

if TYPE_CHECKING:
    from kibitz.jobs.playtest.report import Playtest

_OWN_NAME = re.compile(r"(?is)length|draws|score|seats|roles|seat \d+|(role|bot|metric) .*")
"""What Kibitz calls its own figures. A metric with such a name is told apart from them."""


@dataclass(frozen=True)
class Reading(Estimate):
    """One figure of one set of bots."""

    bot: str
    name: str
    share: bool
    """It is a fraction, which people read as a percentage."""
    stage: int | None
    key: Key
    """Its key in the totals of that stage. A tag's has no stage."""

    @property
    def is_worth(self) -> bool:
        """It is a fraction that people read as points, and not as a percentage."""
        return self.key[0] == "tag"


def main_stages(report: "Playtest") -> list[StageFigures]:
    """All but an exploration that was only there to find errors."""
    return [stage for stage in report.stages if not stage.explores] or report.stages


def readings(report: "Playtest") -> list[Reading]:
    """Every figure of the main stages, and every tag's worth."""
    return [reading for stage in main_stages(report) for reading in readings_of(stage)] + [
        _reading(tag.effect, study.bot, tag.tag, None, ("tag", tag.tag))
        for study in report.effects
        for tag in study.tags
    ]


def readings_of(stage: StageFigures) -> list[Reading]:
    """Every figure of one stage."""
    bot = " and ".join(dict.fromkeys(stage.players))
    return [
        _reading(each, bot, name, stage.number, key) for name, key, each in _named(stage) if each
    ]


def _reading(figure: Estimate, bot: str, name: str, stage: int | None, key: Key) -> Reading:
    share = key[0] not in ("length", "metric", "result")
    return Reading(figure.games, figure.mean, figure.low, figure.high, bot, name, share, stage, key)


def _named(stage: StageFigures) -> Iterator[tuple[str, Key, Estimate | None]]:
    solo = len(stage.seats) == 1
    for seat in stage.seats:
        score = Estimate(seat.games, seat.score, seat.low, seat.high)
        yield "score" if solo else f"seat {seat.seat}", ("score", seat.seat), score
    yield "draws", ("draw",), None if solo else stage.draws
    yield "length", ("length",), stage.length
    for family, scores in (("bot", stage.bots), ("role", stage.roles)):
        yield from ((f"{family} {name}", (family, name), each) for name, each in scores.items())
    for name, spread in stage.metrics.items():
        yield f"metric {name}" if _OWN_NAME.fullmatch(name) else name, ("metric", name), spread
    for metric, shares in stage.labels.items():
        for label, share in shares.items():
            yield f"{metric}: {label}", ("label", metric, label), share
    for name, result in stage.results.items():
        for field, spread in result.fields.items():
            yield f"{name}.{field}", ("result", name, field), spread
