"""A playtest's options, and what plays its phases within its time."""

import dataclasses
import math
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Self, TypeVar

from kibitz.backends.python.helpers import is_built_in
from kibitz.bots.builtin import BOTS
from kibitz.formats.deals import deals_digest, read_deals
from kibitz.game.data import Model, from_data, replace, to_data
from kibitz.game.errors import InputError
from kibitz.game.rng import seed_for
from kibitz.jobs.playtest.clock import Clock
from kibitz.jobs.playtest.survey import Survey, survey
from kibitz.jobs.playtest.tags.costs import require_column
from kibitz.runs.sources import Source, name_of, source_of
from kibitz.simulate.games import Games
from kibitz.simulate.lineup import RANDOM, Branching, Lineup
from kibitz.simulate.run import UNLIMITED, Played, Run
from kibitz.simulate.spec import HANG_SECONDS, MAX_ACTIONS, GameInfo, GameSpec, info_of
from kibitz.simulate.testers import TESTERS

T = TypeVar("T")

DEFAULT_SECONDS = 30.0
EXPERIMENTS_A_GAME = 2
"""With --games, the experiments may play this many games for each root game."""

_LEAST_GRACE = 0.5
_BUILT_IN: dict[str, Any] = {"bots": BOTS, "testers": TESTERS, "observers": {}}


class PlaytestOptions(Model, frozen=True):
    """Every option that bears on a run's results, as the run stores them. Code goes by its name."""

    games: int | None = None
    minutes: float | None = None
    bots: tuple[str, ...] = ()
    testers: tuple[str, ...] = ()
    observers: tuple[str, ...] = ()
    seed: int = 0
    deals: str | None = None
    """Their digest."""
    ticks: int = 200
    frontier: int = 16
    max_actions: int = MAX_ACTIONS
    hang_seconds: float = HANG_SECONDS
    goals: tuple[str, ...] = ()
    balance: bool = True
    cost: str | None = None
    seconds_an_action: float = 4.0

    @property
    def seconds(self) -> float | None:
        """The time budget, if there is one."""
        return self.minutes * 60 if self.minutes else None if self.games else DEFAULT_SECONDS

    @property
    def is_default_mix(self) -> bool:
        """Whether Kibitz chooses who plays."""
        return not (self.bots or self.testers or self.games)


@dataclass
class Runner:
    """Plays phases by their numbers, and keeps to the clock."""

    run: Run
    spec: GameSpec
    info: GameInfo
    survey: Survey
    options: PlaytestOptions
    lineup: Lineup
    """The bots or testers that were asked for."""
    observers: list[Source] | None
    clock: Clock
    compiled: bool = False
    lanes: int = 0
    first_phase: int = 0
    """Where its phases start among the run's, in a run of many playtests."""
    stopped: bool = False
    """Once this is set it plays and stores nothing more."""
    on_progress: Callable[[str, int], None] | None = None
    played: dict[int, Played] = field(default_factory=dict)

    @property
    def games(self) -> int:
        """How many games its phases have had, of every kind."""
        return sum(each.games for each in self.played.values())

    @property
    def sides(self) -> list[int]:
        """Each seat's side."""
        return self.survey.sides(self.info.players)

    def another(self, settings: Mapping[str, Any], first_phase: int, **options: Any) -> Self:
        """A runner for one more playtest in the same run, with other rule numbers."""
        spec = self.spec.with_settings(settings)
        return dataclasses.replace(
            self,
            spec=spec,
            info=info_of(self.run.worker, spec),
            survey=self.survey.with_settings(settings),
            options=replace(self.options, **options),
            observers=None,
            first_phase=first_phase,
            played={},
        )

    def decide(self, key: str, compute: Callable[[], T], kind: type[T]) -> T:
        """What rests on timing is stored, so that a resumed or shared run goes the same way."""
        key = f"{self.first_phase} {key}"
        if self.stopped:
            stored = self.run.store.decided(self.run.id, key)
            return compute() if stored is None else from_data(stored, kind)
        return from_data(self.run.decide(key, lambda: to_data(compute())), kind)

    def seconds(self, name: str, share: float) -> float | None:
        """A phase's budget: this share of the time that is left, unless the run counts games."""
        if self.options.seconds is None:
            return None
        return self.decide(f"seconds of {name}", lambda: max(self.clock.left, 0.01) * share, float)

    def job(self, phase: int, lineup: Lineup) -> tuple[GameSpec, Lineup, int]:
        """The first fields of a phase's `Games`."""
        return self.spec, lineup, seed_for(self.options.seed, phase)

    def play_stage(self, phase: int, lineup: Lineup, count: int, seconds: float | None) -> Played:
        """Play a phase whose figures are reported, with the observers watching."""
        games = Games(*self.job(phase, lineup), self.observers, self.lanes)
        return self.play(phase, lineup.title, games, count, seconds)

    def play(
        self, phase: int, doing: str, games: Games, count: int, seconds: float | None
    ) -> Played:
        """Play what the store lacks of a phase."""
        is_first, earlier = not self.played, self.played.pop(phase, None)
        others, clock = self.games, self.clock
        if plays := clock.left > 0 and not self.stopped:
            self._show("Getting ready", others)
            with clock.getting_ready():
                self.run.prepare(games.prepare)
        # A game under way may use up the later phases' time. The run's very first may use more.
        spare, patience = clock.left - (seconds or 0), self.spec.hang_seconds + 3
        grace = max(patience, spare) if is_first else min(patience, max(spare, _LEAST_GRACE))
        began = time.monotonic() - (earlier.seconds if earlier else 0)
        played = self.played[phase] = self.run.play_games(
            self.first_phase + phase,
            games,
            count,
            seconds if plays else 0.0,
            grace,
            lambda so_far: self._show(doing, others + so_far.games),
        )
        played.phase = phase
        clock.carried += max(0.0, played.seconds - (time.monotonic() - began)) * (not self.stopped)
        return played

    def _show(self, doing: str, games: int) -> None:
        if self.on_progress:
            self.on_progress(doing, games)
        elif not self.stopped:
            weighs = self.options.balance and self.info.has_tags
            most = (self.options.games or UNLIMITED) * (1 + EXPERIMENTS_A_GAME * weighs)
            share = max(self.clock.passed / self.clock.budget, games / most)
            self.run.show(doing, games, min(share, 1))


