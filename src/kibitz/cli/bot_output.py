"""What the commands for opponents print."""

from typing import TYPE_CHECKING

from kibitz.cli import output
from kibitz.cli.output import counted, print_notes, print_table, share, title

if TYPE_CHECKING:
    from kibitz import Evolution, Ladder, Match, Thought

_MOST_TRAITS = 4
_BLIND = (
    "It chose at random, because all of its simulations scored the same: they did not finish the "
    "game, or never scored. Give the game features() that tell the moves apart, or try more or "
    "longer simulations with --bot mcts:sims=1000,depth=5000."
)


def print_thought(thought: "Thought") -> None:
    """Print the position, the choice and the reasons."""
    output.verbatim(thought.shown + "\n\n")
    output.line(f"Seat {thought.seat} plays: {thought.action}", "bold")
    if thought.blind:
        output.line(_BLIND, "yellow")
    elif thought.value is not None:
        kind = "Its score with best play is exactly" if thought.exact else "It expects to score"
        depth = f"{counted(thought.depth, 'action')} ahead, " * (thought.depth > 0)
        effort = f"{depth}{counted(thought.nodes, 'node')}, {thought.seconds:.2f} s"
        output.line(f"{kind} {thought.value:.0%} ({effort}).")
    if not (thought.exact or thought.blind) and any(each.traits for each in thought.options):
        output.line(
            "It rates unfinished games by their features, so that is only a rough guess.", "dim"
        )
    if thought.sure_gain:
        output.line("That gain is sure and good enough, so it looked no further.")
    if thought.options and thought.options[0].action != thought.action:
        output.line("That is not the move that it ranks first: it errs or mixes on purpose.")
    if thought.strategy:
        prospects = ", ".join(f"{name} {value:.3g}" for name, value in thought.prospects.items())
        output.line(
            f"Strategy: {thought.strategy}, since {thought.reason}. Prospects: {prospects}."
        )
    rows = []
    for each in thought.options:
        traits = [f"{name} {sway:+.3g}" for name, sway in each.traits.items()][:_MOST_TRAITS]
        value = f"{'at most ' * each.at_most}{each.value:.1%}"
        rows.append([each.action, value, f"{each.visits:,}" * bool(each.visits), ", ".join(traits)])
    print_table(["Move", "Expected score", "Simulations", "What it changes at once"], rows)


def print_match(result: "Match") -> None:
    """Print the bots, strongest first."""
    output.line(f"{title(result.game, result.settings)}: {counted(result.games, 'game')}", "bold")
    bots = sorted(result.bots, key=lambda bot: -bot.elo)
    rows = [
        [
            bot.name,
            f"{bot.games:,}",
            share(bot.score, bot.low, bot.high),
            f"{bot.elo:+.0f} ({bot.elo_low:+.0f} to {bot.elo_high:+.0f})",
        ]
        for bot in bots
    ]
    print_table(["Bot", "Games", "Score", "Elo"], rows)
    unsure = "The order is not certain. More --games, or --until-clear, may settle it."
    output.line("The order is clear." if result.clear else unsure)
    output.line(
        f"In brackets is the likely range ({100 * result.confidence:g}% confidence).", "dim"
    )
    print_notes(result.notes)


def print_ladder(ladder: "Ladder", game: str) -> None:
    """Print the levels."""
    output.line(f"{title(ladder.game, ladder.settings)}: {counted(ladder.games, 'game')}", "bold")
    rows = [
        [
            str(each.level),
            f"{each.skill:g}",
            "" if each.score is None else share(each.score, each.low or 0, each.high or 0),
        ]
        for each in ladder.levels
    ]
    print_table(["Level", "Skill", "Score against the level below, on fresh seeds"], rows)
    print_notes(ladder.notes)
    output.line(f"Wrote {ladder.file}. To try a level:")
    output.command("kibitz", "play", game, "--bot", f"{ladder.file}:level=2")


def print_evolution(result: "Evolution") -> None:
    """Print the generations, and the champion's gain."""
    output.line(f"{title(result.game, result.settings)}: {counted(result.games, 'game')}", "bold")
    rows = [
        [str(each.number), f"{each.mean:.0%}", f"{each.best:.0%}"] for each in result.generations
    ]
    print_table(["Generation", "Mean score against the hall of fame", "Best"], rows)
    output.line(
        f"On fresh seeds the champion scores {share(result.score, result.low, result.high)}, "
        f"where the starting personality scores {result.baseline:.1%}.",
        "bold",
    )
    if not result.improved:
        output.line("That is no sure gain. Try more --games or --generations.", "yellow")
    print_notes(result.notes)
    output.line(f"Wrote {result.file}.")
