"""In a worker: works through a batch of deals, and gives a row of JSON data for each."""

import contextlib
import functools
import hashlib
import json
import time
from collections.abc import Callable
from typing import Any

from kibitz.backends.loading import load_game
from kibitz.formats.deals import DealLine
from kibitz.game.contract import Game, defines
from kibitz.game.errors import InputError
from kibitz.game.models import model_of
from kibitz.game.rng import Rng
from kibitz.game.snapshots import as_text
from kibitz.jobs.puzzles import difficulty, variations
from kibitz.jobs.puzzles.auditing import audit_shortcuts
from kibitz.jobs.puzzles.proving import Attempt, attempt, first_state, require_solo
from kibitz.jobs.puzzles.sources import Source
from kibitz.search.solver import Limits, cap_process, solver_for
from kibitz.simulate.games import Rows
from kibitz.simulate.rule_errors import reporting_errors
from kibitz.simulate.spec import GameSpec, LoadedGame, load, require_start

_MOST_SHOWN = 20
"""Of `winnability`'s wins, which are all checked, only those among the first deals are kept."""

_MOST_REMEMBERED = 500
Row = dict[str, Any]
_proved: dict[str, Row] = {}


class DealRows(Rows[Row], frozen=True):
    """One task on each deal of a source."""

    task: str
    spec: GameSpec
    source: Source
    limits: Limits
    vary: variations.Choices = {}
    for_all: list[dict[str, str]] = []

    def game(self, changes: dict[str, str]) -> Game[Any, Any]:
        """The game with some more of its rule numbers changed."""
        return variant(load(self.spec), json.dumps(changes))

    def watching(self) -> contextlib.AbstractContextManager[None]:
        cap_process(self.limits.memory, load(self.spec).backend.compiles)
        return load(self.spec).watching()

    def opening(self, number: int) -> tuple[Game[Any, Any], DealLine, Row, Row]:
        """A deal's game and line, its rule numbers, and those of them that were drawn for it.

        A deal from a pack keeps the rule numbers that it was proved for, unless others are given.
        """
        drawn = variations.draw(self.vary, self.source.rng(number, "vary"))
        first = (self.for_all or [{}])[0]
        with reporting_errors(game := self.game(drawn | first), f"deal {number + 1}"):
            line = self.source.line(game, number)
        given = self.spec.settings
        changes = {name: v for name, v in line.settings.items() if name not in given} | drawn
        with reporting_errors(game, line.where):
            return self.game(changes | first), line, changes, drawn

    def row(self, number: int) -> Row:
        """Do the task on one deal."""
        game, line, changes, drawn = self.opening(number)
        with reporting_errors(game, line.where):
            row = _TASKS[self.task](self, game, line, number, changes)
        return {"id": line.id, "varied": drawn} | row

    def prepare(self) -> None:
        """Refuse what cannot work before any time is spent, and compile."""
        game, source, packs = load(self.spec).game, self.source, self.task == "pack"
        require_solo(game)
        require_start(game, source.is_given)
        dealt = not source.is_given and (packs or source.shuffle)
        if dealt and not (defines(game, "deal") and defines(game, "start")):
            raise InputError(
                f"{'A pack stores whole deals' if packs else '--seeds makes deals'}, so the game "
                "needs deal(self, rng), which returns one as JSON data, and start(self, deal, rng)."
            )
        for changes in (*variations.samples(self.vary), *self.for_all[::-1]):
            require_solo(self.game(changes))
        with self.watching():
            for number in range(source.size if source.is_given else 1):
                game, line, _, _ = self.opening(number)
                with reporting_errors(game, line.where):
                    state = self.source.first_state(game, line, number)
        solver_for(model_of(game, state).game, self.spec.interpreted)
        if packs:
            solver_for(game, self.spec.interpreted).greedy.wins(state, 0, 0)


@functools.lru_cache(maxsize=256)
def variant(loaded: LoadedGame, changes_json: str) -> Game[Any, Any]:
    """A game with other rule numbers."""
    return load_game(loaded.game, json.loads(changes_json))


def _solve(job: DealRows, game: Game[Any, Any], line: DealLine, number: int, varied: Row) -> Row:
    began = time.perf_counter()
    start = functools.partial(job.source.first_state, game, line, number)
    found = attempt(game, start, job.limits, job.spec.interpreted)
    result = found.result
    solves = job.task == "solve"
    shown = solves or number < _MOST_SHOWN
    moves = found.proof(shorten=shown) if result.verdict == "solvable" else []
    row: Row = {"verdict": result.verdict, "nodes": result.nodes, "limit": result.limit}
    if shown:
        row |= {"moves": moves, "settings": varied, "start": line.deal}
    return row | {"seconds": round(time.perf_counter() - began, 4)}


def _pack(job: DealRows, game: Game[Any, Any], line: DealLine, number: int, varied: Row) -> Row:
    state = job.source.first_state(game, line, number)
    row: Row = {"identity": identity(state), "features": _features(game, state)}
    known = json.dumps([row["identity"], varied])
    if known not in _proved:  # a game with a few levels deals them over and over
        if len(_proved) >= _MOST_REMEMBERED:
            _proved.clear()
        _proved[known] = _prove(job, line, varied, Rng(int(row["identity"], 16)))
    return row | _proved[known] | {"deal": line.deal}


def _prove(job: DealRows, line: DealLine, varied: Row, rng: Rng) -> Row:
    row: Row = {"nodes": 0}
    attempts: list[tuple[Row, Attempt]] = []
    for changes in job.for_all or [{}]:
        game = job.game(varied | changes)
        start = functools.partial(first_state, game, line.deal)
        found = attempt(game, start, job.limits, job.spec.interpreted)
        row |= {"verdict": found.result.verdict, "nodes": row["nodes"] + found.result.nodes}
        if row["verdict"] != "solvable":
            return row
        attempts.append((varied | changes, found))
    proofs, ratings = [], []
    for changes, found in attempts:
        moves = found.proof()
        proofs.append({"settings": changes, "moves": moves})
        wins = difficulty.bot_wins(found.game, found.state, len(moves), rng, job.spec.interpreted)
        ratings.append((difficulty.rating(wins, found.result.nodes, len(moves)), wins))
    rating, wins = max(ratings)
    return row | {"proofs": proofs, "rating": rating, "bot_wins": wins}


def _audit(job: DealRows, game: Game[Any, Any], line: DealLine, number: int, varied: Row) -> Row:
    state = job.source.first_state(game, line, number)
    return {"calls": audit_shortcuts(game, state, job.limits, job.spec.interpreted)}


def identity(state: Any) -> str:
    """A digest of a first position, the same however its deal was spelt."""
    return hashlib.sha256(as_text(state).encode()).hexdigest()[:32]


def _features(game: Game[Any, Any], state: Any) -> dict[str, float]:
    return {str(name): float(value) for name, value in game.features(state, 0).items()}


_TASKS: dict[str, Callable[..., Row]] = {"solve": _solve, "winnability": _solve}
_TASKS |= {"pack": _pack, "shortcuts": _audit}
