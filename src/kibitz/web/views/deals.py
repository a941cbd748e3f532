"""The pages of runs over deals: solve, winnability, pack and shortcuts."""

from collections import Counter
from collections.abc import Iterator

from kibitz.formats.sharing import shareable
from kibitz.game.data import from_data
from kibitz.game.wording import counted
from kibitz.jobs.puzzles.difficulty import LEVELS
from kibitz.jobs.puzzles.pack import Pack
from kibitz.jobs.puzzles.shortcuts import Shortcut
from kibitz.jobs.puzzles.winnability import Winnability
from kibitz.jobs.reports.run_reader import RunReader
from kibitz.stats import Moments, share_estimate
from kibitz.web.panels import Cell, Chart, Mark, Panel, Table, Tile, Tiles, Unit, View

_LISTED, _RATING_BINS = 100, 20

_VERDICTS = {
    "solvable": "Can be won",
    "unsolvable": "Cannot be won",
    "unknown": "Not decided in time",
}
_TONES = {"solvable": "ahead", "unsolvable": "behind", "unknown": "low"}


def deals(run: RunReader) -> View:
    """Winnability, difficulty, bias, and the first deals."""
    counts = {words: run.summary.get(verdict, 0) for verdict, words in _VERDICTS.items()}
    pack = run.result(Pack) if run.kind == "pack" else None
    if pack:
        kept = f"Kept {pack.count:,} of the {pack.tried:,} deals tried"
        view = View(kept, "good" if pack.status == "done" else "warning")
        counts |= {"Kept": pack.count, "Duplicate": pack.duplicates}
        counts["Proved, but not wanted"] = pack.surplus
    elif run.kind == "winnability":
        result = run.result(Winnability)
        view = View(f"Between {result.low:.1%} and {result.high:.1%} of deals can be won")
    else:
        parts = ", ".join(f"{n:,} {words.lower()}" for words, n in counts.items() if n)
        view = View(f"Of {counted(sum(counts.values()), 'deal')}: {parts}")
    view.add("Winnability", _winnability(run, counts))
    if pack:
        view.add("Difficulty", _difficulty(run, pack)).add("Bias", _bias(pack))
    return view.add("Deals", _listing(run, proved_only=bool(pack)))


def shortcuts(run: RunReader) -> View:
    """How often each of the solver's shortcuts is wrong."""
    every, rows = from_data(run.summary["shortcuts"], list[Shortcut]), []
    for each in every:
        span = Cell.range(each.low, each.high, "share")
        rows.append([each.name, each.says, each.right, each.wrong, each.unknown, span])
    headings = ["Shortcut", "Says", "Right", "Wrong", "Not decided", "Likely wrong"]
    about = "The solver checked one position from each deal in which the shortcut applied."
    wrong = sum(bool(each.wrong) for each in every)
    text = f"{wrong} of {counted(len(every), 'shortcut')} proved wrong at least once"
    view = View(text if every else "No shortcut ever applied", "warning" if wrong else "")
    return view.add("Shortcuts", [Table("Can they be trusted?", about, rows, headings)])


def _winnability(run: RunReader, counts: dict[str, int]) -> Iterator[Panel]:
    marks, total, confidence = [], sum(counts.values()), run.summary.get("confidence", 0.95)
    for words, count in (+Counter(counts)).most_common():
        share = share_estimate(Moments.of_share(count, total), confidence)
        marks.append(Mark.of(words, share, note=counted(count, "deal")))
    title = "What became of the deals"
    about = "For a player who knows every card. A deal that was not decided may go either way."
    yield Chart(title, about, marks, "Verdict", "Share of deals", kind="bars", noun="deal")
    digits = Counter((each.verdict, len(str(each.nodes))) for each in run.first_deals)
    marks, total, sizes = [], digits.total(), [size for _, size in digits]
    for verdict in sorted({verdict for verdict, _ in digits}):
        for size in range(min(sizes), max(sizes) + 1):
            mark = Mark(f"under {10**size:,}", digits[verdict, size] / total, size=total)
            mark.series, mark.tone = _VERDICTS[verdict].lower(), _TONES[verdict]
            marks.append(mark)
    title, names = "How hard the solver worked", ("Positions searched", "Share of deals")
    about = "The positions that it looked at before it knew, or gave up."
    yield Chart(title, about, marks, *names, kind="stacks", series_name="Verdict", noun="deal")


def _difficulty(run: RunReader, pack: Pack) -> Iterator[Panel]:
    tiles = [Tile(level.capitalize(), counted(n, "deal")) for level, n in pack.levels.items()]
    yield Tiles("Levels in the pack", "They rank these deals against each other.", tiles)
    marks, footer = [], counted(sum(bool(v.difficulty) for v in run.first_deals), "proved deal")
    for level in LEVELS:
        ratings = (each.rating or 0 for each in run.first_deals if each.difficulty == level)
        bins = Counter(min(int(rating * _RATING_BINS), _RATING_BINS - 1) for rating in ratings)
        for place, count in sorted(bins.items()):
            low, high = place / _RATING_BINS, (place + 1) / _RATING_BINS
            marks.append(Mark(f"{low:.2f} to {high:.2f}", count, series=level, x=(low + high) / 2))
    about = "From 0, which a simple bot always wins, to 1, which it never does."
    yield Chart("Ratings", about, marks, "Rating", "Deals", "number", "stacks", footer=footer)


def _bias(pack: Pack) -> Iterator[Panel]:
    rows = []
    for each in pack.bias:
        unit: Unit = "share" if each.is_share else "number"
        means = Cell.of(each.dealt, unit), Cell.of(each.kept, unit)
        way = "yes, more" if each.kept > each.dealt else "yes, fewer"
        rows.append([each.name, *means, way if each.clear else Cell("no", grey=True)])
    yield Table(
        "Do the kept deals differ from the rest?",
        "Keeping only deals that can be won can skew them in ways that players notice.",
        rows,
        ["Feature", "All that were dealt", "Kept", "More than chance?"],
        footer=f"{counted(pack.tried, 'deal')} dealt, {pack.count:,} kept",
    )


def _listing(run: RunReader, proved_only: bool) -> Iterator[Panel]:
    rows = [
        [
            Cell(shareable(str(deal.id)), Cell.of(deal.id).order),
            "" if proved_only else _VERDICTS[deal.verdict],
            Cell("Step through", replay=f"deals/{number}") if deal.can_be_replayed else None,
            Cell(deal.difficulty or "", deal.rating),
            deal.nodes,
            deal.moves and len(deal.moves),
        ]
        for number, deal in enumerate(run.first_deals)
        if deal.verdict == "solvable" or not proved_only
    ]
    headings = ["Deal", "Verdict", "Solution", "Level", "Positions searched", "Moves"]
    title = "The first proved deals" if proved_only else "The first deals"
    yield Table(title, "Download has every deal that was tried.", rows[:_LISTED], headings)
