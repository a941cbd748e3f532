"""The pages of runs over deals: solve, winnability, pack and shortcuts."""

import dataclasses
import itertools
import math
from collections import Counter
from collections.abc import Iterator

from kibitz.formats.replays import Recording, Script, Step
from kibitz.jobs.puzzles.difficulty import LEVELS
from kibitz.jobs.reports.library import DEAL_KINDS, Data, Library, NotFoundError, Run
from kibitz.simulate.spec import HANG_SECONDS
from kibitz.stats import Moments, bounded_interval
from kibitz.web.panels import Cell, Chart, Mark, Panel, Table, Tile, View, counted

_CHARTED, _LISTED, _RATING_BINS = 2000, 100, 20

_FATES = {
    "solvable": "Can be won",
    "unsolvable": "Cannot be won",
    "unknown": "Not decided in time",
    "count": "Kept",
    "duplicates": "Duplicate",
    "surplus": "Proved, but not wanted",
}
_TONES: Data = {"solvable": "ahead", "unsolvable": "behind", "unknown": "low"}


def headline(run: Run) -> View:
    """The result in a sentence."""
    summary = run.summary
    if run.kind == "pack":
        kept = f"{counted(summary['count'], 'proved deal')} kept, of {summary['tried']:,} tried"
        return View(kept, "good" if summary["status"] == "done" else "warning")
    if run.kind == "winnability":
        share = f"{summary['low']:.1%} to {summary['high']:.1%}"
        undecided = f", {summary['unknown']:,} of them undecided" * bool(summary["unknown"])
        deals = counted(summary["count"], "deal")
        return View(f"Likely {share} can be won, from {deals}{undecided}")
    counts = [f"{summary[key]:,} {_FATES[key].lower()}" for key in _TONES if summary.get(key)]
    return View(f"Of {counted(run.deals, 'deal')}: {', '.join(counts) or 'none was tried'}")


def view(library: Library, run: Run) -> View:
    """Winnability, difficulty, bias, and the first deals."""
    page, rows = headline(run), dict(itertools.islice(library.deals(run), _CHARTED))
    page.add("Winnability", [_fates(run), _effort([*rows.values()])])
    if run.kind == "pack":
        page.add(
            "Difficulty", _difficulty(run.summary, [r for r in rows.values() if r["difficulty"]])
        )
        page.add("Bias", [_bias(run.summary)])
    page.add("Deals", [_listing(rows, proved_only=run.kind == "pack")])
    return page


def shortcuts(run: Run) -> View:
    """How often each of the solver's shortcuts is wrong."""
    every = run.summary["shortcuts"]
    wrong = sum(bool(each["wrong"]) for each in every)
    text = f"{wrong} of {counted(len(every), 'shortcut')} proved wrong at least once"
    page = View(text if every else "No shortcut ever applied", "warning" if wrong else "")
    rows = [
        [
            *(each[key] for key in ("name", "says", "right", "wrong", "unknown")),
            Cell(Mark("", 0, each["low"], each["high"]).span("share"), each["high"]),
        ]
        for each in every
    ]
    table = Table.of(["Shortcut", "Says", "Right", "Wrong", "Not decided", "Likely wrong"], rows)
    about = "The solver checked one position from each deal in which the shortcut applied."
    page.add("Shortcuts", [Panel("Can they be trusted?", about, table, wide=True)])
    return page


def solution(library: Library, run: Run, number: int) -> tuple[str, Recording]:
    """A title, and a deal's winning moves as a replay."""
    rows = library.local_deals(run, number) if run.kind in DEAL_KINDS else iter(())
    found, row = next(rows, (-1, {}))
    if found != number or not _can_be_shown(row):
        raise NotFoundError(f"Run {run.id} has no solution for deal {number}.")
    steps = [Step(0, text) for text in row["moves"]]
    script = Script(0, len(steps) + 1, steps, row["deal"])
    settings = run.local_settings | row["settings"]
    recording = Recording(run.game, False, run.digest, settings, "solution", HANG_SECONDS, script)
    return f"The solution of deal {row['id']}", recording


def _can_be_shown(row: Data) -> bool:
    return bool(row["moves"]) and row["deal"] is not None


