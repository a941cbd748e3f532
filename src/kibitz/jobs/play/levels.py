"""Difficulty that follows the player's results."""

from collections.abc import Sequence

_WINDOW = 3
_UP, _DOWN = 0.8, 0.2


def next_level(level: int, scores: Sequence[float], levels: int = 5) -> int:
    """The level for the next game, given the player's scores since the level last changed.

    It moves one step when the last three games were nearly all won or all lost, so that one
    lucky game changes nothing.
    """
    recent = sum(scores[-_WINDOW:]) / _WINDOW if len(scores) >= _WINDOW else 0.5
    return min(max(level + (recent >= _UP) - (recent <= _DOWN), 1), levels)
