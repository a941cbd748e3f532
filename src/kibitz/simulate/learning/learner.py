"""The rounds of learning. Workers play one round while this process learns from the last."""

import dataclasses
import math
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from kibitz.formats.bot_files import BotFile, Layout
from kibitz.game.data import Model, from_data, replace, to_data
from kibitz.game.errors import InputError
from kibitz.game.rng import seed_for
from kibitz.learning.experience import Experience
from kibitz.learning.trainer import Trainer, TrainerState, first_weights
from kibitz.runs.workers import WorkerLostError
from kibitz.simulate.learning.curve import Curve, Learned, in_brief
from kibitz.simulate.learning.practice import Practice, Practised
from kibitz.simulate.learning.surveying import survey_game
from kibitz.simulate.lots.drawing import Odds
from kibitz.simulate.run import UNLIMITED, Run
from kibitz.simulate.spec import GameSpec
from kibitz.simulate.totals import Totals
from kibitz.stats import Moments

_CHECKPOINT, _SAVE_SECONDS = "learning", 10.0
_ROUND_DECISIONS, _MOST_DECISIONS, _FEWEST_GAMES = 120, 4000, 4
"""Round n has about the first of these times the root of n decisions."""
_WARM_ROUND, _WARM_STEP = 40, 0.4
"""A bot that has learned before starts with larger rounds and smaller steps."""
_LEAST_DECISIONS, _COOLING = 100_000, 0.25
"""It never stops early before so many. It then plays this share more, with shrinking steps."""
_ENOUGH_SPREAD = 0.3


class Budget(Model, frozen=True):
    """Learning ends at whichever of these comes first."""

    games: int | None = None
    seconds: float | None = None
    until_flat: bool = False
    """It also ends once the bot has stopped improving."""


@dataclass
class _State:
    """How far learning has got. It is stored now and then, so that a killed run can resume."""

    curve: Curve
    round: int
    step: float
    games: int = 0
    decisions: int = 0
    seconds: float = 0.0
    length: float = 100.0
    """With the next two, a running mean: of a game's decisions, its score and its square."""
    score: float = 0.0
    square: float = 0.0
    cooling: tuple[int, float] | None = None
    """The games and the share that was left when it stopped improving."""
    last_round: Practice | None = None
    """It has been played and counted, but not yet learned from."""
    trainer: TrainerState | None = None
    totals: dict[str, object] | None = None


