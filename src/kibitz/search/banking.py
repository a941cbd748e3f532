"""When to "bank", which is to end a game for a score, and when to play on.

Features rank unfinished positions, but they cannot say whether one is worth more than a score of
0.4. So when such an ending is on offer, the bot plays on in its head and compares real scores.
That is rare, so it is plain Python and no kernel.
"""

from collections.abc import Sequence
from typing import Any

from kibitz.game.rng import SEAT_ORDER, Rng
from kibitz.search.question import Budget, Question
from kibitz.search.sampling import load_dice, play_action, position_of
from kibitz.search.ticks import OVER, Tick, open_tick

SLACK = 1e-9
"""Scores that are this close are equal."""

NEARLY_WON = 0.999
"""An ending that scores this much needs no comparing."""

_PLAYOUTS = 12
_ROUNDS = (0, 2, 8, 32, 128, 512)
"""How long playouts go on before they bank, in ticks a seat."""

_USUAL_ROUNDS = 32
"""Longer playouts are tried only while the features keep rising."""

_ENDING_TICKS = 64
"""How many random ticks a playout then has to find an ending."""

_PATIENCE, _GIVE_UP_AFTER, _LONGEST_PLAYOUT = 50, 1000, 2000


class Playouts:
    """Plays on from a question's position, with every seat choosing greedily by its features."""

    def __init__(self, question: Question) -> None:
        self._rules, self._judge = question.plain_judge()
        self.question, self._game, self._player = question, question.game, question.player
        self._tick, self._chance = Tick.of(self._game.players), Rng()
        self.drew, self.outlook = False, 0.0
        """Whether the last playout drew chance, and its rating when its greedy ticks ran out."""
        self.first_action: Any = None
        self.favourite: list[Any] = []
        """The first action of the playout that scored most, if any beat the ending on offer."""

    def play(
        self, first: Sequence[Any], ticks: int, extra: int, sample: int, budget: Budget | None
    ) -> float | None:
        """Take one of the `first` actions, and play on for so many ticks. Then look for an ending
        at random, for `extra` more. Returns the score, or None if the game did not end."""
        rules, tick, chance, player = self._rules, self._tick, self._chance, self._player
        load_dice(chance, self.question.seed, sample, _PLAYOUTS)
        tick.order._seed(self.question.seed + sample, SEAT_ORDER)
        before, self.outlook = (position_of(chance), position_of(tick.order)), 0.0
        state = rules.redeal(self._game.copy(self.question.state), player, tick.order)
        self._judge.see_teams(rules, state)
        asked = open_tick(rules, tick, state)
        for step in range(1 + ticks + extra):
            if asked <= 0 or (budget and budget.is_out_of_time()):
                break
            together, seats = asked > 1 and tick.together, tick.seats[:asked]
            seat = player if step == 0 or (together and player in seats) else seats[-1]
            options = tick.offers[seat] if step else first
            action = self._choose(state, seat, options, together, step > ticks)
            self.first_action = self.first_action if step else action
            state = play_action(rules, tick, state, seat, action, together, chance)
            asked = open_tick(rules, tick, state)
            if step == ticks and asked > 0:
                self.outlook = self._judge.rate(rules, state, player)
        self.drew = sample > 0 or before != (position_of(chance), position_of(tick.order))
        scores = None if asked > 0 else (rules.outcome if asked == OVER else rules.stalled)(state)
        return None if scores is None else self._judge.result(rules.players, scores, player)

    def stands_still(self, value: float) -> bool:
        """Whether an action of this value leaves the position rated as it is now."""
        now = self._judge.rate(self._rules, self.question.state, self._player)
        return abs(value - now) < SLACK

    def _choose(
        self, state: Any, seat: int, options: Sequence[Any], together: bool, leaving: bool
    ) -> Any:
        """A win, or else the best position, or if the seat is `leaving` the best ending."""
        rules, tick, sides = self._rules, self._tick, self._judge.sides
        banks, ranks = leaving and sides[seat] == sides[self._player], []
        for action in options if len(options) > 1 else ():
            trial = self._game.copy(state)
            after = play_action(rules, tick, trial, seat, action, together, tick.order)
            if (scores := rules.outcome(after)) is None:
                ranks.append(0.5 if leaving else self._judge.rate(rules, after, seat))
            else:
                score = self._judge.result(rules.players, scores, seat)
                ranks.append(score + 1 if score == 1 or (banks and score > 0) else score - 1)
        top = max(ranks, default=0)
        best = [options[index] for index, rank in enumerate(ranks) if rank == top] or options
        return tick.order.choice(best) if len(best) > 1 else best[0]


class Banker:
    """What a bot remembers between decisions, to tell when playing on has stopped paying."""

    def __init__(self) -> None:
        self.stuck = False
        """Following the features leads to no score. Only a side with no rivals gets stuck."""
        self._values: set[float] = set()
        self._record = -1.0
        self._stale = 0
        """How many decisions in a row have brought nothing new."""
        self._patience = _PATIENCE
        self._grace = 0
        """For so many more decisions, playing on is known to pay."""

    @property
    def least_score(self) -> float:
        """The least ending that is worth a thought. In the end, a stuck bot even resigns."""
        return 0.0 if self.stuck and self.gives_up else SLACK

    @property
    def gives_up(self) -> bool:
        """Whether it should take the next ending on offer."""
        return self._stale >= _GIVE_UP_AFTER

    def promise(
        self, playouts: Playouts, onward: Sequence[Any], score: float, thorough: bool
    ) -> float | None:
        """The mean score for beginning with an `onward` action and banking later, if that beats
        `score`. Otherwise `score`, or None if time ran out first.

        It settles for the shortest playouts that beat `score`, unless it is to be `thorough`.
        """
        if self._grace:
            self._grace -= 1
            return 1.0
        best, highest, last_outlook, budget = score, score, 0.0, playouts.question.budget
        for rounds in _ROUNDS:
            total, outlook, count, ticks = 0.0, 0.0, 0, rounds * playouts.question.game.players
            while count == 0 or (count < _PLAYOUTS and playouts.drew):
                result = playouts.play(onward, ticks, _ENDING_TICKS, count, budget)
                if budget.is_out_of_time():
                    return best if best > score else None
                if result is not None and result > highest:
                    highest, playouts.favourite = result, [playouts.first_action]
                total += score if result is None else result
                outlook, count = outlook + playouts.outlook, count + 1
            if total / count > best + SLACK:
                best, self._grace = total / count, self._grace if best > score else rounds // 4
            levelled = rounds >= _USUAL_ROUNDS and outlook / count <= last_outlook
            if levelled or (best > score and not thorough):
                break
            last_outlook = outlook / count
        return best

    def note(self, question: Question, value: float) -> None:
        """Take the value of a decision's best action, and find out now and then if it is stuck."""
        if value > self._record or not (self.stuck or value in self._values):
            self._stale, self.stuck = 0, False
        else:
            self._stale += 1
        self._record = max(self._record, value)
        self._values.add(value)
        if self._stale >= self._patience and not self.stuck and question.is_alone:
            # It may be going round in circles, or only playing a long game.
            self.stuck = not Playouts(question).play(question.actions, _LONGEST_PLAYOUT, 0, 0, None)
            self._patience *= 1 if self.stuck else 2
