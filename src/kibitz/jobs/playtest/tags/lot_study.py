"""The rounds of games with lots, by which one lineup weighs all of a game's cards at once."""

import dataclasses
import math
import statistics
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import TYPE_CHECKING, Self

from kibitz.game.data import replace
from kibitz.jobs.playtest.runner import Runner
from kibitz.jobs.playtest.tags.costs import Row, rows_of
from kibitz.jobs.playtest.tags.effects import FLAGGED, Effect, Effects, judge_lots
from kibitz.jobs.playtest.tags.measures import NO_PRICES, Gain, Holders, with_peers
from kibitz.simulate.length_limit import limit_under_bans
from kibitz.simulate.lineup import Lineup
from kibitz.simulate.lots.drawing import Odds
from kibitz.simulate.lots.games import LotGames
from kibitz.simulate.lots.ways import PICKED, PLAYED, Ways
from kibitz.simulate.run import Played
from kibitz.stats import Estimate

if TYPE_CHECKING:
    from kibitz.jobs.playtest.tags.lot_gains import LotResults

FIRST_PHASE = 15
_ROUNDS = 0.15, 0.3, 0.35, 0.2
"""Each one's share of the games. The last is a direct experiment, if any cards stand out."""
_ROUNDS_OF_A_RECHECK = 0.15, 0.15, 0.15, 0.55
"""Where the direct experiment is on the cards that changed."""
_MOST_DIRECT, _STANDS_OUT = 2, 4.0
"""On at most so many cards, whose worths are so many standard errors from 0."""
_FIRST_ODDS, _MOST_ODDS = (0.4, 0.15), (0.5, 0.2)
"""The chances of a pick by lot, and of a ban."""
_PICKS_A_SIDE, _BANS_A_SIDE = 3.0, 2.0
"""With more in one game, it would no longer be the game that skilled players play."""
_SUSPECT, _UNSURE, _SETTLED, _MOST_SUSPECTS = 3.0, 1.3, 0.8, 4
"""The first three say how many times its share of the lots a card gets."""
_PILLAR, _PILLARS_WORTH = 0.25, 0.1
"""A shop's card that is surely worth that much gets so few lots, since its ban spoils the game."""
_PLENTY = 0.028
"""A usual card's standard error after the first round, below which games are plentiful."""
_FIRST_GAMES, _MOST_ROWS = 3000, 1_500_000


