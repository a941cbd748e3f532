"""The difficulty curve of a game's levels, and their limits on moves."""

from collections.abc import Iterator

from kibitz.jobs.levels.players import CASUAL
from kibitz.jobs.levels.result import Level, Levels, describe_fit, headline
from kibitz.jobs.reports.run_reader import RunReader
from kibitz.web.panels import Cell, Chart, Mark, Table, View
from kibitz.web.views.playtests import worst_first

_MOST_LIMIT_CHARTS = 12


def levels(run: RunReader) -> View:
    """The findings, the curve, the limits of the levels that are off it, and every figure."""
    result = run.result(Levels)
    view = View(
        headline(result), "warning" if result.findings else "good", worst_first(result.findings)
    )
    flagged = [each.subject for each in result.findings if each.kind.startswith("difficulty-")]
    off = [level for level in result.levels if level.id in flagged][:_MOST_LIMIT_CHARTS]
    view.add("Curve", [_curve(result)]).add("Move limits", map(_limits, off))
    about = f"In {result.bot} play. Luck is the pass rate of random play."
    about += f" {describe_fit(result.fit)}" if result.fit else ""
    headings = ["Level", "Passes", "Likely range", "Curve", "Tries", "Luck", "Skill", "Limit"]
    headings += ["Limit on the curve", "Real players", "Predicted"]
    return view.add("Levels", [Table("Every level", about, [*map(_row, result.levels)], headings)])


def _curve(result: Levels) -> Chart:
    def marks() -> Iterator[Mark]:
        for place, level in enumerate(result.levels, 1):
            name = f"Level {level.id}"
            yield Mark(name, level.pass_rate, level.low, level.high, level.games, result.bot, place)
            others = {"the curve": level.curve, **level.by_player, "real players": level.real}
            for series, rate in others.items():
                if rate is not None and series != result.bot:
                    yield Mark(name, rate, series=series, x=place)

    about = "The share of tries that pass each level, in the file's order."
    if any(CASUAL in level.by_player for level in result.levels):
        about += " The casual player is the learned bot with mistakes."
    names = "Level", "Pass rate"
    return Chart(
        "How hard is each level?",
        about,
        [*marks()],
        *names,
        kind="lines",
        x_name="Place",
        wide=True,
    )


def _limits(level: Level) -> Chart:
    marks = [Mark(limit, rate, x=int(limit)) for limit, rate in level.by_limit.items()]
    title, about = f"Level {level.id} with other limits", f"Its limit is now {level.limit}."
    curve = level.curve or 0.0, "The curve"
    return Chart(title, about, marks, "Limit", "Pass rate", kind="lines", reference=curve)


def _row(level: Level) -> list[object]:
    shares = [Cell.of(each, "share") for each in (level.pass_rate, level.curve, level.luck)]
    span, skill = Cell.range(level.low, level.high, "share"), Cell.of(level.skill, "points")
    people = [Cell.of(each, "share") for each in (level.real, level.predicted)]
    figures = shares[0], span, shares[1], level.tries, shares[2], skill
    return [level.id, *figures, level.limit, level.advised_limit, *people]
