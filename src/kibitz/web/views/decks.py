"""The best decks, and how they do against each other."""

from kibitz.jobs.reports.run_reader import RunReader
from kibitz.web.panels import Chart, Mark, Table, View
from kibitz.web.views.playtests import worst_first


def decks(run: RunReader) -> View:
    """The decks, their matchups, and the cards that all or none of them have."""
    from kibitz.jobs.decks.decks import Metagame, headline, listed  # NumPy is slow to import

    result = run.result(Metagame)
    named = {f"Deck {number}": deck for number, deck in enumerate(result.decks, 1)}
    rows = [[name, f"{deck.share:.0%}", listed(deck.cards)] for name, deck in named.items()]
    about = "Share is how often players would pick a deck, once all know the matchups."
    view = View(
        headline(result), "warning" if result.findings else "", worst_first(result.findings)
    )
    view.add("Decks", [Table("The best decks", about, rows, ["Deck", "Share", "Cards"])])
    rows = [["In every deck", listed(result.in_every_deck)], ["In none", listed(result.in_no_deck)]]
    view.add("Decks", [Table("Cards", "Of the decks that have a share.", rows, ["", "Cards"])])
    marks = [
        Mark.of(name, score, rival)
        for name, deck in named.items()
        for rival, score in zip(named, deck.against, strict=False)
        if score
    ]
    about = "The score of each row's deck against each column's."
    matchups = Chart("Matchups", about, marks, "Deck", kind="heat", series_name="Against")
    marks = [Mark.of(name, deck.score) for name, deck in named.items() if deck.score]
    marks += [Mark.of("The game's own", result.own_score)] if result.own_score else []
    title = "Each by itself" if result.own_score else "Against the game's own decks"
    return view.add("Scores", [matchups, Chart(title, f"In {result.bot} play.", marks, "Deck")])
