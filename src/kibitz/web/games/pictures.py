"""In a worker: what each seat sees of a state, and what a move changed."""

import json
from itertools import islice
from typing import Any

from kibitz.backends.loop.game import Moment
from kibitz.game.contract import Game, defines
from kibitz.game.rng import Rng
from kibitz.game.snapshots import brief, differences, snapshot
from kibitz.game.tracebacks import explain
from kibitz.simulate.seats import view_of
from kibitz.web.games.parts import Data, row_data
from kibitz.web.games.sketches import agreed, is_simple, sketch

MOST_FRAMES = 1000
"""Of a longer game, only the last so many states are drawn."""

_REDEALS, _MOST_CHANGES = 8, 40


def scene(game: Game[Any, Any], state: Any) -> Data:
    """The distinct `pictures` of a state, and in `seen` which is everyone's and each seat's."""
    every = [picture(game, state, player) for player in (None, *range(game.players))]
    distinct = [each for index, each in enumerate(every) if every.index(each) == index]
    seen = [distinct.index(each) for each in every]
    return {"pictures": distinct, "seen": seen, "state": _fields(state)}


def scene_text(game: Game[Any, Any], state: Any, steps_left: int) -> str:
    """A viewer for `follow`."""
    return json.dumps(scene(game, state)) if steps_left < MOST_FRAMES else ""


def note_changes(frames: list[Data]) -> list[Data]:
    """The frames, each with how its state differs from the last in place of the state itself."""
    noted, before = [], None
    for frame in map(dict, frames):
        after = frame.pop("state", before)
        found = differences(after if is_simple(before) else before, after, "state")
        changes = [
            [path, brief(old), brief(new)] for path, old, new in islice(found, _MOST_CHANGES)
        ]
        noted.append(frame | {"changes": changes})
        before = after
    return noted


def picture(game: Game[Any, Any], state: Any, player: int | None) -> Data:
    """What a seat sees, or with None all that there is. A broken method gives a `problem`."""
    problem = {}
    if defines(game, "depict"):
        try:
            return {"rows": [*map(row_data, game.depict(game.copy(state), player))]}
        except Exception as error:
            problem = {"problem": f"depict() failed, so this is the plain view. {explain(error)}"}
    try:
        return _plain_picture(game, state, player) | problem
    except Exception as error:
        return {"rows": [], "problem": f"This state cannot be shown. {explain(error)}"}


def _plain_picture(game: Game[Any, Any], state: Any, player: int | None) -> Data:
    is_loop = isinstance(state, Moment)
    secrets = defines(game, "redeal") or (is_loop and game.hidden is not False)
    if player is not None and (defines(game, "show") or (is_loop and secrets)):
        return {"rows": [], "text": str(game.show(state, player))}
    if player is not None and secrets:
        views = [view_of(game, state, player, Rng(seed)) for seed in range(_REDEALS)]
        data = agreed([*map(snapshot, views)])
    else:
        data = _fields(state)
    if is_simple(data) and not (player is not None and secrets):  # there is nothing to draw
        return {"rows": [], "text": _every_text(game, state)}
    rows = [*map(row_data, sketch(data, game.players))]
    told = (is_loop or defines(game, "show")) and not secrets
    return {"rows": rows} | ({"text": str(game.show(state, 0))} if told else {})


def _fields(state: Any) -> Any:
    """A state's snapshot. A loop's state is only its history, so it is that of its own objects."""
    if not isinstance(state, Moment):
        return snapshot(state)
    try:
        return snapshot(state.live)
    except Exception:  # they were never meant to be copied
        return None


def _every_text(game: Game[Any, Any], state: Any) -> str:
    texts = [str(game.show(state, seat)) for seat in range(game.players)]
    headed = (f"Seat {seat} sees:\n{text}" for seat, text in enumerate(texts))
    return "\n\n".join(headed) if len(set(texts)) > 1 else texts[0]
