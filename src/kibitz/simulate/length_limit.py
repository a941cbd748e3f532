"""How long a game may go on when a card is banned or forced, which can keep it from ending."""

import itertools
from collections.abc import Mapping

from kibitz.simulate.spec import GameSpec

_FEWEST_GAMES, _NEARLY_ALL = 12, 0.98
_TIMES, _MORE = 3, 100


def limit_under_bans(spec: GameSpec, lengths: Mapping[int, int]) -> int:
    """From how many free games had each length. A few that dragged on do not raise it."""
    if (games := sum(lengths.values())) < _FEWEST_GAMES:
        return spec.max_actions
    ordered = sorted(lengths)
    so_far = zip(ordered, itertools.accumulate(lengths[each] for each in ordered), strict=True)
    usual = next(length for length, count in so_far if count >= _NEARLY_ALL * games)
    return min(_TIMES * usual + _MORE, spec.max_actions)
