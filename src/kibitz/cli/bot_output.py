"""What the commands for opponents print."""

from typing import TYPE_CHECKING

from kibitz.cli import output
from kibitz.cli.output import line, print_notes, print_table, share, title
from kibitz.game.wording import counted
from kibitz.jobs.training import headlines

if TYPE_CHECKING:
    from kibitz import Evolution, Ladder, Learning, Match, Thought
    from kibitz.simulate.learning.habits import Habits

_MOST_TRAITS = 4
_BLIND = (
    "It chose at random, because all of its simulations scored the same: they did not finish the "
    "game, or never scored. Give the game features() that tell the moves apart, or try more or "
    "longer simulations with --bot mcts:sims=1000,depth=5000."
)


def print_thought(thought: "Thought") -> None:
    """Print the position, the choice and the reasons."""
    output.verbatim(thought.shown + "\n\n")
    line(f"Seat {thought.seat} plays: {thought.action}", "bold")
    if thought.blind:
        line(_BLIND, "yellow")
    elif thought.value is not None:
        kind = "Its score with best play is exactly" if thought.exact else "It expects to score"
        depth = f", up to {counted(thought.depth, 'move')} ahead," if thought.depth else ""
        effort = f"It tried {counted(thought.nodes, 'move' if depth else 'game')}{depth}"
        effort = effort if thought.nodes else "It decided"
        line(f"{kind} {thought.value:.0%}. {effort} in {thought.seconds:.2f} s.")
    if (
        thought.nodes
        and not (thought.exact or thought.blind)
        and any(each.traits for each in thought.options)
    ):
        line("It rates unfinished games by their features, so that is only a rough guess.", "dim")
    if thought.sure_gain:
        line("That gain is sure and good enough, so it looked no further.")
    if thought.options and thought.options[0].action != thought.action:
        line("That is not the move that it ranks first: it errs or varies its play on purpose.")
    if thought.strategy:
        prospects = ", ".join(f"{name} {value:.3g}" for name, value in thought.prospects.items())
        line(f"Strategy: {thought.strategy}, since {thought.reason}. Prospects: {prospects}.")
    rows = []
    for each in thought.options:
        traits = [f"{name} {sway:+.3g}" for name, sway in each.traits.items()][:_MOST_TRAITS]
        value = f"{'at most ' * each.at_most}{each.value:.1%}"
        rows.append([each.action, value, f"{each.visits:,}" * bool(each.visits), ", ".join(traits)])
    last = (
        "What it changes at once" if thought.nodes else "What weighed most, for (+) or against (-)"
    )
    print_table(["Move", "Expected score", "Simulations", last], rows)


def print_match(result: "Match") -> None:
    """Print the bots, strongest first."""
    rows = []
    for bot in sorted(result.bots, key=lambda bot: -bot.elo):
        elo = f"{bot.elo:+.0f} ({bot.elo_low:+.0f} to {bot.elo_high:+.0f})"
        rows.append([bot.name, f"{bot.games:,}", share(bot.score, bot.low, bot.high), elo])
    _print_results(result, ["Bot", "Games", "Score", "Elo rating"], rows)
    line(headlines.match_headline(result), "bold")
    if not result.clear:
        line("More --games, or --until-clear, may settle it.")
    line("Brackets hold the likely range. 200 more Elo means winning three games in four.", "dim")


def print_ladder(ladder: "Ladder", game: str) -> None:
    """Print the levels."""
    rows = []
    for each in ladder.levels:
        score = "" if each.score is None else share(each.score, each.low or 0, each.high or 0)
        rows.append([str(each.level), f"{each.skill:g}", score])
    _print_results(ladder, ["Level", "Skill", "Score against the level below"], rows)
    line(headlines.ladder_headline(ladder), "bold")
    line(f"Wrote {ladder.file}. To try a level:")
    output.command("kibitz", "play", game, "--bot", f"{ladder.file}:level=2")


def print_evolution(result: "Evolution") -> None:
    """Print the generations, and the champion's gain."""
    rows = [[str(g.number), f"{g.mean:.0%}", f"{g.best:.0%}"] for g in result.generations]
    _print_results(result, ["Generation", "Average score against earlier bots", "Best"], rows)
    line(headlines.evolution_headline(result), "bold")
    if not result.improved:
        line("Try more --games or --generations.")
    line(f"Wrote {result.file}.")


def print_learning(result: "Learning", game: str) -> None:
    """Print how good the bot is, and how it plays."""
    from kibitz.simulate.learning.curve import in_brief

    practice = f"{counted(result.games, 'game')} of practice in {result.seconds:.0f} s"
    line(f"{title(result.game, result.settings)}: {practice}", "bold")
    if result.curve:
        line(f"Its strength in practice: {in_brief(result.curve)}")
    rows = [[t.rival, f"{t.games:,}", share(t.score, t.low, t.high)] for t in result.tests]
    if result.is_alone and rows:
        rows = [
            ["This bot", rows[0][2]],
            *([t.rival, f"{t.rival_score:.1%}"] for t in result.tests),
        ]
    print_table(["Player", "Score"] if result.is_alone else ["Against", "Games", "Its score"], rows)
    line(headlines.learning_headline(result), "bold")
    if result.habits:
        print_habits(result.habits)
    print_notes(result.notes)
    line(
        f"Wrote {result.file}. To play against it:"
        if not result.is_alone
        else f"Wrote {result.file}. To see it choose:"
    )
    output.command(
        "kibitz", "think" if result.is_alone else "play", game, "--bot", str(result.file)
    )


def print_habits(habits: "Habits") -> None:
    """Print what a bot takes, and how its wins differ."""
    for heading, choices in (
        ("The bot takes most", habits.takes_most),
        ("The bot takes least", habits.takes_least),
    ):
        rows = [[each.action, f"{each.taken:.0%}", f"{each.by_chance:.0%}"] for each in choices]
        print_table([heading, "When on offer", "Random play would"], rows)
    rows = [
        [f"{each.name}{', times a game' * each.is_action}", f"{each.won:.3g}", f"{each.lost:.3g}"]
        for each in habits.in_wins
    ]
    print_table(["How its wins differ", "Won", "Lost"], rows)
    if rows:
        line("These go with winning, but need not cause it.", "dim")


def _print_results(
    result: "Match | Ladder | Evolution", headings: list[str], rows: list[list[str]]
) -> None:
    line(f"{title(result.game, result.settings)}: {counted(result.games, 'game')}", "bold")
    print_table(headings, rows)
    print_notes(result.notes)
