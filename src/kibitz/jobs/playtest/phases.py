"""What a playtest plays, in what order, and with which part of its budget."""

import dataclasses
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from kibitz.bots.secrets import WAYS_OUT
from kibitz.jobs.playtest import habits
from kibitz.jobs.playtest.character import Observations, lead_over, rung_of
from kibitz.jobs.playtest.plan import UNLIMITED, Stage
from kibitz.jobs.playtest.runner import Runner
from kibitz.jobs.playtest.survey import Secrets, Survey, find_secrets
from kibitz.jobs.playtest.tags.costs import entries_of
from kibitz.jobs.playtest.tags.study import FEWEST_GAMES, Study, judged_tags
from kibitz.jobs.playtest.tags.wording import FLAGGED, shortfall
from kibitz.runs.sources import Source, pack
from kibitz.simulate.spec import GameInfo, GameSpec
from kibitz.simulate.totals import Totals
from kibitz.stats import share_estimate

# The stage numbers, or the first of several.
_EXPLORE, _SEARCH, _COURSE, _LADDER, _HABITS, STUDY, _SKILLED_STUDY = 1, 2, 3, 10, 20, 30, 40
STAGES = 50

# Each part gets its share of the time that is left, so what one does not use goes to the rest.
_GIVEN = {"games": 40, "course": 3}
_MIX = {"games": 13, "explore": 8, "course": 3, "search": 12, "ladder": 7, "habits": 4}
_STUDIES = {"study": 42, "skilled study": 11}

EXPERIMENTS_A_GAME = 2
"""With --games, the experiments may play this many games for each root game."""

_FEWEST_COURSE, _COURSE_COUNTED, _COURSE_TIMED = 30, 150, 4000
"""These games are interpreted, so beside a count of compiled ones they must be few."""

_MOST_RUNG = 600
_SIMS = (1000, 500, 200, 100, 50, 20, 10)
_WANTED_GAMES, _FEWEST_GAMES, _WANTED_EXPERIMENTS = 300, 8, 6000
_LOPSIDED, _MOSTLY_BROKEN = 0.05, 0.2
_WORTH_USING = 0.04


def is_lopsided(totals: Totals) -> bool:
    """Whether nearly all games end alike for every seat, so that no ban could show."""
    seats = totals.family("score").values()
    return all(
        each.scatter / each.count < 1e-4 or not _LOPSIDED < each.mean < 1 - _LOPSIDED
        for each in seats
    )


def _is_costly(totals: Totals) -> bool:
    """Whether some games hang, or kill their process."""
    faults = [examples[0][1] for examples in totals.examples.values()]
    return any(fault["kind"] == "hang" or fault["fatal"] for fault in faults)


