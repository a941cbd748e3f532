"""Printing restricted play, comparisons and balancing."""

from typing import TYPE_CHECKING

from kibitz.cli import output
from kibitz.cli.summary import flags, print_goals
from kibitz.game.wording import counted, finding_title
from kibitz.jobs.balance import balance, restrict
from kibitz.jobs.playtest.tags.tier_list import verdict_in_words
from kibitz.stats import Estimate

if TYPE_CHECKING:
    from kibitz.jobs.reports.compare import CardChange, Change, Comparison

_MOST_CHANGES = 30


def print_restricted(result: restrict.Restricted) -> None:
    """Print the result of `kibitz restrict`."""
    title, score = output.title(result.game, result.settings), result.restricted
    output.line(f"{title}: {counted(result.games, 'game')} of {result.bot} play", "bold")
    output.line(
        f"{restrict.headline(result)} It scores {score.mean:.1%} (likely {score.low:.1%} to "
        f"{score.high:.1%}), against {result.free.mean:.1%} when it is free."
    )
    output.print_notes(result.notes)


def _change(change: "Change") -> list[str]:
    figures = change.before, change.after
    if change.share:
        span = Estimate(0, change.change, change.low, change.high)
        levels = (f"{100 * each:+z.1f}" if change.is_worth else f"{each:.1%}" for each in figures)
        return [change.figure, change.bot, *levels, output.signed(span)]
    moved = f"{change.change:+.3g} ±{(change.high - change.low) / 2:.2g}"
    return [change.figure, change.bot, *(f"{each:.4g}" for each in figures), moved]


def _card(card: "CardChange") -> list[str]:
    worths = (output.signed(each.effect) for each in (card.before, card.after))
    return [card.tag, card.bot, *worths, verdict_in_words(card.after)]


def print_comparison(result: "Comparison") -> None:
    """Print what moved, and which findings came and went."""
    for heading, run in (("Before:", result.before), ("After: ", result.after)):
        title, games = output.title(run.game, run.settings), counted(run.games, "game")
        output.line(f"{heading} run {run.run}, {title}, {games}", "bold")
    if not result.same_rules:
        output.line("The rules' files differ between the two.")
    for edit in result.edits[:_MOST_CHANGES]:
        output.line(f"{edit.name} went from {edit.before} to {edit.after}.")
    output.line()
    for heading, colour, findings in (
        ("Gone", "green", result.went),
        ("New", "red", result.appeared),
        ("Still there", "yellow", result.stayed),
    ):
        for finding in findings:
            where = f", at {finding.where}" if finding.where else ""
            output.line(f"{heading}: {finding_title(finding)} [{finding.kind}]{where}", colour)
            if findings is result.appeared:
                output.line(finding.message, indent=2)
    headings = ["Changed card", "Played by", "Worth before", "Worth after", "Verdict now"]
    output.print_table(headings, [*map(_card, result.cards)])
    moved = [change for change in result.changes if change.moved]
    rows = [*map(_change, moved[:_MOST_CHANGES])]
    output.print_table(["Really moved", "Played by", "Before", "After", "Change"], rows)
    if len(moved) > len(rows):
        output.line(f"{len(moved) - len(rows)} more moved, which --json lists.")
    still = counted(len(result.changes) - len(moved), "other figure" if moved else "figure")
    output.line(f"{still} moved no more than luck could explain.", "dim")
    output.print_notes(result.notes)


def print_balance(result: balance.Balance, game: str) -> None:
    """Print the change to make, and how to check it."""
    title = output.title(result.game, result.settings)
    tried, games = (
        counted(len(result.trials), "setting"),
        counted(result.games, "game"),
    )
    output.line(f"{title}: {tried} in {games} of {result.bot} play\n", "bold")
    output.line(balance.headline(result), "green" if result.met else "red")
    print_goals(result.goals)
    if not result.met:
        missed = any(goal.verdict == "missed" for goal in result.goals)
        advice = "Widen the ranges, or vary other numbers." if missed else "Raise --games."
        output.line(f"\n{advice} More --trials search further.")
    elif result.changes:
        base, edits = flags("--set", result.settings), {e.name: e.after for e in result.changes}
        output.line("\nNo file was changed. To try it, and to see what else it does:")
        output.command("kibitz", "playtest", game, *flags("--set", result.settings | edits))
        output.command("kibitz", "compare", game, *base, *flags("--to", edits))
    output.print_notes(result.notes)