@dataclass
class LotStudy:
    """Its verdicts rest on all rounds or on all but the last, and the risk allows for both."""

    runner: Runner
    lineup: Lineup
    ways: Ways
    holders: Holders
    first_phase: int = FIRST_PHASE
    suspects: Collection[str] = ()
    """Tags that get more lots throughout, as those do whose rows have just changed."""
    practised: Collection[str] | None = None
    """If the player has learned the game, the tags that it has used often enough."""
    usual: Estimate | None = None
    """In a game of one side, the player's score with no lots."""
    skill: float | None = None
    """The player's, if it has a handicap."""
    rounds: list[Played] = field(default_factory=list)
    _direct: Played | None = None

    @property
    def games(self) -> int:
        """How many it has played."""
        return sum(each.totals.counts["games",] for each in [*self.rounds, self._direct] if each)

    def play(self, games: int, seconds: float | None, precision: float) -> Self:
        """Play until the games or the time run out, or every worth is known to `precision`.

        Twice that will do for a card that is in line.
        """
        runner, doing = self.runner, f"weighing cards in {self.lineup.title}"
        limit = runner.decide(f"limit of lots {self.first_phase}", self._limit, int)
        for place in range(len(_ROUNDS)):
            phase = self.first_phase + place
            share = (_ROUNDS_OF_A_RECHECK if self._rechecked() else _ROUNDS)[place]
            plan = partial(self._plan, precision, place == len(_ROUNDS) - 1)
            odds, most = runner.decide(f"lots {phase}", plan, tuple[Odds, int])
            if count := min(math.ceil(games * share), most):
                spec, lineup, seed = runner.job(phase, self.lineup)
                job = LotGames(replace(spec, max_actions=limit), lineup, seed, odds=odds)
                played = runner.play(phase, doing, job, count, seconds and seconds * share)
                if odds.only:
                    self._direct = played
                else:
                    self.rounds.append(played)
        return self

    def effects(self, confidence: float = 0.95) -> Effects:
        """The verdicts so far."""
        effects = dataclasses.replace(self._judge(self._results(), confidence), skill=self.skill)
        return effects if self.runner.options.cost else unpriced(effects, self.ways)

    @property
    def _is_recheck(self) -> bool:
        return self.runner.options.recheck and self.first_phase == FIRST_PHASE

    def _limit(self) -> int:
        """Other players' games may be far shorter than this one's."""
        lengths = Counter[int]()
        for each in self.runner.played.values():
            if {*self.lineup.names} <= {*each.lineup.names}:
                lengths.update(each.totals.lengths)
        return limit_under_bans(self.runner.spec, lengths)

    def _rows(self, tags: list[str]) -> dict[str, Row]:
        runner = self.runner
        return rows_of(sorted(tags), runner.facts.tables, runner.info.numbers, runner.options.cost)

    def _results(self) -> "LotResults":
        from kibitz.jobs.playtest.tags.lot_gains import LotResults  # NumPy is slow to import

        return LotResults(
            [each.totals.lots for each in self.rounds], self.usual, self.ways.has_shop
        )

    @cached_property
    def _first_round(self) -> "LotResults":
        from kibitz.jobs.playtest.tags.lot_gains import LotResults

        return LotResults([self.rounds[0].totals.lots], None)

    def _judge(self, results: "LotResults", confidence: float) -> Effects:
        from kibitz.jobs.playtest.tags.lot_gains import LotResults, calibrated, pooled
        from kibitz.jobs.playtest.tags.partners import partners_in

        tags = with_peers(results.tags)
        gains = {tag: gain for tag, gain in results.gains().items() if tag in tags}
        if self._direct:
            direct = LotResults([self._direct.totals.lots], None).gains()
            planned = gains.keys() & direct.keys() & {*self._rechecked()}
            both = {tag: pooled(gains[tag], direct[tag]) for tag in planned}
            gains = calibrated(gains, direct) | both
        partners = partners_in(results, [*gains]) if gains else []
        unpractised = set() if self.practised is None else gains.keys() - {*self.practised}
        facts = self._rows(tags), self.holders, unpractised, confidence
        limits = self.runner.options.limits if self._is_recheck else None
        return judge_lots(self.lineup.who, self.games, gains, partners, *facts, limits)

    def _changed_tags(self) -> list[str]:
        runner = self.runner
        known = {*runner.facts.catalog, *self.ways.built.values()}
        known |= {key[0] for each in runner.played.values() for key in each.totals.counted("tag")}
        rows = self._rows([*known])
        return [tag for tag in rows if rows[tag].path in runner.options.changed]

    def _rechecked(self) -> list[str]:
        """In a recheck, the changed cards whose direct experiments can be set beside others' lots.

        Those are picks whose offers lapse. Bans make a player lean on the cards that are left, so
        a played or bought card can be worth far more among lots than alone.
        """
        if not (self._is_recheck and self.rounds) or self.ways.has_shop:
            return []
        first = self._first_round
        picked = {tag for tag, way in zip(first.tags, first.ways, strict=True) if way == PICKED}
        return sorted(picked.intersection(self._changed_tags()))

    def _has_plenty(self) -> bool:
        """Whether the first round shows that half the lots will do, which change the game less."""
        gains = self._first_round.gains().values()
        return bool(gains) and statistics.median(gain.error for gain in gains) < _PLENTY

    def _plan(self, precision: float, is_last: bool) -> tuple[Odds, int]:
        """The next round's odds, and its most games."""
        suspects = () if self.ways.has_shop else self.suspects  # there they may well be pillars
        focus = dict.fromkeys(sorted([*suspects, *self._changed_tags()]), _SUSPECT)
        if not self.games:
            return Odds(self.ways, *_FIRST_ODDS, focus), _FIRST_GAMES
        results = self._results()
        if is_last and (only := self._rechecked()):
            return Odds(self.ways, 0.0, 0.0, only=only), 2 * self.games
        if is_last and (only := _most_telling(results.gains())):
            return Odds(self.ways, 0.0, 0.0, only=only), math.ceil(self.games / 2)
        so_far, share = self._judge(results, 0.95), 0.5 if self._has_plenty() else 1
        picks, plays = (results.lots_a_side(way) for way in (PICKED, PLAYED))
        take = min(_MOST_ODDS[0], _PICKS_A_SIDE / max(picks, 1))
        ban = min(_MOST_ODDS[1], _BANS_A_SIDE / max(plays, 1))
        lone = dict.fromkeys({*results.tags} - {*with_peers(results.tags)}, 0.0)
        pillars = [e.tag for e in so_far.tags if self.ways.has_shop and _is_pillar(e)]
        focus = _focus(so_far) | focus | dict.fromkeys(pillars, _PILLAR) | lone
        focus = dict(sorted(focus.items()))
        room = _MOST_ROWS / len(results.rows) - 1 if len(results.rows) else 0
        games = math.ceil(self.games * min(_times_more(so_far, precision), room))
        return Odds(self.ways, share * take, share * ban, focus), max(games, 0)


