"""The pages of runs that rate or tune: match, calibrate, evolve, balance and restrict."""

import statistics
from collections.abc import Iterator
from functools import partial

from kibitz.bots.personality import Personality, value_at
from kibitz.game.data import from_data
from kibitz.game.wording import counted
from kibitz.jobs.balance.balance import Balance
from kibitz.jobs.balance.balance import headline as balance_headline
from kibitz.jobs.balance.restrict import Restricted
from kibitz.jobs.balance.restrict import headline as restrict_headline
from kibitz.jobs.reports.run_reader import RunReader
from kibitz.jobs.training.calibrate import Ladder
from kibitz.jobs.training.evolve import Evolution
from kibitz.jobs.training.headlines import evolution_headline, ladder_headline, match_headline
from kibitz.jobs.training.match import Match
from kibitz.web.panels import Chart, Mark, Panel, Table, View
from kibitz.web.views import experiments

_CURVE_STEPS = 12


def match(run: RunReader) -> View:
    """Ratings, strongest first."""
    result = run.result(Match)
    bots, elos, scores = sorted(result.bots, key=lambda bot: -bot.elo), [], []
    for place, bot in enumerate(bots, start=1):
        twins = sum(other.name == bot.name for other in bots) > 1
        name = f"{bot.name} ({place})" if twins else bot.name
        elos.append(Mark(name, bot.elo, bot.elo_low, bot.elo_high, bot.games))
        scores.append(Mark(name, bot.score, bot.low, bot.high, bot.games))
    about = "A bot that is 200 Elo ahead scores about 76%. Each line is the likely range."
    rating = Chart("Rating", about, elos, "Bot", "Elo", "number")
    about = "Against all the others, from every seat. A win scores 100% and a loss 0%."
    view = View(match_headline(result), "good" if result.clear else "")
    return view.add("Ratings", [rating, Chart("Score", about, scores, "Bot")])


def calibrate(run: RunReader) -> View:
    """Each level against the one below."""
    result, games = run.result(Ladder), run.options["games"]
    marks = [
        Mark(f"Level {v.level}", v.score, v.low, v.high, games, note=f"skill {v.skill:g}")
        for v in result.levels
        if v.score is not None
    ]
    title, about = "Each level against the one below", "The dots line up if the steps are even."
    chart = Chart(title, about, marks, "Level", reference=(0.5, "no stronger"), wide=True)
    view = View(ladder_headline(result), "good" if result.clear else "warning")
    return view.add("Levels", [chart])


def evolve(run: RunReader) -> View:
    """Strength by generation, and the champion's traits."""
    result, games = run.result(Evolution), run.options["games"]
    sizes = {"average": games * run.options["population"], "best": games}
    marks = [
        Mark(str(each.number), score, size=sizes[series], series=series, x=each.number)
        for each in result.generations
        for series, score in (("average", each.mean), ("best", each.best))
    ]
    about = "Scores against the start and earlier champions. The best of many is partly luck."
    progress = Chart("Strength by generation", about, marks, "Generation", kind="lines")
    marks = [Mark("Champion", result.score, result.low, result.high, run.options["final_games"])]
    about = "In new games, against the personality that it started from."
    final = Chart("The final test", about, marks, "Bot", reference=(result.baseline, "the start"))
    view = View(evolution_headline(result), "good" if result.improved else "warning")
    return view.add("Strength", [progress, final]).add("Traits", _traits(result))


def _traits(result: Evolution) -> Iterator[Panel]:
    lines = partial(Chart, value_name="Weight", unit="number", kind="lines", series_name="Trait")
    history = {
        each.number: dict(from_data(each.champion, Personality).tables())
        for each in result.generations
    }
    for path, weights in from_data(result.champion, Personality).tables():
        name = "weights" if len(path) == 1 else f"{path[2]} for {path[1]}"
        heading = f"The champion's {name}", "How much it cares for each trait."
        if all(len(curve) == 1 for curve in weights.values()):
            marks = [Mark(trait, curve[0]) for trait, curve in weights.items()]
            yield Chart(*heading, marks, "Trait", "Weight", "number", reference=(0, ""))
        else:
            marks = [
                Mark(f"{share:.0%}", value_at(curve, share), series=trait, x=100 * share)
                for trait, curve in weights.items()
                for share in (step / _CURVE_STEPS for step in range(_CURVE_STEPS + 1))
            ]
            yield lines(*heading, marks, "Percent of the game")
        marks = [
            Mark(str(number), statistics.fmean(tables[path][trait]), series=trait, x=number)
            for trait in weights
            for number, tables in history.items()
            if trait in tables.get(path, {})
        ]
        heading = f"How the {name} evolved", "Each generation's champion, averaged over a game."
        yield lines(*heading, marks, "Generation")


def balance(run: RunReader) -> View:
    """The change that was found, and what was tried."""
    result = run.result(Balance)
    rows = [[each.name, each.before, each.after] for each in result.changes]
    title = "The change" if result.met else "The nearest miss"
    view = View(balance_headline(result), "good" if result.met else "warning")
    view.add("Answer", [Table(title, "", rows, ["Rule number", "Before", "After"])])
    view.add("Answer", experiments.goals(result.goals, result.games))
    marks, notes = [], {True: "confirmed in new games", False: "failed in new games", None: ""}
    for trial in result.trials:
        label = ", ".join(f"{name}={v}" for name, v in trial.settings.items()) or "no change"
        tone, note = "good" if trial.confirmed else "", notes[trial.confirmed]
        marks.append(Mark(label, trial.miss, x=trial.distance, tone=tone, note=note))
    chart = Chart(
        "What was tried",
        "The best lie at the bottom left: a small change that misses no goal.",
        marks,
        "Setting",
        "Distance from the goals",
        "number",
        "scatter",
        x_name="Size of the change",
        footer=f"{counted(result.games, 'game')} in all",
        wide=True,
    )
    return view.add("Search", [chart])


def restrict(run: RunReader) -> View:
    """A side with a restriction, beside one without."""
    result = run.result(Restricted)
    marks = [Mark.of("Free", result.free), Mark.of("Restricted", result.restricted)]
    about, free = f"In {result.bot} play.", (result.free.mean, "")
    chart = Chart("With and without", about, marks, "Side", reference=free, wide=True)
    return View(restrict_headline(result)).add("Scores", [chart])
