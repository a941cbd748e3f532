"""How long a game may go on when a card is banned or forced, which can keep it from ending."""

import bisect
import itertools
from collections.abc import Mapping

from kibitz.simulate.spec import GameSpec

_FEWEST_GAMES, _MORE = 12, 100
_TIMES = {0.98: 3, 0.5: 10}
"""A share of the games, and how many times as long as those a game may be."""


def limit_under_bans(spec: GameSpec, lengths: Mapping[int, int]) -> int:
    """From how many free games had each length. Those in which players stalled do not raise it."""
    if (games := sum(lengths.values())) < _FEWEST_GAMES:
        return spec.max_actions
    ordered = sorted(lengths)
    so_far = [*itertools.accumulate(lengths[each] for each in ordered)]
    limits = (n * ordered[bisect.bisect_left(so_far, share * games)] for share, n in _TIMES.items())
    return min(min(limits) + _MORE, spec.max_actions)
