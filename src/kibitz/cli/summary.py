"""A playtest's summary, for a designer who need not know statistics."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from rich.table import Table

from kibitz.backends.loading import is_bundled
from kibitz.cli import balance_output, output
from kibitz.jobs.playtest.report import Playtest, Spread, StageFigures
from kibitz.stats import Estimate

_MOST_ROWS = 24
_MOST_ALIKE = 6


def print_playtest(report: Playtest, game: str) -> None:
    """Print the findings, then the figures of each set of bots side by side."""
    games = output.counted(report.games, "game")
    title = output.title(report.game, report.settings)
    if more := sum(study.games for study in report.effects):
        games += f", and {more:,} more in experiments,"
    output.line(f"{title}: {games} in {report.seconds:.1f} s", "bold")
    output.line()
    _print_findings(report, game)
    balance_output.print_cure(report, game)
    balance_output.print_goals([goal for goal in report.goals if goal.verdict == "met"])
    # An exploration that is only there to find errors has figures of no interest to a designer.
    stages = [stage for stage in report.stages if not stage.explores] or report.stages
    if stages := [stage for stage in stages if stage.seats]:
        _print_figures(stages)
        balance_output.print_effects(report)
        _print_tags(stages, {each.tag for study in report.effects[:1] for each in study.tags})
        for remark in report.character.remarks if report.character else ():
            output.line(remark)
        if report.character:
            output.line()
        output.line(
            "Brackets and ± give the range in which the true figure likely lies "
            f"({100 * report.confidence:g}% confidence). A win scores 100%, a loss 0%.",
            "dim",
        )
    output.print_notes(report.notes)
    database = Path(report.database)
    here = database.is_relative_to(Path.cwd())
    shown = database.relative_to(Path.cwd()) if here else report.database
    output.line(f"Saved as run {report.run} in {shown}.", "dim")


def _print_findings(report: Playtest, game: str) -> None:
    if report.games and not any(finding.severity == "error" for finding in report.findings):
        output.line("No game crashed, got stuck or went on for ever.", "green")
        output.line()
    unreachable = [finding for finding in report.findings if finding.kind == "unreachable"]
    folded = unreachable[_MOST_ALIKE:]
    for finding in report.findings:
        if finding not in folded:
            output.print_finding(finding, report.games)
            if finding.replay:
                which = [] if is_bundled(game) else ["--game", game]
                output.command("kibitz", "replay", finding.replay, *which)
            if folded and finding is unreachable[_MOST_ALIKE - 1]:
                rest = ", ".join(str(other.subject) for other in folded)
                output.line(f"The same goes for: {rest}.", indent=2)
            output.line()


def _share(estimate: Estimate | None) -> str:
    if estimate is None or estimate.low is None or estimate.high is None:
        return ""
    return output.share(estimate.mean, estimate.low, estimate.high)


def _number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.3g}"


def _average(spread: Spread | None) -> str:
    if spread is None or spread.low is None or spread.high is None:
        return _number(spread.mean) if spread else ""
    dash = " to " if spread.low < 0 else "-"
    return f"{_number(spread.mean)} ({_number(spread.low)}{dash}{_number(spread.high)})"


def _rows(stage: StageFigures) -> dict[str, dict[str, str]]:
    """A stage's cells, by section and row."""
    assert stage.length
    games = {
        "Games finished": f"{stage.games - stage.failed:,}",
        "Actions a game": _average(stage.length),
        "Shortest, longest": f"{stage.length.least:,.0f}, {stage.length.most:,.0f}",
    }
    scores = {}
    for seat in stage.seats:
        name = f"Seat {seat.seat} scores" if len(stage.seats) > 1 else "Score"
        scores[name] = _share(Estimate(seat.games, seat.score, seat.low, seat.high))
        if len(stage.seats) == 1:
            scores["Won"] = f"{seat.win_rate:.1%}"
    if len(stage.seats) > 1:
        lost = all(seat.score == seat.win_rate for seat in stage.seats) and stage.seats[0].draw_rate
        scores["Everyone loses" if lost else "Draws"] = _share(stage.draws)
    labels = {
        f"{metric}: {label}": _share(estimate)
        for metric, shares in stage.labels.items()
        for label, estimate in sorted(shares.items(), key=lambda pair: -pair[1].mean)[:_MOST_ALIKE]
    }
    matchups = {
        f"{role} against {rival}": _share(estimate)
        for role, rivals in stage.matchups.items()
        for rival, estimate in rivals.items()
        if role < rival and len(stage.roles) > 2
    }
    results = {f"{name} results": f"{each.count:,}" for name, each in stage.results.items()}
    for name, each in stage.results.items():
        results |= {f"{name}.{field}": _average(spread) for field, spread in each.fields.items()}
    return {
        "games": games,
        "seats": scores | {f"{bot} scores": _share(score) for bot, score in stage.bots.items()},
        "roles": {f"{role} scores": _share(score) for role, score in stage.roles.items()},
        "matchups": matchups,
        "metrics": {name: _average(spread) for name, spread in stage.metrics.items()} | labels,
        "results": results,
    }


def _print_table(heading: str, stages: list[StageFigures], rows: Iterable[Sequence[str]]) -> None:
    table = Table(box=None, pad_edge=False, padding=(0, 2))
    for title in (heading, *(stage.title for stage in stages)):
        table.add_column(output.text(title), overflow="fold")
    for row in rows:
        table.add_row(*map(output.text, row))
    output.console.print(table)
    output.line()


def _limited(rows: list[list[str]]) -> list[list[str]]:
    more = len(rows) - _MOST_ROWS
    return rows if more <= 1 else [*rows[:_MOST_ROWS], [f"and {more} more in --json"]]


def _print_figures(stages: list[StageFigures]) -> None:
    columns, rows = [_rows(stage) for stage in stages], []
    for section in columns[0]:
        names = dict.fromkeys(name for column in columns for name in column[section])
        rows += _limited([[name, *(c[section].get(name, "") for c in columns)] for name in names])
    _print_table("", stages, rows)


def _print_tags(stages: list[StageFigures], weighed: set[str]) -> None:
    names = sorted({tag for stage in stages for tag in stage.tags})
    used, happened = [], []
    for name in names:
        figures = [(stage.tags.get(name), stage.games) for stage in stages]
        if name not in weighed and any(tag and tag.offered for tag, _ in figures):
            cells = [
                f"{tag.games_offered / games:4.0%} {tag.games_used / games:5.0%}" if tag else ""
                for tag, games in figures
            ]
            used.append([name, *cells])
        if any(tag and tag.happened for tag, _ in figures):
            cells = [f"{tag.games_happened / games:4.0%}" if tag else "" for tag, games in figures]
            happened.append([name, *cells])
    for heading, rows in (
        ("Games that offer it, use it", used),
        ("Games where it happens", happened),
    ):
        if rows:
            _print_table(heading, stages, _limited(rows))
