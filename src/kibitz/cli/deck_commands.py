"""The command that searches for decks."""

from typing import TYPE_CHECKING, Any

import typer

import kibitz
from kibitz.cli.command import command
from kibitz.cli.options import CONFIDENCE, Game, exit_if_interrupted, number, text, texts, whole
from kibitz.cli.progress import with_progress
from kibitz.game.wording import counted
from kibitz.simulate.options import Options

if TYPE_CHECKING:
    from kibitz.stats import Estimate

app = typer.Typer()


@command(
    app,
    Options,
    fields=texts("The rule number that holds a deck. Give one for each seat.", "FIELD", "--deck"),
    table=text("The table of cards to choose from.", "TABLE", "--from"),
    size=whole("How many cards a deck has."),
    copies=whole("The most of one card. Default: 1."),
    bot=text("Who plays the decks. Default: learned.", "BOT"),
    rounds=whole("How many times to look for a counter. Default: 4."),
    minutes=number("Default: 5.", "M"),
    games=whole("Play about so many games, whatever the time."),
    confidence=CONFIDENCE,
)
def decks(game: Game, **given: Any) -> None:
    """Search for the best decks and their counters."""
    from kibitz.cli import output

    result = with_progress(kibitz.decks)(game, **given)
    output.show(result, _print_metagame)
    exit_if_interrupted(result.status)


def _print_metagame(result: "kibitz.Metagame") -> None:
    from kibitz.cli import output
    from kibitz.jobs.decks.decks import headline, listed

    def cell(score: "Estimate | None") -> str:
        return f"{score.mean:.0%} ±{100 * score.reach:.0f}" if score else ""

    title = output.title(result.game, result.settings)
    output.line(f"{title}: {counted(result.games, 'game')} of {result.bot} play", "bold")
    output.line(headline(result), "bold")
    for finding in result.findings:
        output.line()
        output.print_finding(finding)
    names = [f"Deck {number}" for number, _ in enumerate(result.decks, 1)]
    decks = [*zip(names, result.decks, strict=True)]
    rows = [[name, f"{deck.share:.0%}", listed(deck.cards)] for name, deck in decks]
    output.print_table(["", "Share", "Cards"], rows)
    rivals = [*names, "The game's own"] if result.decks[0].against else [""]
    rows = [[name, *map(cell, [*deck.against, deck.score])] for name, deck in decks]
    output.print_table(["Score against" if rivals[1:] else "Score", *rivals], rows)
    output.line(f"In every deck with a share: {listed(result.in_every_deck) or 'no card'}.")
    output.line(f"In none of them: {listed(result.in_no_deck) or 'no card'}.")
    output.line(
        "\nShare is how often players would pick a deck, once all know these matchups. "
        f"± gives a range that holds the true score {100 * result.confidence:g} times in 100.",
        "dim",
    )
    output.print_notes(result.notes)
