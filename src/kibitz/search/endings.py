"""Finds the actions that end the game at once, and those that let a rival win at once.

Random play can overlook both, so MCTS checks for them. Each trial starts from a fresh `redeal`.
A result that involved no draw is certain. Any other must hold in many samples.
"""

import functools
import itertools
from dataclasses import dataclass
from typing import Any

from kibitz.backends.kernels import Kernels
from kibitz.game.rng import SEAT_ORDER, Rng
from kibitz.game.slots import SIMULATION, Slots, require_state
from kibitz.search.judging import Judge
from kibitz.search.question import Question
from kibitz.search.sampling import load_dice, play_action, position_of
from kibitz.search.ticks import OVER, Tick, open_tick

GOES_ON = -1.0
SAMPLED_WIN = 0.99999
"""The score of an action that won every sample, so that a certain win ranks above it."""

_WIN_SAMPLES, _LOSS_SAMPLES, _SCORE_SAMPLES = 256, 32, 12
_STRIDE = 159
"""Taken in steps of this size, even the first few of the samples are spread evenly."""

_NO_REPLY = -1


@dataclass
class Trials:
    """The kernels' workspace. A trial plays one action, and perhaps one reply, on one sample."""

    tick: Tick
    chance: Rng
    judge: Judge
    actions: list[Any]
    scores: list[float]
    player: int = 0
    seed: int = 0
    together: bool = False
    drew: bool = False
    """The last trial rested on chance or on secrets."""
    replies: int = 0
    """How many replies the rival had in the last trial."""
    first_reply: int = 0
    left: int = 0
    """How many more trials may go to rivals' replies."""


def score_endings(rules: Slots, work: Trials, root: Any, count: int) -> int:
    """Set the mean score of each action that always ends the game. The others get GOES_ON."""
    work.tick.order._seed(work.seed, SEAT_ORDER)
    work.together, work.first_reply = bool(rules.simultaneous(root)), 0
    has_win = False
    for index in range(count):
        total, sample = 0.0, 0
        while True:
            score = _try(rules, work, root, index, _NO_REPLY, sample)
            total, sample = total + score, sample + 1
            wanted = _WIN_SAMPLES if total == sample else _SCORE_SAMPLES
            if score == GOES_ON or not work.drew or has_win or sample >= wanted:
                break
        if score != GOES_ON:
            score = SAMPLED_WIN if work.drew and total == sample else total / sample
        work.scores[index], has_win = score, has_win or score >= SAMPLED_WIN
    return 0


def find_winning_reply(rules: Slots, work: Trials, root: Any, index: int) -> int:
    """1 if a rival has a reply to this action that surely wins, and leaves the searcher nothing."""
    tried, replies = 0, 1
    while tried < replies:
        reply = work.first_reply + tried
        for sample in range(_LOSS_SAMPLES):
            if work.left == 0:
                return 0
            work.left -= 1
            score = _try(rules, work, root, index, reply, sample)
            replies = replies if tried or sample else work.replies
            if score != 0:
                break
            if not work.drew or sample + 1 == _LOSS_SAMPLES:
                # It will probably win again, from about the same place among the replies.
                work.first_reply = (reply + replies - 1) % replies
                return 1
        tried += 1
    return 0


def _try(rules: Slots, work: Trials, root: Any, index: int, reply: int, sample: int) -> float:
    """The searcher's score if the game ends with its action, or with a reply by which a rival wins.

    A reply is a place among the rival's actions, counted round and round.
    """
    tick, chance, judge, player = work.tick, work.chance, work.judge, work.player
    load_dice(chance, work.seed, sample * _STRIDE % _WIN_SAMPLES, _WIN_SAMPLES)
    before, mover, work.replies = (position_of(chance), position_of(tick.order)), player, 0
    state = rules.copy(root, SIMULATION)
    if rules.has_redeal:
        state = rules.redeal(state, player, tick.order)
    state = play_action(rules, tick, state, player, work.actions[index], work.together, chance)
    asked = open_tick(rules, tick, state)
    if reply != _NO_REPLY:
        judge.see_teams(rules, state)
        mover = tick.seats[0]
        if asked != 1 or judge.sides[mover] == judge.sides[player]:
            return GOES_ON
        options = tick.offers[mover]
        work.replies = len(options)
        state = rules.apply(state, mover, options[reply % work.replies], chance)
        require_state(state, "apply")
        asked = open_tick(rules, tick, state)
    if asked > 0:
        return GOES_ON
    work.drew = position_of(chance) != before[0] or position_of(tick.order) != before[1]
    judge.see_teams(rules, state)
    scores = rules.outcome(state) if asked == OVER else rules.stalled(state)
    if scores is None or (mover != player and judge.result(rules.players, scores, mover) < 1):
        return GOES_ON
    return judge.result(rules.players, scores, player)


class Endings:
    """Runs the two kernels."""

    def __init__(self, kernels: Kernels, players: int) -> None:
        judge = Judge(list(range(players)), [0.0] * players)
        self._work, self._room = kernels.build(Trials(Tick.of(players), Rng(), judge, [], [])), 0
        kernels.prepare(score_endings, Trials, int, int)
        kernels.prepare(find_winning_reply, Trials, int, int)

    def scores(self, question: Question) -> list[float]:
        """Each action's score if it ends the game, or else GOES_ON."""
        work, count = self._work, len(question.actions)
        if count > self._room:
            for name in ("actions", "scores"):
                question.kernels.enlarge(work, name, 0, count)
            self._room = count
        work.player, work.seed, cells = question.player, question.seed, work.actions
        for index, action in enumerate(question.actions):
            cells[index] = action
        question.kernels.run(score_endings, work, question.root, count)
        return work.scores[:count]

    def losers(self, question: Question, indexes: list[int], trials: int) -> list[int]:
        """After `scores`: the leading actions of this list that let a rival win in one."""
        self._work.left, run = trials, question.kernels.run
        lose = functools.partial(run, find_winning_reply, self._work, question.root)
        return list(itertools.takewhile(lose, indexes))
