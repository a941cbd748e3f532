"""How the deck that `kibitz decks` finds for Arena does against each preset, in other hands too."""

import tempfile
from pathlib import Path

import kibitz

GAMES = Path(__file__).resolve().parent / "games"
ARENA, SCRIPTED = f"{GAMES}/arena.py", f"{GAMES}/arena_bot.py:Duelist"
PRESETS, GAMES_A_SEAT = ("Swarm", "Herd", "Tide"), 400


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        db, fields = Path(folder, "runs.db"), ["deck0", "deck1"]
        result = kibitz.decks(ARENA, fields=fields, table="cards", size=10, db=db)
        deck = "+".join(result.decks[0].cards)
        print(f"In {result.games:,} games of the learned bot, the first deck is {deck}", flush=True)
        for preset in PRESETS:
            scores = []
            for seat in (0, 1):
                settings = {fields[seat]: deck, fields[1 - seat]: preset}
                options = {"bots": [SCRIPTED], "games": GAMES_A_SEAT, "balance": False, "db": db}
                scores.append(
                    kibitz.playtest(ARENA, settings=settings, **options).seats[seat].score
                )
            print(f"    with the scripted bot it scores {sum(scores) / 2:.1%} against {preset}")


if __name__ == "__main__":
    main()
