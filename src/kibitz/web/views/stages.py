"""Panels of the figures that every set of games has. Each set, named, is one series."""

import bisect
import itertools
import statistics
from collections import Counter
from collections.abc import Iterator, Mapping

from kibitz.jobs.reports.grouping import even_edges
from kibitz.jobs.reports.library import Data
from kibitz.web.panels import THIN, Cell, Chart, Mark, Panel, Table, Tile, counted

Sets = Mapping[str, Data]

_SCORES = "A win scores 100%, a draw 50% and a loss 0%. Each line is the likely range."
_LENGTH_BINS = 24


def _even(sets: Sets) -> tuple[float, str] | None:
    """The score that every seat would have in a fair game, if all the sets agree on it."""
    seats = [[seat["score"] for seat in stage["seats"]] for stage in sets.values()]
    evens = [statistics.fmean(scores) for scores in seats if len(scores) > 1]
    return (evens[0], "even") if evens and max(evens) - min(evens) < 0.002 else None


def seats(sets: Sets, series: str) -> Iterator[Panel]:
    """How each seat, bot and role scores."""

    def scores(name: str, marks: list[Mark]) -> Chart:
        return Chart("ranges", marks, "share", (name, "Score"), series, _even(sets))

    marks = [
        Mark.of(f"Seat {seat['seat']}", seat, name, note=_outcomes(seat))
        for name, stage in sets.items()
        for seat in stage["seats"]
    ]
    solo = all(len(stage["seats"]) == 1 for stage in sets.values())
    yield Panel(
        "How well do bots do?" if solo else "Is a seat favoured?", _SCORES, scores("Seat", marks)
    )
    for key, title in (("role", "Is a role favoured?"), ("bot", "Which bot scores more?")):
        marks = [
            Mark.of(k, each, name) for name, s in sets.items() for k, each in s[f"{key}s"].items()
        ]
        marks.sort(key=lambda mark: ([*sets].index(mark.series), -mark.value))
        yield Panel(title, "Its score over all seats and rivals.", scores(key.capitalize(), marks))


def _outcomes(seat: Data) -> str:
    draws = f", draws {seat['draw_rate']:.1%}" if seat["draw_rate"] else ""
    return f"wins {seat['win_rate']:.1%}{draws}" if seat["win_rate"] != seat["score"] else ""


def matchups(sets: Sets) -> Iterator[Panel]:
    """A heat map for each set."""
    for name, stage in sets.items():
        marks = [
            Mark.of(role, each, rival)
            for role in sorted(stage["matchups"], key=lambda role: -stage["roles"][role]["mean"])
            for rival, each in stage["matchups"][role].items()
        ]
        chart = Chart("heat", marks, "share", ("Role", "Score"), "Against", _even({name: stage}))
        about = (
            "The score of each row's role against each column's. Blue is ahead, and orange behind."
        )
        yield Panel(f"Matchups: {name}", about, chart, wide=len(stage["roles"]) > 7)


def role_seats(sets: Sets, role: str) -> Iterator[Panel]:
    """How one role scores from each seat, and against each rival."""
    by_seat, by_rival = [], []
    for name, stage in sets.items():
        own = stage["by_role"].get(role, {"seats": {}})["seats"]
        by_seat += [Mark.of(f"Seat {seat}", each, name) for seat, each in own.items()]
        by_rival += [Mark.of(k, each, name) for k, each in stage["matchups"].get(role, {}).items()]
    for title, label, marks in (
        ("from each seat", "Seat", by_seat),
        ("against each rival", "Rival", by_rival),
    ):
        chart = Chart("ranges", marks, "share", (label, "Score"), reference=_even(sets))
        yield Panel(f"{role} {title}", _SCORES, chart)


def games_of_role(sets: Sets, role: str) -> Sets:
    """The games that had a role and those that it won, as sets with a length and metrics."""
    return {
        f"{name}, {words}": stage["by_role"][role][scope]
        for name, stage in sets.items()
        for scope, words in (("played", f"with {role}"), ("won", f"won by {role}"))
        if stage["by_role"].get(role, {}).get(scope)
    }


