"""The work of a playtest's workers: batches of root games."""

import time
from typing import Any

from kibitz.backends.kernels import Interpreter, Kernels, kernels_for
from kibitz.game.flat import DoesNotFitError, FlatGame, starts_by_reset
from kibitz.game.slots import Slots
from kibitz.jobs.playtest.plan import FLAT_OBSERVED
from kibitz.runs.watchdog import WATCHDOG
from kibitz.runs.worker import BLACK_BOX
from kibitz.search.ticks import RandomSeats
from kibitz.simulate import loop
from kibitz.simulate.determinism import COMPILED_DIFFERS
from kibitz.simulate.engine_games import EngineGames, engine_games
from kibitz.simulate.faults import Fault
from kibitz.simulate.ledger import Ledger, columns
from kibitz.simulate.observers import Result
from kibitz.simulate.simulator import Played, Session, session_for
from kibitz.simulate.stray_chance import global_chance
from kibitz.simulate.totals import MOST_EXAMPLES, Totals
from kibitz.simulate.tracing import Tracer

_LONGEST_BATCH = 1.0
"""A batch that turns out slow stops after this many seconds, so that its games are saved."""

_KERNEL_GAMES = 1000

# A sample is the first so many games, and then one in so many.
_FLAT_AUDITED = 20, 20_000
_PLAIN_AUDITED = 100, 100

_uses_global_chance: set[Session] = set()


def _in_sample(number: int, sample: tuple[int, int]) -> bool:
    return number < sample[0] or number % sample[1] == 0


