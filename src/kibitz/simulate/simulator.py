"""Plays single root games interpreted, inside a worker."""

import dataclasses
import functools
import json
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from kibitz.backends.python.helpers import maker
from kibitz.bots.builtin import RandomBot
from kibitz.bots.searcher import CompiledMismatchError, Thinker
from kibitz.formats.deals import read_deals
from kibitz.formats.replays import Script, Step
from kibitz.game.errors import InputError
from kibitz.game.keys import deep_key
from kibitz.game.rng import Rng
from kibitz.game.slots import Slots
from kibitz.game.tracebacks import explain
from kibitz.jobs.playtest.plan import Brief
from kibitz.jobs.training.matches import contents_of
from kibitz.runs.sources import unpack
from kibitz.runs.watchdog import Stuck
from kibitz.search.ticks import Chooser, RandomSeats
from kibitz.simulate import faults, loop
from kibitz.simulate.bot_loading import bot_maker, lineup
from kibitz.simulate.bulk_seats import BulkSeats
from kibitz.simulate.determinism import COMPILED_DIFFERS
from kibitz.simulate.endings import UNENDED, fault_of_ending
from kibitz.simulate.exploring import Explorer, TesterError
from kibitz.simulate.faults import FAILURES, Fault
from kibitz.simulate.ledger import Ledger
from kibitz.simulate.observers import Log, Observer, ObserverError, Result, Tracker, Watcher
from kibitz.simulate.seats import BotSeats, LookAheadError
from kibitz.simulate.spec import LoadedGame, codes_of, host, require_start
from kibitz.simulate.testers import tester_maker
from kibitz.simulate.totals import MOST_EXAMPLES, Totals


@dataclass(slots=True)
class Played:
    """What came of one root game, beside its rows in the ledger."""

    trail: loop.Trail = field(default_factory=list)
    faults: list[tuple[Fault, loop.Trail, list[Step]]] = field(default_factory=list)
    """Each with the real actions that led to it, and any that a bot imagined after those."""
    results: list[Result] = field(default_factory=list)
    seats: BotSeats | None = None