def length(sets: Sets, series: str) -> Iterator[Panel]:
    """How long games are."""
    tiles = [Tile.of(Mark.of(name, each["length"]), "number") for name, each in sets.items()]
    yield Panel("Actions in a game", "The average, counting every seat's actions.", tiles)
    counts = {name: each["lengths"] for name, each in sets.items() if "lengths" in each}
    if len(every := {int(size) for sizes in counts.values() for size in sizes}) < 2:
        return
    edges = [*map(int, even_edges(min(every), max(every), _LENGTH_BINS, whole=True))]
    marks = []
    for name, sizes in counts.items():
        binned, total = Counter[int](), sum(sizes.values())
        for size, games in sizes.items():
            binned[bisect.bisect(edges, int(size)) - 1] += games
        for place, (low, high) in enumerate(itertools.pairwise(edges)):
            label = f"{low} to {high - 1}" if high - low > 1 else str(low)
            marks.append(
                Mark(label, binned[place] / total, size=total, series=name, x=(low + high - 1) / 2)
            )
    chart = Chart("columns", marks, "share", ("Actions", "Share of games"), series)
    yield Panel(
        "Short games and long ones", "A long tail on the right means games that drag.", chart
    )


def endings(sets: Sets, series: str) -> Iterator[Panel]:
    """The game's metrics: a chart for each label, such as the way of winning, and the numbers."""
    for metric in dict.fromkeys(metric for each in sets.values() for metric in each["labels"]):
        marks = [
            Mark.of(label, share, name)
            for name, each in sets.items()
            for label, share in sorted(
                each["labels"].get(metric, {}).items(), key=lambda p: -p[1]["mean"]
            )
        ]
        chart = Chart("bars", marks, "share", (metric, "Share of games"), series)
        yield Panel(metric[:1].upper() + metric[1:], "The share of games that end each way.", chart)
    figures = [
        (k, name, spread) for name, each in sets.items() for k, spread in each["metrics"].items()
    ]
    table = _spreads("Metric", series, figures)
    yield Panel("Numbers at the end", "From the game's metrics().", table, wide=len(sets) > 1)


def own_results(sets: Sets) -> Iterator[Panel]:
    """The numeric fields of observers' results."""
    figures = [
        (f"{result}: {field}", name, spread)
        for name, stage in sets.items()
        for result, each in stage["results"].items()
        for field, spread in each["fields"].items()
    ]
    about = "What observers and trackers stored, averaged within each game first."
    yield Panel("Averages", about, _spreads("Result", "Bots", figures), wide=True)


def _spreads(what: str, series: str, figures: list[tuple[str, str, Data]]) -> Table:
    rows, several = [], len({name for _, name, _ in figures}) > 1
    for label, name, spread in sorted(figures, key=lambda figure: figure[0]):
        mark = Mark.of(label, spread)
        values = [mark.value, mark.span("number"), spread["least"], spread["most"], mark.size]
        rows.append([Cell.of(value, thin=mark.thin) for value in (label, name * several, *values)])
    return Table.of([what, series, "Average", "Likely range", "Least", "Most", "Games"], rows)


def usage(sets: Sets) -> Iterator[Panel]:
    """How often each tag comes up."""
    rows = []
    for name, stage in sets.items():
        for tag, each in stage["tags"].items():
            few, offered = stage["games"] < THIN, each["games_offered"]
            rows.append(
                [
                    tag,
                    name if len(sets) > 1 else "",
                    Cell.of(offered / stage["games"] or None, "share", few),
                    Cell.of(each["use_rate"] and each["use_rate"]["mean"], "share", offered < THIN),
                    Cell.of(offered or None, thin=offered < THIN),
                    Cell.of(each["games_happened"] / stage["games"] or None, "share", few),
                ]
            )
    headings = ["Tag", "Bots", "On offer in", "Then used in", "Games that offer it", "Happens in"]
    yield Panel(
        "What gets used",
        "Shares of games. Being used often says that bots like a thing, not that it is strong.",
        Table.of(headings, sorted(rows, key=lambda row: str(row[0]))),
        ", ".join(f"{counted(stage['games'])} of {name}" for name, stage in sets.items()),
        wide=True,
    )
