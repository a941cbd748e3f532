"""The network's sums, as loops over arrays that Numba can compile.

All weights are rows of one table. Each input has two: the first counts for the input itself, and
the second for a change in it that an action brings about. An action's first layer is the sum of
the rows of the state after it, of the changes, and of its words. A small second layer follows,
and the outputs are read off both.

A decision is a run of *groups*, one for its state and one for each action. Group n is the entries
of `rows` and `amounts` from `ends[n]` up to `ends[n + 1]`.
"""

import math
from typing import Any, TypeAlias

Array: TypeAlias = Any

WIDTH, SECOND_WIDTH = 64, 24
LIKING, SCORE, RIVALS_SCORE, PROGRESS = range(4)
OUTPUTS = 4
"""How much it likes the action, and what it expects to follow: its side's score, the other sides'
score, and how much further the game will get."""

# The table's first rows
SECOND_LAYER = 0
FIRST_OUTPUTS = SECOND_LAYER + SECOND_WIDTH
SECOND_OUTPUTS = FIRST_OUTPUTS + OUTPUTS
BIAS = SECOND_OUTPUTS + OUTPUTS
FIRST_INPUT = BIAS + 1

# In packed inputs, these numbers begin an action, and the state that the action leads to.
ACTION, PREVIEW = -1, -2

# The rows of `sums`, which has a cell for each input
BEFORE, AFTER, LISTED = range(3)

# The first rows of `layers`. Each action's first and second layer follow.
STATE, STATE_SLOPE, FIRST_SLOPE, SECOND_SLOPE, FIRST_ACTION = range(5)

# The columns of a practised decision. In `choices`, NEXT is how far on its seat's next one is.
STATE_GROUP, ACTIONS, CHOSEN, NEXT = range(4)
# In `facts`: the choice's chance, the progress until the next, and the scores at the end.
PLAYED_CHANCE, FINAL_SCORE, FINAL_RIVALS_SCORE, GAIN = range(4)
# In `lessons`, the forecasts have their outputs' columns. The last is the choice's chance now.
ADVANTAGE, FIRST_CHANCE = LIKING, OUTPUTS

BATCH = 64
"""How many decisions go into one change of the weights."""
CLIP = 0.2
"""An action's chance is not pushed further than this share from what it was at `review`."""
FORECAST_WEIGHT = 20.0
"""Forecasts teach the first layer more than choices do, so their errors count for more."""
SQUARE_DECAY, LEAST_SLOPE, INNER_RATE, LEAST_PUSH = 0.02, 0.05, 0.5, 0.002


def add_row(target: Array, row: int, source: Array, source_row: int, scale: float) -> None:
    """Add a multiple of one row to another."""
    target[row] += scale * source[source_row]


def dot_rows(first: Array, row: int, second: Array, second_row: int) -> float:
    """The dot product of two rows."""
    return float(first[row] @ second[second_row])


def set_row(target: Array, row: int, value: float) -> None:
    """Give a row one value throughout."""
    target[row] = value


def keep_active(target: Array, row: int, layer: Array, layer_row: int) -> None:
    """Zero a row wherever the layer's unit is not above 0."""
    target[row] *= layer[layer_row] > 0


