"""Printing tags' effects, comparisons and balancing."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from kibitz.cli import output
from kibitz.jobs.playtest.tags.wording import FLAGGED, points
from kibitz.stats import Estimate

if TYPE_CHECKING:
    from kibitz import Balance, Comparison, Playtest, Restricted
    from kibitz.jobs.playtest.goals import GoalResult
    from kibitz.jobs.reports.compare import Change, Version

_MOST_TAGS, _MOST_CHANGES = 24, 30
_COLOURS = {"met": "green", "missed": "red", "unsure": "yellow"}


def _signed(estimate: Estimate | None) -> str:
    return f"{100 * estimate.mean:+5.1f} ±{100 * estimate.reach:.1f}" if estimate else ""


def print_effects(report: "Playtest") -> None:
    """Print what each tag is worth to the first bots that weighed them."""
    for study in report.effects[:1]:
        output.line(f"What each tag is worth in {study.bot} play, in points of score", "bold")
        counts = next((s for s in report.stages if not s.explores), report.stages[0])
        rows = []
        for each in study.tags:
            cost = f"{each.cost:g}" if isinstance(each.cost, float) else str(each.cost or "")
            seen = counts.tags.get(each.tag)
            offered = f"{seen.games_offered / counts.games:4.0%}" if seen else ""
            unsure = "cannot be told" if each.reason else "not enough evidence"
            verdict = unsure if each.verdict == "unsure" else each.verdict
            rows.append(
                [each.tag, cost, offered, _signed(each.effect), _signed(each.excess), verdict]
            )
        if len(rows) > _MOST_TAGS + 1:
            half = _MOST_TAGS // 2
            rows[half:-half] = [[f"{len(rows) - _MOST_TAGS} more in --json", *[""] * 5]]
        output.print_table(["", "Cost", "Offered", "Worth", "Beyond usual", "Verdict"], rows)


def print_cure(report: "Playtest", game: str) -> None:
    """Print the command that would look for a fix, if the flagged tags have rule numbers."""
    flagged = [each for study in report.effects for each in study.tags if each.verdict in FLAGGED]
    if rows := [*dict.fromkeys(each.row for each in flagged if each.row)][:2]:
        output.line("To search for the smallest change that mends this, which can take minutes:")
        varied = [word for row in rows for word in ("--vary", row)]
        output.command(
            "kibitz", "balance", game, *_flags("--set", report.settings.items()), *varied
        )
        output.line()


def _flags(flag: str, settings: Iterable[tuple[str, object]]) -> list[str]:
    return [word for name, value in settings for word in (flag, f"{name}={value}")]


def print_goals(goals: Sequence["GoalResult"]) -> None:
    """Print each goal's verdict."""
    for goal in goals:
        output.line(f"{goal.goal} is {goal.verdict}. {goal.message}", _COLOURS[goal.verdict], 2)
    if goals:
        output.line()


def print_restricted(result: "Restricted") -> None:
    """Print the result of `kibitz restrict`."""
    rules = [f"never takes {' or '.join(result.never)}"] * bool(result.never)
    rules += [f"always takes {' or '.join(result.always)}"] * bool(result.always)
    score, loss = result.restricted, result.loss
    games = output.counted(result.games, "game")
    output.line(
        f"{output.title(result.game, result.settings)}: {games} of {result.bot} play", "bold"
    )
    output.line(
        f"A side that {', and '.join(rules)} scores {score.mean:.1%} (likely {score.low or 0:.1%} "
        f"to {score.high or 0:.1%}), against {result.free.mean:.1%} when it is free."
    )
    if abs(loss.mean) <= loss.reach:
        output.line(f"Any difference is too small to tell: a loss of {points(loss)}.")
    else:
        size = Estimate(loss.games, abs(loss.mean), -loss.reach, loss.reach)
        output.line(f"That {'costs' if loss.mean > 0 else 'gains'} it {points(size)}.")
    output.print_notes(result.notes)


def _version(version: "Version") -> str:
    games = output.counted(version.games, "game")
    return f"run {version.run}, {output.title(version.game, version.settings)}, {games}"


def _change(change: "Change") -> list[str]:
    figures = change.before, change.after
    if change.share:
        span = Estimate(0, change.change, change.low, change.high)
        return [change.figure, change.bot, *(f"{each:.1%}" for each in figures), _signed(span)]
    moved = f"{change.change:+.3g} ±{(change.high - change.low) / 2:.2g}"
    return [change.figure, change.bot, *(f"{each:.4g}" for each in figures), moved]


def print_comparison(result: "Comparison") -> None:
    """Print what moved, and which findings came and went."""
    output.line(f"Before: {_version(result.before)}", "bold")
    output.line(f"After:  {_version(result.after)}", "bold")
    if not result.same_rules:
        output.line("The rules' files differ between the two.")
    output.line()
    for heading, colour, findings in (
        ("Gone", "green", result.went),
        ("New", "red", result.appeared),
        ("Still there", "yellow", result.stayed),
    ):
        for finding in findings:
            subject = finding.where if finding.subject is None else finding.subject
            output.line(
                f"{heading}: {finding.kind}" + f", {subject}" * (subject is not None), colour
            )
            if findings is result.appeared:
                output.line(finding.message, indent=2)
    moved = [change for change in result.changes if change.moved]
    rows = [*map(_change, moved[:_MOST_CHANGES])]
    output.print_table(["Moved beyond noise", "Played by", "Before", "After", "Change"], rows)
    if len(moved) > len(rows):
        output.line(f"{len(moved) - len(rows)} more moved, which --json lists.")
    still = output.counted(len(result.changes) - len(moved), "other figure" if moved else "figure")
    output.line(f"{still} did not move by more than noise.", "dim")
    output.print_notes(result.notes)


def print_balance(result: "Balance", game: str) -> None:
    """Print the change to make, and how to check it."""
    tried = (
        f"{output.counted(len(result.trials), 'setting')} in {output.counted(result.games, 'game')}"
    )
    output.line(
        f"{output.title(result.game, result.settings)}: {tried} of {result.bot} play", "bold"
    )
    output.line()
    if result.met:
        done = (
            "This change meets the goals" if result.changes else "The game meets the goals as it is"
        )
        output.line(f"{done}, confirmed on fresh seeds:", "green")
    else:
        nearest = "This came nearest" if result.changes else "The game as it is came nearest"
        output.line(f"No setting that was tried surely meets the goals. {nearest}:", "red")
    for edit in result.changes:
        output.line(f"{edit.name}: {edit.before} -> {edit.after}", "bold", 2)
    output.line()
    print_goals(result.goals)
    if not result.met:
        missed = any(goal.verdict == "missed" for goal in result.goals)
        advice = "Widen the ranges, or vary other numbers." if missed else "Raise --games."
        output.line(f"{advice} More --trials search further.")
    elif result.changes:
        base = _flags("--set", result.settings.items())
        edits = [(edit.name, edit.after) for edit in result.changes]
        output.line("No file was changed. To try it, and to see what else it does:")
        output.command("kibitz", "playtest", game, *base, *_flags("--set", edits))
        output.command("kibitz", "compare", game, *base, *_flags("--to", edits))
    output.print_notes(result.notes)
