"""Which settings `balance` tries, and which it confirms."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from kibitz.game.errors import InputError
from kibitz.game.rng import seed_for
from kibitz.jobs.balance.trials import UNPLAYABLE, Outcome, Playtests
from kibitz.jobs.balance.variables import Variable

_ATTEMPTS, _FEWEST_STEPS = 4, 8
_CAUTION, _MORE_CAUTION = 0.4, 0.15
"""The smallest change that works lies on the line, where it cannot be confirmed. So the search
aims this many reaches of a trial's interval inside, and more after each failure."""

Setting = tuple[int, ...]


@dataclass(frozen=True)
class Trial:
    """One setting that was played."""

    settings: dict[str, Any]
    distance: float
    """The size of the change."""
    miss: float
    """How far it seemed from the goals, or 0."""
    confirmed: bool | None


@dataclass
class Search:
    """A setting has an index for each dial."""

    variables: list[Variable]
    trials: Playtests
    budget: int
    caution: float = _CAUTION
    sampled: dict[Setting, Outcome] = field(default_factory=dict)
    checked: dict[Setting, tuple[Outcome, bool]] = field(default_factory=dict)

    @property
    def now(self) -> Setting:
        """The game as it is."""
        return tuple(variable.now for variable in self.variables)

    def run(self, seed: int, confidence: float) -> tuple[Setting, Outcome, bool]:
        """The best setting, what it showed, and whether it was confirmed."""
        if self._miss(self.now) == UNPLAYABLE:
            raise InputError("No game can be finished as it is. `kibitz playtest` can tell why.")
        # A goal can fail on only one side, and each attempt is a chance to pass on a fluke.
        strict, explored = 1 - (1 - confidence) * 2 / _ATTEMPTS, False
        while len(self.checked) < _ATTEMPTS:
            if not explored and (self.checked or self._miss(self.now)):
                self._explore(seed)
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
        """Each setting, in the order played."""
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
        """What the result should mention."""
        count = sum(not outcome.playable for outcome in self.sampled.values())
        return [
            f"{count} settings were refused by the game, made games fail, or shut out a card."
        ] * bool(count)

    def _settings(self, setting: Setting) -> dict[str, Any]:
        chosen = zip(self.variables, setting, strict=True)
        return {variable.name: variable.values[at] for variable, at in chosen if at != variable.now}

    def _distance(self, setting: Setting) -> float:
        return sum(
            variable.distance(at) for variable, at in zip(self.variables, setting, strict=True)
        )

    def _miss(self, setting: Setting) -> float:
        if setting not in self.sampled:
            self.trials.share = max(
                self.trials.share, min(0.7, 0.6 * len(self.sampled) / self.budget)
            )
            doing = f"Trial {len(self.sampled) + 1}"
            self.sampled[setting] = self.trials.sample(self._settings(setting), doing)
        return self.trials.miss(self.sampled[setting], self.caution)

    def _explore(self, seed: int) -> None:
        """Single changes first, since one is the likeliest answer, and then Optuna."""
        singles = [*self._single_changes()][: max(self.budget // 3, 2)]
        bests: dict[int, Setting] = {}
        for at, setting in sorted(singles, key=lambda single: self._miss(single[1])):
            bests.setdefault(at, setting)
        for at, setting in [*bests.items()][:2]:
            if all(map(self._miss, self.sampled)):
                self._close_in(setting, [at], len(self.sampled) + _FEWEST_STEPS)
        self._sample_widely(seed)
        best = min(self.sampled, key=lambda each: self._miss(each) * (1 + self._distance(each)))
        order = sorted(range(len(best)), key=lambda at: best[at] == self.variables[at].now)
        self._close_in(best, order, len(self.sampled) + max(_FEWEST_STEPS, self.budget // 2))

    def _single_changes(self) -> Iterator[tuple[int, Setting]]:
        for halves in (1, 2):
            for at, variable in enumerate(self.variables):
                for end in (0, len(variable.values) - 1):
                    if (
                        index := variable.now + round((end - variable.now) * halves / 2)
                    ) != variable.now:
                        yield at, _with(self.now, at, index)

    def _sample_widely(self, seed: int) -> None:
        """Once a setting seems to work, only smaller changes are played."""
        import optuna

        optuna.logging.set_verbosity(optuna.logging.ERROR)
        sampler = optuna.samplers.TPESampler(seed=seed_for(seed, "balance") >> 32)
        study = optuna.create_study(sampler=sampler)
        for setting in self.sampled:
            study.enqueue_trial({str(at): index for at, index in enumerate(setting)})
        for _ in range(len(self.sampled) + 3 * self.budget):
            if len(self.sampled) >= self.budget:
                return
            trial = study.ask()
            setting = tuple(
                trial.suggest_int(str(at), 0, len(variable.values) - 1)
                if variable.ordered
                else int(trial.suggest_categorical(str(at), range(len(variable.values))))
                for at, variable in enumerate(self.variables)
            )
            good = [self._distance(each) for each in self.sampled if not self._miss(each)]
            if setting in self.sampled or self._distance(setting) < min(good, default=math.inf):
                miss = self._miss(setting)
                study.tell(trial, self._distance(setting) + (1 + 30 * miss if miss else 0))
            else:
                study.tell(trial, self._distance(setting) + 1)

    def _close_in(self, best: Setting, variables: list[int], stop: int) -> None:
        """Sampling seldom hits a narrow goal, so walk to it in shrinking steps."""
        part = 8
        while self._miss(best) and len(self.sampled) < stop:
            strides = {at: max(len(self.variables[at].values) // part, 1) for at in variables}
            nearby = (
                _with(best, at, index)
                for at, stride in strides.items()
                for index in sorted(
                    (best[at] + stride, best[at] - stride), key=self.variables[at].steps_from_now
                )
                if 0 <= index < len(self.variables[at].values)
            )
            better = next((each for each in nearby if self._miss(each) < self._miss(best)), None)
            if better is None and max(strides.values()) == 1:
                return
            best, part = (best, 2 * part) if better is None else (better, part)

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
        for at in sorted(
            range(len(setting)), key=lambda at: -self.variables[at].distance(setting[at])
        ):
            without = _with(setting, at, self.variables[at].now)
            setting = setting if without in self.checked or self._miss(without) else without
        for at, variable in enumerate(self.variables):
            bad = variable.now
            while variable.ordered and abs(setting[at] - bad) > 1:
                trying = (bad + setting[at]) // 2
                nearer = _with(setting, at, trying)
                if nearer in self.checked or self._miss(nearer):
                    bad = trying
                else:
                    setting = nearer
        return setting


def _with(setting: Setting, at: int, index: int) -> Setting:
    return (*setting[:at], index, *setting[at + 1 :])
