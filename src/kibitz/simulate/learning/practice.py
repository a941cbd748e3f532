"""In a worker: one round of the games that a bot plays in order to learn."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

from kibitz.formats.bot_files import BotFile
from kibitz.game.contract import WAIT, defines
from kibitz.game.data import Model, to_data
from kibitz.game.rng import Rng
from kibitz.game.slots import Slots, label
from kibitz.learning.experience import Experience, Recorder
from kibitz.learning.inputs import Vocabulary
from kibitz.learning.observation import Encoder
from kibitz.runs.batches import Batch, Job
from kibitz.runs.worker_status import WORKER_STATUS
from kibitz.runs.workers import WorkerLostError
from kibitz.search.question import sides_of
from kibitz.simulate import faults, loop
from kibitz.simulate.lineup import RANDOM
from kibitz.simulate.lots.drawing import Lots, Odds
from kibitz.simulate.scoresheet import Scoresheet
from kibitz.simulate.seats import view_of
from kibitz.simulate.simulator import Simulator, simulator_of
from kibitz.simulate.spec import GameSpec
from kibitz.simulate.totals import Key, Totals
from kibitz.stats import Moments

_RIVAL_EVERY = 4
"""One game in so many is against an earlier self. That measures it, and keeps it from circling."""
_LOTS_EVERY = 3
"""In one game in so many, it also gets cards that it would not pick, and so learns to use them."""
_MOST_REPEATS = 50
"""A game in which one position comes up this often is going nowhere."""

_encoders: dict[str, Encoder] = {}


class Practised(Model, frozen=True):
    """What a share of a round gives."""

    experience: Experience | None
    totals: Any
    """Stored `Totals`. The figure "score" is the bot's alone, or else against its earlier self."""


class Practice(Job, frozen=True):
    """The games from `start` up to `stop`. Its items are so many equal `shares` of them."""

    spec: GameSpec
    first_seed: int
    bot: BotFile
    rival: BotFile | None
    counts_progress: bool
    opening: int
    start: int
    stop: int
    shares: int = 1
    odds: Odds | None = None
    """With these, it counts the tags that it uses, and lots make some of its picks."""

    def prepare(self) -> bool:
        """In a worker: load the game, and compile the network."""
        from kibitz.learning.model import LearnedModel

        simulator_of(self.spec, RANDOM, self.first_seed)
        LearnedModel(self.bot).prepare()
        return True

    def make_batch(self, numbers: range, careful: bool, deadline: float) -> Batch:
        simulator = simulator_of(self.spec, RANDOM, self.first_seed)
        bots = [*filter(None, [self.bot, self.rival])]
        recorder = Recorder(self._encoder(simulator), bots, self.counts_progress)
        games, rules = _Games(simulator, recorder, self), simulator.bare_rules()
        first, last = (self._boundary(share) for share in (numbers.start, numbers.stop))
        WORKER_STATUS.working_on(numbers.start, len(numbers))
        with simulator.watching():
            for number in range(first, last):
                games.play(number, rules)
        WORKER_STATUS.working_on(None)
        games.totals.figures = {key: Moments.of(each) for key, each in games.samples.items()}
        practised = Practised(recorder.experience(), games.totals.stored())
        return Batch(numbers.start, numbers.stop, to_data(practised))

    def on_death(self, number: int, loss: WorkerLostError) -> Any:
        lost = self._boundary(number + 1) - self._boundary(number)
        counts = Counter[Key]({("games",): lost, ("failed",): lost})
        return to_data(Practised(None, Totals(counts).stored()))

    def _boundary(self, share: int) -> int:
        return self.start + (self.stop - self.start) * share // self.shares

    def _encoder(self, simulator: Simulator) -> Encoder:
        key = repr((self.spec, self.bot.layout))
        if key not in _encoders or _encoders[key].vocabulary.is_crowded:
            _encoders.clear()
            _encoders[key] = Encoder(simulator.game, self.bot.layout, Vocabulary([], grows=True))
        return _encoders[key]


