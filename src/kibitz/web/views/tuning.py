"""The pages of runs that rate or tune: match, calibrate, evolve, balance and restrict."""

import statistics
from collections.abc import Iterator

from kibitz.bots.personality import Personality, value_at
from kibitz.game.data import from_data
from kibitz.jobs.reports.library import Data, Run
from kibitz.web.panels import Chart, Mark, Panel, Table, View, counted
from kibitz.web.views import experiments

_CURVE_STEPS = 12


def match(run: Run) -> View:
    """Ratings, strongest first."""
    bots, clear = sorted(run.summary["bots"], key=lambda bot: -bot["elo"]), run.summary["clear"]
    names = [bot["name"] for bot in bots]
    names = [f"{n} ({at + 1})" if names.count(n) > 1 else n for at, n in enumerate(names)]
    lead = (
        f"{names[0]} is the strongest" if clear else f"{names[0]} leads, but the order is not sure"
    )
    view = View(f"{lead} after {counted(run.summary['games'])}", "good" if clear else "")
    pairs = [*zip(names, bots, strict=True)]
    elos = [Mark(n, bot["elo"], bot["elo_low"], bot["elo_high"], bot["games"]) for n, bot in pairs]
    panels = [
        Panel(
            "Rating",
            "A bot that is 200 points ahead scores about 76%. Each line is the likely range.",
            Chart("ranges", elos, "number", ("Bot", "Elo")),
        ),
        Panel(
            "Score",
            "Against all the others, from every seat. A win scores 100% and a loss 0%.",
            Chart("ranges", [Mark.of(*pair) for pair in pairs], "share", ("Bot", "Score")),
        ),
    ]
    view.add("Ratings", panels)
    return view


def calibrate(run: Run) -> View:
    """Each level against the one below."""
    levels, clear = run.summary["levels"], run.summary["clear"]
    verdict = "each surely above the last" if clear else "not all surely above the last"
    view = View(f"{counted(len(levels), 'level')}, {verdict}", "good" if clear else "warning")
    marks = [
        Mark.of(
            f"Level {each['level']}",
            each | {"games": run.options["games"]},
            note=f"skill {each['skill']:g}",
        )
        for each in levels[1:]
    ]
    chart = Chart("ranges", marks, "share", ("Level", "Score"), reference=(0.5, "no stronger"))
    view.add(
        "Levels",
        [Panel("Each level against the one below", "Even steps line up.", chart, wide=True)],
    )
    return view


def evolve(run: Run) -> View:
    """Strength by generation, and the champion's traits."""
    summary, options = run.summary, run.options
    gain = f"scores {summary['score']:.1%} where the start scores {summary['baseline']:.1%}"
    sure = summary["improved"]
    view = View(
        f"The champion {gain}{'' if sure else ', which is no sure gain'}",
        "good" if sure else "warning",
    )
    marks = [
        Mark(str(each["number"]), each[key], size=games, series=series, x=each["number"])
        for key, series, games in (
            ("mean", "average", options["games"] * options["population"]),
            ("best", "best", options["games"]),
        )
        for each in summary["generations"]
    ]
    final = Mark.of("Champion", summary | {"games": options["final_games"]})
    panels = [
        Panel(
            "Strength by generation",
            "Scores against the start and earlier champions. The best of many is partly luck.",
            Chart("lines", marks, "share", ("Generation", "Score"), "Candidate"),
        ),
        Panel(
            "The final test",
            "On fresh seeds, against the personality that it started from.",
            Chart(
                "ranges",
                [final],
                "share",
                ("Bot", "Score"),
                reference=(summary["baseline"], "the start"),
            ),
        ),
    ]
    view.add("Strength", panels)
    view.add("Traits", _traits(summary))
    return view


def _traits(summary: Data) -> Iterator[Panel]:
    history = [
        (g["number"], dict(from_data(g["champion"], Personality).tables()))
        for g in summary["generations"]
    ]
    for path, weights in from_data(summary["champion"], Personality).tables():
        name = "weights" if len(path) == 1 else f"{path[2]} for {path[1]}"
        steps = [step / _CURVE_STEPS for step in range(_CURVE_STEPS + 1)]
        curves = [
            Mark(f"{step:.0%}", value_at(curve, step), series=trait, x=100 * step)
            for trait, curve in weights.items()
            for step in steps
        ]
        if all(len(curve) == 1 for curve in weights.values()):
            steady = [Mark(trait, curve[0]) for trait, curve in weights.items()]
            chart = Chart("ranges", steady, "number", ("Trait", "Weight"), reference=(0, ""))
        else:
            chart = Chart("lines", curves, "number", ("Percent of the game", "Weight"), "Trait")
        yield Panel(f"The champion's {name}", "How much it cares for each trait.", chart)
        drift = [
            Mark(str(number), statistics.fmean(tables[path][trait]), series=trait, x=number)
            for trait in weights
            for number, tables in history
            if trait in tables.get(path, {})
        ]
        yield Panel(
            f"How the {name} evolved",
            "Each generation's champion, averaged over a game.",
            Chart("lines", drift, "number", ("Generation", "Weight"), "Trait"),
        )


def balance(run: Run) -> View:
    """The change that was found, and what was tried."""
    summary, changes = run.summary, run.summary["changes"]
    found = ", ".join(f"{each['name']}={each['after']}" for each in changes)
    met = f"The goals are met with {found}" if changes else "The goals are met as the rules stand"
    view = (
        View(met, "good") if summary["met"] else View("No setting surely met the goals", "warning")
    )
    table = Table.of(
        ["Rule number", "Before", "After"], [[c["name"], c["before"], c["after"]] for c in changes]
    )
    view.add(
        "Answer",
        [Panel("The change" if summary["met"] else "The nearest miss", "", table, wide=True)],
    )
    view.add("Answer", experiments.goals(summary))
    fates = {True: "confirmed on fresh seeds", False: "failed on fresh seeds", None: ""}
    marks = [
        Mark(
            ", ".join(f"{name}={v}" for name, v in trial["settings"].items()) or "no change",
            trial["miss"],
            x=trial["distance"],
            tone="good" if trial["confirmed"] else "",
            note=fates[trial["confirmed"]],
        )
        for trial in summary["trials"]
    ]
    chart = Chart(
        "scatter", marks, "number", ("Setting", "Miss of the goals"), across="Size of the change"
    )
    about = "The best lie at the bottom left: a small change that misses no goal."
    view.add(
        "Search",
        [Panel("What was tried", about, chart, f"{counted(summary['games'])} in all", wide=True)],
    )
    return view


def restrict(run: Run) -> View:
    """A side with a restriction, beside one without."""
    summary = run.summary
    rules = [
        f"{word} uses {', '.join(summary[word])}" for word in ("never", "always") if summary[word]
    ]
    loss = summary["loss"]
    verb, sign = ("loses", 100) if loss["mean"] >= 0 else ("gains", -100)
    ends = sorted(sign * loss[end] for end in ("low", "high") if loss[end] is not None)
    likely = " (likely {:z.1f} to {:z.1f})".format(*ends) if ends else ""
    view = View(
        f"A side that {' and '.join(rules)} {verb} {sign * loss['mean']:.1f} points{likely}"
    )
    marks = [Mark.of(name.capitalize(), summary[name]) for name in ("free", "restricted")]
    chart = Chart("ranges", marks, "share", ("Side", "Score"), reference=(marks[0].value, ""))
    view.add("Scores", [Panel("With and without", f"In {summary['bot']} play.", chart, wide=True)])
    return view
