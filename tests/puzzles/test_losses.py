"""A deal that can be won is never called unsolvable."""

import functools
import math
import operator
from collections import Counter, OrderedDict, defaultdict, deque
from decimal import Decimal
from enum import IntEnum

import numpy as np
import pytest

import kibitz
from kibitz.jobs.puzzles.proving import Puzzle
from kibitz.search.solver import Limits


class Level(IntEnum):
    LOW = 0


def adder(amounts):
    return lambda: amounts[0]


LOOKALIKES = {
    "order": ({"b": 1, "a": 1}, {"a": 1, "b": 1}, lambda held: next(iter(held)) == "b"),
    "inner order": (
        [OrderedDict(b=1, a=1)],
        [OrderedDict(a=1, b=1)],
        lambda held: held[0].popitem()[0] == "a",
    ),
    "counter": (Counter("ba"), Counter("ab"), lambda held: held.most_common()[0][0] == "b"),
    "shared": (dict.fromkeys("ab", []), {"a": [], "b": []}, lambda held: held["a"] is held["b"]),  # noqa: RUF024
    "true": ([1, True], [True, 1], lambda held: held[1] is True),
    "true in a set": ({(1, True)}, {(1, 1)}, lambda held: min(held)[1] is True),
    "true as a name": ({True: 0}, {1: 0}, lambda held: min(held) is True),
    "float": (2.0, 2, lambda held: str(held) == "2.0"),
    "zero": (-0.0, 0.0, lambda held: math.copysign(1, held) < 0),
    "decimal": (Decimal("1.0"), Decimal("1.00"), lambda held: len(str(held)) == 3),
    "enum": (Level.LOW, 0, lambda held: held is Level.LOW),
    "frozen": (frozenset(), set(), lambda held: isinstance(held, frozenset)),
    "maxlen": (deque(maxlen=1), deque(maxlen=2), lambda held: held.maxlen == 1),
    "factory": (defaultdict(int), defaultdict(list), lambda held: held["new"] == 0),
    "dtype": (np.ones(1, np.int16), np.ones(1, np.int8), lambda held: held.itemsize == 2),
    "shape": (np.ones((0, 2)), np.ones((0, 3)), lambda held: held.shape[1] == 2),
    "closure": (adder([1]), adder([2]), lambda held: held() == 1),
    "method": (Counter("a").total, Counter("aa").total, lambda held: held() == 1),
    "marker": (marker := object(), object(), lambda held: held is marker),
}


def verdict_of(game):
    return Puzzle(game, lambda: game.setup(kibitz.Rng()), Limits(nodes=100_000), False).decide()


@pytest.mark.parametrize("name", LOOKALIKES)
def test_the_default_key_tells_apart_all_that_plays_differently(game, name):
    good, bad, wins = LOOKALIKES[name]
    fork = kibitz.load_game(game("lookalikes:Fork"))
    for ways in ((good, bad), (bad, good)):
        assert verdict_of(type(fork)(ways, wins)).verdict == "solvable"
    assert verdict_of(type(fork)((bad, bad), wins)).verdict == "unsolvable"


def test_an_order_that_never_matters_does_not_slow_a_win(game):
    def guests(**settings):
        return verdict_of(kibitz.load_game(game("lookalikes:Guests"), settings))

    won = guests(guests=10, wanted=9)
    assert won.verdict == "solvable" and won.nodes < 2 * 2**10  # in every order it is millions
    assert guests(guests=4, wanted=4).verdict == "unsolvable"


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("ForgetfulKey", r"key\(\) made the search miss a win"),
        ("Hasty", r"solver_moves\(\) made the search miss a win"),
        ("FuelInTheGame", "Play changes self.fuel,"),
        ("AlarmInAGlobal", r"Play changes ALARM\[.+rung"),
        ("FuelInAClosure", "Two searches of one position"),
        ("LampInTheGame", "to a win, but not when played again"),
        ("LampByIdentity", "goes another way on a copy"),
        ("ShallowCopy", "Keep all that changes during play in the state"),
    ],
)
def test_rules_that_mislead_the_search_are_refused(game, name, words):
    with pytest.raises(kibitz.InputError, match=words):
        kibitz.hint(game(f"lookalikes:{name}"))


def test_a_cache_or_a_tally_outside_the_state_is_allowed(game):
    assert kibitz.hint(game("lookalikes:Dark")).verdict == "unsolvable"


@pytest.mark.parametrize(("price", "verdict"), [(9, "unsolvable"), (14, "solvable")])
def test_a_loop_may_keep_its_board_in_a_global(game, price, verdict):
    assert kibitz.hint(game("lookalikes:Coins"), settings={"price": price}).verdict == verdict


@pytest.mark.parametrize("parts", [7, 9], ids=["under", "over"])
def test_a_rounding_error_from_1_is_a_win(game, parts):
    spec, settings = game("lookalikes:Shares"), {"parts": parts}
    assert functools.reduce(operator.add, [1 / parts] * parts) != 1
    assert len(kibitz.hint(spec, settings=settings).moves) == parts
    assert kibitz.hint(spec, settings=settings | {"lacking": 1e-5}).verdict == "unsolvable"
    report = kibitz.playtest(spec, settings=settings, games=3, bots=["random"], workers=1)
    assert report.seats[0].win_rate == 1