def unpriced(effects: Effects, ways: Ways) -> Effects:
    """A shop's dearest card should be its best, so without prices none gets a warning."""

    def spared(each: Effect) -> Effect:
        if each.verdict not in FLAGGED or each.cost is not None or not ways.is_bought(each.group):
            return each
        tier = "A" if each.verdict == "overpowered" else "C"
        return dataclasses.replace(each, verdict="unsure", reason=NO_PRICES, tier=tier)

    return dataclasses.replace(effects, tags=[*map(spared, effects.tags)])


def _times_more(so_far: Effects, precision: float) -> float:
    """How many times the games so far it would take, with a little to spare."""
    reaches = [each.effect.reach / (1 + (each.verdict == "in line")) for each in so_far.tags]
    widest = max(reaches, default=1.0)
    return 1.2 * ((widest / precision) ** 2 - 1 if not so_far.unmeasured else 10)


def _most_telling(gains: dict[str, Gain]) -> list[str]:
    """The cards that best show how far the other lots have changed every worth."""
    sizes = {tag: abs(gain.mean) / (gain.error + 1e-9) for tag, gain in gains.items()}
    tags = [tag for tag in gains if gains[tag].way != "built" and sizes[tag] > _STANDS_OUT]
    return sorted(tags, key=lambda tag: -sizes[tag])[:_MOST_DIRECT]


def _focus(so_far: Effects) -> dict[str, float]:
    """More lots go to the cards whose verdicts they may change."""
    unsure = [each for each in so_far.tags if each.verdict == "unsure" and not each.reason]
    focus = {each.tag: _UNSURE if each in unsure else _SETTLED for each in so_far.tags}
    focus |= {each.tag: 1.0 for each in so_far.tags if each.verdict in FLAGGED}
    likely = sorted((each for each in unsure if _oddness(each) > 1), key=_oddness, reverse=True)
    focus |= {each.tag: _SUSPECT for each in likely[:_MOST_SUSPECTS]}
    for pair in (pair for pair in so_far.pairs[:1] if pair.verdict == "unsure"):
        focus |= dict.fromkeys(pair.tags, _SUSPECT)
    return focus


def _is_pillar(effect: Effect) -> bool:
    return effect.way == "picked" and effect.effect.mean - effect.effect.reach > _PILLARS_WORTH


def _oddness(effect: Effect) -> float:
    """Above 1 if it seems out of line, and luck alone would seldom make it seem so."""
    excess = effect.excess
    return abs(excess.mean) / max(0.8 * effect.limit, 0.8 * excess.reach) if excess else 0.0
