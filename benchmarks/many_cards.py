"""Whether ten times the games tell as much about ten times the cards."""

import statistics
import tempfile
from pathlib import Path

import kibitz

MARKET = str(Path(__file__).with_name("market.py"))
SIZES, GAMES_A_CARD, SEEDS = (20, 200), 30, range(3)
BONUS = 6
"""Card 0 scores so much more than it should."""


def measure(cards: int, seed: int) -> tuple[int, float, float, bool, int]:
    """Games, the median reach, the share with a verdict, card 0's warning, and other warnings."""
    with tempfile.TemporaryDirectory() as folder:
        report = kibitz.playtest(
            MARKET,
            games=GAMES_A_CARD * cards,
            bots=[f"{MARKET}:Shopper"],
            settings={"cards": cards, "bonus": BONUS},
            seed=seed,
            db=Path(folder, "runs.db"),
        )
    (study,), flagged = report.effects, [each.subject for each in report.findings]
    reach = statistics.median(each.effect.reach for each in study.tags)
    judged = sum(each.verdict != "unsure" for each in study.tags) / cards
    return study.games, reach, judged, "card:0" in flagged, len({*flagged} - {"card:0"})


def main() -> None:
    for cards in SIZES:
        games, reach, judged, found, others = zip(*(measure(cards, s) for s in SEEDS), strict=True)
        print(
            f"{cards} cards, {statistics.fmean(games):,.0f} games with lots: a worth is known to "
            f"±{statistics.fmean(reach):.1%}, and {statistics.fmean(judged):.0%} have a verdict. "
            f"Card 0 was flagged in {sum(found)} of {len(SEEDS)} runs, "
            f"with {sum(others)} other warnings.",
            flush=True,
        )


if __name__ == "__main__":
    main()