def unpack(
    packed: Array, weights: Array, sums: Array, rows: Array, amounts: Array, ends: Array, group: int
) -> int:
    """Add one decision's groups from `group` on, and return the next group's number.

    `packed` and `weights` are the same (number, weight) pairs, read as integers and as floats.
    """
    entry = state_start = ends[group]
    at = state_size = _gather(packed, weights, 0, sums, BEFORE)
    for index in range(0, state_size, 2):
        number = packed[index]
        if not sums[LISTED, number]:
            sums[LISTED, number] = 1
            rows[entry], amounts[entry] = FIRST_INPUT + 2 * number, _damped(sums[BEFORE, number])
            entry += 1
    group += 1
    ends[group] = state_stop = entry
    while at < len(packed):
        at += 2
        while at < len(packed) and packed[at] >= 0:
            rows[entry], amounts[entry] = FIRST_INPUT + 2 * packed[at], weights[at + 1]
            entry, at = entry + 1, at + 2
        if at < len(packed) and packed[at] == PREVIEW:
            begin, at = at + 2, _gather(packed, weights, at + 2, sums, AFTER)
            for index in range(state_start, state_stop):
                entry = _note_change((rows[index] - FIRST_INPUT) // 2, sums, rows, amounts, entry)
            for index in range(begin, at, 2):
                if not sums[LISTED, packed[index]]:
                    entry = _note_change(packed[index], sums, rows, amounts, entry)
        group += 1
        ends[group] = entry
    for index in range(0, state_size, 2):
        sums[BEFORE, packed[index]] = sums[LISTED, packed[index]] = 0
    return group


def _gather(packed: Array, weights: Array, at: int, sums: Array, into: int) -> int:
    """Add up the weights of each input, up to the next mark. Returns where that is."""
    while at < len(packed) and packed[at] >= 0:
        sums[into, packed[at]] += weights[at + 1]
        at += 2
    return at


def _damped(weight: float) -> float:
    """Thirty copies of a card must not drown all else."""
    return weight if -1 <= weight <= 1 else math.copysign(2 * math.sqrt(abs(weight)) - 1, weight)


def _note_change(number: int, sums: Array, rows: Array, amounts: Array, entry: int) -> int:
    change = _damped(sums[AFTER, number]) - _damped(sums[BEFORE, number])
    sums[AFTER, number] = 0
    if abs(change) < 1e-4:
        return entry
    rows[entry], amounts[entry] = FIRST_INPUT + 2 * number, change
    rows[entry + 1] = FIRST_INPUT + 2 * number + 1
    amounts[entry + 1] = math.copysign(math.sqrt(abs(change)), change)
    return entry + 2


def rate(
    table: Array, rows: Array, amounts: Array, ends: Array, state: int, actions: int,
    layers: Array, outputs: Array, chances: Array,
) -> None:  # fmt: skip
    """Work out each action's outputs and chance, for the decision whose first group is `state`."""
    set_row(layers, STATE, 0.0)
    add_row(layers, STATE, table, BIAS, 1.0)
    for entry in range(ends[state], ends[state + 1]):
        add_row(layers, STATE, table, rows[entry], amounts[entry])
    best, total = -1e30, 0.0
    for action in range(actions):
        first, second = FIRST_ACTION + 2 * action, FIRST_ACTION + 2 * action + 1
        set_row(layers, first, 0.0)
        add_row(layers, first, layers, STATE, 1.0)
        for entry in range(ends[state + 1 + action], ends[state + 2 + action]):
            add_row(layers, first, table, rows[entry], amounts[entry])
        keep_active(layers, first, layers, first)
        layers[first, 0] = 1  # this unit is the bias of all that follow
        for unit in range(SECOND_WIDTH):
            layers[second, unit] = max(0.0, dot_rows(table, SECOND_LAYER + unit, layers, first))
        for output in range(OUTPUTS):
            outputs[action, output] = dot_rows(table, FIRST_OUTPUTS + output, layers, first)
            outputs[action, output] += dot_rows(table, SECOND_OUTPUTS + output, layers, second)
        best = max(best, outputs[action, LIKING])
    for action in range(actions):
        chances[action] = math.exp(outputs[action, LIKING] - best)
        total += chances[action]
    for action in range(actions):
        chances[action] /= total


def review(
    table: Array, rows: Array, amounts: Array, ends: Array, choices: Array, facts: Array,
    lessons: Array, layers: Array, outputs: Array, chances: Array, all_chances: Array,
    returns: Array, progress_weight: float, choice_trace: float, forecast_trace: float,
) -> None:  # fmt: skip
    """Work out each decision's lesson by today's forecasts, from the end of its game backwards.

    A row of `returns` is what followed: a blend of its own forecast and the next row's returns.
    The traces say how far a surprise is passed back: they are the lambda of TD(lambda).
    `all_chances` gets each action's chance, by its group.
    """
    for at in range(len(choices) - 1, -1, -1):
        actions, after = choices[at, ACTIONS], at + choices[at, NEXT]
        rate(
            table, rows, amounts, ends, choices[at, STATE_GROUP], actions, layers, outputs, chances
        )
        lessons[at, FIRST_CHANCE] = chances[choices[at, CHOSEN]] + 1e-9
        for action in range(actions):
            all_chances[choices[at, STATE_GROUP] + 1 + action] = chances[action]
        expected = 0.0
        for output in range(1, OUTPUTS):
            forecast = 0.0
            for action in range(actions):
                forecast += chances[action] * outputs[action, output]
            came = facts[at, output]
            if after > at:
                came = returns[after, output] + came * (output == PROGRESS)
            lessons[at, output] = came
            returns[at, output] = forecast + forecast_trace * (came - forecast)
            expected += forecast * (progress_weight if output == PROGRESS else output == SCORE)
        merit = returns[after, ADVANTAGE] if after > at else facts[at, FINAL_SCORE]
        lessons[at, ADVANTAGE] = merit + progress_weight * facts[at, GAIN] - expected
        returns[at, ADVANTAGE] = expected + choice_trace * lessons[at, ADVANTAGE]


def train(
    table: Array, slopes: Array, squares: Array, used: Array,
    rows: Array, amounts: Array, ends: Array, choices: Array, facts: Array, lessons: Array,
    layers: Array, outputs: Array, chances: Array, pushes: Array,
    neglect: Array, order: Array, step: float, curiosity: float,
) -> None:  # fmt: skip
    """Proximal policy optimisation on the decisions in `order`.

    It likes a choice more if that turned out better than it expected, keeps some liking for every
    action in proportion to `curiosity`, and corrects its forecasts for the action that it chose.
    That pull fades with an action's chance. `neglect` adds one that does not, for each group.
    """
    for count in range(len(order)):
        at = order[count]
        state, actions, chosen = choices[at, STATE_GROUP], choices[at, ACTIONS], choices[at, CHOSEN]
        rate(table, rows, amounts, ends, state, actions, layers, outputs, chances)
        ratio, advantage = chances[chosen] / facts[at, PLAYED_CHANCE], lessons[at, ADVANTAGE]
        moved = chances[chosen] / lessons[at, FIRST_CHANCE] - 1
        is_clipped = moved * math.copysign(1.0, advantage) > CLIP
        push, entropy, neglected = 0.0 if is_clipped else advantage * min(ratio, 3.0), 0.0, 0.0
        for action in range(actions):
            neglected += neglect[state + 1 + action]
            entropy -= chances[action] * math.log(chances[action] + 1e-9)
        set_row(layers, STATE_SLOPE, 0.0)
        for action in range(actions):
            chance, taken = chances[action], action == chosen
            pushes[LIKING] = push * (taken - chance)
            pushes[LIKING] -= curiosity * chance * (math.log(chance + 1e-9) + entropy)
            pushes[LIKING] += curiosity * (neglect[state + 1 + action] - chance * neglected)
            if taken or abs(pushes[LIKING]) > LEAST_PUSH:
                for output in range(1, OUTPUTS):
                    error = lessons[at, output] - outputs[action, output]
                    pushes[output] = FORECAST_WEIGHT * taken * error
                _push_back(table, slopes, FIRST_ACTION + 2 * action, pushes, layers)
                _add_slopes(
                    slopes, used, rows, amounts, ends, state + 1 + action, layers, FIRST_SLOPE
                )
                add_row(layers, STATE_SLOPE, layers, FIRST_SLOPE, 1.0)
        add_row(slopes, BIAS, layers, STATE_SLOPE, 1.0)
        _add_slopes(slopes, used, rows, amounts, ends, state, layers, STATE_SLOPE)
        if (count + 1) % BATCH == 0 or count + 1 == len(order):
            _descend(table, slopes, squares, used, step)


def _push_back(table: Array, slopes: Array, first: int, pushes: Array, layers: Array) -> None:
    """From the slopes of an action's outputs to that of its first layer, in FIRST_SLOPE."""
    second = first + 1
    set_row(layers, FIRST_SLOPE, 0.0)
    set_row(layers, SECOND_SLOPE, 0.0)
    for output in range(OUTPUTS):
        if pushes[output] != 0:
            add_row(slopes, FIRST_OUTPUTS + output, layers, first, pushes[output])
            add_row(slopes, SECOND_OUTPUTS + output, layers, second, pushes[output])
            add_row(layers, FIRST_SLOPE, table, FIRST_OUTPUTS + output, pushes[output])
            add_row(layers, SECOND_SLOPE, table, SECOND_OUTPUTS + output, pushes[output])
    for unit in range(SECOND_WIDTH):
        if layers[second, unit] > 0:
            add_row(slopes, SECOND_LAYER + unit, layers, first, layers[SECOND_SLOPE, unit])
            add_row(layers, FIRST_SLOPE, table, SECOND_LAYER + unit, layers[SECOND_SLOPE, unit])
    keep_active(layers, FIRST_SLOPE, layers, first)
    layers[FIRST_SLOPE, 0] = 0


def _add_slopes(
    slopes: Array, used: Array, rows: Array, amounts: Array, ends: Array, group: int,
    layers: Array, slope: int,
) -> None:  # fmt: skip
    for entry in range(ends[group], ends[group + 1]):
        add_row(slopes, rows[entry], layers, slope, amounts[entry])
        used[rows[entry]] = True


def _descend(table: Array, slopes: Array, squares: Array, used: Array, step: float) -> None:
    """RMSProp, with one mean square for each row. A row that no decision used is left alone."""
    for row in range(len(table)):
        if used[row] or row < FIRST_INPUT:
            square = dot_rows(slopes, row, slopes, row) / WIDTH
            squares[row] += SQUARE_DECAY * (square - squares[row]) if squares[row] > 0 else square
            size = step * (INNER_RATE if row < FIRST_INPUT else 1.0)
            add_row(table, row, slopes, row, size / (math.sqrt(squares[row]) + LEAST_SLOPE))
            set_row(slopes, row, 0.0)
            used[row] = False
