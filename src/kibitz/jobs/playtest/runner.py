"""A playtest's options, and what plays its phases within its time."""

import dataclasses
import math
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

from kibitz.backends.python.helpers import is_built_in
from kibitz.bots.builtin import BOTS
from kibitz.game.data import Model, from_data, replace, to_data
from kibitz.game.errors import InputError
from kibitz.game.rng import seed_for
from kibitz.jobs.playtest.changed_cards import since_last_playtest
from kibitz.jobs.playtest.evidence import GameFacts, read_facts
from kibitz.jobs.playtest.tags.costs import require_column
from kibitz.runs.sources import Source, name_of, source_of
from kibitz.runs.workers import WorkerLostError
from kibitz.simulate.games import Games
from kibitz.simulate.learning.cache import LEARNED, with_learned
from kibitz.simulate.lineup import RANDOM, Branching, Lineup
from kibitz.simulate.run import UNLIMITED, Played, Run
from kibitz.simulate.spec import HANG_SECONDS, MAX_ACTIONS, GameSpec, info_of
from kibitz.simulate.testers import TESTERS

T = TypeVar("T")

DEFAULT_SECONDS, SKILLED_SECONDS = 30.0, 146.0
"""By default, the time for quick bots, and then the most for learning and skilled play."""
QUICK_RECHECK, SKILLED_RECHECK = 10.0, 45.0
"""The same, when only a few cards have changed since a bot learned the game."""
BAN_GAMES_A_GAME = 2
"""With --games N, weighing the tags may take this many times N more games."""

_LEAST_GRACE = 0.5
_BUILT_IN: dict[str, Any] = {"bots": {*BOTS, LEARNED}, "testers": TESTERS, "observers": {}}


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
    changed: tuple[str, ...] = ()
    """The rows of cards that have just changed, which get more of the games."""
    recheck: bool = False
    """A bot has learned the game, and only has to adapt to those cards and weigh them."""
    slowness: float = 1.0
    """That takes so many times the usual time, but no more than a whole playtest."""
    skill: float | None = None
    """If a solo bot must weigh cards as in another run, its skill there. 1 is no handicap."""
    limits: dict[str, float] = {}
    """By tag: how far from usual it had to be for a warning, in the run that this one rechecks."""

    @property
    def seconds(self) -> float | None:
        """The time budget, if there is one."""
        default = QUICK_RECHECK if self.recheck else DEFAULT_SECONDS
        return self.minutes * 60 if self.minutes else None if self.games else default

    @property
    def skilled_seconds(self) -> float:
        """The time for learning and skilled play. With `minutes` it is a part of them."""
        if self.recheck:
            most = SKILLED_SECONDS + DEFAULT_SECONDS - QUICK_RECHECK
            return min(SKILLED_RECHECK * self.slowness, most)
        if not (self.is_default_mix and self.balance) or 0 < (self.minutes or 0) < 1:
            return 0.0
        if not self.minutes:
            return SKILLED_SECONDS
        total = 60 * self.minutes
        return min(total - min(DEFAULT_SECONDS, total / 4), max(SKILLED_SECONDS, 0.75 * total))

    @property
    def is_default_mix(self) -> bool:
        """Whether Kibitz chooses who plays."""
        return not (self.bots or self.testers or self.games)


class Phase(NamedTuple):
    """A part of a playtest. Runs store its games by `number`, and its budget by `name`."""

    number: int
    name: str
    share: float
    """Of the time that is left when it begins."""


@dataclass
class Clock:
    """It starts when the command does, and keeps some time back for checking the findings."""

    budget: float
    began: float
    loading: float = 0.0
    """The time that went on loading and compiling. All beyond a quarter of the budget is free."""
    has_errors: bool = False
    held_back: float = 0.0
    """Seconds for later phases, which are not yet in the budget."""

    def release(self) -> None:
        """Add the time that was held back to the budget."""
        if self.held_back and self.budget == math.inf:  # until now, games were counted
            self.budget, self.loading = self.passed, 0.0
        self.budget, self.held_back = self.budget + self.held_back, 0.0

    @property
    def passed(self) -> float:
        """Seconds since the run began."""
        return time.monotonic() - self.began

    @property
    def left(self) -> float:
        """The seconds that are left in all."""
        return self.budget - self.passed + max(0.0, self.loading - self.budget / 4)

    @property
    def left_for_games(self) -> float:
        """Less the time for the findings, which is longer if there are replays to shorten."""
        share, most = (0.2, 30.0) if self.has_errors else (0.06, 3.0)
        return self.left - min(share * self.budget, most)