def start(
    run: Run, given: dict[str, Any], shared: Mapping[str, Any], began: float = 0.0, lanes: int = 0
) -> Runner:
    """Load all that the options name, and store the run.

    `given` holds options by name, with None for those left out. Any that is not one of the
    `PlaytestOptions` is only stored.
    """
    code = {name: listed(given.get(name, ())) for name in _BUILT_IN}
    if code["bots"] and code["testers"]:
        raise InputError("Bots play whole games and testers branch. Give only one kind.")
    given = given | {name: [*map(name_of, own)] or None for name, own in code.items()}
    given |= {name: shared.get(name) for name in ("max_actions", "hang_seconds")}
    given["deals"] = run.spec.deals and deals_digest(read_deals(run.spec.deals))
    given = _completed(run, {name: value for name, value in given.items() if value is not None})
    options = from_data(given, PlaytestOptions)
    spec = replace(run.spec, max_actions=options.max_actions, hang_seconds=options.hang_seconds)

    code = {name: own or getattr(options, name) for name, own in code.items()}
    branching = Branching(options.ticks, options.frontier) if options.testers else None
    players = code["testers"] or code["bots"]
    lineup = Lineup.of(players, branching=branching) if players else RANDOM
    observers = [*map(source_of, code["observers"])]
    prepared = run.prepare(Games(spec, lineup, seed_for(options.seed, 0), observers).prepare)
    facts = survey(run.worker, spec)
    require_column(facts.tables, options.cost)
    contents = {"contents of the bots, testers and observers": prepared.contents}
    run.begin(given | to_data(options) | contents)

    clock = Clock(options.seconds or math.inf, began or time.monotonic())
    clock.ready = clock.passed
    parts = run.info, facts, options, lineup, observers, clock
    return Runner(run, spec, *parts, prepared.compiled, lanes)


def _completed(run: Run, given: dict[str, Any]) -> dict[str, Any]:
    """The options, with those left out taken from the run that this one resumes."""
    settings = {"settings": run.info.changed} if run.spec.settings or run.info.changed else {}
    if not (old := run.resumed(given | settings)):
        return given
    options: dict[str, Any] = old.plan["options"]
    # A database never chooses code to run, or a file to read.
    for name, built_in in _BUILT_IN.items():
        if name not in given and not all(is_built_in(each, built_in) for each in options[name]):
            flags = " ".join(f"--{name[:-1]} {each}" for each in options[name])
            raise InputError(f"Run {old.id} used your own code. Name it again: {flags}")
    if options["deals"] and "deals" not in given:
        raise InputError(f"Run {old.id} used a deals file. Name it again with --deals.")
    if options["settings"] != run.info.changed:
        run.spec = run.spec.with_settings(options["settings"])
        run.info = info_of(run.worker, run.spec)
    return options


def listed(things: Any) -> list[Any]:
    """One thing or several, as a list. A bare name would otherwise be taken letter by letter."""
    several = isinstance(things, Iterable) and not isinstance(things, str)
    return list(things) if several else [things]
