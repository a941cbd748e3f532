"""Drives the MCTS kernel: budgets, memory, and reading the result."""

import weakref
from dataclasses import dataclass
from typing import Any

from kibitz.backends.kernels import Kernels
from kibitz.game.contract import Game
from kibitz.runs.memory import MEMORY_LIMIT
from kibitz.search.mcts_kernel import (
    FIRST_SIZE,
    GROWING_FIELDS,
    NO_REACH,
    NONE,
    ROOT,
    Search,
    Tree,
    run_search,
)
from kibitz.search.thinking import LISTENERS, Budget, Candidate, Result, Taste, is_alone

MOST_NODES = 1 << 22
"""Past this the tree stops growing and simulations go on, which bounds a search's memory."""

HORIZON = 1000
"""How many ticks a simulation may run before it is scored by `stalled`, or as even."""

NO_LIMIT = 1 << 62

_NODE_BYTES = 400
"""At most, for an interpreted node with its action."""


@dataclass
class _Workspace:
    search: Search
    tree: Tree
    allocated: int = FIRST_SIZE


_workspaces: weakref.WeakKeyDictionary[Kernels, _Workspace] = weakref.WeakKeyDictionary()


def prepare(kernels: Kernels) -> None:
    """Compile the kernel."""
    kernels.prepare(run_search, Search, Tree, int, int)
    kernels.prepare_roll_out()


def simulate(
    kernels: Kernels,
    game: Game[Any, Any],
    state: Any,
    player: int,
    *,
    seed: int,
    width: int,
    budget: Budget,
    exploration: float,
    guide: Taste | None,
    reach: int | None,
    patience: int = NO_LIMIT,
    root: Any = None,
) -> Result:
    """Search until the budget is spent. `width` is how many actions the player has.

    A simulation stops `reach` ticks after it has left the tree, where a `guide` judges it. The
    search gives up if its first `patience` simulations are `endless`. `root` is the state as the
    engine has loaded it, if it has.
    """
    players = game.players
    if kernels not in _workspaces:
        search, tree = Search.of(players)
        _workspaces[kernels] = _Workspace(kernels.build(search), kernels.build(tree))
    space = _workspaces[kernels]
    search, tree = space.search, space.tree
    search.player, search.done, search.guided = player, 0, guide is not None
    search.horizon, search.reach = budget.depth or HORIZON, NO_REACH if reach is None else reach
    if guide:
        guide.instruct(kernels, kernels.inside(search.judge), game, state)
    tree.curiosity = exploration * exploration
    _make_room(kernels, space, max(FIRST_SIZE, 4 * width * players))
    root, limit = kernels.load(state) if root is None else root, budget.nodes or NO_LIMIT
    listener = LISTENERS[-1]
    timed = budget.seconds or len(LISTENERS) > 1
    while search.done < limit and not (search.done and budget.is_out_of_time()):
        # Small steps against a clock, so that it is not read late.
        step = search.done // 32 + 1 if timed else limit
        search.wanted = min(
            limit, search.done + step, limit if search.done >= patience else patience
        )
        kernels.run(run_search, search, tree, root, seed)
        if tree.size * 2 >= tree.capacity and tree.capacity < MOST_NODES:
            _make_room(kernels, space, 2 * tree.capacity)
        if search.done >= patience and _is_endless(search):
            break
        if len(LISTENERS) > 1 and (ranking := _candidates(tree, player)):
            listener.offer(ranking[0].action)
    # Equal scores from real endings are an answer, unless a lone side has only ever lost.
    blind = search.lowest == search.highest and (
        search.cut_short > 0 or (search.highest == 0 and is_alone(game, state))
    )
    return Result(_candidates(tree, player), search.done, blind=blind, endless=_is_endless(search))


def _is_endless(search: Search) -> bool:
    return search.cut_short == search.done and search.lowest == search.highest


def _make_room(kernels: Kernels, space: _Workspace, capacity: int) -> None:
    """Memory is kept between searches, but `capacity` is not, so that no result depends on it."""
    if capacity > space.allocated:
        MEMORY_LIMIT.reserve(space, capacity * _NODE_BYTES)
        for name in GROWING_FIELDS:
            kernels.enlarge(space.tree, name, space.allocated, capacity)
        space.allocated = capacity
    space.tree.capacity = capacity


def _candidates(tree: Tree, player: int) -> list[Candidate]:
    found, child = [], tree.first[ROOT]
    while child != NONE:
        if tree.seat[child] == player and (visits := tree.visits[child]):
            found.append(Candidate(tree.action[child], tree.reward[child] / visits, visits))
        child = tree.sibling[child]
    return sorted(found, key=lambda each: (-each.visits, -each.value))
