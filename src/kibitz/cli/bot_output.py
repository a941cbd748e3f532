"""What the commands for opponents print."""

from typing import TYPE_CHECKING

from kibitz.cli import output
from kibitz.cli.output import line, print_notes, print_table, share, title
from kibitz.game.wording import counted
from kibitz.jobs.training import headlines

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
    line(f"Seat {thought.seat} plays: {thought.action}", "bold")
    if thought.blind:
        line(_BLIND, "yellow")
    elif thought.value is not None:
        kind = "Its score with best play is exactly" if thought.exact else "It expects to score"
        depth = f", up to {counted(thought.depth, 'move')} ahead," if thought.depth else ""
        effort = f"It tried {counted(thought.nodes, 'move' if depth else 'game')}{depth}"
        line(f"{kind} {thought.value:.0%}. {effort} in {thought.seconds:.2f} s.")
    if not (thought.exact or thought.blind) and any(each.traits for each in thought.options):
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
    print_table(["Move", "Expected score", "Simulations", "What it changes at once"], rows)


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


def _print_results(
    result: "Match | Ladder | Evolution", headings: list[str], rows: list[list[str]]
) -> None:
    line(f"{title(result.game, result.settings)}: {counted(result.games, 'game')}", "bold")
    print_table(headings, rows)
    print_notes(result.notes)
