"""One bot against another: whether skill matters, and whether a simple strategy is enough."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from kibitz.bots.bot import Action, Bot
from kibitz.game.contract import WAIT, Game
from kibitz.game.rng import Rng
from kibitz.game.slots import Slots, label
from kibitz.simulate.run import Played
from kibitz.stats import Estimate, share_estimate

FIRST, LAST = "the first action listed", "the last action listed"
CLEAR_LEAD = 0.05

_FEWEST_GAMES = 10


def names_of(rules: Slots, state: Any, seat: int, action: Any) -> list[str]:
    """What a person may call an action by: its tags, and its text."""
    tags = map(label, Slots.tags(rules, state, seat, action))
    return [*tags, str(rules.game.describe(state, seat, action))]


@dataclass
class SimpleStrategy(Bot):
    """Takes an action with one tag or text whenever it can, and else any."""

    favourite: str
    _rules = None

    def __str__(self) -> str:
        return f"always {self.favourite}"

    def choose(
        self, game: Game[Any, Action], state: Any, player: int, actions: Sequence[Action], rng: Rng
    ) -> Action:
        if self.favourite in (FIRST, LAST):
            return actions[0 if self.favourite == FIRST else -1]
        rules = self._rules = self._rules or Slots(game)
        named = (action for action in actions if action != WAIT)
        liked = [each for each in named if self.favourite in names_of(rules, state, player, each)]
        return rng.choice(liked or actions)


@dataclass(frozen=True)
class Contest:
    """One bot's score, against a rival unless the game has only one side."""

    bot: str
    rival: str | None
    score: Estimate
    even: float | None
    """The score that the two would have if they were equals."""

    def __str__(self) -> str:
        bot, score = f'"{self.bot}"' if " " in self.bot else self.bot, self.score
        against = f" against {self.rival}" if self.rival else ""
        return (
            f"{bot} scores {score.mean:.0%}{against} (likely {score.low:.0%} to {score.high:.0%})"
        )


def contest_of(played: Played, confidence: float = 0.95) -> Contest | None:
    """The first bot's result, if enough games finished."""
    names = played.lineup.names
    rival = names[1] if names[1:] else None
    scores = [played.totals.figures.get(("bot", name) if rival else ("score", 0)) for name in names]
    if not scores[0] or not scores[-1] or scores[0].count < _FEWEST_GAMES:
        return None
    even = (scores[0].mean + scores[-1].mean) / 2 if rival else None
    return Contest(names[0], rival, share_estimate(scores[0], confidence), even)


def lead_over(contest: Contest, alone: Estimate | None) -> tuple[float, float]:
    """The interval of a bot's lead over an even score or, in a game of one side, over `alone`."""
    even = contest.even
    if not (base := alone if even is None else Estimate(0, even, even, even)):
        return -1.0, 1.0
    lead, reach = contest.score.mean - base.mean, math.hypot(contest.score.reach, base.reach)
    return lead - reach, lead + reach


def remarks_on_skill(
    ladder: list[Contest], strategies: list[Contest], random: Estimate | None, practice_pays: bool
) -> Iterator[str]:
    """The last of the `strategies` is the best of the others, on fresh seeds against a search."""
    if not (searches := [contest for contest in ladder if contest.bot.startswith("mcts")]):
        return
    leads = [*map(lead_over, searches, [random, *(contest.score for contest in searches)])]
    results = ", and ".join(map(str, searches))
    if any(low > 0 for low, _ in leads):
        yield f"Skill matters, since thinking harder scores more: {results}."
    elif practice_pays:
        yield "Skill matters, since the bot that has practised beats random play."
    elif all(high < CLEAR_LEAD for _, high in leads):
        yield f"Skill seems not to matter, so look for choices that luck outweighs: {results}."
    else:
        yield f"There is not enough evidence on skill: {results}. More --minutes may tell."
    if strategies and (best := strategies[-1]).bot in [each.bot for each in strategies[:-1]]:
        low, high = lead_over(best, searches[-1].score)
        result = str(best) if best.rival else f"{best}, and {searches[-1]}"
        if low > 0:
            yield f"One simple strategy beats a thinking bot: {result}. Give it a weakness."
        elif high < 0:
            yield f"No simple strategy that was tried matches a thinking bot. At best, {result}."
        else:
            yield f"There is not enough evidence on simple strategies. At best, {result}."
