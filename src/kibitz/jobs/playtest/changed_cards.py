"""Which rows of a game's tables differ between two versions, so that their cards get most games."""

from collections.abc import Mapping
from typing import Any

from kibitz.game.data import from_data
from kibitz.game.settings import holders_of
from kibitz.jobs.playtest.tags.effects import Effects
from kibitz.simulate.learning import cache
from kibitz.simulate.learning.cache import LEARNED
from kibitz.simulate.run import Run

_MOST_RECHECKED = 3
_QUICK = 10.0
"""A playtest that weighs cards in so many games for each of its seconds can recheck in a minute."""


def changed_numbers(before: Mapping[str, Any], after: Mapping[str, Any]) -> list[str]:
    """Their dotted names."""
    return sorted(name for name in {**before, **after} if before.get(name) != after.get(name))


def changed_rows(before: Mapping[str, Any], after: Mapping[str, Any]) -> list[str]:
    """All that may be the row of a changed card, such as "cards.Jab"."""
    return holders_of(changed_numbers(before, after))


def slowness_of(summary: Mapping[str, Any]) -> float:
    """From a playtest's summary: how many times the usual time a recheck gets."""
    games = sum(study["games"] for study in summary.get("effects", [])[:1])
    return max(1.0, _QUICK * float(summary["seconds"]) / max(games, 1)) ** 2


def recheck_of(summary: Mapping[str, Any], options: Mapping[str, Any]) -> dict[str, Any]:
    """The options of a playtest whose worths are to be set beside those of this one."""
    # A recheck gives most of its time to the cards, so its own speed would mislead.
    slowness = options.get("slowness", 1.0) if options.get("recheck") else slowness_of(summary)
    studies = from_data(summary.get("effects", []), list[Effects])
    return {"recheck": True, "slowness": slowness} | weighed_as(studies)


def weighed_as(studies: list[Effects]) -> dict[str, Any]:
    """The options by which a playtest weighs and judges cards as one with these studies did."""
    for study in (study for study in studies[:1] if study.bot == LEARNED):
        return {"skill": study.skill or 1.0, "limits": study.limits}
    return {}


def since_last_playtest(run: Run) -> tuple[list[str], dict[str, Any]]:
    """The weighed cards that changed and, if a look at just them is enough, the options for that.

    It is enough if they are few, no other number changed, and a bot has learned the game already.
    """
    for earlier in run.store.runs_of(kind="playtest", subject=run.info.name, status="done")[:1]:
        last = run.store.find_run(earlier.id)
        summary, names = last.summary or {}, changed_numbers(last.numbers, run.info.numbers)
        weighed = {tag["row"] for study in summary.get("effects", [])[:1] for tag in study["tags"]}
        cards = [row for row in holders_of(names) if row in weighed]
        only_cards = all(weighed.intersection(holders_of([name])) for name in names)
        is_enough = only_cards and 0 < len(cards) <= _MOST_RECHECKED and summary.get("player")
        if is_enough and cache.last_bot(run, run.spec):
            return cards, recheck_of(summary, last.plan["options"])
        return cards, {}
    return [], {}
