"""`kibitz.balance`: the smallest change of rule numbers that meets a game's goals."""

import dataclasses
import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from kibitz.arena.hosting import Ticket
from kibitz.arena.stored import Venue, opened
from kibitz.bots.bot import Bot
from kibitz.loading.games import GameSource
from kibitz.loading.parcels import pack
from kibitz.playtesting.goals import CLEAN, GoalResult, parse_goals
from kibitz.playtesting.plan import DEFAULTS
from kibitz.playtesting.playtest import begin
from kibitz.playtesting.request import Request
from kibitz.rules.errors import InputError, require_confidence, require_positive
from kibitz.rules.rng import seed_for
from kibitz.runs.batches import OnProgress
from kibitz.tuning.balance_trials import UNPLAYABLE, Outcome, Trials
from kibitz.tuning.dials import Dial, Ranges, dials_of

GAMES, TRIALS = 4000, 24

_ATTEMPTS, _FEWEST_STEPS = 4, 8
_CAUTION, _MORE_CAUTION = 0.4, 0.15
"""The smallest change that works lies on the line, where it cannot be confirmed. So the search
aims this many reaches of a trial's interval inside, and more after each failure."""

Setting = tuple[int, ...]


@dataclass(frozen=True)
class Edit:
    """One rule number to change."""

    name: str
    before: Any
    after: Any


@dataclass(frozen=True)
class Trial:
    """One setting that was played."""

    settings: dict[str, Any]
    distance: float
    """The size of the change."""
    miss: float
    """How far it seemed from the goals, or 0."""
    confirmed: bool | None


@dataclass(frozen=True)
class Balance:
    """The change that meets the goals or, if none is `met`, the one that came nearest."""

    game: str
    settings: dict[str, Any]
    run: int
    bot: str
    met: bool
    changes: list[Edit]
    goals: list[GoalResult]
    """With those changes. If they are `met`, this is on fresh seeds."""
    trials: list[Trial]
    games: int
    notes: list[str]

    def to_json(self) -> dict[str, Any]:
        """What `kibitz balance --json` prints."""
        return dataclasses.asdict(self)


def balance(
    game: GameSource,
    vary: Ranges,
    *,
    goals: Iterable[str] = (),
    bots: Iterable[str | Bot | type[Bot]] = (),
    games: int = GAMES,
    trials: int = TRIALS,
    cost: str | None = None,
    seed: int = 0,
    settings: Mapping[str, Any] | None = None,
    deals: str | os.PathLike[str] | None = None,
    confidence: float = 0.95,
    workers: int | None = None,
    db: str | os.PathLike[str] | None = None,
    cluster: str | None = None,
    name: str | None = None,
    resume: bool = False,
    interpreted: bool = False,
    on_progress: OnProgress | None = None,
) -> Balance:
    """Search about `trials` settings, with `games` each. It edits no file. See `docs/balance.md`.

    `vary` gives each rule number's values, as in {"life": "15..30"}. With no `goals`, the goal is
    that no tag, seat or role is out of line.
    """
    require_positive(games=games, trials=trials)
    require_confidence(confidence)
    wanted = parse_goals(goals) or parse_goals(CLEAN)
    ticket, venue = (
        Ticket.of(pack(game), settings, interpreted),
        Venue(workers, db, resume, on_progress, cluster, name),
    )
    with opened("balance", ticket, venue) as run:
        dials = dials_of(vary, run.profile.numbers)
        options: dict[str, Any] = {
            "games": games,
            "cost": cost,
            "trials": trials,
            "confidence": confidence,
        }
        options |= {
            "goals": [goal.text for goal in wanted],
            "vary": {d.name: d.values for d in dials},
        }
        request = Request.of(ticket, options, seed, {"bots": bots}, deals)
        request = request.completed(DEFAULTS | request.given)
        base, _ = begin(run, request)
        search = _Search(dials, Trials(base, request, wanted, [d.name for d in dials]), trials)
        best, outcome, met = search.run(seed, confidence)
        result = Balance(
            run.profile.name,
            run.profile.changed,
            run.id,
            " and ".join(dict.fromkeys(base.first.names)),
            met,
            [
                Edit(d.name, d.values[d.now], d.values[at])
                for d, at in zip(dials, best, strict=True)
                if at != d.now
            ],
            outcome.goals,
            search.history(),
            search.trials.games,
            run.notes + search.notes(),
        )
        run.status = "done"
        run.finish(result.to_json())
    return result