def _next_in_sample(number: int, sample: tuple[int, int]) -> int:
    return number if number < sample[0] else -(-number // sample[1]) * sample[1]


class _Batch:
    """The games from one number up to another."""

    def __init__(self, session: Session, start: int, stop: int) -> None:
        self.session, self.start, self.stop = session, start, stop
        self.totals = Totals(lanes=session.brief.lanes)
        self.results: list[tuple[int, Result]] = []
        self._flat = isinstance(session.game, FlatGame) and not session.brief.explores
        self._deadline = time.monotonic() + _LONGEST_BATCH

    def interpret(self, careful: bool) -> tuple[Kernels, Ledger]:
        """Play the games in Python. Bots may still search compiled."""
        session, progress, clock = self.session, BLACK_BOX.progress, time.monotonic
        kernels = Interpreter(session.game)
        rules, ledger = kernels.rules, Ledger.of(self.stop - self.start, session.game.players)
        audits = not session.brief.explores and not careful
        sample = (self.stop, 1) if session in _uses_global_chance else _PLAIN_AUDITED
        observers, chance_before = bool(session.observers), global_chance()
        for number in range(self.start, self.stop):
            progress[0] = number
            if careful:
                BLACK_BOX.clear()
                rules = Slots(Tracer(session.host_of(number).game, True))  # type: ignore[arg-type]
                rules.readings = kernels.rules.readings
            observed = observers and (not self._flat or _in_sample(number, FLAT_OBSERVED))
            played = session.play(number, rules, ledger, observed)
            if played.faults and observers and not observed:
                played.results = self._play_aside(number).results
            if played.faults or played.results:
                self._keep(number, played)
            if played.seats and played.seats.blind_moves:
                self.totals.counts["blind",] += played.seats.blind_moves
            audited = audits and _in_sample(number, sample) and not played.faults
            if audited and not session.repeats(number, played.trail):
                self._suspect(number, played)
            if clock() > self._deadline:
                self.stop = number + 1
                break
        if global_chance() != chance_before:
            _uses_global_chance.add(session)
        return kernels, ledger

    def run_compiled(self, kernels: Kernels) -> tuple[Kernels, Ledger]:
        """Leave random games to a kernel or an engine. Python replays a sample, and failures."""
        session, players = self.session, self.session.game.players
        episode = kernels.build(loop.Episode.of(players, session.brief.max_actions))
        seats = kernels.build(RandomSeats.of(players))
        ledger = kernels.build(Ledger.of(1, players))
        for name, width in columns(players).items():  # far quicker than converting long lists
            kernels.enlarge(ledger, name, width, width * (self.stop - self.start))
        sample = FLAT_OBSERVED if session.observers else _FLAT_AUDITED
        ledger.game = self.start
        while ledger.game < self.stop:
            after_sample = _next_in_sample(ledger.game, sample) + 1
            stop = min(self.stop, ledger.game + _KERNEL_GAMES, after_sample)
            BLACK_BOX.progress[0], BLACK_BOX.progress[1] = ledger.game, stop - ledger.game
            try:
                arguments = episode, ledger, seats, session.brief.first_seed, stop
                failed = kernels.run(loop.play_random_games, *arguments) != loop.FINISHED
            except DoesNotFitError:
                raise
            except kernels.failure:
                failed = True
            if failed:
                played = self._play_aside(ledger.game)
                played.faults = played.faults or [(_mismatch(kernels), played.trail, [])]
                self._keep(ledger.game, played)
                ledger.game += 1
            elif _in_sample(ledger.game - 1, sample) and _is_worth_auditing(kernels):
                self._compare_last(ledger, episode.length, _mismatch(kernels))
            if time.monotonic() > self._deadline:
                self.stop = ledger.game
        return kernels, ledger

    def _compare_last(self, ledger: Ledger, length: int, mismatch: Fault) -> None:
        number, players = ledger.game - 1, self.session.game.players
        scratch = Ledger.of(1, players)
        played = self._play_aside(number, scratch)
        scores = Ledger.last_scores(ledger, players)
        if played.faults or (scratch.scores, len(played.trail)) != (scores, length):
            self.session.note_fault(self.totals, number, mismatch, played.trail, [])
        played.faults = []
        self._keep(number, played)

    def _play_aside(self, number: int, ledger: Ledger | None = None) -> Played:
        """Play a game again, interpreted and observed, without counting it."""
        game, observed = self.session.game, bool(self.session.observers)
        return self.session.play(
            number, Slots(game), ledger or Ledger.of(1, game.players), observed
        )

    def _keep(self, number: int, played: Played) -> None:
        self.results += [(number, result) for result in played.results]
        self.totals.counts["failed",] += bool(played.faults)
        shortest_first = sorted(played.faults, key=lambda entry: len(entry[1]))
        by_cause = {entry[0].cause: entry for entry in reversed(shortest_first)}
        for fault, trail, imagined in by_cause.values():
            self.session.note_fault(self.totals, number, fault, trail, imagined)

    def _suspect(self, number: int, played: Played) -> None:
        if len(self.totals.suspects) < MOST_EXAMPLES:
            self.totals.suspects.append(
                (number, self.session.script(number, played.trail).to_json())
            )


def _is_worth_auditing(kernels: Kernels) -> bool:
    return not isinstance(kernels, EngineGames) or kernels.worth_auditing


def _mismatch(kernels: Kernels) -> Fault:
    return kernels.mismatch if isinstance(kernels, EngineGames) else COMPILED_DIFFERS


def runs_compiled(session: Session) -> bool:
    """Whether whole games can be left to the kernel."""
    fits = session.all_random and not session.brief.deals and starts_by_reset(session.game)
    return fits and kernels_for(session.game).compiled


def prepare(brief: dict[str, Any]) -> dict[str, Any]:
    """Load and compile all that a stage needs, so that no clock counts it."""
    session = session_for(brief)
    compiled = not session.brief.explores and kernels_for(session.game).compiled
    if compiled and runs_compiled(session):
        kinds = loop.Episode, Ledger, RandomSeats, int, int
        kernels_for(session.game).prepare(loop.play_random_games, *kinds)
    for bot in session.thinkers if compiled else ():
        bot.prepare(session.game)
    return {"compiled": compiled, "contents": session.contents}


def play_batch(
    brief: dict[str, Any], names: list[str], start: int, stop: int, careful: bool
) -> dict[str, Any]:
    """Play these root games, and return the fields of a `Batch`."""
    prepare(brief)
    session, wasted_before = session_for(brief), WATCHDOG.wasted
    batch, game = _Batch(session, start, stop), session.game
    with session.host.watching(session.brief.hang_seconds, session.helper_codes):
        if runs_compiled(session) and not careful:
            try:
                kernels, ledger = batch.run_compiled(kernels_for(game))
            except DoesNotFitError:  # Python's numbers have no such limit
                kernels, ledger = (batch := _Batch(session, start, stop)).interpret(careful)
        elif (bridged := engine_games(session)) and not careful:
            kernels, ledger = batch.run_compiled(bridged)
        else:
            kernels, ledger = batch.interpret(careful)
    BLACK_BOX.progress[0] = -1
    # Imported late: a worker that is about to die again should not first wait for NumPy.
    from kibitz.simulate.tallying import tally, tally_results

    batch.totals.counts["games",] = batch.stop - start
    rows = tally(batch.totals, kernels, ledger, session, names) * session.brief.observed
    rows += [(number, *result[:2]) for number, result in batch.results]
    tally_results(batch.totals, batch.results)
    return {
        "start": start,
        "stop": batch.stop,
        "data": batch.totals.to_json(),
        "results": sorted(rows, key=lambda row: row[0]),
        "wasted": WATCHDOG.wasted - wasted_before,
    }
