"""Runs the MCTS kernel: its budget, its memory, and reading its result."""

from kibitz.backends.kernels import Kernels
from kibitz.game.rng import Rng
from kibitz.runs.memory import MEMORY_LIMIT
from kibitz.search import mcts_kernel
from kibitz.search.endings import Endings
from kibitz.search.judging import Judge
from kibitz.search.mcts_kernel import MOST_DEPTH, NONE, ROOT, Search, Tree, run_search
from kibitz.search.question import NO_LIMIT, Answer, Candidate, Question
from kibitz.search.ticks import RandomSeats, Tick

FIRST_NODES, MOST_NODES = 1 << 13, 1 << 22
"""At its largest the tree stops growing and simulations go on, which bounds a search's memory."""

HORIZON = 1000
"""How many ticks a simulation may run before it is scored by `stalled`, or as even."""

_NODE_BYTES = 400  # at most, for an interpreted node with its action
_LISTS = ("seat", "action", "visits", "offered", "reward", "first", "last", "sibling", "settled")


class Mcts:
    """The tree and the workspace for one game's kernels."""

    def __init__(self, kernels: Kernels, players: int) -> None:
        self.endings = Endings(kernels, players)
        seats, judge = RandomSeats.of(players), Judge.of(players)
        self._search = kernels.build(Search(Tick.of(players), Rng(), seats, [0.0] * players, judge))
        logarithms = [0.0, *map(mcts_kernel.logarithm, range(1, mcts_kernel.TABULATED))]
        tree = Tree([], [], [], [], [], [], [], [], [], [], [0] * MOST_DEPTH, logarithms, Rng())
        tree.settles = kernels.compiled and not kernels.rules.has_redeal
        self._tree, self._allocated = kernels.build(tree), 0
        kernels.prepare(run_search, Search, Tree, int, int)
        kernels.prepare_roll_out()

    def simulate(
        self,
        question: Question,
        exploration: float,
        guided: bool = False,
        reach: int = NO_LIMIT,
        patience: int = NO_LIMIT,
    ) -> Answer:
        """Search until the budget is spent.

        If it is `guided`, the features score each simulation `reach` ticks after it has left the
        tree. The search gives up if its first `patience` simulations are `endless`.
        """
        search, tree, kernels, budget = self._search, self._tree, question.kernels, question.budget
        search.player, search.done, search.guided = question.player, 0, guided
        search.horizon, search.reach = budget.depth or HORIZON, reach
        if guided:
            question.set_up(kernels.inside(search.judge))
        tree.exploration_squared = exploration * exploration
        width = len(question.actions) * question.game.players
        self._make_room(kernels, max(FIRST_NODES, 4 * width))
        limit, done, endless = budget.nodes or NO_LIMIT, 0, False
        while done < limit and not (done and budget.is_out_of_time()):
            # Small steps against a clock, so that it is not read late.
            step = done // 32 + 1 if budget.seconds or budget.listener else limit
            search.wanted = min(limit, done + step, limit if done >= patience else patience)
            kernels.run(run_search, search, tree, question.root, question.seed)
            if tree.size * 2 >= tree.capacity and tree.capacity < MOST_NODES:
                self._make_room(kernels, 2 * tree.capacity)
            done = search.done
            endless = search.cut_short == done and search.lowest == search.highest
            if endless and done >= patience:
                break
            if budget.listener and (ranking := self._candidates(question.player)):
                budget.listener.offer(ranking[0].action)
        # Equal scores from real endings are an answer, unless a lone side has only ever lost.
        blind = search.lowest == search.highest and (
            search.cut_short > 0 or (search.highest == 0 and question.is_alone)
        )
        return Answer(self._candidates(question.player), done, blind=blind, endless=endless)

    def _make_room(self, kernels: Kernels, capacity: int) -> None:
        """Memory is kept between searches but capacity is not, so that no result depends on it."""
        if capacity > self._allocated:
            MEMORY_LIMIT.reserve(self, capacity * _NODE_BYTES)
            for name in (*_LISTS, "choices"):
                kernels.enlarge(self._tree, name, self._allocated, capacity)
            self._allocated = capacity
        self._tree.capacity = capacity

    def _candidates(self, player: int) -> list[Candidate]:
        tree, found = self._tree, []
        actions, rewards, visits, siblings = tree.action, tree.reward, tree.visits, tree.sibling
        child, seats = tree.first[ROOT], tree.seat
        while child != NONE:
            if seats[child] == player and (count := visits[child]):
                found.append(Candidate(actions[child], rewards[child] / count, count))
            child = siblings[child]
        return sorted(found, key=lambda each: (-each.visits, -each.value))