@dataclass
class Runner:
    """Plays phases, and keeps to the clock."""

    run: Run
    spec: GameSpec
    options: PlaytestOptions
    lineup: Lineup
    """The bots or testers that were asked for."""
    observers: list[Source] | None
    clock: Clock
    compiled: bool
    lanes: int = 0
    first_phase: int = 0
    """Where its phases start among the run's, in a run of many playtests."""
    stopped: bool = False
    """Once this is set it plays and stores nothing more."""
    on_progress: Callable[[int], None] | None = None
    played: dict[int, Played] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.info = info_of(self.run.worker, self.spec)
        try:
            self.facts = self.run.worker.call(read_facts, self.spec)
        except WorkerLostError:  # the games will show why
            self.facts = GameFacts([*range(self.info.players)])

    @property
    def games(self) -> int:
        """How many games its phases have had, of every kind."""
        return sum(each.games for each in self.played.values())

    def another(self, settings: Mapping[str, Any], first_phase: int, **options: Any) -> "Runner":
        """A runner for one more playtest in the same run, with other rule numbers."""
        spec, changed = self.spec.with_settings(settings), replace(self.options, **options)
        return dataclasses.replace(
            self, spec=spec, options=changed, observers=None, first_phase=first_phase, played={}
        )

    def decide(self, key: str, compute: Callable[[], T], kind: type[T]) -> T:
        """What rests on timing is stored, so that a resumed or shared run goes the same way."""
        key = decision_key(key, self.first_phase)
        if self.stopped:
            stored = self.run.store.decided(self.run.id, key)
            return compute() if stored is None else from_data(stored, kind)
        return from_data(self.run.decide(key, lambda: to_data(compute())), kind)

    def seconds(self, phase: Phase, scale: float = 1.0) -> float | None:
        """A phase's budget, unless the run counts games and not time."""
        if self.clock.budget == math.inf:
            return None
        seconds = max(self.clock.left_for_games, 0.01) * phase.share * scale
        return self.decide(f"seconds of {phase.name}", lambda: seconds, float)

    def job(self, phase: int, lineup: Lineup) -> tuple[GameSpec, Lineup, int]:
        """The first fields of a phase's `Games`."""
        return self.spec, lineup, seed_for(self.options.seed, phase)

    def play_stage(
        self, phase: Phase, lineup: Lineup, seconds: float | None, most: int = UNLIMITED
    ) -> Played:
        """Play a phase whose figures are reported, with the observers watching."""
        games = Games(*self.job(phase.number, lineup), self.observers, self.lanes)
        return self.play(phase.number, lineup.title, games, self.options.games or most, seconds)

    def play(
        self, phase: int, doing: str, games: Games, count: int, seconds: float | None
    ) -> Played:
        """Play what the store lacks of a phase."""
        is_first, earlier = not self.played, self.played.pop(phase, None)
        others, clock, began = self.games, self.clock, time.monotonic()
        if plays := clock.left_for_games > 0 and not self.stopped:
            self.show("Getting ready", others)
            self.run.prepare(games.prepare)
            clock.loading += time.monotonic() - began
        # A game under way may use up the later phases' time. The run's very first may use more.
        spare, patience = clock.left_for_games - (seconds or 0), self.spec.hang_seconds + 3
        grace = max(patience, spare) if is_first else min(patience, max(spare, _LEAST_GRACE))
        began = time.monotonic() - (earlier.seconds if earlier else 0)
        played = self.played[phase] = self.run.play_games(
            self.first_phase + phase,
            games,
            count,
            seconds if plays else 0.0,
            grace,
            lambda so_far: self.show(doing, others + so_far.games),
        )
        played.phase = phase
        if not self.stopped:  # the time that a resumed phase had before counts too
            clock.began -= max(0.0, played.seconds - (time.monotonic() - began))
        return played

    def show(self, doing: str, games: int) -> None:
        """Report progress."""
        if self.on_progress:
            self.on_progress(games)
        elif not self.stopped:
            weighs = self.options.balance and self.info.has_tags
            most = (self.options.games or UNLIMITED) * (1 + BAN_GAMES_A_GAME * weighs)
            share = max(
                self.clock.passed / (self.clock.budget + self.clock.held_back), games / most
            )
            self.run.show(doing, games, min(share, 1))


def start(run: Run, given: dict[str, Any], shared: Mapping[str, Any], began: float = 0.0) -> Runner:
    """Load all that the options name, and store the run.

    `given` holds options by name, with None for those left out. Any that is not one of the
    `PlaytestOptions` is only stored.
    """
    code = {name: listed(given.get(name, ())) for name in _BUILT_IN}
    if code["bots"] and code["testers"]:
        raise InputError("Bots play whole games and testers branch. Give only one kind.")
    given = given | {name: [*map(name_of, own)] or None for name, own in code.items()}
    given |= {name: shared.get(name) for name in ("max_actions", "hang_seconds")}
    given["deals"] = run.spec.digest_of_deals()
    given = _completed(run, {name: value for name, value in given.items() if value is not None})
    options = from_data(given, PlaytestOptions)
    if options.skilled_seconds and not ("changed" in given or shared.get("name")):
        changed, recheck = since_last_playtest(run)
        recheck = {} if options.minutes or options.goals else recheck
        options = replace(options, changed=tuple(changed), **recheck)
    spec = replace(run.spec, max_actions=options.max_actions, hang_seconds=options.hang_seconds)

    code = {name: own or getattr(options, name) for name, own in code.items()}
    branching = Branching(options.ticks, options.frontier) if options.testers else None
    players = code["testers"] or code["bots"]
    lineup = Lineup.of(players, branching=branching) if players else RANDOM
    lineup = replace(lineup, players=with_learned(run, spec, lineup.players))
    observers = [*map(source_of, code["observers"])]
    prepared = run.prepare(Games(spec, lineup, seed_for(options.seed, 0), observers).prepare)
    clock = Clock(options.seconds or math.inf, began or time.monotonic())
    runner = Runner(run, spec, options, lineup, observers, clock, prepared.compiled)
    require_column(runner.facts.tables, options.cost)
    contents = {"contents of the bots, testers and observers": prepared.contents}
    run.begin(given | to_data(options) | contents)
    clock.loading = clock.passed
    return runner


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


def decision_key(name: str, first_phase: int = 0) -> str:
    """One run can hold several playtests, and each has decisions of its own."""
    return f"{first_phase} {name}"
