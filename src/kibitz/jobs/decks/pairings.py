"""Plays games between given decks."""

import contextlib
from collections.abc import Sequence
from typing import NamedTuple

from kibitz.game.data import Model, replace
from kibitz.game.errors import InputError
from kibitz.game.rng import seed_for
from kibitz.simulate.faults import UNENDED
from kibitz.simulate.games import Rows
from kibitz.simulate.lineup import Lineup
from kibitz.simulate.lots.deck_fields import Cards, DeckFields
from kibitz.simulate.run import Run
from kibitz.simulate.scoresheet import Scoresheet
from kibitz.simulate.simulator import simulator_of
from kibitz.simulate.spec import GameSpec


class Pairing(NamedTuple):
    """One side has the deck, and all others the rival. None is the game's own deck."""

    side: int
    deck: Cards | None
    rival: Cards | None


class Outcome(NamedTuple):
    """A pairing's finished game."""

    pairing: Pairing
    score: float
    rivals_score: float


class SeatScores(Model, frozen=True):
    """A game as a run stores it. It has no scores if it got stuck or never ended."""

    scores: list[float]


class DeckGames(Rows[SeatScores], frozen=True):
    """Game n is played with the spec's nth variant."""

    spec: GameSpec
    lineup: Lineup
    first_seed: int

    def prepare(self) -> str:
        """In a worker: load and compile the bot. Returns a digest of it."""
        simulator = simulator_of(self.spec, self.lineup, self.first_seed)
        simulator.prepare_bots()
        return simulator.contents()

    def watching(self) -> contextlib.AbstractContextManager[None]:
        simulator = simulator_of(self.spec, self.lineup, self.first_seed)
        simulator.prepare_bots()
        return simulator.watching()

    def row(self, number: int) -> SeatScores:
        simulator = simulator_of(self.spec, self.lineup, self.first_seed)
        sheet = Scoresheet.of(1, simulator.game.players)
        faults = simulator.play(number, simulator.bare_rules(), sheet).faults
        for fault, _, _ in faults:
            if fault.kind not in ("softlock", *UNENDED):
                decks = " and ".join(f"{n}={v}" for n, v in self.spec.variants[number].items())
                problem = ": ".join(filter(None, [fault.where, fault.message]))
                raise InputError(
                    f"A game failed. {problem}\nIt had {decks or 'its own decks'}. If the rules do "
                    "not allow such decks, check --from, --size and --copies."
                )
        return SeatScores([] if faults else [*map(float, sheet.scores)])


class Referee:
    """Plays each list of pairings as the run's next phase, on seeds of its own."""

    def __init__(self, run: Run, fields: DeckFields, lineup: Lineup, seed: int) -> None:
        self.run, self.fields, self.phase = run, fields, 0
        self.games = self.unfinished = 0
        self.progress = 0.0
        self._lineup, self._seed = lineup, seed

    def play(self, doing: str, pairings: Sequence[Pairing]) -> list[Outcome]:
        """The outcomes of the games that finish."""
        spec = with_decks(self.run.spec, self.fields, pairings)
        job = DeckGames(spec, self._lineup, seed_for(self._seed, f"decks {self.phase}"))
        waiting, outcomes = iter(pairings), list[Outcome]()

        def take(row: SeatScores) -> bool:
            pairing, self.games = next(waiting), self.games + 1
            self.unfinished += not row.scores
            if row.scores:
                seats = [*zip(self.fields.sides, row.scores, strict=True)]
                own = [score for side, score in seats if side == pairing.side]
                others = [score for side, score in seats if side != pairing.side] or [0.0]
                outcomes.append(Outcome(pairing, sum(own) / len(own), sum(others) / len(others)))
            return True

        self.run.prepare(job.prepare)
        self.run.play_rows(
            self.phase,
            job,
            len(pairings),
            take,
            lambda: self.run.show(doing, self.games, self.progress),
        )
        self.phase += 1
        return outcomes


def with_decks(spec: GameSpec, fields: DeckFields, pairings: Sequence[Pairing]) -> GameSpec:
    """The spec whose games have these decks in turn. One from --set counts as the game's own."""
    own = {name: value for name, value in spec.settings.items() if name in fields.fields}
    rest = {name: value for name, value in spec.settings.items() if name not in own}
    return replace(
        spec, settings=rest, variants=[own | fields.settings(*each) for each in pairings]
    )
