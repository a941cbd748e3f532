"""Drives the MCTS kernel: budgets, memory, and reading the result."""

import time
import weakref
from dataclasses import dataclass
from typing import Any

from kibitz.search.engine import Engine
from kibitz.search.mcts_kernel import FIRST_SIZE, NODE_FIELDS, NONE, ROOT, Search, Tree, run_search

MOST_NODES = 1 << 22
"""Past this the tree stops growing and simulations go on, which bounds a search's memory."""

HORIZON = 1000
"""How many ticks a simulation may run before it is scored by `stalled`, or as even."""

_BLIND_AFTER = 4


@dataclass(frozen=True)
class Candidate:
    """What the search learnt about one of the searcher's actions."""

    action: Any
    visits: int
    value: float


@dataclass(frozen=True)
class Result:
    """What one search found."""

    candidates: list[Candidate]
    simulations: int
    blind: bool
    """No simulation reached an outcome, so the search gave up."""


@dataclass
class _Workspace:
    search: Search
    tree: Tree
    allocated: int = FIRST_SIZE


_workspaces: weakref.WeakKeyDictionary[Engine, _Workspace] = weakref.WeakKeyDictionary()


def think(
    engine: Engine,
    players: int,
    state: Any,
    player: int,
    *,
    seed: int,
    width: int,
    sims: int | None,
    seconds: float | None,
    exploration: float,
) -> Result:
    """Search until either budget is spent. `width` is how many actions the player has."""
    deadline = time.perf_counter() + (seconds or float("inf"))
    if engine not in _workspaces:
        search, tree = Search.of(players)
        _workspaces[engine] = _Workspace(engine.build(search), engine.build(tree))
    space = _workspaces[engine]
    search, tree = space.search, space.tree
    search.player, search.horizon, search.done, search.cut_short = player, HORIZON, 0, 0
    tree.curiosity = exploration * exploration
    _make_room(engine, space, max(FIRST_SIZE, 4 * width * players))
    root, limit = engine.load(state), sims or 1 << 62
    blind = False
    while not blind and search.done < limit and (not search.done or time.perf_counter() < deadline):
        # Small steps at first, and against a clock, so that neither test comes late.
        step = search.done // 8 + 1 if seconds else limit if search.done else _BLIND_AFTER
        search.wanted = min(limit, search.done + step)
        engine.run(run_search, search, tree, root, seed)
        if tree.size * 2 >= tree.capacity and tree.capacity < MOST_NODES:
            _make_room(engine, space, 2 * tree.capacity)
        blind = search.cut_short == search.done >= _BLIND_AFTER
    return Result(_candidates(tree, player), search.done, blind)


def _make_room(engine: Engine, space: _Workspace, capacity: int) -> None:
    """Memory is kept between searches, but `capacity` is not, so that no result depends on it."""
    if capacity > space.allocated:
        for name in NODE_FIELDS:
            engine.enlarge(space.tree, name, space.allocated, capacity)
        space.allocated = capacity
    space.tree.capacity = capacity


def _candidates(tree: Tree, player: int) -> list[Candidate]:
    found, child = [], tree.first[ROOT]
    while child != NONE:
        if tree.seat[child] == player and (visits := tree.visits[child]):
            found.append(Candidate(tree.action[child], visits, tree.reward[child] / visits))
        child = tree.sibling[child]
    return found
