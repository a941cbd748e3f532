"""A playtest's summary, for a designer who need not know statistics."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

from kibitz.backends.loading import is_bundled
from kibitz.cli import output
from kibitz.cli.bot_output import print_habits
from kibitz.cli.tier_list import print_tier_list
from kibitz.game.wording import counted
from kibitz.jobs.playtest.changed_cards import slowness_of
from kibitz.jobs.playtest.figures import StageFigures
from kibitz.jobs.playtest.goals import GoalResult
from kibitz.jobs.playtest.readings import Reading, main_stages, readings_of
from kibitz.jobs.playtest.report import Playtest
from kibitz.jobs.playtest.tags.effects import FLAGGED
from kibitz.runs.locations import DEFAULT_PATH
from kibitz.simulate.solo_runs import SoloRuns

_MOST_ROWS, _MOST_ALIKE = 24, 6
_COLOURS = {"met": "green", "missed": "red", "unsure": "yellow"}


def print_playtest(report: Playtest, game: str) -> None:
    """Print the findings, then the figures of each set of bots side by side."""
    games = counted(report.games, "game")
    if more := sum(study.games for study in report.effects):
        games += f", and {more:,} more to weigh the tags,"
    title = output.title(report.game, report.settings)
    output.line(f"{title}: {games} in {report.seconds:.1f} s", "bold")
    _print_findings(report, game)
    print_goals([goal for goal in report.goals if goal.verdict == "met"])
    if stages := [stage for stage in main_stages(report) if stage.seats]:
        if report.player:
            output.line(f"\n{' '.join(report.player.remarks)}")
        _print_side_by_side("", stages, [*map(_figures, stages)])
        print_tier_list(report.effects, stages[0])
        _print_tags(stages, {each.tag for study in report.effects[:1] for each in study.tags})
        if report.player and report.player.name == "learned":
            print_habits(report.player.habits)
            if report.player.runs:
                _print_runs(report.player.runs)
        for remark in [*report.character.remarks, ""] if report.character else ():
            output.line(remark)
        output.line(
            "A win scores 100% and a loss 0%. Points are differences in score. Brackets and ± give "
            f"a range that holds the true figure {100 * report.confidence:g} times in 100.",
            "dim",
        )
    output.print_notes(report.notes)
    database = Path(report.database)
    here = database.is_relative_to(Path.cwd())
    shown = database.relative_to(Path.cwd()) if here else report.database
    output.line(f"Saved as run {report.run} in {shown}.", "dim")


def flags(flag: str, settings: Mapping[str, object]) -> list[str]:
    """The words of a command that give these rule numbers."""
    return [word for name, value in settings.items() for word in (flag, f"{name}={value}")]


def print_goals(goals: Sequence[GoalResult]) -> None:
    """Print each goal's verdict."""
    if goals:
        output.line()
    for goal in goals:
        output.line(goal, _COLOURS[goal.verdict], 2)


def _print_findings(report: Playtest, game: str) -> None:
    if report.games and not any(finding.severity == "error" for finding in report.findings):
        output.line("\nNo game crashed, got stuck or went on for ever.", "green")
    unreachable = [finding for finding in report.findings if finding.kind == "unreachable"]
    folded = unreachable[_MOST_ALIKE:]
    for finding in (finding for finding in report.findings if finding not in folded):
        output.line()
        output.print_finding(finding, report.games)
        if finding.replay:
            output.line("To watch it happen, step by step:", indent=2)
            which = [] if is_bundled(game) else ["--game", game]
            output.command("kibitz", "replay", finding.replay, *which)
        if folded and finding is unreachable[_MOST_ALIKE - 1]:
            rest = ", ".join(str(other.subject) for other in folded)
            output.line(f"The same goes for: {rest}.", indent=2)
    _print_next_steps(report, game)


def _print_next_steps(report: Playtest, game: str) -> None:
    """A search takes dozens of playtests, so it is not offered for a slow game."""
    if fix := next((fix for finding in report.findings for fix in finding.fixes), None):
        output.line("\nTo try the first fix, run this playtest again with:")
        output.command(*flags("--set", {**report.settings, fix.name: fix.after}))
        output.line("Then see whether it worked:")
        is_usual = Path(report.database).resolve() == DEFAULT_PATH.resolve()
        where = [] if is_usual else ["--db", report.database]
        output.command("kibitz", "compare", str(report.run), "last", *where)
    flagged = [each for study in report.effects for each in study.tags if each.verdict in FLAGGED]
    rows = [*dict.fromkeys(each.row for each in flagged if each.row)][:2]
    if rows and slowness_of(report.to_json()) == 1:
        output.line("\nTo search for the smallest change that fixes this, which takes longer:")
        varied = [word for row in rows for word in ("--vary", row)]
        kinds = sorted({each.verdict for each in flagged if each.row in rows})
        varied += [word for kind in kinds for word in ("--goal", f"no-{kind}")]
        output.command("kibitz", "balance", game, *flags("--set", report.settings), *varied)


