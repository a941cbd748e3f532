"""`kibitz.hint` and `kibitz.tutorial`: help with one deal. Both run in the caller's process."""

import contextlib
import functools
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Unpack

from kibitz.backends import backend_of
from kibitz.backends.loading import GameSource, load_game
from kibitz.formats.deals import DealLine, read_deal_lines
from kibitz.formats.packs import pack_line
from kibitz.game.contract import Game
from kibitz.game.data import Result
from kibitz.game.errors import InputError
from kibitz.jobs.puzzles.job import SearchOptions, limits_of
from kibitz.jobs.puzzles.playthrough import Playthrough, require_solo
from kibitz.jobs.puzzles.proving import Puzzle
from kibitz.jobs.puzzles.solve import LIMITS
from kibitz.jobs.puzzles.sources import DealSource
from kibitz.search.solver import Limits, Verdict
from kibitz.simulate.options import File, with_options
from kibitz.simulate.rule_errors import reporting_errors
from kibitz.simulate.spec import require_start

TUTORIAL_VERSION = 1
_EARLIER = Limits(nodes=20_000)
"""For the positions that the player has already left."""


class HintOptions(SearchOptions, total=False):
    """The solver's options, and which deal."""

    deals: File | None
    id: Any


@dataclass(frozen=True)
class Hint(Result):
    """What to do next."""

    verdict: Verdict
    """Of the position. With "unsolvable" the game is lost."""
    move: str | None
    """The text of an action that keeps the game winnable."""
    moves: list[str]
    """A whole win, which begins with that action."""
    shown: str
    """The position, as the player sees it."""


@dataclass(frozen=True)
class TutorialStep:
    """One action of a tutorial."""

    number: int
    words: str
    text: str
    """What `describe` calls it."""
    data: Any
    """For a solitaire its `cards`, `from` and `to`. For any other game, the action itself."""
    shown: str
    """The position after it."""


@dataclass(frozen=True)
class Tutorial(Result):
    """A deal and a way to win it."""

    id: Any
    deal: Any
    shown: str
    steps: list[TutorialStep]

    def to_json(self) -> dict[str, Any]:
        """What `kibitz tutorial --json` prints."""
        return {"format": "kibitz-tutorial", "version": TUTORIAL_VERSION} | super().to_json()


@with_options
def hint(
    game: GameSource,
    state: Any = None,
    *,
    moves: Iterable[str] = (),
    seed: int = 0,
    **options: Unpack[HintOptions],
) -> Hint:
    """A move that keeps the game winnable, after `moves` from a state or from a deal's start.

    While `moves` follow its earlier hints it holds to one plan, so they do not go in circles.
    """
    limits = limits_of(options, LIMITS)
    with _guide(game, state, seed, options) as (_, guide):
        for text in [moves] if isinstance(moves, str) else moves:
            action = guide.named(text)
            guide.make_plan(_EARLIER)
            guide.play(action)
        verdict, plan = guide.make_plan(limits), guide.plan
        return Hint(verdict, plan[0] if plan else None, plan, guide.shown())


@with_options
def tutorial(game: GameSource, *, seed: int = 0, **options: Unpack[HintOptions]) -> Tutorial:
    """One deal's solution as numbered steps. A deal from a pack keeps the pack's own proof."""
    limits = limits_of(options, LIMITS)
    with _guide(game, None, seed, options) as (line, guide):
        if (verdict := guide.make_plan(limits)) == "unsolvable":
            raise InputError("this deal cannot be won. Pick another with --id.")
        if verdict == "unknown":
            raise InputError("no win was found in time. Give more --seconds, or another --id.")
        shown, steps = guide.shown(), []
        for number, text in enumerate(guide.plan, start=1):
            action = guide.named(text)
            words, data = backend_of(guide.game).explain(guide.state, action)
            guide.play(action)
            steps.append(TutorialStep(number, words, text, data, guide.shown()))
    return Tutorial(line.id, line.deal, shown, steps)


class _Guide(Playthrough):
    """A game under way, and the moves that win it for as long as the player follows them."""

    def __init__(self, game: Game[Any, Any], start: Callable[[], Any], interpreted: bool) -> None:
        super().__init__(game, start())
        self.start, self.interpreted, self.plan = start, interpreted, list[str]()

    def play(self, action: Any) -> None:
        super().play(action)
        self.plan = self.plan[1:] if self.plan[:1] == self.texts[-1:] else []

    def make_plan(self, limits: Limits) -> Verdict:
        if self.plan:
            return "solvable"
        puzzle = Puzzle(self.game, lambda: self.again(self.texts).state, limits, self.interpreted)
        answer = puzzle.decide()
        self.plan = puzzle.proof(answer.line) if answer.verdict == "solvable" else []
        return answer.verdict

    def again(self, texts: list[str]) -> Playthrough:
        return Playthrough(self.game, self.start()).follow(texts)

    def shown(self) -> str:
        return self.game.show(self.state, 0)


@contextlib.contextmanager
def _guide(
    source: GameSource, state: Any, seed: int, options: HintOptions
) -> Iterator[tuple[DealLine, _Guide]]:
    """A deal, which any error within the block names, and its guide. A pack's proof is the plan."""
    file, wanted, interpreted = options.get("deals"), options.get("id"), options.get("interpreted")
    line = _find(Path(file), wanted) if file and state is None else None
    moves = pack_line(line).moves if line and line.is_from_pack else []
    game = load_game(source, {**(line.settings if line else {}), **(options.get("settings") or {})})
    require_solo(game)
    if state is None:
        require_start(game, line is not None)
        dealer, number = DealSource(seed), 0 if line else _number_of(wanted)
        with reporting_errors(game, f"deal {number + 1}"):
            line = line or dealer.line(game, number)
        start = functools.partial(dealer.first_state, game, line, number)
    else:
        line, start = DealLine(1, None, "the position"), functools.partial(game.copy, state)
    with reporting_errors(game, line.where):
        guide = _Guide(game, start, bool(interpreted))
        with contextlib.suppress(InputError):  # it may have been proved for other rule numbers
            proof = guide.again(moves)
            guide.plan = proof.texts if proof.is_won() else []
        yield line, guide


def _number_of(wanted: Any) -> int:
    if not (str(wanted or 1).isdecimal() and int(wanted or 1) > 0):
        raise InputError(f"Without --deals, --id counts the game's own deals from 1, not {wanted}.")
    return int(wanted or 1) - 1


def _find(file: Path, wanted: Any) -> DealLine:
    for line in (lines := read_deal_lines(file)):
        if wanted is None or str(line.id) == str(wanted):
            return line
    known = ", ".join(str(line.id) for line in lines[:10]) + (", ..." if len(lines) > 10 else ".")
    raise InputError(f"{file} has no deal with the id {wanted}. Its ids are {known}")
