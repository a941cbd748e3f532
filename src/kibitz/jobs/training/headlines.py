"""Each result in one sentence, for the terminal and the web pages."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:  # these are slow to import
    from kibitz.jobs.training.calibrate import Ladder
    from kibitz.jobs.training.evolve import Evolution
    from kibitz.jobs.training.learn import Learning
    from kibitz.jobs.training.match import Match


def match_headline(match: "Match") -> str:
    """Which bot is best, and whether that is sure."""
    best = max(match.bots, key=lambda bot: bot.elo).name
    if match.clear:
        return f"{best} is the strongest, and the order is not down to luck."
    return f"{best} leads, but the order could be down to luck."


def ladder_headline(ladder: "Ladder") -> str:
    """Whether the levels surely rise."""
    some, verdict = ("Each", "is") if ladder.clear else ("Some", "may be no")
    return f"{some} of the {len(ladder.levels)} levels {verdict} stronger than the one below."


def evolution_headline(result: "Evolution") -> str:
    """Whether the champion is surely a gain."""
    return (
        f"The champion {'is' if result.improved else 'may be no'} stronger than the starting bot. "
        f"It scores {result.score:.0%} (likely {result.low:.0%} to {result.high:.0%}), where the "
        f"starting bot scores {result.baseline:.0%}."
    )


def learning_headline(result: "Learning") -> str:
    """How the bot compares with random play, and whether more time would help."""
    growth = (
        "It was still improving, so more time would help."
        if result.improving
        else "It had nearly stopped improving."
    )
    if not result.tests:
        return f"Too few games were played to test the bot. Try `kibitz match`. {growth}"
    test = result.tests[0]
    rival = (
        f", where random play scores {test.rival_score:.0%}"
        if result.is_alone
        else " against random play"
    )
    return f"The bot scores {test.score:.0%}{rival}. {growth}"
