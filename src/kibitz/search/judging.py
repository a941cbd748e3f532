"""Turns the seats' weighted features into an expected score."""

from dataclasses import dataclass
from typing import Any, Self

from kibitz.game.slots import Slots, require_scores

FIRMEST = 0.499
"""How far from an even score the rating of an unfinished position can be."""

_HUGE = 1e15


@dataclass
class Judge:
    """A kernel workspace that rates positions. The features' weights are kept by `Slots`."""

    sides: list[int]
    """Each seat's side, as a number."""
    worths: list[float]
    rivalry: float = 1.0
    scale: float = 1.0

    @classmethod
    def of(cls, players: int) -> Self:
        """A judge for this many seats."""
        return cls([0] * players, [0.0] * players)

    def see_teams(self, rules: Slots, state: Any) -> None:
        """Take the sides from a state, since a redeal may change them."""
        if rules.has_teams:
            teams = rules.teams(state)
            for seat in range(rules.players):
                first = 0
                while teams[first] != teams[seat]:
                    first += 1
                self.sides[seat] = first

    def weigh(self, rules: Slots, state: Any, seat: int) -> None:
        """Work out the worth of every seat that bears on this one, or with -1 of all."""
        for other in range(rules.players):
            if self.rivalry or seat < 0 or self.sides[other] == self.sides[seat]:
                self.worths[other] = rules.worth(state, other)

    def lead(self, players: int, seat: int) -> float:
        """The mean worth of the seat's side, less `rivalry` times that of the other seats."""
        own, others, size = 0.0, 0.0, 0
        for other in range(players):
            if self.sides[other] == self.sides[seat]:
                own, size = own + self.worths[other], size + 1
            else:
                others += self.worths[other]
        return own / size - (self.rivalry * others / (players - size) if players > size else 0.0)

    def prospect(self, players: int, seat: int) -> float:
        """The lead as a score. It never quite reaches 0 or 1, which are kept for real endings."""
        lead = self.lead(players, seat)
        if not abs(lead) < _HUGE:  # an infinite feature, or two that cancel
            lead = _HUGE if lead > 0 else -_HUGE if lead < 0 else 0.0
        return 0.5 + FIRMEST * lead / (abs(lead) + self.scale)

    def rate(self, rules: Slots, state: Any, seat: int) -> float:
        """The seat's expected score in an unfinished position. Without features it is even."""
        if not rules.has_features:
            return 0.5
        self.weigh(rules, state, seat)
        return self.prospect(rules.players, seat)

    def result(self, players: int, scores: Any, seat: int) -> float:
        """The mean score of the seat's side in a game that has ended."""
        require_scores(scores, players)
        total, size = 0.0, 0
        for other in range(players):
            if self.sides[other] == self.sides[seat]:
                total, size = total + scores[other], size + 1
        return total / size


def lead_of(prospect: float, scale: float) -> float:
    """The lead that gives this prospect. An ending counts as a very large one."""
    tilt = max(-0.9999, min(0.9999, (prospect - 0.5) / FIRMEST))
    return scale * tilt / (1 - abs(tilt))