def _shares(counts: dict[str, int], confidence: float = 0.95) -> list[Mark]:
    total = sum(counts.values())
    return [
        Mark(
            name,
            n / total,
            *bounded_interval(Moments.of_share(n, total), confidence),
            total,
            note=counted(n, "deal"),
        )
        for name, n in counts.items()
        if n
    ]


def _fates(run: Run) -> Panel:
    keys = [key for key in _FATES if key != "count" or run.kind == "pack"]
    counts = {_FATES[key]: run.summary.get(key, 0) for key in keys}
    marks = sorted(_shares(counts, run.summary.get("confidence", 0.95)), key=lambda m: -m.value)
    about = "For a player who knows every card. A deal that was not decided may go either way."
    return Panel(
        "What became of the deals",
        about,
        Chart("bars", marks, "share", ("Verdict", "Share of deals"), noun="deal"),
    )


def _effort(rows: list[Data]) -> Panel:
    digits = Counter((row["verdict"], int(math.log10(max(row["nodes"], 1))) + 1) for row in rows)
    marks = [
        Mark(
            f"under {10**size:,}",
            digits[verdict, size] / len(rows),
            size=len(rows),
            series=_FATES[verdict].lower(),
            tone=_TONES[verdict],
        )
        for verdict in sorted({verdict for verdict, _ in digits})
        for size in range(min(s for _, s in digits), max(s for _, s in digits) + 1)
    ]
    chart = Chart(
        "stacks", marks, "share", ("Positions searched", "Share of deals"), "Verdict", noun="deal"
    )
    return Panel(
        "How hard the solver worked",
        "The positions that it looked at before it knew, or gave up.",
        chart,
    )


def _difficulty(summary: Data, rows: list[Data]) -> Iterator[Panel]:
    tiles = [Tile(level.capitalize(), counted(n, "deal")) for level, n in summary["levels"].items()]
    yield Panel("Levels in the pack", "They rank these deals against each other.", tiles)
    bins = Counter(
        (
            min(int(row["rating"] * _RATING_BINS), _RATING_BINS - 1),
            row["difficulty"],
        )
        for row in rows
    )
    marks = [
        Mark(
            f"{place / _RATING_BINS:.2f} to {(place + 1) / _RATING_BINS:.2f}",
            count,
            series=level,
            x=(place + 0.5) / _RATING_BINS,
        )
        for (place, level), count in sorted(bins.items())
    ]
    marks.sort(key=lambda mark: LEVELS.index(mark.series))
    chart = Chart("stacks", marks, "number", ("Rating", "Deals"), "Level")
    about = "From 0, which a simple bot always wins, to 1, which it never does."
    yield Panel("Ratings", about, chart, counted(len(rows), "proved deal"))


def _bias(summary: Data) -> Panel:
    rows = [
        [
            shift["name"],
            *(
                Cell.of(shift[key], "share" if shift["is_share"] else "number")
                for key in ("dealt", "kept")
            ),
            Cell("yes, " + ("more" if shift["kept"] > shift["dealt"] else "fewer"))
            if shift["clear"]
            else Cell("no", thin=True),
        ]
        for shift in summary["bias"]
    ]
    return Panel(
        "Do the kept deals differ from the rest?",
        "Keeping only solvable deals can skew them in ways that players notice.",
        Table.of(["Feature", "All that were dealt", "Kept", "More than chance?"], rows),
        f"{counted(summary['tried'], 'deal')} dealt, {summary['count']:,} kept",
        wide=True,
    )


def _listing(rows: dict[int, Data], proved_only: bool) -> Panel:
    def cells(number: int, row: Data) -> list[object]:
        return [
            dataclasses.replace(Cell.of(row["id"]), text=str(row["id"])),
            "" if proved_only else _FATES[row["verdict"]],
            Cell("Step through", film=f"deals/{number}") if _can_be_shown(row) else None,
            Cell(row["difficulty"] or "", row["rating"]),
            row["nodes"],
            row["moves"] and len(row["moves"]),
        ]

    headings = ["Deal", "Verdict", "Solution", "Level", "Positions searched", "Moves"]
    listed = [each for each in rows.items() if each[1]["verdict"] == "solvable" or not proved_only]
    table = Table.of(headings, itertools.starmap(cells, listed[:_LISTED]))
    title = "The first proved deals" if proved_only else "The first deals"
    return Panel(title, "Download has every deal that was tried.", table, wide=True)
