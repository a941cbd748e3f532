"""A restriction that a person gives: actions that a side never takes, or always does."""

import contextlib
import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from kibitz.game.contract import WAIT
from kibitz.game.errors import InputError, suggest
from kibitz.game.rng import Rng
from kibitz.game.slots import Slots, label
from kibitz.simulate import loop

RESTRICTED = "restricted"
"""The one tag that a restricted game has."""

_SAMPLED_GAMES, _SAMPLED_ACTIONS = 200, 30_000


def _matcher(patterns: Iterable[str]) -> re.Pattern[str]:
    """`*` stands for anything, and a tag's group may be left out."""
    each = (".*".join(map(re.escape, pattern.split("*"))) for pattern in patterns)
    return re.compile(f"([^:]*:)?({'|'.join(each)})", re.IGNORECASE | re.DOTALL)


def names_of(rules: Slots, state: Any, seat: int, action: Any) -> list[str]:
    """What a pattern can match: an action's tags, and its text."""
    tags = map(label, Slots.tags(rules, state, seat, action))
    return [*tags, str(rules.game.describe(state, seat, action))]


@dataclass(frozen=True)
class Restriction:
    """Patterns for the actions to shun, and for those to take whenever they are on offer."""

    never: list[str]
    always: list[str]

    def impose(self, rules: Slots) -> None:
        """Make these rules tag each action that the restriction forbids, and no other."""
        never, always = _matcher(self.never), _matcher(self.always)

        def matches(matcher: re.Pattern[str], state: Any, seat: int, action: Any) -> bool:
            names = ["wait"] if action == WAIT else names_of(rules, state, seat, action)
            return any(map(matcher.fullmatch, names))

        def tags(state: Any, player: int, action: Any) -> list[str]:
            if self.never and matches(never, state, player, action):
                return [RESTRICTED]
            if not self.always or matches(always, state, player, action):
                return []
            offered = rules.actions(state, player)
            return [RESTRICTED] * any(matches(always, state, player, each) for each in offered)

        rules.tags = tags  # type: ignore[method-assign]

    def require_matches(self, rules: Slots, deals: list[Any]) -> None:
        """Refuse a pattern that neither the catalog nor some random games have an action for."""
        wanted = {pattern: _matcher([pattern]) for pattern in (*self.never, *self.always)}
        seen = dict.fromkeys([*map(label, rules.game.catalog()), "wait"])
        actions = 0
        for seed in range(_SAMPLED_GAMES):
            wanted = {
                text: each for text, each in wanted.items() if not any(map(each.fullmatch, seen))
            }
            if not wanted:
                return
            with contextlib.suppress(Exception):  # a playtest is the place to find such errors
                rng = Rng(seed)
                state = loop.first_state(rules, rng, deals[seed % len(deals)])
                while actions < _SAMPLED_ACTIONS and rules.outcome(state) is None:
                    seats = range(rules.players)
                    moves = [(s, a) for s in seats for a in rules.actions(state, s) if a != WAIT]
                    seen |= {name: None for move in moves for name in names_of(rules, state, *move)}
                    state, actions = rules.apply(state, *rng.choice(moves), rng), actions + 1
        for text, matcher in wanted.items():
            if not any(map(matcher.fullmatch, seen)):
                raise InputError(f"No action has the tag or text '{text}'. {suggest(text, seen)}")
