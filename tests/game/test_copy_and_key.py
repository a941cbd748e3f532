import copy
import enum
from collections import Counter, defaultdict, deque
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kibitz import Rng, load_game, shuffle_together

GAME = load_game("pig")


class Suit(enum.Enum):
    CUPS = 1
    COINS = 2


@dataclass(frozen=True)
class Frozen:
    value: object


@dataclass
class Box:
    value: object
    extra: list = field(default_factory=list)


@dataclass(slots=True)
class Slotted:
    value: object


class Pair(NamedTuple):
    first: object
    second: object


class Bare:
    def __init__(self, value):
        self.value = value


atoms = st.none() | st.integers(-2, 2) | st.sampled_from(["", "a", *Suit])
states = st.recursive(
    atoms | st.sets(atoms, max_size=2),
    lambda inner: st.one_of(
        st.lists(inner, max_size=3),
        st.dictionaries(atoms, inner, max_size=2),
        st.builds(Frozen, inner),
        st.builds(Box, inner),
        st.builds(Slotted, inner),
        st.builds(Pair, inner, inner),
        st.builds(deque, st.lists(inner, max_size=2)),
    ),
    max_leaves=8,
)


def scribble(value):
    """Change everything in a state that can be changed."""
    if isinstance(value, dict):
        scribble(list(value.values()))
        value["scribble"] = 1
    elif isinstance(value, set):
        value.add("scribble")
    elif isinstance(value, list | tuple | deque):
        for item in value:
            scribble(item)
        if not isinstance(value, tuple):
            value.append("scribble")
    elif isinstance(value, Frozen | Box | Slotted):
        scribble(value.value)
        if not isinstance(value, Frozen):
            value.value = "scribble"


@given(states)
def test_a_copy_is_equal_and_separate(state):
    kept, copied = copy.deepcopy(state), GAME.copy(state)
    assert copied == state and GAME.key(copied) == GAME.key(state)
    scribble(copied)
    assert state == kept


@given(states, states)
def test_keys_are_equal_exactly_when_states_are(first, second):
    assert len({GAME.key(first), GAME.key(second)}) == (1 if first == second else 2)


def test_an_object_held_twice_stays_one_object():
    unit = Box(1)
    copied = GAME.copy(Box([unit], [unit]))
    assert copied.value[0] is copied.extra[0] is not unit


def test_a_state_may_refer_to_itself():
    state = Box(None)
    state.value = Bare(state)
    copied = GAME.copy(state)
    assert copied.value.value is copied and GAME.key(copied) == GAME.key(state)


@pytest.mark.parametrize(
    "make",
    [
        Bare,
        lambda n: Counter(a=n),
        lambda n: defaultdict(list, a=[n]),
        lambda n: np.array([0, n]),
        Rng,
    ],
)
def test_other_objects_are_copied_and_keyed_by_content(make):
    state = [make(1)]
    copied = GAME.copy(state)
    assert type(copied[0]) is type(state[0]) and copied[0] is not state[0]
    assert GAME.key(copied) == GAME.key(state) != GAME.key([make(2)])


def test_a_state_with_no_repr_of_its_own_is_still_shown():
    assert GAME.show(Bare([Bare({"a": 1})]), 0) == 'Bare(value=[Bare(value={"a": 1})])'


def test_keys_do_not_rest_on_hashes():
    assert hash(-1) == hash(-2)
    assert GAME.key(Box([-1])) != GAME.key(Box([-2]))


def test_shuffle_together_keeps_sizes_and_cards_and_mixes_piles():
    hands = set()
    for seed in range(40):
        hand, deck = [1, 2], [3, 4, "face up"]
        shuffle_together([hand, deck], Rng(seed), sizes=[2, 2])
        assert sorted(hand + deck[:2]) == [1, 2, 3, 4] and deck[2] == "face up"
        hands.add(frozenset(hand))
    assert len(hands) == 6


@pytest.mark.parametrize("links", [list, set])
def test_a_board_whose_cells_hold_their_neighbours(links):
    def board(marked):
        cells = [Bare(index == marked) for index in range(64)]
        for index, cell in enumerate(cells):
            cell.around = links(cells[(index + step) % 64] for step in (1, -1, 8, -8))
        return Box(cells)

    assert GAME.key(board(5)) == GAME.key(GAME.copy(board(5))) != GAME.key(board(6))