class Session:
    """The game, bots and observers of one stage."""

    def __init__(self, brief: Brief) -> None:
        self.brief, self.host = brief, host(brief.ticket)
        if self.host.digest != brief.digest:
            raise InputError("The game's files changed during the run. Start a new one.")
        game = self.game = self.host.game
        self.deals = read_deals(brief.deals)
        self.varies = any(line.settings for line in self.deals)
        """Whether its deals come with rule numbers."""
        require_start(game, bool(brief.deals))
        make_maker: Any = tester_maker if brief.explores else bot_maker
        with self.host.watching(brief.hang_seconds):
            self._makers = [make_maker(unpack(each), game) for each in brief.players]
        try:
            observers = [*game.observers(), *map(unpack, brief.observers)] * brief.observed
        except Exception as error:
            raise InputError(f"Cannot make the observers. {explain(error)}") from error
        self.observers: list[Callable[[], Observer]] = [maker(o, Observer, {}) for o in observers]
        helpers = [make() for make in (*self._makers, *self.observers)]
        self.contents = contents_of(helpers)
        self.all_random = all(type(make()) is RandomBot for make in self._makers)
        self.thinkers = [helper for helper in helpers if isinstance(helper, Thinker)]
        owners = [*map(type, helpers), *Tracker.__subclasses__()]
        self.helper_codes = [code for owner in owners for code in codes_of(owner)]
        self.episode = loop.Episode.of(game.players, brief.max_actions)
        self._streams = RandomSeats.of(game.players)
        self._bulk = BulkSeats(self.episode, game.players, brief.first_seed)
        self._rules = Slots(game)

    def play(
        self,
        number: int,
        rules: Slots,
        ledger: Ledger,
        observed: bool,
        through: Callable[[Chooser], Chooser] | None = None,
    ) -> Played:
        """Play one root game. If anything in it fails, it leaves no rows.

        `through` wraps whatever chooses for the seats.
        """
        played, episode, players = Played(), self.episode, rules.players
        rows, readings = ledger.rows, len(rules.readings)
        ledger.game = number
        if self.all_random:
            chooser = self._bulk.begin(number)
        else:
            episode.begin(self.brief.first_seed + number, players, self._streams)
        try:
            state = self.first_state(number, rules, episode.chance)
            watcher = None
            if observed:
                observers = [make() for make in self.observers]
                watcher = Watcher(rules.game, observers, state, Log(played.results))
            if self.brief.explores:
                self._explore(played, rules, ledger, state, watcher)
            else:
                if not self.all_random:
                    chooser = played.seats = self.bot_seats(number, rules, self._streams)
                if through:
                    chooser = through(chooser)
                ending = loop.play_game(
                    rules, episode, ledger, chooser, state, played.trail, watcher
                )
                if ending != loop.FINISHED:
                    fault = fault_of_ending(self.host_of(number).game, ending, episode)
                    played.faults.append((fault, played.trail, []))
                elif watcher:
                    watcher.saw_end(ledger.last_scores(players))
        except LookAheadError as failure:
            played.faults.append((self.blame(failure.error), played.trail, failure.steps))
        except FAILURES as error:
            played.faults.append((self.blame(error), played.trail, []))
        if played.faults:
            ledger.rows = rows
            del rules.readings[readings:]
        return played

    def host_of(self, number: int) -> LoadedGame:
        """The game, with the rule numbers that come with this root game's deal."""
        return self.host.variant(self.deals[number % len(self.deals)].settings)

    def first_state(self, number: int, rules: Slots, chance: Rng) -> Any:
        """A root game's first state. The rules take on its deal's rule numbers."""
        if self.varies and type(rules.game) is rules.game.__class__:  # a tracer has the right ones
            loop.switch_game(rules, self.host_of(number).game)
        return loop.first_state(rules, chance, self.deals[number % len(self.deals)].deal)

    def bot_seats(self, number: int, rules: Slots, streams: RandomSeats) -> BotSeats:
        """New bots for a root game that has begun."""
        return BotSeats(self.host_of(number), rules.game, self.seated(number), streams)

    def script(self, number: int, trail: loop.Trail) -> Script:
        """The script of a root game's actions."""
        return self.brief.script(number, self.deals, faults.steps_of(trail))

    def note_fault(
        self, totals: Totals, number: int, fault: Fault, trail: loop.Trail, imagined: list[Step]
    ) -> None:
        """Count a fault, and keep it if it is among the first of its cause."""
        totals.counts["fault", fault.cause] += 1
        examples = totals.examples.setdefault(fault.cause, [])
        if len(examples) < (1 if fault.kind in UNENDED else MOST_EXAMPLES):
            script = self.script(number, trail)
            script = dataclasses.replace(script, steps=script.steps + imagined)
            examples.append((number, fault.shown_by(script).to_json()))

    def repeats(self, number: int, trail: loop.Trail) -> bool:
        """A quick test of whether the game just played ends the same when it is played again."""
        chance = Rng(self.brief.first_seed + number)
        try:
            expected = deep_key(self.episode.last_state)
            state = self.first_state(number, self._rules, chance)
            for seat, action, _ in trail:
                state = self._rules.apply(state, seat, action, chance)
            return deep_key(state) == expected
        except FAILURES:
            return False

    def lineup(self, number: Any) -> list[Any]:
        """Which of the stage's players takes each seat."""
        sides = self.brief.sides or range(self.game.players)
        kinds = lineup(number, max(sides) + 1, len(self._makers), len(self.deals))
        return [kinds[side] for side in sides]

    def seated(self, number: int) -> list[Any]:
        """A new bot or tester for each seat."""
        return [self._makers[kind]() for kind in self.lineup(number)]

    def _explore(
        self, played: Played, rules: Slots, ledger: Ledger, state: Any, watcher: Watcher | None
    ) -> None:
        episode, testers = dataclasses.replace(self.episode), self.seated(ledger.game)
        explorer = Explorer(rules, episode, ledger, testers, self._streams, self.blame)
        explorer.explore(state, watcher, self.brief.ticks, self.brief.frontier)
        played.faults += [(fault, trail, []) for fault, trail in explorer.faults]

    def blame(self, error: BaseException) -> Fault:
        """The rules' fault. An error in a tester or an observer is the user's to mend first."""
        if isinstance(error, CompiledMismatchError):
            return COMPILED_DIFFERS
        if isinstance(error, TesterError) and error.__cause__:
            if not faults.blames_rules(error := error.__cause__, self.host):
                raise faults.helper_failed("a tester", error)
        elif isinstance(error, ObserverError) and error.__cause__:
            raise faults.helper_failed("an observer", error.__cause__)
        elif isinstance(error, Stuck) and not faults.blames_rules(error, self.host):
            raise faults.helper_failed("a tester or an observer", error)
        return faults.of_error(error, self.host)


def session_for(brief: dict[str, Any]) -> Session:
    """The session of a `Brief`, made once."""
    return _session(json.dumps(brief))


@functools.lru_cache(maxsize=64)
def _session(brief_json: str) -> Session:
    return Session(Brief(**json.loads(brief_json)))