@dataclass
class _Search:
    dials: list[Dial]
    trials: Trials
    budget: int
    caution: float = _CAUTION
    sampled: dict[Setting, Outcome] = field(default_factory=dict)
    checked: dict[Setting, tuple[Outcome, bool]] = field(default_factory=dict)

    @property
    def now(self) -> Setting:
        return tuple(dial.now for dial in self.dials)

    def run(self, seed: int, confidence: float) -> tuple[Setting, Outcome, bool]:
        """The best setting, what it showed, and whether it was confirmed."""
        if self._miss(self.now) == UNPLAYABLE:
            raise InputError("No game can be finished as it is. `kibitz playtest` can tell why.")
        # A goal can fail on only one side, and each attempt is a chance to pass on a fluke.
        strict, explored = 1 - (1 - confidence) * 2 / _ATTEMPTS, False
        while len(self.checked) < _ATTEMPTS:
            if not explored and (self.checked or self._miss(self.now)):
                self._explore(seed)
                self._close_in()
                explored = True
            if (setting := self._candidate()) is None:
                break
            self.trials.share = 0.7 + 0.3 * len(self.checked) / _ATTEMPTS
            outcome = self.trials.confirm(
                self._settings(setting), "Confirming on fresh seeds", strict
            )
            met = outcome.playable and all(each.verdict == "met" for each in outcome.goals)
            # A change must also be well inside, or the next playtest could flag it by chance.
            met = met and (setting == self.now or not self.trials.miss(outcome, 0))
            self.checked[setting] = outcome, met
            if met:
                return setting, outcome, True
            self.caution += _MORE_CAUTION
        known = self.sampled | {setting: own[0] for setting, own in self.checked.items()}
        nearest = min(
            known, key=lambda each: (self.trials.miss(known[each], 0), self._distance(each))
        )
        return nearest, known[nearest], False

    def history(self) -> list[Trial]:
        return [
            Trial(
                self._settings(each),
                self._distance(each),
                self._miss(each),
                self.checked.get(each, (0, None))[1],
            )
            for each in self.sampled
        ]

    def notes(self) -> list[str]:
        count = sum(not outcome.playable for outcome in self.sampled.values())
        return [f"{count} settings were refused by the game, or made games fail."] * bool(count)

    def _settings(self, setting: Setting) -> dict[str, Any]:
        chosen = zip(self.dials, setting, strict=True)
        return {dial.name: dial.values[at] for dial, at in chosen if at != dial.now}

    def _distance(self, setting: Setting) -> float:
        return sum(dial.distance(at) for dial, at in zip(self.dials, setting, strict=True))

    def _miss(self, setting: Setting) -> float:
        if setting not in self.sampled:
            self.trials.share = max(
                self.trials.share, min(0.7, 0.6 * len(self.sampled) / self.budget)
            )
            doing = f"Trial {len(self.sampled) + 1}"
            self.sampled[setting] = self.trials.sample(self._settings(setting), doing)
        return self.trials.miss(self.sampled[setting], self.caution)

    def _explore(self, seed: int) -> None:
        """Each number's ends first, since one change is the likeliest answer, and then Optuna."""
        import optuna

        optuna.logging.set_verbosity(optuna.logging.ERROR)
        sampler = optuna.samplers.TPESampler(
            seed=seed_for(seed, "balance") >> 32, n_startup_trials=6
        )
        study = optuna.create_study(sampler=sampler)
        for setting in [self.now, *self._single_changes()][: self.budget // 2 + 1]:
            study.enqueue_trial({str(at): index for at, index in enumerate(setting)})
        for _ in range(4 * self.budget):
            if len(self.sampled) >= 0.75 * self.budget:
                return
            trial = study.ask()
            setting = tuple(
                trial.suggest_int(str(at), 0, len(dial.values) - 1)
                if dial.ordered
                else int(trial.suggest_categorical(str(at), range(len(dial.values))))
                for at, dial in enumerate(self.dials)
            )
            miss = self._miss(setting)
            study.tell(trial, self._distance(setting) + (1 + 30 * miss if miss else 0))

    def _close_in(self) -> None:
        """Sampling seldom hits a narrow goal, so walk to it in shrinking steps."""
        best = min(self.sampled, key=lambda each: self._miss(each) * (1 + self._distance(each)))
        stop, part = len(self.sampled) + max(_FEWEST_STEPS, self.budget // 2), 8
        while self._miss(best) and len(self.sampled) < stop:
            strides = [max(len(dial.values) // part, 1) for dial in self.dials]
            nearby = (
                _with(best, at, index)
                for at in sorted(range(len(best)), key=lambda at: best[at] == self.dials[at].now)
                for index in (best[at] + strides[at], best[at] - strides[at])
                if 0 <= index < len(self.dials[at].values)
            )
            if better := next(
                (each for each in nearby if self._miss(each) < self._miss(best)), None
            ):
                best = better
            elif max(strides) == 1:
                return
            else:
                part *= 2

    def _single_changes(self) -> Iterator[Setting]:
        for halves in (1, 2):
            for at, dial in enumerate(self.dials):
                for end in (0, len(dial.values) - 1):
                    if (index := dial.now + round((end - dial.now) * halves / 2)) != dial.now:
                        yield _with(self.now, at, index)

    def _candidate(self) -> Setting | None:
        """The smallest change that seems to work, or else the nearest that may."""
        fresh = [each for each in self.sampled if each not in self.checked]
        if good := [each for each in fresh if not self._miss(each)]:
            nearest = sorted(good, key=self._distance)[:2]
            return min(map(self._trimmed, nearest), key=self._distance)
        hopeful = [
            each
            for each in fresh
            if self.sampled[each].playable
            and not any(goal.verdict == "missed" for goal in self.sampled[each].goals)
        ]
        return min(hopeful, key=lambda each: (self._miss(each), self._distance(each)), default=None)

    def _trimmed(self, setting: Setting) -> Setting:
        """Undo what can be undone, and shorten the rest by bisection, while the goals seem met."""
        for at in sorted(range(len(setting)), key=lambda at: -self.dials[at].distance(setting[at])):
            without = _with(setting, at, self.dials[at].now)
            setting = setting if without in self.checked or self._miss(without) else without
        for at, dial in enumerate(self.dials):
            bad = dial.now
            while dial.ordered and abs(setting[at] - bad) > 1:
                trying = (bad + setting[at]) // 2
                nearer = _with(setting, at, trying)
                if nearer in self.checked or self._miss(nearer):
                    bad = trying
                else:
                    setting = nearer
        return setting


def _with(setting: Setting, at: int, index: int) -> Setting:
    return (*setting[:at], index, *setting[at + 1 :])
