"""Panels of the figures that every stage of a playtest has. Each stage is one named series."""

import bisect
import itertools
import statistics
from collections import Counter
from collections.abc import Iterator, Mapping

from kibitz.game.wording import counted
from kibitz.jobs.playtest.figures import GameFigures, SeatFigures, Spread, StageFigures
from kibitz.jobs.reports.grouping import even_edges
from kibitz.stats import Estimate
from kibitz.web.panels import FEW_GAMES, Cell, Chart, Mark, Panel, Table, Tile, Tiles

Stages = Mapping[str, StageFigures]

_SCORES = "A win scores 100%, a draw 50% and a loss 0%. Each line is the likely range."
_LENGTH_BINS = 24


def ranked(estimates: Mapping[str, Estimate], series: str = "") -> list[Mark]:
    """A mark for each, the highest first."""
    marks = (Mark.of(label, each, series) for label, each in estimates.items())
    return sorted(marks, key=lambda mark: -mark.value)


def _even(stages: Stages) -> tuple[float, str] | None:
    """The score that every seat would have in a fair game, if all the stages agree on it."""
    seats = [[seat.score for seat in stage.seats] for stage in stages.values()]
    evens = [statistics.fmean(scores) for scores in seats if len(scores) > 1]
    return (evens[0], "even") if evens and max(evens) - min(evens) < 0.002 else None


def scores(stages: Stages, role: str = "") -> Iterator[Panel]:
    """How each seat, role and bot scores. Or how one role does, by seat and by rival."""
    even, seats, roles, bots, rivals, allies = _even(stages), [], [], [], [], []
    for name, stage in stages.items():
        if not role:
            seats += [_seat_mark(seat, name) for seat in stage.seats]
            roles += ranked(stage.roles, name)
            bots += ranked(stage.bots, name)
        elif role in stage.by_role:
            seats += [Mark.of(f"Seat {n}", v, name) for n, v in stage.by_role[role].seats.items()]
            rivals += ranked(stage.matchups.get(role, {}), name)
            allies += ranked(stage.alliances.get(role, {}), name)
    solo = all(len(stage.seats) == 1 for stage in stages.values())
    title = "How well do bots do?" if solo else "Is a seat favoured?"
    yield Chart(f"{role} from each seat" if role else title, _SCORES, seats, "Seat", reference=even)
    yield Chart(f"{role} against each rival", _SCORES, rivals, "Rival", reference=even)
    yield Chart(f"{role} with each ally", _SCORES, allies, "Ally", reference=even)
    about = "Its score over all seats and rivals."
    yield Chart("Is a role favoured?", about, roles, "Role", reference=even)
    yield Chart("Which bot scores more?", about, bots, "Bot", reference=even)


def _seat_mark(seat: SeatFigures, series: str) -> Mark:
    draws = f", draws {seat.draw_rate:.1%}" if seat.draw_rate else ""
    note = f"wins {seat.win_rate:.1%}{draws}" if seat.win_rate != seat.score else ""
    return Mark(f"Seat {seat.seat}", seat.score, seat.low, seat.high, seat.games, series, note=note)


def matchups(stages: Stages) -> Iterator[Panel]:
    """A heat map for each stage."""
    for name, stage in stages.items():
        kinds = ("Matchups", "against", stage.matchups), ("Allies", "with", stage.alliances)
        for title, word, pairs in kinds:
            about = f"The score of each row's role {word} each column's. "
            about += "Blue is ahead, and orange behind."
            marks = [
                Mark.of(role.label, each, other)
                for role in ranked(stage.roles)
                for other, each in pairs.get(role.label, {}).items()
            ]
            chart = Chart(f"{title}: {name}", about, marks, "Role", kind="heat")
            chart.reference, chart.wide = _even({name: stage}), len(stage.roles) > 7
            chart.series_name = word.capitalize()
            yield chart


