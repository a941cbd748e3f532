"""How a bot learned, and how it plays."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from kibitz.jobs.reports.run_reader import RunReader
from kibitz.jobs.training.headlines import learning_headline
from kibitz.web.panels import Chart, Mark, Panel, Table, View

if TYPE_CHECKING:
    from kibitz.simulate.learning.curve import Point
    from kibitz.simulate.learning.habits import Habits


def learn(run: RunReader) -> View:
    """The bot's tests, its curve and its habits."""
    from kibitz.jobs.training.learn import Learning  # NumPy is slow to import

    result = run.result(Learning)
    marks = [Mark(t.rival, t.score, t.low, t.high, t.games) for t in result.tests]
    title, about = "Against others", "The bot's score against each, in new games."
    if result.is_alone:
        title, about = "Beside others", "Each player's score by itself, in new games."
        own = [Mark("This bot", t.score, t.low, t.high, t.games) for t in result.tests[:1]]
        marks = own + [Mark(t.rival, t.rival_score) for t in result.tests]
    view = View(learning_headline(result))
    view.add("Strength", [Chart(title, about, marks, "Player")] if marks else [])
    return view.add("Learning", panels(result.curve, result.habits))


def panels(curve: list["Point"], habits: "Habits | None") -> Iterator[Panel]:
    """The curve, and the tables of what the bot takes and how its wins differ."""
    heights = [each.score.mean if each.rating is None else each.rating for each in curve]
    marks = [
        Mark(f"{each.games:,}", height, size=each.score.games, series="the bot", x=each.games)
        for each, height in zip(curve, heights, strict=True)
    ]
    if curve and curve[0].rating is None:
        about = "Its score in practice, where it also tries moves that it doubts."
        yield Chart("How the bot learned", about, marks, "Games practised", kind="lines")
    elif curve:
        about = "Against its earlier selves. 200 more Elo means winning three games in four."
        yield Chart(
            "How the bot learned", about, marks, "Games practised", "Elo", "number", "lines"
        )
    if habits and (choices := habits.takes_most + habits.takes_least[::-1]):
        rows = [[each.action, f"{each.taken:.0%}", f"{each.by_chance:.0%}"] for each in choices]
        headings = ["Action", "Taken when on offer", "Random play would"]
        yield Table("What the bot takes most and least", "", rows, headings)
    if habits and habits.in_wins:
        rows = [[each.name, f"{each.won:.3g}", f"{each.lost:.3g}"] for each in habits.in_wins]
        about = "For an action, the times in a game. These go with winning, but need not cause it."
        yield Table("How its wins differ", about, rows, ["", "Won", "Lost"])