class _Games:
    """Plays practice games, and chooses for their seats."""

    def __init__(self, simulator: Simulator, recorder: Recorder, practice: Practice) -> None:
        self.totals, self.samples = Totals(), defaultdict[Key, list[float]](list)
        self._simulator, self._recorder = simulator, recorder
        self._has_rival, self._opening, self._random_until = (
            bool(practice.rival),
            practice.opening,
            0,
        )
        self._redeals = recorder.previews and defines(simulator.game, "redeal")
        self._bots: list[int] = []
        self._positions = Counter[float]()
        self._choosing, self._odds, self._used = False, practice.odds, set[str]()

    def play(self, number: int, rules: Slots) -> None:
        """A game that fails teaches nothing. One that does not end scores nothing."""
        simulator, episode, players = self._simulator, self._simulator.episode, rules.players
        sheet, history, self._rules = Scoresheet.of(1, players), loop.History(), rules
        episode.begin(simulator.first_seed + number, players, simulator.streams)
        episode.max_actions, self._choosing = simulator.spec.max_actions, False
        self._random_until = Rng(~number).randint(0, self._opening)
        self._positions.clear()
        self._used.clear()
        self._recorder.begin_game()
        self.totals.counts["games",] += 1
        try:
            state = simulator.first_state(number, rules, episode.chance)
            sides = sides_of(rules.game, state)
            is_test = self._has_rival and number % _RIVAL_EVERY == 0 and max(sides) > 0
            own = number // _RIVAL_EVERY % (max(sides) + 1)
            self._bots = [int(is_test and side != own) for side in sides]
            has_lots = self._odds and number % _LOTS_EVERY == 1 and not is_test
            self._lots = Lots(self._odds, sides, Rng(number)) if self._odds and has_lots else None
            ending = loop.play_game(rules, episode, sheet, self, state, history, None)
            scores, self._choosing = [*map(float, sheet.scores)], True
            progress = self._recorder.end_game(rules.game, episode.last_state, scores, sides)
        except faults.FAILURES as error:
            self._note_failure(number, error, history)
            return
        if ending == loop.SOFTLOCK:
            simulator.note_fault(
                self.totals, number, faults.of_ending(ending, episode), history, []
            )
        self.totals.counts["decisions",] += self._positions.total()
        self.totals.counts.update(("used", tag) for tag in self._used)
        means = [
            _mean([s for s, b in zip(scores, self._bots, strict=True) if b == n]) for n in (0, 1)
        ]
        if is_test:
            self.samples["score",].append(0.5 + (means[0] - means[1]) / 2)
        elif not (self._has_rival or (self._lots and self._lots.drawn)):
            self.samples["score",].append(means[0])
            self.samples["progress",].append(progress)

    def pick(self, state: Any, seat: int, options: Sequence[Any]) -> Any:
        action = self._pick(state, seat, options)
        if self._odds and action != WAIT:
            self._used.update(map(label, self._rules.tags(state, seat, action)))
        return action

    def _pick(self, state: Any, seat: int, options: Sequence[Any]) -> Any:
        if len(options) == 1 or self._simulator.episode.length < self._random_until:
            return self._simulator.streams.pick(state, seat, options)
        place = (
            self._lots.pick_by_lot(self._rules.game, state, seat, options) if self._lots else None
        )
        if place is not None:
            return options[place]
        game, rng, self._choosing = self._rules.game, self._simulator.streams.streams[seat], True
        view = view_of(game, state, seat, rng) if self._redeals else state
        index, position = self._recorder.choose(self._bots[seat], game, view, seat, options, rng)
        self._positions[position] += 1
        if self._positions[position] == _MOST_REPEATS:
            self._simulator.episode.max_actions = 0
        self._choosing = False
        return options[index]

    def _note_failure(self, number: int, error: BaseException, history: loop.History) -> None:
        simulator = self._simulator
        if self._choosing and not faults.blames_rules(error, simulator.loaded):
            raise faults.helper_failed("the learning bot", error)
        fault = simulator.fault_of(error)
        self.totals.counts["failed",] += 1
        self.totals.counts["failure", ": ".join(filter(None, [fault.where, fault.message]))] += 1
        if not self._choosing:  # or the game's actions would not lead to it
            simulator.note_fault(self.totals, number, fault, history, [])


def _mean(values: list[float]) -> float:
    return sum(values) / max(len(values), 1)