@dataclass
class Programme:
    """One playtest. Whatever stops it, its fields hold what has been played."""

    runner: Runner
    first: Stage
    """The bots or testers that were asked for, with the whole budget."""
    profile: GameInfo
    facts: Survey
    options: dict[str, Any]
    tags: list[str] = field(default_factory=list)
    """Those that experiments can judge."""
    studies: list[Study] = field(default_factory=list)
    seen: Observations = field(default_factory=Observations)
    notes: list[str] = field(default_factory=list)
    secrets: Secrets | None = None
    study_share: float = 0.0
    """The part of the time that the first study had, or would have had."""
    _shares: dict[str, float] = field(default_factory=dict)

    @property
    def sides(self) -> list[int]:
        """Each seat's side."""
        return self.facts.sides(self.profile.players)

    @property
    def weighs_tags(self) -> bool:
        """Whether it means to make experiments."""
        return bool(self.options["balance"]) and self.facts.tagged

    def play(self) -> None:
        """Play it all."""
        options, first = self.options, self.first
        mixed = not (options["bots"] or options["testers"] or options["games"])
        self._shares = dict(_MIX if mixed else _GIVEN)
        if self.weighs_tags:
            self._shares |= _STUDIES if mixed else {"study": 57}
        for part in () if options["balance"] else ("course", "ladder", "habits"):
            self._shares.pop(part, None)
        if not self.facts.branches:
            self._shares.pop("explore", None)
        ordinary = self.runner.play(dataclasses.replace(first, seconds=self._seconds("games")))
        self.runner.clock.has_errors = bool(ordinary.examples)
        if not _is_costly(ordinary):
            ticket = GameSpec(**self.runner.brief_of(first).ticket)
            self.secrets = find_secrets(self.runner.run.worker, ticket, options["hang_seconds"])
        if mixed and not self._can_search(ordinary):
            for part in ("search", "ladder", "habits", "skilled study"):
                self._shares.pop(part, None)
        if "explore" in self._shares:
            tester = Stage(_EXPLORE, ["least-tried"], ["least-tried"], True, judged=False)
            self.runner.play(dataclasses.replace(tester, seconds=self._seconds("explore")))
        sound = self.runner.decide("sound", partial(self._is_sound, ordinary))
        if sound and options["balance"]:
            self.tags = self.runner.decide("tags", partial(judged_tags, ordinary))
            self._follow(ordinary)
            self._study_first(ordinary, mixed)
        else:
            self._shares = {"search": 1} if "search" in self._shares else {}
            if self.weighs_tags and ordinary.counts["games",]:
                self.notes.append(
                    "Tags were not weighed, since games fail or hang. Fix that first."
                )
        sims = self._search(ordinary) if "search" in self._shares else 0
        if sims and sound and options["balance"]:
            self._study_skill(ordinary, sims)
        self._use_the_rest()

    def study(self, stage: Stage, ordinary: Totals, leads: Any = ()) -> Study:
        """Add a study of the tags."""
        entries = entries_of(
            self.tags, self.facts.tables, self.profile.numbers, self.options["cost"]
        )
        self.studies.append(Study(stage, self.tags, entries, ordinary, max(self.sides) + 1, leads))
        return self.studies[-1]

    def can_weigh(self, ordinary: Totals) -> bool:
        """Whether experiments with the bots of these games could tell anything."""
        return (
            self._is_sound(ordinary) and bool(judged_tags(ordinary)) and not is_lopsided(ordinary)
        )

    def _seconds(self, part: str) -> float | None:
        share = self._shares.pop(part)
        if self.first.seconds is None:
            return None
        left = max(self.runner.clock.left, 0.01)
        portion = share / (share + sum(self._shares.values()))
        seconds: float = self.runner.decide(f"seconds of {part}", lambda: left * portion)
        return seconds

    def _use_the_rest(self) -> None:
        """Time that other parts could not use goes to tags that are unsure, or to more games."""
        runner, budget = self.runner, self.first.seconds
        if not budget:
            return

        def spare() -> float:
            return runner.clock.left * (runner.clock.left > _WORTH_USING * budget)

        unsure = self.studies and shortfall(self.studies[0].effects(0.95))[0]
        if seconds := runner.decide("rest for tags", spare if unsure else float):
            self.studies[0].play_on(runner, seconds)
        if seconds := runner.decide("rest for games", spare):
            runner.extend_first(seconds)

    def _speed(self, stage: Stage, totals: Totals) -> float:
        """Games a second."""
        speed = totals.counts["games",] / max(self.runner.spent[stage.number], 1e-3)
        return float(self.runner.decide(f"speed of {stage.number}", lambda: speed))

    def _is_sound(self, ordinary: Totals) -> bool:
        finished = ("length",) in ordinary.figures
        return finished and ordinary.failed_share < _MOSTLY_BROKEN and not _is_costly(ordinary)

    def _whole_games(self, number: int, games: int, seconds: float | None) -> Stage:
        """A stage of the bots that were asked for. Testers give way to random play."""
        stage = Stage(0, ["random"], ["random"]) if self.first.explores else self.first
        return dataclasses.replace(stage, number=number, games=games, seconds=seconds)

    def _follow(self, ordinary: Totals) -> None:
        games = min(
            self.first.games // 20, _COURSE_TIMED if self.first.seconds else _COURSE_COUNTED
        )
        stage = self._whole_games(_COURSE, games, self._seconds("course"))
        if games >= _FEWEST_COURSE:
            self.seen.bot = stage.who
            self.seen.course = self.runner.experiment(stage, "kibitz.jobs.playtest.traces")
            batches = self.runner.run.batches_of(self.runner.first_stage + _COURSE)
            self.seen.traces = [trace for *_, data in batches for trace in data.get("traces", ())]

    def _study_first(self, ordinary: Totals, mixed: bool) -> None:
        if not self.tags:
            self._shares = {
                name: each for name, each in self._shares.items() if name not in _STUDIES
            }
        elif self.runner.decide("lopsided", partial(is_lopsided, ordinary)):
            share = self._shares.pop("study")
            if "skilled study" in self._shares:
                self._shares["skilled study"] += share
        else:
            seconds, most = self._seconds("study"), EXPERIMENTS_A_GAME * self.first.games
            self.study_share = seconds / self.first.seconds if seconds and self.first.seconds else 0
            # These games are not checked or observed, so they are the quicker.
            games = min(most, 2 * self._speed(self.first, ordinary) * seconds) if seconds else most
            if games >= FEWEST_GAMES or (self.first.explores and seconds):
                stage = self._whole_games(STUDY, min(most, UNLIMITED), seconds)
                self.study(stage, ordinary).play(self.runner, max(games, FEWEST_GAMES))

    def _can_search(self, ordinary: Totals) -> bool:
        """Whether MCTS can play fairly, and in the time. If not, a note says why."""

        def is_broken() -> bool:
            return ordinary.failed_share > 0.5 or ("length",) not in ordinary.figures

        def is_too_slow() -> bool:
            portion = self._shares["search"] / sum(self._shares.values())
            return not self._size_search(ordinary, self.runner.clock.left * portion)

        if self.secrets:
            reason = f"they could see the game's secrets: {self.secrets.sign}. {WAYS_OUT}"
        elif self.runner.decide("broken", is_broken):
            reason = "most random games fail or do not end."
        elif _is_costly(ordinary):
            reason = "games hang or kill their process."
        elif self.runner.decide("too slow", is_too_slow):
            reason = "games are too slow for them in this time. Give the run more --minutes."
        else:
            return True
        self.notes.append(f"Searching bots did not play, since {reason}")
        return False

    def _search(self, ordinary: Totals) -> int:
        """Play the stage of MCTS, with as many simulations as leave time for enough games."""
        seconds = self._seconds("search") or 0
        sims = self.runner.decide("sims", lambda: self._size_search(ordinary, seconds) or _SIMS[-1])
        self.runner.play(Stage(_SEARCH, *_mcts(sims), seconds=seconds))
        return int(sims)

    def _size_search(self, ordinary: Totals, seconds: float) -> int:
        length = max(ordinary.figures["length",].mean, 1)
        affordable = seconds * self._speed(self.first, ordinary) / (length / 2 + 10)
        fewest = _SIMS[-1] if affordable >= _SIMS[-1] * _FEWEST_GAMES else 0
        return next((sims for sims in _SIMS if affordable >= sims * _WANTED_GAMES), fewest)

    def _study_skill(self, ordinary: Totals, sims: int) -> None:
        """The ladder, the simple strategies, and the tags again with a bot that has some skill."""
        speed = self._speed(*self.runner.stages[-1])
        budgets = [each for each in (sims // 16, sims // 4) if each >= _SIMS[-1]]
        budgets = [*budgets, sims] if budgets else [sims, 4 * sims]
        bots = [f"mcts:sims={each}" for each in budgets]
        rungs = [*zip(bots, ["random", *bots], strict=False)]
        # On plain rules greedy is far quicker than MCTS, and will do if it proves to have skill.
        quick = bool(self.tags) and self.facts.has_features and not self.profile.flat
        rungs += [("greedy", "random")] * quick
        seconds = (self._seconds("ladder") or 0) / len(rungs)
        for number, (bot, rival) in enumerate(rungs, _LADDER):
            self.seen.ladder.append(
                self._contest(number, bot, bot, rival, seconds, "the skill ladder")
            )
        self._try_habits(bots[0] if max(self.sides) and budgets[0] == sims else bots[-1])
        if not self.tags:
            return
        seconds = self._seconds("skilled study") or 0
        fewer = max(_SIMS[-1], min(sims, int(sims * speed * seconds / _WANTED_EXPERIMENTS)))
        bot, speed = f"mcts:sims={fewer}", speed * sims / fewer
        if quick and self.runner.decide("greedy", partial(self._has_skill, ordinary)):
            bot, speed = "greedy", max(speed, self._speed(*self.seen.ladder[-1]))
        leads = self.runner.decide("leads", self._leads)
        if speed * seconds >= FEWEST_GAMES / (3 if leads else 1):
            stage = Stage(_SKILLED_STUDY, [bot], [bot], seconds=seconds)
            self.study(stage, ordinary, leads).play(self.runner, speed * seconds)

    def _has_skill(self, ordinary: Totals) -> bool:
        rung = rung_of(*self.seen.ladder[-1], 0.95)
        random = share_estimate(ordinary.figures["score", 0], 0.95)
        return rung is not None and lead_over(rung, random)[0] > 0

    def _leads(self) -> list[list[str]]:
        found = [effect for study in self.studies for effect in study.effects(0.95).tags]
        return [[effect.tag] for effect in found if effect.verdict in FLAGGED][:3]

    def _contest(
        self, number: int, bot: Source, name: str, rival: str, seconds: float, doing: str
    ) -> tuple[Stage, Totals]:
        """A bot against a rival, or alone in a game that has one side."""
        rivals = [rival] * (max(self.sides) > 0)
        stage = Stage(number, [bot, *rivals], [name, *rivals], False, _MOST_RUNG, seconds)
        stage = dataclasses.replace(stage, sides=self.sides)
        return stage, self.runner.play(stage, doing)

    def _try_habits(self, search: str) -> None:
        def play(number: int, favourite: str, rival: str, seconds: float) -> None:
            habit = habits.Habit(favourite)
            played = self._contest(
                number, pack(habit), str(habit), rival, seconds, "simple strategies"
            )
            self.seen.habits.append(played)

        def best() -> int:
            rungs = [rung_of(*played, 0.95) for played in self.seen.habits]
            return max(
                range(len(rungs)), key=lambda at: ((rung := rungs[at]) and rung.score.mean) or 0
            )

        favourites, seconds = (
            self.runner.decide("habits", self._favourites),
            self._seconds("habits") or 0,
        )
        for number, favourite in enumerate(favourites, _HABITS):
            play(number, favourite, "random", seconds / 2 / len(favourites))
        play(
            _HABITS + len(favourites),
            favourites[self.runner.decide("habit", best)],
            search,
            seconds / 2,
        )

    def _favourites(self) -> list[str]:
        """The tag that is worth most, the commonest actions, and the two ends of the list."""
        found = [effect for study in self.studies for effect in study.effects(0.95).tags]
        tags = [effect.tag for effect in sorted(found, key=lambda each: -(each.effect.low or 0))]
        texts = sorted(self.seen.course.counted("text").items(), key=lambda entry: -entry[1])
        common = [text for (text,), _ in texts]
        return [*[*tags[:2], *common][: 3 if tags else 5], habits.FIRST, habits.LAST]


def _mcts(sims: int) -> tuple[list[Source], list[str]]:
    return [f"mcts:sims={sims}"], [f"mcts:sims={sims}"]
