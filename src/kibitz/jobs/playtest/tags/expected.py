"""What each tag would be worth if it were like the others of its group."""

import statistics
from collections.abc import Mapping
from dataclasses import dataclass

from kibitz.jobs.playtest.tags.costs import Entry
from kibitz.jobs.playtest.tags.sums import Gain, group_of

FEWEST_ROOTS = 30

PLAYED_ANYWAY = "it gets played in spite of a ban"
NO_PEERS = "too few others have a cost like its own"
LATE = "it comes only late in the game"
ONE_SIDED = "it comes to sides that are already ahead or behind"

_LATE, _LATER = 0.6, 0.25
"""A late tag is first offered after this much of the game, and this much after the others."""

_ONE_SIDED, _STAPLE = 0.85, 2.0


@dataclass(frozen=True)
class Expected:
    """The effect that would be usual. It is a range where the tag is not quite like the others."""

    least: float
    most: float
    error: float
    uses: float
    """How many uses a game it is for."""
    excuse: str | None = None
    """Why it may be worth less than the others, and yet not be weak."""


def expectations(
    gains: Mapping[str, Gain], entries: Mapping[str, Entry]
) -> dict[str, Expected | str]:
    """For each tag that more games would not help: what is usual, or why that cannot be said."""
    groups: dict[str, dict[str, Gain]] = {}
    found: dict[str, Expected | str] = {}
    for tag, gain in gains.items():
        if gain.roots >= FEWEST_ROOTS and gain.lifted > gain.uses / 2:
            found[tag] = PLAYED_ANYWAY
        elif gain.roots >= FEWEST_ROOTS:
            groups.setdefault(group_of(tag), {})[tag] = gain
    for group, members in groups.items():
        waiting = any(
            group_of(tag) == group and gain.roots < FEWEST_ROOTS for tag, gain in gains.items()
        )
        own = _of_group(members, entries)
        found |= {tag: each or NO_PEERS for tag, each in own.items() if each or not waiting}
    return found


def _of_group(gains: dict[str, Gain], entries: Mapping[str, Entry]) -> dict[str, Expected | None]:
    from kibitz.jobs.playtest.tags.usual import usual_worths  # NumPy is slow to import

    def median(name: str) -> float:
        return float(statistics.median(getattr(gain, name) for gain in gains.values()))

    common, chances, score, lateness = map(median, ("uses", "chances", "score", "lateness"))
    # A tag that a bot shuns is held to what it would give if it were used like the others.
    uses = {tag: max(gain.uses, min(gain.chances, common), 0.01) for tag, gain in gains.items()}
    usuals = usual_worths(
        [gain.mean / uses[tag] for tag, gain in gains.items()],
        [gain.reach(0.683) / uses[tag] for tag, gain in gains.items()],
        [entries.get(tag, Entry()).cost for tag in gains],
    )
    found: dict[str, Expected | None] = dict.fromkeys(gains)
    for (tag, gain), usual in zip(gains.items(), usuals, strict=True):
        if usual:
            ends, excuse = [usual.least * uses[tag], usual.most * uses[tag]], None
            # The ban of a staple leaves little to play instead, or its uses add up to less.
            if (plenty := gain.chances / chances) > _STAPLE:
                ends += [end * scale for end in ends for scale in (plenty, 1 / plenty)]
            if gain.lateness > max(_LATE, lateness + _LATER):
                excuse = LATE
            elif gain.score * (1 - gain.score) < _ONE_SIDED * score * (1 - score):
                excuse = ONE_SIDED
            found[tag] = Expected(min(ends), max(ends), usual.error * uses[tag], uses[tag], excuse)
    return found
