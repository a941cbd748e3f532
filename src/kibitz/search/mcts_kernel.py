"""Monte Carlo tree search for any number of seats, as a kernel.

The tree holds sequences of (seat, action), not states. Each simulation starts from a fresh
`redeal` and draws its own chance, so one node averages over all that the searcher cannot know.
An action is scored against how often it was available, since that varies with the deal. Seats
that choose together each pick from their own figures, blind to the others' choices.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from kibitz.backends.kernels import SLICE
from kibitz.game.contract import WAIT
from kibitz.game.rng import CHANCE, FIRST_BOT, SEAT_ORDER, Rng
from kibitz.game.slots import SIMULATION, Slots, require_scores
from kibitz.search.judging import Judge
from kibitz.search.ticks import OVER, RandomSeats, Tick, open_tick, poll

ROOT = 0
NONE = 0  # no link: the root is nobody's child
MOST_DEPTH = 256

# Seats that choose together would otherwise fall into step and try only a few pairs of actions.
JOINT_NOISE = 0.15

TABULATED = 4096  # logarithms


def logarithm(count: int) -> float:
    """Rounded down, since runtimes disagree on a logarithm's last bit."""
    return math.floor(math.log(count) * 65536) / 65536


def upper_bound(reward: float, visits: int, bonus: float) -> float:
    """The upper confidence bound on an action's mean score."""
    return (reward + math.sqrt(bonus * visits)) / visits


