"""A playtest's figures as one flat list, for goals, comparisons and trends."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from kibitz.simulate.totals import Key


@dataclass(frozen=True)
class Reading:
    """One figure of one set of bots."""

    bot: str
    name: str
    games: int
    mean: float
    low: float | None
    high: float | None
    share: bool
    """It is a fraction, which people read as a percentage."""
    stage: int | None
    key: Key
    """Its key in the totals of that stage. A tag's has no stage."""


def readings(summary: Mapping[str, Any]) -> list[Reading]:
    """Every figure in a report's `to_json`, but for those of stages that only seek errors."""
    found = []
    stages = [stage for stage in summary["stages"] if not stage["explores"]] or summary["stages"]
    for stage in stages:
        bot = " and ".join(dict.fromkeys(stage["players"]))
        found += [
            _reading(bot, name, figure, share, stage["number"], key)
            for name, figure, share, key in _of_stage(stage)
            if figure
        ]
    for study in summary["effects"]:
        found += [
            _reading(study["bot"], each["tag"], each["effect"], True, None, ("tag", each["tag"]))
            for each in study["tags"]
        ]
    return found


def _reading(bot: str, name: str, figure: Any, share: bool, stage: int | None, key: Key) -> Reading:
    numbers = (figure[part] for part in ("games", "mean", "low", "high"))
    games, mean, low, high = numbers
    return Reading(bot, name, games, mean, low, high, share, stage, key)


def _of_stage(stage: Mapping[str, Any]) -> Iterator[tuple[str, Any, bool, Key]]:
    solo = len(stage["seats"]) == 1
    for seat in stage["seats"]:
        name = "score" if solo else f"seat {seat['seat']}"
        yield name, seat | {"mean": seat["score"]}, True, ("score", seat["seat"])
    yield "draws", None if solo else stage["draws"], True, ("draw",)
    yield "length", stage["length"], False, ("length",)
    for family in ("bot", "role"):
        for name, score in stage[f"{family}s"].items():
            yield f"{family} {name}", score, True, (family, name)
    for name, spread in stage["metrics"].items():
        yield name, spread, False, ("metric", name)
    for metric, shares in stage["labels"].items():
        for label, share in shares.items():
            yield f"{metric}: {label}", share, True, ("label", metric, label)
    for name, result in stage["results"].items():
        for field, spread in result["fields"].items():
            yield f"{name}.{field}", spread, False, ("result", name, field)