def _games_of(stages: Stages, role: str) -> Mapping[str, StageFigures | GameFigures]:
    """The stages whole or, for a role, the games that had it and those that it won."""
    if not role:
        return stages
    return {
        f"{name}, {words} {role}": games
        for name, stage in stages.items()
        if (own := stage.by_role.get(role))
        for words, games in (("with", own.played), ("won by", own.won))
        if games
    }


def length(stages: Stages, role: str = "") -> Iterator[Panel]:
    """How long games are."""
    games = _games_of(stages, role)
    tiles = [Tile.of(name, each.length, "number") for name, each in games.items() if each.length]
    yield Tiles("Actions in a game", "The average, counting every seat's actions.", tiles)
    every = {size for stage in stages.values() for size in stage.lengths}
    if role or len(every) < 2:
        return
    edges, marks = [*map(int, even_edges(min(every), max(every), _LENGTH_BINS, whole=True))], []
    for name, stage in stages.items():
        binned, total = Counter[int](), sum(stage.lengths.values())
        for size, count in stage.lengths.items():
            binned[bisect.bisect(edges, size) - 1] += count
        for place, (low, high) in enumerate(itertools.pairwise(edges)):
            label = f"{low} to {high - 1}" if high - low > 1 else str(low)
            middle = (low + high - 1) / 2
            marks.append(Mark(label, binned[place] / total, size=total, series=name, x=middle))
    title, about = "Short games and long ones", "A long tail on the right means games that drag."
    yield Chart(title, about, marks, "Actions", "Share of games", kind="columns")


def endings(stages: Stages, role: str = "") -> Iterator[Panel]:
    """The game's metrics: a chart for each label, such as the way of winning, and the numbers."""
    games, about = _games_of(stages, role).items(), "The share of games that end each way."
    for metric in dict.fromkeys(metric for _, each in games for metric in each.labels):
        marks = [mark for name, each in games for mark in ranked(each.labels.get(metric, {}), name)]
        yield Chart(metric, about, marks, metric, "Share of games", kind="bars")
    figures = [(k, name, spread) for name, each in games for k, spread in each.metrics.items()]
    yield _averages("Numbers at the end", "From the game's metrics().", figures, len(games) > 1)


def observers_results(stages: Stages) -> Iterator[Panel]:
    """The numeric fields of observers' results."""
    figures = [
        (f"{result}: {field}", name, spread)
        for name, stage in stages.items()
        for result, each in stage.results.items()
        for field, spread in each.fields.items()
    ]
    about = "What observers and trackers stored, averaged within each game first."
    yield _averages("Averages", about, figures, wide=True)


def _averages(title: str, about: str, figures: list[tuple[str, str, Spread]], wide: bool) -> Table:
    rows, several = [], len({name for _, name, _ in figures}) > 1
    for label, name, each in sorted(figures, key=lambda figure: figure[0]):
        span = Cell.range(each.low, each.high, "number")
        values = each.mean, span, each.least, each.most, each.games
        rows.append(Cell.row(label, name * several, *values, grey=each.games < FEW_GAMES))
    headings = ["Figure", "From", "Average", "Likely range", "Least", "Most", "Games"]
    return Table(title, about, rows, headings, wide=wide)


def tag_use(stages: Stages) -> Iterator[Panel]:
    """How often each tag comes up."""
    rows = []
    for name, stage in stages.items():
        for tag, each in stage.tags.items():
            offered, happened = (
                Cell.of(count / stage.games or None, "share", stage.games < FEW_GAMES)
                for count in (each.games_offered, each.games_happened)
            )
            rate = Cell.of(each.use_rate and each.use_rate.mean, "share")
            used = Cell.row(rate, each.games_offered or None, grey=each.games_offered < FEW_GAMES)
            rows.append((tag, name * (len(stages) > 1), offered, *used, happened))
    yield Table(
        "What gets used",
        "Shares of games. Being used often says that bots like a thing, not that it is strong.",
        sorted(rows, key=lambda row: row[0]),
        ["Tag", "From", "On offer in", "Then used in", "Games that offer it", "Happens in"],
        footer=", ".join(f"{counted(v.games, 'game')} of {name}" for name, v in stages.items()),
    )