@dataclass
class Tree:
    """The nodes, one list for each field, and the path of the simulation under way."""

    seat: list[int]
    action: list[Any]
    visits: list[int]
    offered: list[int]
    """How often the node's action was legal when its parent was visited."""
    reward: list[float]
    """The sum of the scores that the node's seat got."""
    first: list[int]
    """With `last`, the ends of the node's list of children, which `sibling` links."""
    last: list[int]
    sibling: list[int]
    settled: list[int]
    """How many children the node has, once all are tried, if no chance leads to it. Otherwise 0."""
    choices: list[int]
    """The child for each of the actions that a seat is choosing among."""
    path: list[int]
    logarithms: list[float]
    rng: Rng
    exploration_squared: float = 0.0
    """The square of the exploration constant."""
    settles: bool = False
    """Only compiled rules with no secrets do. Other actions may hold parts of an old state."""
    size: int = 0
    capacity: int = 0
    node: int = ROOT
    depth: int = 0
    leaving: bool = False
    """The simulation has reached something new, and goes on at random."""
    noisy: bool = False
    """Several seats are choosing together."""

    def pick(self, state: Any, seat: int, options: Sequence[Any]) -> Any:
        """An option not tried yet, or else the most promising."""
        count = len(options)
        if not self.has_room(count):
            self.leaving = True
            return options[self.rng._below(count)]
        forced = self.rng._below(count) if self.noisy and self.rng.random() < JOINT_NOISE else -1
        untried = self.list_choices(seat, options)
        if forced >= 0:
            untried -= self.visits[self.choices[forced]] == 0
        start = self.rng._below(count) if untried else 0
        if forced >= 0:
            index = forced
        else:
            index = self.untried_before(start, count) if untried else self.most_promising(count)
        self.path[self.depth] = child = self.choices[index]
        self.depth += 1
        if self.visits[child] == 0:
            self.leaving = True
        return options[index]

    def list_choices(self, seat: int, options: Sequence[Any]) -> int:
        """Fill `choices`, and count the offer. Returns how many of the options are untried."""
        node, seats, actions, siblings = self.node, self.seat, self.action, self.sibling
        choices, visits, offered = self.choices, self.visits, self.offered
        child, untried = self.first[node], 0
        if child == NONE:
            for index in range(len(options)):
                choices[index] = child = self.add_child(node, seat, options[index])
                offered[child] = 1
            return len(options)
        for index in range(len(options)):
            if child == NONE or seats[child] != seat or actions[child] != options[index]:
                child = self.find_child(node, seat, options[index])
            choices[index] = child
            offered[child] += 1
            untried += visits[child] == 0
            child = siblings[child]  # actions come in a stable order, so this is usually the next
        return untried

    def untried_before(self, index: int, count: int) -> int:
        """The nearest untried option before this one, going round."""
        while True:
            index = (index or count) - 1
            if self.visits[self.choices[index]] == 0:
                return index

    def most_promising(self, count: int) -> int:
        """The option with the highest upper confidence bound."""
        choices, all_offered = self.choices, self.offered
        best, best_bound, known_offered, bonus = 0, -1.0, 0, 0.0
        for index in range(count):
            child = choices[index]
            if all_offered[child] != known_offered:  # siblings have mostly been offered as often
                known_offered = all_offered[child]
                bonus = self.bonus(known_offered)
            bound = upper_bound(self.reward[child], self.visits[child], bonus)
            if bound > best_bound:
                best, best_bound = index, bound
        return best

    def pick_settled(self) -> int:
        """As `pick` at a settled node, whose children lie in a row. The first counts the offers."""
        first, rewards, visits = self.first[self.node], self.reward, self.visits
        self.offered[first] += 1
        best, best_bound, bonus = first, -1.0, self.bonus(self.offered[first])
        for child in range(first, first + self.settled[self.node]):
            bound = upper_bound(rewards[child], visits[child], bonus)
            best += (child - best) * (bound > best_bound)  # a branch here is often mispredicted
            best_bound = max(best_bound, bound)
        self.path[self.depth] = best
        self.depth += 1
        return best

    def has_room(self, count: int) -> bool:
        """Whether a choice among so many options can be recorded."""
        return self.size + count < self.capacity and self.depth < MOST_DEPTH

    def bonus(self, offered: int) -> float:
        """What exploring is worth, for an action that was offered so often."""
        log = self.logarithms[offered] if offered < TABULATED else logarithm(offered)
        return self.exploration_squared * log

    def find_child(self, parent: int, seat: int, action: Any) -> int:
        """The child for this seat's action, which is added if it is new."""
        child = self.first[parent]
        while child != NONE:
            if self.seat[child] == seat and self.action[child] == action:
                return child
            child = self.sibling[child]
        return self.add_child(parent, seat, action)

    def add_child(self, parent: int, seat: int, action: Any) -> int:
        """A new last child."""
        child = self.size
        self.size += 1
        self.seat[child], self.action[child], self.reward[child] = seat, action, 0.0
        self.visits[child] = self.offered[child] = self.first[child] = self.sibling[child] = 0
        self.settled[child] = 0
        if self.first[parent] == NONE:
            self.first[parent] = child
        else:
            self.sibling[self.last[parent]] = child
        self.last[parent] = child
        return child

    def descend(self, since: int, players: int) -> None:
        """Move to the node for the choices made in one tick, which are `path[since:]`."""
        if self.leaving or self.size + players >= self.capacity:
            self.leaving = True
        elif not self.noisy:
            self.node = self.path[self.depth - 1]
        else:  # a joint choice: link nodes, under seats that do not exist, lead to its subtree
            self.node = self.path[since]
            for index in range(since + 1, self.depth):
                edge = self.path[index]
                self.node = self.find_child(self.node, players + self.seat[edge], self.action[edge])


@dataclass
class Search:
    """One decision's search. It stops and goes on a slice at a time."""

    tick: Tick
    chance: Rng
    rollout: RandomSeats
    values: list[float]
    judge: Judge
    player: int = 0
    horizon: int = 0
    """How many ticks a simulation may run."""
    reach: int = 0
    """How many ticks a simulation may run beyond the tree."""
    guided: bool = False
    """A simulation that has not ended is scored by the game's features."""
    wanted: int = 0
    done: int = 0
    cut_short: int = 0
    """How many simulations were stopped before the game ended."""
    lowest: float = 0.0
    """With `highest`, the range of the searcher's scores."""
    highest: float = 0.0


def run_search(rules: Slots, search: Search, tree: Tree, root: Any, seed: int) -> int:
    """Run simulations until the slice is over or the tree wants room. Returns the ticks played."""
    if search.done == 0:
        tree.size, tree.first[ROOT], tree.settled[ROOT] = 1, NONE, 0
        search.cut_short, search.lowest, search.highest = 0, 1.0, 0.0
        search.chance._seed(seed, CHANCE)
        search.tick.order._seed(seed, SEAT_ORDER)
        tree.rng._seed(seed, FIRST_BOT + rules.players)
        for seat in range(rules.players):
            search.rollout.streams[seat]._seed(seed, FIRST_BOT + seat)
    ticks, roomy = 0, tree.size * 2 < tree.capacity
    while search.done < search.wanted and ticks < SLICE:
        ticks += 1 + _simulate(rules, search, tree, root)
        search.done += 1
        if roomy and tree.size * 2 >= tree.capacity:
            break
    return ticks