def _number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.3g}"


def _cell(figure: Reading) -> str:
    if figure.low is None or figure.high is None:
        return _number(figure.mean)
    if figure.share:
        return output.share(figure.mean, figure.low, figure.high)
    dash = " to " if figure.low < 0 else "-"
    return f"{_number(figure.mean)} ({_number(figure.low)}{dash}{_number(figure.high)})"


def _figures(stage: StageFigures) -> dict[str, dict[str, str]]:
    """A stage's cells, by section and row."""
    assert stage.length
    cells: dict[str, dict[str, str]] = defaultdict(dict)
    cells["length"]["Games finished"] = f"{stage.games - stage.failed:,}"
    cells["length"]["Shortest, longest"] = f"{stage.length.least:,.0f}, {stage.length.most:,.0f}"
    no_ties = all(seat.score == seat.win_rate for seat in stage.seats) and stage.seats[0].draw_rate
    names = {"length": "Actions a game", "draw": "Everyone loses" if no_ties else "Draws"}
    for figure in readings_of(stage):
        section, *rest = map(str, figure.key)
        name = names.get(section, figure.name)
        if section == "score":
            name = f"Seat {rest[0]} scores" if len(stage.seats) > 1 else "Score"
        elif section in ("bot", "role"):
            name = f"{rest[0]} scores"
        elif section == "label":
            shares = stage.labels[rest[0]]
            if rest[1] not in sorted(shares, key=lambda label: -shares[label].mean)[:_MOST_ALIKE]:
                continue
        cells[section][name] = _cell(figure)
    if len(stage.seats) == 1:
        cells["score"]["Won"] = f"{stage.seats[0].win_rate:.1%}"
    for word, pairs in (("against", stage.matchups), ("with", stage.alliances)):
        for role, others in pairs.items() if len(stage.roles) > 2 else ():
            for other, score in (each for each in others.items() if role < each[0]):
                cell = output.share(score.mean, score.low or 0, score.high or 0)
                cells[word][f"{role} {word} {other}"] = cell
    cells["counts"] = {f"{name} results": f"{each.count:,}" for name, each in stage.results.items()}
    return cells


def _print_side_by_side(
    heading: str, stages: list[StageFigures], columns: list[dict[str, dict[str, str]]]
) -> None:
    """A table with a column for each stage. Long sections are cut short."""
    rows = []
    for section in dict.fromkeys(section for column in columns for section in column):
        cells = [column.get(section, {}) for column in columns]
        names = [*dict.fromkeys(name for own in cells for name in own)]
        if len(names) > _MOST_ROWS + 1:
            names[_MOST_ROWS:] = [f"and {len(names) - _MOST_ROWS} more in --json"]
        rows += [[name, *(own.get(name, "") for own in cells)] for name in names]
    output.print_table([heading, *(output.text(stage.title).plain for stage in stages)], rows)


def _print_runs(runs: SoloRuns) -> None:
    output.line("Where the bot's runs end", "bold")
    output.line(runs.summary, "dim")
    for heading, hurdles in (("Progress", runs.stretches), ("Deadliest", runs.encounters)):
        rows = [
            [
                each.name,
                f"{share.games:,}",
                output.share(share.mean, share.low or 0, share.high or 0),
            ]
            for each in hurdles
            for share in [each.deadliness]
        ]
        output.print_table([heading, "Runs that got there", "Ended there"], rows)
    rows = [[each.tag, f"{each.won:.0%}", f"{each.lost:.0%}"] for each in runs.decks]
    output.print_table(["Taken when offered", "In won runs", "In lost runs"], rows)


def _print_tags(stages: list[StageFigures], weighed: set[str]) -> None:
    """How often the tags came up, but for those that the table of worths has."""
    used, happened = ([{"": dict[str, str]()} for _ in stages] for _ in range(2))
    for column, stage in enumerate(stages):
        for name, tag in stage.tags.items():
            if tag.offered and name not in weighed:
                shares = tag.games_offered / stage.games, tag.games_used / stage.games
                used[column][""][name] = "{:.0%} offer it, {:.0%} use it".format(*shares)
            if tag.happened:
                happened[column][""][name] = f"{tag.games_happened / stage.games:4.0%}"
    _print_side_by_side("Share of games", stages, used)
    _print_side_by_side("Games where it happens", stages, happened)
