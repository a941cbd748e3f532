from collections import Counter

import pytest

from kibitz import Rng
from kibitz.game.rng import from_words, stream


def test_the_generator_is_xoshiro128_star_star():
    rng = from_words([1, 2, 3, 4])  # the outputs of the authors' C code from this state
    expected = [11520, 0, 5927040, 70819200, 2031721883, 1637235492, 1287239034, 3734860849]
    assert [rng._next() for _ in expected] == expected


def shuffled(rng):
    deck = list(range(10))
    rng.shuffle(deck)
    return deck


# Stored replays and packs depend on these. They must never change.
@pytest.mark.parametrize(
    ("draw", "expected"),
    [
        (lambda rng: [rng.random(), rng.random()], [0.8888271566186052, 0.09916036943306783]),
        (lambda rng: [rng.randrange(1000) for _ in range(5)], [888, 546, 99, 492, 62]),
        (lambda rng: [rng.randrange(10, 100, 5) for _ in range(5)], [85, 55, 15, 50, 15]),
        (lambda rng: rng.randrange(10**18), 876842856778120569),
        (lambda rng: [rng.randint(1, 6) for _ in range(10)], [6, 4, 1, 3, 1, 3, 4, 3, 5, 1]),
        (lambda rng: "".join(rng.choice("abcde") for _ in range(8)), "ecacabdb"),
        (lambda rng: rng.choices(range(9), k=6), [7, 4, 0, 4, 0, 3]),
        (lambda rng: rng.choices(range(3), [1, 2.5, 4], k=10), [2, 0, 0, 2, 2, 2, 1, 2, 2, 2]),
        (shuffled, [5, 6, 9, 2, 1, 7, 3, 0, 4, 8]),
        (lambda rng: rng.sample(range(52), 5), [46, 28, 6, 27, 2]),
    ],
)
def test_each_method_is_pinned(draw, expected):
    assert draw(Rng(2026)) == expected


def test_neighbouring_seeds_and_streams_begin_independently():
    pairs = Counter(
        (stream(seed, 0).randrange(4), stream(seed + shift, number).randrange(4))
        for seed in range(4000)
        for shift, number in [(1, 0), (0, 2), (1 << 32, 0)]
    )
    chi_square = sum((count - 750) ** 2 / 750 for count in pairs.values())
    assert len(pairs) == 16 and chi_square < 60


def test_every_order_is_equally_likely():
    rng = Rng(1)
    orders = Counter(tuple(rng.sample("abc", 3)) for _ in range(6000))
    assert len(orders) == 6 and all(880 < count < 1120 for count in orders.values())


def test_weights_are_followed():
    drawn = Counter(Rng(1).choices("abc", [3, 0, 1], k=4000))
    assert drawn["b"] == 0 and 2880 < drawn["a"] < 3120


@pytest.mark.parametrize("bounds", [(0, 10, 3), (10, 0, -3), (-2, 2, 1), (5, 6, 4)])
def test_randrange_covers_its_range(bounds):
    rng = Rng(1)
    assert {rng.randrange(*bounds) for _ in range(200)} == set(range(*bounds))


@pytest.mark.parametrize(
    "draw",
    [
        lambda rng: rng.choice([]),
        lambda rng: rng.randint(3, 2),
        lambda rng: rng.randrange(0),
        lambda rng: rng.sample([1], 2),
        lambda rng: rng.choices([1], [0]),
        lambda rng: rng.choices([1, 2], [1]),
    ],
)
def test_an_impossible_draw_raises(draw):
    with pytest.raises(ValueError):
        draw(Rng())