class Learner:
    """With `--games`, the bot depends only on the rules, the seed and any bot that it starts as."""

    def __init__(
        self,
        run: Run,
        spec: GameSpec,
        seed: int,
        start: BotFile | None = None,
        odds: Odds | None = None,
    ) -> None:
        """This surveys the game and compiles, which no budget counts. See `Practice.odds`."""
        self._odds = odds
        try:
            self._survey = survey = run.worker.call(survey_game, spec)
        except WorkerLostError as loss:
            raise InputError(f"{loss.explanation} `kibitz playtest` gives a replay.") from None
        self._run, self._seed = run, seed_for(seed, "learning")
        self._spec, sides = replace(spec, max_actions=survey.max_actions), max(survey.sides) + 1
        layout, weights = survey.layout, first_weights(self._seed, (sides > 1) / sides)
        bot = BotFile(game=run.info.name, layout=layout, inputs=[], weights=weights)
        self.is_warm = False
        if start and _way(start.layout) == _way(layout):
            layout = replace(layout, scales=layout.scales | start.layout.scales)
            bot, self.is_warm = replace(start, layout=layout), True
        pace = (_WARM_ROUND, _WARM_STEP) if self.is_warm else (1, 1.0)
        self._state, self._first = _State(Curve(sides == 1, [(bot, 0.0)]), *pace), bot
        self._trainer, self._totals = Trainer(bot, self._seed), Totals()
        with ThreadPoolExecutor(1) as thread:
            compiling = thread.submit(self._trainer.train, [], 0, 0.0, 0.0)
            run.prepare(self._next_round(1).prepare)
            compiling.result()

    @property
    def earlier_selves(self) -> list[BotFile]:
        """A few, the earliest first."""
        return [bot for bot, _ in self._state.curve.selves if bot.inputs]

    def learn(self, budget: Budget, show: Callable[[str, int, float], None]) -> Learned:
        """Practise until the budget is spent. `show` takes a text, the games and the share done."""
        self._resume()
        state, saved = self._state, time.monotonic()
        began = saved - state.seconds

        def report() -> None:
            text = f"Learning {in_brief(state.curve.points)}".strip()
            show(text, state.games, 1 - max(self._left(budget), 0))

        parts = state.last_round and self._play(state.last_round, None, report)
        with ThreadPoolExecutor(1) as thread:
            while (left := self._left(budget)) > 0:
                if self._run.id and state.last_round and time.monotonic() - saved > _SAVE_SECONDS:
                    self._save()
                    saved = time.monotonic()
                practice = self._next_round(budget.games or UNLIMITED)
                training = thread.submit(self._train, parts or [], left)
                parts = self._play(
                    practice, budget.seconds and budget.seconds - state.seconds, report
                )
                training.result()
                self._count(practice, parts, budget)
                state.seconds = time.monotonic() - began
        if not state.decisions:
            raise InputError(
                "No game with a choice in it was finished, so nothing was learned. If games are "
                "slow, give more --minutes."
            )
        self._train(parts or [], 0.0)
        if self._run.id:
            self._run.store.keep(self._run.id, _CHECKPOINT, None)
        return self.so_far()

    def so_far(self) -> Learned:
        """The best bot up to now, as after Ctrl-C. Call it only once."""
        state, curve = self._state, self._state.curve
        latest = self._trainer.bot(self._first.games + state.games)
        bot, improving = curve.best_of(latest), curve.is_improving and not state.cooling
        curve.mark(latest, state.games)
        sides, totals = self._survey.sides, self._totals.stored()
        found = curve.points, improving, sides, bool(self._survey.opening), totals
        return Learned(bot, state.games, state.seconds, *found)

    def _left(self, budget: Budget) -> float:
        """The share of the practice that is still to come."""
        state = self._state
        left = 1 - max(
            state.games / (budget.games or math.inf), state.seconds / (budget.seconds or math.inf)
        )
        if state.cooling:
            games, then = state.cooling
            return min(left, then * (1 - (state.games - games) / (_COOLING * games)))
        return left

    def _next_round(self, most_games: int) -> Practice:
        state = self._state
        decisions = min(_ROUND_DECISIONS * math.sqrt(state.round), _MOST_DECISIONS)
        stop = min(state.games + max(round(decisions / state.length), _FEWEST_GAMES), most_games)
        bot, weight = self._trainer.bot(self._first.games + state.games), self._progress_weight()
        rival, opening = state.curve.rival, self._survey.opening
        games = weight > 0, opening, state.games, stop
        return Practice(self._spec, self._seed, bot, rival, *games, odds=self._odds)

    def _progress_weight(self) -> float:
        """A lone side that never wins needs a slope to climb: `progress`, or else what is new."""
        state = self._state
        if not state.curve.is_alone or self._survey.has_progress:
            return state.curve.is_alone * max(1 - state.score, 0.01)
        spread = math.sqrt(max(state.square - state.score**2, 0))
        return max(0.0, 1 - max(spread, state.score) / _ENOUGH_SPREAD)

    def _play(
        self, practice: Practice, seconds: float | None, report: Callable[[], None]
    ) -> list[Practised]:
        shares = min(self._run.workers, practice.stop - practice.start)
        batches = self._run.play_unstored(replace(practice, shares=shares), shares, report, seconds)
        return [from_data(batch, Practised) for batch in batches]

    def _train(self, parts: list[Practised], left: float) -> None:
        experience: list[Experience] = [each.experience for each in parts if each.experience]
        self._trainer.train(
            experience, self._state.round, self._state.step * left, self._progress_weight()
        )

    def _count(self, practice: Practice, parts: list[Practised], budget: Budget) -> None:
        state, totals = self._state, Totals()
        for part in parts:
            totals.merge(Totals.load(part.totals))
        self._totals.merge(totals)
        games, decisions = totals.counts["games",], totals.counts["decisions",]
        state.games, state.decisions = state.games + games, state.decisions + decisions
        state.round, state.last_round = state.round + 1, practice
        scores, progress = (
            totals.figures.get((name,), Moments()) for name in ("score", "progress")
        )
        state.length += 0.5 * (max(decisions / max(games, 1), 1) - state.length)
        if scores.count:
            state.score += 0.2 * (scores.mean - state.score)
            state.square += 0.2 * (scores.scatter / scores.count + scores.mean**2 - state.square)
        state.curve.add(scores, progress)
        if state.curve.is_due(state.games):
            state.curve.mark(self._trainer.bot(self._first.games + state.games), state.games)
        may_stop = budget.until_flat and state.decisions > _LEAST_DECISIONS * state.step**2
        if may_stop and not (state.cooling or state.curve.is_improving):
            state.cooling = state.games, self._left(budget)
        self._require_sound(state.games >= 2 * _FEWEST_GAMES and self._totals.failed_share > 0.5)

    def _require_sound(self, mostly_fails: bool) -> None:
        if mostly_fails:
            reasons = self._totals.counted("failure") or {("Workers die.",): 1}
            (reason,) = max(reasons, key=reasons.__getitem__)
            raise InputError(f"Most games fail, which `kibitz playtest` can replay: {reason}")

    def _save(self) -> None:
        self._state.trainer, self._state.totals = self._trainer.state(), self._totals.stored()
        # A database never chooses code to run, so the game is not stored with the round.
        last = self._state.last_round and replace(self._state.last_round, spec=GameSpec(""))
        stored = dataclasses.replace(self._state, last_round=last)
        self._run.store.keep(self._run.id, _CHECKPOINT, to_data(stored))

    def _resume(self) -> None:
        if stored := self._run.id and self._run.store.decided(self._run.id, _CHECKPOINT):
            self._state = state = from_data(stored, _State)
            assert state.last_round
            self._first = replace(
                state.last_round.bot, games=state.last_round.bot.games - state.last_round.start
            )
            self._trainer = Trainer(self._first, self._seed, state.trainer)
            self._totals = Totals.load(state.totals)
            state.last_round = replace(state.last_round, spec=self._spec)


def _way(layout: Layout) -> tuple[object, ...]:
    """Bots that differ in these have too few inputs in common for one to start from the other."""
    return layout.sees, layout.previews, layout.apart
