"""Which rows of a game's tables differ between two versions, so that their cards get most games."""

from collections.abc import Mapping
from typing import Any

from kibitz.simulate.learning import cache
from kibitz.simulate.run import Run

_MOST_RECHECKED = 3


def changed_rows(before: Mapping[str, Any], after: Mapping[str, Any]) -> list[str]:
    """Such as "cards.Jab". A rule number that is in no row counts as the row ""."""
    names = [name for name in {**before, **after} if before.get(name) != after.get(name)]
    return sorted({name.rpartition(".")[0] for name in names})


def since_last_playtest(run: Run) -> tuple[list[str], bool]:
    """The weighed cards that changed, and whether a short look at them is enough.

    It is if they are few, no other number changed, and a bot has learned the game already.
    """
    for earlier in run.store.runs_of(kind="playtest", subject=run.info.name, status="done")[:1]:
        last = run.store.find_run(earlier.id)
        summary, rows = last.summary or {}, changed_rows(last.numbers, run.info.numbers)
        weighed = {tag["row"] for study in summary.get("effects", [])[:1] for tag in study["tags"]}
        cards = [row for row in rows if row in weighed]
        is_enough = cards == rows and 0 < len(cards) <= _MOST_RECHECKED and summary.get("player")
        return cards, bool(is_enough and cache.last_bot(run, run.spec))
    return [], False
