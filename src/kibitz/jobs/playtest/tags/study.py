"""A study: the rounds of games with bans by which one lineup weighs a game's tags."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Self

from kibitz.backends.kernels import Interpreter
from kibitz.jobs.playtest.runner import Runner
from kibitz.jobs.playtest.tags import rounds
from kibitz.jobs.playtest.tags.costs import rows_of
from kibitz.jobs.playtest.tags.effects import Effects, judge
from kibitz.jobs.playtest.tags.holders import find_holders
from kibitz.jobs.playtest.tags.measures import EVERY_GAME, Holders, Sums
from kibitz.runs.workers import WorkerLostError
from kibitz.simulate.games import Games, Prepared
from kibitz.simulate.length_limit import limit_under_bans
from kibitz.simulate.lineup import Lineup
from kibitz.simulate.run import Played
from kibitz.simulate.totals import Totals

if TYPE_CHECKING:
    from kibitz.jobs.playtest.tags.ban_driver import BanDriver

ROOM_FOR_PEERS = 1500
"""With fewer games only the suspects are banned, which gives their worth but not what is fair."""

_SCREEN, _BANS = "screen", "bans"
_LONG_STUDY = (_SCREEN, 0.08), (_SCREEN, 0.17), (_BANS, 0.2), (_BANS, 0.25), (_BANS, 0.3)
_SHORT_STUDY = (_BANS, 0.4), (_BANS, 0.6)
"""Each round's kind, and its share of the games."""
_ROOM_FOR_A_SCREEN = 1500
_MOST_A_TAG = 60_000
"""With so many games, more would tell nothing that matters."""
_SURELY_FORCED = 30
"""A tag is never a choice if its ban should have mattered this often, and never did."""

_latest_driver: dict[str, "BanDriver"] = {}


class BanGames(Games, frozen=True, kw_only=True):
    """The games of one round."""

    plan: rounds.Round

    def retagged(self) -> Interpreter | None:
        """In a worker: rules whose tags stand in for the game's own, if a subclass has any."""
        return None

    def prepare(self) -> Prepared:
        self._driver()
        return Games.prepare(self)

    def play(self, totals: Totals, numbers: range, careful: bool) -> int:
        return self._driver().play(totals, numbers, careful)

    def on_death(self, number: int, loss: WorkerLostError) -> Any:
        return Totals(Counter([("roots",), ("failed",)])).stored()

    def _driver(self) -> "BanDriver":
        from kibitz.jobs.playtest.tags.ban_driver import BanDriver  # NumPy is slow to import

        if (key := repr(self)) not in _latest_driver:
            _latest_driver.clear()
            _latest_driver[key] = BanDriver(self.simulator, self.plan, self.retagged())
        return _latest_driver[key]


@dataclass
class Study:
    """Its rounds are the phases from `first_phase` on, and play `most_games` or fewer."""

    runner: Runner
    first_phase: int
    lineup: Lineup
    baseline: Played
    """Games with no ban, which say how long games are and how often each tag is used."""
    tags: list[str]
    most_games: int
    sums: Sums = field(default_factory=Sums)
    _holders: Holders = field(default_factory=dict)
    _suspects: Sequence[rounds.Ban] = ()
    _replays_due: Counter[str] = field(default_factory=Counter)

    def __post_init__(self) -> None:
        runner, self.most_games = self.runner, min(self.most_games, _MOST_A_TAG * len(self.tags))
        self.rows = rows_of(
            self.tags, runner.facts.tables, runner.info.numbers, runner.options.cost
        )

    def effects(self, confidence: float = 0.95, studies: int = 1) -> Effects:
        """The verdicts so far. Planning takes the default, so that no option changes the games."""
        choices = [tag for tag in self.tags if self._replays_due[tag] < _SURELY_FORCED]
        return judge(
            self.lineup.who, self.sums, self.rows, self._holders, choices, confidence, studies
        )

    def play(
        self,
        games: float,
        seconds: float | None,
        suspects: Sequence[rounds.Ban] = (),
        screens: bool = True,
    ) -> Self:
        """Play the rounds. `games` is about how many the budget allows."""
        changed = [
            (tag,) for tag in self.tags if self.rows[tag].path in self.runner.options.changed
        ]
        games, self._suspects = min(games, _MOST_A_TAG * len(self.tags)), [*suspects, *changed]
        self._holders = find_holders(self.runner, self.baseline, games, seconds)
        is_small = games < _ROOM_FOR_A_SCREEN and rounds.are_few(self.tags, games)
        is_small |= bool(suspects) and games < 2 * _ROOM_FOR_A_SCREEN
        schedule = _LONG_STUDY if screens and not is_small else _SHORT_STUDY
        for phase, (kind, share) in enumerate(schedule, self.first_phase):
            budget = self.most_games * share, seconds and seconds * share
            played = self._play_round(phase, kind, games, *budget)
            if phase == self.first_phase and seconds:
                measured = min(self.most_games, played.speed * seconds)
                games = self.runner.decide(f"games {phase}", measured.__float__, float)
        return self

    def play_on(self, seconds: float) -> None:
        """Play one more round of bans, in time that was left over."""
        phase, games = self.first_phase + len(_LONG_STUDY), self.sums["played", "games"]
        self._play_round(phase, _BANS, max(games, 1), self.most_games - games, seconds)

    def _play_round(
        self, phase: int, kind: str, games: float, most: float, seconds: float | None
    ) -> Played:
        runner, doing = self.runner, f"weighing tags in {self.lineup.title}"
        plan = runner.decide(f"step {phase}", lambda: self._plan(kind, games), rounds.Round)
        job = BanGames(*runner.job(phase, self.lineup), plan=plan)
        played = runner.play(
            phase, doing, job, max(math.ceil(most / plan.plays_a_seed), 0), seconds
        )
        self.sums.update(played.totals.counts)
        for (tag, *_), frequency in plan.bans:
            seeds = played.totals.counts["roots",] * frequency / EVERY_GAME
            self._replays_due[tag] += round(seeds * self._rate(tag))
        return played

    def _plan(self, kind: str, games: float) -> rounds.Round:
        # A ban can keep a game from ending, so that is given up on early.
        max_actions = limit_under_bans(self.runner.spec, self.baseline.totals.lengths)
        tags = self.tags
        if kind == _SCREEN:
            return rounds.Screen(self.sums, tags, self.rows).next_round(max_actions)
        if games < ROOM_FOR_PEERS:
            tags = [tag for tag in tags if any(tag in ban for ban in self._suspects)] or tags
        screen = rounds.Screen(self.sums, tags, self.rows)
        weights = rounds.weigh_bans(screen, self._suspects, self.effects(), self._holders, games)
        return rounds.round_of_bans(weights, {tag: self._rate(tag) for tag in tags}, max_actions)

    def _rate(self, tag: str) -> float:
        """About how many of a game's sides use the tag."""
        counts, sides = self.baseline.totals.counts, self.runner.facts.side_count
        times, games = (counts["tag", tag, "used", way] for way in ("times", "games"))
        least = counts["tag", tag, "offered", "games"] / 20
        return max(min(times, games * sides), least) / counts["games",]
