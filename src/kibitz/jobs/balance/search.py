"""Which settings `balance` tries, and which it confirms."""

import math
from dataclasses import dataclass, field
from typing import Any

from kibitz.game.errors import InputError
from kibitz.game.rng import seed_for
from kibitz.jobs.balance.playtests import Outcome, Playtests
from kibitz.jobs.balance.variables import Variable
from kibitz.simulate.options import PROMISING

_ATTEMPTS, _FEWEST_STEPS = 4, 8
_CAUTION, _MORE_CAUTION = 0.4, 0.15
"""The smallest change that works lies on the line, where it cannot be confirmed. So the search
aims this many halves of a trial's interval inside, and more after each failure."""

Setting = tuple[int, ...]
"""For each variable, the index of its value."""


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
    """Plays about `budget` trials, and then confirms the best."""

    variables: list[Variable]
    playtests: Playtests
    budget: int
    caution: float = _CAUTION
    tried: dict[Setting, Outcome] = field(default_factory=dict)
    confirmed: dict[Setting, bool] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.now = tuple(variable.now for variable in self.variables)

    def run(self, seed: int, confidence: float) -> tuple[Setting, Outcome, bool]:
        """The best setting, what it showed, and whether it was confirmed."""
        needs_change, playtests, longer = bool(self._miss(self.now)), self.playtests, {}
        if not self.tried[self.now].playable:
            raise InputError("No game can be finished as it is. `kibitz playtest` can tell why.")
        # A goal can fail on only one side, and each attempt is a chance to pass on a fluke.
        strict = 1 - (1 - confidence) * 2 / _ATTEMPTS
        for attempt in range(_ATTEMPTS):
            if attempt == (0 if needs_change else 1):
                self._explore(seed)
            if (setting := self._candidate()) is None:
                break
            playtests.progress = 0.7 + 0.3 * attempt / _ATTEMPTS
            outcome = longer[setting] = playtests.play(self.changes(setting), "Confirming", strict)
            met = outcome.playable and all(each.verdict == "met" for each in outcome.goals)
            # A change must also be well inside, or the next playtest could flag it by chance.
            self.confirmed[setting] = met and (
                setting == self.now or not playtests.miss(outcome, 0)
            )
            if self.confirmed[setting]:
                return setting, outcome, True
            self.caution += _MORE_CAUTION
        known = self.tried | longer
        nearest = min(
            known, key=lambda each: (playtests.miss(known[each], 0), self._distance(each))
        )
        return nearest, known[nearest], False

    def history(self) -> list[Trial]:
        """Each setting, in the order played."""
        return [
            Trial(
                self.changes(each), self._distance(each), self._miss(each), self.confirmed.get(each)
            )
            for each in self.tried
        ]

    def changes(self, setting: Setting) -> dict[str, Any]:
        """The rule numbers that a setting changes."""
        chosen = zip(self.variables, setting, strict=True)
        return {variable.name: variable.values[at] for variable, at in chosen if at != variable.now}

    def _distance(self, setting: Setting) -> float:
        return sum(map(Variable.distance, self.variables, setting))

    def _miss(self, setting: Setting) -> float:
        """How far a setting seems from the goals. It is played if it has not been."""
        if setting not in self.tried:
            playtests, count = self.playtests, len(self.tried)
            playtests.progress = max(playtests.progress, min(0.7, 0.6 * count / self.budget))
            changes = self.changes(setting)
            words = [f"{name.rpartition('.')[2]} {value}" for name, value in changes.items()]
            doing = f"Trial {count + 1} ({', '.join(words) or 'no change'})"
            self.tried[setting] = playtests.play(changes, doing)
            self._announce_if_best(setting)
        return self.playtests.miss(self.tried[setting], self.caution)

    def _announce_if_best(self, setting: Setting) -> None:
        """So that a user who stops a long search has something to try."""
        good = [each for each in self.tried if not self._miss(each)]
        if setting != self.now and setting == min(good, key=self._distance, default=None):
            edits = (f"{name}={value}" for name, value in self.changes(setting).items())
            self.playtests.show(PROMISING + " and ".join(edits))

    def _explore(self, seed: int) -> None:
        """Single changes first, since one is the likeliest answer, and then Optuna."""
        singles = [
            (at, _with(self.now, at, variable.now + move))
            for part in (0.5, 1)
            for at, variable in enumerate(self.variables)
            for end in (0, len(variable.values) - 1)
            if (move := round((end - variable.now) * part))
        ][: max(self.budget // 3, 2)]
        bests: dict[int, Setting] = {}
        for at, setting in sorted(singles, key=lambda single: self._miss(single[1])):
            bests.setdefault(at, setting)
        for at, setting in [*bests.items()][:2]:
            if all(map(self._miss, self.tried)):
                self._close_in(setting, [at], len(self.tried) + _FEWEST_STEPS)
        self._sample_widely(seed)
        best = min(self.tried, key=lambda each: self._miss(each) * (1 + self._distance(each)))
        order = sorted(range(len(best)), key=lambda at: best[at] == self.now[at])
        self._close_in(best, order, len(self.tried) + max(_FEWEST_STEPS, self.budget // 2))

    def _sample_widely(self, seed: int) -> None:
        """Once a setting seems to work, only smaller changes are played."""
        import optuna

        optuna.logging.set_verbosity(optuna.logging.ERROR)
        sampler = optuna.samplers.TPESampler(seed=seed_for(seed, "balance") >> 32)
        study = optuna.create_study(sampler=sampler)
        for setting in self.tried:
            study.enqueue_trial({str(at): index for at, index in enumerate(setting)})
        for _ in range(len(self.tried) + 3 * self.budget):
            if len(self.tried) >= self.budget:
                return
            trial = study.ask()
            setting = tuple(
                trial.suggest_int(str(at), 0, len(variable.values) - 1)
                if variable.ordered
                else int(trial.suggest_categorical(str(at), range(len(variable.values))))
                for at, variable in enumerate(self.variables)
            )
            good = [self._distance(each) for each in self.tried if not self._miss(each)]
            if setting in self.tried or self._distance(setting) < min(good, default=math.inf):
                miss = self._miss(setting)
                study.tell(trial, self._distance(setting) + (1 + 30 * miss if miss else 0))
            else:
                study.tell(trial, self._distance(setting) + 1)

    def _close_in(self, best: Setting, variables: list[int], stop: int) -> None:
        """Sampling seldom hits a narrow goal, so walk to it in shrinking steps."""
        part = 8
        while self._miss(best) and len(self.tried) < stop:
            strides = {at: max(len(self.variables[at].values) // part, 1) for at in variables}
            nearby = (
                _with(best, at, index)
                for at, stride in strides.items()
                for index in self.variables[at].neighbours(best[at], stride)
            )
            better = next((each for each in nearby if self._miss(each) < self._miss(best)), None)
            if better is None and max(strides.values()) == 1:
                return
            best, part = (best, 2 * part) if better is None else (better, part)

    def _candidate(self) -> Setting | None:
        """The smallest change that seems to work, or else the nearest that may."""
        fresh = [each for each in self.tried if each not in self.confirmed]
        if good := [each for each in fresh if not self._miss(each)]:
            nearest = sorted(good, key=self._distance)[:2]
            return min(map(self._trimmed, nearest), key=self._distance)
        missed = {each for each in fresh for g in self.tried[each].goals if g.verdict == "missed"}
        hopeful = [each for each in fresh if self.tried[each].playable and each not in missed]
        return min(hopeful, key=lambda each: (self._miss(each), self._distance(each)), default=None)

    def _trimmed(self, setting: Setting) -> Setting:
        """Undo what can be undone, and shorten the rest by bisection, while the goals seem met."""
        distances = [*map(Variable.distance, self.variables, setting)]
        for at in sorted(range(len(setting)), key=lambda at: -distances[at]):
            without = _with(setting, at, self.now[at])
            setting = setting if without in self.confirmed or self._miss(without) else without
        for at, variable in enumerate(self.variables):
            bad = variable.now
            while variable.ordered and abs(setting[at] - bad) > 1:
                trying = (bad + setting[at]) // 2
                nearer = _with(setting, at, trying)
                if nearer in self.confirmed or self._miss(nearer):
                    bad = trying
                else:
                    setting = nearer
        return setting


def _with(setting: Setting, at: int, index: int) -> Setting:
    return (*setting[:at], index, *setting[at + 1 :])