def _simulate(rules: Slots, search: Search, tree: Tree, root: Any) -> int:
    tick, chance, rollout = search.tick, search.chance, search.rollout
    state = rules.copy(root, SIMULATION)
    if rules.has_redeal:
        state = rules.redeal(state, search.player, chance)
    tree.node, tree.depth, tree.leaving = ROOT, 0, False
    ticks, horizon, unused = 0, search.horizon, _draws(search)
    # A settled node always has the same state, so the rules need not list its actions again.
    while tree.settled[tree.node] and ticks < horizon and tree.has_room(tree.settled[tree.node]):
        child = tree.pick_settled()
        state, tree.node = rules.apply(state, tree.seat[child], tree.action[child], chance), child
        ticks += 1
    count = open_tick(rules, tick, state)
    if ticks == 0 and (count == 1 or (count > 1 and not tick.together)):
        count = _begin_with(tick, count, search.player)
    while count > 0 and ticks < horizon:
        if not tree.leaving:
            since, tree.noisy = tree.depth, count > 1 and tick.together
            acting = poll(tick, count, state, tree)
            if tree.settles and count == 1 and not tree.leaving and _draws(search) == unused:
                tree.settled[tree.node] = len(tick.offers[tick.seats[0]])
            tree.descend(since, rules.players)
            if tree.leaving:
                horizon = min(horizon, ticks + 1 + search.reach)
        elif count > 1:
            acting = poll(tick, count, state, rollout)
        else:  # nearly every tick is like this one, so it skips the general machinery
            acting, seat = 0, tick.seats[0]
            state = rules.apply(state, seat, rollout.pick(state, seat, tick.offers[seat]), chance)
        if acting:
            for index in range(acting):
                state = rules.apply(state, tick.seats[index], tick.picks[index], chance)
        ticks += 1
        if rules.rolls_out and tree.leaving and ticks < horizon:
            ticks += rules.roll_out(state, chance, tick.order, rollout, horizon - ticks)
        count = open_tick(rules, tick, state)
    _score(rules, search, state, count)
    search.cut_short += count > 0
    search.lowest = min(search.lowest, search.values[search.player])
    search.highest = max(search.highest, search.values[search.player])
    for index in range(tree.depth):
        node = tree.path[index]
        tree.visits[node] += 1
        tree.reward[node] += search.values[tree.seat[node]]
    return ticks


def _draws(search: Search) -> tuple[int, int, int, int]:
    """This changes whenever the rules draw chance, or the order of the seats does."""
    return search.chance._a, search.chance._b, search.tick.order._a, search.tick.order._b


def _begin_with(tick: Tick, count: int, player: int) -> int:
    """Drop the seats that are asked before the player: it has been asked, so they have waited."""
    if len(tick.offers[player]) and WAIT not in tick.offers[player]:
        tick.seats[0] = player
        return 1
    ahead = 0
    while ahead < count - 1 and tick.seats[ahead] != player:
        ahead += 1
    for index in range(ahead, count):
        tick.seats[index - ahead] = tick.seats[index]
    return count - ahead


def _score(rules: Slots, search: Search, state: Any, count: int) -> None:
    """Set each seat's value: the mean score of its side, or an even share if nobody can tell."""
    players = rules.players
    if count > 0 and search.guided:
        search.judge.see_teams(rules, state)
        search.judge.weigh(rules, state, -1)
        for seat in range(players):
            search.values[seat] = search.judge.prospect(players, seat)
        return
    scores = rules.outcome(state) if count == OVER else rules.stalled(state)
    if scores is None:
        for seat in range(players):
            search.values[seat] = 1 / players if players > 1 else 0.0
        return
    require_scores(scores, players)
    for seat in range(players):
        search.values[seat] = scores[seat]
    if rules.has_teams:
        search.judge.see_teams(rules, state)
        for seat in range(players):
            search.values[seat] = search.judge.result(players, scores, seat)
