"""Scenario tests: a position, the top level's move in it, and the state after."""

import itertools

import pytest

import kibitz
from kibitz.games.gridiron import grid, rules

GAME = kibitz.load_game("gridiron")
LOOSE = "OPPRGP OYO#OB RGRPGP BOBBYB Y#OGPG ROGPG#"  # one swap gains only a few yards
CHAIN = "OBPOPY RGRGGO OOPO#B #GGOGB OORGY# YORRGR"  # one swap makes a first down


def position(rows, power="scramble", charges=0, **fields):
    """Seat 0 has the ball. The rows are given from the top."""
    state = rules.Match(**{"floor": 0, "ball": 25, "downs": 2} | fields)
    for row, marks in enumerate(reversed(rows.split())):
        for column, mark in enumerate(marks):
            if mark != "#":
                state.floor |= 1 << column * grid.STRIDE + row
                state.pieces[rules.MARKS.index(mark)] |= 1 << column * grid.STRIDE + row
    state.cursor, state.teams = grid.lowest(state.floor), [1, 2]
    state.powers, state.charges = [rules.POWERS.index(power)] * 2, [charges, 0]
    return state


def ask(state, bot="coach"):
    return kibitz.think(GAME, bot, state=state)


def best_swap(state):
    """The most yards that one plain swap is sure to gain."""

    def gain(action, seed):
        return GAME.apply(GAME.copy(state), 0, action, kibitz.Rng(seed)).yards[0] - state.yards[0]

    swaps = [action for action in GAME.actions(state, 0) if action < rules.KIND]
    return max(min(gain(action, seed) for seed in range(6)) for action in swaps)


def test_it_builds_a_chain_where_greed_loses_the_ball():
    start = position(LOOSE)
    assert 0 < best_swap(start) < 7
    set_up = ask(start)
    assert set_up.after.yards[0] == 0 and ask(start, "greedy").after.yards[0] > 0
    end = ask(set_up.after).after
    assert (end.offence, end.series) == (0, 1) and end.yards[0] >= 15


def test_it_blocks_a_chain():
    threat = position(CHAIN)
    assert best_swap(threat) >= 15
    threat.downs = 0
    block = ask(threat)
    assert block.seat == 1 and best_swap(block.after) < 7


def test_a_sure_first_down_ends_the_search():
    thought = ask(position(CHAIN))
    assert (thought.sure_gain, thought.depth, thought.after.series) == (True, 1, 1)


@pytest.mark.parametrize(
    ("power", "rows", "gained"),
    [
        ("wild", "YGYOBB OPGPGP BGR#Y# #PBRBB ROGRGY YYOGOO", 0),
        ("trail", "ORYRO# GBPPGR PBYYBY O#OROB R#PBRB YGRGPO", 6),
        ("double", "#B#OPG RRBRRY POPPOY RRGGPP BG#RGR BGOGPG", 0),
        ("scramble", "PYRYRB PYGPBB #GBPYP OR#RYB BB#RGR OPBOGO", 10),
    ],
)
def test_it_spends_a_charge_to_keep_the_ball(power, rows, gained):
    state = position(rows, power, charges=3, downs=1, gained=gained)
    assert gained + best_swap(state) < 15
    thought = ask(state)
    assert thought.action.startswith(power) and thought.after.charges[0] == 2
    end = thought.after if thought.after.series else ask(thought.after).after
    assert end.offence == 0 or power == "scramble"  # that one is a gamble


@pytest.mark.parametrize("power", rules.POWERS[1:])
def test_it_saves_a_charge_that_it_does_not_need(power):
    thought = ask(position(LOOSE, power, charges=3, downs=1, gained=12))
    assert thought.action.startswith("swap") and thought.after.offence == 0


def test_each_swap_is_listed_once():
    state = position("RGBYPO BYPORG PORGBY RGBYPO BYPORG PORGBY")
    pairs = [frozenset(GAME.describe(state, 0, a).split()[1:]) for a in GAME.actions(state, 0)]
    assert len(pairs) == len(set(pairs)) == 60


@pytest.mark.parametrize("seed", range(8))
def test_the_cursor_takes_a_shortest_walk_round_the_gaps(seed):
    floor = grid.floor_with_gaps(11, kibitz.Rng(seed))
    cells = [cell for cell in range(48) if floor >> cell & 1]
    steps = {
        (a, b): 0 if a == b else 1 if abs(a - b) in (1, 8) else 99 for a in cells for b in cells
    }
    for via, a, b in itertools.product(cells, repeat=3):
        steps[a, b] = min(steps[a, b], steps[a, via] + steps[via, b])
    for a, b in itertools.permutations(cells, 2):
        assert steps[grid.next_step(a, b, floor), b] == steps[a, b] - 1 < 98
        assert grid.walk(a, b, floor).bit_count() == steps[a, b] + 1


def test_the_top_level_beats_greed():
    assert kibitz.match("gridiron", ["coach", "greedy"], games=20, workers=1).bots[0].score >= 0.8
