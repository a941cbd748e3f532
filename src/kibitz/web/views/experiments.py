"""Panels of what a playtest's experiments found: tags' effects, and the game's character."""

import statistics
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from kibitz.jobs.reports.library import Data
from kibitz.web.panels import Chart, Mark, Panel, Table, Tile, counted

_FEWEST_GAMES = 10

_TONES: Data = {"overpowered": "high", "underpowered": "low", "combination": "high", "twins": "low"}
_VERDICTS = {
    "overpowered": "too strong",
    "underpowered": "too weak",
    "unsure": "not enough evidence",
    "combination": "worth more together",
    "twins": "stand in for each other",
    "neither": "no link",
}


def _judged(label: str, estimate: Data, verdict: str, **more: Any) -> Mark:
    note = _VERDICTS.get(verdict, verdict)
    return Mark.of(label, estimate, **{"tone": _TONES.get(verdict, ""), "note": note} | more)


def _worth(label: str, tag: Data, **more: Any) -> Mark:
    if tag["verdict"] == "unsure" and tag["reason"]:
        more |= {"note": f"no verdict: {tag['reason']}", "hollow": True}
    return _judged(label, tag["effect"], tag["verdict"], usual=tag["usual"], **more)


def _unjudged(tags: dict[str, Data]) -> list[str]:
    """Why some tags are hollow."""
    names = defaultdict(list)
    for name, tag in tags.items():
        if tag["verdict"] == "unsure" and tag["reason"]:
            names[tag["reason"]].append(name)
    return [f"○ No verdict on {', '.join(each)}: {reason}." for reason, each in names.items()]


def strengths(effects: Data) -> Iterator[Panel]:
    """Each tag's effect in one bot's hands, a chart a group, and then against its cost."""
    bot = effects["bot"]
    for group in dict.fromkeys(tag["group"] for tag in effects["tags"]):
        members = (tag for tag in effects["tags"] if tag["group"] == group)
        peers = {tag["tag"].removeprefix(f"{group}:"): tag for tag in members}
        tags = {name: tag for name, tag in peers.items() if tag["effect"]["games"] >= _FEWEST_GAMES}
        remarks = _unjudged(peers)
        if untried := len(peers) - len(tags):
            remarks.append(f"Not drawn: {untried} more with under {_FEWEST_GAMES} games.")
        if left := effects["unmeasured"]:
            remarks.append(f"Not measured with these bots: {counted(left, 'more tag')}.")
        noun, worth = group or "tag", "Worth, in points of score"
        marks = [_worth(name, tag) for name, tag in tags.items()]
        yield Panel(
            f"What is each {noun} worth in {bot} play?",
            f"The points of score that a side loses when it may not use the {noun}. The upright "
            "tick is what its peers are worth. Red is too strong, and purple too weak.",
            Chart("ranges", marks, "points", (noun.capitalize(), worth), reference=(0, "")),
            remarks=remarks,
        )
        priced = {
            k: tag
            for k, tag in tags.items()
            if isinstance(tag["cost"], int | float) and len(tags) > 2
        }
        marks = [_worth(k, tag, x=tag["cost"]) for k, tag in priced.items()]
        column = next((tag["cost_column"] for tag in priced.values()), None) or "cost"
        yield Panel(
            f"Value for {column} in {bot} play",
            f"The dashed line is what each {column} usually buys. Far above it is a bargain.",
            Chart(
                "scatter", marks, "points", (noun.capitalize(), worth), across=column.capitalize()
            ),
        )


def combinations(effects: Data) -> Iterator[Panel]:
    """Pairs of tags."""
    pairs = sorted(effects["pairs"], key=lambda pair: -pair["synergy"]["mean"])
    marks = [
        _judged(
            " + ".join(t.partition(":")[2] or t for t in pair["tags"]),
            pair["synergy"],
            pair["verdict"],
        )
        for pair in pairs
    ]
    yield Panel(
        f"Pairs in {effects['bot']} play",
        "Right of zero, two are worth more together than apart. Left of it, either can do the "
        "other's job.",
        Chart("ranges", marks, "points", ("Pair", "Extra worth, in points"), reference=(0, "")),
    )


def skill(character: Data) -> Iterator[Panel]:
    """The ladder of budgets, simple strategies and openings."""
    texts = {
        "ladder": ("Does skill matter?", "If more thought scores better, the game rewards skill."),
        "habits": ("Does a simple habit win?", "A habit that scores well makes thought needless."),
    }
    for key, (title, about) in texts.items():
        rungs = character[key]
        marks = [
            Mark.of(f"{r['bot']} vs {r['rival']}" if r["rival"] else r["bot"], r["score"])
            for r in rungs
        ]
        evens = [rung["even"] for rung in rungs if rung["even"] is not None]
        even = (statistics.fmean(evens), "even") if evens else None
        yield Panel(title, about, Chart("ranges", marks, "share", ("Bot", "Score"), reference=even))
    openings = sorted(character["openings"].items(), key=lambda pair: -pair[1]["mean"])
    chart = Chart("ranges", [Mark.of(*pair) for pair in openings], "share", ("Opening", "Score"))
    yield Panel("Openings", f"The first mover's score after each, with {character['bot']}.", chart)


def course(character: Data) -> Iterator[Panel]:
    """How games unfold."""
    figures: list[tuple[str, str, Any]] = [
        ("lead_changes", "Lead changes in a game", "number"),
        ("comebacks", "Games won from behind", "share"),
        ("forced", "Decisions with one option", "share"),
        ("idle", "Choices that change nothing", "share"),
    ]
    tiles = [
        Tile.of(Mark.of(label, character[key]), unit)
        for key, label, unit in figures
        if character[key]
    ]
    if character["minutes"] is not None:
        tiles.append(
            Tile("Minutes to play", f"{character['minutes']:.0f}", "an estimate, for people")
        )
    about = f"In {character['bot']} play."
    yield Panel("The shape of a game", about, tiles, wide=True)
    for feature, curves in character["features"].items():
        marks = [
            Mark(f"{at:.0%}", value, size=character["traced"], series=side, x=100 * at)
            for side, values in curves.items()
            for at, value in ((step / max(len(values) - 1, 1), v) for step, v in enumerate(values))
        ]
        chart = Chart("lines", marks, "number", ("Percent of the game", feature), "Side")
        yield Panel(f"{feature[:1].upper()}{feature[1:]} over time", "", chart)


def goals(summary: Data) -> Iterator[Panel]:
    """The goals that a run was held to."""
    rows = [[goal["goal"], goal["verdict"], goal["message"]] for goal in summary.get("goals", [])]
    table = Table.of(["Goal", "Verdict", "Evidence"], rows)
    yield Panel(
        "Are the goals met?", "", table, f"{counted(summary['games'])} in the whole run", wide=True
    )
