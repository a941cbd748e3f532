"""Notes on what a playtest had too few games to tell, and how many more it would need."""

import math
from collections.abc import Iterator, Sequence

from kibitz.jobs.playtest.phases import EXPERIMENTS_A_GAME, Programme, is_lopsided
from kibitz.jobs.playtest.report import StageFigures
from kibitz.jobs.playtest.tags.effects import Effects
from kibitz.jobs.playtest.tags.study import FEWEST_IN_GROUP
from kibitz.jobs.playtest.tags.wording import GAMES_A_TAG, caveats, shortfall

_LEAST_SHARE = 0.4
"""Of a longer run's time, experiments get at least this much."""
_SEAT_REACH = 0.03
"""With intervals this narrow, a seat that is five points ahead is nearly always found."""


def rounded(amount: float) -> int:
    """Up, to two digits."""
    unit = 10 ** max(math.floor(math.log10(max(amount, 1))) - 1, 0)
    return int(math.ceil(amount / unit) * unit)


def _more(programme: Programme, times: float) -> str:
    games = programme.runner.stages[0][1].counts["games",]
    wanted = rounded(games * times)
    if programme.first.seconds is None:
        return f"About {rounded(wanted - games):,} more games are needed: --games {wanted}."
    minutes = rounded(programme.first.seconds * times / 60)
    more = rounded(programme.runner.games * (times - 1))
    return f"About {more:,} more games are needed: --minutes {minutes}."


def on_tags(programme: Programme, effects: Sequence[Effects]) -> Iterator[str]:
    """Why some tags have no verdict."""
    stage, ordinary = programme.runner.stages[0]
    if not programme.tags:
        if ordinary.counted("tag") and programme.weighs_tags and not programme.notes:
            offered = any(key[1] == "offered" for key in ordinary.counted("tag"))
            yield from [
                f"Tags were not weighed. That takes {FEWEST_IN_GROUP} or more in one group, "
                'such as "card:Jab".'
            ] * offered
        return
    if is_lopsided(ordinary):
        advice = "" if effects else " Name a stronger one with --bot, or give more --minutes."
        yield f"In {stage.title} nearly all games end alike, so it cannot weigh tags.{advice}"
        if not effects:
            return
    if not effects:
        tags = len(programme.tags)
        times = tags * GAMES_A_TAG / EXPERIMENTS_A_GAME / ordinary.counts["games",]
        if budget := programme.first.seconds:  # experiments go at about the pace of plain games
            pace = ordinary.counts["games",] / programme.runner.spent[stage.number]
            times = tags * GAMES_A_TAG / pace / (budget * max(programme.study_share, _LEAST_SHARE))
        yield f"There is not enough evidence on the {tags} tags. {_more(programme, max(times, 2))}"
        return
    yield from caveats(effects[0])
    tags, (count, times) = len(effects[0].tags) + effects[0].unmeasured, shortfall(effects[0])
    if count:
        which = f"{count} of the {tags} tags in {effects[0].bot} play"
        yield f"There is not enough evidence on {which}. {_more(programme, times)}"


def on_seats(programme: Programme, figures: Sequence[StageFigures]) -> Iterator[str]:
    """For a run with no finding on seats or roles: whether that means anything."""
    first = figures[0]
    reaches = [(seat.high - seat.low) / 2 for seat in first.seats if len(first.seats) > 1]
    reaches += [role.reach for role in first.roles.values() if len(first.roles) > 1]
    if reaches and max(reaches) > 1.5 * _SEAT_REACH:
        what = "seats and roles" if first.roles else "the seats"
        times = (max(reaches) / _SEAT_REACH) ** 2
        yield f"There is not enough evidence on {what}. {_more(programme, times)}"
