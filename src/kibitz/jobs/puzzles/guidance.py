"""`kibitz.hint` and `kibitz.tutorial`: help with one deal. Both run in the caller's process."""

import dataclasses
import functools
import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from kibitz.backends.loading import GameSource, load_game
from kibitz.backends.solitaire import wording
from kibitz.backends.solitaire.game import Solitaire
from kibitz.formats.deals import DealLine, read_deal_lines
from kibitz.formats.packs import pack_line
from kibitz.game.contract import Game
from kibitz.game.errors import InputError
from kibitz.game.snapshots import snapshot
from kibitz.jobs.puzzles.proving import attempt, require_solo
from kibitz.jobs.puzzles.running import limits_of
from kibitz.jobs.puzzles.solve import SECONDS
from kibitz.jobs.puzzles.sources import Source
from kibitz.jobs.puzzles.walks import Walk
from kibitz.search.solver import Limits, Verdict
from kibitz.simulate.rule_errors import reporting_errors
from kibitz.simulate.spec import require_start

TUTORIAL_VERSION = 1

_EARLIER = Limits(nodes=20_000)
"""For the positions that the player has already left."""


@dataclass(frozen=True)
class Hint:
    """What to do next."""

    verdict: Verdict
    """Of the position. With "unsolvable" the game is lost."""
    move: str | None
    """The text of an action that keeps the game winnable."""
    moves: list[str]
    """A whole win, which begins with that action."""
    shown: str
    """The position, as the player sees it."""

    def to_json(self) -> dict[str, Any]:
        """What `kibitz hint --json` prints."""
        return dataclasses.asdict(self)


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
class Tutorial:
    """A deal and a way to win it."""

    id: Any
    deal: Any
    shown: str
    steps: list[TutorialStep]

    def to_json(self) -> dict[str, Any]:
        """What `kibitz tutorial --json` prints."""
        return {"format": "kibitz-tutorial", "version": TUTORIAL_VERSION} | dataclasses.asdict(self)


def hint(
    game: GameSource,
    state: Any = None,
    *,
    deals: str | os.PathLike[str] | None = None,
    id: Any = None,
    moves: Iterable[str] = (),
    seconds: float | None = None,
    nodes: int | None = None,
    memory: int | None = None,
    seed: int = 0,
    settings: Mapping[str, Any] | None = None,
    interpreted: bool = False,
) -> Hint:
    """A move that keeps the game winnable, after `moves` from a state or from a deal's start.

    While `moves` follow its earlier hints it holds to one plan, so they do not go in circles.
    """
    limits = limits_of(seconds, nodes, memory, seconds=SECONDS)
    if state is None:
        loaded, line, start, plan = _opening(game, settings, deals, id, seed)
    else:
        loaded, line, plan = load_game(game, settings), DealLine(1, None, "the position"), None
        require_solo(loaded)
        start = functools.partial(loaded.copy, state)
    with reporting_errors(loaded, line.where):
        walk = Walk(loaded, start())
        for text in [moves] if isinstance(moves, str) else moves:
            action = walk.named(text)
            _, plan = _plan(walk, start, _EARLIER, interpreted, plan)
            walk.play(action)
            plan = plan[1:] if plan[:1] == walk.texts[-1:] else None
        verdict, plan = _plan(walk, start, limits, interpreted, plan)
        return Hint(verdict, plan[0] if plan else None, plan, loaded.show(walk.state, 0))


def tutorial(
    game: GameSource,
    *,
    deals: str | os.PathLike[str] | None = None,
    id: Any = None,
    seconds: float | None = None,
    nodes: int | None = None,
    memory: int | None = None,
    seed: int = 0,
    settings: Mapping[str, Any] | None = None,
    interpreted: bool = False,
) -> Tutorial:
    """One deal's solution as numbered steps. A deal from a pack keeps the pack's own proof."""
    limits = limits_of(seconds, nodes, memory, seconds=SECONDS)
    loaded, line, start, plan = _opening(game, settings, deals, id, seed)
    with reporting_errors(loaded, line.where):
        walk, steps = Walk(loaded, start()), []
        verdict, plan = _plan(walk, start, limits, interpreted, plan)
        if verdict == "unsolvable":
            raise InputError("this deal cannot be won. Pick another with --id.")
        if verdict == "unknown":
            raise InputError("no win was found in time. Give more --seconds, or another --id.")
        shown = loaded.show(walk.state, 0)
        for number, text in enumerate(plan, start=1):
            action = walk.named(text)
            words, data = text, snapshot(action)
            if isinstance(loaded, Solitaire):
                words, data = wording.explain(loaded.plan, walk.state, action)
            walk.play(action)
            steps.append(TutorialStep(number, words, text, data, loaded.show(walk.state, 0)))
    return Tutorial(line.id, line.deal, shown, steps)


def _plan(
    walk: Walk, start: Callable[[], Any], limits: Limits, interpreted: bool, known: list[str] | None
) -> tuple[Verdict, list[str]]:
    if known:
        return "solvable", known
    made = [*walk.texts]

    def restart() -> Any:
        return Walk(walk.game, start()).follow(made).state

    found = attempt(walk.game, restart, limits, interpreted)
    return found.result.verdict, found.proof() if found.result.verdict == "solvable" else []


def _opening(
    game: GameSource,
    settings: Mapping[str, Any] | None,
    deals: str | os.PathLike[str] | None,
    wanted: Any,
    seed: int,
) -> tuple[Game[Any, Any], DealLine, Callable[[], Any], list[str] | None]:
    """The game, a deal, what makes its first position, and its own proof if that wins."""
    line = _find(read_deal_lines(Path(deals)), wanted, deals) if deals else None
    moves = pack_line(line).moves if line and line.is_from_pack else []
    loaded = load_game(game, {**(line.settings if line else {}), **(settings or {})})
    require_solo(loaded)
    require_start(loaded, line is not None)
    if line is None and not (str(wanted or 1).isdecimal() and int(wanted or 1) > 0):
        raise InputError(f"Without --deals, --id counts the game's own deals from 1, not {wanted}.")
    source, number = Source(seed), 0 if line else int(wanted or 1) - 1
    with reporting_errors(loaded, line.where if line else f"deal {number + 1}"):
        line = line or source.line(loaded, number)
        start = functools.partial(source.first_state, loaded, line, number)
        walk = Walk(loaded, start())
        try:
            walk.follow(moves)
        except InputError:  # it was proved for other rule numbers
            return loaded, line, start, None
        return loaded, line, start, walk.texts if walk.is_won() else None


def _find(lines: list[DealLine], wanted: Any, file: object) -> DealLine:
    for line in lines:
        if wanted is None or str(line.id) == str(wanted):
            return line
    known = ", ".join(str(line.id) for line in lines[:10]) + (", ..." if len(lines) > 10 else ".")
    raise InputError(f"{file} has no deal with the id {wanted}. Its ids are {known}")
